//! The schemes of the papers that are neither ECDSA nor EdDSA, on library integers and pairings.
//!
//! Each takes records to [`Equations`], which can be judged one by one or in a random combination.
//! Everything here is variable-time.

mod decoded;
pub mod dsa;
mod id;
pub mod pairing;
pub mod rsa;

pub use id::{SchemeId, Suite};
use rand_chacha::ChaCha20Rng;

use super::curve::Group;
use super::mul::{Coefficient, Coefficients, Msm, Multiples, Term};
use super::scheme::{Signed, Verdict};

/// The records of one scheme, decoded. An *item* is a record's place among them.
pub trait Equations: Sync {
    /// What the checks on keys, encodings and ranges say. The other methods take only the items
    /// that pass them.
    fn preliminary_verdicts(&self) -> Vec<Verdict>;

    /// Whether the item's own equation holds.
    fn holds(&self, item: u32) -> bool;

    /// Whether a batch test may take the item.
    fn can_be_batched(&self, _item: u32) -> bool {
        true
    }

    /// Whether a batch test is likely to be faster for the item than its own equation.
    fn gains_from_batching(&self, _item: u32) -> bool {
        true
    }

    fn draw(&self, set: &Coefficients, rng: &mut ChaCha20Rng) -> Coefficient;

    /// Whether the items' equations hold when each is raised to its coefficient, and all are
    /// multiplied.
    fn hold_together(&self, items: &[u32], coefficients: &[Coefficient], how: Summation) -> bool;
}

impl SchemeId {
    pub fn equations(self, records: &[Signed]) -> Box<dyn Equations> {
        match self {
            Self::DsaStar => Box::new(dsa::Batch::new(dsa::Variant::Naccache, records)),
            Self::HarnDsa => Box::new(dsa::Batch::new(dsa::Variant::Harn, records)),
            Self::Rsa => Box::new(rsa::Batch::new(records)),
            Self::Bls => Box::new(pairing::bls::Batch::new(records)),
            Self::Ibs => Box::new(pairing::ibs::Batch::new(records)),
        }
    }

    /// Every way in which a record can give this key, the usual one first. `None` if it is no key.
    pub fn encodings_of(self, key: &[u8]) -> Option<Vec<Vec<u8>>> {
        let is_key = match self {
            Self::Rsa => return rsa::PublicKey::decode(key).map(|key| key.encodings().into()),
            Self::DsaStar | Self::HarnDsa => dsa::is_key(key),
            Self::Bls => pairing::decode_finite(key).is_some(),
            Self::Ibs => pairing::ibs::Authority::of_key(key).is_some(),
        };
        is_key.then(|| vec![key.to_vec()])
    }
}

/// How coefficients are applied.
#[derive(Clone, Copy)]
pub struct Summation {
    pub set: Coefficients,
    pub msm: Msm,
}

impl Summation {
    /// Σ z·P, with each z as the integer that was drawn: P need not have the group's order.
    fn sum<G: Group>(
        self,
        multiples: &Multiples<G>,
        terms: &[(&Coefficient, &G::Affine)],
    ) -> G::Point {
        if let Some(digits) = self.set.digits() {
            return multiples.sum_by_digits(digits, terms);
        }
        let terms: Vec<_> =
            terms.iter().map(|&(z, point)| Term { scalar: z.value, point }).collect();
        multiples.sum(&terms, self.msm)
    }
}
