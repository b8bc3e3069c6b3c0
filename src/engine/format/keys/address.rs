//! Ethereum's addresses, one a line. Points in hex may stand among them.

use super::{Entry, Found, KeyError, Material, bare, error, lines};
use crate::engine::curve::{CurveId, Variant};
use crate::engine::format::armor;
use crate::engine::scheme::ethereum::{self, Address};
use crate::engine::suite::Suite;

/// Whether the word is an address. One without `0x` counts only where Ethereum's schemes are named.
pub fn is_address(word: &str, suite: Option<Suite>) -> bool {
    let is_marked = digits_of(word) != word || suite.is_some_and(Suite::has_addresses);
    is_marked && digits_of(word).len() == 2 * size_of::<Address>() && const_hex::check(word).is_ok()
}

/// Whether some line starts with an address, so that an error should be about the lines that are none.
pub fn is_list(text: &str, suite: Option<Suite>) -> bool {
    let mut first_words =
        lines(text).flat_map(|(_, line)| line.split([' ', '\t', ',', ';']).next());
    first_words.any(|word| is_address(word, suite))
}

fn digits_of(word: &str) -> &str {
    word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word)
}

pub fn read(text: &str, suite: Option<Suite>) -> Found {
    let entry = |(number, line)| match signer(line, suite) {
        Ok(key) => Ok(Entry::new(Some(number), key)),
        Err(error) => Err((Some(number), error)),
    };
    lines(text).map(entry).collect()
}

fn signer(line: &str, suite: Option<Suite>) -> Result<Material, KeyError> {
    let curve = CurveId::of_variant(Variant::Ethereum)?;
    let bytes = armor::hex(line).ok_or(error::NOT_AN_ADDRESS)?;
    if !is_address(line, suite) {
        return bare::decoded_key(&bytes, Some(curve.into())).ok_or(error::NOT_AN_ADDRESS);
    }
    match ethereum::has_checksum_or_none(digits_of(line)) {
        true => Ok(Material::public(curve, &bytes)),
        false => Err(error::ADDRESS_CHECKSUM),
    }
}
