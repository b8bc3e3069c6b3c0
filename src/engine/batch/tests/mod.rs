//! The algorithms on toy curves, where every key and signature can be tried.

mod universe;

use std::num::NonZeroUsize;

use universe::{Case, Universe};

use super::*;
use crate::engine::mul::{Coefficients, Msm};
use crate::engine::scheme::{EddsaRules, Rules};

fn settings(algorithm: Algorithm, batch_size: usize) -> Settings {
    Settings {
        algorithm,
        batch_size: NonZeroUsize::new(batch_size),
        seed: Some(1),
        ..Settings::default()
    }
}

/// Toy orders allow only a few bits, but a batch with one bad record fails whatever its coefficients.
fn longest_test(universe: &Universe, msm: Msm) -> Option<Test> {
    Some(Test {
        coefficients: Coefficients::Uniform { bits: Coefficients::most_bits(&universe.n) },
        msm,
    })
}

fn check_exhaustively(rules: Rules) {
    for universe in Universe::all(rules) {
        let cases: Vec<&Case> = universe.cases.iter().collect();
        let (verdicts, _) = universe.verify(&settings(Algorithm::Single, 0), None, &cases);
        for (case, verdict) in cases.iter().zip(&verdicts) {
            assert_eq!(verdict.is_ok(), case.valid, "{case:?} on {}", universe.name);
        }
        assert!(verdicts.contains(&Ok(())));

        let (found, _) = universe.verify(&settings(Algorithm::Lockstep, 0), None, &cases);
        assert!(found == verdicts, "lockstep on {}", universe.name);
        let test = longest_test(&universe, Msm::Auto);
        let (found, _) = universe.verify(&settings(Algorithm::NPrime, 1), test, &cases);
        assert!(found == verdicts, "n-prime on {}", universe.name);
    }
}

#[test]
fn every_signature_under_the_default_rules() {
    check_exhaustively(Rules::default());
}

#[test]
fn every_signature_under_strict_hints_and_zip215() {
    check_exhaustively(Rules { strict_hints: true, eddsa: EddsaRules::Zip215, ..Rules::default() });
}

#[test]
fn every_signature_under_the_cofactorless_rules() {
    check_exhaustively(Rules { eddsa: EddsaRules::Cofactorless, ..Rules::default() });
}

/// With fewer than five records for each key, `lockstep` builds no tables.
#[test]
fn lockstep_without_tables() {
    for universe in Universe::all(Rules::default()) {
        let per_key = universe.cases.chunk_by(|a, b| a.key == b.key);
        let some_of = |cases: &'_ [Case], round| {
            [true, false]
                .map(|valid| cases.iter().filter(|case| case.valid == valid).nth(round).cloned())
        };
        for round in 0..5 {
            let cases: Vec<_> =
                per_key.clone().flat_map(|cases| some_of(cases, round)).flatten().collect();
            let cases: Vec<_> = cases.iter().collect();
            let (found, _) = universe.verify(&settings(Algorithm::Lockstep, 0), None, &cases);
            assert!(found.iter().zip(cases).all(|(verdict, case)| verdict.is_ok() == case.valid));
        }
    }
}

#[test]
fn one_sum_accepts_all_true_records_and_finds_a_false_one() {
    for universe in Universe::all(Rules::default()) {
        let honest: Vec<_> =
            universe.cases.iter().filter(|case| case.valid && case.true_hint).collect();
        let bad = universe.cases.iter().find(|case| !case.valid && case.well_formed).unwrap();
        for msm in [Msm::Straus, Msm::Pippenger] {
            let (settings, test) = (settings(Algorithm::NPrime, 0), longest_test(&universe, msm));
            let (verdicts, summary) = universe.verify(&settings, test, &honest);
            assert!(
                verdicts.iter().all(Result::is_ok) && summary.fallbacks == 0,
                "{}",
                universe.name
            );

            for place in [0, 57, 99] {
                let mut cases = honest[..100].to_vec();
                cases[place] = bad;
                let (verdicts, summary) = universe.verify(&settings, test, &cases);
                assert!(
                    verdicts.iter().enumerate().all(|(i, verdict)| verdict.is_ok() == (i != place))
                );
                assert!((1..=8).contains(&summary.fallbacks), "{summary:?}");
            }
        }
    }
}
