//! What was found about each record.

use std::ops::Deref;
use std::{slice, vec};

use super::{Error, Reason};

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
