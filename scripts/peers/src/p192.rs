//! RustCrypto's p192: P-192 in pure Rust.

use anyhow::{Result, bail};
use p192::ecdsa::signature::hazmat::PrehashVerifier;
use p192::ecdsa::{Signature, VerifyingKey};
use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};

use crate::{Peer, key_cache::KeyCache, record::Record};

const ORDER_BYTES: usize = 24;

#[derive(Default)]
pub struct P192(KeyCache<VerifyingKey>);

impl Peer for P192 {
    fn accepts(&mut self, record: &Record) -> Result<bool> {
        record.require_curve("P-192")?;
        Ok(match record.hash()? {
            "SHA-1" => self.verify::<Sha1>(record),
            "SHA-224" => self.verify::<Sha224>(record),
            "SHA-256" => self.verify::<Sha256>(record),
            "SHA-384" => self.verify::<Sha384>(record),
            "SHA-512" => self.verify::<Sha512>(record),
            hash => bail!("unsupported hash {hash:?}"),
        })
    }
}

impl P192 {
    fn verify<H: Digest>(&mut self, record: &Record) -> bool {
        let key = self.0.get(&record.key, |bytes| VerifyingKey::from_sec1_bytes(bytes).ok());
        let sig = Signature::from_der(&record.der_signature(ORDER_BYTES)).ok();
        key.zip(sig)
            .is_some_and(|(key, sig)| key.verify_prehash(&H::digest(&record.msg), &sig).is_ok())
    }
}
