//! Batch verification of ECDSA and Ed25519 signatures.
//!
//! The stable interface is the `ecbv` command. This library is its implementation and offers no
//! API of its own.

// Much of the shared layers serves only the command.
#![cfg_attr(any(fuzzing, not(feature = "cli")), allow(dead_code, unused_imports))]
// A few items of the shared layers serve only the other schemes.
#![cfg_attr(not(feature = "other-schemes"), allow(dead_code))]

#[cfg(all(feature = "cli", not(fuzzing)))]
mod cmd;
#[cfg(not(feature = "internals"))]
mod engine;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod engine;
#[cfg(any(feature = "internals", fuzzing))]
#[doc(hidden)]
pub mod fuzzing;

#[cfg(all(feature = "cli", not(fuzzing)))]
#[doc(hidden)]
pub use {
    cmd::{ALLOCATOR, run},
    engine::arch::allocator::Allocator,
};
