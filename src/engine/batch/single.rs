//! One at a time: u·G + v·Q with shared doublings, or Frobenius steps on a Koblitz curve. Exact.
//!
//! Where the signature holds all of R, half-length scalars are faster, and `antipa` does the work.

use super::chunk::Chunk;
use super::{Item, antipa};
use crate::engine::mul::Term;
use crate::engine::parallel::in_pieces;
use crate::engine::scheme::{Affine, Scheme, Verdict};

/// The records that a thread takes at once.
const PIECE: usize = 8;

pub fn verify<S: Scheme>(chunk: &Chunk<S>, items: &[Item]) -> Vec<Verdict> {
    if S::SIGNS_COMMITMENT {
        return antipa::verify(chunk, items);
    }
    in_pieces(items, PIECE, |items| items.iter().map(|&item| recompute(chunk, item)).collect())
}

/// The verdict from u·G + v·Q itself.
pub fn recompute<S: Scheme>(chunk: &Chunk<S>, item: Item) -> Verdict {
    let equation = chunk.equation(item);
    chunk
        .scheme
        .judge_one(equation, &chunk.multiples.double_base(&equation.u, &key_term(chunk, item)))
}

pub fn key_term<'a, S: Scheme>(chunk: &'a Chunk<S>, item: Item) -> Term<'a, Affine<S>> {
    Term { scalar: chunk.equation(item).v, point: chunk.point(chunk.census.signer(item)) }
}
