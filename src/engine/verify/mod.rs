//! From a user's files to verdicts: batch files as a stream, and detached signatures.

mod detached;
mod input;
mod intake;
mod stream;
mod trust;

use std::io;

pub use detached::{Detached, verify_detached};
pub use input::{Input, InputError, read_keys};
pub use intake::Policy;
pub use stream::verify_batches;
pub use trust::Trust;

use super::batch::{Verifier, VerifierError};
use super::curve::CurveId;
use super::format::report::Outcome;
use super::scheme::{Reason, Signed, Verdict};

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

/// Sorts records by curve, verifies each curve's, and restores the order.
fn verify_mixed<'a>(
    verifier: &mut Verifier,
    records: impl Iterator<Item = Result<(CurveId, Signed<'a>), Reason>>,
) -> Result<Vec<Verdict>, VerifierError> {
    let mut verdicts = Vec::new();
    let mut by_curve = std::collections::BTreeMap::<_, (Vec<u32>, Vec<Signed>)>::new();
    for (place, record) in (0..).zip(records) {
        verdicts.push(record.map(|(curve, signed)| {
            let (places, records) = by_curve.entry(curve).or_default();
            places.push(place);
            records.push(signed);
        }));
    }
    for (curve, (places, records)) in by_curve {
        let found = verifier.verify(curve, &records)?;
        places
            .into_iter()
            .zip(found)
            .for_each(|(place, verdict)| verdicts[place as usize] = verdict);
    }
    Ok(verdicts)
}
