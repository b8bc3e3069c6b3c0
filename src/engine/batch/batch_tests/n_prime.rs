//! Checks a batch as one sum: Σ zᵢ·(uᵢ·G + vᵢ·Qᵢ − Rᵢ) = O. This is Algorithm N′ of Karati (2014,
//! §3.1), randomized; on Ed25519, the batch equation of Bernstein et al. (2012, §5).
//!
//! Needs each Rᵢ in full, and either Rᵢ and Qᵢ of order n or a sum that is multiplied by the
//! cofactor: an even zᵢ would erase an error of order 2. The scheme sees to both. Where the rules count
//! such an error against a record, the [`Sieve`] keeps that record out of the sum.
//!
//! Records with true Rᵢ always pass. Any others pass with probability at most 2^−l, if the zᵢ are
//! drawn after the batch is fixed, independently and uniformly from 2^l values distinct mod n.
//! The terms in G become one, and so do those of each key.

use std::ops::Range;
use std::sync::Arc;

use rand_chacha::ChaCha20Rng;

use super::small_components::{Sieve, Summed};
use crate::engine::batch::chunk::Chunk;
use crate::engine::batch::shared::{Attempt, BatchTest, BoxedAttempt, Item};
use crate::engine::collect::CollectVec;
use crate::engine::curve::Group;
use crate::engine::mul::{Coefficient, Coefficients, Method, Term};
use crate::engine::parallel::in_pieces;
use crate::engine::scheme::{Affine, CurveScheme, Point};

/// The records of a test, in step with each other.
struct Rows<'a, S: CurveScheme> {
    chunk: &'a Chunk<'a, S>,
    test: BatchTest,
    items: Vec<Item>,
    coefficients: Vec<Coefficient>,
    /// −R under the numeric method, which multiplies them all in one sum. Else −z·R.
    points: Vec<Affine<S>>,
}

struct Part<'a, S: CurveScheme> {
    rows: Arc<Rows<'a, S>>,
    range: Range<usize>,
    sum: Point<S>,
}

/// Tests those of the items that have a commitment. The coefficients are drawn here, after those.
#[inline(never)]
pub fn attempt<'a, S: CurveScheme>(
    chunk: &'a Chunk<'a, S>,
    test: &BatchTest,
    items: &[Item],
    mut commitments: Vec<Option<Affine<S>>>,
    rng: &mut ChaCha20Rng,
) -> BoxedAttempt<'a> {
    let curve = &chunk.scheme.domain().curve;
    let mut rows = Rows::with_capacity(chunk, test, items.len());
    let mut known_sum = None;
    if const { !S::KEYS_HAVE_ORDER_N }
        && let Some(sieve) = Sieve::of(chunk)
        && let Some(Summed { coefficients, sum }) = sieve.sift(test, items, &mut commitments, rng)
    {
        (rows.coefficients, known_sum) = (coefficients, Some(sum));
    }
    for (&item, commitment) in items.iter().zip(&commitments) {
        if let Some(r) = commitment {
            rows.items.push(item);
            rows.points.push(curve.signed(r, true));
        }
    }
    drop(commitments);
    while rows.coefficients.len() < rows.items.len() {
        rows.coefficients.push(chunk.multiples.draw(&test.randomization.coefficients, rng));
    }
    if test.randomization.method != Method::Numeric {
        rows = rows.multiplied();
    }
    let range = 0..rows.items.len();
    let sum = known_sum.unwrap_or_else(|| rows.sum(range.clone()));
    Box::new(Part { sum, rows: Arc::new(rows), range })
}

impl<'a, S: CurveScheme> Rows<'a, S> {
    fn with_capacity(chunk: &'a Chunk<'a, S>, test: &BatchTest, capacity: usize) -> Self {
        Self {
            chunk,
            test: *test,
            items: Vec::with_capacity(capacity),
            coefficients: Vec::with_capacity(capacity),
            points: Vec::with_capacity(capacity),
        }
    }

    fn push(&mut self, item: Item, coefficient: Coefficient, point: Affine<S>) {
        self.items.push(item);
        self.coefficients.push(coefficient);
        self.points.push(point);
    }

    /// Each point times its coefficient. A record for which a formula breaks down is left out.
    fn multiplied(self) -> Self {
        let Self { chunk, test, items, coefficients, points } = self;
        let factors = coefficients.iter().zip(points).collect_vec();
        let multiply = |piece| chunk.multiples.products(&test.randomization, piece, 0);
        let products = in_pieces(&factors, 16, multiply);
        let mut rows = Self::with_capacity(chunk, &test, items.len());
        for (i, z) in coefficients.into_iter().enumerate() {
            if let Some(product) = products[i] {
                rows.push(items[i], z, product);
            }
        }
        rows
    }

    #[inline(never)]
    fn sum(&self, range: Range<usize>) -> Point<S> {
        let Chunk { scheme, multiples, .. } = self.chunk;
        let BatchTest { randomization, msm, .. } = self.test;
        let curve = &scheme.domain().curve;
        let coefficients = &self.coefficients[range.clone()];
        let (u, mut terms) = self.chunk.combine(&self.items[range.clone()], coefficients);
        let points = &self.points[range];
        // These need no multiplying. As terms of the sum, each would get a table of multiples.
        if randomization.method != Method::Numeric
            || randomization.coefficients == Coefficients::ONES
        {
            let mut sum = multiples.sum_with_base(&u, terms, msm);
            for point in points {
                sum = curve.add_affine(&sum, point);
            }
            return sum;
        }
        let products = coefficients.iter().zip(points);
        if let Some(digits) = randomization.coefficients.digits() {
            let of_commitments = multiples.sum_by_digits(digits, &products.collect_vec());
            return curve.add(&multiples.sum_with_base(&u, terms, msm), &of_commitments);
        }
        for (z, point) in products {
            terms.push(Term { scalar: z.value, point });
        }
        multiples.sum_with_base(&u, terms, msm)
    }
}

impl<'a, S: CurveScheme> Attempt<'a> for Part<'a, S> {
    fn items(&self) -> &[Item] {
        &self.rows.items[self.range.clone()]
    }

    fn passed(&self) -> bool {
        self.rows.chunk.scheme.vanishes(&self.sum)
    }

    /// Only the first half is summed. The second is the difference.
    fn halves(&self) -> Option<[BoxedAttempt<'a>; 2]> {
        let curve = &self.rows.chunk.scheme.domain().curve;
        let Range { start, end } = self.range;
        let middle = start.midpoint(end);
        let first = self.rows.sum(start..middle);
        let second = curve.add(&self.sum, &curve.neg(&first));
        let part = |range, sum| Box::new(Part { rows: Arc::clone(&self.rows), range, sum }) as _;
        Some([part(start..middle, first), part(middle..end, second)])
    }
}
