//! Decides whether ±R₁ ± … ± Rₜ = T when only one coordinate of each Rᵢ is known.
//!
//! The other coordinate of each point is a *symbol*, a root of a quadratic. The methods here
//! (Karati 2014, chapters 3, 4 and 6) get rid of the symbols without taking a square root. They
//! know a curve only as a [`CurveEquation`], so each is written once for all three families.

pub mod elimination;
pub mod linearization;
mod polynomial;
pub mod summation;
mod symbolic;
#[cfg(test)]
mod tests;
mod tower;

use super::curve::CurveEquation;

/// The question to decide.
#[derive(Clone, Copy)]
pub struct Problem<'a, F> {
    pub equation: &'a CurveEquation<F>,
    /// The known coordinate of each point. There is at least one.
    pub known: &'a [F],
    /// The known coordinate and the symbol of T, which is finite.
    pub target: [F; 2],
}

/// Where the equation is cut into its two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// R₁ + … + Rₜ = T.
    AtTarget,
    /// R₁ + … + Rₕ = T − Rₕ₊₁ − … − Rₜ with h = ⌈t/2⌉, so each side has about 2^(t/2) terms.
    InHalf,
}

impl Cut {
    /// The points on the left side, out of t.
    fn left(self, t: usize) -> usize {
        match self {
            Self::AtTarget => t,
            Self::InHalf => t.div_ceil(2),
        }
    }
}
