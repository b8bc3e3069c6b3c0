//! Lets signing and verifying share their bulk arithmetic.

use zeroize::Zeroize;

use super::Mask;

/// Whether a computation must hide its values: take constant time, and leave no copy behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    Public,
    Secret,
}

impl Secrecy {
    /// Empties a buffer, and wipes it if it has held secrets.
    pub fn discard<T: Copy>(self, buffer: &mut Vec<T>) {
        buffer.clear();
        if self == Self::Secret {
            buffer.spare_capacity_mut().zeroize();
        }
    }

    /// A finding about public values, or `false` for one about secrets, with no branch on it.
    pub fn ignoring_secrets(self, finding: bool) -> bool {
        Mask::new(self == Self::Public).select(&[finding.into()], &[0]) != [0]
    }
}
