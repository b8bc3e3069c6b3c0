//! The algorithms on toy curves, where every key and signature can be tried.

mod recovery;
mod small_components;
mod universe;

use std::num::NonZeroUsize;

use universe::{Case, Universe};

use super::batch_tests::search::{self, Puzzle, Solutions};
use super::settings::{Chances, lost_bits};
use super::shared::BatchTest;
use super::*;
use crate::engine::choice::Choice;
use crate::engine::curve::{Domain, Edwards, Symbolic, Visitor, Weierstrass, toy};
use crate::engine::field::PrimeField;
use crate::engine::mul::{Base, Coefficients, DigitSet, Method, Msm, Randomization};
use crate::engine::scheme::{EddsaRules, Rules, Verdict};

fn settings(algorithm: Algorithm, batch_size: usize) -> Settings {
    Settings {
        algorithm,
        batch_size: NonZeroUsize::new(batch_size),
        seed: Some(1),
        ..Settings::default()
    }
}

/// The longest coefficients that the toy order allows. A sum with one bad record fails whatever
/// they are.
fn longest_test(
    universe: &Universe,
    algorithm: Algorithm,
    method: Method,
    batch_size: usize,
) -> BatchTest {
    let bits = Coefficients::most_bits(&universe.n);
    let has_digits = algorithm.is_signless() && method != Method::Ladder;
    let digits = has_digits.then_some(DigitSet::signed(Base::Two, 3));
    let randomization =
        Randomization { coefficients: Coefficients::Integers { bits, digits }, method };
    // The bit sums have a test of their own.
    let chances = Chances {
        fixes_sign_of_r: universe.fixes_sign_of_r,
        is_cofactorless: false,
        choice_bits: batch_size + 1,
    };
    let soundness_bits = bits.saturating_sub(lost_bits(algorithm, chances));
    BatchTest {
        algorithm,
        reconstruct: false,
        randomization,
        msm: Msm::Auto,
        batch_size,
        candidate_bits: 1,
        soundness_bits,
    }
}

fn sum_test(universe: &Universe, msm: Msm) -> Option<BatchTest> {
    Some(BatchTest { msm, ..longest_test(universe, Algorithm::NPrime, Method::Numeric, 8192) })
}

/// The algorithms that need no hint and are safe on this curve, each with every method.
fn signless(universe: &Universe) -> Vec<(Algorithm, Method)> {
    let algorithms = Algorithm::ALL.iter().copied();
    let safe =
        algorithms.filter(|a| a.is_signless() && (a.learns_signs() || !universe.fixes_sign_of_r));
    safe.flat_map(|a| {
        [Method::Numeric, Method::Seminumeric, Method::Ladder].map(|method| (a, method))
    })
    .collect()
}

fn check_exhaustively(rules: Rules) {
    for universe in Universe::all(rules) {
        let cases: Vec<&Case> = universe.cases.iter().collect();
        let (verdicts, _) = universe.verify(&settings(Algorithm::Single, 0), None, &cases);
        for (case, verdict) in cases.iter().zip(&verdicts) {
            assert_eq!(verdict.is_ok(), case.valid, "{case:?} on {}", universe.name);
        }
        assert!(verdicts.contains(&Ok(())));

        for algorithm in [Algorithm::Antipa, Algorithm::Lockstep] {
            let (found, _) = universe.verify(&settings(algorithm, 0), None, &cases);
            assert!(found == verdicts, "{algorithm} on {}", universe.name);
        }
        let test = Some(longest_test(&universe, Algorithm::NPrime, Method::Numeric, 1));
        let (found, _) = universe.verify(&settings(Algorithm::NPrime, 1), test, &cases);
        assert!(found == verdicts, "n-prime on {}", universe.name);
        // A batch of one pair is a sum of one term, which leaves nothing to cancel against.
        let pairs = Some(longest_test(&universe, Algorithm::Pairs, Method::Numeric, 2));
        let (found, _) = universe.verify(&settings(Algorithm::Pairs, 2), pairs, &cases);
        assert!(found == verdicts, "pairs on {}", universe.name);
        if !rules.strict_hints {
            let test = test.map(|test| BatchTest { algorithm: Algorithm::TwoPass, ..test });
            let (found, summary) = universe.verify(&settings(Algorithm::TwoPass, 1), test, &cases);
            assert!(found == verdicts, "two-pass on {}", universe.name);
            assert!(summary.soundness_bits.is_some());
        }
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

#[test]
fn every_signature_under_low_s_and_the_strict_rules() {
    check_exhaustively(Rules { low_s: true, eddsa: EddsaRules::Strict, ..Rules::default() });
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
        for msm in [Msm::Straus, Msm::Pippenger, Msm::BosCoster] {
            let (settings, test) = (settings(Algorithm::NPrime, 0), sum_test(&universe, msm));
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

/// Good and bad records in each place of a pair, beside many neighbours under their own key. Only
/// a pair of good ones may pass a sum.
#[test]
fn pairs_of_good_and_bad_records() {
    for universe in Universe::all(Rules::default()) {
        let test = Some(longest_test(&universe, Algorithm::Pairs, Method::Numeric, 2));
        for validity in [[true, true], [true, false], [false, true], [false, false]] {
            let mut cases = Vec::new();
            for of_key in universe.cases.chunk_by(|a, b| a.key == b.key) {
                let [firsts, seconds] = validity.map(|valid| {
                    of_key.iter().filter(move |case| case.well_formed && case.valid == valid)
                });
                let seconds = seconds.rev().cycle().step_by(7);
                cases.extend(firsts.take(200).zip(seconds).flat_map(|(a, b)| [a, b]));
            }
            let (verdicts, summary) = universe.verify(&settings(Algorithm::Pairs, 2), test, &cases);
            let context = format!("{validity:?} on {}: {summary:?}", universe.name);
            assert!(cases.len() > 100, "{context}");
            let agree = |(verdict, case): (&Verdict, &&Case)| verdict.is_ok() == case.valid;
            assert!(verdicts.iter().zip(&cases).all(agree), "{context}");
            assert_eq!(summary.soundness_bits.is_some(), validity == [true; 2], "{context}");
        }
    }
}

/// On a toy curve sums collide all the time, so the search meets every kind of exception.
#[test]
fn the_search_counts_solutions_as_trying_all_signs_does() {
    fn check<C: Symbolic>(Domain { curve, .. }: &Domain<C>) {
        let points = toy::points(curve);
        let pick = |i: usize| &points[i * i * 7919 % (points.len() - 1)..];
        for either_sign in [false, true] {
            let lists = |i: usize| {
                (0..=i % 4).map(|j| &pick(i + 50 * j)[..1 + (i / 4 + j) % 3 / 2]).collect()
            };
            let puzzles: Vec<_> =
                (0..400).map(|i| Puzzle { lists: lists(i), target: pick(3 * i)[0] }).collect();
            let mut kinds = [false; 3];
            for (puzzle, found) in puzzles.iter().zip(search::solve(curve, &puzzles, either_sign)) {
                let extend = |choices: Vec<Vec<_>>, list: &&[_]| {
                    let signs = [false, true].into_iter().take(1 + usize::from(either_sign));
                    let options =
                        signs.flat_map(|negate| list.iter().map(move |p| curve.signed(p, negate)));
                    options
                        .flat_map(|p| {
                            choices.iter().map(move |choice| [&choice[..], &[p]].concat())
                        })
                        .collect()
                };
                let mut all = puzzle.lists.iter().fold(vec![Vec::new()], extend);
                all.retain(|choice| {
                    choice.iter().fold(points[0], |sum, p| toy::plus(curve, &sum, p))
                        == puzzle.target
                });
                kinds[all.len().min(2)] = true;
                match found {
                    Solutions::None => assert!(all.is_empty()),
                    Solutions::One(points) => assert_eq!(all, [points]),
                    Solutions::Several => assert!(all.len() > 1),
                }
            }
            assert!(!either_sign || kinds == [true; 3]);
        }
    }

    #[derive(Clone)]
    struct Check;
    impl Visitor for Check {
        type Output = ();

        fn weierstrass<C: Weierstrass>(self, domain: Domain<C>) {
            check(&domain)
        }

        fn edwards<F: PrimeField>(self, domain: Domain<Edwards<F>>) {
            check(&domain)
        }
    }
    toy::visit_all(Check);
}

/// A batch of one leaves nothing to cancel against, so its verdict is exact.
#[test]
fn signless_algorithms_on_single_records() {
    for universe in Universe::all(Rules::default()) {
        for (turn, (algorithm, method)) in signless(&universe).into_iter().enumerate() {
            let sample = |valid| {
                let sampled: Vec<_> =
                    universe.cases.iter().filter(|case| case.valid == valid).collect();
                sampled.iter().copied().skip(turn).step_by(sampled.len() / 400).collect::<Vec<_>>()
            };
            let (cases, test) = (
                [sample(true), sample(false)].concat(),
                longest_test(&universe, algorithm, method, 1),
            );
            let (verdicts, summary) = universe.verify(&settings(algorithm, 1), Some(test), &cases);
            let context = format!("{algorithm}, {method:?} on {}", universe.name);
            assert!(
                verdicts.iter().zip(&cases).all(|(verdict, case)| verdict.is_ok() == case.valid),
                "{context}"
            );
            assert!(summary.soundness_bits.is_some(), "{context} never accepts");
        }
    }
}

/// Pairs of invalid records do cancel now and then, but no more often than the stated soundness says.
///
/// Where no bit is lost, the true rate is just below that bound, and a sample's is above it half the time. So
/// there the sample is larger, and may stray by three standard deviations. One lost bit would be eight.
#[test]
fn false_accepts_stay_within_the_bound() {
    for universe in Universe::all(Rules::default()) {
        let bad: Vec<_> =
            universe.cases.iter().filter(|case| !case.valid && case.well_formed).collect();
        let mut total = 0;
        for (algorithm, method) in
            signless(&universe).into_iter().chain([(Algorithm::NPrime, Method::Numeric)])
        {
            let test = longest_test(&universe, algorithm, method, 2);
            let is_tight = test.soundness_bits == Coefficients::most_bits(&universe.n);
            let pairs = if is_tight { 4096 } else { 1000_usize };
            let cases: Vec<_> = (0..2 * pairs).map(|i| bad[i * 7919 % bad.len()]).collect();
            let (verdicts, _) = universe.verify(&settings(algorithm, 2), Some(test), &cases);
            let accepted = verdicts.iter().filter(|verdict| verdict.is_ok()).count();
            let bound = pairs >> test.soundness_bits;
            let margin = if is_tight { 3 * bound.isqrt() } else { 0 };
            assert!(
                accepted <= 2 * (bound + margin),
                "{algorithm}: {accepted} on {}",
                universe.name
            );
            total += accepted;
        }
        assert!(total > 0, "{}", universe.name);
    }
}
