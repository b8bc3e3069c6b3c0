//! Which of a file's certificates are signers', and which are only their authorities'.
//!
//! No signature is checked, so names decide. Their order in the file does not.

use super::asn1::Certificate;
use super::{Found, KeyError, Material, Placed, error};

pub struct Entry {
    line: Option<u64>,
    issuer: Vec<u8>,
    subject: Vec<u8>,
    spki: Vec<u8>,
    /// An authority's key may be of any kind, so an error counts only in a signer's.
    key: Result<Material, KeyError>,
}

/// A name is the same in either case, and as a printable or a UTF-8 string (RFC 5280 §7.1).
fn folded(name: &[u8]) -> Vec<u8> {
    const PRINTABLE: u8 = 0x13;
    const UTF8: u8 = 0x0c;

    name.iter().map(|&b| if b == PRINTABLE { UTF8 } else { b.to_ascii_lowercase() }).collect()
}

impl Entry {
    pub fn new(line: Option<u64>, certificate: &Certificate) -> Self {
        Self {
            line,
            issuer: folded(certificate.issuer),
            subject: folded(certificate.subject),
            spki: certificate.key.value().into(),
            key: certificate.key(),
        }
    }

    /// Whether it issued a certificate for another key. One that names itself as its issuer may
    /// just as well be self-signed, and so leaves that open.
    fn is_authority(&self, all: &[Self]) -> Result<bool, Placed<KeyError>> {
        let issued = || all.iter().filter(|e| e.issuer == self.subject && e.spki != self.spki);
        match issued().any(|entry| entry.subject != entry.issuer) {
            false if issued().next().is_some() => Err((self.line, error::UNCLEAR_SIGNER)),
            is_authority => Ok(is_authority),
        }
    }
}

/// At least one key, if there is a certificate.
pub fn signers(entries: Vec<Entry>) -> Found {
    let mut authorities = Vec::new();
    for entry in &entries {
        if entry.is_authority(&entries)? {
            authorities.push(entry.spki.clone());
        }
    }
    let signers = entries.into_iter().filter(|entry| !authorities.contains(&entry.spki));
    let key = |Entry { line, key, .. }| key.map(|key| (line, key)).map_err(|error| (line, error));
    let found = signers.map(key).collect::<Result<Vec<_>, _>>()?;
    if found.is_empty() && !authorities.is_empty() {
        return Err((None, error::UNCLEAR_SIGNER));
    }
    Ok(found)
}
