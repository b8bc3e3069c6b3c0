//! Batch files as people and their tools save them give the verdicts of the clean file.

use serde_json::{Value, json};

use crate::support::{
    VALID, ecbv, generate, read_records, read_text, to_lines, utf16, windows_forms, with, without,
};

fn pretty(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record:#}\n")).collect()
}

/// Each line of a `jsonl` report up to its last member, which depends on the layout.
fn without_line_numbers(report: &str) -> Vec<&str> {
    report
        .lines()
        .map(|line| line.rsplit_once(",\"line\":").map_or(line, |parts| parts.0))
        .collect()
}

/// The records in each layout and encoding.
pub fn saved_forms(records: &[Value]) -> Vec<Vec<u8>> {
    let (first, second) = records.split_at(records.len() / 2);
    let layouts = [
        to_lines(records),
        pretty(records),
        to_lines(first) + "\n\u{feff}" + &pretty(second),
        json!(records).to_string(),
        format!("\n {:#}\n\n", json!(records)),
    ];
    let encodings = |text: String| {
        let [little, big, windows] = windows_forms(&text);
        [utf16(&text, u16::to_le_bytes), little, big, windows, text.into()]
    };
    layouts.into_iter().flat_map(encodings).collect()
}

#[test]
fn every_layout_and_encoding_gives_the_same_report_and_hints() {
    let mut records = read_records("fixtures/one-bad.jsonl");
    records.extend(ecbv("sign --key fixtures/keys/Ed25519.pem").stdin("é🔑").records());
    records[8] = with(&without(&records[8..], &["msg"])[0], "text", "é🔑");
    records[0]["id"] = json!({"nested": [1, {"text": "a } \" ]\n"}]});
    for command in ["verify --format jsonl", "hint --as recid"] {
        let clean = ecbv(command).batch(&records).exits(1).stdout;
        assert_eq!(clean.lines().count(), 9);
        for form in saved_forms(&records) {
            let output = ecbv(command).stdin(form).exits(1).stdout;
            assert_eq!(without_line_numbers(&output), without_line_numbers(&clean));
        }
    }
}

#[test]
fn records_and_characters_survive_block_boundaries() {
    // The key is no key, so that reading is all the work.
    let record = |i: usize| {
        let id = format!("{i}{}", "🔑".repeat(i % 97 + 20_000 * usize::from(i == 500)));
        json!({"id": id, "n": -1.5e-30, "curve": "P-256", "pub": "", "msg": "", "sig": ""})
    };
    let records: Vec<_> = (0..1500).map(record).collect();
    let clean = ecbv("verify --format jsonl").batch(&records).exits(1).stdout;
    assert_eq!(clean.lines().count(), 1500);
    for form in saved_forms(&records) {
        let report = ecbv("verify --format jsonl").stdin(form).exits(1).stdout;
        assert!(without_line_numbers(&report) == without_line_numbers(&clean));
    }
}

#[test]
fn a_record_is_reported_at_its_first_line() {
    let records = read_records("fixtures/one-bad.jsonl");
    let array = json!(records);
    for (input, line) in
        [(pretty(&records), 41), (format!("{array:#}"), 42), (array.to_string(), 1)]
    {
        assert_eq!(ecbv("verify").stdin(input).json()["invalid"][0]["line"], line);
    }
}

#[test]
fn records_that_share_a_line_are_numbered() {
    let array = json!(read_records("fixtures/one-bad.jsonl")).to_string();
    let report = ecbv("verify").stdin(array).exits(1).stdout;
    assert!(report.starts_with("-:1 (record 6): a6: invalid"), "{report}");
}

#[test]
fn an_error_is_reported_at_its_own_line() {
    let records = read_records("fixtures/one-signer.jsonl");
    let (good, two) = (records[0].to_string(), pretty(&records[..2]));
    let array = format!("{:#}", json!(records[..2]));
    for (input, cause) in [
        (two.replace("\"s2\"", "s2"), "12: bad JSON at column 9: expected value"),
        (two.replacen("}\n", "", 1), "1: bad JSON: the record that starts here is never closed"),
        (two[..two.len() - 2].into(), "9: bad JSON: the record that starts here is never closed"),
        (format!("{good}\n{}\n{good}\n", &good[..40]), "2: bad JSON at column 40: EOF"),
        (array.replace("\"s2\"", "é"), "13: record 2 of the array: bad JSON at column 11"),
        (format!("[{good},{{}}]"), "1: record 2 of the array: no message"),
        (format!("[{good},\n{good}"), "2: bad JSON array: after 2 records, the file ends before"),
        (format!("[{good} {good}]"), "1: bad JSON array: after 1 records, expected `,` or `]`"),
        (format!("[{good},]"), "1: bad JSON array: after 1 records, a comma comes before"),
        (format!("[\x0c{good}]"), "1: bad JSON array: after 0 records, what comes next is not"),
        (format!("[[{good}]]"), "1: bad JSON array: after 0 records, what comes next is not"),
        (format!("[{good}]\n{good}"), "2: bad JSON array: after 1 records, something follows"),
    ] {
        ecbv("verify").stdin(input).fails(&format!("stdin:{cause}"), "");
    }
    ecbv("verify").stdin(" [\n] ").fails("the input has no records", "--allow-empty");
}

#[test]
fn half_a_utf16_character_is_never_replaced() {
    let signed = ecbv("sign --key fixtures/keys/P-256.pem").stdin("\u{fffd}").records();
    let line = with(&without(&signed, &["msg"])[0], "text", "\u{fffd}").to_string();
    let whole = utf16(&line, u16::to_le_bytes);
    assert_eq!(ecbv("verify").stdin(&*whole).verdicts(), [VALID]);
    let halved = line.encode_utf16().map(|unit| if unit == 0xfffd { 0xd800 } else { unit });
    for input in [halved.flat_map(u16::to_le_bytes).collect(), [&whole[..], b"\n"].concat()] {
        ecbv("verify").stdin(input).fails("stdin:1: byte", "UTF-16");
    }
}

#[test]
fn names_may_be_spelled_as_other_tools_spell_them() {
    let record = &generate("--curve P-256 --count 1")[0];
    let curves =
        ["NIST P-256", "P–256 ", "ecdsa-sha2-nistp256", "ECDSA_P256", "1.2.840.10045.3.1.7"];
    let hashes = ["sha_256", "SHA2-256", "SHA 256", "SHA256withECDSA", "ecdsa-with-SHA256"];
    let records =
        [curves.map(|c| with(record, "curve", c)), hashes.map(|h| with(record, "hash", h))];
    assert_eq!(ecbv("verify").batch(&records.concat()).verdicts(), [VALID; 10]);
    for (field, name) in [("curve", "256"), ("hash", "SHA-2"), ("hash", "SHA3")] {
        let verify = ecbv("verify").batch(&[with(record, field, name)]);
        verify.fails(&format!("stdin:1: unknown {field}"), "");
    }
}

#[test]
fn pub_may_be_pem_which_names_the_curve() {
    let pem = read_text("fixtures/one-signer.pub.pem");
    let record = with(&read_records("fixtures/one-signer.jsonl")[0], "pub", &*pem);
    let records = [
        record.clone(),
        with(&record, "pub", pem.replace('\n', "\r\n")),
        with(&record, "curve", Value::Null),
        with(&record, "curve", "P-384"),
    ];
    assert_eq!(ecbv("verify").batch(&records).verdicts(), [VALID, VALID, VALID, "key"]);
    let verify = ecbv("verify --key fixtures/one-signer.pub.pem").batch(&records);
    assert_eq!(verify.verdicts(), [VALID, VALID, VALID, "untrusted-key"]);
    let verify = ecbv("verify").batch(&[with(&record, "pub", &pem[..100])]);
    verify.fails("stdin:1: `pub`: the PEM block is damaged", "BEGIN and END");
}

#[test]
fn nesting_has_a_limit_that_strings_do_not_count_towards() {
    let line = with(&read_records("fixtures/one-signer.jsonl")[0], "id", "ID").to_string();
    let nested = |depth| format!("{}\"[[{{\"{}", "[".repeat(depth), "]".repeat(depth));
    let verify = |depth| ecbv("verify -q").stdin(line.replace("\"ID\"", &nested(depth)));
    verify(127).exits(0);
    verify(128).fails("stdin:1: bad JSON: nested more than 128 deep", "a string");
}

#[test]
fn a_record_without_end() {
    let input = format!("[{{\n\"msg\": \"{}", "0".repeat(64 << 20));
    ecbv("verify").stdin(input).fails("stdin:1: the record that starts here is longer", "`file`");
}
