//! Tells valgrind's memcheck which bytes are secret.
//!
//! Memcheck reports every branch and address that depends on undefined memory. Calling secrets
//! undefined turns that into a constant-time check of the very binary that users run. Outside
//! valgrind a request is five instructions that change nothing.

const MAKE_UNDEFINED: u64 = 0x4d43_0001;
const MAKE_DEFINED: u64 = 0x4d43_0002;

/// Marks `value`, and so everything computed from it, as secret.
pub fn classify<T: Copy>(value: &mut [T]) {
    request([MAKE_UNDEFINED, value.as_mut_ptr() as u64, size_of_val(value) as u64, 0, 0, 0]);
}

/// Marks a value computed from secrets as one that may be revealed. `T` must hold no pointer.
pub fn declassify<T: Copy>(mut value: T) -> T {
    request([MAKE_DEFINED, &raw mut value as u64, size_of::<T>() as u64, 0, 0, 0]);
    value
}

/// [`declassify`], in place.
pub fn declassify_all<T: Copy>(values: &mut [T]) {
    request([MAKE_DEFINED, values.as_mut_ptr() as u64, size_of_val(values) as u64, 0, 0, 0]);
}

#[cfg(target_arch = "x86_64")]
pub(super) fn is_running() -> bool {
    request([0x1001, 0, 0, 0, 0, 0]) != 0
}

#[cfg(target_arch = "x86_64")]
fn request(arguments: [u64; 6]) -> u64 {
    let mut answer = 0;
    // SAFETY: the rotations add up to 128 bits and the exchange is of a register with itself, so
    // only the flags change. Valgrind recognizes the sequence, reads six words at rax and
    // answers in rdx.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") arguments.as_ptr(),
            inout("rdx") answer,
            options(nostack),
        );
    }
    answer
}

#[cfg(not(target_arch = "x86_64"))]
fn request(_: [u64; 6]) -> u64 {
    0
}
