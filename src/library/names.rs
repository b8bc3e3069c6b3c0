//! The schemes and the hash functions that a record can name.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use super::ParseError;
use crate::engine::choice::Choice;
use crate::engine::curve::CurveId;
use crate::engine::format::names::{self, NameError};
use crate::engine::scheme::Hash;
use crate::engine::suite::Suite;

macro_rules! schemes {
    ($($(#[doc = $doc:literal])* $value:ident = $name:literal if $feature:literal,)*) => {
        /// A signature scheme on one curve. Each exists only with its cargo feature.
        ///
        /// | Scheme | Key | Signature |
        /// | --- | --- | --- |
        /// | ECDSA | A SEC 1 point, compressed or not | Strict DER, or r‖s |
        /// | Ed25519 and its variants | 32 bytes | 64 bytes |
        /// | BIP-340 | 32 bytes | 64 bytes |
        /// | Ethereum and EIP-191 | An address of 20 bytes, or a SEC 1 point | r‖s‖v in 65 bytes, or ERC-2098's 64 |
        ///
        /// It parses from the names that the `ecbv` command takes for curves and schemes.
        ///
        /// ```
        /// use ecbv::Scheme;
        ///
        /// assert_eq!("prime256v1".parse(), Ok(Scheme::P256));
        /// assert_eq!(Scheme::P256.to_string(), "P-256");
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Scheme {
            $(
                $(#[doc = $doc])*
                #[doc = concat!("Needs the feature `", $feature, "`.")]
                #[cfg(feature = $feature)]
                $value,
            )*
        }

        impl Scheme {
            /// Those that this build has.
            pub const ALL: &'static [Self] = &[$(#[cfg(feature = $feature)] Self::$value),*];

            /// Its usual name, which it also displays as.
            pub fn name(self) -> &'static str {
                match self {
                    $(#[cfg(feature = $feature)] Self::$value => $name,)*
                }
            }
        }
    };
}

schemes! {
    /// ECDSA on P-192, by default with SHA-256.
    P192 = "P-192" if "nist-prime",
    /// ECDSA on P-224, by default with SHA-256.
    P224 = "P-224" if "nist-prime",
    /// ECDSA on P-256, by default with SHA-256.
    P256 = "P-256" if "p256",
    /// ECDSA on P-384, by default with SHA-384.
    P384 = "P-384" if "nist-prime",
    /// ECDSA on P-521, by default with SHA-512.
    P521 = "P-521" if "nist-prime",
    /// ECDSA on K-163, by default with SHA-256.
    K163 = "K-163" if "nist-binary",
    /// ECDSA on K-233, by default with SHA-256.
    K233 = "K-233" if "nist-binary",
    /// ECDSA on K-283, by default with SHA-256.
    K283 = "K-283" if "nist-binary",
    /// ECDSA on K-409, by default with SHA-384.
    K409 = "K-409" if "nist-binary",
    /// ECDSA on K-571, by default with SHA-512.
    K571 = "K-571" if "nist-binary",
    /// ECDSA on B-163, by default with SHA-256.
    B163 = "B-163" if "nist-binary",
    /// ECDSA on B-233, by default with SHA-256.
    B233 = "B-233" if "nist-binary",
    /// ECDSA on B-283, by default with SHA-256.
    B283 = "B-283" if "nist-binary",
    /// ECDSA on B-409, by default with SHA-384.
    B409 = "B-409" if "nist-binary",
    /// ECDSA on B-571, by default with SHA-512.
    B571 = "B-571" if "nist-binary",
    /// ECDSA on brainpoolP256r1, by default with SHA-256.
    BrainpoolP256r1 = "brainpoolP256r1" if "brainpool",
    /// ECDSA on brainpoolP384r1, by default with SHA-384.
    BrainpoolP384r1 = "brainpoolP384r1" if "brainpool",
    /// ECDSA on brainpoolP512r1, by default with SHA-512.
    BrainpoolP512r1 = "brainpoolP512r1" if "brainpool",
    /// ECDSA on secp256k1, by default with SHA-256.
    Secp256k1 = "secp256k1" if "secp256k1",
    /// Schnorr signatures on secp256k1, as Bitcoin and Nostr use them.
    Bip340 = "bip340" if "secp256k1",
    /// ECDSA on secp256k1 with Keccak-256, as Ethereum signs transactions and typed data. A record is
    /// valid if its signature recovers to its address or key.
    Ethereum = "ethereum" if "secp256k1",
    /// Ethereum's `personal_sign`. A record's message is the one without the prefix.
    Eip191 = "eip191" if "secp256k1",
    /// Ed25519, as in RFC 8032.
    Ed25519 = "Ed25519" if "ed25519",
    /// Ed25519ph. A record's message is the one before hashing, and it may have a context.
    Ed25519ph = "ed25519ph" if "ed25519",
    /// Ed25519ctx: Ed25519 in a [context](crate::Record::with_context).
    Ed25519ctx = "ed25519ctx" if "ed25519",
}

impl Scheme {
    pub(super) fn curve(self) -> CurveId {
        static CURVES: LazyLock<Vec<CurveId>> = LazyLock::new(|| {
            let ids = || CurveId::all().chain(CurveId::all_variants());
            let id = |scheme: &Scheme| ids().find(|id| id.label() == scheme.name());
            Scheme::ALL.iter().map(|scheme| id(scheme).expect("its feature is on")).collect()
        });
        CURVES[self as usize]
    }

    /// `None` for the schemes on no named curve, which only the command verifies.
    pub(super) fn of(suite: Suite) -> Option<Self> {
        Self::ALL.iter().copied().find(|scheme| Some(scheme.curve()) == suite.curve())
    }
}

impl FromStr for Scheme {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Self, ParseError> {
        let suite = match names::scheme(name) {
            Err(NameError::Scheme(_)) => names::curve(name).map(Suite::from),
            found => found,
        };
        let suite = suite.map_err(|error| ParseError::new(None, error))?;
        Self::of(suite).ok_or_else(|| ParseError::only_in_command(suite))
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

macro_rules! hash_functions {
    ($($(#[doc = $doc:literal])* $value:ident,)*) => {
        /// The hash function of an ECDSA signature. It parses from its name, in the usual spellings.
        ///
        /// ```
        /// use ecbv::HashFunction;
        ///
        /// assert_eq!("SHA384withECDSA".parse(), Ok(HashFunction::Sha384));
        /// assert_eq!(HashFunction::Sha3_256.to_string(), "SHA3-256");
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum HashFunction {
            $($(#[doc = $doc])* $value,)*
        }

        impl HashFunction {
            pub(super) fn in_engine(self) -> Hash {
                match self {
                    $(Self::$value => Hash::$value,)*
                }
            }

            fn of(hash: Hash) -> Self {
                match hash {
                    $(Hash::$value => Self::$value,)*
                }
            }
        }
    };
}

hash_functions! {
    /// SHA-1. Collisions can be made, so it is only for old signatures.
    Sha1,
    /// SHA-224.
    Sha224,
    /// SHA-256.
    Sha256,
    /// SHA-384.
    Sha384,
    /// SHA-512.
    Sha512,
    /// SHA-512/224.
    Sha512_224,
    /// SHA-512/256.
    Sha512_256,
    /// SHA3-224.
    Sha3_224,
    /// SHA3-256.
    Sha3_256,
    /// SHA3-384.
    Sha3_384,
    /// SHA3-512.
    Sha3_512,
    /// SHAKE128 with 256 bits of output, as in FIPS 186-5.
    Shake128,
    /// SHAKE256 with 512 bits of output, as in FIPS 186-5.
    Shake256,
    /// Keccak-256, as Ethereum uses it. It differs from SHA3-256 in its padding.
    Keccak256,
}

impl FromStr for HashFunction {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Self, ParseError> {
        names::hash(name).map(Self::of).map_err(|error| ParseError::new(None, error))
    }
}

impl fmt::Display for HashFunction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.in_engine().name())
    }
}
