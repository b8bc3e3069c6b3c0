//! Signatures as bytes, and the hints that can go with them.

use der::Encode;
use der::asn1::UintRef;

use super::{Coordinates, Points, Reason, Scheme, Signed, eddsa, ethereum, sec1};
use crate::engine::choice::choices;
use crate::engine::curve::CurveId;
use crate::engine::field::Uint;

choices! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum SignatureFormat {
        /// Strict DER, as OpenSSL writes it
        Der = "der" as default,
        /// r and s side by side, each as wide as the group order
        Raw = "raw",
    }
}

choices! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum HintForm {
        /// A plain signature
        None = "none" as default,
        /// ECDSA#: the few bits that recover R from r
        Recid = "recid",
        /// ECDSA*: all of R
        Point = "point",
    }
}

/// How to write ECDSA signatures. The other schemes have one form, which already holds R.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub format: SignatureFormat,
    pub hint: HintForm,
}

choices! {
    /// What to do to a valid ECDSA signature once its R is known.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Rehinting {
        /// Add `recid`, in place of any other hint
        Recid = "recid",
        /// Add `R`, in place of any other hint
        Point = "point",
        /// Negate s where R's y bit is 1, for `verify --assume-even`
        Even = "even",
    }
}

impl Rehinting {
    /// The signature keeps its format. With [`Self::Even`], a record keeps the kinds of hint it has.
    /// `both` is R and −R.
    pub fn apply(self, curve: CurveId, record: &Signed, both: &[Coordinates; 2]) -> Encoded {
        let mut commitment = both[0];
        let len = curve.n.bits().div_ceil(8);
        let mut signature = record.signature.to_vec();
        if self == Self::Even && commitment.sign {
            let is_der = decode_ecdsa(&signature, len, Some(SignatureFormat::Der)).is_ok();
            let format = if is_der { SignatureFormat::Der } else { SignatureFormat::Raw };
            let [r, s] = decode_ecdsa(&signature, len, None).expect("a valid signature");
            signature = encode_ecdsa([r, curve.n - s], len, format);
            commitment = both[1];
        }
        let wants = |form, had: bool| self == form || (self == Self::Even && had);
        Encoded {
            signature,
            recid: wants(Self::Recid, record.hint.recid.is_some())
                .then(|| r_and_recid(&commitment, &curve.n).1),
            point: wants(Self::Point, record.hint.point.is_some())
                .then(|| sec1::uncompressed(&commitment, curve.bits)),
        }
    }
}

/// A signature as its signer knows it.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub commitment: Coordinates,
    pub s: Uint,
}

/// A signature and its hints, as a record holds them.
#[derive(Clone, Debug, Default)]
pub struct Encoded {
    pub signature: Vec<u8>,
    pub recid: Option<u32>,
    pub point: Option<Vec<u8>>,
}

impl Signature {
    /// Of the ECDSA signatures (R, s) and (−R, −s), the one whose s is at most n/2.
    pub fn with_low_s(self, points: &dyn Points) -> Self {
        if !points.order().is_high(&self.s) {
            return self;
        }
        Self { commitment: points.negated(&self.commitment), s: *points.order().n() - self.s }
    }

    pub fn encode(&self, curve: CurveId, style: Style) -> Encoded {
        let len = curve.n.bits().div_ceil(8);
        match Scheme::of(curve) {
            Scheme::Ecdsa => {
                let (r, recid) = r_and_recid(&self.commitment, &curve.n);
                Encoded {
                    signature: encode_ecdsa([r, self.s], len, style.format),
                    recid: (style.hint == HintForm::Recid).then_some(recid),
                    point: (style.hint == HintForm::Point)
                        .then(|| sec1::uncompressed(&self.commitment, curve.bits)),
                }
            }
            Scheme::Ethereum => {
                let v = ethereum::FIRST_V + u8::from(self.commitment.sign);
                let signature = ethereum::encode_signature([self.commitment.x, self.s], v, len);
                Encoded { signature, ..Encoded::default() }
            }
            Scheme::Eddsa => {
                let r = eddsa::encode(&self.commitment, curve.bits);
                Encoded { signature: [r, self.s.to_le_bytes(len)].concat(), ..Encoded::default() }
            }
            Scheme::Bip340 => {
                let signature = [self.commitment.x, self.s].map(|half| half.to_be_bytes(len));
                Encoded { signature: signature.concat(), ..Encoded::default() }
            }
        }
    }
}

pub fn r_and_recid(commitment: &Coordinates, n: &Uint) -> (Uint, u32) {
    let (mut r, mut recid) = (commitment.x, u32::from(commitment.sign));
    while r >= *n {
        (r, recid) = (r - *n, recid + 2);
    }
    (r, recid)
}

/// For an order of `len` bytes.
pub fn encode_ecdsa(rs: [Uint; 2], len: usize, format: SignatureFormat) -> Vec<u8> {
    let halves = rs.map(|half| half.to_be_bytes(len));
    match format {
        SignatureFormat::Raw => halves.concat(),
        SignatureFormat::Der => {
            let integers =
                halves.each_ref().map(|half| UintRef::new(half).expect("a short integer"));
            integers.to_der().expect("a short sequence")
        }
    }
}

/// r and s, from strict DER or else from two halves of `len` bytes. `only` rules one of those out.
pub fn decode_ecdsa(
    bytes: &[u8],
    len: usize,
    only: Option<SignatureFormat>,
) -> Result<[Uint; 2], Reason> {
    let allows = |format| only.is_none_or(|only| only == format);
    let der = allows(SignatureFormat::Der).then(|| integer_pair(bytes)).flatten();
    let [r, s] = match der {
        Some(pair) => pair,
        None if allows(SignatureFormat::Raw) && bytes.len() == 2 * len => {
            bytes.split_at(len).into()
        }
        None => return Err(Reason::Signature),
    };
    if r.len() > len || s.len() > len {
        return Err(Reason::Range);
    }
    Ok([Uint::from_be_bytes(r), Uint::from_be_bytes(s)])
}

/// The digits of two integers that are not negative, in a sequence of strict DER (X.690, §10).
///
/// A general reader takes ten times as long over these few bytes, and every record has them. This
/// one is tested against the `der` crate's.
fn integer_pair(der: &[u8]) -> Option<[&[u8]; 2]> {
    const INTEGER: u8 = 0x02;
    const SEQUENCE: u8 = 0x30;

    let (pair, after_pair) = element(SEQUENCE, der)?;
    let (r, rest) = element(INTEGER, pair)?;
    let (s, after_s) = element(INTEGER, rest)?;
    (after_pair.is_empty() && after_s.is_empty()).then_some([digits(r)?, digits(s)?])
}

/// The content of a leading element with this tag, and what follows it.
fn element(tag: u8, bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    match bytes.strip_prefix(&[tag])? {
        [len @ 0..=0x7f, rest @ ..] | [0x81, len @ 0x80..=0xff, rest @ ..] => {
            rest.split_at_checked(usize::from(*len))
        }
        [long @ 0x82..=0x84, rest @ ..] => {
            let (len, rest) = rest.split_at_checked(usize::from(long - 0x80))?;
            let len = (len[0] != 0)
                .then(|| len.iter().fold(0, |len, &byte| len << 8 | usize::from(byte)))?;
            rest.split_at_checked(len)
        }
        _ => None,
    }
}

/// An integer's content less its padding, unless it is negative or padded without need.
fn digits(content: &[u8]) -> Option<&[u8]> {
    match content {
        [0, 0x80..=0xff, ..] => Some(&content[1..]),
        [0] | [1..=0x7f, ..] => Some(content),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use der::{Reader, SliceReader};

    use super::*;

    fn by_library(der: &[u8]) -> der::Result<[&[u8]; 2]> {
        let mut reader = SliceReader::new(der)?;
        let pair: [UintRef; 2] =
            reader.sequence(|inner| der::Result::Ok([inner.decode()?, inner.decode()?]))?;
        reader.finish().map(|()| pair.map(|integer| integer.as_bytes()))
    }

    /// On every value of every byte, and on every insertion, deletion and cut.
    #[test]
    fn der_is_read_as_the_library_reads_it() {
        let mut accepted = 0;
        for (r_len, s_len) in [(1, 1), (2, 3), (61, 61), (61, 62), (127, 1), (1, 260)] {
            let halves = [vec![0x7f; r_len], vec![0x80; s_len]];
            let der = halves.each_ref().map(|half| UintRef::new(half).unwrap()).to_der().unwrap();
            for at in 0..der.len() {
                let (before, after) = der.split_at(at);
                let edits = (0..=255).flat_map(|byte| {
                    [[before, &[byte], after].concat(), [before, &[byte], &after[1..]].concat()]
                });
                for edited in edits.chain([before.to_vec(), [before, &after[1..]].concat()]) {
                    let pair = integer_pair(&edited);
                    assert_eq!(pair, by_library(&edited).ok(), "{edited:02x?}");
                    accepted += usize::from(pair.is_some());
                }
            }
        }
        assert!(accepted > 100_000, "{accepted}");
    }
}
