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

use super::search::{self, Puzzle, Solutions};
use crate::engine::algebra::summation::{self, RootTest};
use crate::engine::algebra::{Cut, Problem, elimination, linearization};
use crate::engine::batch::chunk::Chunk;
use crate::engine::batch::shared::{Algorithm, Attempt, BatchTest, BoxedAttempt, Item};
use crate::engine::collect::MapVec;
use crate::engine::curve::{Curve, CurveEquation, Group, Symbolic};
use crate::engine::field::{Field, invert_all};
use crate::engine::mul::{Coefficient, Method};
use crate::engine::scheme::{Affine, Candidates, Coordinate, CurveScheme};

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

    fn halves(&self) -> Option<[BoxedAttempt<'a>; 2]> {
        None
    }
}

/// The records of one test.
#[derive(Default)]
struct Members {
    items: Vec<Item>,
    /// The place of each among the records of all the batches.
    places: Vec<usize>,
    coefficients: Vec<Coefficient>,
}

/// Tests the items that have candidates: each batch whole, unless it has too many. The right sides
/// of all the tests are computed together.
#[inline(never)]
pub fn attempts<'a, S: CurveScheme>(
    chunk: &Chunk<S>,
    test: &BatchTest,
    batches: &[&[Item]],
    rng: &mut ChaCha20Rng,
) -> Vec<BoxedAttempt<'a>> {
    let Chunk { scheme, multiples, .. } = chunk;
    let candidates = scheme.candidates(&chunk.claims(&batches.concat()));
    let counts = candidates.map_vec(|of_record| of_record.known.len());
    let draw = &mut || multiples.draw(&test.randomization.coefficients, rng);
    let tests = share_out(batches, &counts, 1 << test.candidate_bits, draw);

    let mut sums = Vec::with_capacity(tests.len());
    for members in &tests {
        sums.push(chunk.combine(&members.items, &members.coefficients));
    }
    let targets = multiples.each_sum_with_base(sums, test.msm, scheme.clearing_doublings());
    let mut attempts = Vec::<BoxedAttempt>::with_capacity(tests.len());
    for (members, target) in tests.into_iter().zip(&targets) {
        let left_side = LeftSide::new(&members, &candidates);
        let passed = passes(chunk, test, &left_side, target).unwrap_or(false);
        attempts.push(Box::new(Decided { items: members.items, passed }));
    }
    attempts
}

/// Cuts the batches into tests with at `most` so many combinations of candidates, given how many
/// candidates each record has. A record with none, or with too many, is in no test.
fn share_out(
    batches: &[&[Item]],
    counts: &[usize],
    most: usize,
    draw: &mut dyn FnMut() -> Coefficient,
) -> Vec<Members> {
    let (mut tests, mut counts) = (Vec::new(), counts.iter().enumerate());
    for batch in batches {
        let mut combinations = usize::MAX;
        for (&item, (place, &count)) in batch.iter().zip(counts.by_ref()) {
            if !(1..=most).contains(&count) {
                continue;
            }
            combinations = combinations.saturating_mul(count);
            if combinations > most {
                combinations = count;
                tests.push(Members::default());
            }
            let members = tests.last_mut().expect("a batch's first record starts a test");
            members.items.push(item);
            members.places.push(place);
            members.coefficients.push(draw());
        }
    }
    tests
}

/// The terms z·R of one test: one for each candidate of each record.
struct LeftSide<'a, F> {
    /// Each z, with the known coordinate of the candidate.
    products: Vec<(&'a Coefficient, F)>,
    /// For each product, the sign that its signature states, or `false`.
    signs: Vec<bool>,
    /// How many of the products each record has.
    counts: Vec<usize>,
}

impl<'a, F: Field> LeftSide<'a, F> {
    fn new(members: &'a Members, candidates: &[Candidates<F>]) -> Self {
        let count = members.places.len();
        let mut side = Self {
            products: Vec::with_capacity(count),
            signs: Vec::with_capacity(count),
            counts: Vec::with_capacity(count),
        };
        for (&place, z) in members.places.iter().zip(&members.coefficients) {
            let Candidates { known, sign } = &candidates[place];
            for &known in known {
                side.products.push((z, known));
                side.signs.push(*sign == Some(true));
            }
            side.counts.push(known.len());
        }
        side
    }
}

/// The known coordinate of each z·R, where no formula broke down, and how to check their signs.
struct Known<F> {
    coordinates: Vec<Option<F>>,
    signs: Signs<F>,
}

/// `None` if the batch is degenerate, and the algorithm cannot tell.
fn passes<S: CurveScheme>(
    chunk: &Chunk<S>,
    test: &BatchTest,
    side: &LeftSide<Coordinate<S>>,
    target: &Affine<S>,
) -> Option<bool> {
    let curve = &chunk.scheme.domain().curve;
    if test.algorithm == Algorithm::N {
        let lists = regroup(&whole_multiples(chunk, test, side), &side.counts)?;
        let puzzle = Puzzle { lists: lists.map_vec(Vec::as_slice), target: *target };
        let solutions = search::solve(curve, &[puzzle], !S::FIXES_SIGN_OF_R);
        return Some(!matches!(solutions[..], [Solutions::None]));
    }
    let known = match test.randomization.method {
        Method::Numeric => known_of_points(curve, &whole_multiples(chunk, test, side)),
        Method::Seminumeric | Method::Ladder => known_of_images(chunk, test, side),
    };
    if *target == curve.identity() {
        return None;
    }
    let candidates = regroup(&known.coordinates, &side.counts)?;
    let signs = S::FIXES_SIGN_OF_R.then_some(&known.signs);
    Some(decide(test, &curve.equation(), &candidates, curve.split(target), signs))
}

/// Takes the square roots, and multiplies the points.
#[inline(never)]
fn whole_multiples<S: CurveScheme>(
    chunk: &Chunk<S>,
    test: &BatchTest,
    side: &LeftSide<Coordinate<S>>,
) -> Vec<Option<Affine<S>>> {
    let mut compressed = Vec::with_capacity(side.products.len());
    for (&(_, known), &sign) in side.products.iter().zip(&side.signs) {
        compressed.push((known, sign));
    }
    let mut points = chunk.scheme.domain().curve.lift(&compressed);
    let (mut places, mut products) = (Vec::new(), Vec::new());
    for (place, &(z, _)) in side.products.iter().enumerate() {
        if let Some(point) = points[place] {
            places.push(place);
            products.push((z, point));
        }
    }
    let doublings = chunk.scheme.clearing_doublings();
    let multiples = chunk.multiples.products(&test.randomization, &products, doublings);
    for (&place, &multiple) in places.iter().zip(&multiples) {
        points[place] = multiple;
    }
    points
}

fn known_of_points<C: Symbolic>(curve: &C, points: &[Option<C::Affine>]) -> Known<C::F> {
    let (mut coordinates, mut symbols) = (vec![None; points.len()], Vec::new());
    for (coordinate, point) in coordinates.iter_mut().zip(points) {
        if let Some(point) = point
            && *point != curve.identity()
        {
            let [known, symbol] = curve.split(point);
            *coordinate = Some(known);
            symbols.push(symbol);
        }
    }
    Known { coordinates, signs: Signs::OfMultiples(symbols) }
}

/// Multiplies without the square roots.
#[inline(never)]
fn known_of_images<S: CurveScheme>(
    chunk: &Chunk<S>,
    test: &BatchTest,
    side: &LeftSide<Coordinate<S>>,
) -> Known<Coordinate<S>> {
    let doublings = chunk.scheme.clearing_doublings();
    let images = chunk.multiples.images(&test.randomization, &side.products, doublings);
    let (mut coordinates, mut scales) = (vec![None; images.len()], Vec::new());
    for (coordinate, image) in coordinates.iter_mut().zip(&images) {
        if let Some(image) = image
            && !image.scale.is_zero()
        {
            *coordinate = Some(image.known);
            scales.push(image.scale);
        }
    }
    Known { coordinates, signs: Signs::Scaled { scales, bits: side.signs.clone() } }
}

/// Each record's values that exist, if every record has one.
#[inline(never)]
fn regroup<T: Copy>(mut values: &[Option<T>], counts: &[usize]) -> Option<Vec<Vec<T>>> {
    let mut groups = Vec::with_capacity(counts.len());
    for &count in counts {
        let mut of_record = Vec::with_capacity(count);
        for value in values.split_off(..count)? {
            if let Some(value) = *value {
                of_record.push(value);
            }
        }
        if of_record.is_empty() {
            return None;
        }
        groups.push(of_record);
    }
    Some(groups)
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
                let mut found = Vec::with_capacity(symbols.len());
                for (&x, &w) in symbols.iter().zip(&inverses) {
                    found.push((x * w).to_uint().bit(0));
                }
                found == *bits
            }
        }
    }
}

/// Runs the algorithm itself, on the known coordinates of the multiples.
#[inline(never)]
fn decide<F: Field>(
    test: &BatchTest,
    equation: &CurveEquation<F>,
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
        let candidates = candidates.map_vec(Vec::as_slice);
        return summation::by_resultants(equation, &candidates, target[0], root_test);
    }

    let mut known = Vec::with_capacity(candidates.len());
    for mut combination in 0..candidates.iter().map(Vec::len).product() {
        known.clear();
        for of_record in candidates {
            known.push(of_record[combination % of_record.len()]);
            combination /= of_record.len();
        }
        let problem = Problem { equation, known: &known, target };
        let fits = |symbols: Option<Vec<F>>| {
            symbols.is_some_and(|symbols| signs.is_none_or(|signs| signs.agree_with(&symbols)))
        };
        let passes = match algorithm {
            S3 | S3Gcd => summation::by_elimination(problem, root_test),
            S2 | S2Prime if signs.is_none() && !test.reconstruct => {
                elimination::accepts(problem, cut)
            }
            S2 | S2Prime => fits(elimination::reconstruct(problem, cut)),
            S1 | S1Prime => fits(linearization::solve(problem, cut)),
            _ => unreachable!("{algorithm} does not work on symbols"),
        };
        if passes {
            return true;
        }
    }
    false
}
