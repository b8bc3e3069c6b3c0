//! A file that holds one detached signature: its bytes, or those in hex or base64.
//!
//! No choice here is a guess. The shortest signature has 42 bytes, and the chance that they all
//! happen to be base64, or its base64 all hex digits, is below 2^−80.

use super::{armor, unicode};

/// A longer file is no signature in any form.
pub const MAX_FILE: usize = 16 << 10;

#[derive(Debug, thiserror::Error)]
#[error(
    "this is {what}, which signs a wrapper of its own and not the bare message\n\
     hint: check it with `{command}`"
)]
pub struct Wrapped {
    what: &'static str,
    command: &'static str,
}

/// By the starts of their files.
const WRAPPED: [(&str, &str, &str); 5] = [
    ("-----BEGIN SSH SIGNATURE", "an OpenSSH signature", "ssh-keygen -Y verify"),
    ("-----BEGIN PGP", "an OpenPGP signature", "gpg --verify"),
    ("-----BEGIN CMS", "a CMS signature", "openssl cms -verify"),
    ("-----BEGIN PKCS7", "a PKCS#7 signature", "openssl smime -verify"),
    ("untrusted comment:", "a minisign or signify signature", "minisign -V"),
];

/// The signature's bytes. A file in no known form is taken as it is, for the verdict to refuse.
pub fn decode(file: &[u8]) -> Result<Vec<u8>, Wrapped> {
    let text = unicode::decode(file);
    let text = text.trim();
    if let Some(&(_, what, command)) = WRAPPED.iter().find(|(start, ..)| text.starts_with(start)) {
        return Err(Wrapped { what, command });
    }
    let decoded =
        || armor::hex(text).or_else(|| armor::hex(dgst_hex(text)?)).or_else(|| armor::base64(text));
    let decoded = (file.len() <= MAX_FILE).then(decoded).flatten();
    Ok(decoded.map_or_else(|| file.into(), |bytes| bytes.to_vec()))
}

/// The hex in a line of `openssl dgst -hex`: `EC-SHA2-256(name)= HEX`, or `HEX *name` with `-r`.
fn dgst_hex(text: &str) -> Option<&str> {
    let is_one_line = !text.contains(char::is_control);
    let reversed = text.split_once(" *").map(|(hex, _)| hex).filter(|hex| !hex.contains('('));
    let hex = reversed.or_else(|| Some(text.rsplit_once(")= ")?.1));
    hex.filter(|hex| is_one_line && hex.len() >= 32)
}
