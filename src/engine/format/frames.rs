//! Cuts a batch file into blocks of whole records, which threads can then parse independently.
//!
//! A batch is a sequence of JSON objects, each starting on a line of its own, or one JSON array of
//! them. Only the ends of records are found here. Whatever is wrong inside one is left for
//! [`Record::parse`](super::record::Record::parse) to say.

use std::io::Read;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr};
use serde::de::IgnoredAny;

use super::lines::{BLOCK, Block, LineError, MAX_LINE};
use super::unicode::{AsUtf8, without_bom};

pub struct Frames<R> {
    stream: AsUtf8<R>,
    /// The start of the record that the last block did not finish.
    carried: Vec<u8>,
    at_end: bool,
    line: u64,
    /// The items of the array so far.
    items: u64,
    place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Start,
    Objects,
    AfterBracket,
    AfterComma,
    AfterItem,
    AfterArray,
}

/// Some bytes that have been dealt with, and the record among them.
struct Step {
    len: usize,
    line_feeds: usize,
    /// It starts on the step's first line.
    record: Option<Range<usize>>,
}

impl Step {
    fn over(bytes: &[u8], record: Option<Range<usize>>) -> Self {
        Self { len: bytes.len(), line_feeds: memchr_iter(b'\n', bytes).count(), record }
    }
}

impl<R: Read> Frames<R> {
    pub fn new(stream: R) -> Self {
        let stream = AsUtf8::new(stream);
        Self { stream, carried: Vec::new(), at_end: false, line: 1, items: 0, place: Place::Start }
    }

    /// The number of the line that the next block starts on.
    pub fn next_line(&self) -> u64 {
        self.line
    }

    pub fn read(&mut self) -> Result<Option<Block>, LineError> {
        let mut text = std::mem::take(&mut self.carried);
        loop {
            self.fill(&mut text)?;
            let (mut block, mut done, items) = (Block::default(), 0, self.items);
            loop {
                let Step { len, line_feeds, record } = match self.step(&text[done..]) {
                    Ok(Some(step)) => step,
                    Err(error) if done == 0 => return Err(error),
                    // The next call meets the error again, after the records before it are out.
                    Ok(None) | Err(_) => break,
                };
                block.line_count += usize::from(record.is_some() || line_feeds > 0);
                block.spans.extend(record.map(|at| (self.line, done + at.start..done + at.end)));
                self.line += line_feeds as u64;
                done += len;
            }
            if done > 0 {
                self.carried = text.split_off(done);
                let first_item = (self.items > items).then_some(items + 1);
                return Ok(Some(Block { text, first_item, ..block }));
            } else if self.at_end {
                return Ok(None);
            } else if text.len() > MAX_LINE {
                let is_one_line = self.items == 0 && memchr(b'\n', &text).is_none();
                return Err(if is_one_line { LineError::TooLong } else { LineError::LongRecord });
            }
        }
    }

    /// An unfinished record is scanned anew after each reading, so readings grow along with it.
    fn fill(&mut self, text: &mut Vec<u8>) -> std::io::Result<()> {
        let wanted = BLOCK.max(text.len() / 4).min(MAX_LINE + 1 - text.len());
        if !self.at_end {
            text.reserve_exact(wanted);
            self.at_end = (&mut self.stream).take(wanted as u64).read_to_end(text)? < wanted;
        }
        Ok(())
    }

    /// `None` if `rest` is too short to tell, or all is done.
    fn step(&mut self, rest: &[u8]) -> Result<Option<Step>, LineError> {
        if self.place == Place::Start {
            let content = without_bom(rest).trim_ascii_start();
            match content.first() {
                Some(b'[') => {
                    self.place = Place::AfterBracket;
                    return Ok(Some(Step::over(&rest[..=rest.len() - content.len()], None)));
                }
                Some(_) => self.place = Place::Objects,
                None => {
                    let end = memrchr(b'\n', rest).map(|last| Step::over(&rest[..=last], None));
                    return Ok(end);
                }
            }
        }
        match self.place {
            Place::Objects => Ok(self.object(rest)),
            _ => self.in_array(rest),
        }
    }

    /// A line is a record, unless it opens an object and leaves it open.
    fn object(&self, rest: &[u8]) -> Option<Step> {
        let line_end = |from: usize| {
            let found = memchr(b'\n', &rest[from..]).map(|end| from + end);
            found.or((self.at_end && !rest.is_empty()).then_some(rest.len()))
        };
        let end = line_end(0)?;
        let record = match without_bom(&rest[..end]).trim_ascii() {
            [] => None,
            [b'{', .., b'}'] => Some(0..end),
            [b'{', ..] => {
                let json = without_bom(rest);
                let stop = rest.len() - json.len() + self.value_len(json)?;
                // A record that was cut short is not blamed on the line after it.
                let end = match rest[..stop] {
                    [.., b'\n', b'{'] => stop - 2,
                    [.., b'\n'] => stop - 1,
                    _ => line_end(stop)?,
                };
                return Some(Step::over(&rest[..rest.len().min(end + 1)], Some(0..end)));
            }
            _ => Some(0..end),
        };
        let line_feeds = usize::from(end < rest.len());
        Some(Step { len: end + line_feeds, line_feeds, record })
    }

    fn in_array(&mut self, rest: &[u8]) -> Result<Option<Step>, LineError> {
        let indent = rest.iter().take_while(|byte| b" \t\r\n".contains(byte)).count();
        // Indentation stays with its item, so that the columns of errors are the file's.
        if let Some(last) = memrchr(b'\n', &rest[..indent]) {
            return Ok(Some(Step::over(&rest[..=last], None)));
        }
        let fault = |cause| Err(LineError::Array { items: self.items, cause });
        self.place = match (self.place, rest.get(indent)) {
            (_, None) if !self.at_end || self.place == Place::AfterArray => return Ok(None),
            (_, None) => return fault("the file ends before the closing `]`"),
            (Place::AfterArray, _) => return fault("something follows the closing `]`"),
            (Place::AfterItem, Some(b',')) => Place::AfterComma,
            (Place::AfterItem | Place::AfterBracket, Some(b']')) => Place::AfterArray,
            (Place::AfterItem, _) => return fault("expected `,` or `]`"),
            (_, Some(b'{')) => {
                let Some(len) = self.value_len(rest) else { return Ok(None) };
                (self.place, self.items) = (Place::AfterItem, self.items + 1);
                return Ok(Some(Step::over(&rest[..len], Some(0..len))));
            }
            (_, Some(b']')) => return fault("a comma comes before the closing `]`"),
            _ => return fault("what comes next is not a JSON object"),
        };
        Ok(Some(Step { len: indent + 1, line_feeds: 0, record: None }))
    }

    /// Where the JSON value that starts `text` ends, or goes wrong. `None` if more must be read.
    fn value_len(&self, text: &[u8]) -> Option<usize> {
        let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
        let Some(Err(error)) = values.next() else { return Some(values.byte_offset()) };
        let line_feed = error.line().checked_sub(2).and_then(|i| memchr_iter(b'\n', text).nth(i));
        let stop = text.len().min(line_feed.map_or(0, |at| at + 1) + error.column());
        let rest_of_character = text[stop..].iter().take_while(|&byte| byte & 0xc0 == 0x80).count();
        Some(stop + rest_of_character).filter(|&stop| stop < text.len() || self.at_end)
    }
}
