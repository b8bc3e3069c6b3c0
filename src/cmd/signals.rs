//! What happens on SIGINT, SIGTERM, SIGHUP and the like.
//!
//! Until a command makes a [leftover](super::leftovers) or calls [`defer`], nothing is installed.
//! From then on one thread waits for a signal, clears the leftovers away, and ends the process.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use signal_hook::{flag, low_level};
pub use system::FATAL;
use system::{Alarm, is_ignored, is_under_nohup};

use super::cleanup;

/// How the process ends after a signal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// As if the signal had never been caught.
    BySignal,
    /// The command returns an error of its own. A second signal exits with 2 at once.
    WithError,
}

struct Deferral {
    signals: &'static [c_int],
    ending: Ending,
}

static DEFERRAL: OnceLock<Deferral> = OnceLock::new();
// The handler itself sets these two, so they are set by the time the signal's effects are seen.
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static LAST_SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Lets the command wind down by itself: the first of these signals only sets the flag, and kills
/// the command's children. It does not wake a read that is blocked.
///
/// Call it once, before there is any leftover. The signals must be among [`FATAL`].
pub fn defer(signals: &'static [c_int], ending: Ending) -> io::Result<&'static AtomicBool> {
    DEFERRAL.get_or_init(|| Deferral { signals, ending });
    watch().map(|()| &**INTERRUPTED)
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(SeqCst)
}

/// Ends the process if a signal has come that it should end by. Every command ends with this.
pub fn end_if_caught() {
    match last_signal() {
        Some(signal) if deferred(signal) != Some(Ending::WithError) => end(signal),
        _ => {}
    }
}

/// Starts the thread, unless it runs.
pub(super) fn watch() -> io::Result<()> {
    static IS_WATCHING: Mutex<bool> = Mutex::new(false);

    let mut is_watching = IS_WATCHING.lock().unwrap_or_else(PoisonError::into_inner);
    if *is_watching {
        return Ok(());
    }
    let alarm = Arc::new(Alarm::new()?);
    let heard = Arc::clone(&alarm);
    std::thread::Builder::new().spawn(move || respond(&heard))?;
    for &signal in FATAL.iter().filter(|&&signal| is_wanted(signal)) {
        flag::register_usize(signal, Arc::clone(&LAST_SIGNAL), signal as usize)?;
        flag::register(signal, Arc::clone(&INTERRUPTED))?;
        alarm.ring_on(signal)?;
    }
    *is_watching = true;
    Ok(())
}

/// A signal that was ignored stays so. But a script's background jobs all ignore SIGINT, and
/// `kill -INT` should still get a command to report what it has.
fn is_wanted(signal: c_int) -> bool {
    !is_ignored(signal) || (deferred(signal) == Some(Ending::WithError) && !is_under_nohup(signal))
}

fn respond(alarm: &Alarm) {
    let next = || {
        alarm.wait();
        last_signal().expect("the handler notes the signal before it rings")
    };
    let first = next();
    if deferred(first).is_none() {
        end(first);
    }
    cleanup::kill_children();
    end(next());
}

fn last_signal() -> Option<c_int> {
    Some(LAST_SIGNAL.load(SeqCst) as c_int).filter(|&signal| signal != 0)
}

fn deferred(signal: c_int) -> Option<Ending> {
    let deferral = DEFERRAL.get()?;
    deferral.signals.contains(&signal).then_some(deferral.ending)
}

fn end(signal: c_int) -> ! {
    cleanup::clear_for_good();
    if deferred(signal).unwrap_or(Ending::BySignal) == Ending::BySignal {
        let _ = low_level::emulate_default_handler(signal);
    }
    low_level::exit(2)
}

#[cfg(unix)]
mod system {
    use std::ffi::c_int;
    use std::io::{self, Read};
    use std::os::unix::net::UnixStream;

    use signal_hook::consts::{
        SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ,
    };

    pub use crate::engine::arch::inherited::is_ignored;

    /// The signals that users send to end a process, and those that `ulimit` sends.
    pub const FATAL: &[c_int] =
        &[SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ];

    pub fn is_under_nohup(signal: c_int) -> bool {
        signal == SIGHUP && is_ignored(signal)
    }

    /// Wakes a thread from a signal handler, by a byte for each signal.
    pub struct Alarm {
        reader: UnixStream,
        writer: UnixStream,
    }

    impl Alarm {
        pub fn new() -> io::Result<Self> {
            UnixStream::pair().map(|(reader, writer)| Self { reader, writer })
        }

        pub fn ring_on(&self, signal: c_int) -> io::Result<()> {
            signal_hook::low_level::pipe::register(signal, self.writer.try_clone()?).map(drop)
        }

        pub fn wait(&self) {
            (&self.reader).read_exact(&mut [0]).expect("we hold the other end");
        }
    }
}

#[cfg(not(unix))]
mod system {
    use std::ffi::c_int;
    use std::io;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    use std::time::Duration;

    pub const FATAL: &[c_int] = signal_hook::consts::TERM_SIGNALS;

    pub fn is_ignored(_signal: c_int) -> bool {
        false
    }

    pub fn is_under_nohup(_signal: c_int) -> bool {
        false
    }

    /// A handler can only set a flag here, so the thread looks at it now and then.
    pub struct Alarm(Arc<AtomicBool>);

    impl Alarm {
        pub fn new() -> io::Result<Self> {
            Ok(Self(Arc::default()))
        }

        pub fn ring_on(&self, signal: c_int) -> io::Result<()> {
            signal_hook::flag::register(signal, Arc::clone(&self.0)).map(drop)
        }

        pub fn wait(&self) {
            while !self.0.swap(false, SeqCst) {
                std::thread::sleep(Duration::from_millis(50));
            }
        }
    }
}
