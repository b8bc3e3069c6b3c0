//! Fixed-base tables: one addition for each window of a scalar, and no doubling.

use super::recode::window;
use crate::engine::curve::{Addend, Group, Lanes};
use crate::engine::field::Uint;
use crate::engine::parallel;

/// For each window i, the multiples 1 to 2^(w − 1) of 2^(w·i)·P.
pub struct FixedBase<A> {
    shape: Shape,
    windows: Vec<Vec<A>>,
}

/// The costs of tables for scalars of a given length, in additions.
#[derive(Clone, Copy)]
pub struct Shape {
    pub bits: usize,
    pub width: usize,
}

impl Shape {
    /// Wider tables outgrow the caches faster than they save additions.
    const MAX_WIDTH: usize = 13;

    /// The shape that does `uses` multiplications for the least work, building included.
    pub fn best(bits: usize, uses: usize) -> Self {
        let shapes = (1..=Self::MAX_WIDTH).map(|width| Self { bits, width });
        let cost = |shape: &Self| shape.cost_to_build() + uses * shape.windows();
        shapes.min_by_key(cost).expect("there are widths")
    }

    /// The additions in one multiplication. Signed digits need one bit more than the scalar has.
    pub fn windows(self) -> usize {
        (self.bits + 1).div_ceil(self.width)
    }

    pub fn entries(self) -> usize {
        (0..self.windows()).map(|i| self.entries_in(i)).sum()
    }

    /// An entry takes an addition, and fresh memory that costs half as much again.
    pub fn cost_to_build(self) -> usize {
        3 * self.entries() / 2 + 2 * self.bits
    }

    /// The top window may be narrower than the others.
    fn entries_in(self, window: usize) -> usize {
        1 << (self.width - 1).min(self.bits - window * self.width)
    }
}

impl<A: Copy + Send + Sync> FixedBase<A> {
    pub fn new<G: Group<Affine = A>>(group: &G, point: &A, shape: Shape) -> Self {
        /// The entries that one thread builds together, sharing inversions.
        const TASK_SIZE: usize = 8192;

        let mut bases = vec![group.project(point)];
        for i in 1..shape.windows() {
            bases.push(group.double(&bases[i - 1], shape.width));
        }
        let bases = group.normalize(&bases);
        let start = |(i, &base): (usize, &A)| {
            let mut multiples = Vec::with_capacity(shape.entries_in(i));
            multiples.push(base);
            (multiples, shape.entries_in(i))
        };
        let mut windows: Vec<_> = bases.iter().enumerate().map(start).collect();
        parallel::map(windows.chunks_mut(TASK_SIZE >> (shape.width - 1)), |windows| {
            (1..shape.width).for_each(|_| Self::extend(group, windows));
        });
        Self { shape, windows: windows.into_iter().map(|(own, _)| own).collect() }
    }

    /// Doubles the length k of each window that is short of its goal, by adding k·B to all of it.
    fn extend<G: Group<Affine = A>>(group: &G, windows: &mut [(Vec<A>, usize)]) {
        let mut short: Vec<_> =
            windows.iter_mut().filter(|(own, goal)| own.len() < *goal).collect();
        let (mut each, mut last) = (Vec::new(), Vec::new());
        for (multiples, _) in short.iter().map(|window| &**window) {
            for point in multiples {
                let addend = Addend { point, lane: each.len() as u32, negate: false };
                each.push(addend);
                last.push(Addend { point: &multiples[multiples.len() - 1], ..addend });
            }
        }
        let mut lanes = group.lanes(each.len());
        lanes.add(&each);
        lanes.add(&last);
        let mut sums = lanes.finish().into_iter();
        for (multiples, _) in &mut short {
            multiples.extend(sums.by_ref().take(multiples.len()));
        }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Adds scalar·P to a lane for each (lane, scalar, table of P). No lane may be named twice.
    pub fn add_multiples(lanes: &mut dyn Lanes<A>, products: &[(u32, &Uint, &Self)]) {
        let windows = products.iter().map(|(_, _, table)| table.windows.len()).max().unwrap_or(0);
        // Each scalar is read once, while it is in the cache.
        let mut rounds: Vec<_> = (0..windows).map(|_| Vec::with_capacity(products.len())).collect();
        for &(lane, scalar, table) in products {
            let width = table.shape.width;
            for (i, (multiples, round)) in table.windows.iter().zip(&mut rounds).enumerate() {
                let digit = window(scalar, i * width, width);
                if digit != 0 {
                    let point = &multiples[digit.unsigned_abs() as usize - 1];
                    round.push(Addend { point, lane, negate: digit < 0 });
                }
            }
        }
        rounds.iter().for_each(|round| lanes.add(round));
    }
}
