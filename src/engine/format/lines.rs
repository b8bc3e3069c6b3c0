//! Cuts a stream into blocks of whole lines, which threads can then parse independently.

use std::io::{self, Read};

/// Where blocks end depends on the bytes alone, never on how the stream delivers them.
const BLOCK: usize = 64 << 10;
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
}

pub struct Block {
    /// The number of its first line, from 1.
    pub first_line: u64,
    /// The line feeds in it.
    pub line_count: usize,
    pub text: Vec<u8>,
}

impl Block {
    /// Each line without its line feed, with its number.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let text = self.text.strip_suffix(b"\n").unwrap_or(&self.text);
        let mut start = 0;
        let lines = memchr::memchr_iter(b'\n', text).chain([text.len()]).map(move |end| {
            let line = &text[start..end];
            start = end + 1;
            line
        });
        (self.first_line..).zip(lines)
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
        let (first_line, line_count) = (self.next_line, memchr::memchr_iter(b'\n', &text).count());
        self.next_line += line_count as u64;
        Ok((!text.is_empty()).then_some(Block { first_line, line_count, text }))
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
