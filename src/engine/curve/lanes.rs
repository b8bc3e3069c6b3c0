//! Many accumulators that advance together, so that they can share work.

use super::Group;
use crate::engine::collect::{CollectVec, MapVec, present};

/// So many lanes hardly feel a shared inversion. More would only spill out of the cache.
pub const LANES: usize = 1024;

/// A request to add ±`point` to one lane.
pub struct Addend<'a, A> {
    pub point: &'a A,
    pub lane: u32,
    pub negate: bool,
}

impl<'a, A> Addend<'a, A> {
    /// The first point for lane 0, the next for lane 1, and so on.
    #[inline]
    pub fn each(points: impl Iterator<Item = &'a A>) -> Vec<Self> {
        let addend = |(lane, point)| Self { point, lane: lane as u32, negate: false };
        points.enumerate().map(addend).collect_vec()
    }
}

impl<A> Clone for Addend<'_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Addend<'_, A> {}

/// Owns its layout, so an algorithm written against it runs on any of them.
pub trait Lanes<A> {
    /// No two addends of one call may name the same lane.
    fn add(&mut self, addends: &[Addend<A>]);
    /// Multiplies every lane by 2^`times`.
    fn double(&mut self, times: usize);
    /// Doubles every lane, and then adds.
    fn double_and_add(&mut self, addends: &[Addend<A>]) {
        self.double(1);
        self.add(addends);
    }
    /// Applies τ^`times` to every lane.
    fn frobenius(&mut self, times: usize);
    fn sums(&mut self) -> Vec<A>;
    /// Empties every lane, which is quicker than making new ones.
    fn clear(&mut self);
}

/// Lanes that start at these points.
#[inline]
pub fn lanes_of<'a, G: Group>(
    group: &G,
    points: impl Iterator<Item = &'a G::Affine>,
) -> Box<dyn Lanes<G::Affine>> {
    let addends = Addend::each(points);
    let mut lanes = group.lanes(addends.len());
    lanes.add(&addends);
    lanes
}

/// Lanes that share only their last inversion, for when there are few.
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
        for addend in addends {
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

    fn sums(&mut self) -> Vec<G::Affine> {
        let used = present(&self.sums);
        let mut used = self.group.normalize(&used).into_iter();
        let next = |sum: &Option<_>| sum.and_then(|_| used.next()).unwrap_or(self.group.identity());
        self.sums.map_vec(next)
    }

    fn clear(&mut self) {
        self.sums.fill(None);
    }
}
