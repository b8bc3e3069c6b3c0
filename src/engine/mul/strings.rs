//! Coefficients drawn as digit strings of a fixed weight (Cheon and Lee 2015, §3).
//!
//! A string has `length` positions, of which `weight` hold a digit, any two at least `gap` apart.
//! Up to [`Strings::longest`], different strings are different non-zero numbers modulo n.

use num_bigint::BigUint;
use rand_chacha::rand_core::Rng;

use super::recode::{Base, Digit, DigitSet};
use crate::engine::field::Uint;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strings {
    pub digits: DigitSet,
    pub length: usize,
    pub weight: usize,
}

impl Strings {
    /// The greatest length at which all strings are distinct modulo n (Theorems 1 and 3).
    pub fn longest(digits: DigitSet, n: &Uint) -> usize {
        let w = digits.gap();
        match digits.base {
            // The largest m with C·2^m ≤ n, where C is the range of the digits and 0.
            Base::Two => {
                let range = (2 * digits.row_len - 1) << usize::from(digits.signed);
                ((BigUint::from(*n) / range).bits() as usize).saturating_sub(1)
            }
            Base::Tau => {
                let bound = log2(&(*n).into()) - 2.0 * ((w as f64 / 2.0).exp2() + 1.0).log2();
                (bound - (w - 1) as f64 - 1e-9) as usize
            }
        }
    }

    /// The lightest strings of this length that number at least 2^`bits`, or else the most numerous.
    pub fn lightest(digits: DigitSet, length: usize, bits: usize) -> Self {
        let mut best = Self { digits, length, weight: 1 };
        while best.bits() < bits {
            let heavier = Self { weight: best.weight + 1, ..best };
            if heavier.count() <= best.count() {
                break;
            }
            best = heavier;
        }
        best
    }

    /// The places left to choose the digits' from, once the gaps are set aside.
    fn places(&self) -> usize {
        self.length.saturating_sub((self.digits.gap() - 1) * (self.weight - 1))
    }

    /// Theorems 2 and 4.
    pub fn count(&self) -> BigUint {
        let choose =
            |product: BigUint, i: usize| product * self.places().saturating_sub(i) / (i + 1);
        (0..self.weight).fold(BigUint::from(1_u8), choose)
            * BigUint::from(self.digits.size()).pow(self.weight as u32)
    }

    /// ⌊log₂⌋ of the count.
    pub fn bits(&self) -> usize {
        (self.count().bits() as usize).saturating_sub(1)
    }

    /// Uniformly (Algorithms 1 and 3). The count must not be zero.
    pub fn draw(&self, rng: &mut impl Rng) -> Vec<Digit> {
        // Floyd's sampling: a place that is taken already yields to the highest one.
        let (places, gap, mut taken) = (self.places(), self.digits.gap(), Uint::ZERO);
        for highest in places - self.weight..places {
            let place = below(rng, highest + 1);
            let place = if taken.bit(place) { highest } else { place };
            taken.0[place / 64] |= 1 << (place % 64);
        }
        let mut digits = Vec::with_capacity(self.weight);
        for (i, mut word) in taken.0.into_iter().enumerate() {
            while word != 0 {
                let position = 64 * i + word.trailing_zeros() as usize + digits.len() * (gap - 1);
                let value = self.digits.nth(below(rng, self.digits.size()));
                digits.push(Digit { position: position as u16, value });
                word &= word - 1;
            }
        }
        digits
    }
}

fn below(rng: &mut impl Rng, bound: usize) -> usize {
    loop {
        // A multiplication scales the word, and the few words that would bias it are drawn again.
        let scaled = u64::from(rng.next_u32()) * bound as u64;
        if scaled as u32 >= bound as u32
            || scaled as u32 >= (bound as u32).wrapping_neg() % bound as u32
        {
            return (scaled >> 32) as usize;
        }
    }
}

pub fn log2(x: &BigUint) -> f64 {
    let shift = x.bits().saturating_sub(53);
    ((x >> shift).iter_u64_digits().next().unwrap_or(0) as f64).log2() + shift as f64
}
