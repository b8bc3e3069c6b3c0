//! Bitcoin Core's libsecp256k1, through the secp256k1 crate.

use anyhow::Result;
use secp256k1::ecdsa::{self, Signature};
use secp256k1::{Message, PublicKey, XOnlyPublicKey, schnorr};
use sha2::{Digest, Sha256};

use crate::{Peer, key_cache::KeyCache, record::Record};

const ORDER_BYTES: usize = 32;

#[derive(Default)]
pub struct Libsecp256k1 {
    ecdsa: KeyCache<PublicKey>,
    bip340: KeyCache<XOnlyPublicKey>,
}

impl Libsecp256k1 {
    fn accepts_bip340(&mut self, record: &Record) -> bool {
        let parse = |bytes: &[u8]| XOnlyPublicKey::from_byte_array(bytes.try_into().ok()?).ok();
        let sig = record.sig[..].try_into().map(schnorr::Signature::from_byte_array).ok();
        let key = self.bip340.get(&record.key, parse);
        key.zip(sig).is_some_and(|(key, sig)| schnorr::verify(&sig, &record.msg, key).is_ok())
    }
}

impl Peer for Libsecp256k1 {
    fn accepts(&mut self, record: &Record) -> Result<bool> {
        record.require_curve("secp256k1")?;
        if record.scheme == Some("bip340") {
            return Ok(self.accepts_bip340(record));
        }
        let hash = record.hash()?;
        anyhow::ensure!(hash == "SHA-256", "unsupported hash {hash:?}");
        let message = Message::from_digest(Sha256::digest(&record.msg).into());
        let key = self.ecdsa.get(&record.key, |bytes| PublicKey::from_slice(bytes).ok());
        let sig = Signature::from_der(&record.der_signature(ORDER_BYTES)).ok();
        Ok(key.zip(sig).is_some_and(|(key, mut sig)| {
            // The library follows Bitcoin in refusing a high s, which ECDSA allows.
            sig.normalize_s();
            ecdsa::verify(&sig, message, key).is_ok()
        }))
    }
}
