//! `ecbv hint`, and `verify --assume-even`.

use serde_json::Value;

use crate::support::{CURVES, VALID, ecbv, from_lines, generate, with, without};

fn on_every_curve(flags: &str) -> Vec<Value> {
    CURVES
        .iter()
        .flat_map(|curve| generate(&format!("--curve {curve} --count 8 {flags}")))
        .collect()
}

#[test]
fn hints_are_those_that_the_signer_would_give() {
    let (recids, points) = (on_every_curve("--hint recid"), on_every_curve("--hint point"));
    assert_eq!(ecbv("hint --as recid").batch(&on_every_curve("")).records(), recids);
    assert_eq!(ecbv("hint --as point").batch(&recids).records(), points);
}

#[test]
fn even_signatures_stay_standard_and_need_no_hint() {
    for format in ["der", "raw"] {
        let plain = on_every_curve(&format!("--sig-format {format}"));
        let even = ecbv("hint --as even").batch(&plain).records();
        assert_eq!(without(&even, &["sig"]), without(&plain, &["sig"]));
        ecbv(&format!("verify --sig-format {format}")).batch(&even).exits(0);
        ecbv("verify --assume-even --strict-hints").batch(&even).exits(0);

        // An odd signature is still valid, unless the assumption is made part of the scheme.
        ecbv("verify --assume-even").batch(&plain).exits(0);
        let verdicts = ecbv("verify --assume-even --strict-hints").batch(&plain).verdicts();
        let expected = plain.iter().zip(&even).map(|(a, b)| if a == b { VALID } else { "hint" });
        assert_eq!(verdicts, expected.collect::<Vec<_>>());

        // Only where the cofactor is 4 can the trace test leave several x's.
        let ambiguous = ["K-233", "K-283", "K-409", "K-571"];
        let sure: Vec<_> =
            even.into_iter().filter(|r| !ambiguous.iter().any(|c| r["curve"] == *c)).collect();
        assert_eq!(
            ecbv("verify --assume-even --algorithm n-prime").batch(&sure).json()["fallbacks"],
            0
        );
    }
}

#[test]
fn making_a_signature_even_rewrites_its_hint() {
    for hint in ["recid", "point"] {
        let even =
            ecbv("hint --as even").batch(&on_every_curve(&format!("--hint {hint}"))).records();
        assert!(
            even.iter().all(|record| record["recid"].as_u64().is_none_or(|recid| recid % 2 == 0))
        );
        ecbv("verify --strict-hints").batch(&even).exits(0);
    }
}

#[test]
fn nothing_is_lost() {
    let mut records = generate("--curve P-256 --count 3 --corrupt 1");
    records[0] = with(&records[0], "note", serde_json::json!({"a\n": [1.50, null]}));
    let run = ecbv("hint --as recid").batch(&records).exits(1);
    assert_eq!(run.stderr, "ecbv: stdin:2: invalid (equation), so copied unchanged\n");
    let hinted = from_lines(&run.stdout);
    assert_eq!(without(&hinted, &["recid"]), records);
    assert_eq!(
        hinted.iter().map(|record| record["recid"].is_null()).collect::<Vec<_>>(),
        [false, true, false]
    );
}

#[test]
fn a_column_r_is_not_erased_as_if_it_were_the_hint() {
    let record = &generate("--curve P-256 --count 1 --hint recid")[0];
    let [key, message, signature] =
        ["pub", "msg", "sig"].map(|name| record[name].as_str().unwrap());
    let row = format!("{key},{message},{signature}");
    let hint = |flags: &str| {
        ecbv(&format!("hint --curve P-256 {flags}")).stdin(format!("pub,msg,sig,r\n{row},255\n"))
    };
    for form in ["recid", "point", "even"] {
        let run = hint(&format!("--as {form}")).exits(2);
        assert!(run.stdout.is_empty() && run.stderr.contains("a column `r`"), "{}", run.stderr);
    }
    for (source, cell) in [("hint", "255"), ("r", "")] {
        let expected = format!("pub,msg,sig,r,recid\n{row},{cell},{}\n", record["recid"]);
        assert_eq!(hint(&format!("--as recid --field R={source}")).ok(), expected);
    }
}
