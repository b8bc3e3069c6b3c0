//! Square roots modulo any odd prime: Tonelli–Shanks, with the discrete logarithm read from tables.
//!
//! Write p − 1 = 2^s·q with q odd, and let g have order 2^s. For y = x^((q−1)/2), the value
//! t = x·y² lies in ⟨g⟩. Find e with t·gᵉ = 1. Then x is a square exactly when e is even, and
//! y·g^(e/2) is the inverse of a root.
//!
//! e is found w bits at a time. On P-224, where s = 96, that costs 88S + 78M with w = 8, against
//! some 2,300S for the bit-by-bit search.

use std::hash::Hash;

use foldhash::HashMap;

use super::power::Powers;
use super::{Field, Uint};
use crate::engine::collect::CollectVec;

pub struct Roots<F> {
    /// (q − 1)/2.
    exponent: Uint,
    /// w, a divisor of s.
    width: usize,
    /// `powers[i][d]` = g^(d·2^(w·i)).
    powers: Vec<Vec<F>>,
    /// Maps each 2^w-th root of unity to the column of its inverse in the last row of `powers`.
    digits: HashMap<F, usize>,
}

impl<F: Field + Hash> Roots<F> {
    pub fn new(root_of_unity: &Uint) -> Self {
        let s = (1..).find(|&i| F::SIZE.bit(i)).expect("p > 1");
        let width = (1..=8).rfind(|w| s % w == 0).expect("1 divides s");
        let size = 1 << width;

        let mut base = F::from_uint(root_of_unity).expect("a reduced constant");
        let mut powers = Vec::new();
        for _ in 0..s / width {
            let row: Vec<F> =
                std::iter::successors(Some(F::ONE), |&x| Some(x * base)).take(size).collect_vec();
            base = row[size - 1] * base;
            powers.push(row);
        }
        let last = &powers[powers.len() - 1];
        let digits = (0..size).map(|d| (last[(size - d) % size], d)).collect();
        Self { exponent: F::SIZE >> (s + 1), width, powers, digits }
    }

    pub fn inverse_roots(&self, values: &[F]) -> Vec<Option<F>> {
        let powers = F::with_packer(Powers { bases: values, exponent: &self.exponent });
        let mut scratch = (Vec::new(), Vec::new());
        values.iter().zip(powers).map(|(&x, y)| self.correct(x, y, &mut scratch)).collect_vec()
    }

    /// Takes y = x^((q−1)/2) to y·g^(e/2).
    #[inline(never)]
    fn correct(&self, x: F, y: F, (ladder, e): &mut (Vec<F>, Vec<usize>)) -> Option<F> {
        let t = x * y.square();
        if t == F::ONE || x.is_zero() {
            return Some(y);
        }
        // ladder[i] = t^(2^(w·i)). The top rung depends on e's lowest digit alone, the next on two.
        ladder.clear();
        ladder.push(t);
        for i in 1..self.powers.len() {
            ladder.push((0..self.width).fold(ladder[i - 1], |t, _| t.square()));
        }
        e.clear();
        for (i, &rung) in ladder.iter().enumerate().rev() {
            let known = e.iter().zip(&self.powers[i..]);
            e.push(self.digits[&known.fold(rung, |t, (&digit, row)| t * row[digit])]);
            if e[0] % 2 == 1 {
                return None;
            }
        }
        e.push(0);
        let halved = e.windows(2).map(|pair| (pair[0] | (pair[1] & 1) << self.width) / 2);
        Some(halved.zip(&self.powers).fold(y, |y, (digit, row)| y * row[digit]))
    }
}
