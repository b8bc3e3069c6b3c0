//! Hints only save time, unless `--strict-hints` makes them part of the signature.

use serde_json::{Value, json};

use crate::support::{VALID, ecbv, generate, with};

/// Records with every kind of hint, each with its usual and its strict verdict.
fn cases(curve: &str) -> Vec<(Value, &'static str, &'static str)> {
    let [plain, recids, points] = ["none", "recid", "point"]
        .map(|hint| generate(&format!("--curve {curve} --count 2 --hint {hint}")));
    let (record, recid) = (&plain[0], recids[0]["recid"].as_u64().unwrap());
    let point = points[0]["R"].as_str().unwrap();
    let compressed = |bit| {
        let x = if point.starts_with("04") { &point[2..point.len() / 2 + 1] } else { &point[2..] };
        format!("0{}{x}", 2 + bit)
    };

    let true_hints = [
        recids[0].clone(),
        points[0].clone(),
        with(record, "R", compressed(recid & 1)),
        with(&points[0], "recid", recid),
    ];
    let mut false_hints = vec![
        record.clone(),
        with(&points[0], "recid", recid ^ 1),
        with(&recids[0], "R", points[1]["R"].clone()),
        with(&recids[0], "R", "zz"),
    ];
    let recids_that_lie =
        json!([recid ^ 1, recid ^ 2, 255, -1, 0.5, recid + (1 << 32), "0", [], null]);
    false_hints.extend(
        recids_that_lie.as_array().unwrap().iter().map(|v| with(record, "recid", v.clone())),
    );
    let points_that_lie = json!([compressed(!recid & 1), points[1]["R"], "", "00", "04", "zz", 7]);
    false_hints
        .extend(points_that_lie.as_array().unwrap().iter().map(|v| with(record, "R", v.clone())));

    let mut cases = vec![(with(&recids[0], "msg", "00"), "equation", "equation")];
    cases.extend(true_hints.map(|record| (record, VALID, VALID)));
    cases.extend(false_hints.into_iter().map(|record| (record, VALID, "hint")));
    cases
}

#[test]
fn only_strict_hints_lets_a_hint_change_a_verdict() {
    for curve in ["P-256", "K-233", "B-163"] {
        let (records, usual, strict): (Vec<_>, Vec<_>, Vec<_>) = cases(curve).into_iter().collect();
        for algorithm in ["auto", "single", "lockstep", "n-prime", "n-prime --batch-size 1"] {
            let verify = || ecbv(&format!("verify --algorithm {algorithm}")).batch(&records);
            assert_eq!(verify().verdicts(), usual, "{curve}, {algorithm}");
            assert_eq!(verify().arg("--strict-hints").verdicts(), strict, "{curve}, {algorithm}");
        }
    }
}

#[test]
fn ed25519_needs_no_hint() {
    let records = generate("--curve Ed25519 --count 4");
    assert_eq!(ecbv("verify --strict-hints").batch(&records).verdicts(), [VALID; 4]);
}
