//! Why a record is invalid.

use std::fmt;

use crate::engine::scheme;

/// Why a record is invalid. It does not depend on the other records of the batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The key is not [trusted](crate::VerifierBuilder::trusted_keys), or not for this scheme or hash.
    UntrustedKey,
    /// The context is longer than 255 bytes, or the scheme has none.
    Context,
    /// A digest is not as long as its hash function's, or the scheme takes no digest here, or it has no
    /// recovery.
    Malformed,
    /// The key's bytes are not a valid public key.
    Key,
    /// The signature's bytes are not a signature, or not in the
    /// [required format](crate::VerifierBuilder::signature_format).
    Signature,
    /// A number in the signature is out of range.
    Range,
    /// s is above n/2, under [`low_s`](crate::VerifierBuilder::low_s).
    HighS,
    /// The signature does not match the message and the key.
    Equation,
    /// The hint is missing or false, under [`strict_hints`](crate::VerifierBuilder::strict_hints).
    Hint,
    /// The signature is true, but its key's OpenSSH line is only for some `namespaces`.
    Namespace,
    /// The signature is true, but the dates on its key's OpenSSH line have passed.
    Expired,
    /// The signature is true, but the dates on its key's OpenSSH line have not begun.
    NotYetValid,
}

impl Reason {
    /// A name that never changes, for logs and metrics. The `ecbv` command reports the same ones.
    ///
    /// ```
    /// assert_eq!(ecbv::Reason::UntrustedKey.code(), "untrusted-key");
    /// ```
    pub fn code(self) -> &'static str {
        self.in_engine().code()
    }

    fn in_engine(self) -> scheme::Reason {
        match self {
            Self::UntrustedKey => scheme::Reason::UntrustedKey,
            Self::Context => scheme::Reason::Context,
            Self::Malformed => scheme::Reason::Malformed,
            Self::Key => scheme::Reason::Key,
            Self::Signature => scheme::Reason::Signature,
            Self::Range => scheme::Reason::Range,
            Self::HighS => scheme::Reason::HighS,
            Self::Equation => scheme::Reason::Equation,
            Self::Hint => scheme::Reason::Hint,
            Self::Namespace => scheme::Reason::Namespace,
            Self::Expired => scheme::Reason::Expired,
            Self::NotYetValid => scheme::Reason::NotYetValid,
        }
    }

    /// The public form of a reason that the engine gave.
    pub(super) fn of(reason: scheme::Reason) -> Self {
        match reason {
            scheme::Reason::Key => Self::Key,
            scheme::Reason::Signature => Self::Signature,
            scheme::Reason::Range => Self::Range,
            scheme::Reason::HighS => Self::HighS,
            scheme::Reason::Equation => Self::Equation,
            scheme::Reason::Hint => Self::Hint,
            scheme::Reason::UntrustedKey => Self::UntrustedKey,
            scheme::Reason::Context => Self::Context,
            scheme::Reason::Namespace => Self::Namespace,
            scheme::Reason::Expired => Self::Expired,
            scheme::Reason::NotYetValid => Self::NotYetValid,
            // The other reasons belong to inputs that only the command reads.
            _ => Self::Malformed,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Context => "the context is too long, or the scheme has none",
            Self::Malformed => {
                "the digest has the wrong length, or the scheme does not take this call"
            }
            _ => self.in_engine().meaning(),
        })
    }
}

impl std::error::Error for Reason {}
