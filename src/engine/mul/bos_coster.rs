//! A sum of many multiples by the method of Bos and Coster (Bernstein et al. 2012, §5).
//!
//! For the two largest scalars, a·P + b·Q = (a − b)·P + b·(P + Q). Among many scalars the two
//! largest are close, so each addition takes several bits off one of them.

use super::Term;
use crate::engine::collect::{CollectVec, MapVec};
use crate::engine::curve::Group;
use crate::engine::field::Uint;

#[inline(never)]
pub fn sum<G: Group>(group: &G, terms: &[Term<G::Affine>]) -> G::Point {
    let mut points = terms.map_vec(|term| group.project(term.point));
    let mut heap = Heap::new(terms.map_vec(|term| term.scalar));
    let mut total = group.zero();
    while let Some((p, a)) = heap.largest().filter(|(_, a)| !a.is_zero()) {
        match heap.second().filter(|(_, b)| a >> 2 < *b) {
            Some((q, b)) => {
                points[q] = group.add(&points[q], &points[p]);
                heap.replace_largest(a - b);
            }
            // Subtracting would take a/b steps, which whoever picks the scalars could make
            // endless. Halving takes one for each bit.
            None => {
                if a.bit(0) {
                    total = group.add(&total, &points[p]);
                }
                points[p] = group.double(&points[p], 1);
                heap.replace_largest(a >> 1);
            }
        }
    }
    total
}

/// A max-heap of indices into `scalars`.
struct Heap {
    scalars: Vec<Uint>,
    order: Vec<usize>,
}

impl Heap {
    fn new(scalars: Vec<Uint>) -> Self {
        let mut order = (0..scalars.len()).collect_vec();
        order.sort_by(|&a, &b| scalars[b].cmp(&scalars[a]));
        Self { scalars, order }
    }

    fn at(&self, place: usize) -> Option<(usize, Uint)> {
        self.order.get(place).map(|&index| (index, self.scalars[index]))
    }

    fn largest(&self) -> Option<(usize, Uint)> {
        self.at(0)
    }

    fn second(&self) -> Option<(usize, Uint)> {
        self.at(self.larger_child(0)?)
    }

    fn larger_child(&self, place: usize) -> Option<usize> {
        let scalar = |place: usize| self.order.get(place).map(|&index| &self.scalars[index]);
        let left = 2 * place + 1;
        scalar(left).map(|_| left + usize::from(scalar(left + 1) > scalar(left)))
    }

    /// Floyd's bottom-up way: the new scalar is small, so the hole goes all the way down, at one
    /// comparison a level, and the scalar then climbs back a step or two.
    fn replace_largest(&mut self, scalar: Uint) {
        let (index, mut hole) = (self.order[0], 0);
        self.scalars[index] = scalar;
        while let Some(child) = self.larger_child(hole) {
            (self.order[hole], hole) = (self.order[child], child);
        }
        while hole > 0 && self.scalars[self.order[(hole - 1) / 2]] < scalar {
            (self.order[hole], hole) = (self.order[(hole - 1) / 2], (hole - 1) / 2);
        }
        self.order[hole] = index;
    }
}
