//! Finds the rows of a table. A line end inside a quoted cell does not end its row.
//!
//! A row that was torn off inside a quoted cell would swallow the rows after it. So where the quotes
//! or the cells of a row come out wrong, only its first line is taken, for the parser to refuse.

use std::sync::Arc;

use memchr::{memchr, memchr_iter, memchr2, memchr3};

use super::cells::is_empty_row;
use super::{Cells, Header};
use crate::engine::format::blocks::{Container, Framing, LineError, Step, Supply};
use crate::engine::format::unicode::without_bom;

pub struct Rows {
    header: Arc<Header>,
    /// For counting the cells of a row of several lines.
    cells: Cells,
}

pub enum RowEnd {
    /// At this CR or LF.
    At(usize),
    /// The text ends outside all quotes.
    Unfinished,
    /// The text ends inside a quoted cell.
    InQuotes,
    /// A closing quote is followed by more of its cell.
    Broken,
}

/// Where the first row of the text ends. A quote in the middle of a bare cell is only a character.
pub fn find_end(text: &[u8], delimiter: u8) -> RowEnd {
    let mut from = 0;
    while let Some(at) = memchr3(b'\n', b'\r', b'"', &text[from..]).map(|found| from + found) {
        from = at + 1;
        if text[at] != b'"' {
            return RowEnd::At(at);
        }
        if at == 0 || text[at - 1] == delimiter {
            let Some(len) = quoted_len(&text[from..]) else { return RowEnd::InQuotes };
            from += len;
            if text.get(from).is_some_and(|next| ![delimiter, b'\n', b'\r'].contains(next)) {
                return RowEnd::Broken;
            }
        }
    }
    RowEnd::Unfinished
}

/// The length of a quoted cell's rest, with its closing quote.
fn quoted_len(text: &[u8]) -> Option<usize> {
    let mut len = 0;
    loop {
        len += memchr(b'"', &text[len..])? + 1;
        if text.get(len) != Some(&b'"') {
            return Some(len);
        }
        len += 1;
    }
}

pub fn without_line_end(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// The step over a row that ends at `end`, with LF, CRLF or CR.
fn row_ending_at(rest: &[u8], end: usize, supply: Supply) -> Option<Step> {
    let line_end = match rest[end..] {
        [] if supply != Supply::Ended || end == 0 => return None,
        [] => 0,
        [b'\r'] if supply == Supply::Flowing => return None,
        [b'\r', b'\n', ..] => 2,
        _ => 1,
    };
    let lines = memchr_iter(b'\n', &rest[..end]).count() + usize::from(line_end > 0);
    Some(Step { len: end + line_end, lines, record: Some(0..end) })
}

/// The step over the first line, whatever its quotes.
pub fn first_line(rest: &[u8], supply: Supply) -> Option<Step> {
    row_ending_at(rest, memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()), supply)
}

impl Rows {
    pub fn new(header: Header) -> Self {
        Self { cells: Cells::new(header.delimiter, header.names.len()), header: Arc::new(header) }
    }

    fn row(&mut self, rest: &[u8], supply: Supply) -> Option<Step> {
        let end = match find_end(rest, self.header.delimiter) {
            RowEnd::At(end) => end,
            RowEnd::Unfinished => rest.len(),
            RowEnd::InQuotes if !self.is_torn(rest, supply) => return None,
            RowEnd::InQuotes | RowEnd::Broken => return first_line(rest, supply),
        };
        let step = row_ending_at(rest, end, supply)?;
        let has_one_line = memchr2(b'\n', b'\r', &rest[..end]).is_none();
        if has_one_line || self.cells.read_whole(&rest[..end]).is_ok() {
            return Some(step);
        }
        first_line(rest, supply)
    }

    /// Whether to give up waiting for a closing quote. A live input is not kept waiting once a whole
    /// row has followed.
    fn is_torn(&mut self, rest: &[u8], supply: Supply) -> bool {
        match (supply, first_line(rest, supply)) {
            (Supply::Ended, _) => true,
            (Supply::Paused, Some(first)) => {
                let later = &rest[first.len..];
                let end = memchr2(b'\n', b'\r', later);
                end.is_some_and(|end| self.cells.read_whole(&later[..end]).is_ok())
            }
            (Supply::Paused, None) | (Supply::Flowing, _) => false,
        }
    }

    /// Tables that were joined have their header again in the middle.
    fn is_header(&self, row: &[u8]) -> bool {
        without_bom(row) == without_bom(without_line_end(&self.header.line))
    }
}

impl Framing for Rows {
    fn step(&mut self, rest: &[u8], supply: Supply) -> Result<Option<Step>, LineError> {
        let Some(mut step) = self.row(rest, supply) else { return Ok(None) };
        let is_filler =
            |row: &[u8]| is_empty_row(row, self.header.delimiter) || self.is_header(row);
        step.record.take_if(|row| is_filler(&rest[row.clone()]));
        Ok(Some(step))
    }

    fn container(&self) -> Container {
        Container::Table(Arc::clone(&self.header))
    }
}
