//! What may be chosen about an attack and its batches.

use super::draft::{Draft, Message};
use super::{Placement, Signers};
use crate::engine::curve::CurveId;
use crate::engine::field::Uint;
use crate::engine::scheme::{Coordinates, Scheme};

/// Which records may be made, besides those with `msg` and an uncompressed key.
#[derive(Clone, Copy, Debug, Default)]
pub struct Forms {
    pub digest: bool,
    pub compressed: bool,
}

impl Forms {
    pub const ALL: Self = Self { digest: true, compressed: true };

    pub(super) fn allow(self, draft: &Draft, curve: CurveId) -> bool {
        let is_compressed =
            Scheme::of(curve) == Scheme::Ecdsa && matches!(draft.key[..], [2 | 3, ..]);
        (self.digest || matches!(draft.message, Message::Bytes(_)))
            && (self.compressed || !is_compressed)
    }
}

/// The coefficient that a verifier is expected to give each position.
#[derive(Clone, Debug)]
pub enum Prediction {
    Constant,
    Counter { start: u64 },
    List(Vec<Uint>),
}

impl Default for Prediction {
    fn default() -> Self {
        Self::Counter { start: 1 }
    }
}

impl Prediction {
    pub fn at(&self, place: usize) -> Uint {
        match self {
            Self::Constant => Uint::ONE,
            Self::Counter { start } => Uint::new(*start) + Uint::new(place as u64),
            Self::List(coefficients) => coefficients[place],
        }
    }

    /// How many positions it covers, if not all.
    pub fn reach(&self) -> Option<usize> {
        if let Self::List(coefficients) = self { Some(coefficients.len()) } else { None }
    }
}

/// What the user may choose about an attack.
#[derive(Clone, Debug, Default)]
pub struct Parameters {
    /// Distinct positions for its records.
    pub places: Option<Vec<usize>>,
    pub victim: Option<Coordinates>,
    pub message: Option<Vec<u8>>,
    pub prediction: Prediction,
}

impl Parameters {
    /// A short list of coefficients sets the size of a batch that has none.
    pub fn fit(&self, outline: Outline) -> Outline {
        const SHORT_LIST: usize = 8;

        let listed = self.prediction.reach().filter(|&length| length <= SHORT_LIST);
        Outline { count: outline.count.or(listed), ..outline }
    }
}

/// The outline of one batch.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub count: Option<usize>,
    pub placement: Placement,
    pub signers: Signers,
}
