//! What `auto` plans, and how it backs off when records are bad.

use serde_json::{Value, json};

use crate::support::{Scratch, ecbv, generate, invalid_indices, with};

/// The report, and the notes of `--verbose`.
fn verify(records: &[Value]) -> (Value, String) {
    let run = ecbv("verify --verbose --format json --threads 1").batch(records).run();
    (serde_json::from_str(&run.stdout).unwrap(), run.stderr)
}

/// Several batches in one. Those with the same seed would share keys.
fn mixed(curve: &str, batches: &[&str]) -> Vec<Value> {
    let records = |flags| ecbv(&format!("gen --curve {curve} {flags}")).records();
    batches.iter().flat_map(records).collect()
}

#[test]
fn the_plan_follows_the_input() {
    for (flags, algorithm) in [
        ("--curve P-256 --count 1", "single"),
        ("--curve K-233 --count 2000 --signers 1", "lockstep"),
        ("--curve P-384 --count 4000 --signers 1", "pairs"),
        ("--curve P-256 --count 4000 --signers all", "two-pass"),
        ("--curve P-256 --count 500 --signers all --hint recid", "n-prime"),
        ("--curve P-256 --count 500 --signers 1 --hint point", "n-prime"),
        ("--curve B-283 --count 500 --signers all", "two-pass"),
        ("--curve Ed25519 --count 500 --signers all", "n-prime"),
    ] {
        let (report, notes) = verify(&generate(flags));
        assert_eq!(report["algorithms"], json!([algorithm]), "{flags}");
        assert!(notes.contains(&format!("{} records for {algorithm}", report["total"])), "{notes}");
    }
}

#[test]
fn each_key_gets_its_own_algorithm() {
    let mix = [
        "--seed 1 --count 9000 --signers 1",
        "--seed 2 --count 2000 --signers all",
        "--seed 3 --count 500 --signers all --hint recid",
    ];
    let (report, notes) = verify(&mixed("P-256", &mix));
    assert_eq!(report["valid"], 11_500);
    for share in ["9000 records for pairs", "2000 records for two-pass", "500 records for n-prime"]
    {
        assert!(notes.contains(&format!("plan for P-256: {share}")), "{notes}");
    }
}

/// The past of a busy key would earn it a table for the last records, if more were to come. The
/// first chunk ends within a block of line 32,768, and a block has under 200 of these lines. On one
/// thread, that chunk's tables are there when the last one begins.
#[test]
fn a_short_last_chunk_builds_no_table_but_uses_those_that_there_are() {
    let notes = |flags: &str| {
        let batch = ecbv(&format!("gen --curve P-192 --count 33000 --signers 1 {flags}")).bytes();
        let folder = Scratch::new();
        folder.write("batch.jsonl", batch);
        folder.ecbv("verify --verbose --threads 1 batch.jsonl").exits(0).stderr
    };
    let hinted = notes("--hint point");
    assert!(hinted.contains("33000 records for n-prime") && !hinted.contains("table"), "{hinted}");

    let plain = notes("");
    let count = |what: &str| -> usize {
        let Some((before, _)) = plain.split_once(what) else { return 0 };
        before.split_whitespace().last().unwrap().parse().unwrap()
    };
    let multiples = count("records for pairs").div_ceil(2) + count("records for lockstep");
    assert!(multiples >= 33000 / 2, "{plain}");
    assert_eq!(count("multiples of keys, each with a table"), multiples, "{plain}");
}

#[test]
fn false_hints_send_the_untested_records_to_two_pass() {
    let flip = |record: &Value| with(record, "recid", record["recid"].as_u64().unwrap() ^ 1);
    let records = generate("--curve P-192 --count 6200 --signers all --hint recid --corrupt 6000");
    let (report, notes) = verify(&records.iter().map(flip).collect::<Vec<_>>());
    assert_eq!(invalid_indices(&report), [6000]);
    // All but the probe, which is an eighth.
    assert!(
        notes.contains("5425 records taken from n-prime")
            && notes.contains("5425 records for two-pass"),
        "{notes}"
    );
}

#[test]
fn the_search_for_signs_is_given_up_when_most_blocks_fail() {
    let spoil = |(i, record): (usize, &Value)| {
        if i % 4 == 0 { with(record, "msg", "00") } else { record.clone() }
    };
    let records = generate("--curve B-163 --count 8000 --signers all");
    let (report, notes) = verify(&records.iter().enumerate().map(spoil).collect::<Vec<_>>());
    assert_eq!(invalid_indices(&report), (0..8000).step_by(4).collect::<Vec<_>>());
    assert!(notes.contains("records taken from two-pass"), "{notes}");
}

#[test]
fn one_signers_fault_does_not_stop_the_search_for_others() {
    let mix = ["--seed 1 --count 1500 --signers all", "--seed 2 --count 8 --signers 1 --corrupt 3"];
    let (report, notes) = verify(&mixed("P-192", &mix));
    assert_eq!(invalid_indices(&report), [1503]);
    assert!(
        notes.contains("1508 records for two-pass") && !notes.contains("taken from"),
        "{notes}"
    );
}

/// Pairs are formed inside a batch, and a small one may not hold a key twice.
#[test]
fn stated_batches_are_not_paired() {
    let records = generate("--curve P-384 --count 4000 --signers 1");
    let report = ecbv("verify --batch-size 256").batch(&records).json();
    assert_eq!(report["algorithms"], json!(["lockstep"]));
}

#[test]
fn stated_batches_are_given_up_too() {
    let records = generate("--curve Ed25519 --count 2000 --signers all");
    let spoiled: Vec<_> = records.iter().map(|record| with(record, "msg", "00")).collect();
    let run = ecbv("verify --verbose --quiet --threads 1 --batch-size 64").batch(&spoiled).exits(1);
    assert!(run.stderr.contains("1232 records taken from n-prime"), "{}", run.stderr);
}
