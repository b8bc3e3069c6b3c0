//! Hash functions, and what each scheme feeds them.

use std::fs::File;
use std::io::{self, Read, Seek};

use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};

use super::Scheme;
use crate::engine::curve::CurveId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hash {
    Sha1,
    Sha224,
    Sha256,
    Sha384,
    Sha512,
}

impl Hash {
    pub const ALL: [Self; 5] = [Self::Sha1, Self::Sha224, Self::Sha256, Self::Sha384, Self::Sha512];

    pub fn name(self) -> &'static str {
        ["SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512"][self as usize]
    }

    /// The length of a digest.
    pub fn bytes(self) -> usize {
        [20, 28, 32, 48, 64][self as usize]
    }

    pub fn default_for(curve: CurveId) -> Self {
        match (Scheme::of(curve), curve.bits) {
            (Scheme::Ecdsa, ..=283) => Self::Sha256,
            (Scheme::Ecdsa, 284..=409) => Self::Sha384,
            (Scheme::Ecdsa, 410..) | (Scheme::Eddsa, _) => Self::Sha512,
        }
    }
}

/// What is hashed to verify a record, apart from its message.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Preimage<'a> {
    hash: Hash,
    prefix: [&'a [u8]; 2],
}

impl<'a> Preimage<'a> {
    /// ECDSA hashes the message alone. EdDSA hashes R and the key first, always with SHA-512.
    pub fn new(curve: CurveId, hash: Hash, key: &'a [u8], signature: &'a [u8]) -> Self {
        match Scheme::of(curve) {
            Scheme::Ecdsa => Self { hash, prefix: [&[]; 2] },
            Scheme::Eddsa => {
                let commitment = &signature[..signature.len().min(32)];
                Self { hash: Hash::Sha512, prefix: [commitment, key] }
            }
        }
    }

    /// A hasher that is ready for the message.
    pub fn hasher(self) -> Hasher {
        let mut hasher = Hasher::new(self.hash);
        self.prefix.iter().filter(|part| !part.is_empty()).for_each(|part| hasher.update(part));
        hasher
    }
}

/// Wipes its state when dropped.
#[derive(Clone)]
pub enum Hasher {
    Sha1(Sha1),
    Sha224(Sha224),
    Sha256(Sha256),
    Sha384(Sha384),
    Sha512(Sha512),
    /// SHA-256 of the message and then these bytes.
    Suffixed(Sha256, &'static [u8]),
}

macro_rules! with_state {
    ($hasher:expr, $state:ident => $body:expr) => {
        match $hasher {
            Hasher::Sha1($state) => $body,
            Hasher::Sha224($state) => $body,
            Hasher::Sha256($state) | Hasher::Suffixed($state, _) => $body,
            Hasher::Sha384($state) => $body,
            Hasher::Sha512($state) => $body,
        }
    };
}

impl Hasher {
    pub fn new(hash: Hash) -> Self {
        match hash {
            Hash::Sha1 => Self::Sha1(Sha1::new()),
            Hash::Sha224 => Self::Sha224(Sha224::new()),
            Hash::Sha256 => Self::Sha256(Sha256::new()),
            Hash::Sha384 => Self::Sha384(Sha384::new()),
            Hash::Sha512 => Self::Sha512(Sha512::new()),
        }
    }

    pub fn update(&mut self, bytes: &[u8]) {
        with_state!(self, state => state.update(bytes));
    }

    /// Appends the digest to `out`.
    pub fn finish_into(mut self, out: &mut Vec<u8>) {
        if let Self::Suffixed(state, suffix) = &mut self {
            state.update(suffix);
        }
        with_state!(self, state => out.extend_from_slice(&state.finalize()));
    }

    pub fn finish(self) -> Vec<u8> {
        let mut digest = Vec::with_capacity(64);
        self.finish_into(&mut digest);
        digest
    }

    /// Feeds a stream to each of the hashers, reading it once.
    pub fn drain(hashers: &mut [Self], mut stream: impl Read) -> io::Result<()> {
        let mut buffer = vec![0; 64 << 10];
        loop {
            match stream.read(&mut buffer) {
                Ok(0) => return Ok(()),
                Ok(len) => hashers.iter_mut().for_each(|hasher| hasher.update(&buffer[..len])),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}

/// A message to sign. EdDSA reads it twice, so it cannot be a pipe.
#[derive(Clone, Copy)]
pub enum Message<'a> {
    Bytes(&'a [u8]),
    File(&'a File),
}

impl Message<'_> {
    pub const CHANGED: &'static str =
        "the file changed while it was being signed\nhint: sign it once nothing writes to it";

    pub(super) fn feed(self, hashers: &mut [Hasher]) -> io::Result<()> {
        match self {
            Self::Bytes(bytes) => hashers.iter_mut().for_each(|hasher| hasher.update(bytes)),
            Self::File(mut file) => file.rewind().and_then(|()| Hasher::drain(hashers, file))?,
        }
        Ok(())
    }
}
