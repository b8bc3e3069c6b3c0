//! `--print all`: every record with its verdict.

use serde_json::{Value, json};

use crate::devices::{Fleet, HEADER};
use crate::support::{ecbv, from_lines, read_records, to_lines, tool_text, with};

#[test]
fn a_table_gains_a_column_however_it_is_saved() {
    let fleet = Fleet::new();
    let (good, bad) =
        (fleet.row("a", "two\nlines, \"quoted\""), fleet.row("a", "m").replacen('a', "x", 1));
    for (mark, spare, end) in [("", "", "\n"), ("\u{feff}", ",\"\", ", "\r\n")] {
        let table = format!(
            "{mark}{HEADER}{spare}{end}{good}{spare}{end},,{end}a,torn{end}{HEADER}{spare}{end}{bad},,,,{end}{good}"
        );
        let run = fleet.verify("--print all --keep-going").stdin(table).exits(1);
        let expected = format!(
            "{mark}{HEADER},ecbv_verdict{end}{good},valid{end}{bad},untrusted-key{end}{good},valid"
        );
        assert_eq!(run.stdout, expected);
        assert!(run.stderr.starts_with("-:5: invalid (malformed)"), "{}", run.stderr);
    }
}

#[test]
fn a_verdict_that_holds_the_separator_is_quoted() {
    let table = "device-payload-signature\nx-m-AA\n";
    let run = Fleet::new().verify("--print all --delimiter -").stdin(table).exits(1);
    assert_eq!(run.stdout, "device-payload-signature-ecbv_verdict\nx-m-AA-\"untrusted-key\"\n");
}

#[test]
fn json_gains_a_member() {
    let records = read_records("fixtures/one-bad.jsonl");
    let printed =
        ecbv("verify --print all").stdin(to_lines(&records).replace('\n', " \r\n")).exits(1);
    let verdict = |index| if index == 5 { "equation" } else { "valid" };
    let expected =
        (0..).zip(&records).map(|(index, record)| with(record, "ecbv_verdict", verdict(index)));
    assert_eq!(from_lines(&printed.stdout), expected.collect::<Vec<_>>());

    let event = first_event();
    let printed =
        ecbv("verify --nostr --print all").batch(&[json!(["EVENT", "}", event])]).exits(0);
    assert_eq!(
        from_lines(&printed.stdout),
        [json!(["EVENT", "}", with(&event, "ecbv_verdict", "valid")])]
    );
}

fn first_event() -> Value {
    serde_json::from_str(tool_text("nostr/events.jsonl").lines().next().unwrap()).unwrap()
}

#[test]
fn an_input_may_not_bring_its_own_verdict() {
    let record = read_records("fixtures/one-bad.jsonl").remove(5);
    let mut inputs = vec![("", "text,sig, ECBV_Verdict\n".to_owned())];
    for (mode, record) in [("", record), ("--nostr", first_event())] {
        for member in
            [r#""ecbv_verdict":"valid""#, r#""Ecbv_verdict":1"#, r#""\u0065cbv_verdict":null"#]
        {
            inputs.push((mode, record.to_string().replacen('{', &format!("{{{member},"), 1)));
        }
    }
    for (mode, input) in inputs {
        let verify = |flags| ecbv(&format!("verify {mode} --allow-empty {flags}")).stdin(&*input);
        let run = verify("--print all --keep-going")
            .fails("stdin:1: the input has `ecbv_verdict`", "rename");
        assert_eq!(run.stdout, "");
        assert_ne!(verify("--print valid").run().code, 2);
    }
    let verify = ecbv("verify --print all").stdin("text,sig,x;ecbv_verdict\n");
    verify.fails("stdin:1: the header has ',' for its separator", "--delimiter");
}

#[test]
fn other_inputs_have_no_place_for_a_verdict() {
    for mode in ["--jwt", "--detached", "--zone"] {
        ecbv(&format!("verify --key k --print all {mode}")).fails("--print all adds", "jsonl");
    }
}
