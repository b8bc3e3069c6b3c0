//! The chord-and-tangent law in affine coordinates, for both Weierstrass families.
//!
//! One affine addition needs an inversion, but any number of independent ones can share it. Each
//! then costs 5M + 1S, about half of a projective addition.

use super::lanes::Projective;
use super::{Addend, Curve, Lanes};
use crate::engine::arch::ops::{self, Op};
use crate::engine::field::Field;

/// An affine point. (0, 0) lies on no curve with b ≠ 0, and stands for the point at infinity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Xy<F> {
    pub x: F,
    pub y: F,
}

impl<F: Field> Xy<F> {
    pub const INFINITY: Self = Self { x: F::ZERO, y: F::ZERO };

    #[inline(always)]
    pub fn is_infinity(&self) -> bool {
        self.x.is_zero() && self.y.is_zero()
    }
}

pub trait Weierstrass: Curve<Affine = Xy<<Self as Curve>::F>> {
    /// The slope of the tangent at p, as a numerator and a denominator.
    fn tangent(&self, p: &Xy<Self::F>) -> [Self::F; 2];

    /// x(P + Q), from the slope of the line through P and Q.
    fn sum_x(&self, slope: Self::F, x1: Self::F, x2: Self::F) -> Self::F;

    /// y(P + Q), from that slope and x(P + Q).
    fn sum_y(&self, slope: Self::F, p: &Xy<Self::F>, x3: Self::F) -> Self::F;

    /// Whether p is finite and has this x.
    fn has_x(&self, p: &Self::Point, x: Self::F) -> bool;

    /// Clears each entry that holds a point outside the subgroup of order n.
    fn keep_subgroup(&self, points: &mut [Option<Xy<Self::F>>]);
}

/// Affine lanes if there are enough of them to pay for an inversion at every step.
pub fn lanes<C: Weierstrass>(curve: C, count: usize) -> Box<dyn Lanes<Xy<C::F>>> {
    const WORTH_AN_INVERSION: usize = 48;
    if count < WORTH_AN_INVERSION {
        return Box::new(Projective::new(curve, count));
    }
    Box::new(Affine::new(curve, count))
}

/// The most additions that share an inversion. More would only spill out of the cache.
const STRIDE: usize = 1024;

pub struct Affine<C: Curve> {
    curve: C,
    sums: Vec<Xy<C::F>>,
    lines: Vec<Line<C::F>>,
}

/// An addition in progress: the line through a lane's sum and a point with abscissa `x`.
struct Line<F> {
    lane: usize,
    x: F,
    /// The slope is `rise`/`run` until the shared inversion, and `rise` after it.
    rise: F,
    run: F,
}

impl<C: Weierstrass> Affine<C> {
    pub fn new(curve: C, count: usize) -> Self {
        let lines = Vec::with_capacity(count.min(STRIDE));
        Self { curve, sums: vec![Xy::INFINITY; count], lines }
    }

    /// A vertical line ends at infinity. It must not enter the shared inversion.
    #[inline]
    fn draw_tangent(&mut self, lane: usize) {
        let p = &self.sums[lane];
        let [rise, run] = self.curve.tangent(p);
        if run.is_zero() {
            self.sums[lane] = Xy::INFINITY;
        } else {
            self.lines.push(Line { lane, x: p.x, rise, run });
        }
    }

    #[inline]
    fn draw_chord(&mut self, lane: usize, q: Xy<C::F>) {
        let p = &mut self.sums[lane];
        if p.is_infinity() {
            *p = q;
        } else if !q.is_infinity() {
            let (rise, run) = (q.y - p.y, q.x - p.x);
            match (run.is_zero(), rise.is_zero()) {
                (false, _) => self.lines.push(Line { lane, x: q.x, rise, run }),
                (true, true) => self.draw_tangent(lane),
                (true, false) => *p = Xy::INFINITY,
            }
        }
    }

    /// Completes the additions. Each loop is short, so that the CPU overlaps its iterations.
    fn follow_lines(&mut self, op: Op) {
        if self.lines.is_empty() {
            return;
        }
        ops::count(op, self.lines.len());
        let mut product = C::F::ONE;
        for line in &mut self.lines {
            (product, line.rise) = (product * line.run, product * line.rise);
        }
        let mut inverse = product.invert();
        for line in self.lines.iter_mut().rev() {
            (inverse, line.rise) = (inverse * line.run, inverse * line.rise);
        }
        for line in &mut self.lines {
            line.x = self.curve.sum_x(line.rise, self.sums[line.lane].x, line.x);
        }
        for line in &self.lines {
            let p = &mut self.sums[line.lane];
            *p = Xy { x: line.x, y: self.curve.sum_y(line.rise, p, line.x) };
        }
        self.lines.clear();
    }
}

/// The length of the fewest equal pieces, of at most [`STRIDE`], that cover `len`.
fn even_stride(len: usize) -> usize {
    len.div_ceil(len.div_ceil(STRIDE).max(1)).max(1)
}

impl<C: Weierstrass> Lanes<Xy<C::F>> for Affine<C> {
    fn add(&mut self, addends: &[Addend<Xy<C::F>>]) {
        for addends in addends.chunks(even_stride(addends.len())) {
            for addend in addends {
                let q = self.curve.signed(addend.point, addend.negate);
                self.draw_chord(addend.lane as usize, q);
            }
            self.follow_lines(Op::PointAdd);
        }
    }

    fn double(&mut self, times: usize) {
        let (count, stride) = (self.sums.len(), even_stride(self.sums.len()));
        for first in (0..count).step_by(stride) {
            for _ in 0..times {
                for lane in first..count.min(first + stride) {
                    if !self.sums[lane].is_infinity() {
                        self.draw_tangent(lane);
                    }
                }
                self.follow_lines(Op::PointDouble);
            }
        }
    }

    fn frobenius(&mut self, times: usize) {
        for _ in 0..times {
            for p in &mut self.sums {
                *p = Xy { x: p.x.square(), y: p.y.square() };
            }
        }
    }

    fn finish(self: Box<Self>) -> Vec<Xy<C::F>> {
        self.sums
    }
}
