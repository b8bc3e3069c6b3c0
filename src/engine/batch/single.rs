//! One at a time: u·G + v·Q with shared doublings, or Frobenius steps on a Koblitz curve. Exact.

use super::Item;
use super::chunk::{Chunk, in_pieces};
use crate::engine::mul::Term;
use crate::engine::scheme::{Scheme, Verdict};

pub fn verify<S: Scheme>(chunk: &Chunk<S>, items: &[Item]) -> Vec<Verdict> {
    let verify_one = |&item: &Item| {
        let equation = chunk.equation(item);
        let key = Term { scalar: equation.v, point: chunk.key(chunk.signers.index(item)) };
        chunk.scheme.judge_one(equation, &chunk.multiples.double_base(&equation.u, &key))
    };
    in_pieces(items, 2, &|items| items.iter().map(verify_one).collect())
}
