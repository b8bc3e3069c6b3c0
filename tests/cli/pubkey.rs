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

#[test]
fn a_bare_secret_is_never_printed_as_a_public_key() {
    let seed = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f61";
    for bare in
        [seed.into(), format!("0x{seed}"), "nWGxne/9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2E=".into()]
    {
        let run = ecbv("pubkey -").stdin(bare.clone()).exits(2);
        assert!(run.stdout.is_empty() && !run.stderr.contains(&bare[4..12]), "{run:?}");
        assert!(run.stderr.contains("hint: give the key in PKCS#8"), "{run:?}");
    }
}
