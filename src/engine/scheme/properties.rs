//! What the rest of the engine may ask about a scheme.
//!
//! No `match` here has a catch-all arm, so the compiler lists what a new scheme must decide.

use crate::engine::curve::{CurveId, Family, Variant};

/// A signature scheme on a named curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Ecdsa,
    /// Ed25519, with Ed25519ph and Ed25519ctx, which differ only in what they hash.
    Eddsa,
    Bip340,
    /// ECDSA with R's parity in the signature and addresses for keys, on a message or behind EIP-191's prefix.
    Ethereum,
}

impl Scheme {
    /// The scheme of a record that names this curve.
    pub fn of(curve: CurveId) -> Self {
        match (curve.variant(), curve.family) {
            (None, Family::Prime | Family::Koblitz | Family::Binary) => Self::Ecdsa,
            (None, Family::Edwards) => Self::Eddsa,
            (Some(Variant::Ed25519ph | Variant::Ed25519ctx), _) => Self::Eddsa,
            (Some(Variant::Bip340), _) => Self::Bip340,
            (Some(Variant::Ethereum | Variant::Eip191), _) => Self::Ethereum,
        }
    }

    /// Whether the signature says all of R, so that one made with −R is invalid. An algorithm that
    /// never learns R's sign is unsound for such a scheme.
    pub fn fixes_sign_of_r(self) -> bool {
        match self {
            Self::Ecdsa => false,
            Self::Eddsa | Self::Bip340 | Self::Ethereum => true,
        }
    }

    /// Whether a record may say more of R than its signature does, with `recid` or `R`.
    pub fn takes_hints(self) -> bool {
        match self {
            Self::Ecdsa => true,
            Self::Eddsa | Self::Bip340 | Self::Ethereum => false,
        }
    }

    /// Whether a record may choose the hash.
    pub fn takes_any_hash(self) -> bool {
        match self {
            Self::Ecdsa => true,
            Self::Eddsa | Self::Bip340 | Self::Ethereum => false,
        }
    }

    /// Whether a digest that depends on the message alone is all that verifying needs of it. If not, the
    /// message is hashed together with R and the key.
    pub fn signs_digest(self) -> bool {
        match self {
            Self::Ecdsa | Self::Ethereum => true,
            Self::Eddsa | Self::Bip340 => false,
        }
    }

    /// Whether a signature and its digest leave only a few keys that can have made it.
    pub fn has_recovery(self) -> bool {
        match self {
            Self::Ecdsa | Self::Ethereum => true,
            Self::Eddsa | Self::Bip340 => false,
        }
    }

    /// Whether a hash of the key may stand for it.
    pub fn has_addresses(self) -> bool {
        match self {
            Self::Ethereum => true,
            Self::Ecdsa | Self::Eddsa | Self::Bip340 => false,
        }
    }

    /// Whether a signature may be written in DER.
    pub fn has_der_form(self) -> bool {
        match self {
            Self::Ecdsa => true,
            Self::Eddsa | Self::Bip340 | Self::Ethereum => false,
        }
    }

    /// Whether anyone can turn a signature into one with n − s, so that `--low-s` has a choice to make.
    pub fn has_two_values_of_s(self) -> bool {
        match self {
            Self::Ecdsa | Self::Ethereum => true,
            Self::Eddsa | Self::Bip340 => false,
        }
    }

    /// Whether verifiers disagree on its edge cases, so that `--rules` must choose among them.
    pub fn has_rule_sets(self) -> bool {
        match self {
            Self::Ecdsa | Self::Bip340 | Self::Ethereum => false,
            Self::Eddsa => true,
        }
    }
}
