//! y² = x³ + a·x + b over GF(p), for a curve of prime order and p ≡ 3 (mod 4).

use num_bigint::BigInt;

use super::ecdsa::{Affine, Weierstrass};
use super::group::{Group, residue};

pub struct PrimeCurve {
    pub p: BigInt,
    pub a: BigInt,
    pub b: BigInt,
}

impl PrimeCurve {
    fn reduce(&self, value: BigInt) -> BigInt {
        residue(value, &self.p)
    }

    fn right_side(&self, x: &BigInt) -> BigInt {
        self.reduce(x * x * x + &self.a * x + &self.b)
    }
}

impl Group for PrimeCurve {
    /// (X : Y : Z) stands for (X/Z, Y/Z).
    type Point = [BigInt; 3];

    fn neutral(&self) -> Self::Point {
        [0, 1, 0].map(BigInt::from)
    }

    /// The complete addition law of Bosma and Lenstra.
    fn add(&self, [x1, y1, z1]: &Self::Point, [x2, y2, z2]: &Self::Point) -> Self::Point {
        let (a, b3) = (&self.a, &self.b * 3);
        let (xx, yy, zz) = (x1 * x2, y1 * y2, z1 * z2);
        let (xy, xz, yz) = (x1 * y2 + x2 * y1, x1 * z2 + x2 * z1, y1 * z2 + y2 * z1);
        let azz = a * &zz;
        let shift = a * &xz + &b3 * zz;
        let (sum, difference) = (&yy + &shift, yy - shift);
        let cross: BigInt = a * (&xx - &azz) + b3 * xz;
        let slope: BigInt = xx * 3 + azz;
        [
            self.reduce(&xy * &difference - &yz * &cross),
            self.reduce(&slope * cross + &sum * difference),
            self.reduce(yz * sum + xy * slope),
        ]
    }

    /// Along the tangent, whose slope is rise/run.
    fn double(&self, [x, y, z]: &Self::Point) -> Self::Point {
        if *z == BigInt::ZERO {
            return self.neutral();
        }
        let (rise, run) = (self.reduce(x * x * 3 + &self.a * z * z), self.reduce(y * z * 2));
        let y_run = y * &run;
        // The old x and the new one, over the denominator run².
        let old_x: BigInt = x * &y_run * 2;
        let new_x: BigInt = &rise * &rise - &old_x * 2;
        [
            self.reduce(&new_x * &run),
            self.reduce(rise * (old_x - new_x) - &y_run * &y_run * 2),
            self.reduce(&run * &run * run),
        ]
    }
}

impl Weierstrass for PrimeCurve {
    fn bytes(&self) -> usize {
        self.p.bits().div_ceil(8) as usize
    }

    fn point(&self, Affine { x, y }: &Affine) -> Option<Self::Point> {
        let is_point = *x < self.p && *y < self.p && self.reduce(y * y) == self.right_side(x);
        is_point.then(|| [x.clone(), y.clone(), 1.into()])
    }

    fn affine(&self, [x, y, z]: &Self::Point) -> Option<Affine> {
        let inverse = z.modinv(&self.p)?;
        Some(Affine { x: self.reduce(x * &inverse), y: self.reduce(y * &inverse) })
    }

    fn y(&self, x: &BigInt, y_bit: bool) -> BigInt {
        let root = self.right_side(x).modpow(&((&self.p + 1) / 4), &self.p);
        if root.bit(0) == y_bit { root } else { &self.p - root }
    }

    fn y_bit(&self, affine: &Affine) -> bool {
        affine.y.bit(0)
    }

    fn has_cofactor(&self) -> bool {
        false
    }
}
