//! ed25519-zebra: Ed25519 under the ZIP 215 rules, in batches or one at a time.

use std::mem;

use anyhow::Result;
use ed25519_zebra::{Signature, VerificationKey, VerificationKeyBytes, batch};

use crate::{Peer, key_cache::KeyCache, record::Record};

/// The fastest size from 256 to 32,768, for one signer and for distinct ones; larger batches
/// gain nothing.
const BATCH_SIZE: usize = 4096;

/// The batch verifier merges repeated keys itself, so it needs no cache.
#[derive(Default)]
pub struct Batch {
    verifier: batch::Verifier,
    queued: usize,
}

impl Peer for Batch {
    fn accepts(&mut self, record: &Record) -> Result<bool> {
        record.require_curve("Ed25519")?;
        let key = VerificationKeyBytes::try_from(record.key.as_slice());
        let (Ok(key), Ok(sig)) = (key, Signature::from_slice(&record.sig)) else {
            return Ok(false);
        };
        self.verifier.queue((key, sig, &record.msg));
        self.queued += 1;
        Ok(self.queued < BATCH_SIZE || self.flush())
    }

    fn flush(&mut self) -> bool {
        mem::take(self).verifier.verify(rand::rng()).is_ok()
    }
}

#[derive(Default)]
pub struct Single(KeyCache<VerificationKey>);

impl Peer for Single {
    fn accepts(&mut self, record: &Record) -> Result<bool> {
        record.require_curve("Ed25519")?;
        let key = self.0.get(&record.key, |bytes| bytes.try_into().ok());
        let sig = Signature::from_slice(&record.sig).ok();
        Ok(key.zip(sig).is_some_and(|(key, sig)| key.verify(&sig, &record.msg).is_ok()))
    }
}
