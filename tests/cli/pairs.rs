//! `pairs`: two records share a multiplication and a coefficient, and each still gets its own verdict.

use serde_json::{Value, json};

use crate::support::{CURVES, ecbv, generate, invalid_indices, with};

const VERIFY: &str = "verify --algorithm pairs";

/// The report on a batch that is not all valid, and the notes of `--verbose`.
fn verify_bad(flags: &str, records: &[Value]) -> (Value, String) {
    let run = ecbv(&format!("{flags} --verbose --format json --threads 1")).batch(records).exits(1);
    (serde_json::from_str(&run.stdout).unwrap(), run.stderr)
}

#[test]
fn honest_records_need_no_fallback() {
    let suites = CURVES.iter().map(|curve| format!("--curve {curve}"));
    for suite in suites.chain(["--scheme bip340".into()]) {
        let records = ["--count 9 --signers all", "--count 101 --signers 3", "--count 1"]
            .map(|flags| generate(&format!("{suite} {flags}")));
        for records in [&records[2], &records.concat()] {
            let report = ecbv(VERIFY).batch(records).json();
            let found = ["valid", "fallbacks", "soundness_bits"].map(|field| &report[field]);
            assert_eq!(json!(found), json!([records.len(), 0, 128]), "{suite}");
        }
    }
}

#[test]
fn a_bad_record_takes_only_its_partner_out_of_the_sum() {
    for suite in ["--curve P-256", "--curve K-233", "--curve Ed25519", "--scheme bip340"] {
        for (bad, fallbacks) in [(0, 2), (77, 2), (300, 1)] {
            let records = generate(&format!("{suite} --count 301 --signers 1 --corrupt {bad}"));
            let (report, notes) = verify_bad(VERIFY, &records);
            assert_eq!(invalid_indices(&report), [bad], "{suite}");
            assert_eq!(report["fallbacks"], fallbacks, "{suite}");
            assert!(!notes.contains("in doubt"), "{notes}");
        }
    }
}

/// The two forgeries add up to the right sum, so their pair gets as far as the random one.
#[test]
fn errors_that_cancel_within_a_pair_fail_the_sum() {
    for suite in ["--curve P-256", "--curve B-283", "--curve Ed25519", "--scheme bip340"] {
        let forged = ecbv(&format!("forge {suite} --attack cancelling-pair --count 2")).records();
        let honest = generate(&format!("{suite} --count 200 --signers 1"));
        let (report, notes) = verify_bad(VERIFY, &[honest, forged].concat());
        assert_eq!(invalid_indices(&report), [200, 201], "{suite}");
        assert!(notes.contains("in doubt") && !notes.contains("not found"), "{notes}");
        assert!(report["fallbacks"].as_u64().unwrap() <= 8, "{suite}: {report}");
    }
}

/// The errors cancel within each pair, and those of the two first records cancel in a plain sum.
#[test]
fn a_forgery_passes_exactly_when_there_are_no_coefficients() {
    for curve in ["P-256", "K-163", "Ed25519"] {
        let forge = format!("forge --curve {curve} --attack cancelling-pair --count 2 --signers 1");
        let forged = ecbv(&forge).records();
        let records = [0, 1, 1, 0].map(|i| forged[i].clone());
        let unrandomized = ecbv(&format!("{VERIFY} --randomizer none --unsafe")).batch(&records);
        assert_eq!(unrandomized.json()["valid"], 4, "{curve}");
        assert_eq!(invalid_indices(&verify_bad(VERIFY, &records).0), [0, 1, 2, 3], "{curve}");
    }
}

#[test]
fn a_failed_sum_is_halved_past_missing_pairs_and_an_odd_record() {
    let forged = ecbv("forge --curve P-256 --attack cancelling-pair --count 2").records();
    let before = generate("--curve P-256 --count 100 --signers 1 --corrupt 31");
    let after = ecbv("gen --curve P-256 --count 75 --signers 1 --seed 99").records();
    let records = [before, forged, after].concat();
    for randomizer in ["numeric", "ladder"] {
        let (report, notes) = verify_bad(&format!("{VERIFY} --randomizer {randomizer}"), &records);
        assert_eq!(invalid_indices(&report), [31, 100, 101]);
        assert!(
            notes.contains(": 2 records in pairs whose") && notes.contains("in doubt"),
            "{notes}"
        );
        assert!(report["fallbacks"].as_u64().unwrap() <= 10, "{report}");
    }
}

/// An even coefficient would erase the part of small order, so such an R must never reach the sum.
#[test]
fn points_outside_the_subgroup_enter_no_sum() {
    for (curve, attack) in
        [("B-163", "torsion-r2"), ("K-233", "torsion-r2"), ("K-233", "torsion-r4")]
    {
        let records =
            ecbv(&format!("forge --curve {curve} --attack {attack} --count 2 --seed 1")).records();
        let enters_a_sum = |flags: &str| {
            let run = ecbv(&format!("{VERIFY} --verbose {flags}")).batch(&records).run();
            run.stderr.contains("in random sums")
        };
        assert!(
            !enters_a_sum("") && enters_a_sum("--no-sanity-check --unsafe"),
            "{attack} on {curve}"
        );
    }
}

/// (r, s) and (r, n − s) have opposite R's, whose sum says nothing about either.
#[test]
fn a_pair_that_adds_up_to_nothing_is_not_rejected() {
    let records = ecbv("forge --curve P-256 --attack degenerate-negated-s --count 2").records();
    let report = ecbv(VERIFY).batch(&records).json();
    assert_eq!(json!([report["valid"], report["fallbacks"]]), json!([2, 2]));
}

#[test]
fn strict_hints_are_checked_for_both_records() {
    for bad in [4, 7] {
        let mut records = generate("--curve P-256 --count 12 --signers 1 --hint recid");
        records[bad] = with(&records[bad], "recid", records[bad]["recid"].as_u64().unwrap() ^ 1);
        assert_eq!(ecbv(VERIFY).batch(&records).json()["fallbacks"], 0);
        let (report, _) = verify_bad(&format!("{VERIFY} --strict-hints"), &records);
        assert_eq!(invalid_indices(&report), [bad as u64]);
    }
}

#[test]
fn auto_gives_it_up_when_most_pairs_fail() {
    let records = generate("--curve P-384 --count 6200 --signers 1");
    let spoil = |(i, record): (usize, &Value)| {
        if i % 2 == 0 { with(record, "msg", "00") } else { record.clone() }
    };
    let spoiled: Vec<_> = records.iter().enumerate().map(spoil).collect();
    let (report, notes) = verify_bad("verify", &spoiled);
    assert_eq!(invalid_indices(&report), (0..6200).step_by(2).collect::<Vec<_>>());
    // The trial is half of the pairs.
    assert!(notes.contains("3100 records in pairs whose R's were not found"), "{notes}");
    assert!(notes.contains("3100 records taken from pairs"), "{notes}");
}

/// Every third pair is bad, so a trial of every third pair would meet only those.
#[test]
fn faults_at_even_steps_do_not_fail_the_trial() {
    let mut records = generate("--curve P-192 --count 8400 --signers 1");
    records.iter_mut().step_by(6).for_each(|record| *record = with(record, "msg", "00"));
    let (report, _) = verify_bad(VERIFY, &records);
    assert_eq!(invalid_indices(&report), (0..8400).step_by(6).collect::<Vec<_>>());
    assert_eq!(report["fallbacks"], 2800);
}

#[test]
fn one_broken_signer_does_not_fail_the_trial_for_the_others() {
    let broken = generate("--curve P-192 --count 2200 --signers 1");
    let mut records: Vec<_> = broken.iter().map(|record| with(record, "msg", "00")).collect();
    records.extend(generate("--curve P-192 --count 4001 --signers 3"));
    for threads in [1, 2] {
        let report = ecbv(&format!("{VERIFY} --threads {threads}")).batch(&records).json();
        assert_eq!(invalid_indices(&report), (0..2200).collect::<Vec<_>>());
        assert_eq!(report["fallbacks"], 2200);
    }
}
