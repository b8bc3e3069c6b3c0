//! Why a record cannot be judged.

use std::io;

use crate::engine::choice::Choice;
use crate::engine::format::keys::KeyError;
use crate::engine::format::names::NameError;
use crate::engine::format::record::advice::Failed;
use crate::engine::format::record::{Field, RecordError};
use crate::engine::scheme::Hash;
use crate::engine::suite::Suite;
use crate::engine::verify::input::unreadable;
use crate::engine::verify::pipeline::Fault;

/// A record with no `pub` is tried under each key of its name.
pub const MAX_KEYS_OF_A_NAME: usize = 16;

#[derive(Debug, thiserror::Error)]
pub enum IntakeError {
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error("no `curve`\nhint: add the field, or give --curve or --key")]
    NoCurve,
    #[error("no `pub`\nhint: add the field, or give a single --key")]
    NoKey,
    #[error("{0} signs whole messages, never a `digest`\nhint: use `msg`, `text` or `file`")]
    WholeMessages(Suite),
    #[error(
        "`digest` has {len} bytes, but a {} digest has {}\nhint: name the hash that made it in `hash`",
        hash.name(), hash.bytes()
    )]
    DigestLength { len: usize, hash: Hash },
    #[error(
        "a `digest` record proves nothing about a trusted signer, since anyone can forge a \
         signature on a digest of their own making\n\
         hint: pass --allow-digest if you computed the digests yourself"
    )]
    UntrustedDigest,
    #[error("`file` {:?}: {}", format!("{path:.200}"), unreadable(error))]
    File { path: String, error: io::Error },
    #[error(
        "more than {MAX_KEYS_OF_A_NAME} trusted keys have this `kid`\n\
         hint: give each signer a name of its own, or add `pub` to the records"
    )]
    CommonName,
}

impl IntakeError {
    /// With `failed`, the fault also says which flag would read the record.
    pub fn into_fault(self, failed: Option<Failed>, has_trust: bool) -> Fault {
        let advice = failed.and_then(|failed| match &self {
            Self::Record(error) => failed.advice_on(error),
            Self::NoKey => Some(failed.lacking(if has_trust { Field::KeyId } else { Field::Key })),
            _ => None,
        });
        let further_lines = match self {
            Self::Record(RecordError::Json { line, .. }) => line,
            _ => 0,
        };
        let is_fatal = matches!(
            self,
            Self::CommonName
                | Self::Record(
                    RecordError::Name(NameError::LeftOut(_))
                        | RecordError::Key(KeyError::LeftOut(_))
                )
        );
        Fault { advice, further_lines, is_fatal, ..Fault::new(self) }
    }
}
