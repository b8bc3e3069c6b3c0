//! Ed25519 as in RFC 8032, on −x² + y² = 1 + d·x²·y², under the rule sets of docs/records.md.

use num_bigint::{BigInt, Sign};
use serde_json::Value;
use sha2::{Digest, Sha512};

use super::group::{Group, from_hex, residue};
use super::{Reference, hex_field};

/// (X : Y : Z) stands for (X/Z, Y/Z).
type Point = [BigInt; 3];

struct Edwards {
    p: BigInt,
    d: BigInt,
    root_of_minus_one: BigInt,
}

impl Edwards {
    fn new() -> Self {
        let p: BigInt = (BigInt::from(1) << 255) - 19;
        let d = residue(-121_665 * BigInt::from(121_666).modinv(&p).unwrap(), &p);
        let root_of_minus_one = BigInt::from(2).modpow(&((&p - 1) / 4), &p);
        Self { p, d, root_of_minus_one }
    }

    fn reduce(&self, value: BigInt) -> BigInt {
        residue(value, &self.p)
    }

    fn divide(&self, numerator: BigInt, denominator: BigInt) -> BigInt {
        self.reduce(numerator * self.reduce(denominator).modinv(&self.p).unwrap())
    }

    /// §5.1.3, but it also takes the encodings that are not canonical.
    fn decode(&self, encoding: &[u8]) -> Option<Point> {
        let mut y = little_endian(encoding);
        let is_odd = y.bit(255);
        y.set_bit(255, false);
        let square = self.divide(&y * &y - 1, &self.d * &y * &y + 1);
        let candidate = square.modpow(&((&self.p + 3) / 8), &self.p);
        let roots = [self.reduce(&candidate * &self.root_of_minus_one), candidate];
        let root = roots.into_iter().find(|root| self.reduce(root * root) == square)?;
        let x = if root.bit(0) == is_odd { root } else { -root };
        Some([self.reduce(x), self.reduce(y), 1.into()])
    }

    fn encodes_to(&self, [x, y, z]: &Point, encoding: &[u8]) -> bool {
        let [x, mut y] = [x, y].map(|coordinate| self.divide(coordinate.clone(), z.clone()));
        y.set_bit(255, x.bit(0));
        y == little_endian(encoding)
    }

    fn negate(&self, [x, y, z]: &Point) -> Point {
        [self.reduce(-x), y.clone(), z.clone()]
    }

    fn has_small_order(&self, point: &Point) -> bool {
        let [x, y, z] = self.multiply(&8.into(), point);
        x == BigInt::ZERO && y == z
    }
}

impl Group for Edwards {
    type Point = Point;

    fn neutral(&self) -> Point {
        [0, 1, 1].map(BigInt::from)
    }

    /// The addition law of §3, with its denominators cleared.
    fn add(&self, [x1, y1, z1]: &Point, [x2, y2, z2]: &Point) -> Point {
        let (xx, yy, zz) = (x1 * x2, y1 * y2, z1 * z2);
        let (one, dxxyy) = (&zz * &zz, &self.d * &xx * &yy);
        let (under_x, under_y) = (self.reduce(&one + &dxxyy), self.reduce(one - dxxyy));
        [
            self.reduce((x1 * y2 + x2 * y1) * &under_y * &zz),
            self.reduce((yy + xx) * &under_x * zz),
            self.reduce(under_x * under_y),
        ]
    }

    /// The same law, where the curve's equation gives 1 + d·x²·y² = y² − x².
    fn double(&self, [x, y, z]: &Point) -> Point {
        let (xx, yy) = (x * x, y * y);
        let under_x = &yy - &xx;
        let under_y: BigInt = z * z * 2 - &under_x;
        [
            self.reduce(x * y * 2 * &under_y),
            self.reduce((yy + xx) * &under_x),
            self.reduce(under_x * under_y),
        ]
    }
}

fn little_endian(bytes: &[u8]) -> BigInt {
    BigInt::from_bytes_le(Sign::Plus, bytes)
}

/// dom2 and PH(M) of §5.1.
fn prefix_and_message(record: &Value) -> (Vec<u8>, Vec<u8>) {
    let message = hex_field(record, "msg").unwrap();
    let context = hex_field(record, "context").unwrap_or_default();
    let dom2 = |flag| {
        [b"SigEd25519 no Ed25519 collisions", &[flag, context.len() as u8][..], &context].concat()
    };
    match record["scheme"].as_str() {
        Some("ed25519ph") => (dom2(1), Sha512::digest(message).to_vec()),
        Some("ed25519ctx") => (dom2(0), message),
        _ => (Vec::new(), message),
    }
}

pub struct Ed25519 {
    curve: Edwards,
    base: Point,
    order: BigInt,
}

impl Ed25519 {
    pub fn new() -> Self {
        let curve = Edwards::new();
        let base = curve.decode(&curve.divide(4.into(), 5.into()).to_bytes_le().1).unwrap();
        let order = (BigInt::from(1) << 252) + from_hex("14def9dea2f79cd65812631a5cf5d3ed");
        Self { curve, base, order }
    }

    /// `None` for a record that no rule set can read.
    fn judge(&self, record: &Value) -> Option<[bool; 4]> {
        let curve = &self.curve;
        let key = hex_field(record, "pub").filter(|key| key.len() == 32)?;
        let signature = hex_field(record, "sig").filter(|signature| signature.len() == 64)?;
        let (commitment, s) = signature.split_at(32);
        let s = Some(little_endian(s)).filter(|s| *s < self.order)?;
        let (a, r) = (curve.decode(&key)?, curve.decode(commitment)?);
        let (prefix, message) = prefix_and_message(record);
        let digest = Sha512::digest([&prefix, commitment, &key, &message].concat());
        let h = little_endian(&digest) % &self.order;

        let computed = curve.combine(&s, &self.base, &h, &curve.negate(&a));
        let zip215 = curve.has_small_order(&curve.add(&computed, &curve.negate(&r)));
        let rfc8032 = zip215 && curve.encodes_to(&a, &key) && curve.encodes_to(&r, commitment);
        let cofactorless = curve.encodes_to(&computed, commitment);
        let strict = rfc8032 && cofactorless && ![a, r].iter().any(|p| curve.has_small_order(p));
        Some([rfc8032, zip215, cofactorless, strict])
    }
}

impl Reference for Ed25519 {
    fn rule_flags(&self) -> &'static [&'static str] {
        &["", "--rules zip215", "--rules cofactorless"]
    }

    fn accepts(&self, record: &Value) -> Vec<bool> {
        self.judge(record).unwrap_or_default().into()
    }
}
