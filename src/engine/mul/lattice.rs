//! Writes a scalar k as k₀ + k₁·λ (mod n) with halves of about √n, where λ is what an endomorphism
//! multiplies by. The pairs that stand for 0 form a lattice, and (k, 0) is moved by the lattice
//! point nearest to it (Babai 1986).

use num_bigint::{BigInt, Sign};

use crate::engine::arch::product::{Multiplier, Portable};
use crate::engine::field::Uint;

/// For scalars of under N limbs.
pub struct Lattice<const N: usize> {
    /// In two's complement.
    basis: [[Uint; 2]; 2],
    /// The coordinates of (1, 0) in that basis, as fractions of N limbs, and whether each is negative.
    unit: [(Uint, bool); 2],
}

impl<const N: usize> Lattice<N> {
    /// Needs short vectors, with a positive determinant.
    pub fn new(basis: [[BigInt; 2]; 2]) -> Self {
        let [[a, b], [c, d]] = &basis;
        let determinant = a * d - b * c;
        let fraction = |x: BigInt| {
            let size = (x.magnitude() << (64 * N)) / determinant.magnitude();
            (Uint::from(&size), x.sign() == Sign::Minus)
        };
        let wrap = |x: BigInt| negate_if(x.sign() == Sign::Minus, Uint::from(x.magnitude()));
        Self { unit: [d.clone(), -b].map(fraction), basis: basis.map(|vector| vector.map(wrap)) }
    }

    /// k₀ and k₁, in two's complement.
    pub fn reduce(&self, k: &Uint) -> [Uint; 2] {
        let product = |a: &Uint, b: &Uint| {
            Portable.mul::<N>(&a.low(), &b.low()).map(|half| Uint::from_limbs(&half))
        };
        let mut pair = [*k, Uint::ZERO];
        for ((fraction, is_negative), vector) in self.unit.iter().zip(&self.basis) {
            let [below, whole] = product(k, fraction);
            let nearest = negate_if(*is_negative, whole + Uint::new(below.0[N - 1] >> 63));
            pair = [0, 1].map(|i| pair[i] - product(&nearest, &vector[i])[0]);
        }
        // Only the lowest N limbs are right.
        for Uint(limbs) in &mut pair {
            let sign = (limbs[N - 1] as i64 >> 63) as u64;
            limbs[N..].fill(sign);
        }
        pair
    }
}

fn negate_if(negate: bool, x: Uint) -> Uint {
    if negate { Uint::ZERO - x } else { x }
}
