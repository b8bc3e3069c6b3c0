//! y² + xy = x³ + ax² + b over GF(2^m), for curves of cofactor 2 (Tr(a) = 1) or 4 (a = 0).

use super::chord::{self, Weierstrass, Xy};
use super::lanes::Projective;
use super::secret::{Complete, select_ct};
use super::symbolic::{Fraction, Ratio};
use super::{Costs, Curve, CurveEquation, Group, Image, Lanes, Symbolic};
use crate::engine::arch::ops::{self, Op};
use crate::engine::collect::{CollectVec, MapVec};
use crate::engine::field::{BinaryField, Mask, Ring, Secrecy, Uint, invert_all};

#[derive(Clone, Copy, Debug)]
pub struct BinaryCurve<F> {
    a: F,
    b: F,
    /// On a twist, what was added to the a of the curve that it came from.
    twist: F,
}

/// López–Dahab coordinates: (x, y) = (X/Z, Y/Z²), with Z = 0 at infinity.
#[derive(Clone, Copy, Debug)]
pub struct LopezDahab<F> {
    x: F,
    y: F,
    z: F,
}

/// The product with a curve constant, which is often 0 or 1.
#[inline]
fn times<F: BinaryField>(constant: F, x: F) -> F {
    if constant.is_zero() {
        F::ZERO
    } else if (constant + F::ONE).is_zero() {
        x
    } else {
        constant * x
    }
}

impl<F: BinaryField> BinaryCurve<F> {
    /// Needs b ≠ 0.
    pub fn new(a: F, b: F) -> Self {
        Self { a, b, twist: F::ZERO }
    }

    /// x + a + b/x² for each x. With y = x·z, the curve says that this is z² + z.
    fn sides(&self, xs: Vec<F>) -> Vec<F> {
        let mut inverses = xs.clone();
        invert_all(&mut inverses);
        xs.into_iter()
            .zip(inverses)
            .map(|(x, w)| x + self.a + times(self.b, w.square()))
            .collect_vec()
    }

    /// p + q, given the differences of their coordinates over p's Z. `scale` gives x(q)·Z₃ and
    /// (x(q) + y(q))·Z₃², from the new Z₃ and the product C = `run`·Z. Cost: 4M + 3S.
    #[inline(always)]
    fn add_with(
        &self,
        p: &LopezDahab<F>,
        [run, rise]: [F; 2],
        scale: impl FnOnce(F, F) -> [F; 2],
    ) -> LopezDahab<F> {
        if run.is_zero() {
            return if rise.is_zero() { self.double(p, 1) } else { self.zero() };
        }
        ops::count(Op::PointAdd, 1);
        let c = run * p.z;
        let (z, slope) = (c.square(), rise * c);
        let x = rise.square() + slope + c * (run.square() + times(self.a, c));
        let [x2, xy2] = scale(z, c);
        LopezDahab { x, y: (x + x2) * (slope + z) + xy2, z }
    }
}

impl<F: BinaryField> Group for BinaryCurve<F> {
    type Affine = Xy<F>;
    type Point = LopezDahab<F>;

    const HAS_FROBENIUS: bool = true;

    fn identity(&self) -> Xy<F> {
        Xy::INFINITY
    }

    fn is_identity(&self, p: &LopezDahab<F>) -> bool {
        p.z.is_zero()
    }

    fn project(&self, p: &Xy<F>) -> LopezDahab<F> {
        LopezDahab { x: p.x, y: p.y, z: if p.is_infinity() { F::ZERO } else { F::ONE } }
    }

    fn normalize(&self, points: &[LopezDahab<F>]) -> Vec<Xy<F>> {
        let mut inverses: Vec<F> = points.map_vec(|p| p.z);
        invert_all(&mut inverses);
        points
            .iter()
            .zip(inverses)
            .map(|(p, w)| Xy { x: p.x * w, y: p.y * w.square() })
            .collect_vec()
    }

    #[inline(always)]
    fn signed(&self, p: &Xy<F>, negate: bool) -> Xy<F> {
        Xy { x: p.x, y: p.y + F::select_ct(Mask::new(negate), &p.x, &F::ZERO) }
    }

    fn neg(&self, p: &LopezDahab<F>) -> LopezDahab<F> {
        LopezDahab { y: p.y + p.x * p.z, ..*p }
    }

    /// Cost: 13M + 6S.
    #[inline(never)]
    fn add(&self, p: &LopezDahab<F>, q: &LopezDahab<F>) -> LopezDahab<F> {
        if p.z.is_zero() || q.z.is_zero() {
            return if p.z.is_zero() { *q } else { *p };
        }
        let (x2, y2) = (q.x * p.z, q.y * p.z.square());
        let p = LopezDahab { x: p.x * q.z, y: p.y * q.z.square(), z: p.z * q.z };
        let run = p.x + x2;
        self.add_with(&p, [run, p.y + y2], |z, c| {
            let x2 = x2 * run * c;
            [x2, (x2 + y2 * run.square()) * z]
        })
    }

    /// Cost: 8M + 5S.
    #[inline(never)]
    fn add_affine(&self, p: &LopezDahab<F>, q: &Xy<F>) -> LopezDahab<F> {
        if p.z.is_zero() || q.is_infinity() {
            return if p.z.is_zero() { self.project(q) } else { *p };
        }
        let differences = [p.x + q.x * p.z, p.y + q.y * p.z.square()];
        self.add_with(p, differences, |z, _| [q.x * z, (q.x + q.y) * z.square()])
    }

    /// Cost: 4M + 4S.
    #[inline(never)]
    fn double(&self, p: &LopezDahab<F>, times: usize) -> LopezDahab<F> {
        ops::count(Op::PointDouble, times);
        let LopezDahab { mut x, mut y, mut z } = *p;
        for _ in 0..times {
            let (run, x2) = (x * z, x.square());
            let rise = x2 + y;
            let slope = run * rise;
            z = run.square();
            x = rise.square() + slope + self::times(self.a, z);
            y = (z + slope) * x + x2.square() * z;
        }
        LopezDahab { x, y, z }
    }

    fn frobenius_trace(&self) -> Option<i64> {
        let a = self.a + self.twist;
        (self.b == F::ONE && (a.is_zero() || a == F::ONE)).then(|| if a.is_zero() { -1 } else { 1 })
    }

    /// A twist's y is y + s·x with s² + s = `twist`, so squaring it adds `twist`·x² too much.
    #[inline(never)]
    fn frobenius(&self, p: &LopezDahab<F>, times: usize) -> LopezDahab<F> {
        (0..times).fold(*p, |p, _| {
            let (x, y, z) = (p.x.square(), p.y.square(), p.z.square());
            LopezDahab { x, y: if self.twist.is_zero() { y } else { y + self.twist * x * z }, z }
        })
    }

    fn lanes(&self, count: usize) -> Box<dyn Lanes<Xy<F>>> {
        // Affine lanes know the Frobenius map of the curve itself only.
        if self.twist.is_zero() {
            chord::lanes(*self, count)
        } else {
            Box::new(Projective::new(*self, count))
        }
    }
}

impl<F: BinaryField> Curve for BinaryCurve<F> {
    type F = F;

    fn point(&self, x: F, y: F) -> Option<Xy<F>> {
        ((y + x) * y == (x + self.a) * x.square() + self.b).then_some(Xy { x, y })
    }

    fn coordinates(&self, p: &Xy<F>) -> [F; 2] {
        [p.x, p.y]
    }

    /// The sign is the lowest bit of z = y/x.
    fn lift(&self, compressed: &[(F, bool)]) -> Vec<Option<Xy<F>>> {
        let sides = self.sides(compressed.map_vec(|&(x, _)| x));
        let lift = |((&(x, sign), side), z): ((&(F, bool), &F), F)| {
            if x.is_zero() {
                return Some(Xy { x, y: self.b.sqrt() });
            }
            (!side.trace()).then(|| self.signed(&Xy { x, y: x * z }, z.to_uint().bit(0) != sign))
        };
        compressed.iter().zip(&sides).zip(F::half_traces(&sides)).map(lift).collect_vec()
    }

    fn signs(&self, points: &[Xy<F>]) -> Vec<bool> {
        let mut inverses: Vec<F> = points.map_vec(|p| p.x);
        invert_all(&mut inverses);
        points.iter().zip(inverses).map(|(p, w)| (p.y * w).to_uint().bit(0)).collect_vec()
    }

    fn costs(&self) -> Costs {
        Costs::of_binary_curve::<F>()
    }

    fn mul_ct(&self, p: &Xy<F>, k: &Uint, bits: usize) -> [F; 2] {
        let (image, denominator) = self.recover(p.x, self.ladder(p.x, k, bits));
        let w = denominator.invert_ct();
        // The denominator is zero if (k + 1)·p is infinite, and then k·p is −p.
        let is_last = Mask::new(denominator.is_zero_ct());
        let (x, y) = (image.known * w, (image.scale * p.y + image.shift) * w);
        [F::select_ct(is_last, &p.x, &x), F::select_ct(is_last, &(p.x + p.y), &y)]
    }

    #[inline(always)]
    fn select_ct(mask: Mask, yes: &Xy<F>, no: &Xy<F>) -> Xy<F> {
        Xy::select_ct(mask, yes, no)
    }

    fn lanes_ct(&self, count: usize) -> Box<dyn Lanes<Xy<F>>> {
        chord::affine_lanes(*self, count, Secrecy::Secret)
    }
}

impl<F: BinaryField> Complete<F> for BinaryCurve<F> {
    const NEUTRAL: [F; 3] = [F::ZERO, F::ONE, F::ZERO];

    /// The chord or the tangent, as masks choose. Opposite points need no case of their own, since
    /// a vertical line gives Z = 0. Cost: at most 18M + 2S.
    fn add_ct(&self, p @ &[x1, y1, z1]: &[F; 3], q @ &[x2, y2, z2]: &[F; 3]) -> [F; 3] {
        let (x, y, z) = (x1 * z2, y1 * z2, z1 * z2);
        let chord = [y + y2 * z1, x + x2 * z1];
        let is_tangent = Mask::new(chord[0].is_zero_ct() & chord[1].is_zero_ct());
        let [rise, run] = select_ct(is_tangent, &[x1.square() + y1 * z1, x1 * z1], &chord);
        let run2 = run.square();
        let x3 = (rise * (rise + run) + times(self.a, run2)) * z + run2 * chord[1];
        let sum = [run * x3, run2 * (rise * x + run * y) + (rise + run) * x3, run2 * run * z];
        select_ct(Mask::new(z1.is_zero_ct()), q, &select_ct(Mask::new(z2.is_zero_ct()), p, &sum))
    }
}

/// The ladder's formulas are those of López and Dahab (1999).
impl<F: BinaryField> Symbolic for BinaryCurve<F> {
    type Twist = Self;

    fn equation(&self) -> CurveEquation<F> {
        CurveEquation::Weierstrass { a1: F::ONE, a2: self.a, a4: F::ZERO, a6: self.b }
    }

    /// Half of all values fail on their trace. For the rest, solving for y is cheap.
    fn admits(&self, known: &[F]) -> Vec<bool> {
        let can_halve = |x: &F| self.is_plausible(*x);
        let compressed = known.iter().filter(|x| can_halve(x)).map(|&x| (x, false)).collect_vec();
        let mut points = self.lift(&compressed);
        self.keep_subgroup(&mut points);
        let mut points = points.iter();
        known.map_vec(|x| can_halve(x) && points.next().is_some_and(Option::is_some))
    }

    /// With s = y/x, the map (X, Y) ↦ (X, Y + s·X) adds s² + s to a, and takes the point to (x, 0).
    fn twists(&self, known: &[F]) -> Vec<(Self, Xy<F>)> {
        let twist =
            |(&x, twist)| (Self { a: self.a + twist, b: self.b, twist }, Xy { x, y: F::ZERO });
        known.iter().zip(self.sides(known.to_vec())).map(twist).collect_vec()
    }

    #[inline(never)]
    fn untwist(&self, known: F, p: &Xy<F>) -> Fraction<F> {
        let image = Image { known: p.x * known, scale: p.x, shift: p.y * known };
        (image, if p.is_infinity() { F::ZERO } else { known })
    }

    /// Cost: 4M + 1S.
    fn ladder_add(&self, [x1, z1]: Ratio<F>, [x2, z2]: Ratio<F>, difference: F) -> Ratio<F> {
        let (u, v) = (x1 * z2, x2 * z1);
        let z = (u + v).square();
        [difference * z + u * v, z]
    }

    /// Cost: 2M + 4S.
    fn ladder_double(&self, [x, z]: Ratio<F>) -> Ratio<F> {
        let (x2, z2) = (x.square(), z.square());
        [x2.square() + times(self.b, z2.square()), x2 * z2]
    }

    /// y₁ = y·x₁/x + (x₁ + x)·((x₁ + x)(x₂ + x) + x²)/x.
    #[inline(never)]
    fn recover(&self, x: F, [[x1, z1], [x2, z2]]: [Ratio<F>; 2]) -> Fraction<F> {
        let (zz, first) = (z1 * z2, x1 + x * z1);
        let shift = first * (first * (x2 + x * z2) + x.square() * zz);
        (Image { known: x1 * zz * x, scale: x1 * zz, shift }, x * zz * z1)
    }
}

impl<F: BinaryField> Weierstrass for BinaryCurve<F> {
    fn a(&self) -> F {
        self.a
    }

    #[inline(always)]
    fn negated_y<R: Ring>(p: &Xy<R>) -> R {
        p.x + p.y
    }

    #[inline(always)]
    fn tangent<R: Ring>(_: R, p: &Xy<R>) -> [R; 2] {
        [p.x.square() + p.y, p.x]
    }

    #[inline(always)]
    fn x_of_sum<R: Ring>(&a: &R, &slope: &R, _: R, run: R) -> R {
        slope.square() + slope + a + run
    }

    #[inline(always)]
    fn y_of_sum<R: Ring>(&slope: &R, &gap: &R, &x: &R, &y: &R) -> R {
        slope * gap + y + x
    }

    fn has_x(&self, p: &LopezDahab<F>, x: F) -> bool {
        !p.z.is_zero() && p.x == x * p.z
    }

    fn is_plausible(&self, x: F) -> bool {
        x.trace() == self.a.trace()
    }

    /// A point has order n exactly when it can be halved once (cofactor 2) or twice (cofactor 4),
    /// and it can be halved exactly when Tr(x) = Tr(a). If λ² + λ = x + a, the square of a half's
    /// x is y + λx or y + λx + x, and with a = 0 both have the same trace.
    fn keep_subgroup(&self, points: &mut [Option<Xy<F>>]) {
        for point in points.iter_mut() {
            point.take_if(|p| p.x.is_zero() || !self.is_plausible(p.x));
        }
        if !self.a.trace() {
            let sides: Vec<F> = points.iter().flatten().map(|p| p.x + self.a).collect_vec();
            for (point, slope) in
                points.iter_mut().filter(|point| point.is_some()).zip(F::half_traces(&sides))
            {
                point.take_if(|p| (p.y + slope * p.x).trace());
            }
        }
    }
}
