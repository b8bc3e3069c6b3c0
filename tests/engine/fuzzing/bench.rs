//! Seeded damage to a file of benchmark results.

use serde_json::{Value, json};

fn sample() -> Value {
    let row = |name: &str, count: u64| {
        let interval = json!({"median": 2.0, "low": 1.0, "high": 3.0});
        let ops = json!({
            "mul": 9, "square": 9, "invert": 1, "sqrt": 0, "point_add": 5, "point_double": 5
        });
        json!({
            "name": name, "algorithm": "sp", "count": count, "baseline": "single", "ops": ops,
            "ns_per_signature": interval, "speedup": interval,
        })
    };
    let (a, b) = ("P-256/sp/none/n=2", "P-256/s3/none/n=8/bits=90");
    let cells = json!([
        {"line": ["2"], "column": "sp", "result": a, "quantity": "speedup", "paper": 1.5},
        {"line": ["8"], "column": "s3", "result": b, "quantity": "overhead", "versus": a},
    ]);
    json!({
        "format": 1,
        "host": {"cpu": "any", "kernels": ["adx"]},
        "results": [row(a, 2), row(b, 8)],
        "tables": [{"title": "T", "note": "N", "heads": ["n"], "cells": cells}],
    })
}

/// The JSON Pointer of every value inside this one.
fn places(value: &Value, at: &str) -> Vec<String> {
    let keys: Vec<String> = match value {
        Value::Object(members) => members.keys().cloned().collect(),
        Value::Array(items) => (0..items.len()).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    };
    let inside = |key| {
        let at = format!("{at}/{key}");
        [places(value.pointer(&format!("/{key}")).unwrap(), &at), vec![at]].concat()
    };
    keys.into_iter().flat_map(inside).collect()
}

/// Damage to the bytes seldom gets past the parser, so this test swaps whole values.
#[test]
fn any_value_may_be_extreme() {
    let texts = ["", "a/b/c/=//\u{1b}\u{9b}\u{202e}\u{ffff}\r"].map(Value::from);
    let others = [json!(0), json!(u64::MAX), json!(1e308), json!(5e-324), json!(null), json!([])];
    let mut without_tables = sample();
    without_tables["tables"] = json!([]);
    for sample in [sample(), without_tables] {
        for place in places(&sample, "") {
            for value in texts.iter().chain(&others) {
                let mut case = sample.clone();
                *case.pointer_mut(&place).unwrap() = value.clone();
                let check = || ecbv::fuzzing::bench::results(case.to_string().as_bytes());
                assert!(std::panic::catch_unwind(check).is_ok(), "{place} = {value}");
            }
        }
    }
}

#[test]
fn any_byte_may_be_damaged() {
    let (mut mutator, sample) = (crate::mutation::Mutator::new(), sample().to_string());
    for _ in 0..2000 {
        let case = mutator.mutate(sample.as_bytes());
        let check = || ecbv::fuzzing::bench::results(&case);
        assert!(std::panic::catch_unwind(check).is_ok(), "{}", case.escape_ascii());
    }
}
