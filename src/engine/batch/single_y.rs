//! Algorithm 6.4 of Karati (2014), for Ed25519: compute S·B − h·A, and never decompress R. Exact.
//!
//! The thesis compares y alone, which lets a signer flip R's sign bit. This compares the whole
//! encoding, and only a mismatch costs the square root that the cofactored rules then need.

use super::Item;
use super::chunk::Chunk;
use crate::engine::parallel;
use crate::engine::scheme::{Scheme, Verdict};

pub fn verify<S: Scheme>(chunk: &Chunk<S>, items: &[Item]) -> Vec<Verdict> {
    parallel::map(items, |&item| super::single::recompute(chunk, item))
}
