//! The part of ecbv's record format that the peers read: `curve`, `scheme`, `hash`, `pub`, `msg`
//! and `sig`.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

const INTEGER: u8 = 0x02;
const SEQUENCE: u8 = 0x30;
/// Announces a length of 128 to 255, held in the next byte.
const LONG_LENGTH: u8 = 0x81;

#[derive(Deserialize)]
struct Fields<'a> {
    curve: &'a str,
    scheme: Option<&'a str>,
    hash: Option<&'a str>,
    #[serde(rename = "pub")]
    key: &'a str,
    msg: &'a str,
    sig: &'a str,
}

pub struct Record<'a> {
    pub curve: &'a str,
    pub scheme: Option<&'a str>,
    hash: Option<&'a str>,
    pub key: Vec<u8>,
    pub msg: Vec<u8>,
    pub sig: Vec<u8>,
}

impl<'a> Record<'a> {
    pub fn parse(line: &'a str) -> Result<Self> {
        let fields: Fields = serde_json::from_str(line)?;
        Ok(Self {
            curve: fields.curve,
            scheme: fields.scheme,
            hash: fields.hash,
            key: const_hex::decode(fields.key).context("`pub` is not hex")?,
            msg: const_hex::decode(fields.msg).context("`msg` is not hex")?,
            sig: const_hex::decode(fields.sig).context("`sig` is not hex")?,
        })
    }

    pub fn hash(&self) -> Result<&str> {
        self.hash.context("an ECDSA record needs `hash`")
    }

    pub fn require_curve(&self, curve: &str) -> Result<()> {
        ensure!(self.curve == curve, "unsupported curve {:?}", self.curve);
        Ok(())
    }

    /// The ECDSA signature in DER, converted if it is r‖s with halves of `width` bytes.
    /// Whether DER is well formed is left to the library.
    pub fn der_signature(&self, width: usize) -> Cow<'_, [u8]> {
        if self.sig.len() != 2 * width || pair_of_integers(&self.sig).is_some() {
            return Cow::Borrowed(&self.sig);
        }
        let (r, s) = self.sig.split_at(width);
        Cow::Owned(element(SEQUENCE, &[integer(r), integer(s)].concat()))
    }

    /// The ECDSA signature as r‖s with halves of `width` bytes, for a library that reads no DER.
    pub fn raw_signature(&self, width: usize) -> Cow<'_, [u8]> {
        let padded = |integer: &[u8]| {
            let digits = integer.strip_prefix(&[0]).unwrap_or(integer);
            Some([&vec![0; width.checked_sub(digits.len())?], digits].concat())
        };
        let raw = pair_of_integers(&self.sig).and_then(|[r, s]| padded(r).zip(padded(s)));
        raw.map_or(Cow::Borrowed(&self.sig), |(r, s)| Cow::Owned([r, s].concat()))
    }
}

fn pair_of_integers(bytes: &[u8]) -> Option<[&[u8]; 2]> {
    /// The content of a leading element with this tag, and what follows it.
    fn split(tag: u8, bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        match bytes.strip_prefix(&[tag])? {
            [LONG_LENGTH, length, rest @ ..] | [length @ ..=0x7f, rest @ ..] => {
                rest.split_at_checked(usize::from(*length))
            }
            _ => None,
        }
    }

    let (pair, after_pair) = split(SEQUENCE, bytes)?;
    let (r, rest) = split(INTEGER, pair)?;
    let (s, after_s) = split(INTEGER, rest)?;
    (after_pair.is_empty() && after_s.is_empty()).then_some([r, s])
}

fn integer(big_endian: &[u8]) -> Vec<u8> {
    let zeros = big_endian.iter().take_while(|&&byte| byte == 0).count();
    match &big_endian[zeros..] {
        digits @ [..=0x7f, ..] => element(INTEGER, digits),
        digits => element(INTEGER, &[&[0], digits].concat()),
    }
}

fn element(tag: u8, content: &[u8]) -> Vec<u8> {
    match u8::try_from(content.len()).expect("a signature takes at most 150 bytes") {
        length @ ..=0x7f => [&[tag, length], content].concat(),
        length => [&[tag, LONG_LENGTH, length], content].concat(),
    }
}
