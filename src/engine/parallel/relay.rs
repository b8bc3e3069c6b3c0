//! Keeps several chunks of a stream in flight, so that no thread waits for another's serial steps.
//!
//! A chunk is read, worked on and written. One thread at a time reads, and one at a time writes, in
//! the order of reading. A thread that has no chunk helps with the maps of those that do, so a short
//! input, the end of a long one, and a pipe that pauses still use every core.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::{Share, lock, threads};

/// Each chunk in flight takes memory, and beyond this many their serial steps overlap well enough.
pub const MOST_IN_FLIGHT: usize = 16;
/// No further chunk is read while those in flight hold this much input.
pub(super) const MOST_BYTES: usize = 128 << 20;

pub struct Reading<T> {
    /// The next chunk, if there is one yet.
    pub chunk: Option<T>,
    /// How much input the chunk holds.
    pub bytes: usize,
    pub outlook: Outlook,
}

/// What may follow a reading.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outlook {
    /// More is there to be read.
    Flowing,
    /// The next reading may have to wait. So it begins only once every chunk is written, and until
    /// then all the threads work on those.
    Paused,
    Ended,
}

type Read<'a, T> = &'a mut (dyn FnMut() -> Reading<T> + Send + 'a);
type Write<'a, U, E> = &'a mut (dyn FnMut(U) -> Result<(), E> + Send + 'a);

/// Takes each chunk from `read` through `work` to `write`, until the end or the first error. No more
/// than `most_in_flight` chunks are read and not yet written, so a slow `write` holds back `read`.
///
/// `read` must wait for input on its own thread, and not in a task: a thread that took up that task
/// could be in the midst of an earlier chunk, which would then wait as well.
pub fn relay<'a, T, U: Send, E: Send>(
    most_in_flight: usize,
    read: Read<'a, T>,
    work: &'a (dyn Fn(T) -> U + Sync),
    write: Write<'a, U, E>,
) -> Result<(), E> {
    let threads = threads();
    let state = State {
        read: Some(read),
        write: Some(write),
        outlook: Outlook::Flowing,
        in_flight: VecDeque::new(),
        written: 0,
        runners: 0,
        error: None,
    };
    // With one more than the threads, a thread that ends its chunk early need not wait for its turn.
    let most_in_flight = most_in_flight.clamp(1, MOST_IN_FLIGHT).min(threads + 1);
    let relay = Relay { state: Mutex::new(state), work, threads, most_in_flight };
    rayon::in_place_scope(|scope| relay.run(scope));
    lock(&relay.state).error.take().map_or(Ok(()), Err)
}

/// [`relay`] for chunks that never have to be waited for, and whose size is bounded.
pub fn relay_each<T: Send, U: Send, E: Send>(
    most_in_flight: usize,
    chunks: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> U + Sync,
    mut write: impl FnMut(U) -> Result<(), E> + Send,
) -> Result<(), E> {
    let mut chunks = chunks.peekable();
    let read = &mut || {
        let chunk = chunks.next();
        let outlook = if chunks.peek().is_some() { Outlook::Flowing } else { Outlook::Ended };
        Reading { chunk, bytes: 0, outlook }
    };
    relay(most_in_flight, read, &work, &mut write)
}

struct Relay<'a, T, U, E> {
    state: Mutex<State<'a, T, U, E>>,
    work: &'a (dyn Fn(T) -> U + Sync),
    threads: usize,
    most_in_flight: usize,
}

struct State<'a, T, U, E> {
    /// `None` while a thread reads.
    read: Option<Read<'a, T>>,
    /// `None` while a thread writes, and after an error.
    write: Option<Write<'a, U, E>>,
    outlook: Outlook,
    /// The chunks that are not yet written, in order.
    in_flight: VecDeque<InFlight<U>>,
    written: usize,
    /// How many threads are working on a chunk of their own.
    runners: usize,
    error: Option<E>,
}

struct InFlight<U> {
    bytes: usize,
    /// The result of the work, while it awaits its turn to be written.
    done: Option<U>,
}

impl<T, U: Send, E: Send> Relay<'_, T, U, E> {
    /// Takes chunk after chunk, and returns as soon as this thread cannot read one. The thread that
    /// reads or writes just then goes on, so the last one returns only at the end.
    fn run<'s>(&'s self, scope: &rayon::Scope<'s>) {
        while let Some((number, chunk)) = self.read() {
            let share = Share::begin(self.share());
            self.call_idle_threads(scope);
            let done = (self.work)(chunk);
            drop(share);
            if self.write(number, done) {
                self.call_idle_threads(scope);
            }
        }
    }

    /// The next chunk and its number, unless it is not this thread's turn to read.
    fn read(&self) -> Option<(usize, T)> {
        let mut state = lock(&self.state);
        while self.may_read(&state) {
            let read = state.read.take()?;
            drop(state);
            let Reading { chunk, bytes, outlook } = read();
            state = lock(&self.state);
            (state.read, state.outlook) = (Some(read), outlook);
            if let Some(chunk) = chunk {
                state.runners += 1;
                state.in_flight.push_back(InFlight { bytes, done: None });
                return Some((state.written + state.in_flight.len() - 1, chunk));
            }
        }
        None
    }

    fn may_read(&self, state: &State<T, U, E>) -> bool {
        let room = match state.outlook {
            Outlook::Flowing => self.most_in_flight,
            Outlook::Paused => 1,
            Outlook::Ended => 0,
        };
        let bytes: usize = state.in_flight.iter().map(|chunk| chunk.bytes).sum();
        let has_room = state.in_flight.len() < room && bytes < MOST_BYTES;
        has_room && state.read.is_some() && state.error.is_none()
    }

    /// How many threads a chunk that begins now can count on. The fewer, the longer and cheaper its sums.
    fn share(&self) -> usize {
        /// While the input flows, about so many chunks are soon being worked on.
        const SOON: usize = 4;

        let state = lock(&self.state);
        let soon =
            if state.outlook == Outlook::Flowing { SOON.min(self.most_in_flight) } else { 1 };
        self.threads.div_ceil(state.runners.max(soon))
    }

    /// Offers the next reading to the other threads.
    fn call_idle_threads<'s>(&'s self, scope: &rayon::Scope<'s>) {
        let state = lock(&self.state);
        let is_flowing = state.outlook == Outlook::Flowing && self.may_read(&state);
        let has_others = state.runners.max(1) < self.threads;
        drop(state);
        if is_flowing && has_others {
            scope.spawn_broadcast(|scope, _| {
                // A thread that waits inside a map gets this call too. Were it to take a chunk, the
                // chunk of that map would have to wait for it.
                if !Share::is_begun() {
                    self.run(scope);
                }
            });
        }
    }

    /// Hands in a chunk, and writes those whose turn has come. Says whether that made room for several.
    fn write(&self, number: usize, done: U) -> bool {
        let mut state = lock(&self.state);
        let first = state.written;
        state.runners -= 1;
        state.in_flight[number - first].done = Some(done);
        let Some(write) = state.write.take() else { return false };
        while let Some(done) = state.in_flight.front_mut().and_then(|chunk| chunk.done.take()) {
            drop(state);
            let written = write(done);
            state = lock(&self.state);
            state.in_flight.pop_front();
            state.written += 1;
            if let Err(error) = written {
                state.error = Some(error);
                return false;
            }
        }
        state.write = Some(write);
        state.written > first + 1
    }
}
