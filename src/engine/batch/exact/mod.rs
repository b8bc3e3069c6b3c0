//! The exact algorithms. They compute each u·G + v·Q, and are the only ones that can reject.

mod antipa;
pub mod lockstep;
pub mod recovery;
mod single;
mod single_y;

use super::chunk::Chunk;
use super::shared::{Algorithm, Item, Log};
use crate::engine::scheme::{CurveScheme, Verdict};

pub fn verify<S: CurveScheme>(
    algorithm: Algorithm,
    chunk: &Chunk<S>,
    items: &[Item],
    log: &mut Log,
) -> Vec<Verdict> {
    match algorithm {
        // Where the signature holds all of R, half-length scalars are the faster way to have them.
        Algorithm::Single if S::FIXES_SIGN_OF_R && !chunk.multiples.splits_scalars() => {
            antipa::verify(chunk, items)
        }
        Algorithm::Single => single::verify(chunk, items),
        Algorithm::SingleY => single_y::verify(chunk, items),
        Algorithm::Antipa => antipa::verify(chunk, items),
        Algorithm::Lockstep => {
            lockstep::map_sums(chunk, items, log, &|items, sums| chunk.judge(items, sums))
        }
        _ => unreachable!("{algorithm} is not exact"),
    }
}
