//! The two schemes on BLS12-381 (Cheon and Lee 2015, §6). Signatures lie in G₁ and keys in G₂.
//!
//! Each verifies that a product of pairings has a given value. In a batch, the points of G₁ that
//! meet the same point of G₂ are summed with their coefficients first, and paired once. Every point
//! is checked to have the prime order r when it is decoded, so a bad batch passes with probability
//! at most 2^−l, if the coefficients are drawn from 2^l values that are distinct mod r.

pub mod bls;
mod g1;
pub mod hash;
pub mod ibs;

use ark_bls12_381::{Bls12_381, Fq12, G1Affine, G2Affine};
use ark_ec::pairing::{MillerLoopOutput, Pairing, PairingOutput};
use ark_ec::{AffineRepr, CurveGroup};
use ark_serialize::{CanonicalDeserialize, CanonicalSerialize};
use g1::G1;

use super::Summation;
use crate::engine::mul::{Coefficient, Multiples};
use crate::engine::parallel;

/// The lengths of compressed points, in the format of Zcash and of the IETF's drafts.
pub const G1_BYTES: usize = 48;
const G2_BYTES: usize = 96;

/// G_T, which arkworks writes additively.
pub type Target = PairingOutput<Bls12_381>;
/// A point of G₂, as the lines of its Miller loop.
type Lines = <Bls12_381 as Pairing>::G2Prepared;

/// An element of the subgroup of order r, whose encoding is all of these bytes.
pub fn decode<T: CanonicalDeserialize>(mut bytes: &[u8]) -> Option<T> {
    T::deserialize_compressed(&mut bytes).ok().filter(|_| bytes.is_empty())
}

pub fn encode(element: &impl CanonicalSerialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    element.serialize_compressed(&mut bytes).expect("a vector takes every write");
    bytes
}

/// A point of G₂ other than O, which would make its pairing hold for anything.
pub fn decode_finite(bytes: &[u8]) -> Option<G2Affine> {
    decode::<G2Affine>(bytes).filter(|point| !point.is_zero())
}

fn miller_loops(pairs: Vec<(G1Affine, Lines)>) -> Fq12 {
    let (points, lines): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    Bls12_381::multi_miller_loop(points, lines).0
}

fn finish(loops: Fq12) -> Target {
    Bls12_381::final_exponentiation(MillerLoopOutput(loops)).expect("no line vanishes on G₁")
}

/// Π e(P, Q).
pub fn product(pairs: Vec<(G1Affine, Lines)>) -> Target {
    finish(miller_loops(pairs))
}

/// e(Σ z·P, `base`).
struct Column<'a> {
    base: G2Affine,
    terms: Vec<(&'a Coefficient, &'a G1Affine)>,
}

fn product_of_columns(multiples: &Multiples<G1>, columns: &[Column], how: Summation) -> Target {
    /// arkworks shares the squarings of a Miller loop among so many pairs.
    const TOGETHER: usize = 4;

    let pair = |Column { base, terms }: &Column| {
        (how.sum(multiples, terms).into_affine(), Lines::from(*base))
    };
    let loops = |columns: &[Column]| miller_loops(columns.iter().map(pair).collect());
    finish(parallel::map_pieces(columns, TOGETHER, loops).into_iter().product())
}
