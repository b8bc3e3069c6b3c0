//! Why a batch cannot be forged.

use crate::engine::curve::CurveId;
use crate::engine::suite::Suite;

#[derive(Debug, thiserror::Error)]
pub enum ForgeError {
    #[error(
        "{attack} does not exist on {curve}: {reason}\n\
         hint: `ecbv list attacks --{} {curve}` shows those that do",
        Suite::from(*curve).field()
    )]
    Impossible { attack: &'static str, curve: CurveId, reason: &'static str },
    #[error(
        "a batch of {count} cannot hold the attack's {records} records\n\
         hint: give --count {records} or more"
    )]
    TooSmall { count: usize, records: usize },
    #[error(
        "`at` gives {given} positions, but the attack has {records} records to place\n\
         hint: give one for each, joined by `+`"
    )]
    Places { given: usize, records: usize },
    #[error("position {place} is past the last of {count} records\nhint: positions count from 0")]
    PastTheEnd { place: usize, count: usize },
    #[error(
        "the list has {known} coefficients, but the batch has {count} records\n\
         hint: give a coefficient for every record, or lower --count"
    )]
    FewCoefficients { known: usize, count: usize },
}
