//! What each attack does to the unrandomized tests, and to the safe ones.

use super::SCHEMES;
use crate::support::{VALID, ecbv, invalid_indices};

const UNRANDOMIZED: &str = "verify --algorithm n-prime --randomizer none --unsafe";

/// An attack, the verdicts on its own records, and whether the unrandomized test passes them.
type Row = (&'static str, &'static [&'static str], bool);

const PAIR: &[&str] = &["equation", "equation"];

fn check(scheme: &str, own: &[Row]) {
    let rows = [&[("honest", &[][..], true), ("one-bad", &["equation"], false)], own].concat();
    let listed = ecbv(&format!("list attacks --scheme {scheme}")).json();
    let listed = listed["items"].as_array().unwrap().iter().map(|attack| &attack["name"]);
    assert_eq!(listed.collect::<Vec<_>>(), rows.iter().map(|row| row.0).collect::<Vec<_>>());

    for (attack, reasons, passes) in rows {
        let forge = format!("forge --scheme {scheme} --attack {attack} --count 4 --signers 2");
        let batch = ecbv(&forge).arg("--seed=1").records();
        let mut reasons = reasons.iter();
        let expected: Vec<_> = (batch.iter())
            .map(|record| if record["note"] == "honest" { VALID } else { reasons.next().unwrap() })
            .collect();
        assert_eq!(reasons.next(), None, "{forge}");
        for (record, verdict) in batch.iter().zip(&expected) {
            assert_eq!(record["expect"] == "valid", *verdict == VALID, "{forge}");
        }

        let safe: &[_] = if scheme == "rsa" { &[""] } else { &["", "--randomizer sparse"] };
        for flags in safe {
            assert_eq!(
                ecbv(&format!("verify {flags}")).batch(&batch).verdicts(),
                expected,
                "{forge}"
            );
        }
        let fooled = if passes { vec![VALID; 4] } else { expected };
        assert_eq!(ecbv(UNRANDOMIZED).batch(&batch).verdicts(), fooled, "{forge}");
    }
}

#[test]
fn forgeries_in_dsa() {
    for (scheme, attack) in [("dsa-star", "naccache"), ("harn-dsa", "harn")] {
        let rows: [Row; _] = [
            (attack, PAIR, true),
            ("cancelling-pair", PAIR, true),
            ("boyd-pavlovski", &[VALID], true),
            ("torsion-key", &["key"], false),
        ];
        check(scheme, &rows);
    }
}

#[test]
fn forgeries_in_rsa() {
    let rows: [Row; _] = [
        ("swapped", PAIR, true),
        ("cancelling-pair", PAIR, true),
        ("negated-pair", PAIR, true),
        ("negated", &["equation"], false),
        ("repeated-message", &["equation"; 3], false),
    ];
    check("rsa", &rows);
}

#[test]
fn forgeries_in_bls() {
    let rows: [Row; _] = [
        ("swapped", PAIR, true),
        ("cancelling-pair", PAIR, true),
        ("rogue-key", PAIR, true),
        ("torsion-signature", &["signature"], false),
        ("identity-key", &["key"], false),
    ];
    check("bls", &rows);
}

#[test]
fn forgeries_in_ibs() {
    check("ibs", &[("cancelling-pair", PAIR, true), ("torsion-signature", &["signature"], false)]);
}

/// Whether the coefficient of −λ is odd or even.
#[test]
fn a_negated_lambda_never_fails_a_batch() {
    let batch = ecbv("forge --scheme dsa-star --attack boyd-pavlovski --count 1 --seed 1").ok();
    let report = ecbv("verify --algorithm n-prime --batch-size 1").stdin(batch.repeat(24)).json();
    assert_eq!([&report["valid"], &report["fallbacks"]], [24, 0]);
}

#[test]
fn coefficients_do_not_save_the_rsa_test() {
    let batch = ecbv("forge --scheme rsa --attack negated --count 1 --seed 1").ok();
    let passes = |seed: &u32| {
        let verify = ecbv(&format!("verify --algorithm n-prime --unsafe --seed {seed}"));
        verify.stdin(&*batch).verdicts() == [VALID]
    };
    let passed = (0..16).filter(passes).count();
    assert!((3..=13).contains(&passed), "{passed}");
}

#[test]
fn only_at_places_an_attack() {
    for scheme in SCHEMES {
        let forge = |attack| ecbv(&format!("forge --scheme {scheme} --attack {attack} --seed 1"));
        forge("twist").fails(&format!("{scheme} has no attack"), "list attacks --scheme");
        forge("one-bad:key=00").fails("one-bad: unknown parameter", "at=");
    }
    let batch = ecbv("forge --scheme dsa-star --attack naccache:at=5+2").records();
    assert_eq!(invalid_indices(&ecbv("verify").batch(&batch).json()), [2, 5]);
}
