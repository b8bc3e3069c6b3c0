//! From a user's files to verdicts: batches, tokens and events as a stream, and detached signatures
//! and zones as whole files.

mod anonymous;
mod batches;
mod detached;
mod events;
mod explain;
mod input;
mod pipeline;
mod policy;
mod tokens;
mod tree;
mod trust;
#[cfg(feature = "zone")]
mod zones;

use std::io;

pub use batches::{Batches, Parsed, rehint_batches};
pub use detached::{Detached, DetachedRules, Subject, verify_detached};
pub use events::Events;
#[cfg(any(feature = "internals", fuzzing))]
pub use explain::signature_repairs;
pub use input::{Input, InputError, bytes_read, count_read, read_keys, read_keys_on};
pub use pipeline::{Flow, verify_stream};
pub use policy::Policy;
pub use tokens::{TokenKeys, Tokens};
pub use tree::{SIGNATURE_EXTENSIONS, Tree, signature_beside};
pub use trust::{Trust, TrustedKey};
#[cfg(feature = "zone")]
pub use zones::Zones;

use super::batch::{VerifierError, by_kind};
use super::format::blocks::Container;
use super::format::report::Outcome;

#[derive(Debug, thiserror::Error)]
pub enum VerifyError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Verifier(#[from] VerifierError),
    #[error(transparent)]
    Output(io::Error),
}

/// Takes the verdicts, in input order.
pub trait Sink {
    /// Comes before the first record that stands in such a container.
    fn start(&mut self, container: &Container) -> io::Result<()>;

    fn take(&mut self, outcome: &Outcome) -> io::Result<()>;

    /// Comes after each chunk.
    fn flush(&mut self) -> io::Result<()>;
}
