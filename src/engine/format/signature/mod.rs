//! A file that holds one detached signature: its bytes, those in hex or base64, or the armor of
//! OpenSSH, minisign or signify.
//!
//! No choice here is a guess. The shortest signature has 42 bytes, and the chance that they all
//! happen to be base64, or its base64 all hex digits, is below 2^−80. Nor is a signature ever picked
//! out of other text: a file that seems to hold one is an error, with advice.

mod error;
mod json;
pub mod minisign;
pub mod sshsig;

use std::io::Read;

use der::Decode;
use der::asn1::UintRef;
pub use error::Unreadable;
pub use json::JsonField;

use self::minisign::{Minisig, UNTRUSTED_COMMENT};
use self::sshsig::Sshsig;
use super::armor;
use super::unicode::{self, AsUtf8, without_bom};
use crate::engine::curve::CurveId;

/// A longer file is no bare signature in any encoding.
pub const MAX_FILE: usize = 16 << 10;
/// The longest JSON that a signature is taken from.
pub const MAX_JSON: usize = 4 << 20;
const SHORTEST: usize = 42;

pub enum SignatureFile {
    /// A signature on the message itself.
    Plain(Vec<u8>),
    Ssh(Sshsig),
    Minisign(Minisig),
}

/// By the starts of their files.
const WRAPPED: [(&str, &str, &str); 3] = [
    ("-----BEGIN PGP", "an OpenPGP signature", "gpg --verify"),
    ("-----BEGIN CMS", "a CMS signature", "openssl cms -verify"),
    ("-----BEGIN PKCS7", "a PKCS#7 signature", "openssl smime -verify"),
];

/// A file with no signature in any form is taken as it is, for the verdict to refuse.
pub fn decode(file: &[u8]) -> Result<SignatureFile, Unreadable> {
    let text = unicode::decode(file);
    let text = text.trim();
    if let Some(&(_, what, command)) = WRAPPED.iter().find(|(start, ..)| text.starts_with(start)) {
        return Err(Unreadable::Wrapped { what, command });
    }
    if text.starts_with(sshsig::BEGIN) {
        return Sshsig::parse(text).map(SignatureFile::Ssh);
    }
    if text.starts_with(UNTRUSTED_COMMENT) {
        let mut bytes = Vec::new();
        AsUtf8::new(file).read_to_end(&mut bytes).map_err(|_| Unreadable::Minisign)?;
        return Minisig::parse(without_bom(&bytes)).map(SignatureFile::Minisign);
    }
    json::refuse(text, file.len())?;
    plain(file, text).map(SignatureFile::Plain)
}

fn plain(file: &[u8], text: &str) -> Result<Vec<u8>, Unreadable> {
    let decoded =
        || armor::hex(text).or_else(|| armor::hex(dgst_hex(text)?)).or_else(|| armor::base64(text));
    let is_text =
        |bytes: &[u8]| bytes.iter().all(|b| b.is_ascii_graphic() || b.is_ascii_whitespace());
    let is_dgst = text.lines().next().and_then(dgst_hex).is_some();
    // Lines of one wrapped signature could each pass for a shorter one.
    let is_one_line = !text.contains('\n');
    match (file.len() <= MAX_FILE).then(decoded).flatten() {
        Some(bytes) if bytes.len() >= SHORTEST && is_text(&bytes) => Err(Unreadable::EncodedTwice),
        Some(bytes) if !is_dgst && is_one_line && !is_shaped(&bytes) && has_signature(text) => {
            Err(Unreadable::Surrounded)
        }
        Some(bytes) => Ok(bytes.to_vec()),
        None if !is_dgst && (text.starts_with("-----BEGIN ") || has_signature(text)) => {
            Err(Unreadable::Surrounded)
        }
        None => Ok(file[..file.len().min(MAX_FILE + 1)].into()),
    }
}

/// The hex in a line of `openssl dgst -hex`: `EC-SHA2-256(name)= HEX`, or `HEX *name` with `-r`.
fn dgst_hex(text: &str) -> Option<&str> {
    let is_one_line = !text.contains(char::is_control);
    let reversed = text.split_once(" *").map(|(hex, _)| hex).filter(|hex| !hex.contains('('));
    let hex = reversed.or_else(|| Some(text.rsplit_once(")= ")?.1));
    hex.filter(|hex| is_one_line && hex.len() >= 32)
}

/// Whether the bytes are two integers in DER, or as many as a raw signature or an RSA one has.
fn is_shaped(bytes: &[u8]) -> bool {
    let len = bytes.len();
    let is_der = || Vec::<UintRef>::from_der(bytes).is_ok_and(|integers| integers.len() == 2);
    CurveId::all().any(|curve| len == 2 * curve.n.bits().div_ceil(8))
        || (len > 0 && len.is_multiple_of(128))
        || (len >= SHORTEST && is_der())
}

/// Whether a word of the text is shaped like a signature in hex or base64.
fn has_signature(text: &str) -> bool {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/-_".contains(c));
    let mut decoded = words
        .filter(|word| word.len() >= SHORTEST)
        .filter_map(|word| armor::hex(word).or_else(|| armor::base64(word)));
    decoded.any(|bytes| is_shaped(&bytes))
}
