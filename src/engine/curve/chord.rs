//! The chord-and-tangent law in affine coordinates, for both Weierstrass families.
//!
//! One affine addition needs an inversion, but any number of independent ones can share it. Each
//! then costs 5M + 1S, about half of a projective addition.

use super::lanes::{Projective, prefetching};
use super::secret::Complete;
use super::{Addend, Curve, Lanes, Symbolic};
use crate::engine::arch::ops::{self, Op};
use crate::engine::field::pack::{Job, MAX_WIDTH, Packer};
use crate::engine::field::{Field, Ring, invert_all};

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

pub trait Weierstrass:
    Symbolic + Curve<Affine = Xy<<Self as Curve>::F>> + Complete<<Self as Curve>::F>
{
    fn a(&self) -> Self::F;

    /// y(−P).
    fn negated_y<R: Ring>(p: &Xy<R>) -> R;

    /// The slope of the tangent at P, as a numerator and a denominator.
    fn tangent<R: Ring>(a: R, p: &Xy<R>) -> [R; 2];

    /// P + Q, from x(Q) and the slope of the line through them.
    fn sum<R: Ring>(a: R, slope: R, p: &Xy<R>, x: R) -> Xy<R>;

    /// Whether the tangent at p is vertical, as at infinity.
    fn doubles_to_infinity(p: &Xy<Self::F>) -> bool;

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
    C::F::with_packer(NewLanes { curve, count })
}

pub struct NewLanes<C> {
    pub curve: C,
    pub count: usize,
}

impl<C: Weierstrass> Job<C::F> for NewLanes<C> {
    type Output = Box<dyn Lanes<Xy<C::F>>>;

    fn run<P: Packer<C::F>>(self, packer: P) -> Self::Output {
        let sums = vec![Xy::INFINITY; self.count];
        Box::new(Affine { curve: self.curve, packer, sums, slopes: Vec::new() })
    }
}

/// The most additions that share an inversion. More would only spill out of the cache.
const STRIDE: usize = 1024;

struct Affine<C: Curve, P: Packer<C::F>> {
    curve: C,
    packer: P,
    sums: Vec<Xy<C::F>>,
    /// Numerators and denominators, kept for the sake of the allocation.
    slopes: Vec<[P::Pack; 2]>,
}

/// The fewest equal pieces, of at most [`STRIDE`], that cover `items`.
fn strides<T>(items: &[T]) -> std::slice::Chunks<'_, T> {
    items.chunks(items.len().div_ceil(items.len().div_ceil(STRIDE).max(1)).max(1))
}

/// Place i of a pack. Spare places repeat the last item, and so just compute its result again.
#[inline(always)]
fn at<T: Copy>(pack: &[T], i: usize) -> T {
    pack[i.min(pack.len() - 1)]
}

impl<C: Weierstrass, P: Packer<C::F>> Affine<C, P> {
    #[inline(always)]
    fn load<'a>(packer: P, point: impl Fn(usize) -> &'a Xy<C::F>) -> Xy<P::Pack> {
        Xy { x: packer.load(|i| &point(i).x), y: packer.load(|i| &point(i).y) }
    }

    /// Adds points to lanes, where both are finite and their abscissas differ.
    fn follow_chords(&mut self, addends: &[Addend<Xy<C::F>>]) {
        ops::count(Op::PointAdd, addends.len());
        let packer = self.packer;
        self.follow(
            addends,
            |addend| addend.lane,
            #[inline(always)]
            |addends, p| {
                let q = Self::load(packer, |i| at(addends, i).point);
                let negated = C::negated_y(&q);
                [packer.select(|i| at(addends, i).negate, negated, q.y) - p.y, q.x - p.x]
            },
            #[inline(always)]
            |addends, _| packer.load(|i| &at(addends, i).point.x),
        );
    }

    /// Doubles lanes whose tangents are not vertical.
    fn follow_tangents(&mut self, lanes: &[u32]) {
        ops::count(Op::PointDouble, lanes.len());
        let a = self.splat(self.curve.a());
        self.follow(
            lanes,
            |lane| lane,
            #[inline(always)]
            |_, p| C::tangent(a, p),
            #[inline(always)]
            |_, p| p.x,
        );
    }

    fn splat(&self, x: C::F) -> P::Pack {
        self.packer.run(
            #[inline(always)]
            || self.packer.load(|_| &x).tidy(),
        )
    }

    /// Moves each item's lane along a line. For a pack of items and their lanes' points, `slope`
    /// gives the lines' slopes as fractions, and `other_x` where else they meet the curve.
    #[inline(always)]
    fn follow<T: Copy>(
        &mut self,
        items: &[T],
        lane: impl Fn(T) -> u32,
        slope: impl Fn(&[T], &Xy<P::Pack>) -> [P::Pack; 2],
        other_x: impl Fn(&[T], &Xy<P::Pack>) -> P::Pack,
    ) {
        if items.is_empty() {
            return;
        }
        let (packer, a, mut product) =
            (self.packer, self.splat(self.curve.a()), self.splat(C::F::ONE));
        let Self { sums, slopes, .. } = self;
        let lane = |pack: &[T], i| lane(at(pack, i)) as usize;
        slopes.clear();
        packer.run(
            #[inline(always)]
            || {
                // Montgomery's trick, with each numerator already multiplied by its prefix.
                for pack in items.chunks(P::WIDTH) {
                    let [rise, run] = slope(pack, &Self::load(packer, |i| &sums[lane(pack, i)]));
                    let run = run.tidy();
                    slopes.push([rise.tidy() * product, run]);
                    product = product * run;
                }
                let mut inverse = invert_pack(packer, product);
                for (pack, &[rise, run]) in items.chunks(P::WIDTH).zip(slopes.iter()).rev() {
                    let slope = inverse * rise;
                    inverse = inverse * run;
                    let p = Self::load(packer, |i| &sums[lane(pack, i)]);
                    let sum = C::sum(a, slope, &p, other_x(pack, &p));
                    packer.store(sum.x, |i, x| sums[lane(pack, i)].x = x);
                    packer.store(sum.y, |i, y| sums[lane(pack, i)].y = y);
                }
            },
        );
    }

    /// Sends those of the lanes to infinity that double to it, and gives the others.
    fn finite_doubles(&mut self, mut lanes: Vec<u32>) -> Vec<u32> {
        lanes.retain(|&lane| {
            let p = &mut self.sums[lane as usize];
            let vanishes = C::doubles_to_infinity(p);
            if vanishes {
                *p = Xy::INFINITY;
            }
            !vanishes
        });
        lanes
    }
}

#[inline(never)]
fn invert_pack<F: Field, P: Packer<F>>(packer: P, pack: P::Pack) -> P::Pack {
    let mut elements = [F::ZERO; MAX_WIDTH];
    packer.run(
        #[inline(always)]
        || packer.store(pack, |i, x| elements[i] = x),
    );
    invert_all(&mut elements);
    packer.run(
        #[inline(always)]
        || packer.load(|i| &elements[i]).tidy(),
    )
}

impl<C: Weierstrass, P: Packer<C::F>> Lanes<Xy<C::F>> for Affine<C, P> {
    /// One zero denominator would spoil a shared inversion, so the exceptions are sorted out first.
    /// One word of each x nearly always shows that there is none.
    fn add(&mut self, addends: &[Addend<Xy<C::F>>]) {
        let (mut chords, mut tangents) =
            (Vec::with_capacity(addends.len().min(STRIDE)), Vec::new());
        for addends in strides(addends) {
            chords.clear();
            for addend in prefetching(addends) {
                let (p, q) = (&mut self.sums[addend.lane as usize], addend.point);
                let (x1, x2) = (p.x.glimpse(), q.x.glimpse());
                if x1 != x2 && x1 != 0 && x2 != 0 {
                    chords.push(*addend);
                } else if q.is_infinity() {
                    continue;
                } else if p.is_infinity() {
                    *p = self.curve.signed(q, addend.negate);
                } else if p.x != q.x {
                    chords.push(*addend);
                } else if *p == self.curve.signed(q, addend.negate) {
                    tangents.push(addend.lane);
                } else {
                    *p = Xy::INFINITY;
                }
            }
            self.follow_chords(&chords);
        }
        strides(&self.finite_doubles(tangents)).for_each(|lanes| self.follow_tangents(lanes));
    }

    fn double(&mut self, times: usize) {
        for _ in 0..times {
            let lanes = self.finite_doubles((0..self.sums.len() as u32).collect());
            strides(&lanes).for_each(|lanes| self.follow_tangents(lanes));
        }
    }

    fn frobenius(&mut self, times: usize) {
        if times == 0 {
            return;
        }
        let packer = self.packer;
        packer.run(
            #[inline(always)]
            || {
                for points in self.sums.chunks_mut(P::WIDTH) {
                    let last = points.len() - 1;
                    let mut p = Self::load(packer, |i| &points[i.min(last)]);
                    for _ in 0..times {
                        p = Xy { x: p.x.square(), y: p.y.square() };
                    }
                    packer.store(p.x, |i, x| points[i.min(last)].x = x);
                    packer.store(p.y, |i, y| points[i.min(last)].y = y);
                }
            },
        );
    }

    fn finish(self: Box<Self>) -> Vec<Xy<C::F>> {
        self.sums
    }
}
