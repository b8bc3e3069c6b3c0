//! One at a time, with half-length scalars (Antipa et al. 2005). Exact.
//!
//! Given R, the equation holds exactly when t·(u·G + v·Q − R) vanishes, for any t ≢ 0 mod n. With t
//! and t·v both about √n, that takes half the doublings. An ECDSA record with no hint tries each
//! point that its r allows: one and a half on average, on a prime curve.

use super::chunk::Chunk;
use super::{Item, single};
use crate::engine::curve::{Curve, Group};
use crate::engine::parallel::in_pieces;
use crate::engine::scheme::{Affine, Equation, Reason, Scheme, Verdict};

/// The records that a thread takes at once: just enough to fill the vectors that decode R.
const PIECE: usize = 8;

pub fn verify<S: Scheme>(chunk: &Chunk<S>, items: &[Item]) -> Vec<Verdict> {
    let Chunk { scheme, multiples, .. } = chunk;
    let verify_one = |(&item, commitment): (&Item, Option<_>)| {
        let (equation, key) = (chunk.equation(item), single::key_term(chunk, item));
        let fits = |r: &_| scheme.vanishes(&multiples.scaled_difference(&equation.u, &key, r));
        match commitment {
            Some(r) if fits(&r) => Ok(()),
            Some(_) if S::SIGNS_COMMITMENT => Err(Reason::Equation),
            None if guesses(*scheme, equation).iter().any(fits) => Ok(()),
            // A hint may be false, so only the full equation can reject an ECDSA record.
            _ => single::recompute(chunk, item),
        }
    };
    in_pieces(items, PIECE, |items| {
        items.iter().zip(scheme.commitments(&chunk.equations(items))).map(verify_one).collect()
    })
}

/// Every point that R can be, if the record does not say which.
fn guesses<S: Scheme>(scheme: &S, equation: &Equation) -> Vec<Affine<S>> {
    if scheme.claims_commitment(equation) {
        return Vec::new();
    }
    let curve = &scheme.domain().curve;
    let known = scheme.candidates(&[equation]).swap_remove(0).known;
    let points = curve.lift(&known.into_iter().map(|x| (x, false)).collect::<Vec<_>>());
    points.iter().flatten().flat_map(|r| [*r, curve.signed(r, true)]).collect()
}
