//! What the children of this process have used.

use std::time::Duration;

/// In user and system mode, of all the children that have been waited for, and of theirs.
pub fn cpu_time() -> Duration {
    // SAFETY: all zeros is a valid `rusage`, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    duration(usage.ru_utime) + duration(usage.ru_stime)
}
