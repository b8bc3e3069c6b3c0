//! Every entry of `ecbv list combinations`.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::Value;

use crate::support::{CURVES, PUBLISHED, VALID, ecbv, generate, invalid_indices, read_records};
use crate::vectors;

struct Entry {
    curve: String,
    algorithm: String,
    randomizer: String,
    safe: bool,
    max_batch_size: Option<u64>,
}

impl Entry {
    fn all() -> Vec<Self> {
        let text = |item: &Value, field: &str| item[field].as_str().unwrap().to_owned();
        let entry = |item: &Value| Self {
            curve: text(item, "curve"),
            algorithm: text(item, "algorithm"),
            randomizer: text(item, "randomizer"),
            safe: item["safe"] == true,
            max_batch_size: item["max_batch_size"].as_u64(),
        };
        ecbv("list combinations").json()["items"].as_array().unwrap().iter().map(entry).collect()
    }

    fn is_exact(&self) -> bool {
        self.safe && self.randomizer == "none"
    }

    fn flags(&self) -> String {
        let permission = if self.safe { "" } else { "--unsafe" };
        format!("--algorithm {} --randomizer {} {permission}", self.algorithm, self.randomizer)
    }
}

const TEN: [&str; 10] =
    ["n", "n-prime", "s1", "s1-prime", "s2", "s2-prime", "s3", "s3-gcd", "sp", "sp-gcd"];

/// Requires that the algorithm itself accepts all the records.
#[track_caller]
fn decides(flags: &str, records: &[Value]) -> Value {
    let report = ecbv(&format!("verify {flags}")).batch(records).json();
    assert!(report["valid"] == records.len() && report["fallbacks"] == 0, "{flags}: {report}");
    report
}

#[test]
fn every_entry_accepts_honest_batches_by_itself() {
    let honest =
        |curve| (curve, generate(&format!("--curve {curve} --count 7 --signers 2 --hint recid")));
    let honest = BTreeMap::from(CURVES.map(honest));
    let (entries, mut by_flags) = (Entry::all(), BTreeMap::<_, Vec<_>>::new());
    assert_eq!(entries.len(), 20 * (3 + 12 * 5) + 5 * 12 + 1);
    entries.iter().for_each(|entry| by_flags.entry(entry.flags()).or_default().push(entry));
    for (flags, entries) in by_flags {
        let records: Vec<_> =
            entries.iter().flat_map(|entry| honest[&*entry.curve].clone()).collect();
        let soundness = &decides(&flags, &records)["soundness_bits"];
        assert_eq!(soundness.is_null(), entries[0].is_exact());
        assert!(!entries[0].safe || soundness.as_u64().is_none_or(|bits| bits >= 128), "{flags}");
    }
}

#[test]
fn every_batch_size_up_to_the_limit() {
    let entries = Entry::all();
    let limited =
        entries.iter().filter(|entry| entry.curve == "P-192" && entry.randomizer == "ladder");
    let mut batches = BTreeMap::new();
    for (entry, limit) in limited.filter_map(|entry| Some((entry, entry.max_batch_size?))) {
        let algorithm = &entry.algorithm;
        assert!(
            limit
                >= if algorithm.starts_with("s1") || algorithm.starts_with("s2") { 8 } else { 10 }
        );
        for size in 1..=limit {
            let batch = |curve| generate(&format!("--curve {curve} --count {size} --signers all"));
            let records = batches
                .entry(size)
                .or_insert_with(|| ["P-192", "K-163", "Ed25519"].map(batch).concat());
            decides(&format!("--algorithm {algorithm} --batch-size {size} --unsafe"), records);
        }
        ecbv(&format!("verify --algorithm {algorithm} --batch-size {}", limit + 1))
            .fails(&format!("{algorithm} takes batches of at most {limit}"), "--batch-size");
    }
}

#[test]
fn an_unsafe_entry_needs_permission() {
    let record = generate("--curve Ed25519 --count 1");
    for entry in Entry::all().iter().filter(|entry| entry.curve == "Ed25519" && !entry.safe) {
        let flags = entry.flags().replace("--unsafe", "");
        ecbv(&format!("verify {flags}"))
            .batch(&record)
            .fails("these settings can accept", "--unsafe");
        let run = ecbv(&format!("verify {flags} --unsafe")).batch(&record).exits(0);
        assert!(run.stderr.contains("warning"), "{flags}");
    }
}

#[test]
fn the_variants_of_the_randomizers() {
    let records = generate("--curve K-233 --count 12 --hint point --corrupt 11");
    let recodings = ["window:w=3", "wnaf:w=4", "frac:w=4:m=3", "tnaf:w=5"];
    let variants = ["numeric", "seminumeric"].into_iter().flat_map(|name| {
        recodings.into_iter().flat_map(move |r| {
            ["scalars", "digits"].map(|d| format!("{name}:l=116:recode={r}:draw={d}"))
        })
    });
    let others =
        ["ladder:l=116", "sparse:w=4:m=227:t=15", "sparse-tau:w=10:m=211:t=8"].map(String::from);
    for randomizer in variants.chain(others) {
        for algorithm in ["n-prime", "s2:reconstruct=yes"] {
            let flags = format!("--algorithm {algorithm} --randomizer {randomizer}");
            let soundness = decides(&flags, &records[..11])["soundness_bits"].as_u64().unwrap();
            assert!((105..116).contains(&soundness), "{flags}: {soundness}");
            assert_eq!(
                invalid_indices(&ecbv(&format!("verify {flags}")).batch(&records).json()),
                [11]
            );
        }
    }
}

#[test]
fn parameters_that_cannot_work_are_errors() {
    let record = generate("--curve P-256 --count 1");
    for (flags, cause, hint) in [
        ("--algorithm single-y", "single-y does not run on P-256", "list combinations"),
        ("--randomizer sparse-tau", "sparse-tau does not run on P-256", "list combinations"),
        ("--randomizer numeric:recode=tnaf", "recode=tnaf does not run on P-256", "list"),
        ("--randomizer sparse:w=3:m=254", "coefficients this long are not all distinct", "lower m"),
        ("--randomizer sparse:w=8:t=99", "no string of length 248 has 99 digits", "lower t"),
        ("--randomizer ladder:l=256", "coefficients this long are not all distinct", "lower l"),
        ("--randomizer sparse:t=5 --bits 128", "these coefficients give at most", "--bits"),
        (
            "--algorithm sp --batch-size 8 --bits 247",
            "247 bits of soundness are out of reach on P-256, where the most is 246",
            "--bits",
        ),
        (
            "--algorithm sp --batch-size 8 --randomizer ladder:l=88",
            "these settings can accept an invalid record: a soundness of 79",
            "--unsafe",
        ),
        ("--algorithm n --bits 18446744073709551615", "18446744073709551615 bits", "--bits"),
        ("--algorithm sp --no-sanity-check", "these settings can accept", "--unsafe"),
        ("--algorithm sp --strict-hints", "sp never looks at hints", "n-prime"),
    ] {
        ecbv(&format!("verify {flags}")).batch(&record).fails(cause, hint);
    }
}

fn edge_file(curve: &str, kind: &str) -> Vec<Value> {
    read_records(vectors::folder().join(format!("edge/{curve}/{kind}.jsonl")))
}

fn expected_invalid(records: &[Value]) -> Vec<u64> {
    (0..).zip(records).filter(|(_, record)| record["expect"] == "invalid").map(|(i, _)| i).collect()
}

/// The two bad records cancel in a plain sum, so this shows that a sum is what runs. `pairs` checks
/// each pair's own sum first, so it takes another forgery, which its own tests have.
#[test]
#[ignore = "needs the vectors that ECBV_VECTORS names"]
fn a_forgery_passes_exactly_when_there_are_no_coefficients() {
    for curve in ["P-256", "K-163", "B-233", "Ed25519"] {
        let records = edge_file(curve, "bernstein-2");
        assert_eq!(expected_invalid(&records).len(), 2);
        for entry in Entry::all().iter().filter(|entry| entry.curve == curve && !entry.is_exact()) {
            let flags = format!("{} --batch-size {}", entry.flags(), records.len());
            if entry.randomizer == "none" && entry.algorithm != "pairs" {
                decides(&flags, &records);
            } else {
                let report = ecbv(&format!("verify {flags}")).batch(&records).json();
                assert_eq!(
                    invalid_indices(&report),
                    expected_invalid(&records),
                    "{curve}: {flags}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the vectors that ECBV_VECTORS names"]
fn each_hazard_is_real() {
    let flipped = edge_file("Ed25519", "sign-flip");
    for algorithm in TEN {
        let flags = format!("verify --algorithm {algorithm} --batch-size 8 --unsafe");
        let fooled = ecbv(&flags).batch(&flipped).verdicts().iter().all(|verdict| verdict == VALID);
        assert_eq!(
            fooled,
            algorithm.starts_with("s3") || algorithm.starts_with("sp"),
            "{algorithm}"
        );
    }
    let twisted = edge_file("P-256", "twist");
    let flags = "--algorithm sp --batch-size 8 --randomizer none --unsafe";
    decides(&format!("{flags} --no-sanity-check"), &twisted);
    let report = ecbv(&format!("verify {flags}")).batch(&twisted).json();
    assert_eq!(invalid_indices(&report), expected_invalid(&twisted));
}

/// `ECBV_SAMPLE` is `all`, or the seed of a sample with each algorithm once. It defaults to 0.
#[test]
#[ignore = "needs the vectors that ECBV_VECTORS names"]
fn safe_entries_give_the_expected_verdicts_on_the_edge_vectors() {
    let sample = std::env::var("ECBV_SAMPLE").unwrap_or("0".into());
    let entries = Entry::all();
    let mut by_algorithm = BTreeMap::<_, Vec<_>>::new();
    for entry in entries.iter().filter(|entry| entry.safe && PUBLISHED.contains(&&*entry.curve)) {
        by_algorithm.entry(&entry.algorithm).or_default().push(entry);
    }
    for (turn, own) in by_algorithm.values().enumerate() {
        let chosen = match sample.as_str() {
            "all" => &own[..],
            seed => &own[(seed.parse::<usize>().unwrap() + 31 * turn) * 37 % own.len()..][..1],
        };
        chosen.par_iter().for_each(|entry| gives_the_expected_verdicts(entry));
    }
}

fn gives_the_expected_verdicts(entry: &Entry) {
    let flags = entry.flags();
    for path in vectors::edge_files(&entry.curve) {
        let report = ecbv(&format!("verify {flags}")).arg(&path).json();
        let expected = expected_invalid(&read_records(&path));
        assert_eq!(invalid_indices(&report), expected, "{flags} on {}", path.display());
    }
}

#[test]
fn a_test_that_can_be_fooled_claims_no_soundness() {
    let records = generate("--curve Ed25519 --count 4");
    for flags in ["--algorithm sp", "--seed 1", "--no-sanity-check", "--randomizer none"] {
        assert_eq!(decides(&format!("{flags} --unsafe"), &records)["soundness_bits"], 0, "{flags}");
    }
}
