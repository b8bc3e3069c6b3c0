//! One at a time: u·G + v·Q with shared doublings, or Frobenius steps on a Koblitz curve. Exact.
//!
//! Where the signature holds all of R, the equation is first scaled to half-length scalars.

use super::Item;
use super::chunk::{Chunk, in_pieces};
use crate::engine::mul::Term;
use crate::engine::scheme::{Reason, Scheme, Verdict};

/// The records that a thread takes at once: just enough to fill the vectors that decode R.
const PIECE: usize = 8;

pub fn verify<S: Scheme>(chunk: &Chunk<S>, items: &[Item]) -> Vec<Verdict> {
    let Chunk { scheme, multiples, .. } = chunk;
    in_pieces(items, PIECE, &|items| {
        let equations: Vec<_> = items.iter().map(|&item| chunk.equation(item)).collect();
        let commitments = match S::SIGNS_COMMITMENT {
            true => scheme.commitments(&equations),
            false => vec![None; items.len()],
        };
        let verify_one = |i: usize| {
            let equation = equations[i];
            let key = Term { scalar: equation.v, point: chunk.key(chunk.signers.index(items[i])) };
            match &commitments[i] {
                None => scheme.judge_one(equation, &multiples.double_base(&equation.u, &key)),
                Some(r) if scheme.vanishes(&multiples.scaled_difference(&equation.u, &key, r)) => {
                    Ok(())
                }
                Some(_) => Err(Reason::Equation),
            }
        };
        (0..items.len()).map(verify_one).collect()
    })
}
