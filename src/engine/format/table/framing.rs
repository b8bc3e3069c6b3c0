//! Finds the rows of a table. A line end inside a quoted cell does not end its row.
//!
//! A row that was torn off inside a quoted cell would swallow the rows after it. So where the quotes
//! or the cells of a row come out wrong, only its first line is taken, for the parser to refuse.
//!
//! sqlite3 ends no row at a lone CR, and other programs do. So a row that does not end as the header
//! does keeps its line end, and the parser refuses that too.

use std::sync::Arc;

use memchr::{memchr_iter, memchr2};

use super::cells::is_empty_row;
use super::json_rows::JsonRows;
use super::row_end::{RowEnd, find_end, has_line_end};
use super::{Cells, Header};
use crate::engine::format::blocks::{Container, Framing, LineError, PassedOver, Step, Supply};
use crate::engine::format::unicode::without_bom;

pub struct Rows {
    header: Arc<Header>,
    /// Counts the cells of a row of several lines.
    cells: Cells,
    /// With this column, a row is also taken as torn where a line inside it is a whole signed row.
    signature_column: Option<usize>,
    /// `None` if the input is known to be a table.
    json_rows: Option<JsonRows>,
    passed_over: PassedOver,
}

pub fn without_line_end(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// The step over a row that ends at `end`, with LF, CRLF or CR. It counts no line end inside a cell.
fn row_ending_at(rest: &[u8], end: usize, supply: Supply) -> Option<Step> {
    let line_end = match rest[end..] {
        [] if supply != Supply::Ended || end == 0 => return None,
        [] => 0,
        [b'\r'] if supply != Supply::Ended => return None,
        [b'\r', b'\n', ..] => 2,
        _ => 1,
    };
    Some(Step { len: end + line_end, lines: usize::from(line_end > 0), record: Some(0..end) })
}

/// The step over the first line, whatever its quotes.
pub fn first_line(rest: &[u8], supply: Supply) -> Option<Step> {
    row_ending_at(rest, memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()), supply)
}

impl Rows {
    pub fn new(header: Header, signature_column: Option<usize>, may_be_json: bool) -> Self {
        let cells = Cells::new(header.delimiter, header.names.len());
        let json_rows = may_be_json.then(|| JsonRows::under(&header));
        let passed_over = PassedOver::default();
        Self { header: Arc::new(header), cells, signature_column, json_rows, passed_over }
    }

    /// The step over the next row, and whether that has several lines. A pause of the input never
    /// changes where a row ends.
    fn row(&mut self, rest: &[u8], supply: Supply) -> Option<(Step, bool)> {
        let torn = || Some((first_line(rest, supply)?, false));
        let end = match find_end(rest, self.header.delimiter) {
            RowEnd::At(end) => end,
            RowEnd::Unfinished => rest.len(),
            RowEnd::InQuotes if supply != Supply::Ended && !self.holds_signed_row(rest) => {
                return None;
            }
            RowEnd::InQuotes | RowEnd::Broken => return torn(),
        };
        let (step, row) = (row_ending_at(rest, end, supply)?, &rest[..end]);
        if !has_line_end(row) {
            return Some((step, false));
        }
        if self.cells.read_whole(row).is_err() || self.holds_signed_row(&rest[..step.len]) {
            return torn();
        }
        Some((Step { lines: step.lines + memchr_iter(b'\n', row).count(), ..step }, true))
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
            && self.header.survives_bom()
    }
}

/// Whether the cell could be a signature in any encoding.
fn may_be_signature(cell: &[u8]) -> bool {
    const SHORTEST: usize = 40;

    let cell = cell.trim_ascii();
    cell.len() >= SHORTEST
        && cell.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/-_=\\".contains(byte))
}

impl Framing for Rows {
    fn step(&mut self, rest: &[u8], supply: Supply) -> Result<Option<Step>, LineError> {
        let Some((mut step, has_line_ends)) = self.row(rest, supply) else { return Ok(None) };
        let row = &rest[step.record.clone().unwrap_or_default()];
        if let Some(json_rows) = &self.json_rows {
            json_rows.check(row, has_line_ends)?;
        }
        let line_end = &rest[row.len()..step.len];
        if !line_end.is_empty() && (line_end == b"\r") != self.header.ends_with_cr() {
            step.record = Some(0..step.len);
        } else if is_empty_row(row, self.header.delimiter) || self.is_header(row) {
            step.record = None;
            self.passed_over.filler_rows += 1;
        }
        Ok(Some(step))
    }

    fn container(&self) -> Container {
        Container::Table(Arc::clone(&self.header))
    }

    fn take_passed_over(&mut self) -> PassedOver {
        std::mem::take(&mut self.passed_over)
    }
}
