//! Many accumulators that advance together, so that they can share work.

use super::Group;
use crate::engine::arch::cpu::prefetch;

/// A request to add ±`point` to one lane.
pub struct Addend<'a, A> {
    pub point: &'a A,
    pub lane: u32,
    pub negate: bool,
}

impl<A> Clone for Addend<'_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Addend<'_, A> {}

/// Iterates over addends, and meanwhile fetches the points of later ones: tables outgrow the cache.
#[inline(always)]
pub fn prefetching<'s, 'a, A>(
    addends: &'s [Addend<'a, A>],
) -> impl Iterator<Item = &'s Addend<'a, A>> {
    const AHEAD: usize = 16;
    addends.iter().enumerate().map(|(i, addend)| {
        addends.get(i + AHEAD).inspect(|later| prefetch(later.point));
        addend
    })
}

/// Owns its layout, so an algorithm written against it runs on any of them.
pub trait Lanes<A> {
    /// No two addends of one call may name the same lane.
    fn add(&mut self, addends: &[Addend<A>]);
    /// Multiplies every lane by 2^`times`.
    fn double(&mut self, times: usize);
    /// Applies τ^`times` to every lane.
    fn frobenius(&mut self, times: usize);
    fn finish(self: Box<Self>) -> Vec<A>;
}

/// Lanes that share only their last inversion: for Edwards curves, and for a few lanes on any.
pub struct Projective<G: Group> {
    group: G,
    /// `None` until the first addend, which is then a copy and no addition.
    sums: Vec<Option<G::Point>>,
}

impl<G: Group> Projective<G> {
    pub fn new(group: G, count: usize) -> Self {
        Self { group, sums: vec![None; count] }
    }
}

impl<G: Group> Lanes<G::Affine> for Projective<G> {
    fn add(&mut self, addends: &[Addend<G::Affine>]) {
        for addend in prefetching(addends) {
            let q = self.group.signed(addend.point, addend.negate);
            match &mut self.sums[addend.lane as usize] {
                Some(sum) => *sum = self.group.add_affine(sum, &q),
                empty => *empty = Some(self.group.project(&q)),
            }
        }
    }

    fn double(&mut self, times: usize) {
        self.sums.iter_mut().flatten().for_each(|sum| *sum = self.group.double(sum, times));
    }

    fn frobenius(&mut self, times: usize) {
        self.sums.iter_mut().flatten().for_each(|sum| *sum = self.group.frobenius(sum, times));
    }

    fn finish(self: Box<Self>) -> Vec<G::Affine> {
        let used: Vec<_> = self.sums.iter().flatten().copied().collect();
        let mut used = self.group.normalize(&used).into_iter();
        let next = |sum: &Option<_>| sum.and_then(|_| used.next()).unwrap_or(self.group.identity());
        self.sums.iter().map(next).collect()
    }
}
