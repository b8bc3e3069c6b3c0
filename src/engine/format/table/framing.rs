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

/// Each such cell can make the lines below it be scanned once more.
const MAX_CELLS_WITH_LINE_ENDS: usize = 64;

pub struct Rows {
    header: Arc<Header>,
    /// For counting the cells of a row of several lines.
    cells: Cells,
    /// If it is given, a row is also taken as torn where a line inside it is a whole signed row.
    signature_column: Option<usize>,
}

pub enum RowEnd {
    /// At this CR or LF.
    At(usize),
    /// The text ends outside all quotes.
    Unfinished,
    /// The text ends inside a quoted cell.
    InQuotes,
    /// A closing quote is followed by more of its cell, or the cells with line ends are too many.
    Broken,
}

/// Where the first row of the text ends. A quote in the middle of a bare cell is only a character.
pub fn find_end(text: &[u8], delimiter: u8) -> RowEnd {
    let (mut from, mut cells_with_line_ends) = (0, 0);
    while let Some(at) = memchr3(b'\n', b'\r', b'"', &text[from..]).map(|found| from + found) {
        from = at + 1;
        if text[at] != b'"' {
            return RowEnd::At(at);
        }
        if at == 0 || text[at - 1] == delimiter {
            let Some(len) = quoted_len(&text[from..]) else { return RowEnd::InQuotes };
            cells_with_line_ends += usize::from(has_line_end(&text[from..from + len]));
            from += len;
            let goes_on =
                text.get(from).is_some_and(|next| ![delimiter, b'\n', b'\r'].contains(next));
            if goes_on || cells_with_line_ends > MAX_CELLS_WITH_LINE_ENDS {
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

fn has_line_end(text: &[u8]) -> bool {
    memchr2(b'\n', b'\r', text).is_some()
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
        [b'\r'] if supply != Supply::Ended => return None,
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
    pub fn new(header: Header, signature_column: Option<usize>) -> Self {
        let cells = Cells::new(header.delimiter, header.names.len());
        Self { header: Arc::new(header), cells, signature_column }
    }

    /// A pause of the input never changes where a row ends.
    fn row(&mut self, rest: &[u8], supply: Supply) -> Option<Step> {
        let end = match find_end(rest, self.header.delimiter) {
            RowEnd::At(end) => end,
            RowEnd::Unfinished => rest.len(),
            RowEnd::InQuotes if supply != Supply::Ended && !self.holds_signed_row(rest) => {
                return None;
            }
            RowEnd::InQuotes | RowEnd::Broken => return first_line(rest, supply),
        };
        let (step, row) = (row_ending_at(rest, end, supply)?, &rest[..end]);
        let is_torn = has_line_end(row)
            && (self.cells.read_whole(row).is_err() || self.holds_signed_row(&rest[..step.len]));
        if is_torn { first_line(rest, supply) } else { Some(step) }
    }

    /// Whether one of the ended lines below the first is a whole row with a signature.
    fn holds_signed_row(&mut self, text: &[u8]) -> bool {
        let Some(column) = self.signature_column else { return false };
        let mut lines = text.split(|byte| b"\r\n".contains(byte));
        let (_first, _unended) = (lines.next(), lines.next_back());
        lines.any(|line| {
            // The last line of a sound row has a closing quote with no partner.
            let has_paired_quotes = memchr_iter(b'"', line).count().is_multiple_of(2);
            has_paired_quotes
                && self.cells.read_whole(line).is_ok()
                && may_be_signature(self.cells.get(column))
        })
    }

    /// Tables that were joined have their header again in the middle.
    fn is_header(&self, row: &[u8]) -> bool {
        without_bom(row) == without_bom(without_line_end(&self.header.line))
    }
}

/// In any encoding.
fn may_be_signature(cell: &[u8]) -> bool {
    const SHORTEST: usize = 40;

    let cell = cell.trim_ascii();
    cell.len() >= SHORTEST
        && cell.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/-_=\\".contains(byte))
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
