//! Cuts a stream into blocks of whole records, which threads can then parse independently.

mod container;
mod framing;
mod stream;
#[cfg(test)]
mod tests;

use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

pub use container::{Container, Header};
pub use framing::{Framing, Lines, PassedOver, Step, is_blank};
pub use stream::{Stream, Supply};

/// Where the blocks of a file end depends on its bytes alone.
const BLOCK: usize = 64 << 10;
/// The most records in a block. The reading that ends a long line may bring millions of short ones.
const MAX_RECORDS: usize = 1 << 14;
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
    /// A fault of the input as a whole, with its hint.
    #[error("{0}")]
    Layout(String),
    /// Such a fault, so many lines below the first that is in no block yet.
    #[error("{1}")]
    Below(u64, String),
}

/// Whole records.
#[derive(Default)]
pub struct Block {
    pub text: Vec<u8>,
    spans: Vec<Span>,
    /// How many lines it would have with one record a line.
    pub line_count: usize,
    /// What its records are part of, as that was before the first of them.
    pub container: Container,
    pub passed_over: PassedOver,
}

/// Where a record is in its block, which is never much longer than [`MAX_LINE`].
#[derive(Default)]
struct Span {
    line: u64,
    record: Range<u32>,
    /// The place after the record's line end.
    end: u32,
    is_too_long: bool,
}

impl Span {
    /// The span of a line that is too long to hold.
    fn left_out(line: u64) -> Self {
        Self { line, is_too_long: true, ..Self::default() }
    }
}

/// A record as it stands in its input.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// The line on which the record starts, from 1.
    pub line: u64,
    /// The record without its last line end.
    pub text: &'a [u8],
    /// The record with its last line end.
    pub bytes: &'a [u8],
    /// Whether the record passes [`MAX_LINE`]. Its bytes are then left out.
    pub is_too_long: bool,
}

impl Block {
    /// Once the text has been cleared to save memory, the frames have only their lines.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = Frame<'_>> {
        self.spans.iter().map(|span| {
            let Range { start, end } = span.record;
            let part = |end| self.text.get(start as usize..end as usize).unwrap_or_default();
            let (text, bytes) = (part(end), part(span.end));
            Frame { line: span.line, text, bytes, is_too_long: span.is_too_long }
        })
    }
}

/// How long to wait for a pipe.
#[derive(Clone, Copy)]
pub struct Patience {
    /// The longest wait for the next record to begin.
    pub pause: Duration,
    /// When all waiting ends. A writer that has begun a record is about to finish it.
    pub deadline: Instant,
}

impl Patience {
    pub fn of(wait: Duration) -> Self {
        Self { pause: wait, deadline: Instant::now() + wait }
    }
}

pub enum Next<T> {
    Some(T),
    /// A pipe has no whole record yet.
    Paused,
    Ended,
}

pub struct Blocks<'a> {
    stream: Stream<'a>,
    framing: Box<dyn Framing>,
    /// What has been read. Past the first `taken` bytes, it is in no block yet.
    text: Vec<u8>,
    /// How much of `text` is in blocks already. It is zero unless the last block was full, and then
    /// the text may still hold whole records.
    taken: usize,
    supply: Supply,
    line: u64,
    /// Whether a line that is too long is a record like any other, and no error.
    pub takes_long_lines: bool,
    /// Whether the rest of such a line is still to be passed over.
    is_in_long_line: bool,
}

impl<'a> Blocks<'a> {
    pub fn new(stream: Stream<'a>, framing: Box<dyn Framing>) -> Self {
        Self {
            stream,
            framing,
            text: Vec::new(),
            taken: 0,
            supply: Supply::Flowing,
            line: 1,
            takes_long_lines: false,
            is_in_long_line: false,
        }
    }

    /// The number of the line that the next block starts on.
    pub fn next_line(&self) -> u64 {
        self.line
    }

    /// The next block, however long it takes to come.
    pub fn wait(&mut self) -> Result<Option<Block>, LineError> {
        loop {
            match self.read(Patience::of(Duration::from_secs(1)))? {
                Next::Some(block) => return Ok(Some(block)),
                Next::Paused => {}
                Next::Ended => return Ok(None),
            }
        }
    }

    pub fn read(&mut self, patience: Patience) -> Result<Next<Block>, LineError> {
        if self.taken > 0
            && let Some(block) = self.cut()?
        {
            return Ok(Next::Some(block));
        }
        loop {
            self.fill(patience)?;
            if let Some(block) = self.cut()? {
                return Ok(Next::Some(block));
            }
            match self.supply {
                _ if self.text.len() > MAX_LINE => return self.overflow().map(Next::Some),
                Supply::Flowing => {}
                Supply::Paused => return Ok(Next::Paused),
                Supply::Ended => return Ok(Next::Ended),
            }
        }
    }

    /// An unfinished record is scanned anew after each reading. So that this takes linear time,
    /// readings grow along with it, and so does the wait for a pipe's further pieces.
    fn fill(&mut self, patience: Patience) -> io::Result<()> {
        const WAIT_PER_BYTE: Duration = Duration::from_nanos(10);

        let known = self.text.len();
        if self.supply == Supply::Ended || known > MAX_LINE {
            return Ok(());
        }
        let wanted = BLOCK.max(known / 4).min(MAX_LINE + 1 - known);
        let time_left = patience.deadline.saturating_duration_since(Instant::now());
        let first = if known == 0 { patience.pause.min(time_left) } else { time_left };
        let further = WAIT_PER_BYTE * known.saturating_sub(BLOCK) as u32;
        self.supply = self.stream.fill(&mut self.text, wanted, [first, further])?;
        if self.is_in_long_line {
            self.drop_first_line();
        }
        Ok(())
    }

    /// Takes a block of whole records off the front of the text, unless there are none.
    fn cut(&mut self) -> Result<Option<Block>, LineError> {
        let (mut block, mut done) = (Block::default(), 0);
        while block.spans.len() < MAX_RECORDS {
            if block.spans.is_empty() {
                block.container = self.framing.container();
            }
            let Step { len, lines, record } =
                match self.framing.step(&self.text[self.taken + done..], self.supply) {
                    Ok(Some(step)) => step,
                    Err(error) if done == 0 => return Err(error),
                    // The next call meets the error again, after the records before it are out.
                    Ok(None) | Err(_) => break,
                };
            if let Some(Range { start, end }) = record.clone() {
                let fits = end - start <= MAX_LINE;
                if !fits && !self.takes_long_lines {
                    return Err(LineError::TooLong);
                }
                let at = |place: usize| (done + place) as u32;
                let (line, record) = (self.line, at(start)..at(end));
                block.spans.push(match fits {
                    true => Span { line, record, end: at(len), is_too_long: false },
                    false => Span::left_out(line),
                });
            }
            block.line_count += usize::from(record.is_some() || lines > 0);
            self.line += lines as u64;
            done += len;
        }
        block.spans.shrink_to_fit();
        block.passed_over = self.framing.take_passed_over();
        block.text = self.take(done, block.spans.len() == MAX_RECORDS);
        Ok((done > 0).then_some(block))
    }

    /// The next `len` bytes of the text. What follows a full block may be long, so it stays in place.
    fn take(&mut self, len: usize, is_full: bool) -> Vec<u8> {
        if is_full {
            self.taken += len;
            return self.text[self.taken - len..self.taken].to_vec();
        }
        if self.taken > 0 {
            self.text = self.text.split_off(std::mem::take(&mut self.taken));
        }
        if len == 0 {
            return Vec::new();
        }
        let rest = self.text.split_off(len);
        std::mem::replace(&mut self.text, rest)
    }

    /// Deals with a record that has no end in sight.
    fn overflow(&mut self) -> Result<Block, LineError> {
        let container = self.framing.container();
        if !self.takes_long_lines {
            let is_item = matches!(container, Container::Array(1..));
            let is_one_line = !is_item && !self.text.contains(&b'\n');
            return Err(if is_one_line { LineError::TooLong } else { LineError::LongRecord });
        }
        let spans = vec![Span::left_out(self.line)];
        self.line += 1;
        self.drop_first_line();
        Ok(Block { spans, line_count: 1, container, ..Block::default() })
    }

    fn drop_first_line(&mut self) {
        let end = memchr::memchr(b'\n', &self.text);
        self.is_in_long_line = end.is_none();
        self.text = end.map_or(Vec::new(), |end| self.text[end + 1..].to_vec());
    }
}
