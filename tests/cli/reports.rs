//! What `verify` prints, in each format.

use serde_json::{Value, json};

use crate::support::{ecbv, from_lines, generate, with, without};

const ONE_BAD: &str = "verify fixtures/one-bad.jsonl --algorithm single";

#[test]
fn text_lists_the_invalid_records_and_sums_up() {
    let run = ecbv(ONE_BAD).exits(1);
    assert_eq!(
        run.stdout,
        "fixtures/one-bad.jsonl:6: a6: invalid (equation): \
         the signature does not match the message and key\n\
         8 signatures: 7 valid, 1 invalid (single; exact)\n\
         signers were not checked: name the keys that you trust with --key\n"
    );
    assert_eq!(run.stderr, "");
}

#[test]
fn the_summary_gives_the_soundness_and_the_fallbacks() {
    let records = [generate("--curve Ed25519 --count 5"), generate("--curve P-256 --count 2")];
    let text = ecbv("verify --algorithm n-prime").batch(&records.concat()).ok();
    let summary = "7 signatures: 7 valid, 0 invalid (n-prime; 128-bit soundness; 2 fell back)";
    assert_eq!(text.lines().next(), Some(summary));
}

#[test]
fn json_is_one_document() {
    let invalid = json!([
        {"index": 5, "file": "fixtures/one-bad.jsonl", "line": 6, "id": "a6", "reason": "equation"}
    ]);
    assert_eq!(
        ecbv(ONE_BAD).json(),
        json!({
            "format": 1, "total": 8, "valid": 7, "algorithms": ["single"], "soundness_bits": null,
            "fallbacks": 0, "signers_checked": false, "rules": "rfc8032", "invalid": invalid,
        })
    );
}

#[test]
fn jsonl_has_a_line_for_every_record() {
    let line = |index: usize| {
        let (id, reason) = (format!("a{}", index + 1), (index == 5).then_some("equation"));
        json!({"index": index, "id": id, "valid": reason.is_none(), "reason": reason, "signer": null,
               "file": "fixtures/one-bad.jsonl", "line": index + 1})
    };
    let lines = from_lines(&ecbv(ONE_BAD).arg("--format=jsonl").exits(1).stdout);
    assert_eq!(lines, (0..8).map(line).collect::<Vec<_>>());
}

#[test]
fn quiet_leaves_the_exit_status() {
    for (file, code) in [("fixtures/mixed.jsonl", 0), ("fixtures/one-bad.jsonl", 1)] {
        let run = ecbv("verify --quiet").arg(file).exits(code);
        assert_eq!([run.stdout, run.stderr], ["", ""]);
    }
}

#[test]
fn any_id_is_echoed_and_none_can_steer_the_terminal() {
    let bad = &without(&generate("--curve P-192 --count 1 --corrupt 0"), &["id"])[0];
    let ids = [json!(17), json!({"k": [1]}), json!("é\n\u{1b}[2J\u{202e}")];
    let mut records = ids.clone().map(|id| with(bad, "id", id)).to_vec();
    records.push(bad.clone());
    let ids = [&ids[..], &[Value::Null]].concat();
    let ids_of = |items: &[Value]| items.iter().map(|item| item["id"].clone()).collect::<Vec<_>>();

    let verify = || ecbv("verify").batch(&records);
    assert_eq!(ids_of(verify().json()["invalid"].as_array().unwrap()), ids);
    assert_eq!(ids_of(&from_lines(&verify().arg("--format=jsonl").exits(1).stdout)), ids);
    let text = verify().exits(1).stdout;
    let places: Vec<_> =
        text.lines().filter_map(|line| Some(line.split_once(": invalid")?.0)).collect();
    assert_eq!(places, ["-:1: 17", r#"-:2: {"k":[1]}"#, r"-:3: é\n\u{1b}[2J\u{202e}", "-:4"]);
}

#[test]
fn json_reports_escape_what_a_terminal_would_obey() {
    let id = "\u{7f}\u{9b}2J\u{2028}\u{202e}";
    let records = [with(&generate("--curve P-192 --count 1 --corrupt 0")[0], "id", id)];
    for format in ["json", "jsonl"] {
        let report = ecbv("verify --format").arg(format).batch(&records).exits(1).stdout;
        assert!(report.contains(r#""id":"\u007f\u009b2J\u2028\u202e""#), "{report}");
    }
}

#[test]
fn no_records_is_an_error_unless_allowed() {
    for input in ["", "\n \r\n"] {
        let verify = || ecbv("verify").stdin(input);
        assert_eq!(verify().fails("the input has no records", "--allow-empty").stdout, "");
        assert_eq!(verify().arg("--allow-empty").ok(), "0 signatures: 0 valid, 0 invalid\n");
        assert_eq!(verify().arg("--allow-empty").json()["total"], 0);
    }
}
