//! With every R in hand up to its sign, finds the signs with Σ ±Rᵢ = T.
//!
//! Algorithm N (Karati 2014, §3.1) forms all 2^t sums. Here the sums of each half meet in the
//! middle, which takes about 3·2^((t − 1)/2) additions, and many searches run in lockstep.

use std::ops::Range;

use crate::engine::collect::MapVec;
use crate::engine::curve::{Addend, Group, LANES, Symbolic};
use crate::engine::field::Field;

/// One point from each list should add up to the target. No list may be empty.
pub struct Puzzle<'a, A> {
    pub lists: Vec<&'a [A]>,
    pub target: A,
}

pub enum Solutions<A> {
    None,
    /// The point from each list, with its sign.
    One(Vec<A>),
    Several,
}

/// The sets of one side of a puzzle, as places in a pool of points. One point from each is to be
/// added up.
type Side = Vec<Range<usize>>;

/// With `either_sign`, a point may be replaced by its negative.
pub fn solve<C: Symbolic>(
    curve: &C,
    puzzles: &[Puzzle<C::Affine>],
    either_sign: bool,
) -> Vec<Solutions<C::Affine>> {
    /// The puzzles whose sums fill the lanes, and still fit the cache.
    const TOGETHER: usize = 48;

    let (mut solutions, mut pool) = (Vec::with_capacity(puzzles.len()), Vec::new());
    for puzzles in puzzles.chunks(TOGETHER) {
        let (mut all_halves, mut sides) = (Vec::new(), Vec::new());
        pool.clear();
        for puzzle in puzzles {
            let halves = Halves::new(puzzle, either_sign);
            halves.push_sides(curve, &mut pool, &mut sides);
            all_halves.push(halves);
        }
        while sides.iter().any(|sets| sets.len() > 1) {
            let pairs = merge_neighbours(&mut sides, pool.len());
            push_sums(curve, &mut pool, &pairs);
        }
        for (halves, [left, right]) in all_halves.iter().zip(sides.as_chunks().0) {
            solutions.push(halves.meet(curve, &pool[left[0].clone()], &pool[right[0].clone()]));
        }
    }
    solutions
}

/// A puzzle as T − (the first points) = (the others).
///
/// Where signs are free, the sums on the right come in opposite pairs. So the first list there
/// keeps its signs, and the two sides are compared up to sign.
struct Halves<'a, A> {
    puzzle: &'a Puzzle<'a, A>,
    either_sign: bool,
    /// The index of the first list on the right.
    middle: usize,
}

/// A sum on the left that equals one on the right.
struct Meeting {
    /// The options that were taken from the lists, as digits, with the last list's lowest.
    options: usize,
    /// Whether it equals the right sum's negative.
    is_flipped: bool,
}

/// Where to cut lists of these lengths so that the two sides have the fewest sums in all.
fn best_middle(lengths: &[usize], either_sign: bool) -> usize {
    let signs = 1 + usize::from(either_sign);
    let choices = |lengths: &[usize]| lengths.iter().map(|len| signs * len).product::<usize>();
    let sums = |&middle: &usize| choices(&lengths[..middle]) + choices(&lengths[middle..]) / signs;
    (0..lengths.len()).min_by_key(sums).expect("a puzzle has a list")
}

impl<'a, A: Copy + Eq> Halves<'a, A> {
    fn new(puzzle: &'a Puzzle<'a, A>, either_sign: bool) -> Self {
        let lengths = puzzle.lists.map_vec(|list| list.len());
        Self { puzzle, either_sign, middle: best_middle(&lengths, either_sign) }
    }

    /// How many options a list has.
    fn count(&self, list: usize) -> usize {
        self.puzzle.lists[list].len() << usize::from(self.either_sign && list != self.middle)
    }

    /// A list's options are its points, and then their negatives.
    fn option<G: Group<Affine = A>>(
        &self,
        group: &G,
        list: usize,
        index: usize,
        negate: bool,
    ) -> A {
        let points = self.puzzle.lists[list];
        group.signed(&points[index % points.len()], (index >= points.len()) != negate)
    }

    /// Appends the left side, and then the right.
    #[inline(never)]
    fn push_sides<G: Group<Affine = A>>(
        &self,
        group: &G,
        pool: &mut Vec<A>,
        sides: &mut Vec<Side>,
    ) {
        let lists = self.puzzle.lists.len();
        let (mut left, mut right) = (Vec::with_capacity(lists), Vec::with_capacity(lists));
        left.push(pool.len()..pool.len() + 1);
        pool.push(self.puzzle.target);
        for list in 0..lists {
            let is_left = list < self.middle;
            let set = pool.len()..pool.len() + self.count(list);
            for index in 0..self.count(list) {
                pool.push(self.option(group, list, index, is_left));
            }
            if is_left { left.push(set) } else { right.push(set) }
        }
        sides.push(left);
        sides.push(right);
    }

    /// Compares all the sums of the two sides.
    #[inline(never)]
    fn meet<C: Symbolic<Affine = A>>(&self, curve: &C, left: &[A], right: &[A]) -> Solutions<A> {
        // Opposite points share their known coordinate.
        let mark = |p: &A| curve.split(p)[0].glimpse() as u32;
        let marks = right.map_vec(mark);
        let flips = if self.either_sign { &[false, true][..] } else { &[false] };
        let mut found = None;
        for (i, p) in left.iter().enumerate() {
            if !marks.contains(&mark(p)) {
                continue;
            }
            for &is_flipped in flips {
                let p = curve.signed(p, is_flipped);
                for (j, q) in right.iter().enumerate() {
                    let meeting = Meeting { options: i * right.len() + j, is_flipped };
                    if p == *q && found.replace(meeting).is_some() {
                        return Solutions::Several;
                    }
                }
            }
        }
        found.map_or(Solutions::None, |meeting| Solutions::One(self.points_of(curve, meeting)))
    }

    fn points_of<G: Group<Affine = A>>(&self, group: &G, meeting: Meeting) -> Vec<A> {
        let Meeting { mut options, is_flipped } = meeting;
        let mut points = vec![self.puzzle.target; self.puzzle.lists.len()];
        for list in (0..points.len()).rev() {
            let negate = is_flipped && list >= self.middle;
            points[list] = self.option(group, list, options % self.count(list), negate);
            options /= self.count(list);
        }
        points
    }
}

/// Replaces each two neighbouring sets by all the sums of one point from each, with the second set
/// varying fastest. Merging level by level like this, little is added before the last level.
///
/// Gives the places of the two points of each sum. The sums must go in the pool from `end` on.
fn merge_neighbours(sides: &mut [Side], end: usize) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    for sets in sides {
        for i in 0..sets.len().div_ceil(2) {
            let first = sets[2 * i].clone();
            let Some(second) = sets.get(2 * i + 1) else {
                sets[i] = first;
                break;
            };
            let start = end + pairs.len();
            first.for_each(|p| pairs.extend(second.clone().map(|q| [p, q])));
            sets[i] = start..end + pairs.len();
        }
        sets.truncate(sets.len().div_ceil(2));
    }
    pairs
}

/// Appends the sum of each pair of the pool's points.
#[inline(never)]
fn push_sums<G: Group>(group: &G, pool: &mut Vec<G::Affine>, pairs: &[[usize; 2]]) {
    for pairs in pairs.chunks(pairs.len().div_ceil(pairs.len().div_ceil(LANES))) {
        let mut lanes = group.lanes(pairs.len());
        for member in 0..2 {
            lanes.add(&Addend::each(pairs.iter().map(|pair| &pool[pair[member]])));
        }
        pool.append(&mut lanes.sums());
    }
}
