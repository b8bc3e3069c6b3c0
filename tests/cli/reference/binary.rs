//! y² + x·y = x³ + a·x² + b over GF(2^m), for an odd m from 129 to 251.

use std::ops::BitXor;

use num_bigint::BigInt;

use super::ecdsa::{Affine, Weierstrass};
use super::group::Group;

/// The 256 coefficients of a polynomial over GF(2), so `^` adds. It is two machine integers, as a
/// `BigInt` has no carry-less product.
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

    fn is_odd(self) -> bool {
        self.low & 1 == 1
    }

    fn length(self) -> u32 {
        if self.high == 0 {
            128 - self.low.leading_zeros()
        } else {
            256 - self.high.leading_zeros()
        }
    }

    /// The four coefficients from this position up. They must lie in one half.
    #[inline]
    fn digit(self, position: u32) -> usize {
        let half = if position < 128 { self.low } else { self.high };
        (half >> (position % 128)) as usize & 15
    }

    #[inline]
    fn shifted(self, places: u32) -> Self {
        Self { high: (self.high << places) | (self.low >> (128 - places)), low: self.low << places }
    }

    /// The product with each digit.
    fn multiples(self) -> [Self; 16] {
        let mut multiples = [ZERO; 16];
        for half in 0..8 {
            multiples[2 * half] = multiples[half].shifted(1);
            multiples[2 * half + 1] = multiples[2 * half] ^ self;
        }
        multiples
    }
}

impl BitXor for Polynomial {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self { high: self.high ^ other.high, low: self.low ^ other.low }
    }
}

pub struct BinaryCurve {
    m: u32,
    /// At index i, the multiple of the modulus whose coefficients from t^m up are the bits of i.
    reducers: [Polynomial; 16],
    a: Polynomial,
    b: Polynomial,
}

impl BinaryCurve {
    pub fn new(modulus: &BigInt, a: &BigInt, b: &BigInt) -> Self {
        let m = modulus.bits() as u32 - 1;
        let [modulus, a, b] = [modulus, a, b].map(Polynomial::new);
        // The modulus has no other term near t^m, so its multiples are in that order.
        Self { m, reducers: modulus.multiples(), a, b }
    }

    /// By Horner's rule, a digit of `right` at a time.
    fn mul(&self, left: Polynomial, right: Polynomial) -> Polynomial {
        let multiples = left.multiples();
        let mut product = ZERO;
        for place in (0..right.length().div_ceil(4)).rev() {
            product = product.shifted(4) ^ multiples[right.digit(4 * place)];
            product = product ^ self.reducers[product.digit(self.m)];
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
            ^ self.mul(run2, x ^ other_x ^ self.mul(z, self.a));
        let scaled_x3 = self.mul(x3, run);
        let y3 = self.mul(rise, self.mul(run2, x) ^ x3) ^ scaled_x3 ^ self.mul(run3, y);
        [scaled_x3, y3, self.mul(run3, z)]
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
        let [x1, y1, z] = p.map(|coordinate| self.mul(coordinate, q[2]));
        let [x2, y2] = [q[0], q[1]].map(|coordinate| self.mul(coordinate, p[2]));
        match (x1 == x2, y1 == y2) {
            (true, true) => self.double(p),
            (true, false) => self.neutral(),
            (false, _) => self.third_point([x1, y1, z], x2, y1 ^ y2, x1 ^ x2),
        }
    }

    fn double(&self, &[x, y, z]: &Self::Point) -> Self::Point {
        if x == ZERO {
            return self.neutral();
        }
        self.third_point([x, y, z], x, self.square(x) ^ self.mul(y, z), self.mul(x, z))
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
        let ratio = if root.is_odd() == y_bit { root } else { root ^ ONE };
        self.mul(ratio, x).to_integer()
    }

    fn y_bit(&self, Affine { x, y }: &Affine) -> bool {
        self.mul(Polynomial::new(y), self.invert(Polynomial::new(x))).is_odd()
    }

    fn has_cofactor(&self) -> bool {
        true
    }
}
