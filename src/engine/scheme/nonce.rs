//! Deterministic ECDSA nonces (RFC 6979, §3.2).
//!
//! This is only the RFC's HMAC_DRBG. The caller tests each candidate's range, so that the one bit
//! revealed is revealed in plain sight. The state is on the stack, which the caller wipes.

use hmac::{KeyInit, Mac, SimpleHmac};
use sha1::Sha1;
use sha2::digest::block_api::BlockSizeUser;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512, Sha512_224, Sha512_256};
use sha3::{Keccak256, Sha3_224, Sha3_256, Sha3_384, Sha3_512};

use super::Hash;

/// A digest, and zeros after it.
type Block = [u8; 64];

pub struct Nonces {
    hmac: fn(&[u8], &[&[u8]]) -> Block,
    /// The length of a digest.
    len: usize,
    k: Block,
    v: Block,
    has_given_one: bool,
}

fn hmac<D: Digest + BlockSizeUser>(key: &[u8], parts: &[&[u8]]) -> Block {
    let mut hmac = SimpleHmac::<D>::new_from_slice(key).expect("HMAC takes any key");
    parts.iter().for_each(|part| hmac.update(part));
    let (mut block, tag) = ([0; _], hmac.finalize());
    block[..tag.as_bytes().len()].copy_from_slice(tag.as_bytes());
    block
}

impl Nonces {
    /// `key` and `e` are big-endian, and as wide as n. HMAC is not defined over a SHAKE, so there it
    /// uses the SHA-3 of the same length.
    pub fn new(hash: Hash, key: &[u8], e: &[u8]) -> Self {
        let hmac = match hash {
            Hash::Sha1 => hmac::<Sha1>,
            Hash::Sha224 => hmac::<Sha224>,
            Hash::Sha256 => hmac::<Sha256>,
            Hash::Sha384 => hmac::<Sha384>,
            Hash::Sha512 => hmac::<Sha512>,
            Hash::Sha512_224 => hmac::<Sha512_224>,
            Hash::Sha512_256 => hmac::<Sha512_256>,
            Hash::Sha3_224 => hmac::<Sha3_224>,
            Hash::Sha3_256 | Hash::Shake128 => hmac::<Sha3_256>,
            Hash::Sha3_384 => hmac::<Sha3_384>,
            Hash::Sha3_512 | Hash::Shake256 => hmac::<Sha3_512>,
            Hash::Keccak256 => hmac::<Keccak256>,
        };
        let mut nonces =
            Self { hmac, len: hash.bytes(), k: [0; _], v: [1; _], has_given_one: false };
        nonces.stir(0, key, e);
        nonces.stir(1, key, e);
        nonces
    }

    fn stir(&mut self, round: u8, key: &[u8], e: &[u8]) {
        self.k = (self.hmac)(&self.k[..self.len], &[&self.v[..self.len], &[round], key, e]);
        self.step();
    }

    fn step(&mut self) {
        self.v = (self.hmac)(&self.k[..self.len], &[&self.v[..self.len]]);
    }

    /// Fills `candidate` with the next bytes. The nonce is their leading bits.
    pub fn fill(&mut self, candidate: &mut [u8]) {
        if std::mem::replace(&mut self.has_given_one, true) {
            self.stir(0, &[], &[]);
        }
        for part in candidate.chunks_mut(self.len) {
            self.step();
            part.copy_from_slice(&self.v[..part.len()]);
        }
    }
}
