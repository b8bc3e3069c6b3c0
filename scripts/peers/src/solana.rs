//! solana-ed25519: one Ed25519 signature at a time, with half-length scalars.
//!
//! `verify_simd0376` is the faster of its two verifiers; `verify_dalek` takes over a tenth longer.

use anyhow::Result;
use solana_ed25519::ed_sigs::{Signature, VerificationKey};

use crate::{Peer, key_cache::KeyCache, record::Record};

#[derive(Default)]
pub struct Solana(KeyCache<VerificationKey>);

impl Peer for Solana {
    fn accepts(&mut self, record: &Record) -> Result<bool> {
        record.require_curve("Ed25519")?;
        let key = self.0.get(&record.key, |bytes| bytes.try_into().ok());
        let sig = Signature::from_slice(&record.sig).ok();
        Ok(key.zip(sig).is_some_and(|(key, sig)| key.verify_simd0376(&sig, &record.msg).is_ok()))
    }
}
