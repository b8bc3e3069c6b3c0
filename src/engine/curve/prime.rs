//! y² = x³ + ax + b over GF(p), for curves of prime order.

use super::chord::{self, Weierstrass, Xy};
use super::secret::{self, Complete};
use super::{Curve, Group, Lanes};
use crate::engine::arch::ops::{self, Op};
use crate::engine::field::{Mask, PrimeField, Ring, Uint, invert_all};

#[derive(Clone, Copy, Debug)]
pub struct PrimeCurve<F> {
    a: F,
    b: F,
    a_is_minus_three: bool,
}

/// (x, y) = (X/Z², Y/Z³), with Z = 0 at infinity.
#[derive(Clone, Copy, Debug)]
pub struct Jacobian<F> {
    x: F,
    y: F,
    z: F,
}

#[inline(always)]
fn triple<R: Ring>(x: R) -> R {
    x.double() + x
}

impl<F: PrimeField> PrimeCurve<F> {
    /// Needs b ≠ 0.
    pub fn new(a: F, b: F) -> Self {
        Self { a, b, a_is_minus_three: a == -triple(F::ONE) }
    }

    fn y_squared(&self, x: F) -> F {
        (x.square() + self.a) * x + self.b
    }

    /// The sum of p and a point (`x`, `y`) with the same Z. Cost: 5M + 2S.
    #[inline(never)]
    fn add_co_z(&self, p: &Jacobian<F>, x: F, y: F) -> Jacobian<F> {
        let (run, rise) = (x - p.x, y - p.y);
        if run.is_zero() {
            return if rise.is_zero() { self.double(p, 1) } else { self.zero() };
        }
        ops::count(Op::PointAdd, 1);
        let (run2, rise2, z) = (run.square(), rise.square(), p.z * run);
        let (run3, x1) = (run2 * run, run2 * p.x);
        let y1 = run3 * p.y;
        let x = rise2 - run3 - x1.double();
        Jacobian { x, y: rise * (x1 - x) - y1, z }
    }
}

impl<F: PrimeField> Group for PrimeCurve<F> {
    type Affine = Xy<F>;
    type Point = Jacobian<F>;

    fn identity(&self) -> Xy<F> {
        Xy::INFINITY
    }

    fn is_identity(&self, p: &Jacobian<F>) -> bool {
        p.z.is_zero()
    }

    fn project(&self, p: &Xy<F>) -> Jacobian<F> {
        Jacobian { x: p.x, y: p.y, z: if p.is_infinity() { F::ZERO } else { F::ONE } }
    }

    fn normalize(&self, points: &[Jacobian<F>]) -> Vec<Xy<F>> {
        let mut inverses: Vec<F> = points.iter().map(|p| p.z).collect();
        invert_all(&mut inverses);
        let scale = |(p, w): (&Jacobian<F>, F)| {
            let w2 = w.square();
            Xy { x: p.x * w2, y: p.y * w * w2 }
        };
        points.iter().zip(inverses).map(scale).collect()
    }

    #[inline(always)]
    fn signed(&self, p: &Xy<F>, negate: bool) -> Xy<F> {
        Xy { x: p.x, y: F::select_ct(Mask::new(negate), &-p.y, &p.y) }
    }

    fn neg(&self, p: &Jacobian<F>) -> Jacobian<F> {
        Jacobian { y: -p.y, ..*p }
    }

    /// Cost: 12M + 4S.
    #[inline(never)]
    fn add(&self, p: &Jacobian<F>, q: &Jacobian<F>) -> Jacobian<F> {
        if p.z.is_zero() || q.z.is_zero() {
            return if p.z.is_zero() { *q } else { *p };
        }
        let (pz2, qz2) = (p.z.square(), q.z.square());
        let (pz3, qz3) = (pz2 * p.z, qz2 * q.z);
        let scaled = Jacobian { x: p.x * qz2, y: p.y * qz3, z: p.z * q.z };
        self.add_co_z(&scaled, q.x * pz2, q.y * pz3)
    }

    /// Cost: 8M + 3S.
    #[inline(never)]
    fn add_affine(&self, p: &Jacobian<F>, q: &Xy<F>) -> Jacobian<F> {
        if p.z.is_zero() || q.is_infinity() {
            return if p.z.is_zero() { self.project(q) } else { *p };
        }
        let (z2, yz) = (p.z.square(), q.y * p.z);
        self.add_co_z(p, q.x * z2, yz * z2)
    }

    /// Cost: 4M + 4S if a = −3, else 4M + 6S.
    #[inline(never)]
    fn double(&self, p: &Jacobian<F>, times: usize) -> Jacobian<F> {
        ops::count(Op::PointDouble, times);
        let Jacobian { mut x, mut y, mut z } = *p;
        for _ in 0..times {
            let (z2, two_y2) = (z.square(), y.square().double());
            z = y.double() * z;
            let rise = if self.a_is_minus_three {
                triple((x - z2) * (x + z2))
            } else {
                triple(x.square()) + self.a * z2.square()
            };
            let (x1, y1) = (x.double() * two_y2, two_y2.square().double());
            x = rise.square() - x1.double();
            y = rise * (x1 - x) - y1;
        }
        Jacobian { x, y, z }
    }

    fn lanes(&self, count: usize) -> Box<dyn Lanes<Xy<F>>> {
        chord::lanes(*self, count)
    }
}

impl<F: PrimeField> Curve for PrimeCurve<F> {
    type F = F;

    fn point(&self, x: F, y: F) -> Option<Xy<F>> {
        (y.square() == self.y_squared(x)).then_some(Xy { x, y })
    }

    fn coordinates(&self, p: &Xy<F>) -> [F; 2] {
        [p.x, p.y]
    }

    fn lift(&self, compressed: &[(F, bool)]) -> Vec<Option<Xy<F>>> {
        let squares: Vec<F> = compressed.iter().map(|&(x, _)| self.y_squared(x)).collect();
        let lift = |((&(x, sign), square), inverse_root): ((&(F, bool), &F), Option<F>)| {
            let y = *square * inverse_root?;
            Some(self.signed(&Xy { x, y }, y.is_odd() != sign))
        };
        compressed.iter().zip(&squares).zip(F::inverse_roots(&squares)).map(lift).collect()
    }

    fn signs(&self, points: &[Xy<F>]) -> Vec<bool> {
        points.iter().map(|p| p.y.is_odd()).collect()
    }

    fn mul_ct(&self, p: &Xy<F>, k: &Uint, bits: usize) -> [F; 2] {
        secret::mul_ct(self, [p.x, p.y, F::ONE], k, bits)
    }
}

impl<F: PrimeField> Weierstrass for PrimeCurve<F> {
    fn a(&self) -> F {
        self.a
    }

    #[inline(always)]
    fn negated_y<R: Ring>(p: &Xy<R>) -> R {
        -p.y
    }

    #[inline(always)]
    fn tangent<R: Ring>(a: R, p: &Xy<R>) -> [R; 2] {
        [triple(p.x.square()) + a, p.y.double()]
    }

    #[inline(always)]
    fn sum<R: Ring>(_: R, slope: R, p: &Xy<R>, x: R) -> Xy<R> {
        let x = (slope.square() - p.x - x).tidy();
        Xy { x, y: slope * (p.x - x) - p.y }
    }

    #[inline(always)]
    fn doubles_to_infinity(p: &Xy<F>) -> bool {
        p.y.is_zero()
    }

    fn has_x(&self, p: &Jacobian<F>, x: F) -> bool {
        !p.z.is_zero() && p.x == x * p.z.square()
    }

    /// The subgroup is the whole curve.
    fn keep_subgroup(&self, _: &mut [Option<Xy<F>>]) {}
}

impl<F: PrimeField> Complete<F> for PrimeCurve<F> {
    const NEUTRAL: [F; 3] = [F::ZERO, F::ONE, F::ZERO];

    /// Bosma and Lenstra's law, as arranged by Renes, Costello and Batina (2016, §3.1). It has no
    /// exception on a curve of odd order. Cost: 17M.
    fn add_ct(&self, &[x1, y1, z1]: &[F; 3], &[x2, y2, z2]: &[F; 3]) -> [F; 3] {
        let (a, b3) = (self.a, triple(self.b));
        let (xx, yy, zz) = (x1 * x2, y1 * y2, z1 * z2);
        let xy = (x1 + y1) * (x2 + y2) - xx - yy;
        let xz = (x1 + z1) * (x2 + z2) - xx - zz;
        let yz = (y1 + z1) * (y2 + z2) - yy - zz;
        let (azz, offset) = (a * zz, a * xz + b3 * zz);
        let (minus, plus) = (yy - offset, yy + offset);
        let (u, v) = (triple(xx) + azz, a * (xx - azz) + b3 * xz);
        [xy * minus - yz * v, minus * plus + u * v, yz * plus + xy * u]
    }
}
