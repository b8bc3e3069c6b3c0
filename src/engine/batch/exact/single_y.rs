//! Algorithm 6.4 of Karati (2014), for Ed25519: compute S·B − h·A, and never decompress R. Exact.
//!
//! The thesis compares y alone, which lets a signer flip R's sign bit. This compares the whole
//! encoding, and only a mismatch costs the square root that the cofactored rules then need.

use crate::engine::batch::chunk::Chunk;
use crate::engine::batch::shared::Item;
use crate::engine::parallel;
use crate::engine::scheme::{CurveScheme, Verdict};

pub fn verify<S: CurveScheme>(chunk: &Chunk<S>, items: &[Item]) -> Vec<Verdict> {
    parallel::map(items, |&item| super::single::recompute(chunk, &[item])[0])
}
