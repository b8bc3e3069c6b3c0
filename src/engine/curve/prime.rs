//! y² = x³ + ax + b over GF(p), for curves of prime order.

use super::chord::{self, Weierstrass, Xy};
use super::secret::{self, Complete};
use super::symbolic::{Fraction, Ratio};
use super::{Costs, Curve, CurveEquation, Group, Image, Lanes, Rotation, Symbolic};
use crate::engine::arch::ops::{self, Op};
use crate::engine::collect::{CollectVec, MapVec};
use crate::engine::field::{Called, Mask, PrimeField, Ring, Secrecy, Uint, invert_all};

#[derive(Clone, Copy, Debug)]
pub struct PrimeCurve<F> {
    a: F,
    b: F,
    shape: ShapeOfA,
}

/// The values of a that save products.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ShapeOfA {
    MinusThree,
    Zero,
    Any,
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
        let shape = match a {
            _ if a == (-triple(Called(F::ONE))).0 => ShapeOfA::MinusThree,
            _ if a.is_zero() => ShapeOfA::Zero,
            _ => ShapeOfA::Any,
        };
        Self { a, b, shape }
    }

    #[inline(never)]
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

    /// There is a cube root of 1 if p ≡ 1 mod 3. Longer scalars are not split.
    const MAY_ROTATE: bool = F::SIZE.remainder(3) == 1 && F::BITS <= 256;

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
        let mut inverses: Vec<F> = points.map_vec(|p| p.z);
        invert_all(&mut inverses);
        let mut affine = Vec::with_capacity(points.len());
        for (p, &w) in points.iter().zip(&inverses) {
            let w2 = w.square();
            affine.push(Xy { x: p.x * w2, y: p.y * w * w2 });
        }
        affine
    }

    #[inline]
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

    /// Cost: 4M + 4S each, or 3M + 4S if a = 0. For any other a than −3, a·Z⁴ is carried along, and costs 2S to start.
    #[inline(never)]
    fn double(&self, p: &Jacobian<F>, times: usize) -> Jacobian<F> {
        ops::count(Op::PointDouble, times);
        let Jacobian { mut x, mut y, mut z } = *p;
        // a·Z⁴ is the product of these, which is put off in case no doubling needs it.
        let mut factors =
            [self.a, if self.shape == ShapeOfA::Any { z.square().square() } else { z }];
        for _ in 0..times {
            let two_y2 = y.square().double();
            let rise = if self.shape == ShapeOfA::MinusThree {
                let z2 = z.square();
                triple((x - z2) * (x + z2))
            } else if self.shape == ShapeOfA::Zero {
                triple(x.square())
            } else {
                factors[0] = factors[0] * factors[1];
                triple(x.square()) + factors[0]
            };
            z = y.double() * z;
            let (x1, y1) = (x.double() * two_y2, two_y2.square().double());
            x = rise.square() - x1.double();
            y = rise * (x1 - x) - y1;
            if self.shape == ShapeOfA::Any {
                factors[1] = y1.double();
            }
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
        let squares: Vec<F> = compressed.map_vec(|&(x, _)| self.y_squared(x));
        let point = |(&(x, sign), root): (&(F, bool), Option<F>)| {
            root.map(|y| self.signed(&Xy { x, y }, y.is_odd() != sign))
        };
        compressed.iter().zip(F::roots(&squares)).map(point).collect_vec()
    }

    fn signs(&self, points: &[Xy<F>]) -> Vec<bool> {
        points.map_vec(|p| p.y.is_odd())
    }

    fn costs(&self) -> Costs {
        Costs::of_prime_curve::<F>()
    }

    /// β = (√−3 − 1)/2.
    #[inline(never)]
    fn rotation(&self) -> Option<Rotation<Xy<F>>> {
        let one = Called(F::ONE);
        let minus_three = (self.shape == ShapeOfA::Zero).then(|| -triple(one))?;
        let root = Called(F::roots(&[minus_three.0])[0]?);
        let Called(beta) = (root - one) * Called(one.double().0.invert());
        Some(Rotation {
            beta: beta.to_uint(),
            apply: Box::new(move |p| Xy { x: beta * p.x, y: p.y }),
        })
    }

    fn mul_ct(&self, p: &Xy<F>, k: &Uint, bits: usize) -> [F; 2] {
        secret::sum_ct(self, &[(k, [p.x, p.y])], bits, &[])
    }

    #[inline(always)]
    fn select_ct(mask: Mask, yes: &Xy<F>, no: &Xy<F>) -> Xy<F> {
        Xy::select_ct(mask, yes, no)
    }

    fn lanes_ct(&self, count: usize) -> Box<dyn Lanes<Xy<F>>> {
        chord::affine_lanes(*self, count, Secrecy::Secret)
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
        [(triple(p.x.square()) + a).tidy(), p.y.double().trim()]
    }

    #[inline(always)]
    fn x_of_sum<R: Ring>(_: &R, slope: &R, x: R, run: R) -> R {
        slope.square_less(&(x.double() + run))
    }

    #[inline(always)]
    fn y_of_sum<R: Ring>(slope: &R, gap: &R, _: &R, y: &R) -> R {
        slope.times_less(gap, y)
    }

    #[inline(never)]
    fn has_x(&self, p: &Jacobian<F>, x: F) -> bool {
        !p.z.is_zero() && p.x == x * p.z.square()
    }

    /// The subgroup is the whole curve.
    fn keep_subgroup(&self, _: &mut [Option<Xy<F>>]) {}
}

impl<F: PrimeField> Symbolic for PrimeCurve<F> {
    type Twist = Self;

    fn equation(&self) -> CurveEquation<F> {
        CurveEquation::Weierstrass { a1: F::ZERO, a2: F::ZERO, a4: self.a, a6: self.b }
    }

    fn admits(&self, known: &[F]) -> Vec<bool> {
        known.map_vec(|&x| self.y_squared(x).is_square())
    }

    /// With f = y², the map (X, Y) ↦ (X·f, Y·y·f) takes the point to (x·f, f²).
    fn twists(&self, known: &[F]) -> Vec<(Self, Xy<F>)> {
        let mut twists = Vec::with_capacity(known.len());
        for &x in known {
            let (a, b, f) = (Called(self.a), Called(self.b), Called(self.y_squared(x)));
            let f2 = f.square();
            let (Called(a), Called(b), Called(x)) = (a * f2, b * f2 * f, Called(x) * f);
            twists.push((Self::new(a, b), Xy { x, y: f2.0 }));
        }
        twists
    }

    #[inline(never)]
    fn untwist(&self, known: F, p: &Xy<F>) -> Fraction<F> {
        let f = Called(if p.is_infinity() { F::ZERO } else { self.y_squared(known) });
        (Image { known: (Called(p.x) * f).0, scale: p.y, shift: F::ZERO }, f.square().0)
    }

    /// The additive form (Karati 2014, §5.2.1), which holds at x = 0 too. Cost: 8M + 2S.
    fn ladder_add(&self, [x1, z1]: Ratio<F>, [x2, z2]: Ratio<F>, difference: F) -> Ratio<F> {
        let (u, v, zz) = (x1 * z2, x2 * z1, z1 * z2);
        let z = (u - v).square();
        let half_sum = (u + v) * (x1 * x2 + self.a * zz) + self.b.double() * zz.square();
        [half_sum.double() - difference * z, z]
    }

    /// Cost: 6M + 3S.
    fn ladder_double(&self, [x, z]: Ratio<F>) -> Ratio<F> {
        let (x2, z2, two_xz) = (x.square(), z.square(), x.double() * z);
        let (az2, four_bz2) = (self.a * z2, self.b.double().double() * z2);
        [(x2 - az2).square() - two_xz * four_bz2, two_xz.double() * (x2 + az2) + four_bz2 * z2]
    }

    /// 2·y·y₁ = (x·x₁ + a)(x + x₁) + 2b − x₂(x − x₁)² (Okeya and Sakurai 2001).
    #[inline(never)]
    fn recover(&self, x: F, [[x1, z1], [x2, z2]]: [Ratio<F>; 2]) -> Fraction<F> {
        let [a, b, f, x, x1, z1, x2, z2] =
            [self.a, self.b, self.y_squared(x), x, x1, z1, x2, z2].map(Called);
        let (xz, common) = (x * z1, f.double() * z1 * z2);
        let sum = (x * x1 + a * z1) * (xz + x1) + b.double() * z1.square();
        let Called(scale) = sum * z2 - x2 * (xz - x1).square();
        (Image { known: (x1 * common).0, scale, shift: F::ZERO }, (z1 * common).0)
    }
}

impl<F: PrimeField> Complete<F> for PrimeCurve<F> {
    const NEUTRAL: [F; 3] = [F::ZERO, F::ONE, F::ZERO];

    /// Bosma and Lenstra's law, as arranged by Renes, Costello and Batina (2016, §3.1). It has no
    /// exception on a curve of odd order. Cost: 17M, or 14M if a is −3 or 0.
    fn add_ct(&self, &[x1, y1, z1]: &[F; 3], &[x2, y2, z2]: &[F; 3]) -> [F; 3] {
        let times_a = |x: F| match self.shape {
            ShapeOfA::MinusThree => -triple(x),
            ShapeOfA::Zero => F::ZERO,
            ShapeOfA::Any => self.a * x,
        };
        let b3 = triple(self.b);
        let (xx, yy, zz) = (x1 * x2, y1 * y2, z1 * z2);
        let xy = (x1 + y1) * (x2 + y2) - xx - yy;
        let xz = (x1 + z1) * (x2 + z2) - xx - zz;
        let yz = (y1 + z1) * (y2 + z2) - yy - zz;
        let (azz, offset) = (times_a(zz), times_a(xz) + b3 * zz);
        let (minus, plus) = (yy - offset, yy + offset);
        let (u, v) = (triple(xx) + azz, times_a(xx - azz) + b3 * xz);
        [xy * minus - yz * v, minus * plus + u * v, yz * plus + xy * u]
    }
}
