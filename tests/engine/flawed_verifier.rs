//! A small batch verifier, from which one defence at a time can be removed.
//!
//! It reads r‖s signatures and their hints, and follows RFC 8032. With no flaw it is sound.

use num_bigint::BigUint;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use serde_json::Value;

use ecbv::engine::curve::CurveId;
use ecbv::engine::field::Uint;
use ecbv::engine::forge::Prediction;
use ecbv::engine::forge::draft::Message;
use ecbv::engine::forge::invalid_curve::InvalidCurve;
use ecbv::engine::forge::notation::{Number, Point, View};
use ecbv::engine::scheme::{Coordinates, Scheme, digest_to_scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    None,
    /// Computes on x(R) alone, without asking whether it is on the curve.
    NoCurveCheck,
    /// Takes an R of any order.
    NoSubgroupCheck,
    /// Takes any pair of coordinates for a key.
    NoKeyCheck,
    /// Does not compare x(R) with r.
    TrustsHints,
    /// Reduces r and s.
    NoRangeCheck,
    /// Halves a signature of any length.
    NoLengthCheck,
    /// Finds every r in the point at infinity.
    AcceptsInfinity,
    /// Leaves out an R, or an EdDSA key, that is no point.
    SkipsNonPoints,
    IgnoresSign,
    Cofactorless,
    FailsOnDuplicates,
    /// Works in pieces of 16, and forgets a last piece of one record.
    DropsTheRemainder,
}

#[derive(Clone, Debug)]
pub enum Coefficients {
    Random { bits: usize },
    Known(Prediction),
}

pub const SOUND: Coefficients = Coefficients::Random { bits: 128 };

pub struct FlawedVerifier {
    curve: &'static View,
    coefficients: Coefficients,
    flaw: Flaw,
    rng: ChaCha8Rng,
}

/// What a record that was not rejected at once adds to the sum.
struct Term {
    /// u·G + v·Q − R.
    error: Point,
    /// x(R), if R is on the twist and so not in `error`.
    on_twist: Option<Uint>,
    /// Whether the record is valid by itself.
    holds: bool,
}

fn bytes(record: &Value, field: &str) -> Option<Vec<u8>> {
    Some(const_hex::decode(record[field].as_str()?).unwrap())
}

fn integer(big_endian: &[u8]) -> Uint {
    Uint::from(&BigUint::from_bytes_be(big_endian))
}

impl FlawedVerifier {
    pub fn new(curve: CurveId, coefficients: Coefficients, flaw: Flaw) -> Self {
        Self { curve: View::of(curve), coefficients, flaw, rng: ChaCha8Rng::seed_from_u64(1) }
    }

    pub fn accepts(&mut self, lines: &[u8]) -> bool {
        let lines = str::from_utf8(lines).unwrap().lines();
        let mut records: Vec<Value> = lines.map(|line| line.parse().unwrap()).collect();
        let is_repeat = |i: usize| records[..i].iter().any(|r| r["sig"] == records[i]["sig"]);
        if self.flaw == Flaw::FailsOnDuplicates && (0..records.len()).any(is_repeat) {
            return false;
        }
        if self.flaw == Flaw::DropsTheRemainder && records.len() > 16 && records.len() % 16 == 1 {
            records.pop();
        }
        let read = match self.curve.scheme {
            Scheme::Ecdsa => Self::ecdsa,
            Scheme::Eddsa => Self::eddsa,
            Scheme::Bip340 => Self::bip340,
            Scheme::Ethereum => unreachable!("it has no attacks"),
        };
        let terms: Option<Vec<_>> = records.iter().map(|record| read(self, record)).collect();
        // A sum may fail through a false hint.
        terms.is_some_and(|terms| self.sum_vanishes(&terms) || terms.iter().all(|term| term.holds))
    }

    fn sum_vanishes(&mut self, terms: &[Term]) -> bool {
        let (mut sum, mut twist_sums) = (self.curve.neutral(), vec![None]);
        for (place, term) in terms.iter().enumerate() {
            let z = match &self.coefficients {
                Coefficients::Random { bits } => Uint::random(&mut self.rng, *bits) + Uint::ONE,
                Coefficients::Known(prediction) => prediction.at(place),
            };
            if !term.error.is_neutral() {
                sum = sum + term.error.times(z);
            }
            if let Some(x) = term.on_twist {
                // Arithmetic on x alone takes every choice of signs.
                let (twist, r) = InvalidCurve::through(self.curve, x);
                let both = [r, twist.negate(r)].map(|r| twist.times(z, r));
                twist_sums =
                    twist_sums.iter().flat_map(|&s| both.map(|p| twist.add(s, p))).collect();
            }
        }
        let is_cofactored = self.curve.scheme.has_rule_sets() && self.flaw != Flaw::Cofactorless;
        sum.times(Uint::new(if is_cofactored { 8 } else { 1 })).is_neutral()
            && twist_sums.contains(&None)
    }

    fn digest(&self, record: &Value, key: &[u8], signature: &[u8]) -> Vec<u8> {
        let message = || Message::Bytes(bytes(record, "msg").unwrap());
        bytes(record, "digest").unwrap_or_else(|| message().digest(self.curve.id, key, signature))
    }

    fn eddsa(&self, record: &Value) -> Option<Term> {
        let (curve, key, signature) = (self.curve, bytes(record, "pub")?, bytes(record, "sig")?);
        let (r, s) = (signature.len() == 64).then(|| signature.split_at(32))?;
        let s = Uint::from_le_bytes(s);
        if s >= curve.id.n && self.flaw != Flaw::NoRangeCheck {
            return None;
        }
        let skipped = (self.flaw == Flaw::SkipsNonPoints).then(|| curve.neutral());
        let (a, r) = (curve.decode(&key).or(skipped)?, curve.decode(r).or(skipped)?);
        let h = curve.scalar(Uint::from_le_bytes(&self.digest(record, &key, &signature)));
        let sum = curve.scalar(s) * curve.generator() - h * a;
        let r = if self.flaw == Flaw::IgnoresSign && sum.y == r.y { sum } else { r };
        Some(Term { error: sum - r, on_twist: None, holds: false })
    }

    fn bip340(&self, record: &Value) -> Option<Term> {
        let (curve, key, signature) = (self.curve, bytes(record, "pub")?, bytes(record, "sig")?);
        let (r, s) = (signature.len() == 64).then(|| signature.split_at(32))?;
        let s = Some(integer(s)).filter(|s| *s < curve.id.n)?;
        let e = curve.scalar(integer(&self.digest(record, &key, &signature)));
        let (sum, r) =
            (curve.scalar(s) * curve.generator() - e * curve.decode(&key)?, curve.decode(r)?);
        let is_fooled = match self.flaw {
            Flaw::IgnoresSign => sum.x == r.x,
            Flaw::AcceptsInfinity => sum.is_neutral(),
            _ => false,
        };
        Some(Term { error: sum - if is_fooled { sum } else { r }, on_twist: None, holds: false })
    }

    fn ecdsa(&self, record: &Value) -> Option<Term> {
        let (curve, order, signature) = (self.curve, self.curve.order(), bytes(record, "sig")?);
        if signature.len() != 2 * order.bytes() && self.flaw != Flaw::NoLengthCheck {
            return None;
        }
        let halves = <[_; 2]>::from(signature.split_at(signature.len() / 2)).map(integer);
        if !halves.iter().all(|half| order.is_unit(half)) && self.flaw != Flaw::NoRangeCheck {
            return None;
        }
        let [r, s] = halves.map(|half| curve.scalar(half));
        let e = curve.scalar(digest_to_scalar(order, &self.digest(record, &[], &[])));
        let sum = self.combine(e / s, r / s, &bytes(record, "pub")?)?;
        let holds = match sum.is_neutral() {
            true => self.flaw == Flaw::AcceptsInfinity,
            false => curve.scalar(sum.x) == r,
        };
        let settled = Term { error: curve.neutral(), on_twist: None, holds };

        let stated = match (bytes(record, "R"), record["recid"].as_i64()) {
            (Some(point), _) => curve.decode(&point),
            (None, Some(recid)) => {
                let x = r.value + curve.id.n.times(recid >> 1);
                match (curve.lift(x), self.flaw) {
                    (None, Flaw::SkipsNonPoints) => return Some(settled),
                    (None, Flaw::NoCurveCheck) if x < curve.field_size() => {
                        return Some(Term { error: sum, on_twist: Some(x), holds });
                    }
                    (point, _) => point.map(|p| if recid & 1 == 1 { -p } else { p }),
                }
            }
            (None, None) => None,
        };
        let is_usable = |p: &Point| {
            (self.flaw == Flaw::TrustsHints || curve.scalar(p.x) == r)
                && (self.flaw == Flaw::NoSubgroupCheck || curve.decode(&p.encode()).is_some())
        };
        match stated.filter(is_usable) {
            Some(point) => Some(Term { error: sum - point, ..settled }),
            None => holds.then_some(settled),
        }
    }

    /// u·G + v·Q, unless the key is refused.
    fn combine(&self, u: Number, v: Number, key: &[u8]) -> Option<Point> {
        let curve = self.curve;
        if let Some(q) = curve.decode(key) {
            return Some(u * curve.generator() + v * q);
        }
        let xy = key.strip_prefix(&[4]).filter(|_| self.flaw == Flaw::NoKeyCheck)?;
        let [x, y] = <[_; 2]>::from(xy.split_at(xy.len() / 2)).map(integer);
        if x.max(y) >= curve.field_size() {
            return None;
        }
        let (law, ug) = (InvalidCurve::any_b(curve), u * curve.generator());
        let affine = |x: Uint, y: Uint| {
            (!x.is_zero() || !y.is_zero()).then(|| [x, y].map(|value| curve.coordinate(value)))
        };
        let [x, y] = law.add(affine(ug.x, ug.y), law.times(v.value, affine(x, y)))?;
        Some(curve.point(Coordinates { x: x.value, y: y.value, sign: false }))
    }
}
