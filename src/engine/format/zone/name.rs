//! Domain names in wire form: each label after its length, and then a zero.

use std::fmt::Write;

const LONGEST_LABEL: u8 = 63;
const LONGEST_NAME: usize = 255;

/// The name that the bytes start with, and what follows it.
pub fn split(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut len = 0;
    while len < LONGEST_NAME {
        match *bytes.get(len)? {
            0 => return bytes.split_at_checked(len + 1),
            label @ ..=LONGEST_LABEL => len += 1 + usize::from(label),
            _ => return None,
        }
    }
    None
}

/// The name itself, its parent, and so on up to the root.
pub fn lineage(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(Some(name), |name| parent(name))
}

pub fn parent(name: &[u8]) -> Option<&[u8]> {
    (name[0] > 0).then(|| &name[1 + usize::from(name[0])..])
}

pub fn first_label(name: &[u8]) -> &[u8] {
    &name[1..=usize::from(name[0])]
}

/// As an RRSIG counts them: without the root, and without a wildcard's `*` (RFC 4034, §3.1.3).
pub fn label_count(name: &[u8]) -> usize {
    lineage(name).count() - 1 - usize::from(first_label(name) == b"*")
}

/// As a zone file would have it, in printable ASCII.
pub fn to_text(name: &[u8]) -> String {
    let mut text = String::with_capacity(name.len() + 16);
    for label in lineage(name).map(first_label).filter(|label| !label.is_empty()) {
        for &byte in label {
            match byte.is_ascii_alphanumeric() || b"-_*/".contains(&byte) {
                true => text.push(byte.into()),
                false => write!(text, "\\{byte:03}").expect("a string takes any text"),
            }
        }
        text.push('.');
    }
    if text.is_empty() { ".".into() } else { text }
}
