//! A failed batch ends in exact verdicts, and an honest one needs no fallback.

use serde_json::json;

use crate::support::{CURVES, ecbv, generate, invalid_indices};

fn batch(flags: &str, corrupt: &[u64]) -> String {
    let corrupt: Vec<_> = corrupt.iter().map(u64::to_string).collect();
    ecbv(&format!("gen --seed 3 {flags} --corrupt {}", corrupt.join(","))).ok()
}

#[test]
fn faults_in_a_large_batch_are_found_exactly() {
    let corrupt = [0, 1, 255, 256, 999, 1000, 1999];
    for flags in [
        "--curve P-256 --hint recid --signers all",
        "--curve P-224 --hint point --signers 9",
        "--curve K-233 --hint recid --signers 1",
        "--curve B-163 --signers 600",
        "--curve Ed25519 --signers all",
    ] {
        let batch = batch(&format!("--count 2000 {flags}"), &corrupt);
        for algorithm in ["auto", "lockstep", "n-prime"] {
            let report = ecbv("verify --algorithm").arg(algorithm).stdin(&*batch).json();
            assert_eq!(invalid_indices(&report), corrupt, "{flags}, {algorithm}");
            assert_eq!(report["valid"], 1993);
        }
    }
}

#[test]
fn one_fault_sends_few_records_to_an_exact_algorithm() {
    let batch = batch("--curve Ed25519 --count 4096", &[3000]);
    let report = ecbv("verify --algorithm n-prime").stdin(batch).json();
    assert_eq!(invalid_indices(&report), [3000]);
    assert!((1..=64).contains(&report["fallbacks"].as_u64().unwrap()), "{report}");
}

/// Seven levels of halves would leave 203 records. The last one splits into quarters.
#[test]
fn a_very_long_batch_is_searched_in_quarters() {
    let batch = batch("--curve P-192 --hint point --signers 1 --count 26000", &[17_000]);
    let report = ecbv("verify --algorithm n-prime --batch-size 26000").stdin(batch).json();
    assert_eq!(invalid_indices(&report), [17_000]);
    assert!((50..=102).contains(&report["fallbacks"].as_u64().unwrap()), "{report}");
}

/// Threads add up the scalars of a long sum in parts. Here some keys are in several, and some in one.
#[test]
fn a_long_honest_sum_with_many_keys_needs_no_fallback() {
    let records = generate("--curve P-192 --hint point --signers 3000 --count 5000");
    let report = ecbv("verify --algorithm n-prime").batch(&records).json();
    assert_eq!(json!([report["valid"], report["fallbacks"]]), json!([5000, 0]));
}

#[test]
fn dense_faults_are_found_exactly() {
    for step in [1, 2, 37] {
        let corrupt: Vec<_> = (0..600).step_by(step).collect();
        let batch = batch("--curve P-192 --hint recid --count 600 --signers 4", &corrupt);
        let report = ecbv("verify --algorithm n-prime").stdin(batch).json();
        assert_eq!(invalid_indices(&report), corrupt);
    }
}

#[test]
fn honest_hinted_records_need_no_fallback() {
    for curve in CURVES {
        for flags in ["--hint recid --signers all", "--hint point --signers 2"] {
            let records = generate(&format!("--curve {curve} --count 70 {flags}"));
            for msm in ["straus", "pippenger"] {
                let report =
                    ecbv("verify --algorithm n-prime --msm").arg(msm).batch(&records).json();
                let found = ["valid", "fallbacks", "soundness_bits"].map(|field| &report[field]);
                assert_eq!(json!(found), json!([70, 0, 128]), "{curve} {flags}, {msm}");
            }
        }
    }
}

#[test]
fn records_with_no_hint_fall_back() {
    let records = generate("--curve P-256 --count 20");
    let report = ecbv("verify --algorithm n-prime").batch(&records).json();
    let found = ["valid", "fallbacks", "soundness_bits"].map(|field| &report[field]);
    assert_eq!(json!(found), json!([20, 20, null]));
    assert_eq!(ecbv("verify").batch(&records).json()["fallbacks"], 0);
}
