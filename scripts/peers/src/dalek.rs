//! ed25519-dalek: Ed25519 without the cofactor, in batches or one at a time.

use std::mem;

use anyhow::Result;
use ed25519_dalek::{Signature, Verifier, VerifyingKey, verify_batch};

use crate::{Peer, key_cache::KeyCache, record::Record};

/// The key and the signature, if the library can read both.
fn decode(
    keys: &mut KeyCache<VerifyingKey>,
    record: &Record,
) -> Result<Option<(VerifyingKey, Signature)>> {
    record.require_curve("Ed25519")?;
    let key = keys.get(&record.key, |bytes| bytes.try_into().ok());
    Ok(key.copied().zip(Signature::from_slice(&record.sig).ok()))
}

/// The whole input is one batch.
#[derive(Default)]
pub struct Batch {
    cache: KeyCache<VerifyingKey>,
    messages: Vec<Vec<u8>>,
    signatures: Vec<Signature>,
    keys: Vec<VerifyingKey>,
}

impl Peer for Batch {
    fn accepts(&mut self, record: &Record) -> Result<bool> {
        let Some((key, sig)) = decode(&mut self.cache, record)? else {
            return Ok(false);
        };
        self.messages.push(record.msg.clone());
        self.signatures.push(sig);
        self.keys.push(key);
        Ok(true)
    }

    fn flush(&mut self) -> bool {
        let batch = mem::take(self);
        let messages: Vec<_> = batch.messages.iter().map(Vec::as_slice).collect();
        verify_batch(&messages, &batch.signatures, &batch.keys).is_ok()
    }
}

#[derive(Default)]
pub struct Single(KeyCache<VerifyingKey>);

impl Peer for Single {
    fn accepts(&mut self, record: &Record) -> Result<bool> {
        let decoded = decode(&mut self.0, record)?;
        Ok(decoded.is_some_and(|(key, sig)| key.verify(&record.msg, &sig).is_ok()))
    }
}
