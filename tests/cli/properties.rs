//! Whatever damage an input has, the binary ends with 0, 1 or 2, and with 0 only if the signature
//! is still the signer's. The library's tests try far more cases on the parsers alone.

use serde_json::Value;

use crate::layouts::saved_forms;
use crate::mutation::{Mutator, tool_files};
use crate::support::{Ecbv, Run, ecbv, from_lines, read_records, tool_file, tool_text, with_tools};

/// Runs a command on damaged copies of the samples, and gives those that it accepts.
fn accepted(samples: &[Vec<u8>], command: impl Fn(&[u8]) -> Ecbv) -> Vec<(Vec<u8>, Run)> {
    let (mut mutator, mut accepted) = (Mutator::new(), Vec::new());
    for _ in 0..120 {
        let sample = &samples[mutator.below(samples.len())];
        let case = mutator.mutate(sample);
        let run = command(&case).run();
        let is_text = |text: &str| !text.contains(|c: char| c.is_control() && c != '\n');
        let is_clean = is_text(&run.stdout) && is_text(&run.stderr);
        let is_told = (run.code == 2) != run.stderr.is_empty() || run.code == 1;
        assert!(run.code <= 2 && is_clean && is_told, "{run:?}\n{}", case.escape_ascii());
        accepted.extend((run.code == 0).then_some((case, run)));
    }
    accepted
}

#[test]
fn a_damaged_batch_passes_only_with_its_signed_bytes_whole() {
    let records = &read_records("fixtures/one-signer.jsonl")[..2];
    let verify =
        |case: &[u8]| ecbv("verify --explain --key fixtures/one-signer.pub.pem").stdin(case);
    let passed = accepted(&saved_forms(records), verify);
    assert!(!passed.is_empty());
    let signed = |record: &Value| {
        ["msg", "sig"].map(|name| const_hex::decode(record[name].as_str().unwrap()).unwrap())
    };
    for (case, _) in passed {
        let copy = ecbv("hint --as recid --key fixtures/one-signer.pub.pem").stdin(case).ok();
        for record in from_lines(&copy) {
            assert!(records.iter().any(|own| signed(own) == signed(&record)), "{record}");
        }
    }
}

#[test]
fn no_damage_to_a_batch_mends_a_forgery() {
    let forged = &read_records("fixtures/one-bad.jsonl")[5..6];
    assert_eq!(accepted(&saved_forms(forged), |case| ecbv("verify").stdin(case)), []);
}

#[test]
fn no_damage_to_a_key_or_a_signature_makes_another_message_valid() {
    let verify = |flags: &str, case: &[u8]| {
        with_tools(&format!("verify {flags} openssl/pub.pem")).stdin(case)
    };
    assert_eq!(accepted(&tool_files(), |case| verify("--key - --sig openssl/sig.der", case)), []);
    let signatures = ["der", "hex", "b64"].map(|form| tool_file(&format!("openssl/sig.{form}")));
    assert_eq!(accepted(&signatures, |case| verify("--key openssl/pub.pem --sig -", case)), []);
}

#[test]
fn a_damaged_private_key_signs_as_itself_or_not_at_all() {
    let sign = |key: &[u8]| with_tools("sign --key - message.txt").stdin(key);
    for name in ["openssl/key.explicit.der", "ssh-keygen/Ed25519", "node/P-256.jwk"] {
        let expected = sign(&tool_file(name)).ok();
        for (case, run) in accepted(&[tool_file(name)], sign) {
            assert_eq!(run.stdout, expected, "{}", case.escape_ascii());
        }
    }
}

#[test]
fn a_damaged_token_passes_only_if_white_space_is_all_the_damage() {
    let tokens = tool_text("node/tokens.txt");
    let samples: Vec<_> = tokens.lines().take(4).map(Vec::from).collect();
    let verify =
        |case: &[u8]| with_tools("verify --jwt --explain --key node/jwks.json").stdin(case);
    for (case, _) in accepted(&samples, verify) {
        let case = String::from_utf8(case).unwrap().replace('\u{feff}', "");
        assert!(tokens.lines().any(|token| token == case.trim()), "{case}");
    }
}

#[test]
fn a_damaged_attack_name_is_an_attack_or_an_error() {
    let samples = ["bernstein-2:at=1+3:msg=6869", "known-coefficients:start=5"].map(Vec::from);
    let forge = |case: &[u8]| {
        let attack = String::from_utf8_lossy(case).replace('\0', "");
        ecbv("forge --curve K-163 --seed 1").arg(format!("--attack={attack}"))
    };
    for (_, run) in accepted(&samples, forge) {
        assert!(from_lines(&run.stdout).iter().any(|record| record["expect"] == "invalid"));
    }
}
