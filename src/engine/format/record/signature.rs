//! A record's signature: in one field, or as the numbers r, s and v of ECDSA.

use std::ops::Range;

use super::{Field, RecordError, Value};
use crate::engine::field::Uint;
use crate::engine::format::encoding::Encoding;
use crate::engine::scheme::{Scheme, SignatureFormat, encode_ecdsa, ethereum};
use crate::engine::suite::Suite;

#[derive(Clone, Copy)]
pub enum WrittenSignature<'a> {
    Whole(Value<'a>),
    Parts { r: Value<'a>, s: Value<'a>, v: Option<Value<'a>> },
}

/// A signature as its scheme reads it.
pub struct DecodedSignature {
    /// Where its bytes have been put.
    pub bytes: Range<usize>,
    /// The `recid` that its v stands for.
    pub recid: Option<u32>,
}

impl<'a> WrittenSignature<'a> {
    #[inline]
    pub(super) fn new(value: &impl Fn(Field) -> Option<Value<'a>>) -> Result<Self, RecordError> {
        if let Some(whole) = value(Field::Signature) {
            return Ok(Self::Whole(whole));
        }
        match [Field::R, Field::S].map(value) {
            [Some(r), Some(s)] => Ok(Self::Parts { r, s, v: value(Field::V) }),
            [Some(_), None] => Err(RecordError::NoPart(Field::S)),
            [None, Some(_)] => Err(RecordError::NoPart(Field::R)),
            [None, None] => Err(RecordError::NoSignature),
        }
    }

    /// Appends the signature's bytes. `suite` gives its curve or scheme, as far as that is known.
    #[inline]
    pub fn decode(
        self,
        suite: impl FnOnce() -> Option<Suite>,
        out: &mut Vec<u8>,
    ) -> Result<DecodedSignature, RecordError> {
        match self {
            Self::Whole(whole) => Ok(DecodedSignature { bytes: whole.decode(out)?, recid: None }),
            Self::Parts { r, s, v } => join([r, s], v, suite(), out),
        }
    }
}

fn join(
    [r, s]: [Value; 2],
    v: Option<Value>,
    suite: Option<Suite>,
    out: &mut Vec<u8>,
) -> Result<DecodedSignature, RecordError> {
    let (rs, v) = ([number(r, out)?, number(s, out)?], v.map(|v| small_v(v, out)).transpose()?);
    if let Some(curve) = suite.and_then(Suite::curve) {
        refuse_decimal(r, &rs[0], curve.n.bits())?;
        refuse_decimal(s, &rs[1], curve.n.bits())?;
    }
    let start = out.len();
    match suite.map(|suite| (suite, suite.scheme())) {
        // DER is the same on every curve.
        None | Some((_, Some(Scheme::Ecdsa))) => {
            out.extend(encode_ecdsa(rs, Uint::BYTES, SignatureFormat::Der));
        }
        Some((suite, Some(Scheme::Ethereum))) => {
            let v = v.ok_or(RecordError::NoPart(Field::V))?;
            out.extend(ethereum::encode_signature(rs, v, suite.order().bits().div_ceil(8)));
        }
        Some((suite, Some(Scheme::Eddsa | Scheme::Bip340) | None)) => {
            return Err(RecordError::HasNoParts(suite));
        }
    }
    Ok(DecodedSignature { bytes: start..out.len(), recid: v.map(recid_of) })
}

/// A number in hex, of any length. One that is too long for any curve stays out of range.
/// `scratch` is left as it was.
fn number(value: Value, scratch: &mut Vec<u8>) -> Result<Uint, RecordError> {
    let text = value.text()?;
    let digits = ["0x", "0X", "\\x"].iter().find_map(|prefix| text.strip_prefix(prefix));
    let digits = digits.unwrap_or(&text);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(RecordError::NotANumber(value.field));
    }
    let digits = digits.trim_start_matches('0');
    if digits.len() > 2 * Uint::BYTES {
        return Ok(Uint([u64::MAX; _]));
    }
    let (start, (odd, pairs)) = (scratch.len(), digits.split_at(digits.len() % 2));
    scratch.extend(u8::from_str_radix(odd, 16));
    Encoding::Hex.decode_into(pairs, scratch).expect("they are pairs of digits");
    let number = Uint::from_be_bytes(&scratch[start..]);
    scratch.truncate(start);
    Ok(number)
}

/// Decimal digits that are read as hex make a number a fifth too long. It would be called out of range,
/// though its signature may be good.
fn refuse_decimal(value: Value, as_hex: &Uint, order_bits: usize) -> Result<(), RecordError> {
    let is_far_too_long = 8 * as_hex.bits() > 9 * order_bits;
    match is_far_too_long && value.text()?.bytes().all(|byte| byte.is_ascii_digit()) {
        true => Err(RecordError::NotANumber(value.field)),
        false => Ok(()),
    }
}

/// v without any chain id: from 35 up, only its parity counts (EIP-155).
///
/// A table's cell cannot say that it is decimal. A v has the same parity in either base, but only as
/// decimal numbers are 27 and 28 free of a chain id.
fn small_v(value: Value, scratch: &mut Vec<u8>) -> Result<u8, RecordError> {
    let decimal = |text: &str| text.parse().map_err(|_| RecordError::NotANumber(Field::V));
    let v = match value.is_json && !value.written.starts_with('"') {
        true => Uint::new(decimal(value.written)?),
        false => match &*value.text()? {
            text @ ("27" | "28") => Uint::new(decimal(text)?),
            _ => number(value, scratch)?,
        },
    };
    Ok(if v < Uint::new(35) { v.0[0] as u8 } else { 36 - u8::from(v.bit(0)) })
}

/// Bitcoin adds 27 to a `recid`, or 31 for a compressed key. EIP-155 adds 35.
fn recid_of(v: u8) -> u32 {
    (if v < 27 { v } else { (v - 27) % 4 }).into()
}
