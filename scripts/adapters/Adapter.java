// An adapter for `ecbv audit`, on the JDK's providers. Put your library in `isValid`.
//
//     ecbv audit --curve P-256 --persistent --verdicts -- java Adapter.java
//
// Without --verdicts, give it the argument --fail-fast, and it stops at a batch's first invalid record.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

public class Adapter {
    /** The JCA's names, and the DER of the AlgorithmIdentifier. */
    record Curve(String key, String signature, String identifier) {}

    static final Map<String, Curve> CURVES = Map.of(
            "P-256", new Curve("EC", "SHA256withECDSA", "301306072a8648ce3d020106082a8648ce3d030107"),
            "Ed25519", new Curve("Ed25519", "Ed25519", "300506032b6570"));

    /** The last three are in hex. Bytes that are no key or no signature give false. */
    static boolean isValid(Curve curve, String key, String message, String signature)
            throws NoSuchAlgorithmException {
        var hex = HexFormat.of();
        var spki = new X509EncodedKeySpec(hex.parseHex(der("30", curve.identifier + der("03", "00" + key))));
        try {
            var verifier = Signature.getInstance(curve.signature);
            verifier.initVerify(KeyFactory.getInstance(curve.key).generatePublic(spki));
            verifier.update(hex.parseHex(message));
            return verifier.verify(hex.parseHex(signature));
        } catch (InvalidKeyException | InvalidKeySpecException | SignatureException refusal) {
            return false;
        }
    }

    static String der(String tag, String content) {
        return tag + HexFormat.of().toHexDigits((byte) (content.length() / 2)) + content;
    }

    /** The JDK has no JSON parser, but these fields are plain strings. */
    static String field(String line, String name) {
        int start = line.indexOf('"' + name + "\":\"") + name.length() + 4;
        return line.substring(start, line.indexOf('"', start));
    }

    public static void main(String[] arguments) throws IOException, NoSuchAlgorithmException {
        boolean failsFast = List.of(arguments).contains("--fail-fast");
        var paths = new BufferedReader(new InputStreamReader(System.in));
        for (String path; (path = paths.readLine()) != null; ) {
            var invalid = new StringBuilder();
            var lines = Files.readAllLines(Path.of(path));
            for (int index = 0; index < lines.size(); index++) {
                var line = lines.get(index);
                var curve = CURVES.get(field(line, "curve"));
                if (!isValid(curve, field(line, "pub"), field(line, "msg"), field(line, "sig"))) {
                    invalid.append(' ').append(index);
                    if (failsFast) {
                        break;
                    }
                }
            }
            System.out.println((invalid.isEmpty() ? "0" : "1") + invalid);
        }
    }
}
