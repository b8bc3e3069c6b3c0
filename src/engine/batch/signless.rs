//! The frame of every algorithm that knows only one coordinate of each R. It checks
//!
//!   ±z₁·R₁ ± … ± zₜ·Rₜ = (Σ zᵢuᵢ)·G + Σ zᵢvᵢ·Qᵢ
//!
//! for some choice of the signs, and of each Rᵢ among its candidates. Every candidate must be a
//! point of order n, or on an Edwards curve both sides are multiplied by the cofactor.
//!
//! An invalid record leaves an error for each of its candidates and signs, so each of the 2^t·C
//! combinations passes for at most one of its coefficient's 2^l values. Where the signature fixes
//! R's sign and the algorithm learns it, there is only one combination.

use rand_chacha::ChaCha20Rng;

use super::chunk::Chunk;
use super::{Algorithm, Attempt, Item, Test, search};
use crate::engine::algebra::summation::{self, RootTest};
use crate::engine::algebra::{Cut, Problem, elimination, linearization};
use crate::engine::curve::{Curve, Group, Model, Symbolic};
use crate::engine::field::{Field, invert_all};
use crate::engine::mul::{Coefficient, Method};
use crate::engine::scheme::{Candidates, Coordinate, Scheme};

/// A batch is tested once. If it fails, it is too small to be worth searching.
struct Decided {
    items: Vec<Item>,
    passed: bool,
}

impl<'a> Attempt<'a> for Decided {
    fn items(&self) -> &[Item] {
        &self.items
    }

    fn passed(&self) -> bool {
        self.passed
    }

    fn halves(&self) -> Option<[Box<dyn Attempt<'a> + 'a>; 2]> {
        None
    }
}

/// Tests the items that have candidates: in one batch, unless they have too many.
pub fn attempts<'a, S: Scheme>(
    chunk: &Chunk<S>,
    test: &Test,
    items: &[Item],
    rng: &mut ChaCha20Rng,
) -> Vec<Box<dyn Attempt<'a> + 'a>> {
    let most = 1 << test.candidate_bits;
    let mut records: Vec<_> =
        items.iter().copied().zip(chunk.scheme.candidates(&chunk.equations(items))).collect();
    records.retain(|(_, candidates)| (1..=most).contains(&candidates.known.len()));

    let (mut rest, mut attempts) = (&records[..], Vec::new());
    while !rest.is_empty() {
        let mut combinations = 1;
        let fitting = rest.iter().take_while(|(_, candidates)| {
            combinations *= candidates.known.len();
            combinations <= most
        });
        let (items, candidates): (Vec<_>, Vec<_>) = fitting.map(|(item, own)| (*item, own)).unzip();
        rest = &rest[items.len()..];
        let passed = passes(chunk, test, &items, &candidates, rng).unwrap_or(false);
        attempts.push(Box::new(Decided { items, passed }) as _);
    }
    attempts
}

/// `None` if the batch is degenerate, and the algorithm cannot tell.
fn passes<S: Scheme>(
    chunk: &Chunk<S>,
    test: &Test,
    items: &[Item],
    candidates: &[&Candidates<Coordinate<S>>],
    rng: &mut ChaCha20Rng,
) -> Option<bool> {
    let Chunk { scheme, multiples, .. } = chunk;
    let (curve, randomization, doublings) =
        (&scheme.domain().curve, &test.randomization, scheme.clearing_doublings());
    let coefficients: Vec<_> =
        items.iter().map(|_| multiples.draw(&randomization.coefficients, rng)).collect();
    let (u, keys) = chunk.combine(items, &coefficients);
    let target = curve
        .normalize(&[curve.double(&multiples.sum_with_base(&u, keys, test.msm), doublings)])[0];

    // Every candidate of every record, with its record's coefficient and sign.
    let flat = candidates.iter().zip(&coefficients);
    let flat = flat.flat_map(|(own, z)| own.known.iter().map(move |&known| (z, known, own.sign)));
    let flat: Vec<(&Coefficient, _, _)> = flat.collect();
    let counts: Vec<_> = candidates.iter().map(|own| own.known.len()).collect();

    let (known, signs): (Vec<Option<_>>, _) = if test.algorithm == Algorithm::N
        || randomization.method == Method::Numeric
    {
        let compressed: Vec<_> =
            flat.iter().map(|&(_, known, sign)| (known, sign == Some(true))).collect();
        let lifted = curve.lift(&compressed);
        let products: Vec<_> =
            flat.iter().zip(&lifted).filter_map(|(&(z, ..), p)| Some((z, (*p)?))).collect();
        let mut products = multiples.products(randomization, &products, doublings).into_iter();
        let points: Vec<_> = lifted.iter().map(|p| p.and_then(|_| products.next()?)).collect();
        if test.algorithm == Algorithm::N {
            return Some(search::finds_signs(
                curve,
                &regroup(&points, &counts)?,
                !S::SIGNS_COMMITMENT,
                &target,
            ));
        }
        let halves: Vec<_> = points
            .iter()
            .map(|p| Some(curve.split(&p.filter(|p| *p != curve.identity())?)))
            .collect();
        let symbols = halves.iter().flatten().map(|&[_, symbol]| symbol).collect();
        (
            halves.iter().map(|halves| halves.map(|[known, _]| known)).collect(),
            Signs::OfMultiples(symbols),
        )
    } else {
        let products: Vec<_> = flat.iter().map(|&(z, known, _)| (z, known)).collect();
        let mut images = multiples.images(randomization, &products, doublings);
        images.iter_mut().for_each(|image| _ = image.take_if(|image| image.scale.is_zero()));
        let scales = images.iter().flatten().map(|image| image.scale).collect();
        let signs = Signs::Scaled { scales, bits: flat.iter().map(|&(.., sign)| sign).collect() };
        (images.iter().map(|image| image.map(|image| image.known)).collect(), signs)
    };

    let target = (target != curve.identity()).then(|| curve.split(&target))?;
    let signs = S::SIGNS_COMMITMENT.then_some(&signs);
    Some(decide(test, &curve.model(), &regroup(&known, &counts)?, target, signs))
}

/// Each record's values that exist, if every record has one.
fn regroup<T: Copy>(mut values: &[Option<T>], counts: &[usize]) -> Option<Vec<Vec<T>>> {
    let own = |&count: &usize| {
        let own: Vec<_> = values.split_off(..count)?.iter().flatten().copied().collect();
        (!own.is_empty()).then_some(own)
    };
    counts.iter().map(own).collect()
}

/// How to check the multiples' symbols against the signs that the signatures state.
enum Signs<F> {
    /// The symbols themselves.
    OfMultiples(Vec<F>),
    /// Each is its scale times R's own x, whose lowest bit is stated.
    Scaled { scales: Vec<F>, bits: Vec<Option<bool>> },
}

impl<F: Field> Signs<F> {
    fn agree_with(&self, symbols: &[F]) -> bool {
        match self {
            Self::OfMultiples(expected) => symbols == expected,
            Self::Scaled { scales, bits } => {
                let mut inverses = scales.clone();
                invert_all(&mut inverses);
                let found =
                    symbols.iter().zip(inverses).map(|(&x, w)| Some((x * w).to_uint().bit(0)));
                found.eq(bits.iter().copied())
            }
        }
    }
}

/// Runs the algorithm itself, on the known coordinates of the multiples.
fn decide<F: Field>(
    test: &Test,
    model: &Model<F>,
    candidates: &[Vec<F>],
    target: [F; 2],
    signs: Option<&Signs<F>>,
) -> bool {
    use Algorithm::*;
    let algorithm = test.algorithm;
    let root_test =
        if matches!(algorithm, SpGcd | S3Gcd) { RootTest::Gcd } else { RootTest::Resultant };
    let cut = if matches!(algorithm, S1 | S2) { Cut::AtTarget } else { Cut::InHalf };
    if matches!(algorithm, Sp | SpGcd) {
        let candidates: Vec<_> = candidates.iter().map(Vec::as_slice).collect();
        return summation::by_resultants(model, &candidates, target[0], root_test);
    }

    let combinations = candidates.iter().map(Vec::len).product();
    (0..combinations).any(|mut index: usize| {
        let pick = |own: &Vec<F>| {
            let chosen = own[index % own.len()];
            index /= own.len();
            chosen
        };
        let problem =
            Problem { model, known: &candidates.iter().map(pick).collect::<Vec<_>>(), target };
        let symbols = match algorithm {
            S3 | S3Gcd => return summation::by_elimination(problem, root_test),
            S2 | S2Prime if signs.is_none() && !test.reconstruct => {
                return elimination::accepts(problem, cut);
            }
            S2 | S2Prime => elimination::reconstruct(problem, cut),
            S1 | S1Prime => linearization::solve(problem, cut),
            _ => unreachable!("{algorithm} does not work on symbols"),
        };
        symbols.is_some_and(|symbols| signs.is_none_or(|signs| signs.agree_with(&symbols)))
    })
}
