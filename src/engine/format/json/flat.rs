//! A shortcut for the lines that programs write: one object, compact, in printable ASCII, with no
//! escapes, and with only strings and whole numbers for values.
//!
//! Such a line is split at its quotes several times as fast as a JSON parser can walk it. Every
//! other line, and so every error, is left to the parser.

/// What is left of such a line. Each method gives `None` if the line is not of this simple kind.
pub struct FlatLine<'a>(&'a str);

impl<'a> FlatLine<'a> {
    #[inline]
    pub fn of(line: &'a str) -> Option<Self> {
        let line = line.trim_ascii_end();
        line.strip_prefix('{').filter(|_| is_plain(line.as_bytes())).map(Self)
    }

    /// Takes the next name. Gives it bare, and as it is written.
    pub fn name(&mut self) -> Option<(&'a str, Opening)> {
        let (quoted, after) = split_string(self.0)?;
        let opening = Opening::new(self.0.get(..=quoted.len())?);
        self.0 = after.strip_prefix(':')?;
        Some((&quoted[1..quoted.len() - 1], opening))
    }

    /// Takes the next name, if it is written so.
    #[inline]
    pub fn skip(&mut self, opening: &Opening) -> bool {
        opening.strip_from(self.0).inspect(|&rest| self.0 = rest).is_some()
    }

    /// Takes the value after a name. Gives its JSON, and whether it is the object's last.
    #[inline]
    pub fn value(&mut self) -> Option<(&'a str, bool)> {
        let (json, after) = split_string(self.0).or_else(|| split_number(self.0))?;
        let is_last = after == "}";
        self.0 = if is_last { "" } else { after.strip_prefix(',')? };
        Some((json, is_last))
    }
}

/// A member's name, with its quotes and its colon.
#[derive(Clone)]
pub struct Opening {
    text: String,
    /// A short one's bytes as a number, and the mask that picks them out of the next sixteen. One
    /// comparison of numbers is much quicker than a call that compares strings.
    short: Option<(u128, u128)>,
}

impl Opening {
    fn new(text: &str) -> Self {
        let number = |number, byte| number << 8 | u128::from(byte);
        let short = || (text.bytes().rfold(0, number), (1 << (8 * text.len())) - 1);
        Self { text: text.into(), short: (text.len() < 16).then(short) }
    }

    #[inline]
    fn strip_from<'a>(&self, text: &'a str) -> Option<&'a str> {
        match (self.short, text.as_bytes().first_chunk()) {
            (Some((bytes, mask)), Some(&next)) => {
                text.get(self.text.len()..).filter(|_| u128::from_le_bytes(next) & mask == bytes)
            }
            _ => text.strip_prefix(&self.text),
        }
    }
}

/// Whether the text is printable ASCII with no backslash.
fn is_plain(text: &[u8]) -> bool {
    let is_other = |byte: u8| (byte.wrapping_sub(b' ') > b'~' - b' ') | (byte == b'\\');
    // A fold with no early exit is vectorized, in whole pieces. So the last piece overlaps the others.
    let others = |part: &[u8]| part.iter().fold(0, |found, &byte| found | u8::from(is_other(byte)));
    match text.last_chunk::<32>() {
        Some(last) => others(text.as_chunks::<32>().0.as_flattened()) == 0 && others(last) == 0,
        None => others(text) == 0,
    }
}

/// The string that `text` starts with, in its quotes, and what follows.
#[inline]
fn split_string(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('"')?.as_bytes();
    let nearby = inner.first_chunk().and_then(first_quote);
    text.split_at_checked(nearby.or_else(|| memchr::memchr(b'"', inner))? + 2)
}

/// Searches sixteen ASCII characters at once, which for a short string is quicker than a call.
#[inline]
fn first_quote(ascii: &[u8; 16]) -> Option<usize> {
    let each = |byte| u128::from_le_bytes([byte; 16]);
    // Only a quote becomes zero, and only zero plus 0x7f stays below 0x80.
    let differences = u128::from_le_bytes(*ascii) ^ each(b'"');
    let quotes = !(differences + each(0x7f)) & each(0x80);
    (quotes != 0).then(|| quotes.trailing_zeros() as usize / 8)
}

fn split_number(text: &str) -> Option<(&str, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    (digits == 1 || (digits > 1 && !text.starts_with('0'))).then(|| text.split_at(digits))
}
