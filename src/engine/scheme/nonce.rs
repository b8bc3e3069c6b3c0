//! Deterministic ECDSA nonces (RFC 6979, §3.2).
//!
//! This is only the RFC's HMAC_DRBG. The caller tests each candidate's range, so that the one bit
//! revealed is revealed in plain sight. The state is wiped on drop.

use hmac::{KeyInit, Mac, SimpleHmac};
use sha1::Sha1;
use sha2::digest::block_api::BlockSizeUser;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};
use zeroize::Zeroizing;

use super::Hash;

type Secret = Zeroizing<Vec<u8>>;

pub struct Nonces {
    hmac: fn(&[u8], &[&[u8]]) -> Secret,
    k: Secret,
    v: Secret,
}

fn hmac<D: Digest + BlockSizeUser>(key: &[u8], parts: &[&[u8]]) -> Secret {
    let mut hmac = SimpleHmac::<D>::new_from_slice(key).expect("HMAC takes any key");
    parts.iter().for_each(|part| hmac.update(part));
    Zeroizing::new(hmac.finalize().as_bytes().to_vec())
}

impl Nonces {
    /// `key` and `e` are big-endian, and as wide as n.
    pub fn new(hash: Hash, key: &[u8], e: &[u8]) -> Self {
        let hmac = match hash {
            Hash::Sha1 => hmac::<Sha1>,
            Hash::Sha224 => hmac::<Sha224>,
            Hash::Sha256 => hmac::<Sha256>,
            Hash::Sha384 => hmac::<Sha384>,
            Hash::Sha512 => hmac::<Sha512>,
        };
        let filled = |byte| Zeroizing::new(vec![byte; hash.bytes()]);
        let mut nonces = Self { hmac, k: filled(0), v: filled(1) };
        nonces.stir(0, key, e);
        nonces.stir(1, key, e);
        nonces
    }

    fn stir(&mut self, round: u8, key: &[u8], e: &[u8]) {
        self.k = (self.hmac)(&self.k, &[&self.v, &[round], key, e]);
        self.v = (self.hmac)(&self.k, &[&self.v]);
    }

    /// Fills `candidate` with the next bytes. The nonce is their leading bits.
    pub fn fill(&mut self, candidate: &mut [u8]) {
        for part in candidate.chunks_mut(self.v.len()) {
            self.v = (self.hmac)(&self.k, &[&self.v]);
            part.copy_from_slice(&self.v[..part.len()]);
        }
        self.stir(0, &[], &[]);
    }
}
