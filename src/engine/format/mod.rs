//! Bytes to values and back: batch files, key files and reports.

mod flat;
pub mod frames;
pub mod json;
pub mod keys;
pub mod lines;
pub mod names;
pub mod record;
pub mod report;
pub mod rewrite;
pub mod unicode;

use std::borrow::Cow;

/// Text from a user's file, made safe for a terminal: control characters become escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    // Besides the controls: line and paragraph separators, and changes of writing direction.
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let escape = |c: char| if is_unsafe(c) { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(escape).collect()
}
