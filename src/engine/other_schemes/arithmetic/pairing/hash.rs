//! Hashing to G₁ by the suite BLS12381G1_XMD:SHA-256_SSWU_RO_ of RFC 9380.
//!
//! The map to the curve is arkworks's. Its `expand_message_xmd` wants the whole message in memory,
//! so that step is here, cut in two at b₀: the one block that reads the message. A record's digest
//! is b₀, and a `file` of any size streams through the usual hasher.

use ark_bls12_381::{Fq, G1Affine, g1};
use ark_ec::hashing::curve_maps::wb::WBMap;
use ark_ec::hashing::map_to_curve_hasher::MapToCurve;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::PrimeField;
use sha2::{Digest, Sha256};

use crate::engine::scheme::Hasher;

/// What follows the message in b₀: the 128 bytes wanted, a zero, the tag and its length. The tag is
/// that of the IETF's basic scheme with short signatures.
const SUFFIX: &[u8] = b"\x00\x80\x00BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_\x2b";

/// A hasher that takes a message to b₀.
pub fn hasher() -> Hasher {
    Hasher::Sha256(Sha256::new_with_prefix([0; 64])).suffixed(SUFFIX)
}

pub fn to_curve(b0: &[u8]) -> G1Affine {
    let (mut block, mut uniform) = ([0; 32], Vec::with_capacity(128));
    for index in 1..=4 {
        block.iter_mut().zip(b0).for_each(|(byte, mask)| *byte ^= mask);
        let hasher = Sha256::new_with_prefix(block).chain_update([index]);
        block = hasher.chain_update(&SUFFIX[3..]).finalize().into();
        uniform.extend(block);
    }
    let map = |bytes| {
        WBMap::<g1::Config>::map_to_curve(Fq::from_be_bytes_mod_order(bytes))
            .expect("the map is defined on the whole field")
    };
    (map(&uniform[..64]) + map(&uniform[64..])).into_affine().clear_cofactor()
}
