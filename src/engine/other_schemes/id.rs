//! The names of the schemes, and how each hashes a message.

use std::fmt;

use ark_ff::PrimeField;
use clap::ValueEnum;

use super::{dsa, pairing};
use crate::engine::curve::{CurveId, Family};
use crate::engine::field::Uint;
use crate::engine::scheme::{Hash, Hasher, Preimage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ValueEnum)]
pub enum SchemeId {
    /// Naccache's DSA, which sends g^k mod p whole, in a built-in 2048-bit group
    DsaStar,
    /// Harn's variant of DSA, repaired in the same way
    HarnDsa,
    /// RSA with PKCS#1 v1.5 padding; its batch test only screens
    Rsa,
    /// Boneh, Lynn and Shacham's short signatures, on BLS12-381
    Bls,
    /// Waters's identity-based signatures as batched by Camenisch et al., on BLS12-381
    Ibs,
}

impl SchemeId {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied()
    }

    pub fn name(self) -> &'static str {
        ["dsa-star", "harn-dsa", "rsa", "bls", "ibs"][self as usize]
    }

    /// The prime modulo which coefficients must be distinct. RSA's group has no known order, so
    /// there it only bounds their length.
    pub fn order(self) -> Uint {
        match self {
            Self::DsaStar | Self::HarnDsa | Self::Rsa => dsa::Q,
            Self::Bls | Self::Ibs => Uint::from_limbs(&ark_bls12_381::Fr::MODULUS.0),
        }
    }

    /// Whether it signs a digest from a hash that the record chooses.
    pub fn takes_any_hash(self) -> bool {
        !matches!(self, Self::Bls | Self::Ibs)
    }

    /// What a key must be, for an error to say.
    pub fn key_form(self) -> &'static str {
        match self {
            Self::DsaStar | Self::HarnDsa => "it is 256 bytes, of order q in the built-in group",
            Self::Rsa => "n is odd and has 1,024 to 16,384 bits, and e is odd, from 3 to 2^256",
            Self::Bls => "it is a compressed point of G₂ other than O, in 96 bytes",
            Self::Ibs => "it is the authority's 1,536 bytes, and then the identity",
        }
    }

    /// A hasher that is ready for the message.
    pub fn hasher(self, hash: Hash) -> Hasher {
        match self {
            Self::DsaStar | Self::HarnDsa | Self::Rsa => Hasher::new(hash),
            Self::Bls => pairing::hash::hasher(),
            Self::Ibs => Hasher::new(Hash::Sha256),
        }
    }
}

impl fmt::Display for SchemeId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What kind of signature a record has: its `curve`, or else its `scheme`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Suite {
    Curve(CurveId),
    Scheme(SchemeId),
}

impl Suite {
    pub fn either(curve: Option<CurveId>, scheme: Option<SchemeId>) -> Option<Self> {
        scheme.map(Self::Scheme).or(curve.map(Self::Curve))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Curve(curve) => curve.name,
            Self::Scheme(scheme) => scheme.name(),
        }
    }

    /// The field of a record, and the flag, that names it.
    pub fn field(self) -> &'static str {
        if self.curve().is_some() { "curve" } else { "scheme" }
    }

    pub fn is_edwards(self) -> bool {
        self.curve().is_some_and(|curve| curve.is_edwards())
    }

    pub fn family(self) -> Option<Family> {
        self.curve().map(|curve| curve.family)
    }

    /// Whether a passing batch test shows only that the key's owner signed each message, and not
    /// that each signature is valid.
    pub fn only_screens(self) -> bool {
        self == Self::Scheme(SchemeId::Rsa)
    }

    /// A hasher that is ready for the message of a record with this key and signature.
    pub fn hasher(self, hash: Hash, key: &[u8], signature: &[u8]) -> Hasher {
        match self {
            Self::Curve(curve) => Preimage::new(curve, hash, key, signature).hasher(),
            Self::Scheme(scheme) => scheme.hasher(hash),
        }
    }

    pub fn curve(self) -> Option<CurveId> {
        match self {
            Self::Curve(curve) => Some(curve),
            Self::Scheme(_) => None,
        }
    }

    /// The order of the group that coefficients act in.
    pub fn order(self) -> Uint {
        match self {
            Self::Curve(curve) => curve.n,
            Self::Scheme(scheme) => scheme.order(),
        }
    }

    pub fn default_hash(self) -> Hash {
        self.curve().map_or(Hash::Sha256, Hash::default_for)
    }

    /// Whether it signs a digest from a hash that the record chooses.
    pub fn takes_any_hash(self) -> bool {
        match self {
            Self::Curve(curve) => !curve.is_edwards(),
            Self::Scheme(scheme) => scheme.takes_any_hash(),
        }
    }
}

impl From<CurveId> for Suite {
    fn from(curve: CurveId) -> Self {
        Self::Curve(curve)
    }
}

impl From<SchemeId> for Suite {
    fn from(scheme: SchemeId) -> Self {
        Self::Scheme(scheme)
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
