//! CSV and TSV, as databases and spreadsheets write them.

use serde_json::json;

use crate::devices::{Fleet, HEADER, MAPPED, quoted};
use crate::support::{VALID, ecbv, read_text, windows_forms};

const MESSAGES: [&str; 5] = ["plain", " a, b; \"c\"\t", "two\r\nlines\n", "", "\u{feff}é"];

#[test]
fn a_table_gives_the_same_verdicts_however_it_is_saved() {
    let fleet = Fleet::new();
    let mut cells: Vec<_> =
        MESSAGES.map(|text| ["a".into(), quoted(text), fleet.base64("a", text)]).into();
    cells.push(["b".into(), "changed".into(), fleet.base64("b", "plain")]);
    let expected = [VALID, VALID, VALID, VALID, VALID, "equation"];
    for delimiter in [",", ";", "\t"] {
        for end in ["\n", "\r\n", "\r"] {
            let header = HEADER.replace(',', delimiter);
            let mut rows: Vec<_> = cells.iter().map(|row| row.join(delimiter)).collect();
            // Where rows end with a lone CR, an LF in a cell is refused.
            if end == "\r" {
                rows[2] =
                    ["a", "\"two\rlines\r\"", &fleet.base64("a", "two\rlines\r")].join(delimiter);
            }
            let (body, empty) = (rows.join(end), delimiter.repeat(2));
            for text in [
                format!("{header}{end}{body}"),
                format!(
                    "\u{feff}Readings of May{end}{end}{}{end}{empty}{end}{body}{end}{end}{empty}{end}",
                    header.to_uppercase()
                ),
                format!(
                    "{header}{empty}{end}{}{empty}{end}{header}{empty}{end}{}",
                    rows[0],
                    rows[1..].join(end)
                ),
            ] {
                assert_eq!(fleet.verify("").stdin(&*text).verdicts(), expected, "{text:?}");
            }
        }
    }
}

#[test]
fn the_readmes_table_has_one_bad_row() {
    let verify =
        ecbv(&format!("verify --key fixtures/devices/keys fixtures/devices/readings.csv {MAPPED}"));
    let report = verify.exits(1).stdout;
    assert!(read_text("README.md").contains(report.split(" (").next().unwrap()), "{report}");
    assert!(report.contains("\n4 signatures: 3 valid, 1 invalid"), "{report}");
}

#[test]
fn a_table_may_be_in_utf16() {
    let fleet = Fleet::new();
    for bytes in windows_forms(&format!("{HEADER}\n{}\n", fleet.row("a", "é"))) {
        assert_eq!(fleet.verify("").stdin(bytes).verdicts(), [VALID]);
    }
}

#[test]
fn columns_with_the_fields_own_names_need_no_flag() {
    let fleet = Fleet::new();
    let record = fleet.record("a", "m");
    let (key, sig) = (record["pub"].as_str().unwrap(), record["sig"].as_str().unwrap());
    let table =
        format!("id,curve,hash,pub,text,sig\nx,P-256,,{key},m,{sig}\ny,P-256,,{key},m ,{sig}\n");
    let report = fleet.0.ecbv("verify").stdin(table).json();
    let invalid = json!([{"index": 1, "file": "-", "line": 3, "id": "y", "reason": "equation"}]);
    assert_eq!((&report["total"], &report["invalid"]), (&json!(2), &invalid));
}

#[test]
fn a_rows_line_counts_the_line_ends_inside_cells() {
    let fleet = Fleet::new();
    let table = format!(
        "title\n{HEADER}\n{}\n\nb,x,{}\n",
        fleet.row("a", "1\n2\n3"),
        fleet.base64("b", "y")
    );
    assert_eq!(fleet.verify("").stdin(table).json()["invalid"][0]["line"], 7);
}

#[test]
fn another_delimiter_can_be_named() {
    let fleet = Fleet::new();
    let table = format!("device|payload|signature\na|x,y|{}\n", fleet.base64("a", "x,y"));
    assert_eq!(
        fleet.verify("--delimiter | --input-format table").stdin(&*table).verdicts(),
        [VALID]
    );
    fleet
        .verify("--input-format table")
        .stdin(table)
        .fails("stdin:1: none of the first five lines", "--delimiter");
}

#[test]
fn what_is_ambiguous_is_an_error_that_names_the_cause() {
    let fleet = Fleet::new();
    let (row, sig) = (fleet.row("a", "m"), fleet.base64("a", "m"));
    let padded_names = format!("device , payload , signature\n{row}\n");
    assert_eq!(fleet.verify("").stdin(padded_names).verdicts(), [VALID]);
    for (table, cause, hint) in [
        (
            format!("{HEADER}\na, m, {sig}\n"),
            "stdin:2: the table's cells are padded",
            "never trimmed",
        ),
        (
            format!("{HEADER},Payload\n{row},x\n"),
            "stdin:1: the table has two columns named `payload`",
            "rename",
        ),
        (
            format!("device, payload, signature\na, m, {sig}\n"),
            "stdin:2: the table's cells are padded",
            "never trimmed",
        ),
        (format!("{HEADER}\n{row}\na,m,n,{sig}\n"), "stdin:3: the row has more cells", "quotes"),
        (format!("{HEADER}\na,m\n"), "stdin:2: the row has only 2", "quotes"),
        (format!("{HEADER}\na,\"m\"n,{sig}\n"), "stdin:2: a quoted cell", "doubled"),
        (
            format!("device,body,signature\n{row}\n"),
            "stdin:1: the table has no column `payload`",
            "--field text=body",
        ),
    ] {
        fleet.verify("").stdin(table).fails(cause, hint);
    }
    let latin1 = [format!("{HEADER}\na,").as_bytes(), b"\xe9,", sig.as_bytes()].concat();
    fleet
        .verify("")
        .stdin(latin1)
        .fails("stdin:2: the cell of `text` is not UTF-8", "save the table");
    let unmapped = fleet.0.ecbv("verify --key keys").stdin(format!("{HEADER}\n{row}\n"));
    unmapped.fails(
        "stdin:1: the table has no column `sig`",
        "--field sig=signature --field text=payload",
    );
}

#[test]
fn hint_adds_a_column() {
    let fleet = Fleet::new();
    let table = format!("{HEADER}\r\n{}\r\n{}\r\n", fleet.row("a", "x,\ny"), fleet.row("b", "z"));
    let hinted = fleet.0.ecbv(&format!("hint --as recid --key keys {MAPPED}")).stdin(table).ok();
    assert!(hinted.starts_with(&format!("{HEADER},recid\r\na,\"x,\ny\",")), "{hinted}");
    assert_eq!(fleet.verify("--strict-hints").stdin(hinted).verdicts(), [VALID; 2]);
}

#[test]
fn rows_that_hold_no_record_are_counted_and_never_printed() {
    let fleet = Fleet::new();
    let row = fleet.row("a", "two\nlines");
    let table = format!("{HEADER}\n,,\n{row}\n\n{HEADER}\n{row}\n");
    let run = fleet.verify("--print valid").stdin(&*table).exits(0);
    assert_eq!(run.stdout, format!("{HEADER}\n{row}\n{row}\n"));
    assert!(run.stderr.ends_with("repeated headers passed over: 3\n"), "{}", run.stderr);
    assert_eq!(fleet.verify("").stdin(&*table).json()["filler_rows"], 3);

    fleet.0.write("a\u{e9}.csv", table);
    let report = fleet.verify("--format jsonl a\u{e9}.csv").records();
    let places: Vec<_> = report.iter().map(|line| json!([line["file"], line["line"]])).collect();
    assert_eq!(places, [json!(["a\u{e9}.csv", 3]), json!(["a\u{e9}.csv", 7])]);
}
