//! Grouping in linear time, which keeps the order in which things first come.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

pub fn distinct<T: Copy + Eq + Hash>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    values.into_iter().filter(|&value| seen.insert(value)).collect()
}

/// The items that share a key, for each key. No group is empty.
pub fn grouped<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut places, mut groups) = (HashMap::new(), Vec::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(item);
    }
    groups
}
