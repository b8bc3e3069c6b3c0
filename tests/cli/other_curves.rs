//! The Brainpool curves and secp256k1. They have no edge-case vectors, so forged batches stand in.

use serde_json::Value;

use crate::support::{CURVES, Cpu, PUBLISHED, VALID, ecbv, generate, without};

/// A batch for each attack that applies to the curve, one after another.
fn forgeries(curve: &str) -> Vec<Value> {
    let attacks = ecbv(&format!("list attacks --curve {curve}")).json();
    let names = attacks["items"].as_array().unwrap().iter().map(|a| a["name"].as_str().unwrap());
    let names: Vec<_> = names.filter(|&name| name != "known-coefficients").collect();
    assert!(names.len() > 25 && names.contains(&"twist"), "{curve}: {names:?}");
    let forge = |name| ecbv(&format!("forge --seed 1 --curve {curve} --attack {name}")).records();
    names.into_iter().flat_map(forge).collect()
}

#[test]
fn each_kind_of_algorithm_gives_the_expected_verdicts_on_every_attack() {
    for curve in &CURVES[PUBLISHED.len()..] {
        let hinted = forgeries(curve);
        let records = [without(&hinted, &["recid", "R"]), hinted].concat();
        let expected: Vec<_> = records.iter().map(|record| record["expect"] == "valid").collect();
        let common = ["auto", "single", "antipa", "lockstep", "two-pass"];
        let batches = ["n-prime", "n-prime --msm straus", "sp-gcd", "s2-prime --randomizer ladder"];
        // The other curves have no code of their own but their fields'.
        let is_special = *curve == "secp256k1";
        for algorithm in common.iter().chain(&batches[..if is_special { 4 } else { 0 }]) {
            for cpu in if is_special { Cpu::all_for(curve) } else { vec![Cpu::Tuned] } {
                let verify = ecbv(&format!("verify --algorithm {algorithm}")).cpu(cpu);
                let found = verify.batch(&records).verdicts();
                let found: Vec<_> = found.iter().map(|verdict| verdict == VALID).collect();
                assert_eq!(found, expected, "{curve} {algorithm} {cpu:?}");
            }
        }
    }
}

#[test]
fn the_endomorphism_halves_the_doublings() {
    let doublings = |curve, count, algorithm| {
        let flags = format!("--curve {curve} --count {count} --signers all --hint point");
        let verify = ecbv(&format!("verify --count-ops --algorithm {algorithm}"));
        let report = verify.batch(&generate(&flags)).json();
        assert!(report["valid"] == count && report["fallbacks"] == 0, "{report}");
        report["ops"]["point_double"].as_f64().unwrap()
    };
    for (count, algorithm) in
        [(20, "single"), (100, "lockstep"), (4, "n-prime --msm straus"), (100, "n-prime")]
    {
        let share = doublings("secp256k1", count, algorithm) / doublings("P-256", count, algorithm);
        assert!((0.4..0.65).contains(&share), "{algorithm}: {share}");
    }
}
