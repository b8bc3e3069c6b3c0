//! Checks a batch as one sum: Σ zᵢ·(uᵢ·G + vᵢ·Qᵢ − Rᵢ) = O. This is Algorithm N′ of Karati (2014,
//! §3.1), randomized; on Ed25519, the batch equation of Bernstein et al. (2012, §5).
//!
//! Needs each Rᵢ in full, and either Rᵢ and Qᵢ of order n or a sum that is multiplied by the
//! cofactor: an even zᵢ would erase an error of order 2. The scheme sees to both.
//!
//! Records with true Rᵢ always pass. Any others pass with probability at most 2^−l, if the zᵢ are
//! drawn after the batch is fixed, independently and uniformly from 2^l values distinct mod n.
//! The terms in G become one, and so do those of each key.

use std::ops::Range;
use std::sync::Arc;

use rand_chacha::ChaCha20Rng;

use super::chunk::Chunk;
use super::{Attempt, Item, Test};
use crate::engine::curve::Group;
use crate::engine::field::Uint;
use crate::engine::mul::{Coefficient, Method, Term};
use crate::engine::parallel::in_pieces;
use crate::engine::scheme::{Affine, Point, Scheme};

/// The records of a test, in step with each other.
struct Rows<'a, S: Scheme> {
    chunk: &'a Chunk<'a, S>,
    test: Test,
    items: Vec<Item>,
    coefficients: Vec<Coefficient>,
    /// −R under the numeric method, which multiplies them all in one sum. Else −z·R.
    points: Vec<Affine<S>>,
}

struct Part<'a, S: Scheme> {
    rows: Arc<Rows<'a, S>>,
    range: Range<usize>,
    sum: Point<S>,
}

/// Tests those of the items that have a commitment. The coefficients are drawn here, after those.
pub fn attempt<'a, S: Scheme>(
    chunk: &'a Chunk<'a, S>,
    test: &Test,
    items: &[Item],
    commitments: Vec<Option<Affine<S>>>,
    rng: &mut ChaCha20Rng,
) -> Box<dyn Attempt<'a> + 'a> {
    let (Chunk { scheme, multiples, .. }, randomization) = (chunk, &test.randomization);
    let known = items.iter().zip(&commitments).filter(|(_, r)| r.is_some());
    let mut items: Vec<_> = known.map(|(&item, _)| item).collect();
    let mut points = Vec::with_capacity(items.len());
    points
        .extend(commitments.into_iter().flatten().map(|r| scheme.domain().curve.signed(&r, true)));
    let mut coefficients: Vec<_> =
        items.iter().map(|_| multiples.draw(&randomization.coefficients, rng)).collect();
    if randomization.method != Method::Numeric {
        let factors: Vec<_> = coefficients.iter().zip(points).collect();
        let products = in_pieces(&factors, 16, |piece| multiples.products(randomization, piece, 0));
        let rows = items.into_iter().zip(coefficients).zip(products);
        (items, coefficients, points) =
            rows.filter_map(|((item, z), product)| Some((item, z, product?))).collect();
    }

    let range = 0..items.len();
    let rows = Arc::new(Rows { chunk, test: *test, items, coefficients, points });
    Box::new(Part { sum: rows.sum(range.clone()), rows, range })
}

impl<S: Scheme> Rows<'_, S> {
    fn sum(&self, range: Range<usize>) -> Point<S> {
        let (Chunk { scheme, multiples, .. }, Test { randomization, msm, .. }) =
            (self.chunk, self.test);
        let coefficients = &self.coefficients[range.clone()];
        let (u, mut terms) = self.chunk.combine(&self.items[range.clone()], coefficients);
        let products = coefficients.iter().zip(&self.points[range]);
        match (randomization.method, randomization.coefficients.digits()) {
            (Method::Numeric, Some(digits)) => {
                let of_commitments = multiples.sum_by_digits(digits, &products.collect::<Vec<_>>());
                return scheme
                    .domain()
                    .curve
                    .add(&multiples.sum_with_base(&u, terms, msm), &of_commitments);
            }
            (Method::Numeric, None) => {
                terms.extend(products.map(|(z, point)| Term { scalar: z.value, point }))
            }
            _ => terms.extend(products.map(|(_, point)| Term { scalar: Uint::ONE, point })),
        }
        multiples.sum_with_base(&u, terms, msm)
    }
}

impl<'a, S: Scheme> Attempt<'a> for Part<'a, S> {
    fn items(&self) -> &[Item] {
        &self.rows.items[self.range.clone()]
    }

    fn passed(&self) -> bool {
        self.rows.chunk.scheme.vanishes(&self.sum)
    }

    /// Only the first half is summed. The second is the difference.
    fn halves(&self) -> Option<[Box<dyn Attempt<'a> + 'a>; 2]> {
        let curve = &self.rows.chunk.scheme.domain().curve;
        let Range { start, end } = self.range;
        let middle = start.midpoint(end);
        let first = self.rows.sum(start..middle);
        let second = curve.add(&self.sum, &curve.neg(&first));
        let part = |(range, sum)| Box::new(Part { rows: Arc::clone(&self.rows), range, sum }) as _;
        Some([(start..middle, first), (middle..end, second)].map(part))
    }
}
