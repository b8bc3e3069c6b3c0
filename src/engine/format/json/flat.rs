//! A shortcut for the lines that programs write: one object, compact, in printable ASCII, with no
//! escapes, and with only strings and whole numbers for values.
//!
//! Such a line is split at its quotes several times as fast as a JSON parser can walk it. Every
//! other line, and so every error, is left to the parser.

/// Gives `member` each name and the JSON of its value. `None` if the line is not of this simple
/// kind, or if `member` says so.
pub fn members<'a>(
    line: &'a str,
    mut member: impl FnMut(&'a str, &'a str) -> Option<()>,
) -> Option<()> {
    let line = line.trim_ascii_end();
    // A fold with no early exit is vectorized.
    let is_odd = |byte: u8| !(b' '..=b'~').contains(&byte) | (byte == b'\\');
    if line.bytes().fold(0, |any, byte| any | u8::from(is_odd(byte))) != 0 {
        return None;
    }
    let mut rest = line.strip_prefix('{')?;
    loop {
        let (name, after) = split_string(rest)?;
        let after = after.strip_prefix(':')?;
        let (value, after) = split_string(after).or_else(|| split_number(after))?;
        member(&name[1..name.len() - 1], value)?;
        if after == "}" {
            return Some(());
        }
        rest = after.strip_prefix(',')?;
    }
}

/// The string that `text` starts with, in its quotes, and what follows.
#[inline]
fn split_string(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('"')?.as_bytes();
    let nearby = inner.iter().take(8).position(|&byte| byte == b'"');
    text.split_at_checked(nearby.or_else(|| memchr::memchr(b'"', inner))? + 2)
}

fn split_number(text: &str) -> Option<(&str, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    (digits == 1 || (digits > 1 && !text.starts_with('0'))).then(|| text.split_at(digits))
}
