//! A record under construction, and the pairs (k, k·G) that it is made from.

use std::ops::Neg;

use super::notation::{Number, Point};
use crate::engine::curve::{CurveId, Variant};
use crate::engine::scheme::{Context, Encoded, Hash, Preimage};

/// A key or a nonce. The three parts of an honest one agree. Most forgeries are ordinary
/// signatures, made with one whose parts do not.
#[derive(Clone)]
pub struct Pair {
    /// What s is computed from.
    pub secret: Number,
    /// What r and `recid` are computed from.
    pub point: Point,
    /// What the record holds, and EdDSA hashes.
    pub bytes: Vec<u8>,
}

impl Pair {
    pub fn new(secret: Number, point: Point) -> Self {
        Self { secret, point, bytes: point.encode() }
    }

    /// A signature with this nonce has u·G + v·Q = R + `error`·G.
    pub fn off_by(self, error: Number) -> Self {
        Self { secret: self.secret + error, ..self }
    }

    pub fn shifted(self, torsion: Point) -> Self {
        Self::new(self.secret, self.point + torsion)
    }

    pub fn spelled(&self, bytes: Vec<u8>) -> Self {
        Self { bytes, ..*self }
    }
}

impl Neg for &Pair {
    type Output = Pair;

    fn neg(self) -> Pair {
        Pair::new(-self.secret, -self.point)
    }
}

/// The context that every record is signed in. Only Ed25519ctx needs one that is not empty.
pub fn context(curve: CurveId) -> Option<Context<'static>> {
    Context::new(b"ecbv").filter(|_| curve.variant() == Some(Variant::Ed25519ctx))
}

#[derive(Clone)]
pub enum Message {
    Bytes(Vec<u8>),
    Digest(Hash, Vec<u8>),
}

impl Message {
    pub fn hash(&self, curve: CurveId) -> Hash {
        match self {
            Self::Bytes(_) => Hash::default_for(curve),
            Self::Digest(hash, _) => *hash,
        }
    }

    /// EdDSA and BIP-340 also hash the key, and the R that the signature starts with.
    pub fn digest(&self, curve: CurveId, key: &[u8], signature: &[u8]) -> Vec<u8> {
        match self {
            Self::Bytes(bytes) => {
                let preimage = Preimage::new(curve, self.hash(curve), key, signature);
                let mut hasher = preimage.in_context(context(curve).unwrap_or_default()).hasher();
                hasher.update(bytes);
                hasher.finish()
            }
            Self::Digest(_, digest) => digest.clone(),
        }
    }
}

#[derive(Clone)]
pub struct Draft {
    /// The record's role.
    pub note: String,
    pub key: Vec<u8>,
    pub message: Message,
    pub encoded: Encoded,
    /// The order of the small point that the record hides, if any: the record's error vanishes
    /// under one coefficient in so many.
    pub order: Option<u32>,
    /// R and s as they were signed, whatever has become of their bytes since.
    pub commitment: Point,
    pub s: Number,
}

impl Draft {
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    pub fn hiding(self, order: u32) -> Self {
        Self { order: Some(order), ..self }
    }

    pub fn with_key(self, key: Vec<u8>) -> Self {
        Self { key, ..self }
    }

    pub fn with_signature(mut self, signature: Vec<u8>) -> Self {
        self.encoded.signature = signature;
        self
    }

    pub fn digest(&self, curve: CurveId) -> Vec<u8> {
        self.message.digest(curve, &self.key, &self.encoded.signature)
    }
}
