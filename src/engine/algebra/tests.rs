//! Each method against a search over all signs, on toy curves, where degenerate sums are common.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::polynomial::{Polynomial, RootTest};
use super::*;
use crate::engine::curve::toy::{self, plus, points};
use crate::engine::curve::{Domain, Symbolic};
use crate::engine::field::Field;
use crate::engine::field::toy::{Fp61, small};
use crate::on_every_family;

fn check<C: Symbolic>(Domain { curve, .. }: &Domain<C>) {
    let (finite, equation, rng) =
        (&points(curve)[1..], &curve.equation(), &mut ChaCha8Rng::seed_from_u64(3));
    let mut pick = || finite[rng.next_u32() as usize % finite.len()];
    for t in 1..=5 {
        // How often each method has accepted: it may fail to tell, but not always.
        let mut accepted = [0; 8];
        for _ in 0..1500 {
            let (summands, target): (Vec<_>, _) = ((0..t).map(|_| pick()).collect(), pick());
            let sums = summands.iter().fold(vec![curve.identity()], |sums, p| {
                sums.iter()
                    .flat_map(|sum| {
                        [false, true].map(|sign| plus(curve, sum, &curve.signed(p, sign)))
                    })
                    .collect()
            });
            let holds = sums.contains(&target);
            let known: Vec<_> = summands.iter().map(|p| curve.split(p)[0]).collect();
            let problem = Problem { equation, known: &known, target: curve.split(&target) };

            let candidates: Vec<_> = known.chunks(1).collect();
            let tests = [RootTest::Resultant, RootTest::Gcd];
            for test in tests {
                assert_eq!(
                    summation::by_resultants(equation, &candidates, problem.target[0], test),
                    holds
                );
            }
            let adds_up = |symbols: Option<Vec<C::F>>| {
                let Some(symbols) = symbols else { return false };
                let points = known.iter().zip(symbols).map(|(&k, s)| curve.join(k, s).unwrap());
                assert_eq!(points.fold(curve.identity(), |sum, p| plus(curve, &sum, &p)), target);
                true
            };
            let cuts = [Cut::AtTarget, Cut::InHalf];
            let answers = [
                tests.map(|test| summation::by_elimination(problem, test)),
                cuts.map(|cut| elimination::accepts(problem, cut)),
                cuts.map(|cut| adds_up(elimination::reconstruct(problem, cut))),
                cuts.map(|cut| adds_up(linearization::solve(problem, cut))),
            ];
            for (count, &answer) in accepted.iter_mut().zip(answers.as_flattened()) {
                assert!(holds || !answer, "{answers:?} for {summands:?} and {target:?}");
                *count += usize::from(answer);
            }
        }
        assert!(t > 3 || !accepted.contains(&0), "{accepted:?} at t = {t}");
    }
}

#[test]
fn methods_agree_with_a_search_over_signs() {
    toy::visit_all(on_every_family!(check));
}

#[test]
fn a_resultant_is_the_product_of_the_differences_of_the_roots() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    for (m, n) in (0..300).map(|i| (i % 5, 1 + i % 6)) {
        let mut draw =
            |count| (0..count).map(|_| small(rng.next_u64() % 61)).collect::<Vec<Fp61>>();
        let (roots, others, leading) = (draw(m), draw(n), small(7));
        let with_roots = |roots: &[Fp61], leading| {
            roots.iter().fold(Polynomial(vec![leading]), |f, &root| f.times(&[-root, Fp61::ONE]))
        };
        let differences = roots.iter().flat_map(|&a| others.iter().map(move |&b| a - b));
        let expected =
            differences.chain(vec![leading; n]).fold(Fp61::ONE, |product, x| product * x);
        assert_eq!(
            with_roots(&roots, leading).resultant(&with_roots(&others, Fp61::ONE)),
            expected
        );
    }
}
