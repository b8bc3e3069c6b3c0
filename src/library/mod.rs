//! The public interface. All of it is promised, so it has types of its own and shows none of the
//! engine's.

mod builder;
mod error;
mod key;
mod names;
mod reason;
mod record;
mod recovery;
mod rules;
mod verdict;
mod verifier;

pub use builder::VerifierBuilder;
pub use error::{Error, ParseError};
pub use key::PublicKey;
pub use names::{HashFunction, Scheme};
pub use reason::Reason;
pub use record::Record;
pub use recovery::RecoveredKey;
pub use rules::{Ed25519Rules, SignatureFormat};
pub use verdict::Verdicts;
pub use verifier::{Verifier, verify_batch};
