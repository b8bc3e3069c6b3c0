//! Nostr's public keys, one a line: as `npub` (NIP-19), or as their 32 bytes in hex.

use bech32::Bech32;
use bech32::primitives::decode::CheckedHrpstring;

use super::{Entry, Found, KeyError, Material, error, lines};
use crate::engine::curve::{CurveId, Variant};
use crate::engine::format::armor;

const KEY_LEN: usize = 32;

/// Whether the word looks like an `npub`, alone or as a URI (NIP-21).
pub fn is_npub(word: &str) -> bool {
    has_prefix(word, "npub1")
}

fn has_prefix(word: &str, prefix: &str) -> bool {
    let word = without_scheme(word);
    word.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn without_scheme(word: &str) -> &str {
    word.strip_prefix("nostr:").unwrap_or(word)
}

/// Whether the first line that is no key in hex is one of Nostr's keys.
pub fn starts(text: &str) -> bool {
    let is_hex = |line: &str| line.len() == 2 * KEY_LEN && const_hex::check(line).is_ok();
    let first = lines(text).find(|(_, line)| !is_hex(line));
    first.is_some_and(|(_, line)| is_npub(line) || has_prefix(line, "nsec1"))
}

pub fn read(text: &str) -> Found {
    let entry = |(number, line)| match public_key(line) {
        Ok(key) => Ok(Entry::new(Some(number), key)),
        Err(error) => Err((Some(number), error)),
    };
    lines(text).map(entry).collect()
}

fn public_key(line: &str) -> Result<Material, KeyError> {
    let bytes = match is_npub(line) {
        true => CheckedHrpstring::new::<Bech32>(without_scheme(line))
            .ok()
            .filter(|decoded| decoded.hrp().as_str().eq_ignore_ascii_case("npub"))
            .map(|decoded| decoded.byte_iter().collect()),
        false if has_prefix(line, "nsec1") => return Err(error::NSEC),
        false => armor::hex(line).map(|bytes| bytes.to_vec()),
    };
    let bytes: Vec<u8> = bytes.filter(|bytes| bytes.len() == KEY_LEN).ok_or(error::NOT_NPUB)?;
    Ok(Material::public(CurveId::of_variant(Variant::Bip340)?, &bytes))
}
