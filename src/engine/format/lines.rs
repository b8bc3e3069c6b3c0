//! Cuts a stream into blocks of whole lines, which threads can then parse independently.

use std::io::{self, Read};
use std::ops::Range;

/// Where blocks end depends on the bytes alone, never on how the stream delivers them.
pub(super) const BLOCK: usize = 64 << 10;
/// The longest line, and the longest record of several lines.
pub const MAX_LINE: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum LineError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(
        "the line is longer than {} MiB\nhint: give a large message as `file`, not as `msg`",
        MAX_LINE >> 20
    )]
    TooLong,
    #[error(
        "the record that starts here is longer than {} MiB\n\
         hint: check that it is closed, and give a large message as `file`, not as `msg`",
        MAX_LINE >> 20
    )]
    LongRecord,
    #[error(
        "bad JSON array: after {items} records, {cause}\n\
         hint: a batch is one array of JSON objects, or one object a line"
    )]
    Array { items: u64, cause: &'static str },
}

/// Whole lines, or whole records.
#[derive(Default)]
pub struct Block {
    pub text: Vec<u8>,
    /// The line that each starts on, from 1, and its place in the text.
    pub(super) spans: Vec<(u64, Range<usize>)>,
    /// How many lines it would have with one record a line.
    pub line_count: usize,
    /// Where its records are the items of an array, the number of the first, from 1.
    pub first_item: Option<u64>,
}

impl Block {
    pub fn of_lines(first_line: u64, text: Vec<u8>) -> Self {
        let unfinished = text.last().is_some_and(|&last| last != b'\n').then_some(text.len());
        let mut start = 0;
        let span = |end| std::mem::replace(&mut start, end + 1)..end;
        let lines = memchr::memchr_iter(b'\n', &text).chain(unfinished).map(span);
        let spans: Vec<_> = (first_line..).zip(lines).collect();
        Self { text, line_count: spans.len(), spans, first_item: None }
    }

    /// Each line or record without its last line feed, and the number of its first line.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        self.spans.iter().map(|(line, span)| (*line, &self.text[span.clone()]))
    }
}

pub struct Blocks<R> {
    stream: R,
    /// The start of the line that the last block did not finish.
    carried: Vec<u8>,
    next_line: u64,
    at_end: bool,
}

impl<R: Read> Blocks<R> {
    pub fn new(stream: R) -> Self {
        Self { stream, carried: Vec::new(), next_line: 1, at_end: false }
    }

    /// The number of the line that the next block starts with.
    pub fn next_line(&self) -> u64 {
        self.next_line
    }

    pub fn read(&mut self) -> Result<Option<Block>, LineError> {
        let mut text = std::mem::take(&mut self.carried);
        while !self.at_end {
            let known = text.len();
            text.reserve(BLOCK);
            self.at_end = (&mut self.stream).take(BLOCK as u64).read_to_end(&mut text)? < BLOCK;
            let first_len =
                known + memchr::memchr(b'\n', &text[known..]).unwrap_or(text.len() - known);
            if first_len > MAX_LINE {
                return Err(LineError::TooLong);
            }
            if let Some(last) = memchr::memrchr(b'\n', &text[known..]).filter(|_| !self.at_end) {
                self.carried = text.split_off(known + last + 1);
                break;
            }
        }
        let block = Block::of_lines(self.next_line, text);
        self.next_line += block.line_count as u64;
        Ok((block.line_count > 0).then_some(block))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_of(text: &[u8]) -> Vec<(u64, Vec<u8>)> {
        let (mut blocks, mut lines) = (Blocks::new(text), Vec::new());
        while let Some(block) = blocks.read().unwrap() {
            lines.extend(block.lines().map(|(number, line)| (number, line.to_vec())));
        }
        lines
    }

    #[test]
    fn lines_survive_every_position_of_a_block_boundary() {
        for len in [0, 1, BLOCK - 2, BLOCK - 1, BLOCK, BLOCK + 1, 3 * BLOCK] {
            let lines = [vec![b'a'; len], vec![], vec![b'b'; BLOCK - 1], b"c".to_vec()];
            let expected: Vec<_> = (1..).zip(lines.clone()).collect();
            let mut text = lines.join(&b'\n');
            assert_eq!(lines_of(&text), expected);
            text.push(b'\n');
            assert_eq!(lines_of(&text), expected);
        }
        assert_eq!(lines_of(b""), []);
    }

    #[test]
    fn an_endless_line_is_refused() {
        assert!(matches!(Blocks::new(io::repeat(b'a')).read(), Err(LineError::TooLong)));
    }
}
