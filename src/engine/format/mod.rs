//! Bytes to values and back: batch files, key files, signature files, tokens and reports.

mod armor;
pub mod blocks;
pub mod case;
pub mod encoding;
#[cfg(feature = "cli")]
pub mod field_flag;
#[cfg(feature = "cli")]
pub mod filter;
pub mod json;
pub mod keys;
pub mod names;
#[cfg(feature = "cli")]
pub mod nostr;
#[cfg(feature = "cli")]
pub mod packed;
#[cfg(feature = "cli")]
pub mod record;
#[cfg(feature = "cli")]
pub mod report;
pub mod signature;
pub mod table;
#[cfg(feature = "cli")]
pub mod template;
mod temporary;
pub mod token;
pub mod unicode;
pub mod zone;

use std::borrow::Cow;

pub use temporary::TemporaryError;

/// Whether a character is a control, a line or paragraph separator, a change of writing direction,
/// or one of the two that XML has no way to write.
fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{fffe}' | '\u{ffff}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaped(text: &str, escape: impl Fn(char) -> String) -> Cow<'_, str> {
    let is_plain = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    if is_plain || !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { escape(c) } else { c.to_string() }).collect()
}

/// Text from a user's file, made safe for a terminal: control characters become escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    escaped(text, |c| c.escape_default().collect())
}

/// [`printable`] for JSON, which keeps its value. A tab or a line end in it can only be white space.
pub fn printable_json(json: &str) -> Cow<'_, str> {
    escaped(json, |c| if c < ' ' { " ".into() } else { format!("\\u{:04x}", u32::from(c)) })
}
