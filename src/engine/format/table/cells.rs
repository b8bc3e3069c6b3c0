//! Splits one row into its cells.
//!
//! The csv crate makes something of any quoting, and so could change a message. Once the quotes have
//! been checked, little is left for it to do; the tests compare the two.

use std::borrow::Cow;

use memchr::{memchr, memchr2};

use super::row_end::{RowEnd, find_end, has_line_end, quoted_len};

#[derive(Debug, thiserror::Error)]
pub enum RowError {
    #[error("a quoted cell is not closed, or has text after its closing quote\nhint: {QUOTING}")]
    Quotes,
    #[error("the row has more cells than the header's {0}\nhint: {QUOTING}")]
    TooMany(usize),
    #[error("the row has only {found} of the header's {width} cells\nhint: {QUOTING}")]
    TooFew { found: usize, width: usize },
    #[error(
        "the table mixes lone CRs and LFs as line ends, and other programs would find other rows \
         here\nhint: save the table with LF or CRLF after every row"
    )]
    LineEnd,
}

const QUOTING: &str = "a cell with a separator, a quote or a line end in it goes in double quotes, \
                       and each quote inside is doubled";

/// The cells of the last row that was read.
#[derive(Clone)]
pub struct Cells {
    delimiter: u8,
    /// How many cells a row may have.
    width: usize,
    /// All the cells, one after another and without their quotes.
    bytes: Vec<u8>,
    /// Where each cell ends.
    ends: Vec<usize>,
}

impl Cells {
    pub fn new(delimiter: u8, width: usize) -> Self {
        Self { delimiter, width, bytes: Vec::new(), ends: Vec::new() }
    }

    /// Takes a row without its line end. Empty cells past the width do not count.
    pub fn read(&mut self, mut row: &[u8]) -> Result<(), RowError> {
        match find_end(row, self.delimiter) {
            RowEnd::Unfinished => {}
            RowEnd::At(_) => return Err(RowError::LineEnd),
            RowEnd::InQuotes | RowEnd::Broken => return Err(RowError::Quotes),
        }
        self.bytes.clear();
        self.ends.clear();
        while self.ends.len() < self.width {
            let len = self.push_cell(row);
            self.ends.push(self.bytes.len());
            let Some(rest) = row.get(len + 1..) else { return Ok(()) };
            row = rest;
        }
        if is_empty_row(row, self.delimiter) { Ok(()) } else { Err(RowError::TooMany(self.width)) }
    }

    /// Copies the first cell of a row whose quotes are sound, and gives its length in the row.
    fn push_cell(&mut self, row: &[u8]) -> usize {
        let Some(quoted) = row.strip_prefix(b"\"") else {
            let len = memchr(self.delimiter, row).unwrap_or(row.len());
            self.bytes.extend_from_slice(&row[..len]);
            return len;
        };
        let len = quoted_len(quoted).expect("the quote is closed");
        let mut rest = &quoted[..len - 1];
        while let Some(quote) = memchr(b'"', rest) {
            self.bytes.extend_from_slice(&rest[..=quote]);
            rest = &rest[quote + 2..];
        }
        self.bytes.extend_from_slice(rest);
        len + 1
    }

    /// [`Self::read`], for a row that must have the whole width.
    pub fn read_whole(&mut self, row: &[u8]) -> Result<(), RowError> {
        self.read(row)?;
        let (found, width) = (self.count(), self.width);
        if found < width { Err(RowError::TooFew { found, width }) } else { Ok(()) }
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, column: usize) -> &[u8] {
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start..self.ends[column]]
    }
}

/// The cells of a row whose quotes are sound, as they are written.
pub fn written_cells(row: &[u8], delimiter: u8) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(row);
    std::iter::from_fn(move || {
        let row = rest?;
        let quoted = row.strip_prefix(b"\"").and_then(quoted_len).map(|len| len + 1);
        let len = quoted.or_else(|| memchr(delimiter, row)).unwrap_or(row.len());
        rest = row.get(len + 1..);
        Some(&row[..len])
    })
}

/// The first `count` of the [`written_cells`], with the delimiters between them.
pub fn first_cells(row: &[u8], delimiter: u8, count: usize) -> &[u8] {
    let len: usize = written_cells(row, delimiter).take(count).map(|cell| cell.len() + 1).sum();
    &row[..len.saturating_sub(1)]
}

/// The text as a cell, in quotes if it needs them.
pub fn as_cell(text: &str, delimiter: u8) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    match memchr2(delimiter, b'"', bytes).is_some() || has_line_end(bytes) {
        true => format!("\"{}\"", text.replace('"', "\"\"")).into(),
        false => text.into(),
    }
}

/// Whether no cell of the row has anything in it. Quotes count as nothing only in `""`.
pub fn is_empty_row(row: &[u8], delimiter: u8) -> bool {
    row.split(|&byte| byte == delimiter).all(|cell| cell == b"\"\"" || cell.trim_ascii().is_empty())
}
