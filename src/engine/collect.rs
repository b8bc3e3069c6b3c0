//! Gathering and sorting vectors, with less work for the compiler than the standard ways.
//!
//! `collect` passes through nine nested generic functions, and the optimizer goes over the loop anew
//! in each of them. Code that is compiled once for every field has thousands of such loops. A sort
//! is some fifty functions for each key.

use std::cmp::Ordering;

pub trait CollectVec: Iterator + Sized {
    #[inline(never)]
    fn collect_vec(self) -> Vec<Self::Item> {
        let mut items = Vec::with_capacity(self.size_hint().0);
        for item in self {
            items.push(item);
        }
        items
    }
}

impl<I: Iterator> CollectVec for I {}

pub trait MapVec<T> {
    /// `f` of each item, in order.
    fn map_vec<'a, U>(&'a self, f: impl FnMut(&'a T) -> U) -> Vec<U>
    where
        T: 'a;
}

impl<T> MapVec<T> for [T] {
    #[inline(never)]
    fn map_vec<'a, U>(&'a self, mut f: impl FnMut(&'a T) -> U) -> Vec<U> {
        let mut results = Vec::with_capacity(self.len());
        for item in self {
            results.push(f(item));
        }
        results
    }
}

/// The values that are there.
#[inline(never)]
pub fn present<T: Copy>(options: &[Option<T>]) -> Vec<T> {
    let mut values = Vec::with_capacity(options.len());
    for option in options {
        if let Some(value) = *option {
            values.push(value);
        }
    }
    values
}

/// Lengthens `items` to `len`, if they are fewer. `resize` would copy a large filler three times for each.
pub fn grow<T: Copy>(items: &mut Vec<T>, len: usize, filler: &T) {
    items.reserve(len.saturating_sub(items.len()));
    while items.len() < len {
        items.push(*filler);
    }
}

/// A stable sort. All its callers share one copy of the algorithm, at a call for each comparison.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for (i, j) in sorting_swaps(items.len(), &|i, j| compare(&items[i], &items[j])) {
        items.swap(i, j);
    }
}

/// Likewise.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// The swaps that sort so many items.
fn sorting_swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    // Place i wants the item from `sources[i]`.
    let mut sources: Vec<_> = (0..count).collect();
    sources.sort_by(|&i, &j| compare(i, j));
    let mut swaps = Vec::new();
    for start in 0..count {
        // The item from `start` travels along its cycle, until it comes to the place that wants it.
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swaps.push((place, source));
            place = source;
        }
        sources[place] = place;
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shared_sort_is_the_standard_stable_one() {
        for code in 0..4_u32.pow(6) {
            let items = (0..code % 7).map(|i| (code >> (2 * i) & 3, i)).collect_vec();
            let (mut own, mut standard) = (items.clone(), items);
            sort_by_key(&mut own, |&(key, _)| key);
            standard.sort_by_key(|&(key, _)| key);
            assert_eq!(own, standard);
        }
    }
}
