//! From a user's files to verdicts: batch files as a stream, and detached signatures.

mod detached;
mod input;
mod intake;
mod rehint;
mod stream;
mod trust;

use std::collections::BTreeMap;
use std::io;

pub use detached::{Detached, verify_detached};
pub use input::{Input, InputError, read_keys};
pub use intake::{Parsed, Policy};
pub use rehint::rehint_batches;
pub use stream::verify_batches;
pub use trust::Trust;

use super::batch::VerifierError;
use super::curve::CurveId;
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

/// Takes the verdicts on a chunk, in input order.
pub type Sink<'a> = dyn FnMut(&mut dyn Iterator<Item = Outcome>) -> io::Result<()> + 'a;

/// Sorts records by curve, has `judge` decide each curve's, and restores the order.
fn by_curve<'a, T>(
    records: impl Iterator<Item = Result<(CurveId, Signed<'a>), Reason>>,
    mut judge: impl FnMut(CurveId, &[Signed<'a>]) -> Result<Vec<Result<T, Reason>>, VerifierError>,
) -> Result<Vec<Result<T, Reason>>, VerifierError> {
    let mut sorted = BTreeMap::<_, Vec<_>>::new();
    let mut sort = |(curve, signed)| {
        sorted.entry(curve).or_default().push(signed);
        curve
    };
    let curves: Vec<_> = records.map(|record| record.map(&mut sort)).collect();
    let mut results = BTreeMap::new();
    for (curve, records) in sorted {
        results.insert(curve, judge(curve, &records)?.into_iter());
    }
    let mut next =
        |curve| results.get_mut(&curve).and_then(Iterator::next).expect("one for each record");
    Ok(curves.into_iter().map(|curve| curve.and_then(&mut next)).collect())
}
