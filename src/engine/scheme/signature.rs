//! Signatures as bytes, and the hints that can go with them.

use der::asn1::UintRef;
use der::{Encode, Reader, SliceReader};

use super::{Coordinates, Points, Reason, Scheme, Signed, eddsa, sec1};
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
    let der = allows(SignatureFormat::Der).then(|| integer_pair(bytes).ok()).flatten();
    let [r, s] = match der {
        Some([r, s]) => [r.as_bytes(), s.as_bytes()],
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

fn integer_pair(der: &[u8]) -> der::Result<[UintRef<'_>; 2]> {
    let mut reader = SliceReader::new(der)?;
    let pair = reader.sequence(|inner| der::Result::Ok([inner.decode()?, inner.decode()?]))?;
    reader.finish().map(|()| pair)
}
