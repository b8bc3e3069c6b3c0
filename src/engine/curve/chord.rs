//! The chord-and-tangent law in affine coordinates, for both Weierstrass families.
//!
//! One affine addition needs an inversion, but any number of independent ones can share it. Each
//! then costs 5M + 1S, about half of a projective addition.

use super::lanes::Projective;
use super::packed::{Packed, for_each_pack, strides};
use super::secret::Complete;
use super::{Addend, Curve, Lanes, Symbolic};
use crate::engine::arch::ops::{self, Op};
use crate::engine::arch::valgrind::declassify_all;
use crate::engine::collect::{CollectVec, MapVec, grow};
use crate::engine::field::pack::{Job, Packer, splat, unpack};
use crate::engine::field::{Field, Mask, Ring, Secrecy, divide_all};

/// An affine point. (0, 0) lies on no curve with b ≠ 0, and stands for the point at infinity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Xy<F> {
    pub x: F,
    pub y: F,
}

impl<F: Field> Xy<F> {
    pub const INFINITY: Self = Self { x: F::ZERO, y: F::ZERO };

    /// One word of x nearly always decides.
    #[inline(always)]
    pub fn is_infinity(&self) -> bool {
        self.x.glimpse() == 0 && self.x.is_zero() && self.y.is_zero()
    }

    #[inline(always)]
    pub fn select_ct(mask: Mask, yes: &Self, no: &Self) -> Self {
        Self { x: F::select_ct(mask, &yes.x, &no.x), y: F::select_ct(mask, &yes.y, &no.y) }
    }
}

pub trait Weierstrass:
    Symbolic + Curve<Affine = Xy<<Self as Curve>::F>> + Complete<<Self as Curve>::F>
{
    fn a(&self) -> Self::F;

    /// y(−P).
    fn negated_y<R: Ring>(p: &Xy<R>) -> R;

    /// The slope of the tangent at P, as a tidy numerator and a tidy or trimmed denominator.
    fn tangent<R: Ring>(a: R, p: &Xy<R>) -> [R; 2];

    /// x(P + Q), tidy, given the slope of the line through them, x(P) and x(Q) − x(P).
    fn x_of_sum<R: Ring>(a: &R, slope: &R, x: R, run: R) -> R;

    /// y(P + Q), tidy, given that slope, x(P) − x(P + Q), x(P + Q) and y(P).
    fn y_of_sum<R: Ring>(slope: &R, gap: &R, x: &R, y: &R) -> R;

    /// Whether p is finite and has this x.
    fn has_x(&self, p: &Self::Point, x: Self::F) -> bool;

    /// A quick test that every abscissa of a point of order n passes.
    fn is_plausible(&self, _x: Self::F) -> bool {
        true
    }

    /// Clears each entry that holds a point outside the subgroup of order n.
    fn keep_subgroup(&self, points: &mut [Option<Xy<Self::F>>]);
}

/// Affine lanes if there are enough of them to pay for an inversion at every step.
pub fn lanes<C: Weierstrass>(curve: C, count: usize) -> Box<dyn Lanes<Xy<C::F>>> {
    if count < curve.costs().fewest_lanes() {
        return Box::new(Projective::new(curve, count));
    }
    affine_lanes(curve, count, Secrecy::Public)
}

/// Secret lanes never look for O or for a vertical line. Their caller must rule those out.
pub fn affine_lanes<C: Weierstrass>(
    curve: C,
    count: usize,
    secrecy: Secrecy,
) -> Box<dyn Lanes<Xy<C::F>>> {
    C::F::with_packer(NewLanes { curve, count, secrecy })
}

struct NewLanes<C> {
    curve: C,
    count: usize,
    secrecy: Secrecy,
}

impl<C: Weierstrass> Job<C::F> for NewLanes<C> {
    type Output = Box<dyn Lanes<Xy<C::F>>>;

    fn run<P: Packer<C::F>>(self, packer: P) -> Self::Output {
        let sums = Packed::new(packer, self.count, [C::F::ZERO; 2], self.secrecy);
        Box::new(Affine { curve: self.curve, packer, sums, slopes: Vec::new(), bends: Vec::new() })
    }
}

struct Affine<C: Curve, P: Packer<C::F>> {
    curve: C,
    packer: P,
    sums: Packed<C::F, P, 2>,
    /// The rise and the run of a line through each open pack. A step overwrites both as it goes.
    slopes: Vec<[P::Pack; 2]>,
    /// Likewise, by how much a second line turns away from that one.
    bends: Vec<[P::Pack; 2]>,
}

impl<C: Weierstrass, P: Packer<C::F>> Affine<C, P> {
    /// Opens the addends' lanes and brings in ±Q for each: as the lane's point, or as the end of a
    /// chord. Gives `false` if one of the points may be O.
    #[inline(never)]
    #[must_use = "a point may be O"]
    fn load(&mut self, addends: &[Addend<Xy<C::F>>], role: Role) -> bool {
        let Self { packer, sums, slopes, .. } = self;
        sums.open(addends);
        let slopes = room(slopes, *packer, if role == Role::Chord { addends.len() } else { 0 });
        let is_doubtful = packer.run(
            #[inline(always)]
            || {
                let mut is_doubtful = false;
                for_each_pack(
                    addends,
                    P::WIDTH,
                    #[inline(always)]
                    |i, addends| {
                        for addend in &addends[..P::WIDTH] {
                            is_doubtful |= addend.point.x.glimpse() == 0;
                        }
                        // One coordinate at a time fits the registers.
                        let ([own_x, own_y], x) =
                            (sums.pack(i), packer.load(|i| &addends[i].point.x));
                        match role {
                            Role::First => *own_x = x,
                            Role::Chord => slopes[i][1] = x - *own_x,
                        }
                        let y = packer.load(|i| &addends[i].point.y);
                        let y = packer.select(|i| addends[i].negate, C::negated_y(&Xy { x, y }), y);
                        match role {
                            Role::First => *own_y = y.tidy(),
                            Role::Chord => slopes[i][0] = (y - *own_y).trim(),
                        }
                    },
                );
                is_doubtful
            },
        );
        !sums.secrecy.ignoring_secrets(is_doubtful)
    }

    /// Puts points into empty lanes.
    fn start(&mut self, addends: &[Addend<Xy<C::F>>]) {
        let are_finite = self.load(addends, Role::First);
        self.sums.close();
        for addend in addends {
            self.sums.roster.set_occupied(addend.lane, are_finite || !addend.point.is_infinity());
        }
    }

    /// Opens the addends' lanes, which are not empty, and finds the chords to their points. Gives
    /// `false` if one of the points is O.
    fn find_chords(&mut self, addends: &[Addend<Xy<C::F>>]) -> bool {
        self.load(addends, Role::Chord) || !any_is_infinite(addends)
    }

    /// Adds points to lanes that are not empty.
    fn follow_chords(&mut self, addends: &[Addend<Xy<C::F>>]) {
        if !self.find_chords(addends) {
            return self.follow_chords(&finite_ones(addends));
        }
        let Err(is_vertical) = self.follow(Line::Chord, addends.len()) else {
            return ops::count(Op::PointAdd, addends.len());
        };
        // Where the abscissas are equal, the points are equal or opposite.
        let (mut chords, mut tangents) = (Vec::new(), Vec::new());
        for (addend, is_vertical) in addends.iter().zip(is_vertical) {
            let q = self.curve.signed(addend.point, addend.negate);
            if !is_vertical {
                chords.push(*addend);
            } else if self.sums.read(addend.lane) == [q.x, q.y] {
                tangents.push(addend.lane);
            } else {
                self.sums.roster.set_occupied(addend.lane, false);
            }
        }
        self.follow_chords(&chords);
        self.follow_tangents(&tangents);
    }

    /// Takes each P to 2P + Q as (P + Q) + P, which needs no y of P + Q (Eisenträger, Lauter and
    /// Montgomery 2003). Cost: 9M + 2S. If any lane is a special case this gives `false`, and none moves.
    ///
    /// With λ the first slope and x₃ = x(P + Q), the second slope is bend − λ. The bend is
    /// −2y/(x₃ − x), or x₃/(x₃ + x) on a binary curve: `negated_y` of the pair (x₃, y) gives both.
    #[inline(never)]
    fn follow_two_chords(&mut self, addends: &[Addend<Xy<C::F>>]) -> bool {
        if !self.find_chords(addends) {
            return false;
        }
        let Self { curve, packer, sums, slopes, bends } = self;
        let (slopes, bends) =
            (room(slopes, *packer, addends.len()), room(bends, *packer, addends.len()));
        if !divide_all(*packer, slopes, sums.secrecy) {
            return false;
        }
        let a = splat(*packer, &curve.a());
        packer.run(
            #[inline(always)]
            || {
                for i in 0..slopes.len() {
                    let ([slope, run], [x1, y]) = (&slopes[i], *sums.pack(i));
                    let x = C::x_of_sum(&a, slope, x1, *run);
                    bends[i] = [(C::negated_y(&Xy { x, y }) - y).trim(), x - x1];
                }
            },
        );
        if !divide_all(*packer, bends, sums.secrecy) {
            return false;
        }
        packer.run(
            #[inline(always)]
            || {
                for i in 0..slopes.len() {
                    bends[i][0] = bends[i][0] - slopes[i][0];
                }
            },
        );
        // These are now the second slopes, with their runs.
        std::mem::swap(&mut self.slopes, &mut self.bends);
        self.advance(Line::Chord, addends.len());
        ops::count(Op::PointAdd, 2 * addends.len());
        true
    }

    /// Doubles lanes that are not empty.
    fn follow_tangents(&mut self, lanes: &[u32]) {
        let Self { curve, packer, sums, slopes, .. } = self;
        let a = splat(*packer, &curve.a());
        sums.open_lanes(lanes);
        let slopes = room(slopes, *packer, lanes.len());
        packer.run(
            #[inline(always)]
            || {
                for (i, slope) in slopes.iter_mut().enumerate() {
                    let [x, y] = *sums.pack(i);
                    *slope = C::tangent(a, &Xy { x, y });
                }
            },
        );
        let Err(is_vertical) = self.follow(Line::Tangent, lanes.len()) else {
            return ops::count(Op::PointDouble, lanes.len());
        };
        let mut others = Vec::new();
        for (&lane, is_vertical) in lanes.iter().zip(is_vertical) {
            if is_vertical { self.sums.roster.set_occupied(lane, false) } else { others.push(lane) }
        }
        self.follow_tangents(&others);
    }

    /// Moves the open lanes along their lines. One vertical line spoils the shared inversion: then
    /// nothing moves, and the error says which lines are.
    fn follow(&mut self, line: Line, count: usize) -> Result<(), Vec<bool>> {
        let Self { packer, sums, slopes, .. } = self;
        let slopes = room(slopes, *packer, count);
        if !slopes.is_empty() && !divide_all(*packer, slopes, sums.secrecy) {
            let mut is_vertical = Vec::new();
            for [_, runs] in slopes {
                for run in &unpack(*packer, runs)[..P::WIDTH] {
                    is_vertical.push(run.is_zero());
                }
            }
            return Err(is_vertical);
        }
        self.advance(line, count);
        Ok(())
    }

    /// Ends a step whose slopes have been divided out.
    fn advance(&mut self, line: Line, count: usize) {
        let Self { curve, packer, sums, slopes, .. } = self;
        let slopes = room(slopes, *packer, count);
        let (a, zero) = (splat(*packer, &curve.a()), splat(*packer, &Field::ZERO));
        packer.run(
            #[inline(always)]
            || {
                // Two short loops, since on a long field one would outgrow the CPU's cache of code.
                for (i, [slope, run]) in slopes.iter_mut().enumerate() {
                    let x = &mut sums.pack(i)[0];
                    let own_run = if line == Line::Chord { &*run } else { &zero };
                    let next = C::x_of_sum(&a, slope, *x, *own_run);
                    (*run, *x) = (*x - next, next);
                }
                for (i, [slope, gap]) in slopes.iter().enumerate() {
                    let [x, y] = sums.pack(i);
                    *y = C::y_of_sum(slope, gap, x, y);
                }
            },
        );
        sums.close();
    }
}

impl<C: Curve, P: Packer<C::F>> Drop for Affine<C, P> {
    fn drop(&mut self) {
        self.sums.secrecy.discard(&mut self.slopes);
        self.sums.secrecy.discard(&mut self.bends);
    }
}

/// The slopes of `count` lanes.
fn room<F: Field, P: Packer<F>>(
    slopes: &mut Vec<[P::Pack; 2]>,
    packer: P,
    count: usize,
) -> &mut [[P::Pack; 2]] {
    let packs = count.div_ceil(P::WIDTH);
    if slopes.len() < packs {
        grow(slopes, packs, &[splat(packer, &F::ZERO); 2]);
    }
    &mut slopes[..packs]
}

#[inline(never)]
fn any_is_infinite<F: Field>(addends: &[Addend<Xy<F>>]) -> bool {
    addends.iter().any(|addend| addend.point.is_infinity())
}

#[inline(never)]
fn finite_ones<'a, F: Field>(addends: &[Addend<'a, Xy<F>>]) -> Vec<Addend<'a, Xy<F>>> {
    addends.iter().filter(|addend| !addend.point.is_infinity()).copied().collect_vec()
}

/// What an addend is to its lane.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    First,
    Chord,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Line {
    Chord,
    Tangent,
}

impl<C: Weierstrass, P: Packer<C::F>> Lanes<Xy<C::F>> for Affine<C, P> {
    fn add(&mut self, addends: &[Addend<Xy<C::F>>]) {
        for addends in strides(addends) {
            let [firsts, others] = self.sums.roster.sort_out(addends);
            if !firsts.is_empty() {
                self.start(&firsts);
            }
            if !others.is_empty() {
                self.follow_chords(&others);
            }
        }
    }

    fn double(&mut self, times: usize) {
        for _ in 0..times {
            strides(&self.sums.roster.occupied()).for_each(|lanes| self.follow_tangents(lanes));
        }
    }

    fn double_and_add(&mut self, addends: &[Addend<Xy<C::F>>]) {
        if !self.sums.roster.is_full_at(addends.len()) {
            self.double(1);
            return self.add(addends);
        }
        for addends in strides(addends) {
            if !self.follow_two_chords(addends) {
                self.follow_tangents(&addends.map_vec(|addend| addend.lane));
                self.add(addends);
            }
        }
    }

    fn frobenius(&mut self, times: usize) {
        if const { !C::HAS_FROBENIUS } {
            return;
        }
        let packs = self.sums.all();
        self.packer.run(
            #[inline(always)]
            || {
                for _ in 0..times {
                    for coordinate in packs.as_flattened_mut() {
                        *coordinate = coordinate.square();
                    }
                }
            },
        );
    }

    fn sums(&mut self) -> Vec<Xy<C::F>> {
        let (packer, packs) = (self.packer, self.sums.all());
        declassify_all(packs);
        let mut points = vec![Xy::INFINITY; packs.len() * P::WIDTH];
        packer.run(
            #[inline(always)]
            || {
                // The packs alternate between x and y.
                for (k, &pack) in packs.as_flattened().iter().enumerate() {
                    let points = &mut points[k / 2 * P::WIDTH..][..P::WIDTH];
                    packer.store(pack, |i, coordinate| {
                        let Xy { x, y } = &mut points[i];
                        *if k % 2 == 0 { x } else { y } = coordinate;
                    });
                }
            },
        );
        self.sums.roster.with_empty_lanes_as(Xy::INFINITY, points)
    }

    fn clear(&mut self) {
        self.sums.roster.clear();
    }
}
