//! Parallel maps for code that is generic over the curve, and the relay for streams of chunks.
//!
//! Rayon's iterators compile anew for every closure type, and here that would mean for every field.
//! These go through `dyn` calls instead, so their tasks should take a microsecond or more.

#[cfg(feature = "cli")]
mod relay;
#[cfg(all(test, feature = "cli"))]
mod tests;

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(feature = "cli")]
pub use relay::{MOST_IN_FLIGHT, Outlook, Reading, relay, relay_each};

thread_local! {
    static IS_ALONE: Cell<bool> = const { Cell::new(false) };
    static SHARE: Cell<Option<usize>> = const { Cell::new(None) };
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

/// While it lives, this thread is inside some work that counts on only so many threads, and cuts its
/// maps to suit. Any idle thread may still help.
struct Share {
    outer: Option<usize>,
}

impl Share {
    fn begin(threads: usize) -> Self {
        Self { outer: SHARE.replace(Some(threads)) }
    }

    #[cfg(feature = "cli")]
    fn is_begun() -> bool {
        SHARE.get().is_some()
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        SHARE.set(self.outer);
    }
}

/// How many threads a map that began here could count on.
pub fn threads() -> usize {
    if IS_ALONE.get() { 1 } else { SHARE.get().unwrap_or_else(rayon::current_num_threads) }
}

/// Locks state that threads share. No map may run under the guard: while a thread waits for one, it
/// takes up other work, and that may want the same lock.
pub fn lock<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

type Task<'a> = Box<dyn FnMut() + Send + 'a>;

fn run_all(mut tasks: Vec<Task>) {
    if tasks.len() <= 1 || IS_ALONE.get() {
        tasks.iter_mut().for_each(|task| task());
    } else {
        run_halves(&mut tasks, threads());
    }
}

/// Halves down to single tasks. Rayon's iterators would join them into runs, and one thread would end
/// long after the others.
fn run_halves(tasks: &mut [Task], threads: usize) {
    let _share = Share::begin(threads);
    if let [task] = tasks {
        return task();
    }
    let (first, second) = tasks.split_at_mut(tasks.len() / 2);
    rayon::join(|| run_halves(first, threads), || run_halves(second, threads));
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

/// `task` of each input, in order. Only this thread waits for the inputs. It offers them to the others,
/// and does a task itself while those have enough waiting.
#[cfg(feature = "cli")]
pub fn map_as_they_come<T: Send, U: Send>(
    inputs: impl Iterator<Item = T>,
    task: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    let (results, waiting) = (Mutex::new(Vec::new()), &AtomicUsize::new(0));
    let most_waiting = 2 * (threads() - 1);
    let run = &|order: usize, input| {
        let result = task(input);
        lock(&results).push((order, result));
    };
    rayon::in_place_scope(|scope| {
        for (order, input) in inputs.enumerate() {
            if waiting.load(Relaxed) >= most_waiting {
                run(order, input);
                continue;
            }
            waiting.fetch_add(1, Relaxed);
            scope.spawn(move |_| {
                waiting.fetch_sub(1, Relaxed);
                run(order, input);
            });
        }
    });
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_unstable_by_key(|&(order, _)| order);
    results.into_iter().map(|(_, result)| result).collect()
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
