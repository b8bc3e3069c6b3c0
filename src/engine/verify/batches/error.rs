//! Why a record cannot be judged.

use crate::engine::admission::Unfit;
use crate::engine::format::keys::KeyError;
use crate::engine::format::names::NameError;
use crate::engine::format::record::advice::Failed;
use crate::engine::format::record::{Field, RecordError};
use crate::engine::verify::pipeline::{Fault, Severity};

#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error(transparent)]
    Unfit(#[from] Unfit),
    #[error(
        "a record names a `file`, and a stranger could learn about your files that way\n\
         hint: name the directory that records may read with --root, or the signers with --key"
    )]
    NoRoot,
}

impl BatchError {
    /// With `failed`, the fault also says which flag would read the record.
    pub fn into_fault(self, failed: Option<Failed>, has_trust: bool) -> Fault {
        let advice = match &self {
            Self::Record(error) => failed.and_then(|failed| failed.advice_on(error)),
            Self::Unfit(Unfit::NoKey) => failed
                .map(|failed| failed.lacking(if has_trust { Field::KeyId } else { Field::Key })),
            Self::Unfit(_) | Self::NoRoot => None,
        };
        let further_lines = match self {
            Self::Record(RecordError::Json { line, .. }) => line,
            _ => 0,
        };
        let severity = match self {
            Self::Record(
                RecordError::Name(NameError::LeftOut(_))
                | RecordError::Key(KeyError::LeftOut(_))
                | RecordError::Verdict(_),
            ) => Severity::Fatal,
            Self::NoRoot | Self::Unfit(Unfit::CommonName) => Severity::Unjudged,
            Self::Record(_) | Self::Unfit(_) => Severity::Malformed,
        };
        Fault { advice, further_lines, severity, ..Fault::new(self) }
    }
}
