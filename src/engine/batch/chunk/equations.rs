//! Equations, stored in no more limbs than their numbers have.
//!
//! A [`Uint`] has room for the longest curve. On a short one, whole equations would take most of a
//! chunk's memory, and fresh memory is a tenth of the time of a run.

use crate::engine::field::Uint;
use crate::engine::scheme::{Claim, Equation, Hint, Reason};

pub struct Equations<'a> {
    /// The limbs of each number.
    width: usize,
    /// All ones in that many limbs.
    mask: Uint,
    /// u, v and r of each record in turn, and then one [`Uint`] of padding. So every number is
    /// written and read as a whole `Uint`, which is quicker than a copy of variable length.
    limbs: Vec<u64>,
    /// Up to the last record that has one.
    hints: Vec<Hint<'a>>,
}

impl<'a> Equations<'a> {
    /// A record with no equation keeps its place.
    pub fn new(equations: &[Result<Equation<'a>, Reason>]) -> Self {
        let mut all_bits = Uint::ZERO;
        for Equation { u, v, claim } in equations.iter().flatten() {
            all_bits.0 = std::array::from_fn(|i| all_bits.0[i] | u.0[i] | v.0[i] | claim.r.0[i]);
        }
        let width = all_bits.bits().div_ceil(64);
        let mask = Uint(std::array::from_fn(|i| if i < width { u64::MAX } else { 0 }));

        let mut limbs = vec![0; 3 * width * equations.len() + Uint::LIMBS];
        let mut hints = Vec::new();
        for (index, equation) in equations.iter().enumerate() {
            let Ok(Equation { u, v, claim }) = equation else { continue };
            for (place, number) in (3 * index..).zip([u, v, &claim.r]) {
                limbs[place * width..][..Uint::LIMBS].copy_from_slice(&number.0);
            }
            if claim.hint.is_given() {
                hints.resize(index, Hint::default());
                hints.push(claim.hint);
            }
        }
        Self { width, mask, limbs, hints }
    }

    #[inline(always)]
    fn number(&self, place: usize) -> Uint {
        let limbs = &self.limbs[place * self.width..][..Uint::LIMBS];
        Uint(std::array::from_fn(|i| limbs[i] & self.mask.0[i]))
    }

    #[inline(always)]
    pub fn u(&self, index: usize) -> Uint {
        self.number(3 * index)
    }

    #[inline(always)]
    pub fn v(&self, index: usize) -> Uint {
        self.number(3 * index + 1)
    }

    #[inline(always)]
    pub fn claim(&self, index: usize) -> Claim<'a> {
        let hint = self.hints.get(index).copied().unwrap_or_default();
        Claim { r: self.number(3 * index + 2), hint }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equations_of_every_width_come_back_whole() {
        for bits in [0, 1, 64, 65, 256, 257, 571] {
            let long = Uint::power_of_two(bits) - Uint::ONE;
            let equation = |[u, v, r]: [Uint; 3], recid| {
                Ok(Equation { u, v, claim: Claim { r, hint: Hint { recid, point: None } } })
            };
            for place in 0..3 {
                let mut numbers = [Uint::ZERO; 3];
                numbers[place] = long;
                let (plain, hinted) = (equation(numbers, None), equation(numbers, Some(1)));
                let given = [plain, Err(Reason::Range), hinted, plain, hinted, plain];
                let stored = Equations::new(&given);
                for index in [0, 2, 3, 4, 5] {
                    let (u, v, claim) = (stored.u(index), stored.v(index), stored.claim(index));
                    let (found, expected) = (Equation { u, v, claim }, given[index].unwrap());
                    assert_eq!(format!("{found:?}"), format!("{expected:?}"));
                }
            }
        }
    }
}
