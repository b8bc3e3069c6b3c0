//! Threads and memory: a command works within the limits that it was given, or refuses.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::sync::Once;

use super::Error;
use crate::engine::arch::allocator::Allocator;
use crate::engine::arch::heap;
use crate::engine::parallel::MOST_IN_FLIGHT;

const MAX_THREADS: usize = 1024;
/// Twice a thread's stack, so that half of a memory limit is left for the work.
const ROOM_PER_THREAD: u64 = 4 << 20;

/// The part of a memory limit that allows one more chunk in flight, with room for its tables.
const ROOM_PER_CHUNK: u64 = 1 << 30;

/// Only the binary installs it, so that a program that links this crate keeps its own.
pub const ALLOCATOR: Allocator = Allocator { on_exhaustion: refuse };

/// Allocates nothing. Several threads may come here at once.
extern "C" fn refuse() -> ! {
    const MESSAGE: &str = "ecbv: out of memory\nhint: lower --threads, or raise `ulimit -v`\n";
    static SAID: Once = Once::new();

    SAID.call_once(|| _ = io::stderr().write_all(MESSAGE.as_bytes()));
    signal_hook::low_level::exit(2)
}

/// How many chunks may be in flight beside the first, as far as memory goes.
pub fn chunks_ahead() -> usize {
    let room = heap::limit().map_or(u64::MAX, |limit| limit / ROOM_PER_CHUNK);
    room.min(MOST_IN_FLIGHT as u64 - 1) as usize
}

/// Starts the global pool. By default it has a thread for each core, as far as memory allows.
pub fn start_threads(wanted: Option<NonZeroUsize>) -> Result<(), Error> {
    let room = heap::limit().map_or(u64::MAX, |limit| limit / ROOM_PER_THREAD);
    let most = room.clamp(1, MAX_THREADS as u64) as usize;
    let threads = match wanted {
        Some(wanted) => wanted.get().min(MAX_THREADS),
        None => std::thread::available_parallelism().map_or(1, usize::from).min(most),
    };
    if threads > most {
        let cause = format!("the limit on memory has room for {most} threads, not {threads}");
        return Err(Error::usage(cause, "lower --threads, or raise `ulimit -v`"));
    }
    heap::tune(threads);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    Ok(pool.start_handler(|_| heap::prepare_thread()).use_current_thread().build_global()?)
}
