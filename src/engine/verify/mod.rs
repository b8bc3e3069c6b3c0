//! The sources of claims in a user's files: batches, tokens and events as a stream, and detached
//! signatures and zones as whole files. A source knows its format, and leaves policy to `admission`.

mod batches;
mod detached;
mod events;
mod explain;
mod input;
mod key_files;
mod key_source;
mod pipeline;
mod root;
mod tokens;
mod tree;
#[cfg(feature = "zone")]
mod zones;

use std::io;

pub use batches::{Batches, FileAccess, Revision, copy_batches};
pub use detached::{Detached, DetachedRules, Subject, verify_detached};
pub use events::Events;
#[cfg(any(feature = "internals", fuzzing))]
pub use explain::signature_repairs;
pub use input::{Input, InputError, bytes_read, count_read};
pub use key_files::load_trust;
pub use key_source::{read_keys, read_keys_on};
pub use pipeline::{Flow, Pipeline, Source};
pub use root::Root;
pub use tokens::Tokens;
pub use tree::{Origin, SIGNATURE_EXTENSIONS, Tree, signature_beside};
#[cfg(feature = "zone")]
pub use zones::{Reading, Zones};

use super::batch::VerifierError;
use super::format::blocks::{Container, PassedOver};
use super::format::report::{Outcome, ZoneTotals};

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
pub trait Sink: Send {
    /// Comes before the first record that stands in such a container.
    fn start(&mut self, container: &Container) -> io::Result<()>;

    /// Comes once for each block of a stream.
    fn count_passed_over(&mut self, lines: PassedOver);

    fn take(&mut self, outcome: &Outcome) -> io::Result<()>;

    /// Comes once for each zone.
    fn count_zone(&mut self, totals: ZoneTotals);

    /// Comes after each chunk.
    fn flush(&mut self) -> io::Result<()>;
}
