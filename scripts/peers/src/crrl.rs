//! Thomas Pornin's crrl: P-256, secp256k1 and Ed25519, one at a time.

use anyhow::{Result, bail, ensure};
use crrl::{ed25519, p256, secp256k1};
use sha2::{Digest, Sha256};

use crate::{Peer, key_cache::KeyCache, record::Record};

#[derive(Default)]
pub struct Crrl {
    p256: KeyCache<p256::PublicKey>,
    secp256k1: KeyCache<secp256k1::PublicKey>,
    ed25519: KeyCache<ed25519::PublicKey>,
}

impl Peer for Crrl {
    fn accepts(&mut self, record: &Record) -> Result<bool> {
        let Record { curve, key, msg, sig, .. } = record;
        if *curve == "Ed25519" {
            let key = self.ed25519.get(key, ed25519::PublicKey::decode);
            return Ok(key.is_some_and(|key| key.verify_raw(sig, msg)));
        }
        ensure!(record.hash()? == "SHA-256", "unsupported hash {:?}", record.hash()?);
        let (sig, digest) = (record.raw_signature(32), Sha256::digest(msg));
        Ok(match *curve {
            "P-256" => (self.p256.get(key, p256::PublicKey::decode))
                .is_some_and(|key| key.verify_hash(&sig, &digest)),
            "secp256k1" => (self.secp256k1.get(key, secp256k1::PublicKey::decode))
                .is_some_and(|key| key.verify_hash(&sig, &digest)),
            _ => bail!("unsupported curve {curve:?}"),
        })
    }
}
