//! The choice between base 2 and base τ.

use super::recode::{Base, Digit, DigitSet, binary_form};
use super::tau::Tau;
use crate::engine::field::Uint;

/// The bases that a curve offers.
pub struct Radix(pub Option<Tau>);

impl Radix {
    pub fn fastest(&self) -> Base {
        if self.0.is_some() { Base::Tau } else { Base::Two }
    }

    fn tau(&self) -> &Tau {
        self.0.as_ref().expect("τ is chosen on Koblitz curves only")
    }

    /// The integer that the base acts as, on points of order n.
    pub fn value_of(&self, base: Base) -> Uint {
        if base == Base::Tau { self.tau().eigenvalue } else { Uint::new(2) }
    }

    /// The digits of k, lowest first.
    pub fn expand_in(&self, set: DigitSet, k: &Uint) -> Vec<Digit> {
        match set.base {
            Base::Two => binary_form(set, k),
            Base::Tau => self.tau().expand(k, set.gap()),
        }
    }

    /// τ saves the doublings, once for the whole sum, but a short integer has twice as many digits
    /// in base τ as in base 2. So it loses when many of the scalars, which have these lengths, are short.
    pub fn best_for(&self, lengths: &[usize]) -> Base {
        /// A doubling, less a Frobenius step, in additions; times the positions for each digit.
        const POSITIONS_PER_DOUBLING: usize = 3;

        let Some(tau) = &self.0 else { return Base::Two };
        let extra_positions: usize = lengths.iter().map(|&bits| tau.length(bits) - bits).sum();
        let saved = POSITIONS_PER_DOUBLING * lengths.iter().max().unwrap_or(&0);
        if extra_positions < saved { Base::Tau } else { Base::Two }
    }
}
