//! What this process was started with, where Rust's runtime hides it.

use std::ffi::c_int;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// For stdin and stdout, by descriptor.
static WAS_CLOSED: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];

// The runtime opens /dev/null in place of a closed stream before it calls `main`. The loader calls
// the functions in this section before that.
// SAFETY: the section holds pointers to C functions, and this one needs nothing of the runtime.
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = note_closed_streams;

extern "C" fn note_closed_streams() {
    for (descriptor, was_closed) in (0..).zip(&WAS_CLOSED) {
        // SAFETY: F_GETFD only reads a flag, and fails on a descriptor that is not open.
        was_closed.store(unsafe { libc::fcntl(descriptor, libc::F_GETFD) } == -1, Relaxed);
    }
}

/// Needs stdin or stdout.
pub fn was_closed(stream: BorrowedFd) -> bool {
    WAS_CLOSED[stream.as_raw_fd() as usize].load(Relaxed)
}

/// As SIGHUP is under `nohup`.
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`. With no new action, the call only fills in the old.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}
