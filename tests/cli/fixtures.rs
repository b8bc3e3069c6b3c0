//! The batches and detached signatures that OpenSSL made.

use serde_json::json;

use crate::support::{CURVES, VALID, ecbv, read_records};

const ALGORITHMS: [&str; 4] = ["auto", "single", "lockstep", "n-prime"];

#[test]
fn the_mixed_batch_is_valid_on_every_curve() {
    let files = ["fixtures/mixed.jsonl", "fixtures/other-curves.jsonl"];
    let records = files.map(read_records).concat();
    for curve in CURVES {
        assert_eq!(records.iter().filter(|record| record["curve"] == curve).count(), 4, "{curve}");
    }
    for algorithm in ALGORITHMS {
        let verify = ecbv(&format!("verify {} --algorithm {algorithm}", files.join(" ")));
        assert_eq!(verify.verdicts(), [VALID; 80], "{algorithm}");
    }
}

#[test]
fn changing_a_message_spoils_that_record_alone() {
    let mut records = read_records("fixtures/mixed.jsonl");
    let mut expected = [VALID; 64];
    for index in (0..64).step_by(3) {
        let record = &mut records[index];
        let field = ["msg", "text", "digest"].into_iter().find(|f| record[f].is_string()).unwrap();
        let old = record[field].as_str().unwrap();
        let first = if old.starts_with("00") { "01" } else { "00" };
        record[field] = format!("{first}{}", old.chars().skip(2).collect::<String>()).into();
        expected[index] = "equation";
    }
    for algorithm in ALGORITHMS {
        let verify = ecbv(&format!("verify --algorithm {algorithm}")).batch(&records);
        assert_eq!(verify.verdicts(), expected, "{algorithm}");
    }
}

#[test]
fn the_bad_record_is_named() {
    let file = "fixtures/one-bad.jsonl";
    assert_eq!(
        ecbv("verify").arg(file).json()["invalid"],
        json!([{"index": 5, "file": file, "line": 6, "id": "a6", "reason": "equation"}])
    );
}

#[test]
fn one_signer_is_valid_under_its_key() {
    let records = ecbv("verify fixtures/one-signer.jsonl --key fixtures/one-signer.pub.pem")
        .arg("--format=jsonl")
        .records();
    assert_eq!(records.len(), 32);
    assert_eq!(
        records[31],
        json!({"index": 31, "id": "s32", "valid": true, "reason": null, "signer": "one-signer.pub",
               "file": "fixtures/one-signer.jsonl", "line": 32})
    );
}

#[test]
fn detached_signatures_fit_their_message_only() {
    for curve in CURVES {
        let keys = format!("fixtures/keys/{curve}");
        let verify = || ecbv(&format!("verify --key {keys}.pub.pem --sig {keys}.sig"));
        assert_eq!(verify().arg("fixtures/keys/message.txt").verdicts(), [VALID], "{curve}");
        assert_eq!(verify().stdin("another message").verdicts(), ["equation"], "{curve}");
    }
}
