//! `verify --zone` against the signers and the verifiers of ldns, BIND and Knot.

use std::process::{Command, Output};

use crate::support::Scratch;

fn run(scratch: &Scratch, command: &str) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).env("ROOT", env!("CARGO_MANIFEST_DIR"));
    shell.current_dir(scratch.path("")).output().unwrap()
}

/// Each makes `zone` from `signed`, or from `flat`, which has one record a line. All but the first
/// make it invalid.
const CHANGES: [&str; 5] = [
    "cat signed",
    "sed s/192.0.2.25/192.0.2.26/ signed",
    "cat flat; echo 'ns1.example.test. 3600 IN AAAA ::1'",
    "grep -v 'RRSIG.DS' flat",
    "grep -v 192.0.2.130 flat",
];

const VERIFIERS: [&str; 3] = [
    "ldns-verify-zone zone",
    "dnssec-verify -x -o example.test zone",
    "kzonecheck --dnssec on -o example.test zone",
];

fn agrees(signer: &str, algorithms_and_denials: [&str; 3]) {
    for settings in algorithms_and_denials {
        let scratch = Scratch::new();
        let unsigned = r#""$ROOT/fixtures/zones/unsigned.zone""#;
        let sign = format!(r#""$ROOT/scripts/sign_zone.sh" {signer} {settings} {unsigned} anchor"#);
        let signed = run(&scratch, &format!("{sign} > signed && ldns-read-zone signed > flat"));
        assert!(signed.status.success(), "{}", signed.stderr.escape_ascii());
        for (index, change) in CHANGES.iter().enumerate() {
            run(&scratch, &format!("({change}) > zone"));
            let status = i32::from(index > 0);
            scratch.ecbv("verify --zone --key anchor zone").exits(status);
            for verifier in VERIFIERS {
                let is_valid = run(&scratch, verifier).status.success();
                assert_eq!(is_valid, index == 0, "{signer} {settings}: {change}: {verifier}");
            }
        }
    }
}

#[test]
#[ignore = "needs Debian's ldnsutils, bind9-utils and knot-dnssecutils"]
fn ldns() {
    agrees("ldns", ["13 opt-out", "15 nsec", "14 nsec3"]);
}

#[test]
#[ignore = "needs Debian's ldnsutils, bind9-utils and knot-dnssecutils"]
fn bind() {
    agrees("bind", ["13 nsec3", "15 opt-out", "14 nsec"]);
}

#[test]
#[ignore = "needs Debian's ldnsutils, bind9-utils and knot-dnssecutils"]
fn knot() {
    agrees("knot", ["13 nsec", "15 nsec3", "14 opt-out"]);
}
