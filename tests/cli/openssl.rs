//! Keys and detached signatures go to and from the `openssl` command.

use std::process::Command;

use crate::support::{CURVES, Scratch, VALID, ecbv};

/// A test that calls this is marked `#[ignore]`.
#[track_caller]
pub fn openssl(scratch: &Scratch, arguments: &str) -> Vec<u8> {
    let mut command = Command::new("openssl");
    command.args(arguments.split_whitespace()).current_dir(scratch.path(""));
    let output = command.output().expect("the `openssl` command is installed");
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "openssl {arguments}: {stderr}");
    output.stdout
}

/// A directory with a `message` and OpenSSL's new `key.pem` and `pub.pem`.
fn openssl_keys(curve: &str) -> Scratch {
    let scratch = Scratch::new();
    let algorithm = match curve {
        "Ed25519" => "ED25519".into(),
        _ => format!("EC -pkeyopt ec_paramgen_curve:{curve}"),
    };
    openssl(&scratch, &format!("genpkey -out key.pem -algorithm {algorithm}"));
    openssl(&scratch, "pkey -in key.pem -pubout -out pub.pem");
    scratch.write("message", b"a message\r\n\0\xff");
    scratch
}

/// The flags of `pkeyutl` for signing `message` with the curve's default hash.
fn message_flags(curve: &str) -> &'static str {
    match curve.trim_start_matches(|c: char| !c.is_ascii_digit()) {
        "25519" => "-rawin -in message",
        "384" | "384r1" | "409" => "-rawin -in message -digest sha384",
        "512r1" | "521" | "571" => "-rawin -in message -digest sha512",
        _ => "-rawin -in message -digest sha256",
    }
}

/// Each side signs with `key.pem`, and the other verifies with `pub.pem`.
fn exchange_signatures(scratch: &Scratch, curve: &str) {
    let flags = message_flags(curve);
    openssl(scratch, &format!("pkeyutl -sign -inkey key.pem {flags} -out theirs.sig"));
    let verify = scratch.ecbv("verify --key pub.pem --sig theirs.sig message");
    assert_eq!(verify.verdicts(), [VALID], "{curve}");

    scratch.ecbv("sign --key key.pem --detached message").ok();
    let verify = format!("pkeyutl -verify -pubin -inkey pub.pem {flags} -sigfile message.sig");
    assert_eq!(openssl(scratch, &verify).trim_ascii(), b"Signature Verified Successfully");
}

#[test]
#[ignore = "needs the `openssl` command, version 3 or later"]
fn its_keys_work_on_both_sides() {
    for curve in CURVES {
        let scratch = openssl_keys(curve);
        exchange_signatures(&scratch, curve);
    }
}

#[test]
#[ignore = "needs the `openssl` command, version 3 or later"]
fn our_keys_work_on_both_sides_and_are_written_as_it_writes_them() {
    for curve in CURVES {
        let scratch = openssl_keys(curve);
        scratch.ecbv("keygen --out key.pem --pub-out pub.pem --force --curve").arg(curve).ok();
        let checked = openssl(&scratch, "pkey -in key.pem -check -noout");
        assert_eq!(checked.trim_ascii(), b"Key is valid", "{curve}");
        assert_eq!(openssl(&scratch, "pkey -in key.pem"), scratch.read("key.pem"), "{curve}");
        assert_eq!(openssl(&scratch, "pkey -in key.pem -pubout"), scratch.read("pub.pem"));
        exchange_signatures(&scratch, curve);
    }
}

#[test]
#[ignore = "needs the `openssl` command, version 3 or later"]
fn both_sides_derive_the_same_secret() {
    for curve in CURVES.into_iter().filter(|&curve| curve != "Ed25519") {
        let scratch = openssl_keys(curve);
        scratch.ecbv("keygen --out our.pem --pub-out our.pub --curve").arg(curve).ok();
        let derive =
            "pkeyutl -derive -inkey key.pem -peerkey our.pub -pkeyopt ecdh_cofactor_mode:1";
        let ours = scratch.ecbv("agree --key our.pem --peer pub.pem").json();
        assert_eq!(ours["z"], const_hex::encode(openssl(&scratch, derive)), "{curve}");
    }
}

#[test]
#[ignore = "needs the `openssl` command, version 3 or later"]
fn every_form_of_a_key_is_the_same_key() {
    for curve in ["P-224", "K-283"] {
        let scratch = openssl_keys(curve);
        let record = scratch.ecbv("sign --key key.pem message").ok();
        for form in
            ["ec", "ec -outform DER", "ec -no_public", "ec -text", "ec -conv_form compressed"]
                .into_iter()
                .chain(["pkcs8 -topk8 -nocrypt -outform DER"])
        {
            openssl(&scratch, &format!("{form} -in key.pem -out other"));
            assert_eq!(scratch.ecbv("sign --key other message").ok(), record, "{form}");
        }
        for form in ["-outform DER", "-conv_form compressed"] {
            openssl(&scratch, &format!("ec -in key.pem -pubout {form} -out other"));
            assert_eq!(scratch.ecbv("verify --key other").stdin(&*record).verdicts(), [VALID]);
        }
    }
}

#[test]
#[ignore = "needs the `openssl` command, version 3 or later"]
fn explicit_parameters_stand_for_their_curve() {
    for curve in CURVES.into_iter().filter(|&curve| curve != "Ed25519") {
        let scratch = openssl_keys(curve);
        openssl(&scratch, "pkey -in key.pem -ec_param_enc explicit -out explicit.pem");
        openssl(&scratch, "ec -in explicit.pem -pubout -conv_form compressed -out explicit.pub");
        let records = scratch.ecbv("sign --key explicit.pem message").records();
        assert_eq!(records[0]["curve"], curve);
        assert_eq!(scratch.ecbv("verify --key explicit.pub").batch(&records).verdicts(), [VALID]);
    }
}

/// Its first bytes are much like those of a PKCS#12 file.
#[test]
#[ignore = "needs the `openssl` command, version 3 or later"]
fn a_tiny_certificate_with_serial_number_3_is_a_certificate() {
    let scratch = openssl_keys("Ed25519");
    openssl(&scratch, "x509 -new -key key.pem -subj /CN=a -set_serial 3 -outform DER -out cert");
    scratch.ecbv("sign --key key.pem --detached message").ok();
    assert_eq!(scratch.ecbv("verify --key cert --detached message").verdicts(), [VALID]);
}

#[test]
#[ignore = "needs the `openssl` command, version 3 or later"]
fn parameters_before_a_key_are_passed_over() {
    let scratch = openssl_keys("P-256");
    openssl(&scratch, "ecparam -name secp384r1 -genkey -out key.pem");
    let records = scratch.ecbv("sign --key key.pem").stdin("hello").records();
    assert_eq!(records[0]["curve"], "P-384");
    assert_eq!(ecbv("verify").batch(&records).verdicts(), [VALID]);
}

#[test]
#[ignore = "needs the `openssl` command, version 3 or later"]
fn keys_that_cannot_be_used_say_why() {
    let scratch = openssl_keys("P-256");
    let unsupported = "the key is for an unsupported curve or algorithm: X25519 (OID 1.3.101.110)";
    for (command, cause, hint) in [
        ("pkey -in key.pem -aes128 -passout pass:test", "the key is encrypted", "openssl pkey"),
        ("ec -in key.pem -aes128 -passout pass:test", "the key is encrypted", "openssl pkey"),
        (
            "ecparam -name prime239v1 -genkey -noout -param_enc explicit",
            "the key does not name",
            "named_curve",
        ),
        ("genpkey -algorithm X25519", unsupported, "ecbv list curves"),
    ] {
        openssl(&scratch, &format!("{command} -out other"));
        scratch.ecbv("verify --key other").fails(&format!("other:1: {cause}"), hint);
    }
}
