//! ECDSA as in SEC 1, with the encodings and hints of docs/records.md.

use der::Decode;
use der::asn1::UintRef;
use num_bigint::BigInt;
use serde_json::Value;
use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};

use super::group::{Group, big_endian};
use super::{Reference, hex_field};

#[derive(Clone, PartialEq)]
pub struct Affine {
    pub x: BigInt,
    pub y: BigInt,
}

pub trait Weierstrass: Group {
    /// The length of a coordinate.
    fn bytes(&self) -> usize;

    /// `None` unless the coordinates are reduced and on the curve.
    fn point(&self, affine: &Affine) -> Option<Self::Point>;

    /// `None` for the point at infinity.
    fn affine(&self, point: &Self::Point) -> Option<Affine>;

    /// The y of the point with this x and y bit. Where there is no such point, it is some number.
    fn y(&self, x: &BigInt, y_bit: bool) -> BigInt;

    fn y_bit(&self, affine: &Affine) -> bool;

    /// Whether the curve has points outside the subgroup of order n.
    fn has_cofactor(&self) -> bool;
}

pub struct Ecdsa<C: Weierstrass> {
    curve: C,
    g: C::Point,
    n: BigInt,
}

impl<C: Weierstrass> Ecdsa<C> {
    pub fn new(curve: C, g: &Affine, n: BigInt) -> Self {
        let g = curve.point(g).expect("G is on the curve");
        assert!(curve.affine(&curve.multiply(&n, &g)).is_none(), "G has order n");
        Self { curve, g, n }
    }

    /// The R of a valid record (§4.1.4).
    fn commitment(&self, record: &Value) -> Option<Affine> {
        let n = &self.n;
        let key = self.key(&hex_field(record, "pub")?)?;
        let [r, s] = self.signature(&hex_field(record, "sig")?)?;
        if [&r, &s].into_iter().any(|scalar| *scalar == BigInt::ZERO || scalar >= n) {
            return None;
        }
        let inverse = s.modinv(n).unwrap();
        let (u, v) = (self.digest(record) * &inverse % n, &r * &inverse % n);
        let commitment = self.curve.affine(&self.curve.combine(&u, &self.g, &v, &key))?;
        (&commitment.x % n == r).then_some(commitment)
    }

    /// §2.3.4, without the point at infinity and the hybrid forms.
    fn decode(&self, encoding: &[u8]) -> Option<Affine> {
        let length = self.curve.bytes();
        match encoding.split_first()? {
            (4, both) if both.len() == 2 * length => {
                Some(Affine { x: big_endian(&both[..length]), y: big_endian(&both[length..]) })
            }
            (&tag @ (2 | 3), x) if x.len() == length => {
                let x = big_endian(x);
                Some(Affine { y: self.curve.y(&x, tag == 3), x })
            }
            _ => None,
        }
    }

    /// §3.2.2.1.
    fn key(&self, encoding: &[u8]) -> Option<C::Point> {
        let curve = &self.curve;
        let key = curve.point(&self.decode(encoding)?)?;
        let is_outside =
            curve.has_cofactor() && curve.affine(&curve.multiply(&self.n, &key)).is_some();
        (!is_outside).then_some(key)
    }

    /// Strict DER, or else r‖s. A negative DER integer is neither.
    fn signature(&self, encoding: &[u8]) -> Option<[BigInt; 2]> {
        let width = self.n.bits().div_ceil(8) as usize;
        if let Ok([r, s]) = Vec::<UintRef>::from_der(encoding).as_deref() {
            return Some([big_endian(r.as_bytes()), big_endian(s.as_bytes())]);
        }
        let halves = || [big_endian(&encoding[..width]), big_endian(&encoding[width..])];
        (encoding.len() == 2 * width).then(halves)
    }

    /// The digest, cut to the length of n.
    fn digest(&self, record: &Value) -> BigInt {
        let digest = hex_field(record, "digest").unwrap_or_else(|| {
            let message = hex_field(record, "msg").unwrap();
            match record["hash"].as_str().unwrap() {
                "SHA-1" => Sha1::digest(message).to_vec(),
                "SHA-224" => Sha224::digest(message).to_vec(),
                "SHA-256" => Sha256::digest(message).to_vec(),
                "SHA-384" => Sha384::digest(message).to_vec(),
                "SHA-512" => Sha512::digest(message).to_vec(),
                other => panic!("the reference verifier has no {other}"),
            }
        });
        big_endian(&digest) >> (8 * digest.len() as u64).saturating_sub(self.n.bits())
    }

    /// Whether the record has a hint, and every hint that it has is true.
    fn has_true_hints(&self, record: &Value, commitment: &Affine) -> bool {
        let overflow = u64::try_from(&commitment.x / &self.n).unwrap();
        let recid = 2 * overflow + u64::from(self.curve.y_bit(commitment));
        let point = hex_field(record, "R").and_then(|encoding| self.decode(&encoding));
        let (has_recid, has_point) = (!record["recid"].is_null(), !record["R"].is_null());
        (has_recid || has_point)
            && (!has_recid || record["recid"] == recid)
            && (!has_point || point.as_ref() == Some(commitment))
    }
}

impl<C: Weierstrass> Reference for Ecdsa<C> {
    fn rule_flags(&self) -> &'static [&'static str] {
        &["", "--strict-hints"]
    }

    fn accepts(&self, record: &Value) -> Vec<bool> {
        match self.commitment(record) {
            Some(commitment) => vec![true, self.has_true_hints(record, &commitment)],
            None => vec![false, false],
        }
    }
}
