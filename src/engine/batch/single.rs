//! One at a time: u·G + v·Q with shared doublings, or Frobenius steps on a Koblitz curve. Exact.
//!
//! Where the signature holds all of R, the equation is first scaled to half-length scalars.

use super::Item;
use super::chunk::Chunk;
use crate::engine::mul::Term;
use crate::engine::parallel::in_pieces;
use crate::engine::scheme::{Affine, Reason, Scheme, Verdict};

/// The records that a thread takes at once: just enough to fill the vectors that decode R.
const PIECE: usize = 8;

pub fn verify<S: Scheme>(chunk: &Chunk<S>, items: &[Item]) -> Vec<Verdict> {
    let Chunk { scheme, multiples, .. } = chunk;
    in_pieces(items, PIECE, |items| {
        let commitments = match S::SIGNS_COMMITMENT {
            true => scheme.commitments(&chunk.equations(items)),
            false => vec![None; items.len()],
        };
        let verify_one = |(&item, commitment): (&Item, Option<_>)| {
            let Some(r) = commitment else { return recompute(chunk, item) };
            let difference =
                multiples.scaled_difference(&chunk.equation(item).u, &key_term(chunk, item), &r);
            if scheme.vanishes(&difference) { Ok(()) } else { Err(Reason::Equation) }
        };
        items.iter().zip(commitments).map(verify_one).collect()
    })
}

/// The verdict from u·G + v·Q itself.
pub fn recompute<S: Scheme>(chunk: &Chunk<S>, item: Item) -> Verdict {
    let equation = chunk.equation(item);
    chunk
        .scheme
        .judge_one(equation, &chunk.multiples.double_base(&equation.u, &key_term(chunk, item)))
}

fn key_term<'a, S: Scheme>(chunk: &'a Chunk<S>, item: Item) -> Term<'a, Affine<S>> {
    Term { scalar: chunk.equation(item).v, point: chunk.key(chunk.signers.index(item)) }
}
