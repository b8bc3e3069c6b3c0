//! Batch verification of ECDSA, Ed25519, BIP-340 and Ethereum signatures, with an exact verdict for each,
//! and [recovery](Verifier::recover_each) of ECDSA keys in bulk.
//!
//! ```
//! use ecbv::{PublicKey, Record, Scheme, Verifier};
//!
//! # let pem = include_bytes!("../fixtures/keys/P-256.pub.pem");
//! # let received = [(
//! #     include_bytes!("../fixtures/keys/message.txt"),
//! #     include_bytes!("../fixtures/keys/P-256.sig"),
//! # )];
//! let key = PublicKey::parse(pem)?;
//! let mut records = Vec::new();
//! for (message, signature) in received {
//!     records.push(Record::new(Scheme::P256, key.as_bytes(), message, signature));
//! }
//!
//! // All or nothing, in one call.
//! ecbv::verify_batch(&records)?;
//!
//! // A verdict for each record, from a verifier that stays warm for the next batch.
//! let verifier = Verifier::new();
//! for (index, reason) in verifier.verify_each(&records)?.invalid() {
//!     println!("record {index}: {reason}");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # What is promised
//!
//! - A record gets the same verdict and reason whatever else is in its batch. A valid one is never
//!   rejected. An invalid one passes with probability at most 2⁻¹²⁸, unless you
//!   [choose otherwise](VerifierBuilder::soundness).
//! - The library never prints, exits or panics on its input. It installs no signal handler and leaves
//!   the allocator alone.
//! - It runs on your rayon pool or [on the calling thread](VerifierBuilder::parallel), and its tables
//!   stay within [a limit](VerifierBuilder::max_table_bytes).
//!
//! Verification is not constant-time, and invalid records make a batch slower. The code has had no
//! outside audit.
//!
//! # Cargo features
//!
//! All are on by default. Turn them off and name the curves that you need, for a much quicker build.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `p256` | P-256 |
//! | `nist-prime` | P-192, P-224, P-256, P-384 and P-521 |
//! | `nist-binary` | The five K- and the five B- curves |
//! | `brainpool` | brainpoolP256r1, brainpoolP384r1 and brainpoolP512r1 |
//! | `secp256k1` | secp256k1, for ECDSA, BIP-340 and Ethereum's schemes |
//! | `ed25519` | Ed25519, Ed25519ph and Ed25519ctx |
//! | `cli`, `other-schemes` | The `ecbv` command, and schemes that only it verifies |
//!
//! Unoptimized, the arithmetic is far slower. For your debug builds and tests, add
//! this to your `Cargo.toml`:
//!
//! ```toml
//! [profile.dev.package.ecbv]
//! opt-level = 2
//! ```

// Much of the shared layers serves only the command.
#![cfg_attr(any(fuzzing, not(feature = "cli")), allow(dead_code, unused_imports))]
// A few items of the shared layers serve only the other schemes.
#![cfg_attr(all(feature = "cli", not(feature = "other-schemes")), allow(dead_code))]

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
// The fuzz targets never run the verifier, and build far sooner without it.
#[cfg(not(fuzzing))]
#[warn(missing_docs, missing_debug_implementations)]
mod library;

#[cfg(not(fuzzing))]
pub use library::{
    Ed25519Rules, Error, HashFunction, ParseError, PublicKey, Reason, Record, RecoveredKey, Scheme,
    SignatureFormat, Verdicts, Verifier, VerifierBuilder, verify_batch,
};

// For the binary.
#[cfg(all(feature = "cli", not(fuzzing)))]
#[doc(hidden)]
pub use {
    cmd::{ALLOCATOR, run},
    engine::arch::allocator::Allocator,
};
