//! Gives each scheme its arithmetic.

mod decoded;
pub mod dsa;
pub mod pairing;
pub mod rsa;

use ark_ff::PrimeField;

use super::{Equations, OtherScheme, Summation};
use crate::engine::field::Uint;
use crate::engine::scheme::{Hash, Hasher, Signed};

impl OtherScheme {
    /// The prime modulo which coefficients must be distinct. RSA's group has no known order, so
    /// there it only bounds their length.
    pub fn order(self) -> Uint {
        match self {
            Self::Dsa | Self::DsaStar | Self::HarnDsa | Self::Rsa => dsa::Q,
            Self::Bls | Self::Ibs => Uint::from_limbs(&ark_bls12_381::Fr::MODULUS.0),
        }
    }

    /// A hasher that is ready for the message.
    pub fn hasher(self, hash: Hash) -> Hasher {
        match self {
            Self::Dsa | Self::DsaStar | Self::HarnDsa | Self::Rsa => Hasher::new(hash),
            Self::Bls => pairing::hash::hasher(),
            Self::Ibs => Hasher::new(Hash::Sha256),
        }
    }

    pub fn equations(self, records: &[Signed]) -> Box<dyn Equations> {
        match self {
            Self::Dsa => Box::new(dsa::StandardEquations::new(records)),
            Self::DsaStar => Box::new(dsa::DsaEquations::new(dsa::Variant::Naccache, records)),
            Self::HarnDsa => Box::new(dsa::DsaEquations::new(dsa::Variant::Harn, records)),
            Self::Rsa => Box::new(rsa::RsaEquations::new(records)),
            Self::Bls => Box::new(pairing::bls::BlsEquations::new(records)),
            Self::Ibs => Box::new(pairing::ibs::IbsEquations::new(records)),
        }
    }

    /// Every way in which a record can give this key, the usual one first. `None` if it is no key.
    pub fn encodings_of(self, key: &[u8]) -> Option<Vec<Vec<u8>>> {
        let is_key = match self {
            Self::Rsa => return rsa::PublicKey::decode(key).map(|key| key.encodings().into()),
            Self::Dsa | Self::DsaStar | Self::HarnDsa => dsa::is_key(key),
            Self::Bls => pairing::decode_finite(key).is_some(),
            Self::Ibs => pairing::ibs::Authority::of_key(key).is_some(),
        };
        is_key.then(|| vec![key.to_vec()])
    }
}
