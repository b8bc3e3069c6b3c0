//! The verification algorithm of BIP-340.

use num_bigint::BigInt;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::ecdsa::{Affine, Weierstrass};
use super::group::{Group, big_endian};
use super::prime::PrimeCurve;
use super::{Reference, hex_field};

pub struct Bip340 {
    pub curve: PrimeCurve,
    pub g: Affine,
    pub n: BigInt,
}

impl Bip340 {
    /// `None` wherever the BIP says to fail.
    fn verify(&self, record: &Value) -> Option<()> {
        let Self { curve, g, n } = self;
        let key = hex_field(record, "pub").filter(|key| key.len() == 32)?;
        let signature = hex_field(record, "sig").filter(|signature| signature.len() == 64)?;
        let x = big_endian(&key);
        let p = curve.point(&Affine { y: curve.y(&x, false), x })?;
        let (r, s) = signature.split_at(32);
        let s = Some(big_endian(s)).filter(|s| s < n)?;

        let (tag, message) = (Sha256::digest("BIP0340/challenge"), hex_field(record, "msg")?);
        let e = big_endian(&Sha256::digest([&tag[..], &tag[..], r, &key, &message].concat())) % n;
        let commitment = curve.affine(&curve.combine(&s, &curve.point(g)?, &(n - e), &p))?;
        (!commitment.y.bit(0) && commitment.x == big_endian(r)).then_some(())
    }
}

impl Reference for Bip340 {
    fn rule_flags(&self) -> &'static [&'static str] {
        &[""]
    }

    fn accepts(&self, record: &Value) -> Vec<bool> {
        vec![self.verify(record).is_some()]
    }
}
