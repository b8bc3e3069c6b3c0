//! `ecbv pubkey`

use std::fs;

use crate::support::{CURVES, ecbv, with_tools};

fn fixture(name: &str) -> String {
    fs::read_to_string(format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_public_key_is_as_openssl_writes_it() {
    for curve in CURVES {
        let printed = ecbv(&format!("pubkey fixtures/keys/{curve}.pem")).ok();
        assert_eq!(printed, fixture(&format!("keys/{curve}.pub.pem")));
    }
}

#[test]
fn other_formats_give_the_same_key() {
    for (file, public) in [
        ("ssh-keygen/P-256", "ssh-keygen/P-256.pub.pem"),
        ("ssh-keygen/P-256.pub", "ssh-keygen/P-256.pub.pem"),
        ("openssl/key.sec1.der", "openssl/pub.pem"),
        ("openssl/cert.v1.der", "openssl/pub.pem"),
        ("openssl/chain.pem", "openssl/pub.pem"),
    ] {
        assert_eq!(with_tools("pubkey").arg(file).ok(), fixture(&format!("tools/{public}")));
    }
}

#[test]
fn each_key_of_a_file_is_printed_once() {
    let [secret, public, other] = ["P-256.pem", "P-256.pub.pem", "Ed25519.pub.pem"]
        .map(|name| fixture(&format!("keys/{name}")));
    assert_eq!(ecbv("pubkey -").stdin(secret + &other + &public).ok(), public + &other);
}

#[test]
fn a_key_that_cannot_be_read_is_named() {
    for file in ["openssl/encrypted.der", "openssl/rsa.pem", "message.txt", "absent.pem"] {
        let run = with_tools("pubkey").arg(file).exits(2);
        assert!(
            run.stdout.is_empty() && run.stderr.starts_with(&format!("ecbv: {file}")),
            "{run:?}"
        );
    }
}
