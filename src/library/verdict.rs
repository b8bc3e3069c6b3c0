//! What was found about each record.

use std::ops::Deref;
use std::{fmt, slice, vec};

use super::Error;
use crate::engine::scheme;

/// Why a record is invalid. It does not depend on the other records of the batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The key is not [trusted](crate::VerifierBuilder::trusted_keys), or not for this scheme or hash.
    UntrustedKey,
    /// The context is longer than 255 bytes, or the scheme has none.
    Context,
    /// A digest is not as long as its hash function's, or the scheme signs only whole messages.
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
        }
    }

    /// For a reason that the algorithms gave.
    pub(super) fn of(reason: scheme::Reason) -> Self {
        match reason {
            scheme::Reason::Key => Self::Key,
            scheme::Reason::Signature => Self::Signature,
            scheme::Reason::Range => Self::Range,
            scheme::Reason::HighS => Self::HighS,
            scheme::Reason::Equation => Self::Equation,
            scheme::Reason::Hint => Self::Hint,
            // The other reasons are given before a record reaches an algorithm.
            _ => Self::Malformed,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Context => "the context is too long, or the scheme has none",
            Self::Malformed => "the digest has the wrong length, or the scheme signs no digests",
            _ => self.in_engine().meaning(),
        })
    }
}

impl std::error::Error for Reason {}

/// A verdict for each record, in order: `Ok(())` if it is valid. It dereferences to a slice of them.
///
/// ```
/// # use ecbv::{PublicKey, Reason, Record, Scheme, Verifier};
/// # let key = PublicKey::parse(include_bytes!("../../fixtures/keys/P-256.pub.pem"))?;
/// # let message = include_bytes!("../../fixtures/keys/message.txt");
/// # let signature = include_bytes!("../../fixtures/keys/P-256.sig");
/// let good = Record::new(Scheme::P256, key.as_bytes(), message, signature);
/// let cut_short = Record::new(Scheme::P256, key.as_bytes(), message, &signature[..10]);
///
/// let verdicts = Verifier::new().verify_each(&[good, cut_short, good])?;
/// assert!(!verdicts.all_valid());
/// assert_eq!(verdicts[2], Ok(()));
/// assert_eq!(verdicts.invalid().collect::<Vec<_>>(), [(1, Reason::Signature)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "the records have been judged, but some may be invalid"]
pub struct Verdicts(pub(super) Vec<Result<(), Reason>>);

impl Verdicts {
    /// Whether no record is invalid.
    #[must_use]
    pub fn all_valid(&self) -> bool {
        self.iter().all(Result::is_ok)
    }

    /// The place and the reason of each invalid record.
    pub fn invalid(&self) -> impl Iterator<Item = (usize, Reason)> + '_ {
        self.iter().enumerate().filter_map(|(index, verdict)| Some((index, verdict.err()?)))
    }

    /// For a caller who wants all or nothing.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], for the first invalid record.
    pub fn into_result(self) -> Result<(), Error> {
        self.invalid()
            .next()
            .map_or(Ok(()), |(index, reason)| Err(Error::Invalid { index, reason }))
    }
}

impl Deref for Verdicts {
    type Target = [Result<(), Reason>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl IntoIterator for Verdicts {
    type Item = Result<(), Reason>;
    type IntoIter = vec::IntoIter<Result<(), Reason>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Verdicts {
    type Item = &'a Result<(), Reason>;
    type IntoIter = slice::Iter<'a, Result<(), Reason>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
