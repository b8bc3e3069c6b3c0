//! τ-adic expansions on Koblitz curves (Solinas 2000), where τ² = μτ − 2.
//!
//! The digits are the odd integers, as in base 2, so both radices share their tables. An expansion
//! equals the scalar only modulo δ = (τ^m − 1)/(τ − 1), which kills just the points of order n.

use num_bigint::{BigInt, BigUint};

use super::lattice::Lattice;
use super::recode::{Digit, centered};
use crate::engine::field::Uint;

/// How many digits are read from the low words before the long numbers are updated.
const STRIDE: usize = 32;
/// The low bits that decide those digits, for any width up to 16.
const LOW_BITS: usize = STRIDE + 16;

pub struct Tau {
    mu: i64,
    m: usize,
    /// λ, with τ(P) = λ·P for P of order n: it makes δ vanish modulo n.
    pub eigenvalue: Uint,
    /// The multiples of δ.
    lattice: Lattice<{ Uint::LIMBS }>,
}

impl Tau {
    /// For the curve over GF(2^m) whose large subgroup has order n, the norm of δ.
    pub fn new(mu: i64, m: usize, n: &Uint) -> Self {
        let times_tau = |[r0, r1]: &[BigInt; 2]| [-2 * r1, r0 + mu * r1];
        let delta = (0..m).fold(<[BigInt; 2]>::default(), |sum, _| {
            let [r0, r1] = times_tau(&sum);
            [r0 + 1, r1]
        });
        let modulus = BigInt::from(BigUint::from(*n));
        let inverse = delta[1].modinv(&modulus).expect("δ's coordinates are below n");
        let eigenvalue = (-&delta[0] * inverse % &modulus + &modulus) % &modulus;
        let lattice = Lattice::new([delta.clone(), times_tau(&delta)]);
        Self { mu, m, eigenvalue: Uint::from(eigenvalue.magnitude()), lattice }
    }

    /// About how many positions the expansion of an integer of this many bits has.
    pub fn length(&self, bits: usize) -> usize {
        self.m.clamp(bits, 2 * bits)
    }

    pub fn expand(&self, k: &Uint, width: usize) -> Vec<Digit> {
        let (mu, mut digits) = (self.mu, Vec::with_capacity(self.m / width + 4));
        // τ as an integer modulo 2^width: the even root of its equation.
        let tau = (0..width).fold(0_i64, |t, _| mu.wrapping_mul(t.wrapping_mul(t).wrapping_add(2)));
        let mut position = 0;
        // Takes off a digit if r is odd, and divides by τ.
        let mut step = |[mut r0, r1]: [i64; 2], width: usize| {
            if r0 & 1 == 1 {
                let value = centered(r0.wrapping_add(r1.wrapping_mul(tau)), width);
                digits.push(Digit { position, value: value as i16 });
                r0 -= value;
            }
            position += 1;
            [r1 + mu * (r0 >> 1), -(r0 >> 1)]
        };

        // Split r = r₀ + r₁τ as low + 2^48·high. A stride of steps runs on low alone, and takes 2^48 to
        // 2^48/τ^32, which is small.
        let divide = |[r0, r1]: [i64; 2], _| [r1 + mu * (r0 >> 1), -(r0 >> 1)];
        let [c0, c1] = (0..STRIDE).fold([1 << LOW_BITS, 0], divide);
        let mut r = self.lattice.reduce(k);
        while !r.iter().all(fits_a_word) {
            let low = r.map(|x| x.0[0] as i64 & ((1 << LOW_BITS) - 1));
            let low = (0..STRIDE).fold(low, |low, _| step(low, width));
            let [h0, h1] = r.map(|x| shift_signed(x, LOW_BITS));
            r = [
                Uint::ONE.times(low[0]) + h0.times(c0) - h1.times(2 * c1),
                Uint::ONE.times(low[1]) + h0.times(c1) + h1.times(c0 + mu * c1),
            ];
        }

        // A wide digit could outweigh a tiny remainder and loop forever. Digits ±1 never do.
        let mut r = r.map(|x| x.0[0] as i64);
        while r != [0, 0] {
            let is_tiny = (r[0].abs() | r[1].abs()) >> (width / 2 + 1) == 0;
            r = step(r, if is_tiny { 2 } else { width });
        }
        digits
    }
}

/// Whether −2^60 ≤ x < 2^60, which leaves a word room for a step.
fn fits_a_word(x: &Uint) -> bool {
    (*x + Uint::power_of_two(60)).bits() <= 61
}

/// ⌊x/2^bits⌋, for bits < 64.
fn shift_signed(x: Uint, bits: usize) -> Uint {
    let mut shifted = x >> bits;
    shifted.0[Uint::LIMBS - 1] = (x.0[Uint::LIMBS - 1] as i64 >> bits) as u64;
    shifted
}
