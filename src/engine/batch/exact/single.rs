//! One at a time: u·G + v·Q with shared doublings, or Frobenius steps on a Koblitz curve. Exact.

use crate::engine::batch::chunk::Chunk;
use crate::engine::batch::shared::Item;
use crate::engine::collect::CollectVec;
use crate::engine::parallel::in_pieces;
use crate::engine::scheme::{CurveScheme, Verdict};

/// The records that a thread takes at once.
const PIECE: usize = 8;

pub fn verify<S: CurveScheme>(chunk: &Chunk<S>, items: &[Item]) -> Vec<Verdict> {
    in_pieces(items, PIECE, |items| items.iter().map(|&item| recompute(chunk, item)).collect_vec())
}

/// The verdict from u·G + v·Q itself.
#[inline(never)]
pub fn recompute<S: CurveScheme>(chunk: &Chunk<S>, item: Item) -> Verdict {
    let equation = chunk.equation(item);
    let sum = chunk.multiples.double_base(&equation.u, &chunk.key_term(item));
    chunk.scheme.judge_one(equation, &sum)
}
