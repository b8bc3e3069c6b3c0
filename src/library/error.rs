//! Why a call failed.

use std::fmt;

use super::Reason;

/// Why a verifier could not be built, or a batch was not judged or not accepted.
///
/// No record can keep the others in its batch from being judged. Whatever is wrong with one is its
/// [`Reason`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A record is invalid. Only [`verify_batch`](crate::verify_batch) and
    /// [`Verdicts::into_result`](crate::Verdicts::into_result) give this.
    #[error("record {index} is invalid: {reason}")]
    #[non_exhaustive]
    Invalid {
        /// The place of the first invalid record, from 0.
        index: usize,
        /// Why it is invalid.
        reason: Reason,
    },
    /// There are no records, and [`allow_empty`](crate::VerifierBuilder::allow_empty) is off.
    #[error("the batch has no records; `allow_empty` accepts that")]
    Empty,
    /// A verifier with trusted keys was given digests, and
    /// [`allow_digests`](crate::VerifierBuilder::allow_digests) is off.
    #[error(
        "a digest proves nothing about a trusted signer; set `allow_digests` if you computed the \
         digests yourself"
    )]
    UntrustedDigests,
    /// The [`soundness`](crate::VerifierBuilder::soundness) is out of range.
    #[error("a soundness of {bits} bits is not from 80 to 128; `exact` takes no chance at all")]
    #[non_exhaustive]
    Soundness {
        /// What was asked for.
        bits: u32,
    },
    /// The work could not be finished, as when the operating system gives no random numbers. This
    /// says nothing about the records.
    #[error("the batch was not judged: {cause}")]
    #[non_exhaustive]
    Unfinished {
        /// For people to read. Its wording may change.
        cause: String,
    },
}

impl Error {
    pub(super) fn unfinished(cause: impl fmt::Display) -> Self {
        Self::Unfinished { cause: on_one_line(cause) }
    }
}

/// Why some bytes are not a key, or some text is not the name of a scheme or a hash function.
///
/// ```
/// let error = "P-265".parse::<ecbv::Scheme>().unwrap_err();
/// assert!(error.to_string().contains("did you mean P-256?"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct ParseError {
    line: Option<u64>,
    cause: String,
}

impl ParseError {
    pub(super) fn new(line: Option<u64>, cause: impl fmt::Display) -> Self {
        Self { line, cause: on_one_line(cause) }
    }

    pub(super) fn only_in_command(scheme: impl fmt::Display) -> Self {
        Self::new(None, format_args!("only the `ecbv` command verifies {scheme}, not the library"))
    }

    /// The line that is at fault, from 1, if the input has lines.
    pub fn line(&self) -> Option<u64> {
        self.line
    }
}

/// The engine puts each hint on a line of its own, which does not suit a log.
fn on_one_line(cause: impl fmt::Display) -> String {
    cause.to_string().replace("\nhint: ", "; ")
}
