//! From a user's files to verdicts: batch files as a stream, detached signatures and tokens.

mod anonymous;
mod detached;
mod detached_keys;
mod explain;
mod input;
mod intake;
mod rehint;
mod stream;
mod token_keys;
mod tokens;
mod trust;

use std::collections::BTreeMap;
use std::io;

pub use detached::verify_detached;
pub use detached_keys::{Detached, DetachedRules, Subject};
#[cfg(any(feature = "internals", fuzzing))]
pub use explain::signature_repairs;
pub use input::{Input, InputError, bytes_read, count_read, read_keys, read_keys_on};
pub use intake::{Parsed, Policy};
pub use rehint::rehint_batches;
pub use stream::verify_batches;
pub use token_keys::TokenKeys;
pub use tokens::verify_tokens;
pub use trust::{Trust, TrustedKey};

use super::batch::VerifierError;
use super::format::report::Outcome;
use super::scheme::{Reason, Signed};
use super::suite::Suite;

#[derive(Debug, thiserror::Error)]
pub enum VerifyError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Verifier(#[from] VerifierError),
    #[error(transparent)]
    Output(io::Error),
}

/// Takes the verdicts on a chunk, in input order.
pub type Sink<'a> = dyn FnMut(&mut dyn Iterator<Item = Outcome>) -> io::Result<()> + 'a;

/// Sorts records by curve or scheme, has `judge` decide each kind, and restores the order.
fn by_suite<'a, T>(
    records: impl Iterator<Item = Result<(Suite, Signed<'a>), Reason>>,
    mut judge: impl FnMut(Suite, &[Signed<'a>]) -> Result<Vec<Result<T, Reason>>, VerifierError>,
) -> Result<Vec<Result<T, Reason>>, VerifierError> {
    let mut sorted = BTreeMap::<_, Vec<_>>::new();
    let mut sort = |(suite, signed)| {
        sorted.entry(suite).or_default().push(signed);
        suite
    };
    let suites: Vec<_> = records.map(|record| record.map(&mut sort)).collect();
    let mut results = BTreeMap::new();
    for (suite, records) in sorted {
        results.insert(suite, judge(suite, &records)?.into_iter());
    }
    let mut next =
        |suite| results.get_mut(&suite).and_then(Iterator::next).expect("one for each record");
    Ok(suites.into_iter().map(|suite| suite.and_then(&mut next)).collect())
}
