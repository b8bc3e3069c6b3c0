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

use foldhash::HashMap;
use rand_chacha::ChaCha20Rng;

use super::chunk::{Chunk, PIECE, in_pieces};
use super::{Attempt, Item, Test};
use crate::engine::curve::{Domain, Group};
use crate::engine::field::Uint;
use crate::engine::mul::{Msm, Term};
use crate::engine::scheme::{Affine, Point, Scheme};

/// The records of a test, in step with each other.
struct Rows<'a, S: Scheme> {
    chunk: &'a Chunk<'a, S>,
    msm: Msm,
    items: Vec<Item>,
    coefficients: Vec<Uint>,
    /// −R.
    commitments: Vec<Affine<S>>,
}

struct Part<'a, S: Scheme> {
    rows: Arc<Rows<'a, S>>,
    range: Range<usize>,
    sum: Point<S>,
}

pub fn attempt<'a, S: Scheme>(
    chunk: &'a Chunk<'a, S>,
    test: &Test,
    items: &[Item],
    rng: &mut ChaCha20Rng,
) -> Box<dyn Attempt<'a> + 'a> {
    let curve = &chunk.scheme.domain().curve;
    let commitments = in_pieces(items, PIECE, &|items| {
        let equations: Vec<_> = items.iter().map(|&item| chunk.equation(item)).collect();
        chunk.scheme.commitments(&equations)
    });
    let known = |(&item, r): (&Item, Option<_>)| Some((item, curve.signed(&r?, true)));
    let (items, commitments): (Vec<_>, _) = items.iter().zip(commitments).filter_map(known).unzip();
    let coefficients = items.iter().map(|_| test.coefficients.draw(rng)).collect();

    let range = 0..items.len();
    let rows = Arc::new(Rows { chunk, msm: test.msm, items, coefficients, commitments });
    Box::new(Part { sum: rows.sum(range.clone()), rows, range })
}

impl<S: Scheme> Rows<'_, S> {
    fn sum(&self, range: Range<usize>) -> Point<S> {
        let Domain { generator, order, .. } = self.chunk.scheme.domain();
        let mut terms = Vec::with_capacity(2 * range.len() + 1);
        let mut place_of_signer = HashMap::default();
        terms.push(Term { scalar: Uint::ZERO, point: generator });
        for i in range {
            let (item, z) = (self.items[i], self.coefficients[i]);
            let (equation, signer) = (self.chunk.equation(item), self.chunk.signers.index(item));
            let place = *place_of_signer.entry(signer).or_insert_with(|| {
                terms.push(Term { scalar: Uint::ZERO, point: self.chunk.key(signer) });
                terms.len() - 1
            });
            let factor = order.factor(&z);
            for (place, scalar) in [(0, &equation.u), (place, &equation.v)] {
                terms[place].scalar =
                    order.add(&terms[place].scalar, &order.scale(scalar, &factor));
            }
            terms.push(Term { scalar: z, point: &self.commitments[i] });
        }
        self.chunk.multiples.sum(&terms, self.msm)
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
    fn halves(&self) -> [Box<dyn Attempt<'a> + 'a>; 2] {
        let curve = &self.rows.chunk.scheme.domain().curve;
        let Range { start, end } = self.range;
        let middle = start.midpoint(end);
        let first = self.rows.sum(start..middle);
        let second = curve.add(&self.sum, &curve.neg(&first));
        [(start..middle, first), (middle..end, second)]
            .map(|(range, sum)| Box::new(Part { rows: Arc::clone(&self.rows), range, sum }) as _)
    }
}
