//! What must hold of the readers of benchmark files.

use super::check_message;
use crate::engine::bench::render::{self, Format, Markup};
use crate::engine::bench::{Comparison, Metric, Results, Verdict};
use crate::engine::choice::Choice;
use crate::engine::verify::Input;

/// A file that is read shows as text in every form, reads back once saved, and is no worse than
/// itself.
pub fn results(file: &[u8]) {
    let Ok(text) = str::from_utf8(file) else { return };
    let Ok(results) = Results::from_text(&Input::Stdin, text).map_err(check_message) else {
        return;
    };
    for &format in Format::ALL {
        check_message(render::results(&results, format));
    }
    check_message(render::plot(&results).unwrap_or_else(|error| error.to_string()));

    let saved = Results::from_text(&Input::Stdin, &render::json(&results)).unwrap();
    assert!(saved.rows.iter().map(|row| &row.name).eq(results.rows.iter().map(|row| &row.name)));

    for &metric in Metric::ALL {
        let Ok(comparison) = Comparison::new([&results; 2], metric, None) else { continue };
        let differs = [Verdict::Worse, Verdict::Better, Verdict::Missing, Verdict::New];
        assert_eq!(differs.map(|verdict| comparison.count(verdict)), [0; 4]);
        check_message(render::comparison(&comparison, Markup::Terminal));
        check_message(render::comparison(&comparison, Markup::Markdown));
        check_message(render::json(&comparison));
    }
}

#[cfg(test)]
#[allow(clippy::duplicate_mod, dead_code)]
#[path = "../../tests/cli/mutation.rs"]
mod mutation;

#[cfg(test)]
mod tests {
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
        let others =
            [json!(0), json!(u64::MAX), json!(1e308), json!(5e-324), json!(null), json!([])];
        let mut without_tables = sample();
        without_tables["tables"] = json!([]);
        for sample in [sample(), without_tables] {
            for place in places(&sample, "") {
                for value in texts.iter().chain(&others) {
                    let mut case = sample.clone();
                    *case.pointer_mut(&place).unwrap() = value.clone();
                    let check = || super::results(case.to_string().as_bytes());
                    assert!(std::panic::catch_unwind(check).is_ok(), "{place} = {value}");
                }
            }
        }
    }

    #[test]
    fn any_byte_may_be_damaged() {
        let (mut mutator, sample) = (super::mutation::Mutator::new(), sample().to_string());
        for _ in 0..2000 {
            let case = mutator.mutate(sample.as_bytes());
            let check = || super::results(&case);
            assert!(std::panic::catch_unwind(check).is_ok(), "{}", case.escape_ascii());
        }
    }
}
