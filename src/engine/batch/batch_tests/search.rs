//! With every R in hand up to its sign, finds the signs with Σ ±Rᵢ = T.
//!
//! Algorithm N (Karati 2014, §3.1) forms all 2^t sums. Here the sums of each half meet in the
//! middle, which takes about 3·2^((t − 1)/2) additions, and many searches run in lockstep.

use crate::engine::collect::CollectVec;
use crate::engine::curve::{Addend, Group, LANES, Symbolic, lanes_of};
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

/// The sets of one side of a puzzle. One point from each is to be added up.
type Side<A> = Vec<Vec<A>>;

/// With `either_sign`, a point may be replaced by its negative.
pub fn solve<C: Symbolic>(
    curve: &C,
    puzzles: &[Puzzle<C::Affine>],
    either_sign: bool,
) -> Vec<Solutions<C::Affine>> {
    /// The puzzles whose sums fill the lanes, and still fit the cache.
    const TOGETHER: usize = 48;

    let mut solutions = Vec::with_capacity(puzzles.len());
    for puzzles in puzzles.chunks(TOGETHER) {
        let (mut all_halves, mut sides) = (Vec::new(), Vec::new());
        for puzzle in puzzles {
            let halves = Halves::new(puzzle, either_sign);
            halves.push_sides(curve, &mut sides);
            all_halves.push(halves);
        }
        while sides.iter().any(|sets| sets.len() > 1) {
            merge_neighbours(curve, &mut sides);
        }
        for (halves, [left, right]) in all_halves.iter().zip(sides.as_chunks().0) {
            solutions.push(halves.meet(curve, &left[0], &right[0]));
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
        let lengths = puzzle.lists.iter().map(|list| list.len()).collect_vec();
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
    fn push_sides<G: Group<Affine = A>>(&self, group: &G, sides: &mut Vec<Side<A>>) {
        let lists = self.puzzle.lists.len();
        let (mut left, mut right) = (Vec::with_capacity(lists), Vec::with_capacity(lists));
        left.push(vec![self.puzzle.target]);
        for list in 0..lists {
            let is_left = list < self.middle;
            let mut set = Vec::with_capacity(self.count(list));
            for index in 0..self.count(list) {
                set.push(self.option(group, list, index, is_left));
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
        let marks = right.iter().map(mark).collect_vec();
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
#[inline(never)]
fn merge_neighbours<G: Group>(group: &G, sides: &mut [Side<G::Affine>]) {
    let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
    for sets in sides.iter() {
        for [first, second] in sets.as_chunks().0 {
            for p in first {
                firsts.resize(firsts.len() + second.len(), p);
                seconds.extend(second);
            }
        }
    }
    let mut sums = Vec::with_capacity(firsts.len());
    let piece = firsts.len().div_ceil(firsts.len().div_ceil(LANES));
    for (firsts, seconds) in firsts.chunks(piece).zip(seconds.chunks(piece)) {
        let mut lanes = lanes_of(group, firsts.iter().copied());
        lanes.add(&Addend::each(seconds.iter().copied()));
        sums.append(&mut lanes.sums());
    }

    let mut rest = &sums[..];
    for sets in sides {
        let mut merged = Vec::with_capacity(sets.len().div_ceil(2));
        for [first, second] in sets.as_chunks().0 {
            let own = rest.split_off(..first.len() * second.len()).expect("a sum for each pair");
            merged.push(own.to_vec());
        }
        if sets.len() % 2 == 1 {
            merged.push(sets.swap_remove(sets.len() - 1));
        }
        *sets = merged;
    }
}
