//! The system's OpenSSL: all of ecbv's curves.
//!
//! ECDSA goes through the low-level calls, which skip EVP's look-up of a provider for each
//! signature. Keys are checked to be on the curve but not to have order n: on a binary curve that
//! test would cost OpenSSL one more scalar multiplication for each signer.
//!
//! OpenSSL uses its built-in generator tables where it has them. `EC_GROUP_precompute_mult` gives
//! no measurable gain on the other curves.

use anyhow::{Context, Result, bail};
use openssl::bn::BigNumContext;
use openssl::ec::{EcGroup, EcKey, EcPoint};
use openssl::ecdsa::EcdsaSig;
use openssl::nid::Nid;
use openssl::pkey::{Id, PKey, Public};
use openssl::sha::{Sha1, Sha224, Sha256, Sha384, Sha512};
use openssl::sign::Verifier;

use crate::{Peer, key_cache::KeyCache, record::Record};

pub const CURVES: [(&str, Nid); 19] = [
    ("P-192", Nid::X9_62_PRIME192V1),
    ("P-224", Nid::SECP224R1),
    ("P-256", Nid::X9_62_PRIME256V1),
    ("P-384", Nid::SECP384R1),
    ("P-521", Nid::SECP521R1),
    ("K-163", Nid::SECT163K1),
    ("K-233", Nid::SECT233K1),
    ("K-283", Nid::SECT283K1),
    ("K-409", Nid::SECT409K1),
    ("K-571", Nid::SECT571K1),
    ("B-163", Nid::SECT163R2),
    ("B-233", Nid::SECT233R1),
    ("B-283", Nid::SECT283R1),
    ("B-409", Nid::SECT409R1),
    ("B-571", Nid::SECT571R1),
    ("brainpoolP256r1", Nid::BRAINPOOL_P256R1),
    ("brainpoolP384r1", Nid::BRAINPOOL_P384R1),
    ("brainpoolP512r1", Nid::BRAINPOOL_P512R1),
    ("secp256k1", Nid::SECP256K1),
];

#[derive(Default)]
pub struct OpenSsl {
    curves: [Option<Curve>; CURVES.len()],
    ed25519: KeyCache<PKey<Public>>,
}

impl Peer for OpenSsl {
    fn accepts(&mut self, record: &Record) -> Result<bool> {
        if record.curve == "Ed25519" {
            return self.accepts_ed25519(record);
        }
        let index = CURVES
            .iter()
            .position(|&(name, _)| name == record.curve)
            .with_context(|| format!("unsupported curve {:?}", record.curve))?;
        match &mut self.curves[index] {
            Some(curve) => curve.accepts(record),
            slot => slot.insert(Curve::new(CURVES[index].1)?).accepts(record),
        }
    }
}

impl OpenSsl {
    fn accepts_ed25519(&mut self, record: &Record) -> Result<bool> {
        let parse = |bytes: &[u8]| PKey::public_key_from_raw_bytes(bytes, Id::ED25519).ok();
        let Some(key) = self.ed25519.get(&record.key, parse) else {
            return Ok(false);
        };
        let verdict = Verifier::new_without_digest(key)?.verify_oneshot(&record.sig, &record.msg);
        Ok(verdict.unwrap_or(false))
    }
}

struct Curve {
    group: EcGroup,
    context: BigNumContext,
    keys: KeyCache<EcKey<Public>>,
}

impl Curve {
    fn new(nid: Nid) -> Result<Self> {
        Ok(Self {
            group: EcGroup::from_curve_name(nid).context("this OpenSSL lacks the curve")?,
            context: BigNumContext::new()?,
            keys: KeyCache::default(),
        })
    }

    fn accepts(&mut self, record: &Record) -> Result<bool> {
        let digest = digest(record.hash()?, &record.msg)?;
        let der = record.der_signature(self.group.order_bits().div_ceil(8) as usize);
        let key = self.keys.get(&record.key, |bytes| {
            let point = EcPoint::from_bytes(&self.group, bytes, &mut self.context).ok()?;
            let finite = !point.is_infinity(&self.group);
            EcKey::from_public_key(&self.group, &point).ok().filter(|_| finite)
        });
        let (Some(key), Ok(sig)) = (key, EcdsaSig::from_der(&der)) else {
            return Ok(false);
        };
        // The parser is lenient, so encode again and compare, as ECDSA_verify does.
        Ok(sig.to_der()? == *der && sig.verify(&digest, key).unwrap_or(false))
    }
}

pub fn digest(hash: &str, msg: &[u8]) -> Result<Vec<u8>> {
    macro_rules! with {
        ($hasher:ty) => {{
            let mut hasher = <$hasher>::new();
            hasher.update(msg);
            hasher.finish().to_vec()
        }};
    }
    Ok(match hash {
        "SHA-1" => with!(Sha1),
        "SHA-224" => with!(Sha224),
        "SHA-256" => with!(Sha256),
        "SHA-384" => with!(Sha384),
        "SHA-512" => with!(Sha512),
        _ => bail!("unsupported hash {hash:?}"),
    })
}
