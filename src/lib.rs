//! Batch verification of ECDSA and Ed25519 signatures.
//!
//! The stable interface is the `ecbv` command. This library is its implementation and offers no
//! API of its own.

mod cmd;
mod engine;

#[doc(hidden)]
pub use cmd::run;
