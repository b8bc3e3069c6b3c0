//! `ecbv gen`

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{CURVES, Cpu, VALID, ecbv, generate, invalid_indices, without};

fn distinct(records: &[Value], field: &str) -> usize {
    records.iter().map(|record| record[field].as_str().unwrap()).collect::<BTreeSet<_>>().len()
}

#[test]
fn a_seed_repeats_at_any_thread_count_and_on_any_cpu() {
    for curve in ["P-256", "K-163", "Ed25519"] {
        let flags = format!("gen --curve {curve} --count 1100 --signers 7 --seed 5");
        let batch = ecbv(&flags).arg("--threads=1").ok();
        assert_eq!(batch.lines().count(), 1100);
        assert_eq!(ecbv(&flags).arg("--threads=5").ok(), batch);
        assert_eq!(ecbv(&flags).cpu(Cpu::Portable).ok(), batch);
    }
}

#[test]
fn other_seeds_and_no_seed_give_other_batches() {
    let batch = |seed| ecbv(&format!("gen --curve P-192 --count 2 {seed}")).records();
    let records = ["--seed 1", "--seed 2", "", ""].map(batch).concat();
    assert_eq!(["pub", "msg", "sig"].map(|field| distinct(&records, field)), [4, 8, 8]);
}

#[test]
fn only_the_corrupted_records_are_invalid() {
    for curve in CURVES {
        let records = generate(&format!("--curve {curve} --count 12 --signers 3 --corrupt 11,0,4"));
        let report = ecbv("verify --algorithm single").batch(&records).json();
        assert_eq!(report["total"], 12);
        assert_eq!(invalid_indices(&report), [0, 4, 11], "{curve}");
    }
    ecbv("gen --curve P-256 --count 5 --corrupt 5").fails("--corrupt 5 is past", "count from 0");
}

#[test]
fn signers_take_turns() {
    for (signers, keys) in [("1", 1), ("3", 3), ("700", 700), ("5000", 1100), ("all", 1100)] {
        let records = generate(&format!("--curve K-163 --count 1100 --signers {signers}"));
        assert_eq!(distinct(&records, "pub"), keys);
        assert!((0..1100).all(|i| records[i]["pub"] == records[i % keys]["pub"]), "{signers}");
    }
    let refusal = ecbv("gen --curve P-256 --count 1 --signers 0").exits(2).stderr;
    assert!(refusal.contains("a positive number, or `all`"), "{refusal}");
}

#[test]
fn hints_are_true_and_change_nothing_else() {
    for curve in CURVES.into_iter().filter(|&curve| curve != "Ed25519") {
        let plain = generate(&format!("--curve {curve} --count 8"));
        for (hint, field) in [("recid", "recid"), ("point", "R")] {
            let hinted = generate(&format!("--curve {curve} --count 8 --hint {hint}"));
            assert_eq!(without(&hinted, &[field]), plain);
            assert_eq!(ecbv("verify --strict-hints").batch(&hinted).verdicts(), [VALID; 8]);
        }
    }
}

#[test]
fn the_hash_and_the_format_are_as_asked() {
    let records = generate("--curve K-233 --count 3 --hash sha1 --sig-format raw");
    assert_eq!(records[2]["id"], "2");
    assert_eq!(records[2]["hash"], "SHA-1");
    // n has 232 bits, so a half is one byte shorter than a coordinate.
    assert_eq!(records[2]["sig"].as_str().unwrap().len(), 4 * 29);
    assert_eq!(ecbv("verify --sig-format raw").batch(&records).verdicts(), [VALID; 3]);
    assert_eq!(ecbv("gen --curve P-256 --count 0").ok(), "");
    ecbv("gen --curve Ed25519 --count 1 --hash SHA-256")
        .fails("Ed25519 always hashes with SHA-512", "drop --hash");
}
