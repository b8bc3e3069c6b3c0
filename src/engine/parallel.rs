//! Parallel maps for code that is generic over the curve.
//!
//! Rayon's iterators compile anew for every closure type, and here that would mean for every field.
//! These go through `dyn` calls instead, so their tasks should take a microsecond or more.

use std::cell::Cell;
use std::ops::RangeInclusive;

use rayon::prelude::*;

thread_local! {
    static IS_ALONE: Cell<bool> = const { Cell::new(false) };
}

/// While it lives, this thread runs its maps by itself, and neither uses nor starts a pool.
pub struct Alone {
    was_alone: bool,
}

impl Alone {
    pub fn begin() -> Self {
        Self { was_alone: IS_ALONE.replace(true) }
    }
}

impl Drop for Alone {
    fn drop(&mut self) {
        IS_ALONE.set(self.was_alone);
    }
}

/// How many threads would share a map that began here.
pub fn threads() -> usize {
    if IS_ALONE.get() { 1 } else { rayon::current_num_threads() }
}

type Task<'a> = Box<dyn FnMut() + Send + 'a>;

fn run_all(mut tasks: Vec<Task>) {
    if tasks.len() <= 1 || IS_ALONE.get() {
        tasks.iter_mut().for_each(|task| task());
    } else {
        // Left to itself, rayon joins tasks into runs, and one thread ends long after the others.
        tasks.par_iter_mut().with_max_len(1).for_each(|task| task());
    }
}

/// `task` of 0, 1, …, `count` − 1.
#[inline(never)]
fn by_index<U: Send>(count: usize, task: &(dyn Fn(usize) -> U + Sync)) -> Vec<U> {
    let (mut slots, mut tasks) = (Vec::with_capacity(count), Vec::<Task>::with_capacity(count));
    for _ in 0..count {
        slots.push(None);
    }
    for slot in &mut slots {
        let index = tasks.len();
        tasks.push(Box::new(move || *slot = Some(task(index))));
    }
    run_all(tasks);
    let mut results = Vec::with_capacity(count);
    for slot in &mut slots {
        results.push(slot.take().expect("every task has run"));
    }
    results
}

/// `task` of each input, in order.
#[inline]
pub fn map<'a, T: Sync, U: Send>(inputs: &'a [T], task: impl Fn(&'a T) -> U + Sync) -> Vec<U> {
    by_index(inputs.len(), &|i| task(&inputs[i]))
}

/// `task` of each piece of `len` inputs, in order.
#[inline]
pub fn map_pieces<'a, T: Sync, U: Send>(
    inputs: &'a [T],
    len: usize,
    task: impl Fn(&'a [T]) -> U + Sync,
) -> Vec<U> {
    by_index(inputs.len().div_ceil(len), &|i| {
        task(&inputs[i * len..inputs.len().min((i + 1) * len)])
    })
}

/// Applies a bulk operation to pieces of `len` inputs, and joins the results.
#[inline]
pub fn in_pieces<'a, T: Sync, U: Send>(
    inputs: &'a [T],
    len: usize,
    operation: impl Fn(&'a [T]) -> Vec<U> + Sync,
) -> Vec<U> {
    joined(map_pieces(inputs, len, operation))
}

#[inline(never)]
fn joined<U>(mut pieces: Vec<Vec<U>>) -> Vec<U> {
    let mut total = 0;
    for piece in &pieces {
        total += piece.len();
    }
    let mut all = Vec::with_capacity(total);
    for piece in &mut pieces {
        all.append(piece);
    }
    all
}

/// The length of equal pieces of `count` inputs that keep every thread busy, within `lengths` as far
/// as `count` allows.
pub fn even_piece(count: usize, lengths: RangeInclusive<usize>) -> usize {
    let pieces = count.div_ceil(*lengths.end()).next_multiple_of(threads());
    count.div_ceil(pieces.min(count / lengths.start()).max(1)).max(1)
}
