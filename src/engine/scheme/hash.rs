//! The hash functions of FIPS 186-5, SHA-1, and Ethereum's Keccak-256.

use std::io::{self, Read};

use sha1::Sha1;
use sha2::digest::ExtendableOutput;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512, Sha512_224, Sha512_256};
use sha3::{Keccak256, Sha3_224, Sha3_256, Sha3_384, Sha3_512};
use shake::{Shake128, Shake256};

use super::Scheme;
use crate::engine::choice::choices;
use crate::engine::curve::CurveId;

choices! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Hash {
        Sha1 = "SHA-1",
        Sha224 = "SHA-224",
        Sha256 = "SHA-256",
        Sha384 = "SHA-384",
        Sha512 = "SHA-512",
        Sha512_224 = "SHA-512/224",
        Sha512_256 = "SHA-512/256",
        Sha3_224 = "SHA3-224",
        Sha3_256 = "SHA3-256",
        Sha3_384 = "SHA3-384",
        Sha3_512 = "SHA3-512",
        Shake128 = "SHAKE128",
        Shake256 = "SHAKE256",
        Keccak256 = "Keccak-256",
    }
}

impl Hash {
    /// The length of a digest. The SHAKEs have those of FIPS 186-5, §6.4.
    pub fn bytes(self) -> usize {
        match self {
            Self::Sha1 => 20,
            Self::Sha224 | Self::Sha512_224 | Self::Sha3_224 => 28,
            Self::Sha256 | Self::Sha512_256 | Self::Sha3_256 | Self::Shake128 | Self::Keccak256 => {
                32
            }
            Self::Sha384 | Self::Sha3_384 => 48,
            Self::Sha512 | Self::Sha3_512 | Self::Shake256 => 64,
        }
    }

    pub fn default_for(curve: CurveId) -> Self {
        match (Scheme::of(curve), curve.bits) {
            (Scheme::Ecdsa, ..=283) | (Scheme::Bip340, _) => Self::Sha256,
            (Scheme::Ecdsa, 284..=409) => Self::Sha384,
            (Scheme::Ecdsa, 410..) | (Scheme::Eddsa, _) => Self::Sha512,
            (Scheme::Ethereum, _) => Self::Keccak256,
        }
    }
}

/// Wipes its state when dropped. The usual hashes need no allocation.
#[derive(Clone)]
pub enum Hasher {
    Sha256(Sha256),
    Sha384(Sha384),
    Sha512(Sha512),
    Boxed(Box<dyn State>),
}

/// A hash in progress.
pub trait State: Send + Sync {
    fn absorb(&mut self, bytes: &[u8]);
    /// Works on a copy: a state that moved out of its box would leave its bytes there, unwiped.
    fn finish_into(&self, out: &mut Vec<u8>);
    fn copy(&self) -> Box<dyn State>;

    /// The bytes of input that it keeps in memory.
    fn held(&self) -> usize {
        0
    }
}

#[derive(Clone)]
struct Fixed<D>(D);

impl<D: Digest + Clone + Send + Sync + 'static> State for Fixed<D> {
    fn absorb(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish_into(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.0.clone().finalize());
    }

    fn copy(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}

/// A SHAKE, and the length of its digest.
#[derive(Clone)]
struct Extendable<X>(X, usize);

impl<X: ExtendableOutput + Clone + Send + Sync + 'static> State for Extendable<X> {
    fn absorb(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish_into(&self, out: &mut Vec<u8>) {
        let start = out.len();
        out.resize(start + self.1, 0);
        self.0.clone().finalize_xof_into(&mut out[start..]);
    }

    fn copy(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}

/// The message goes to `inner`. Its digest, if `inner` is there, and `suffix` then go to `outer`.
#[derive(Clone)]
struct Composite {
    outer: Hasher,
    inner: Option<Hasher>,
    suffix: &'static [u8],
}

impl State for Composite {
    fn absorb(&mut self, bytes: &[u8]) {
        self.inner.as_mut().unwrap_or(&mut self.outer).update(bytes);
    }

    fn finish_into(&self, out: &mut Vec<u8>) {
        let Self { mut outer, inner, suffix } = self.clone();
        inner.into_iter().for_each(|inner| outer.update(&inner.finish()));
        outer.update(suffix);
        outer.finish_into(out);
    }

    fn copy(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}

/// Holds the message back, since its length goes to `outer` before it, as a decimal number.
#[derive(Clone)]
struct LengthFirst {
    outer: Hasher,
    message: Vec<u8>,
}

impl State for LengthFirst {
    fn absorb(&mut self, bytes: &[u8]) {
        self.message.extend_from_slice(bytes);
    }

    fn finish_into(&self, out: &mut Vec<u8>) {
        let length = self.message.len().to_string();
        self.outer.clone().chain(length.as_bytes()).chain(&self.message).finish_into(out);
    }

    fn copy(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }

    fn held(&self) -> usize {
        self.message.len()
    }
}

impl Clone for Box<dyn State> {
    fn clone(&self) -> Self {
        self.copy()
    }
}

impl Hasher {
    pub fn new(hash: Hash) -> Self {
        fn fixed<D: Digest + Clone + Send + Sync + 'static>() -> Hasher {
            Hasher::Boxed(Box::new(Fixed(D::new())))
        }
        match hash {
            Hash::Sha256 => Self::Sha256(Sha256::new()),
            Hash::Sha384 => Self::Sha384(Sha384::new()),
            Hash::Sha512 => Self::Sha512(Sha512::new()),
            Hash::Sha1 => fixed::<Sha1>(),
            Hash::Sha224 => fixed::<Sha224>(),
            Hash::Sha512_224 => fixed::<Sha512_224>(),
            Hash::Sha512_256 => fixed::<Sha512_256>(),
            Hash::Sha3_224 => fixed::<Sha3_224>(),
            Hash::Sha3_256 => fixed::<Sha3_256>(),
            Hash::Sha3_384 => fixed::<Sha3_384>(),
            Hash::Sha3_512 => fixed::<Sha3_512>(),
            Hash::Keccak256 => fixed::<Keccak256>(),
            Hash::Shake128 => Self::Boxed(Box::new(Extendable(Shake128::default(), hash.bytes()))),
            Hash::Shake256 => Self::Boxed(Box::new(Extendable(Shake256::default(), hash.bytes()))),
        }
    }

    /// Takes the rest of its input by that input's digest.
    pub fn prehashing(self, hash: Hash) -> Self {
        Self::Boxed(Box::new(Composite { outer: self, inner: Some(Self::new(hash)), suffix: &[] }))
    }

    /// Ends its input with these bytes.
    pub fn suffixed(self, suffix: &'static [u8]) -> Self {
        Self::Boxed(Box::new(Composite { outer: self, inner: None, suffix }))
    }

    /// Takes the rest of its input after that input's length.
    pub fn length_first(self) -> Self {
        Self::Boxed(Box::new(LengthFirst { outer: self, message: Vec::new() }))
    }

    /// Fails once it holds more of a stream than should be in memory.
    pub fn check_room(&self) -> io::Result<()> {
        const MOST_MIB: usize = 64;

        match self {
            Self::Boxed(state) if state.held() > MOST_MIB << 20 => Err(io::Error::other(format!(
                "a message of eip191 may have at most {MOST_MIB} MiB\nhint: sign its digest as the message"
            ))),
            _ => Ok(()),
        }
    }

    pub fn chain(mut self, bytes: &[u8]) -> Self {
        self.update(bytes);
        self
    }

    pub fn update(&mut self, bytes: &[u8]) {
        match self {
            Self::Sha256(state) => state.update(bytes),
            Self::Sha384(state) => state.update(bytes),
            Self::Sha512(state) => state.update(bytes),
            Self::Boxed(state) => state.absorb(bytes),
        }
    }

    /// Appends the digest to `out`.
    pub fn finish_into(self, out: &mut Vec<u8>) {
        match self {
            Self::Sha256(state) => out.extend_from_slice(&state.finalize()),
            Self::Sha384(state) => out.extend_from_slice(&state.finalize()),
            Self::Sha512(state) => out.extend_from_slice(&state.finalize()),
            Self::Boxed(state) => state.finish_into(out),
        }
    }

    /// [`Self::finish_into`] for a public message. It skips the wiping, which costs half as much as
    /// hashing a short one.
    #[inline(always)]
    pub fn finish_unwiped(mut self, out: &mut Vec<u8>) {
        match &mut self {
            Self::Sha256(state) => out.extend_from_slice(&state.finalize_reset()),
            Self::Sha384(state) => out.extend_from_slice(&state.finalize_reset()),
            Self::Sha512(state) => out.extend_from_slice(&state.finalize_reset()),
            Self::Boxed(state) => return state.finish_into(out),
        }
        std::mem::forget(self);
    }

    pub fn finish(self) -> Vec<u8> {
        let mut digest = Vec::with_capacity(64);
        self.finish_into(&mut digest);
        digest
    }

    /// Feeds a stream to each of the hashers, reading it once.
    pub fn drain(hashers: &mut [Self], mut stream: impl Read) -> io::Result<()> {
        // Most files are short, and clearing a long buffer would take longer than hashing them.
        let mut buffer = vec![0; 4 << 10];
        loop {
            match stream.read(&mut buffer) {
                Ok(0) => return Ok(()),
                Ok(len) => {
                    hashers.iter_mut().for_each(|hasher| hasher.update(&buffer[..len]));
                    hashers.iter().try_for_each(Self::check_room)?;
                    if len == buffer.len() {
                        buffer.resize(64 << 10, 0);
                    }
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}
