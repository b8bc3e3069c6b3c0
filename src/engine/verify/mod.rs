//! From a user's files to verdicts: batch files and tokens as a stream, and detached signatures.

mod anonymous;
mod batches;
mod detached;
mod explain;
mod input;
mod pipeline;
mod policy;
mod tokens;
mod tree;
mod trust;

use std::collections::BTreeMap;
use std::io;

pub use batches::{Batches, Parsed, rehint_batches};
pub use detached::{Detached, DetachedRules, Subject, verify_detached};
#[cfg(any(feature = "internals", fuzzing))]
pub use explain::signature_repairs;
pub use input::{Input, InputError, bytes_read, count_read, read_keys, read_keys_on};
pub use pipeline::{Flow, verify_stream};
pub use policy::Policy;
pub use tokens::{TokenKeys, Tokens};
pub use tree::{SIGNATURE_EXTENSIONS, Tree, signature_beside};
pub use trust::{Trust, TrustedKey};

use super::batch::VerifierError;
use super::format::blocks::Container;
use super::format::report::Outcome;
use super::scheme::{Reason, Signed};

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

/// Sorts records by their kind, such as their curve, has `judge` decide each kind, and restores the
/// order.
fn by_kind<'a, K: Copy + Ord, T>(
    records: impl Iterator<Item = (K, Signed<'a>)>,
    mut judge: impl FnMut(K, &[Signed<'a>]) -> Result<Vec<Result<T, Reason>>, VerifierError>,
) -> Result<Vec<Result<T, Reason>>, VerifierError> {
    let (mut sorted, mut kinds) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (kind, signed) in records {
        sorted.entry(kind).or_default().push(signed);
        kinds.push(kind);
    }
    let mut results = BTreeMap::new();
    for (kind, records) in sorted {
        results.insert(kind, judge(kind, &records)?.into_iter());
    }
    let next = |kind| results.get_mut(&kind).and_then(Iterator::next).expect("one for each record");
    Ok(kinds.into_iter().map(next).collect())
}
