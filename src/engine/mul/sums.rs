//! Many independent sums of points, scheduled so that each step adds once to many of them.

use crate::engine::curve::{Addend, Group, LANES};

/// Items sorted into numbered bins.
pub struct Bins<T> {
    items: Vec<T>,
    /// Bin i is `items[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
}

/// Takes the items of [`Bins::new`]: first to count them, and then to place them.
pub struct Sorter<T> {
    bins: Bins<T>,
    sample: Option<T>,
}

impl<T: Copy> Sorter<T> {
    #[inline(always)]
    pub fn put(&mut self, bin: usize, item: T) {
        let next = &mut self.bins.bounds[bin + 1];
        match self.bins.items.get_mut(*next as usize) {
            Some(place) => *place = item,
            None => _ = self.sample.get_or_insert(item),
        }
        *next += 1;
    }
}

impl<T: Copy> Bins<T> {
    /// A stable counting sort into `count` bins. `list` is called twice, for the same items.
    #[inline]
    pub fn new(count: usize, mut list: impl FnMut(&mut Sorter<T>)) -> Self {
        let bins = Self { items: Vec::new(), bounds: vec![0; count + 1] };
        let mut sorter = Sorter { bins, sample: None };
        list(&mut sorter);
        let mut total = 0;
        for bound in &mut sorter.bins.bounds {
            (*bound, total) = (total, total + *bound);
        }
        sorter.bins.items = sorter.sample.map_or(Vec::new(), |any| vec![any; total as usize]);
        list(&mut sorter);
        sorter.bins
    }

    pub fn into_items(self) -> Vec<T> {
        self.items
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[T]> + ExactSizeIterator {
        self.bounds.windows(2).map(|bounds| &self.items[bounds[0] as usize..bounds[1] as usize])
    }
}

/// Addends, binned by the lanes that they name.
pub fn by_lane<'a, A>(count: usize, addends: &[Addend<'a, A>]) -> Bins<Addend<'a, A>> {
    Bins::new(count, |bins| {
        addends.iter().for_each(|addend| bins.put(addend.lane as usize, *addend))
    })
}

/// The sum of each bin.
///
/// Sums of like length share lanes, the longest first, so that every step moves a solid run of
/// them. A long sum is cut into parts, which a further pass adds up. So the number of steps grows
/// with the logarithm of the longest sum, even when one bin holds everything.
pub fn sum_bins<G: Group>(group: &G, bins: &Bins<Addend<G::Affine>>) -> Vec<G::Affine> {
    let longest = (bins.items.len() / LANES).clamp(4, 32);
    let parts = Bins::new(longest, |parts| {
        for (bin, all) in bins.iter().enumerate() {
            for part in all.chunks(longest) {
                parts.put(longest - part.len(), (bin as u32, part, part.len() == all.len()));
            }
        }
    });
    let parts = parts.into_items();

    let (mut sums, mut partial) = (vec![group.identity(); bins.iter().len()], Vec::new());
    let mut addends = Vec::with_capacity(LANES.min(parts.len()));
    for parts in parts.chunks(parts.len().div_ceil(parts.len().div_ceil(LANES).max(1)).max(1)) {
        let mut lanes = group.lanes(parts.len());
        for step in 0..parts[0].1.len() {
            let moving = &parts[..parts.partition_point(|(_, part, _)| step < part.len())];
            addends.clear();
            addends.extend(
                moving
                    .iter()
                    .enumerate()
                    .map(|(lane, (_, part, _))| Addend { lane: lane as u32, ..part[step] }),
            );
            lanes.add(&addends);
        }
        for (&(bin, _, is_whole), sum) in parts.iter().zip(lanes.sums()) {
            if is_whole { sums[bin as usize] = sum } else { partial.push((bin, sum)) }
        }
    }
    if !partial.is_empty() {
        let addends =
            partial.iter().map(|(lane, point)| Addend { point, lane: *lane, negate: false });
        let totals = sum_bins(group, &by_lane(sums.len(), &addends.collect::<Vec<_>>()));
        partial.iter().for_each(|&(bin, _)| sums[bin as usize] = totals[bin as usize]);
    }
    sums
}
