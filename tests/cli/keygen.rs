//! `ecbv keygen`

use crate::support::{CURVES, Scratch, VALID, ecbv};

const PAIR: &str = "keygen --curve P-256 --out key.pem --pub-out pub.pem";

#[test]
fn a_new_pair_signs_and_verifies_on_every_curve() {
    for curve in CURVES {
        let scratch = Scratch::new();
        assert_eq!(scratch.ecbv(&PAIR.replace("P-256", curve)).ok(), "");
        let records = scratch.ecbv("sign --key key.pem").stdin("hello").records();
        assert_eq!(records[0]["curve"], curve);
        assert_eq!(scratch.ecbv("verify --key pub.pem").batch(&records).verdicts(), [VALID]);
    }
}

#[test]
fn keys_go_to_stdout_unless_a_file_is_named() {
    let labels = |pem: String| -> Vec<_> {
        pem.lines().filter_map(|line| line.strip_prefix("-----BEGIN ")).map(String::from).collect()
    };
    let (scratch, private, public) = (Scratch::new(), "PRIVATE KEY-----", "PUBLIC KEY-----");
    let keygen = |flags| labels(scratch.ecbv(&format!("keygen --curve Ed25519 {flags}")).ok());
    assert_eq!(keygen(""), [private]);
    assert_eq!(keygen("--pub-out -"), [private, public]);
    assert_eq!(keygen("--out key.pem --pub-out -"), [public]);
    assert_eq!(scratch.names(), ["key.pem"]);
    assert_ne!(ecbv("keygen --curve K-163").ok(), ecbv("keygen --curve K-163").ok());
}

#[test]
fn nothing_is_overwritten_and_no_half_pair_is_left() {
    for existing in ["key.pem", "pub.pem"] {
        let scratch = Scratch::new();
        scratch.write(existing, "precious");
        scratch.ecbv(PAIR).fails(&format!("{existing} exists"), "--force");
        assert_eq!(scratch.names(), [existing]);
        assert_eq!(scratch.read(existing), b"precious");

        scratch.ecbv(PAIR).arg("--force").ok();
        assert_eq!(scratch.names(), ["key.pem", "pub.pem"]);
        assert!(scratch.read(existing).starts_with(b"-----BEGIN "));
    }
}

#[test]
fn bad_destinations_leave_nothing() {
    let scratch = Scratch::new();
    scratch.write("folder/file", "");
    let keygen = |path| scratch.ecbv("keygen --curve P-256 --force --out key --pub-out").arg(path);
    keygen("folder/../key").fails("--out and --pub-out are the same file", "two files");
    keygen("absent/pub").fails("absent/pub: cannot write", "directory");
    keygen("folder").fails("folder: cannot write: not a regular file", "directory");
    assert_eq!(scratch.names(), ["folder"]);
}

#[cfg(unix)]
#[test]
fn the_private_key_is_for_its_owner_alone() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let scratch = Scratch::new();
    let mode = |name| scratch.path(name).metadata().unwrap().permissions().mode() & 0o777;
    scratch.write("usual", "");
    scratch.ecbv(PAIR).ok();
    assert_eq!([mode("key.pem"), mode("pub.pem")], [0o600, mode("usual")]);

    std::fs::set_permissions(scratch.path("key.pem"), PermissionsExt::from_mode(0o666)).unwrap();
    scratch.ecbv(PAIR).arg("--force").ok();
    assert_eq!(mode("key.pem"), 0o600);

    symlink("elsewhere", scratch.path("link")).unwrap();
    scratch.ecbv("keygen --curve P-256 --out link").fails("link exists", "--force");
    assert!(!scratch.path("elsewhere").exists());
}
