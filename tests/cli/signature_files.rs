//! The forms that a detached signature is saved in.

use base64ct::{Base64, Base64Url, Encoding};

use crate::support::{Ecbv, VALID, tool_file, tool_text, windows_forms, with_tools};

fn verify(signature: impl Into<Vec<u8>>) -> Ecbv {
    with_tools("verify --key openssl/pub.pem --sig - message.txt").stdin(signature)
}

#[test]
fn every_output_of_openssl_dgst_is_read() {
    for form in ["der", "hex", "colons.hex", "reversed.hex", "b64"] {
        assert_eq!(verify(tool_file(&format!("openssl/sig.{form}"))).verdicts(), [VALID], "{form}");
    }
}

#[test]
fn der_and_raw_may_be_hex_or_base64_from_any_editor() {
    let sign = with_tools("sign --key openssl/key.pkcs8.der --detached --sig-format raw");
    for bytes in [tool_file("openssl/sig.der"), sign.stdin(tool_file("message.txt")).bytes()] {
        assert_eq!(verify(&*bytes).verdicts(), [VALID]);
        let hex = const_hex::encode(&bytes);
        for text in [
            format!("0x{}\n", hex.to_uppercase()),
            format!("{}\n{}", &hex[..60], &hex[60..]),
            format!("SHA256(a *b)= c)= {hex}"),
            Base64::encode_string(&bytes),
            Base64Url::encode_string(&bytes).replace('=', ""),
        ] {
            for form in windows_forms(&text).into_iter().chain([text.clone().into()]) {
                assert_eq!(verify(form).verdicts(), [VALID], "{text}");
            }
        }
    }
}

#[test]
fn a_file_with_more_or_less_than_one_signature_is_invalid() {
    let line = tool_text("openssl/sig.hex");
    let padded = line.clone() + &" ".repeat(16 << 10) + "more";
    for text in ["", "\n", &line.repeat(2), &line[..line.len() - 3], &padded] {
        assert_eq!(verify(text).verdicts(), ["signature"], "{text}");
    }
}

#[test]
fn a_signature_in_another_tools_wrapper_is_named() {
    verify("-----BEGIN PGP SIGNATURE-----").fails("stdin: this is an OpenPGP signature", "gpg");
    verify("-----BEGIN CMS-----").fails("stdin: this is a CMS signature", "openssl cms");
}

#[test]
fn a_good_signature_in_another_form_is_never_invalid() {
    use base64ct::{Base64, Encoding};

    let scratch = crate::support::Scratch::with_keys("Ed25519");
    scratch.write("m", "m");
    let bytes = scratch.ecbv("sign --key key.pem --detached").stdin("m").bytes();
    let (hex, base64) = (const_hex::encode(&bytes), Base64::encode_string(&bytes));
    let base58 = bs58::encode(&bytes).into_string();
    let ssh = crate::support::tool_text("sshsig/Ed25519.sig");
    let verify = |file: &[u8], flags: &str| {
        scratch.write("m.sig", file);
        scratch.ecbv(&format!("verify --key pub.pem --detached m {flags}"))
    };
    let texts = [
        format!("vault:v1:{}\n{}\n", &base64[..76], &base64[76..]),
        format!("Signature: {}\n{}", &hex[..70], &hex[70..]),
        format!("sig_{hex}"),
        format!("ed25519-{base64}"),
        format!("\\x{hex}"),
        base64.replace('+', "%2B").replace('/', "%2F").replace('=', "%3D"),
        base58.clone(),
        format!("Signed by me\n{ssh}"),
        ssh.lines().filter(|line| !line.starts_with('-')).collect(),
        Base64::encode_string(&[b"Ed01234567", &bytes[..]].concat()),
    ];
    let cms = b"\x30\x82\x01\x00\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02".to_vec();
    let openpgp = [b"\x88\x75\x04\x00\x16\x0a", &[7; 113][..]].concat();
    for file in texts.map(String::into_bytes).into_iter().chain([cms, openpgp]) {
        assert_eq!(verify(&file, "").run().code, 2, "{}", file.escape_ascii());
        assert!(verify(&file, "--keep-going").exits(2).stdout.starts_with("m: not judged"));
    }
    verify(base58.as_bytes(), "--encoding base58").ok();
}
