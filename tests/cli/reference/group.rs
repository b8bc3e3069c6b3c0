//! What the three kinds of curve have in common.

use num_bigint::{BigInt, Sign};

pub trait Group {
    type Point: Clone;

    fn neutral(&self) -> Self::Point;

    /// Right for any two points, equal or opposite ones too.
    fn add(&self, p: &Self::Point, q: &Self::Point) -> Self::Point;

    fn double(&self, p: &Self::Point) -> Self::Point;

    /// u·P + v·Q, by doubling and adding.
    fn combine(&self, u: &BigInt, p: &Self::Point, v: &BigInt, q: &Self::Point) -> Self::Point {
        let both = self.add(p, q);
        let mut sum = self.neutral();
        for position in (0..u.bits().max(v.bits())).rev() {
            sum = self.double(&sum);
            sum = match (u.bit(position), v.bit(position)) {
                (false, false) => sum,
                (true, false) => self.add(&sum, p),
                (false, true) => self.add(&sum, q),
                (true, true) => self.add(&sum, &both),
            };
        }
        sum
    }

    fn multiply(&self, k: &BigInt, p: &Self::Point) -> Self::Point {
        self.combine(k, p, &BigInt::ZERO, p)
    }
}

pub fn from_hex(digits: &str) -> BigInt {
    BigInt::parse_bytes(digits.as_bytes(), 16).unwrap()
}

pub fn big_endian(bytes: &[u8]) -> BigInt {
    BigInt::from_bytes_be(Sign::Plus, bytes)
}

/// From 0 to `modulus` − 1, where `%` keeps the sign of `value`.
pub fn residue(value: BigInt, modulus: &BigInt) -> BigInt {
    let remainder = value % modulus;
    if remainder.sign() == Sign::Minus { remainder + modulus } else { remainder }
}
