//! `two-pass`: its first pass can be fooled or left in doubt, and neither changes a verdict.

use serde_json::{Value, json};

use crate::support::{CURVES, ecbv, generate, invalid_indices};

const VERIFY: &str = "verify --algorithm two-pass";

fn expected_invalid(records: &[Value]) -> Vec<u64> {
    (0..).zip(records).filter(|(_, record)| record["expect"] == "invalid").map(|(i, _)| i).collect()
}

#[test]
fn honest_records_need_no_fallback() {
    for curve in CURVES {
        let records = ["--count 30 --signers all", "--count 30 --signers 2", "--count 1"]
            .map(|flags| generate(&format!("--curve {curve} {flags}")));
        for records in [&records[2], &records.concat()] {
            let report = ecbv(VERIFY).batch(records).json();
            let found = ["valid", "fallbacks", "soundness_bits"].map(|field| &report[field]);
            assert_eq!(json!(found), json!([records.len(), 0, 128]), "{curve}");
        }
    }
}

/// Busy keys get tables and blocks of their own, and there are enough blocks to fill lanes.
#[test]
fn a_large_mix_of_signers() {
    for curve in ["P-256", "K-233", "B-163"] {
        let mix =
            ["--count 900 --signers all --corrupt 7", "--count 700", "--count 400 --signers 23"];
        let records = mix.map(|flags| generate(&format!("--curve {curve} {flags}"))).concat();
        let report = ecbv(VERIFY).batch(&records).json();
        assert_eq!(invalid_indices(&report), [7], "{curve}");
        assert!((1..=16).contains(&report["fallbacks"].as_u64().unwrap()), "{curve}: {report}");
    }
}

#[test]
fn a_forgery_gets_through_the_first_pass_and_not_the_second() {
    for curve in ["P-256", "P-521", "K-163", "B-283"] {
        for attack in ["bernstein-2", "cancelling-pair"] {
            let records =
                ecbv(&format!("forge --curve {curve} --attack {attack} --count 5")).records();
            let unrandomized =
                ecbv(&format!("{VERIFY} --randomizer none --unsafe")).batch(&records);
            assert_eq!(unrandomized.json()["valid"], 5, "{attack} on {curve}");

            let run = ecbv(&format!("{VERIFY} --verbose --format json")).batch(&records).exits(1);
            assert!(
                run.stderr.contains("5 records left in doubt by a failed sum"),
                "{}",
                run.stderr
            );
            assert!(!run.stderr.contains("not found"), "{}", run.stderr);
            let report = serde_json::from_str(&run.stdout).unwrap();
            assert_eq!(invalid_indices(&report), expected_invalid(&records));
        }
    }
}

#[test]
fn an_ambiguous_block_is_not_rejected() {
    let records = ecbv("forge --curve P-256 --attack degenerate-negated-s --count 4").records();
    let run = ecbv(&format!("{VERIFY} --verbose")).batch(&records).exits(0);
    assert!(run.stderr.contains("4 records whose signs were not found"), "{}", run.stderr);
}

#[test]
fn duplicates_need_no_fallback() {
    for (distinct, copies) in [(1, 700), (7, 100), (350, 2)] {
        let once = generate(&format!("--curve P-192 --count {distinct} --signers all"));
        let records: Vec<_> = once.iter().flat_map(|record| vec![record.clone(); copies]).collect();
        let report = ecbv(VERIFY).batch(&records).json();
        assert_eq!(json!([report["valid"], report["fallbacks"]]), json!([700, 0]), "{copies}");
    }
}

#[test]
fn strict_hints_are_refused() {
    ecbv(&format!("{VERIFY} --strict-hints")).fails("two-pass never looks at hints", "n-prime");
}
