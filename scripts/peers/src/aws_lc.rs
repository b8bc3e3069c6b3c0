//! aws-lc-rs: P-256, P-384, P-521 and Ed25519, on AWS-LC's assembly.

use anyhow::{Result, bail};
use aws_lc_rs::signature::{self, ParsedPublicKey, VerificationAlgorithm};

use crate::{Peer, key_cache::KeyCache, record::Record};

/// A curve, the width of its order in bytes, a hash, and the algorithm for the pair.
type Suite = (&'static str, usize, &'static str, &'static dyn VerificationAlgorithm);

const ECDSA: [Suite; 12] = [
    ("P-256", 32, "SHA-256", &signature::ECDSA_P256_SHA256_ASN1),
    ("P-256", 32, "SHA-1", &signature::ECDSA_P256_SHA1_ASN1),
    ("P-256", 32, "SHA-384", &signature::ECDSA_P256_SHA384_ASN1),
    ("P-256", 32, "SHA-512", &signature::ECDSA_P256_SHA512_ASN1),
    ("P-384", 48, "SHA-384", &signature::ECDSA_P384_SHA384_ASN1),
    ("P-384", 48, "SHA-256", &signature::ECDSA_P384_SHA256_ASN1),
    ("P-384", 48, "SHA-512", &signature::ECDSA_P384_SHA512_ASN1),
    ("P-521", 66, "SHA-512", &signature::ECDSA_P521_SHA512_ASN1),
    ("P-521", 66, "SHA-1", &signature::ECDSA_P521_SHA1_ASN1),
    ("P-521", 66, "SHA-224", &signature::ECDSA_P521_SHA224_ASN1),
    ("P-521", 66, "SHA-256", &signature::ECDSA_P521_SHA256_ASN1),
    ("P-521", 66, "SHA-384", &signature::ECDSA_P521_SHA384_ASN1),
];

/// A parsed key is tied to its algorithm, so each one has a cache of its own.
#[derive(Default)]
pub struct AwsLc {
    ecdsa: [KeyCache<ParsedPublicKey>; ECDSA.len()],
    ed25519: KeyCache<ParsedPublicKey>,
}

impl Peer for AwsLc {
    fn accepts(&mut self, record: &Record) -> Result<bool> {
        if record.curve == "Ed25519" {
            return Ok(verify(&mut self.ed25519, &signature::ED25519, record, &record.sig));
        }
        let wanted = (record.curve, record.hash()?);
        for ((curve, width, hash, algorithm), keys) in ECDSA.into_iter().zip(&mut self.ecdsa) {
            if (curve, hash) == wanted {
                return Ok(verify(keys, algorithm, record, &record.der_signature(width)));
            }
        }
        bail!("unsupported curve and hash {wanted:?}")
    }
}

fn verify(
    keys: &mut KeyCache<ParsedPublicKey>,
    algorithm: &'static dyn VerificationAlgorithm,
    record: &Record,
    sig: &[u8],
) -> bool {
    keys.get(&record.key, |bytes| ParsedPublicKey::new(algorithm, bytes).ok())
        .is_some_and(|key| key.verify_sig(&record.msg, sig).is_ok())
}
