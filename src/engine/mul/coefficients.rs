//! The sets that a batch test draws its coefficients from.

use rand_chacha::rand_core::Rng;

use crate::engine::field::Uint;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coefficients {
    /// Every coefficient is 1, so errors can be made to cancel.
    Ones,
    /// Uniform from 1 to 2^`bits`: distinct and non-zero modulo any n above that.
    Uniform { bits: usize },
}

impl Coefficients {
    /// The longest [`Self::Uniform`] coefficients for the order n.
    pub fn most_bits(n: &Uint) -> usize {
        n.bits() - 1
    }

    /// log₂ of the size of the set.
    pub fn bits(self) -> usize {
        match self {
            Self::Ones => 0,
            Self::Uniform { bits } => bits,
        }
    }

    pub fn draw(self, rng: &mut impl Rng) -> Uint {
        Uint::random(rng, self.bits()) + Uint::ONE
    }
}
