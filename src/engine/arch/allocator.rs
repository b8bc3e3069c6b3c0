//! The system's allocator, with a choice of what happens when it fails. Rust's own choice is to abort.

use std::alloc::{GlobalAlloc, Layout, System};

pub struct Allocator {
    /// Being `extern "C"`, it cannot unwind.
    pub on_exhaustion: extern "C" fn() -> !,
}

impl Allocator {
    #[inline]
    fn checked(&self, block: *mut u8) -> *mut u8 {
        if block.is_null() { (self.on_exhaustion)() } else { block }
    }
}

// SAFETY: every call goes to `System` unchanged, its result comes back unchanged, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: `System` needs what our caller has promised.
        self.checked(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        self.checked(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`, and the block came from `System`.
        self.checked(unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}
