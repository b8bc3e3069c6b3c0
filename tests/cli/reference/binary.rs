//! y² + x·y = x³ + a·x² + b over GF(2^m), for an odd m from 129 to 255.

use std::ops::BitXor;

use num_bigint::BigInt;

use super::ecdsa::{Affine, Weierstrass};
use super::group::Group;

/// The 256 coefficients of a polynomial over GF(2), so `^` adds. It is two machine integers, as a
/// product bit by bit would take too long on a `BigInt`.
#[derive(Clone, Copy, PartialEq)]
pub struct Polynomial {
    high: u128,
    low: u128,
}

const ZERO: Polynomial = Polynomial { high: 0, low: 0 };
const ONE: Polynomial = Polynomial { high: 0, low: 1 };

impl Polynomial {
    fn new(bits: &BigInt) -> Self {
        let (high, low) = (bits >> 128_u32, bits & BigInt::from(u128::MAX));
        Self { high: high.try_into().unwrap(), low: low.try_into().unwrap() }
    }

    fn to_integer(self) -> BigInt {
        (BigInt::from(self.high) << 128) + self.low
    }

    fn coefficient(self, position: u32) -> bool {
        let shifted =
            if position < 128 { self.low >> position } else { self.high >> (position - 128) };
        shifted & 1 == 1
    }

    fn times_t(self) -> Self {
        Self { high: (self.high << 1) | (self.low >> 127), low: self.low << 1 }
    }
}

impl BitXor for Polynomial {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self { high: self.high ^ other.high, low: self.low ^ other.low }
    }
}

pub struct BinaryCurve {
    m: u32,
    modulus: Polynomial,
    a: Polynomial,
    b: Polynomial,
}

impl BinaryCurve {
    pub fn new(modulus: &BigInt, a: &BigInt, b: &BigInt) -> Self {
        let m = modulus.bits() as u32 - 1;
        let [modulus, a, b] = [modulus, a, b].map(Polynomial::new);
        Self { m, modulus, a, b }
    }

    fn mul(&self, left: Polynomial, right: Polynomial) -> Polynomial {
        let mut product = ZERO;
        for position in (0..self.m).rev() {
            product = product.times_t();
            product = product ^ if product.coefficient(self.m) { self.modulus } else { ZERO };
            product = product ^ if right.coefficient(position) { left } else { ZERO };
        }
        product
    }

    fn square(&self, x: Polynomial) -> Polynomial {
        self.mul(x, x)
    }

    /// x^(2^m − 2), which is 1/x, and 0 for 0.
    fn invert(&self, x: Polynomial) -> Polynomial {
        (1..self.m).fold(ONE, |power, _| self.square(self.mul(power, x)))
    }

    /// A root of z² + z = c, if there is one.
    fn half_trace(&self, c: Polynomial) -> Polynomial {
        (0..self.m / 2).fold(c, |sum, _| self.square(self.square(sum)) ^ c)
    }

    fn right_side(&self, x: Polynomial) -> Polynomial {
        self.mul(self.square(x), x ^ self.a) ^ self.b
    }

    /// The sum of (x/z, y/z) and the point at x = other_x/z, on a line of slope λ = rise/run:
    /// x₃ = λ² + λ + x₁ + x₂ + a, and y₃ = λ·(x₁ + x₃) + x₃ + y₁.
    fn third_point(
        &self,
        [x, y, z]: [Polynomial; 3],
        other_x: Polynomial,
        rise: Polynomial,
        run: Polynomial,
    ) -> [Polynomial; 3] {
        let run2 = self.square(run);
        let run3 = self.mul(run2, run);
        // x₃, over the denominator run²·z.
        let x3 = self.mul(self.mul(rise, rise ^ run), z)
            ^ self.mul(run2, x ^ other_x ^ self.mul(self.a, z));
        let scaled_x3 = self.mul(x3, run);
        let y3 = self.mul(rise, self.mul(run2, x) ^ x3) ^ scaled_x3 ^ self.mul(run3, y);
        [scaled_x3, y3, self.mul(run3, z)]
    }

    fn double(&self, [x, y, z]: [Polynomial; 3]) -> [Polynomial; 3] {
        if x == ZERO {
            return self.neutral();
        }
        self.third_point([x, y, z], x, self.square(x) ^ self.mul(y, z), self.mul(x, z))
    }
}

impl Group for BinaryCurve {
    /// (X : Y : Z) stands for (X/Z, Y/Z).
    type Point = [Polynomial; 3];

    fn neutral(&self) -> Self::Point {
        [ZERO, ONE, ZERO]
    }

    fn add(&self, p: &Self::Point, q: &Self::Point) -> Self::Point {
        if p[2] == ZERO || q[2] == ZERO {
            return if p[2] == ZERO { *q } else { *p };
        }
        if p == q {
            return self.double(*p);
        }
        let [x1, y1, z] = p.map(|coordinate| self.mul(coordinate, q[2]));
        let [x2, y2] = [q[0], q[1]].map(|coordinate| self.mul(coordinate, p[2]));
        match (x1 == x2, y1 == y2) {
            (true, true) => self.double(*p),
            (true, false) => self.neutral(),
            (false, _) => self.third_point([x1, y1, z], x2, y1 ^ y2, x1 ^ x2),
        }
    }
}

impl Weierstrass for BinaryCurve {
    fn bytes(&self) -> usize {
        self.m.div_ceil(8) as usize
    }

    fn point(&self, Affine { x, y }: &Affine) -> Option<Self::Point> {
        let is_reduced = x.bits().max(y.bits()) <= u64::from(self.m);
        let [x, y] = [x, y].map(Polynomial::new);
        (is_reduced && self.mul(y, y ^ x) == self.right_side(x)).then_some([x, y, ONE])
    }

    fn affine(&self, &[x, y, z]: &Self::Point) -> Option<Affine> {
        let inverse = (z != ZERO).then(|| self.invert(z))?;
        let [x, y] = [x, y].map(|coordinate| self.mul(coordinate, inverse).to_integer());
        Some(Affine { x, y })
    }

    /// It misses the point of order 2, at x = 0, which is neither a key nor an R.
    fn y(&self, x: &BigInt, y_bit: bool) -> BigInt {
        let x = Polynomial::new(x);
        let root = self.half_trace(self.mul(self.right_side(x), self.square(self.invert(x))));
        let ratio = if root.coefficient(0) == y_bit { root } else { root ^ ONE };
        self.mul(ratio, x).to_integer()
    }

    fn y_bit(&self, Affine { x, y }: &Affine) -> bool {
        self.mul(Polynomial::new(y), self.invert(Polynomial::new(x))).coefficient(0)
    }

    fn has_cofactor(&self) -> bool {
        true
    }
}
