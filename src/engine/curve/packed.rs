//! Where lanes keep their points between steps: in packs, ready for the next product.
//!
//! A step *opens* the lanes that it moves. Neighbours that fill a pack are worked on where they
//! lie. Others are first gathered into spare packs, and go back when the step *closes*.

use std::borrow::Cow;

use super::{Addend, LANES};
use crate::engine::arch::cpu::prefetch;
use crate::engine::collect::CollectVec;
use crate::engine::field::pack::{MAX_WIDTH, Packer, splat, unpack};
use crate::engine::field::{Field, Secrecy};

/// The fewest equal pieces, of at most [`LANES`] and in whole packs, that cover `items`.
pub fn strides<T>(items: &[T]) -> std::slice::Chunks<'_, T> {
    let count = items.len().div_ceil(LANES).max(1);
    items.chunks(items.len().div_ceil(count).max(1).next_multiple_of(MAX_WIDTH))
}

/// The addends of a pack. Spare places repeat the last, and so just compute its result again.
pub type PackOf<'s, 'a, A> = [&'s Addend<'a, A>; MAX_WIDTH];

/// Gives `take` the addends a pack at a time, with the pack's index. Meanwhile the points of later
/// ones are fetched: tables outgrow the cache.
#[inline(always)]
pub fn for_each_pack<'s, 'a, A>(
    addends: &'s [Addend<'a, A>],
    width: usize,
    mut take: impl FnMut(usize, PackOf<'s, 'a, A>),
) {
    const AHEAD: usize = 24;

    let Some(last) = addends.last() else { return };
    addends.iter().take(AHEAD).for_each(|addend| prefetch(addend.point));
    for (i, own) in addends.chunks(width).enumerate() {
        if let Some(later) = addends.get(i * width + AHEAD..(i + 1) * width + AHEAD) {
            (0..width).for_each(|place| prefetch(later[place].point));
        }
        let mut pack = [last; MAX_WIDTH];
        for (place, addend) in pack.iter_mut().enumerate().take(width) {
            *addend = own.get(place).unwrap_or(last);
        }
        take(i, pack);
    }
}

fn places_of_true(flags: &[bool]) -> Vec<u32> {
    let mut places = (0..flags.len() as u32).collect_vec();
    places.retain(|&place| flags[place as usize]);
    places
}

/// The lane for each place of a pack.
type Places = [u32; MAX_WIDTH];

/// Points of N coordinates.
pub struct Packed<F, P: Packer<F>, const N: usize> {
    packer: P,
    pub secrecy: Secrecy,
    /// The lanes' own packs, and then the spare ones.
    packs: Vec<[P::Pack; N]>,
    /// A lane is empty, and stands for the neutral element, until it is occupied.
    is_occupied: Vec<bool>,
    empty_lanes: usize,
    /// The open lanes in each spare pack.
    borrowed: Vec<Places>,
    /// The index of the pack that holds each group of open lanes.
    open_packs: Vec<usize>,
}

impl<F: Field, P: Packer<F>, const N: usize> Packed<F, P, N> {
    /// `count` empty lanes, which hold `filler`.
    pub fn new(packer: P, count: usize, filler: [F; N], secrecy: Secrecy) -> Self {
        // Unless the lanes fill their last pack, every step needs a spare one.
        let mut packs = Vec::with_capacity(count.div_ceil(P::WIDTH) + 1);
        let mut pack = [splat(packer, &filler[0]); N];
        for i in 1..N {
            pack[i] = splat(packer, &filler[i]);
        }
        packs.resize(count.div_ceil(P::WIDTH), pack);
        Self {
            packer,
            secrecy,
            packs,
            is_occupied: vec![false; count],
            empty_lanes: count,
            borrowed: Vec::new(),
            open_packs: Vec::new(),
        }
    }

    fn own_packs(&self) -> usize {
        self.is_occupied.len().div_ceil(P::WIDTH)
    }

    pub fn all(&mut self) -> &mut [[P::Pack; N]] {
        let own = self.own_packs();
        &mut self.packs[..own]
    }

    pub fn occupied(&self) -> Vec<u32> {
        places_of_true(&self.is_occupied)
    }

    /// Whether every lane is occupied, and there are so many.
    pub fn is_full_at(&self, lanes: usize) -> bool {
        self.empty_lanes == 0 && self.is_occupied.len() == lanes
    }

    pub fn set_occupied(&mut self, lane: u32, is_occupied: bool) {
        let was_occupied = std::mem::replace(&mut self.is_occupied[lane as usize], is_occupied);
        self.empty_lanes = self.empty_lanes + usize::from(was_occupied) - usize::from(is_occupied);
    }

    pub fn read(&self, lane: u32) -> [F; N] {
        let (pack, place) = (lane as usize / P::WIDTH, lane as usize % P::WIDTH);
        let mut point = [F::ZERO; N];
        for (coordinate, packed) in point.iter_mut().zip(&self.packs[pack]) {
            *coordinate = unpack(self.packer, packed)[place];
        }
        point
    }

    /// One point for each lane, given one for each place of [`Self::all`].
    pub fn with_empty_lanes_as<A: Copy>(&self, neutral: A, mut points: Vec<A>) -> Vec<A> {
        points.truncate(self.is_occupied.len());
        for (point, _) in points.iter_mut().zip(&self.is_occupied).filter(|(_, own)| !**own) {
            *point = neutral;
        }
        points
    }

    /// The addends for empty lanes, and the others.
    #[inline(always)]
    pub fn sort_out<'s, 'a, A>(
        &self,
        addends: &'s [Addend<'a, A>],
    ) -> [Cow<'s, [Addend<'a, A>]>; 2] {
        let is_occupied = |addend: &&Addend<A>| self.is_occupied[addend.lane as usize];
        let occupied = match self.empty_lanes {
            0 => addends.len(),
            _ => addends.iter().filter(is_occupied).count(),
        };
        if occupied == 0 || occupied == addends.len() {
            let (others, firsts) = addends.split_at(occupied);
            return [firsts.into(), others.into()];
        }
        let (others, firsts): (Vec<_>, Vec<_>) = addends.iter().partition(is_occupied);
        [firsts.into(), others.into()]
    }

    /// Starts a step on the items' lanes, which must be distinct.
    #[inline(always)]
    pub fn open<T>(&mut self, items: &[T], lane: impl Fn(&T) -> u32) {
        self.open_packs.clear();
        self.borrowed.clear();
        for items in items.chunks(P::WIDTH) {
            let home = lane(&items[0]) as usize / P::WIDTH;
            let is_home = items.len() == P::WIDTH
                && (0..P::WIDTH).all(|i| lane(&items[i]) as usize == home * P::WIDTH + i);
            let places = || std::array::from_fn(|i| lane(&items[i.min(items.len() - 1)]));
            let pack = if is_home { home } else { self.gather(places()) };
            self.open_packs.push(pack);
        }
    }

    /// Copies lanes into the next spare pack, and gives its index.
    #[inline(never)]
    fn gather(&mut self, lanes: Places) -> usize {
        let spare = self.own_packs() + self.borrowed.len();
        if spare == self.packs.len() {
            self.packs.push(self.packs[0]);
        }
        let (own, spares) = self.packs.split_at_mut(spare);
        for (i, lane) in lanes.into_iter().take(P::WIDTH).enumerate() {
            for (to, from) in spares[0].iter_mut().zip(&own[lane as usize / P::WIDTH]) {
                P::copy_place((to, i), (from, lane as usize % P::WIDTH));
            }
        }
        self.borrowed.push(lanes);
        spare
    }

    /// The pack that holds the i-th group of open lanes.
    #[inline(always)]
    pub fn pack(&mut self, i: usize) -> &mut [P::Pack; N] {
        &mut self.packs[self.open_packs[i]]
    }

    /// Ends a step. One that has changed no pack may be dropped instead.
    pub fn close(&mut self) {
        let count = self.own_packs();
        let (own, spares) = self.packs.split_at_mut(count);
        for (lanes, spare) in self.borrowed.iter().zip(spares) {
            for (i, &lane) in lanes.iter().take(P::WIDTH).enumerate() {
                for (to, from) in own[lane as usize / P::WIDTH].iter_mut().zip(&*spare) {
                    P::copy_place((to, lane as usize % P::WIDTH), (from, i));
                }
            }
        }
    }
}

impl<F, P: Packer<F>, const N: usize> Drop for Packed<F, P, N> {
    fn drop(&mut self) {
        self.secrecy.discard(&mut self.packs);
    }
}
