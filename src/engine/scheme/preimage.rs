//! What each scheme hashes before the message.

use std::sync::LazyLock;

use super::{Hash, Hasher, Scheme, ethereum};
use crate::engine::curve::{CurveId, Variant};

/// What an Ed25519ph or Ed25519ctx signature is for. It is valid in no other context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context<'a>(&'a [u8]);

impl<'a> Context<'a> {
    pub const MAX_LEN: usize = 255;

    /// `None` if it is too long.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        (bytes.len() <= Self::MAX_LEN).then_some(Self(bytes))
    }

    pub fn bytes(self) -> &'a [u8] {
        self.0
    }

    /// Whether signatures on this curve have one.
    pub fn applies_to(curve: CurveId) -> bool {
        match curve.variant() {
            Some(Variant::Ed25519ph | Variant::Ed25519ctx) => true,
            Some(Variant::Bip340 | Variant::Ethereum | Variant::Eip191) | None => false,
        }
    }
}

/// What is hashed to verify a record, apart from its message.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Preimage<'a> {
    hash: Hash,
    variant: Option<Variant>,
    context: Context<'a>,
    prefix: [&'a [u8]; 2],
}

impl<'a> Preimage<'a> {
    /// Only ECDSA takes the given hash. EdDSA and BIP-340 hash R and the key before the message.
    pub fn new(curve: CurveId, hash: Hash, key: &'a [u8], signature: &'a [u8]) -> Self {
        match Scheme::of(curve) {
            Scheme::Ecdsa => Self { hash, ..Self::after(curve, [&[]; 2]) },
            Scheme::Ethereum => Self::after(curve, [&[]; 2]),
            Scheme::Eddsa | Scheme::Bip340 => {
                Self::after(curve, [&signature[..signature.len().min(32)], key])
            }
        }
    }

    /// These bytes come between the scheme's own prefix and the message.
    pub(super) fn after(curve: CurveId, prefix: [&'a [u8]; 2]) -> Self {
        let (hash, context) = (Hash::default_for(curve), Context::default());
        Self { hash, variant: curve.variant(), context, prefix }
    }

    /// A scheme that has no context does not look at it.
    pub fn in_context(self, context: Context<'a>) -> Self {
        Self { context, ..self }
    }

    /// A hasher that is ready for the message.
    #[inline]
    pub fn hasher(self) -> Hasher {
        static CHALLENGE: LazyLock<Hasher> = LazyLock::new(|| tagged("BIP0340/challenge"));

        let mut hasher = match self.variant {
            None | Some(Variant::Ethereum) => Hasher::new(self.hash),
            Some(Variant::Eip191) => ethereum::personal_hasher(self.hash),
            Some(Variant::Bip340) => CHALLENGE.clone(),
            Some(Variant::Ed25519ctx) => dom2(0, self.context),
            Some(Variant::Ed25519ph) => dom2(1, self.context),
        };
        self.prefix.iter().filter(|part| !part.is_empty()).for_each(|part| hasher.update(part));
        match self.variant {
            Some(Variant::Ed25519ph) => hasher.prehashing(Hash::Sha512),
            Some(Variant::Bip340 | Variant::Ed25519ctx | Variant::Ethereum | Variant::Eip191)
            | None => hasher,
        }
    }
}

/// One of BIP-340's tagged hashes.
pub(super) fn tagged(tag: &str) -> Hasher {
    let digest = Hasher::new(Hash::Sha256).chain(tag.as_bytes()).finish();
    Hasher::new(Hash::Sha256).chain(&digest).chain(&digest)
}

/// The prefix that sets Ed25519's variants apart from it (RFC 8032, §5.1).
fn dom2(is_prehashed: u8, Context(context): Context) -> Hasher {
    Hasher::new(Hash::Sha512)
        .chain(b"SigEd25519 no Ed25519 collisions")
        .chain(&[is_prehashed, context.len() as u8])
        .chain(context)
}
