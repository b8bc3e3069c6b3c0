//! The names of the schemes, and what is known of each without its arithmetic.

use der::asn1::ObjectIdentifier;

use crate::engine::choice::{Choice, choices};
use crate::engine::features;

/// The algorithm of an RSA key.
pub const RSA_ENCRYPTION: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.1");

choices! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum OtherScheme {
        /// Naccache's DSA, which sends g^k mod p whole, in a built-in 2048-bit group
        DsaStar = "dsa-star",
        /// Harn's variant of DSA, repaired in the same way
        HarnDsa = "harn-dsa",
        /// RSA with PKCS#1 v1.5 padding; its batch test only screens
        Rsa = "rsa",
        /// Boneh, Lynn and Shacham's short signatures, on BLS12-381
        Bls = "bls",
        /// Waters's identity-based signatures as batched by Camenisch et al., on BLS12-381
        Ibs = "ibs",
        /// Standard DSA in the group of dsa-star; it has no batch test
        Dsa = "dsa",
    }
}

impl OtherScheme {
    /// Those that this build has: all or none.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|_| features::OTHER_SCHEMES.is_on)
    }

    /// Whether the message's own digest is all that verifying needs of it.
    pub fn signs_digest(self) -> bool {
        match self {
            Self::Dsa | Self::DsaStar | Self::HarnDsa | Self::Rsa => true,
            Self::Bls | Self::Ibs => false,
        }
    }

    /// Whether a record may choose the hash.
    pub fn takes_any_hash(self) -> bool {
        self.signs_digest()
    }

    pub fn has_batch_test(self) -> bool {
        match self {
            Self::Dsa => false,
            Self::DsaStar | Self::HarnDsa | Self::Rsa | Self::Bls | Self::Ibs => true,
        }
    }

    /// See [`Suite::only_screens`](crate::engine::suite::Suite::only_screens).
    pub fn only_screens(self) -> bool {
        match self {
            Self::Rsa => true,
            Self::Dsa | Self::DsaStar | Self::HarnDsa | Self::Bls | Self::Ibs => false,
        }
    }

    /// What a key must be, for an error to say.
    pub fn key_form(self) -> &'static str {
        match self {
            Self::Dsa | Self::DsaStar | Self::HarnDsa => {
                "it is 256 bytes, of order q in the built-in group"
            }
            Self::Rsa => "n is odd and has 1,024 to 16,384 bits, and e is odd, from 3 to 2^256",
            Self::Bls => "it is a compressed point of G₂ other than O, in 96 bytes",
            Self::Ibs => "it is the authority's 1,536 bytes, and then the identity",
        }
    }
}
