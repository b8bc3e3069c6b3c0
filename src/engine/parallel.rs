//! Parallel maps for code that is generic over the curve.
//!
//! Rayon's iterators compile anew for every closure type, and here that would mean for every field.
//! These go through one `dyn` call instead, so their tasks should take a microsecond or more.

use std::ops::RangeInclusive;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

fn for_each(count: usize, task: &(dyn Fn(usize) + Sync)) {
    match count {
        1 => task(0),
        // Left to itself, rayon joins tasks into runs, and one thread ends long after the others.
        _ => (0..count).into_par_iter().with_max_len(1).for_each(task),
    }
}

/// `task` of each input, in order.
pub fn map<T: Send, U: Send>(
    inputs: impl IntoIterator<Item = T>,
    task: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    let slots: Vec<_> = inputs.into_iter().map(|input| Mutex::new((Some(input), None))).collect();
    for_each(slots.len(), &|i| {
        let mut slot = slots[i].lock().unwrap_or_else(PoisonError::into_inner);
        slot.1 = slot.0.take().map(&task);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

/// The length of equal pieces of `count` inputs that keep every thread busy, within `lengths` as far
/// as `count` allows.
pub fn even_piece(count: usize, lengths: RangeInclusive<usize>) -> usize {
    let pieces = count.div_ceil(*lengths.end()).next_multiple_of(rayon::current_num_threads());
    count.div_ceil(pieces.min(count / lengths.start()).max(1)).max(1)
}

/// Applies a bulk operation to pieces of `inputs`, and joins the results.
pub fn in_pieces<T: Sync, U: Clone + Send>(
    inputs: &[T],
    piece: usize,
    operation: impl Fn(&[T]) -> Vec<U> + Sync,
) -> Vec<U> {
    map(inputs.chunks(piece), operation).concat()
}
