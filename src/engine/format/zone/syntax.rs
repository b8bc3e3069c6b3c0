//! Splits a zone file into entries, and an entry into its owner, its type and the words of its data.
//!
//! The `domain` crate reads the words. It could split them too, but tells no record's line, and
//! cannot go on after a bad one.

use crate::engine::format::blocks::{Framing, LineError, Step, Supply};
use crate::engine::format::unicode::without_bom;

/// An entry is a line, or several while a parenthesis is open.
pub struct Entries;

impl Framing for Entries {
    fn step(&mut self, rest: &[u8], supply: Supply) -> Result<Option<Step>, LineError> {
        let (mut end, mut depth) = (0, 0);
        while end == 0 || depth > 0 {
            match Step::line(&rest[end..], supply) {
                Some(Step { len, .. }) => {
                    depth += parentheses_opened(&rest[end..end + len]);
                    end += len;
                }
                None if supply == Supply::Ended && end > 0 => break,
                None => return Ok(None),
            }
        }
        let text = rest[..end].strip_suffix(b"\n").unwrap_or(&rest[..end]);
        let mut words = Words::new(without_bom(text));
        let is_blank = words.next().is_none() && words.finish().is_ok();
        Ok(Some(Step::over(&rest[..end], (!is_blank).then_some(0..text.len()))))
    }
}

fn parentheses_opened(line: &[u8]) -> isize {
    if memchr::memchr2(b'(', b')', line).is_none() {
        return 0;
    }
    let mut words = Words::new(line);
    words.by_ref().for_each(drop);
    words.depth
}

/// The words of an entry, with their quotes and escapes, and without comments and parentheses.
#[derive(Clone)]
pub struct Words<'a> {
    rest: &'a [u8],
    depth: isize,
    flaw: Option<&'static str>,
}

impl<'a> Words<'a> {
    fn new(text: &'a [u8]) -> Self {
        // As at a carriage return, a server may end the line at one of these.
        let has_line_end = memchr::memchr3(0, 0x0b, 0x0c, text).is_some();
        let flaw = has_line_end.then_some("it has a form feed, a vertical tab or a NUL");
        Self { rest: text, depth: 0, flaw }
    }

    /// Says what was wrong with the text, once all the words have been taken.
    pub fn finish(self) -> Result<(), &'static str> {
        let unbalanced = (self.depth != 0).then_some("its parentheses do not match");
        self.flaw.or(unbalanced).map_or(Ok(()), Err)
    }

    fn skip_to_word(&mut self) {
        while let [byte, after @ ..] = self.rest {
            match byte {
                b'(' => self.depth += 1,
                b')' => self.depth -= 1,
                b';' => {
                    self.rest = &after[memchr::memchr(b'\n', after).unwrap_or(after.len())..];
                    continue;
                }
                // A server may end the line there, and so see another record than ecbv does.
                b'\r' if !matches!(after, [] | [b'\n', ..]) => {
                    self.flaw = Some("it has a carriage return inside a line");
                }
                b' ' | b'\t' | b'\r' | b'\n' => {}
                _ => return,
            }
            self.rest = after;
        }
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        self.skip_to_word();
        let (mut len, mut is_quoted, mut is_escaped) = (0, false, false);
        for &byte in self.rest {
            match byte {
                b'\n' => break,
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = true,
                b'"' => is_quoted = !is_quoted,
                b' ' | b'\t' | b'\r' | b'(' | b')' | b';' if !is_quoted => break,
                _ => {}
            }
            len += 1;
        }
        if is_quoted || is_escaped {
            self.flaw = Some("a line ends inside quotes or after a backslash");
        }
        self.rest.split_off(..len).filter(|word| !word.is_empty())
    }
}

/// Seconds, or numbers with units as in `1h30m`.
fn is_ttl(word: &[u8]) -> bool {
    word[0].is_ascii_digit() && word.iter().all(|byte| b"0123456789smhdwSMHDW".contains(byte))
}

/// A record, or a directive such as `$ORIGIN`.
pub struct Entry<'a> {
    /// `None` if it has the owner of the record before.
    pub owner: Option<&'a [u8]>,
    /// The type or the directive, or a class other than IN. Empty if the entry ends too soon.
    pub kind: &'a [u8],
    pub data: Words<'a>,
}

impl<'a> Entry<'a> {
    /// The TTL is passed over: a signature has the original one in it.
    pub fn split(text: &'a [u8]) -> Self {
        let mut data = Words::new(text);
        // ldns does not escape a `$` at the start of a name, but it writes names in full.
        let is_directive = || data.clone().next().is_some_and(|word| !word.contains(&b'.'));
        let owner = match text.first() {
            Some(b' ' | b'\t') => None,
            Some(b'$') if is_directive() => None,
            _ => data.next(),
        };
        let is_ttl_or_class = |word: &[u8]| {
            is_ttl(word) || word.eq_ignore_ascii_case(b"IN") || word.eq_ignore_ascii_case(b"CLASS1")
        };
        let kind = data.by_ref().take(3).find(|word| !is_ttl_or_class(word)).unwrap_or_default();
        Self { owner, kind, data }
    }

    pub fn is(&self, kind: &str) -> bool {
        self.kind.eq_ignore_ascii_case(kind.as_bytes())
    }
}
