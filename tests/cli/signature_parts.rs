//! ECDSA signatures in the fields `r`, `s` and `v`.

use serde_json::{Value, json};

use crate::support::{VALID, ecbv, generate, with, without};

const PARTS: &str = "--field r=r --field s=s --field v=v";

/// Hinted records, with their numbers written as a node's JSON-RPC writes them.
fn in_parts(curve: &str, count: usize) -> Vec<Value> {
    let flags = format!("--curve {curve} --count {count} --sig-format raw --hint recid");
    let split = |record: &Value| {
        let signature = record["sig"].as_str().unwrap();
        let (r, s) = signature.split_at(signature.len() / 2);
        let [r, s] = [r, s].map(|half| format!("0x{}", half.trim_start_matches('0')));
        with(&with(&with(record, "r", r), "s", s), "v", record["recid"].clone())
    };
    without(&generate(&flags).iter().map(split).collect::<Vec<_>>(), &["sig", "recid"])
}

#[test]
fn numbers_of_any_length_make_a_signature_and_v_is_its_hint() {
    for curve in ["P-256", "secp256k1"] {
        let mut records = in_parts(curve, 60);
        assert!(records.iter().any(|record| record["r"].as_str().unwrap().len() % 2 == 1));
        for (index, record) in records.iter_mut().enumerate() {
            let v = record["v"].as_u64().unwrap() + [0, 27, 31, 37, 2 << 40 | 1][index % 5];
            record["v"] = if index % 2 == 0 { json!(v) } else { json!(format!("{v:#x}")) };
        }
        let s = records[0]["s"].as_str().unwrap()[2..].to_owned();
        records.push(with(&records[0], "s", format!("{s:0>300}")));
        records.push(with(&records[0], "s", format!("1{s:0>300}")));
        records.push(with(&records[0], "s", "0"));
        records.push(with(&records[0], "v", records[0]["v"].as_u64().unwrap() ^ 1));
        let verdicts = ecbv(&format!("verify --strict-hints {PARTS}")).batch(&records).verdicts();
        assert_eq!(verdicts[..61], [VALID; 61]);
        assert_eq!(verdicts[61..], ["range", "range", "hint"]);
    }
}

#[test]
fn a_column_that_is_mapped_to_r_is_not_the_hint() {
    let row = |record: &Value| {
        let [key, message, r, s] = ["pub", "msg", "r", "s"].map(|f| record[f].as_str().unwrap());
        format!("{key},{message},{r},{s},{}\n", record["v"])
    };
    let rows: String = in_parts("P-256", 5).iter().map(row).collect();
    let verify = ecbv(&format!("verify --curve P-256 --strict-hints {PARTS}"));
    assert_eq!(verify.stdin(format!("pub,msg,R,S,V\n{rows}")).verdicts(), [VALID; 5]);
}

#[test]
fn parts_that_make_no_signature_are_errors() {
    let records = in_parts("P-256", 1);
    ecbv("verify").batch(&records).fails("stdin:1: no `sig`", "");
    for flags in ["--field r=r", "--field v=v", "--field r=r --field s=s --field sig=x"] {
        ecbv(&format!("verify {flags}")).fails("--field: a signature in parts", "both `r` and `s`");
    }
    let verify = |record: Value| ecbv(&format!("verify {PARTS}")).batch(&[record]);
    verify(without(&records, &["s"]).remove(0)).fails("stdin:1: no `s`", "in parts");
    verify(with(&records[0], "r", "0x")).fails("stdin:1: `r` is not a number in hex", "0x");
    let decimal = with(&records[0], "s", "8".repeat(77));
    verify(decimal).fails("stdin:1: `s` is not a number in hex", "not in decimal");
    ecbv(&format!("verify {PARTS} --sig-format raw")).fails("--sig-format does nothing", "drop it");
    verify(with(&records[0], "v", -1)).fails("stdin:1: `v` is not a number in hex", "whole");
    verify(with(&records[0], "curve", "Ed25519")).fails("stdin:1: a signature of Ed25519", "`sig`");
}
