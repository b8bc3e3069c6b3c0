//! With every R in hand up to its sign, finds the signs with Σ ±Rᵢ = T.
//!
//! Algorithm N (Karati 2014, §3.1) forms all 2^t sums. Here the sums of each half meet in the
//! middle, which takes about 3·2^((t − 1)/2) additions, and many searches run in lockstep.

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

/// With `either_sign`, a point may be replaced by its negative.
pub fn solve<C: Symbolic>(
    curve: &C,
    puzzles: &[Puzzle<C::Affine>],
    either_sign: bool,
) -> Vec<Solutions<C::Affine>> {
    /// The puzzles whose sums fill the lanes, and still fit the cache.
    const TOGETHER: usize = 48;

    let solve_some = |puzzles: &[Puzzle<C::Affine>]| {
        let halves: Vec<_> =
            puzzles.iter().map(|puzzle| Halves::new(puzzle, either_sign)).collect();
        let sums = all_sums(curve, halves.iter().flat_map(|halves| halves.sets(curve)).collect());
        let meet =
            |(halves, [left, right]): (&Halves<_>, &[Vec<_>; 2])| halves.meet(curve, left, right);
        halves.iter().zip(sums.as_chunks().0).map(meet).collect::<Vec<_>>()
    };
    puzzles.chunks(TOGETHER).flat_map(solve_some).collect()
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

impl<'a, A: Copy + Eq> Halves<'a, A> {
    fn new(puzzle: &'a Puzzle<'a, A>, either_sign: bool) -> Self {
        let signs = 1 + usize::from(either_sign);
        let choices =
            |lists: &[&[A]]| lists.iter().map(|list| signs * list.len()).product::<usize>();
        let sums = |&middle: &usize| {
            choices(&puzzle.lists[..middle]) + choices(&puzzle.lists[middle..]) / signs
        };
        let middle = (0..puzzle.lists.len()).min_by_key(sums).expect("a puzzle has a list");
        Self { puzzle, either_sign, middle }
    }

    fn count(&self, list: usize) -> usize {
        self.puzzle.lists[list].len() << usize::from(self.either_sign && list != self.middle)
    }

    /// A list's points, and then their negatives.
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

    /// For each side, the sets from which one point each is to be added up.
    fn sets<G: Group<Affine = A>>(&self, group: &G) -> [Vec<Vec<A>>; 2] {
        let set = |list| {
            (0..self.count(list)).map(|i| self.option(group, list, i, list < self.middle)).collect()
        };
        let left = std::iter::once(vec![self.puzzle.target]).chain((0..self.middle).map(set));
        [left.collect(), (self.middle..self.puzzle.lists.len()).map(set).collect()]
    }

    fn meet<C: Symbolic<Affine = A>>(&self, curve: &C, left: &[A], right: &[A]) -> Solutions<A> {
        // Opposite points share their known coordinate.
        let mark = |p: &A| curve.split(p)[0].glimpse() as u32;
        let marks: Vec<_> = right.iter().map(mark).collect();
        let mut found = None;
        for (i, p) in left.iter().enumerate().filter(|(_, p)| marks.contains(&mark(p))) {
            for flipped in [false, true].into_iter().take(1 + usize::from(self.either_sign)) {
                let p = curve.signed(p, flipped);
                for j in (0..right.len()).filter(|&j| right[j] == p) {
                    if found.replace((i * right.len() + j, flipped)).is_some() {
                        return Solutions::Several;
                    }
                }
            }
        }
        let Some((mut index, flipped)) = found else { return Solutions::None };
        let chosen = |list| {
            let own = index % self.count(list);
            index /= self.count(list);
            self.option(curve, list, own, flipped && list >= self.middle)
        };
        let mut points: Vec<_> = (0..self.puzzle.lists.len()).rev().map(chosen).collect();
        points.reverse();
        Solutions::One(points)
    }
}

/// For each side, every sum of one point from each of its sets, with the last set varying fastest.
/// Neighbouring sets are merged level by level, so that little is added before the last level.
fn all_sums<G: Group>(group: &G, mut sides: Vec<Vec<Vec<G::Affine>>>) -> Vec<Vec<G::Affine>> {
    while sides.iter().any(|sets| sets.len() > 1) {
        let mut operands = Vec::new();
        for [first, second] in sides.iter().flat_map(|sets| sets.as_chunks().0) {
            first.iter().for_each(|p| operands.extend(second.iter().map(|q| [p, q])));
        }
        let mut sums = Vec::with_capacity(operands.len());
        for operands in operands.chunks(operands.len().div_ceil(operands.len().div_ceil(LANES))) {
            let mut lanes = lanes_of(group, operands.iter().map(|&[p, _]| p));
            lanes.add(&Addend::each(operands.iter().map(|&[_, q]| q)));
            sums.extend(lanes.sums());
        }
        let mut rest = &sums[..];
        for sets in &mut sides {
            let odd = (sets.len() % 2 == 1).then(|| sets.pop()).flatten();
            let merge = |[first, second]: &[Vec<_>; 2]| {
                rest.split_off(..first.len() * second.len()).expect("a sum for each pair").to_vec()
            };
            *sets = sets.as_chunks().0.iter().map(merge).chain(odd).collect();
        }
    }
    sides.into_iter().flatten().collect()
}
