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
use super::search::{self, Puzzle, Solutions};
use super::{Algorithm, Attempt, Item, Test};
use crate::engine::algebra::summation::{self, RootTest};
use crate::engine::algebra::{Cut, Problem, elimination, linearization};
use crate::engine::curve::{Curve, Group, Model, Symbolic};
use crate::engine::field::{Field, invert_all};
use crate::engine::mul::{Coefficient, Method};
use crate::engine::scheme::{Affine, Candidates, Coordinate, Scheme};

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

/// The records of one test, each with the candidates for its R and its coefficient.
struct Members<'a, F> {
    items: Vec<Item>,
    candidates: Vec<&'a Candidates<F>>,
    coefficients: Vec<Coefficient>,
}

/// Tests the items that have candidates: each batch whole, unless it has too many. The right sides
/// of all the tests are computed together.
pub fn attempts<'a, S: Scheme>(
    chunk: &Chunk<S>,
    test: &Test,
    batches: &[&[Item]],
    rng: &mut ChaCha20Rng,
) -> Vec<Box<dyn Attempt<'a> + 'a>> {
    let Chunk { scheme, multiples, .. } = chunk;
    let (most, all) =
        (1 << test.candidate_bits, scheme.candidates(&chunk.equations(&batches.concat())));
    let (mut all, mut tests) = (all.iter(), Vec::<Members<_>>::new());
    for batch in batches {
        let mut combinations = usize::MAX;
        let records = batch.iter().zip(all.by_ref());
        for (&item, own) in records.filter(|(_, own)| (1..=most).contains(&own.known.len())) {
            combinations = combinations.saturating_mul(own.known.len());
            if combinations > most {
                combinations = own.known.len();
                tests.push(Members {
                    items: Vec::new(),
                    candidates: Vec::new(),
                    coefficients: Vec::new(),
                });
            }
            let members = tests.last_mut().expect("a batch's first record starts a test");
            members.items.push(item);
            members.candidates.push(own);
            members.coefficients.push(multiples.draw(&test.randomization.coefficients, rng));
        }
    }

    let sums = tests.iter().map(|members| chunk.combine(&members.items, &members.coefficients));
    let targets =
        multiples.each_sum_with_base(sums.collect(), test.msm, scheme.clearing_doublings());
    let run = |(members, target): (Members<_>, _)| {
        let passed = passes(chunk, test, &members, &target).unwrap_or(false);
        Box::new(Decided { items: members.items, passed }) as _
    };
    tests.into_iter().zip(targets).map(run).collect()
}

/// `None` if the batch is degenerate, and the algorithm cannot tell.
fn passes<S: Scheme>(
    chunk: &Chunk<S>,
    test: &Test,
    members: &Members<Coordinate<S>>,
    target: &Affine<S>,
) -> Option<bool> {
    let (curve, doublings) = (&chunk.scheme.domain().curve, chunk.scheme.clearing_doublings());
    // Every candidate of every record, with its record's coefficient; and each one's stated sign.
    let (mut products, mut bits) = (Vec::new(), Vec::new());
    for (own, z) in members.candidates.iter().zip(&members.coefficients) {
        products.extend(own.known.iter().map(|&known| (z, known)));
        bits.resize(products.len(), own.sign == Some(true));
    }
    let counts: Vec<_> = members.candidates.iter().map(|own| own.known.len()).collect();

    let (known, signs): (Vec<_>, _) = if test.algorithm == Algorithm::N
        || test.randomization.method == Method::Numeric
    {
        let points = whole_multiples(chunk, test, &products, &bits);
        if test.algorithm == Algorithm::N {
            let lists = regroup(&points, &counts)?;
            let puzzle =
                Puzzle { lists: lists.iter().map(Vec::as_slice).collect(), target: *target };
            let solutions = search::solve(curve, &[puzzle], !S::SIGNS_COMMITMENT);
            return Some(!matches!(solutions[..], [Solutions::None]));
        }
        let finite = points.iter().map(|p| p.filter(|p| *p != curve.identity()));
        let halves: Vec<_> = finite.map(|p| Some(curve.split(&p?))).collect();
        let symbols = halves.iter().flatten().map(|&[_, symbol]| symbol).collect();
        (halves.iter().map(|&halves| Some(halves?[0])).collect(), Signs::OfMultiples(symbols))
    } else {
        let mut images = chunk.multiples.images(&test.randomization, &products, doublings);
        images.iter_mut().for_each(|image| _ = image.take_if(|image| image.scale.is_zero()));
        let scales = images.iter().flatten().map(|image| image.scale).collect();
        (images.iter().map(|&image| Some(image?.known)).collect(), Signs::Scaled { scales, bits })
    };

    let target = (*target != curve.identity()).then(|| curve.split(target))?;
    let signs = S::SIGNS_COMMITMENT.then_some(&signs);
    Some(decide(test, &curve.model(), &regroup(&known, &counts)?, target, signs))
}

/// Takes the square roots, and multiplies the points.
fn whole_multiples<S: Scheme>(
    chunk: &Chunk<S>,
    test: &Test,
    products: &[(&Coefficient, Coordinate<S>)],
    signs: &[bool],
) -> Vec<Option<Affine<S>>> {
    let compressed: Vec<_> =
        products.iter().zip(signs).map(|(&(_, known), &sign)| (known, sign)).collect();
    let lifted = chunk.scheme.domain().curve.lift(&compressed);
    let whole: Vec<_> =
        products.iter().zip(&lifted).filter_map(|(&(z, _), &p)| Some((z, p?))).collect();
    let mut multiples = chunk
        .multiples
        .products(&test.randomization, &whole, chunk.scheme.clearing_doublings())
        .into_iter();
    lifted.iter().map(|p| p.and_then(|_| multiples.next()?)).collect()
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
    Scaled { scales: Vec<F>, bits: Vec<bool> },
}

impl<F: Field> Signs<F> {
    fn agree_with(&self, symbols: &[F]) -> bool {
        match self {
            Self::OfMultiples(expected) => symbols == expected,
            Self::Scaled { scales, bits } => {
                let mut inverses = scales.clone();
                invert_all(&mut inverses);
                let found = symbols.iter().zip(inverses).map(|(&x, w)| (x * w).to_uint().bit(0));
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
