//! Square roots modulo any odd prime: Tonelli–Shanks, with the discrete logarithm read from tables.
//!
//! Write p − 1 = 2^s·q with q odd, and let g have order 2^s. For y = x^((q−1)/2), the value
//! t = x·y² lies in ⟨g⟩. Find e with t·gᵉ = 1. Then x is a square exactly when e is even, and
//! y·g^(e/2) is the inverse of a root.
//!
//! e is found w bits at a time. On P-224, where s = 96, that costs 88S + 78M with w = 8, against
//! some 2,300S for the bit-by-bit search.

use foldhash::HashMap;

use super::power::{Chain, powers};
use super::{Field, Uint};
use crate::engine::collect::CollectVec;

pub struct Roots<F> {
    /// The chains for the exponents (q − 1)/2 and (q + 1)/2.
    chains: [Chain; 2],
    /// w, a divisor of s.
    width: usize,
    /// `powers[i][d]` = g^(d·2^(w·i)).
    powers: Vec<Vec<F>>,
    /// Maps each 2^w-th root of unity, by its glimpse, to the column of its inverse in the last row
    /// of `powers`.
    digits: HashMap<u64, usize>,
}

impl<F: Field> Roots<F> {
    pub fn new(root_of_unity: &Uint) -> Self {
        let s = (1..).find(|&i| F::SIZE.bit(i)).expect("p > 1");
        let width = (1..=8).rfind(|w| s % w == 0).expect("1 divides s");
        let size = 1 << width;

        let mut base = F::from_uint(root_of_unity).expect("a reduced constant");
        let mut powers = Vec::new();
        for _ in 0..s / width {
            let (mut row, mut power) = (Vec::new(), F::ONE);
            for _ in 0..size {
                row.push(power);
                power = power * base;
            }
            base = power;
            powers.push(row);
        }
        let last = &powers[powers.len() - 1];
        let mut digits = HashMap::default();
        for d in 0..size {
            let rival = digits.insert(last[(size - d) % size].glimpse(), d);
            assert!(rival.is_none(), "one word tells the roots of unity apart");
        }
        let exponent = F::SIZE >> (s + 1);
        let chains = [Chain::new(&exponent), Chain::new(&(exponent + Uint::ONE))];
        Self { chains, width, powers, digits }
    }

    pub fn inverse_roots(&self, values: &[F]) -> Vec<Option<F>> {
        let powers = powers(values, &self.chains[0]);
        let mut scratch = (Vec::new(), Vec::new());
        values.iter().zip(powers).map(|(&x, y)| self.correct(x, y, &mut scratch)).collect_vec()
    }

    pub fn roots(&self, values: &[F]) -> Vec<Option<F>> {
        if const { F::SIZE.word_at(0) % 4 == 1 } {
            let inverses = values.iter().zip(self.inverse_roots(values));
            return inverses.map(|(&x, inverse)| Some(x * inverse?)).collect_vec();
        }
        // With p ≡ 3 mod 4 a root can only be ±x^((p+1)/4), and that exponent has the shorter chain.
        let powers = powers(values, &self.chains[1]);
        values.iter().zip(powers).map(|(&x, y)| (y.square() == x).then_some(y)).collect_vec()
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
            let mut rung = ladder[i - 1];
            for _ in 0..self.width {
                rung = rung.square();
            }
            ladder.push(rung);
        }
        e.clear();
        for (i, &rung) in ladder.iter().enumerate().rev() {
            e.push(self.digits[&times_powers(rung, e, &self.powers[i..]).glimpse()]);
            if e[0] % 2 == 1 {
                return None;
            }
        }
        for i in 0..e.len() {
            let next_bit = e.get(i + 1).map_or(0, |next| next & 1);
            e[i] = (e[i] | next_bit << self.width) / 2;
        }
        Some(times_powers(y, e, &self.powers))
    }
}

/// x, times the entry that each digit names in its row.
#[inline(never)]
fn times_powers<F: Field>(mut x: F, digits: &[usize], rows: &[Vec<F>]) -> F {
    for (&digit, row) in digits.iter().zip(rows) {
        x = x * row[digit];
    }
    x
}
