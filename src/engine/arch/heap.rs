//! Makes fresh memory cheap.
//!
//! With glibc's defaults, page faults take a fifth of a large run: it returns big blocks to the
//! system at once, and gets them back 4 KiB at a time.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    const HUGE_PAGE: usize = 2 << 20;
    const RESERVE: usize = 30 << 20;

    /// Has glibc keep freed memory, and prepares this thread's heap.
    pub fn tune() {
        // SAFETY: `mallopt` takes any values, and only changes the allocator's thresholds.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, (RESERVE + HUGE_PAGE) as libc::c_int);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 4 * RESERVE as libc::c_int);
        }
        prepare_thread();
    }

    /// Each thread has a heap of its own. Asks for huge pages past its first few megabytes.
    pub fn prepare_thread() {
        // The block is never touched. Once it is freed, later allocations are cut from its addresses.
        let mut block = std::hint::black_box(Vec::<u8>::with_capacity(RESERVE));
        let skipped = block.as_ptr().align_offset(HUGE_PAGE) + HUGE_PAGE;
        if let Some(huge) = block.spare_capacity_mut().get_mut(skipped..) {
            // SAFETY: the range is ours and starts on a page, and this advice changes no contents.
            unsafe { libc::madvise(huge.as_mut_ptr().cast(), huge.len(), libc::MADV_HUGEPAGE) };
        }
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub use glibc::{prepare_thread, tune};

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn tune() {}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prepare_thread() {}
