//! Passes on the records that have one verdict, byte for byte, or all records with their verdicts.

use std::io::{self, Write};
use std::sync::Arc;

use memchr::{memchr, memrchr};

use super::blocks::{Container, Header};
use super::json;
use super::report::Outcome;
use super::table::{as_cell, first_cells, without_line_end};
use super::unicode::without_bom;
use crate::engine::choice::choices;
use crate::engine::scheme::Reason;

/// The column or member that `--print all` adds.
pub const VERDICT: &str = "ecbv_verdict";

/// The next reader could take a verdict that the input brings along for ecbv's.
#[derive(Debug, thiserror::Error)]
#[error(
    "the input has `{VERDICT}` already, and --print all would add another\nhint: rename or drop it"
)]
pub struct HasVerdict;

choices! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Wanted {
        Valid = "valid",
        Invalid = "invalid",
        /// Each with one more column or member, `ecbv_verdict`; a malformed line is only reported
        All = "all",
    }
}

/// What kind of thing is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Printed {
    AsTheyStand,
    /// Each Nostr event gets one line, even where an array has spread it over several.
    Events,
    NamesWithNul,
}

pub struct Filter<W> {
    wanted: Wanted,
    printed: Printed,
    header: Option<Arc<Header>>,
    /// Whether the last record gets a line end too, as an array's item brings none.
    ends_every_line: bool,
    out: Lines<W>,
}

/// Keeps records on lines of their own.
struct Lines<W> {
    out: W,
    /// What ends each record: LF, or CR in a table whose header ends so, or NUL after a file's name.
    end: u8,
    /// Whether the last line of an input had no line end, so that the next record needs one first.
    is_in_line: bool,
}

impl<W: Write> Filter<W> {
    pub fn new(wanted: Wanted, printed: Printed, out: W) -> Self {
        let end = if printed == Printed::NamesWithNul { 0 } else { b'\n' };
        let out = Lines { out, end, is_in_line: false };
        Self { wanted, printed, header: None, ends_every_line: false, out }
    }

    /// Writes the header, if the records are in a table.
    pub fn start(&mut self, container: &Container) -> io::Result<()> {
        self.ends_every_line = matches!(container, Container::Array(_));
        let Container::Table(header) = container else { return Ok(()) };
        self.header = Some(Arc::clone(header));
        if header.ends_with_cr() {
            self.out.end = b'\r';
        }
        match self.wanted {
            Wanted::All => {
                let names = without_bom(&header.line);
                self.out.out.write_all(&header.line[..header.line.len() - names.len()])?;
                self.out.write_row(header, names, VERDICT)
            }
            Wanted::Valid | Wanted::Invalid => self.out.write(&[&header.line]),
        }
    }

    pub fn add(&mut self, outcome: &Outcome) -> io::Result<()> {
        let is_wanted = match (self.wanted, outcome.verdict) {
            // Other programs may cut a malformed line otherwise, and find a forger's verdict in it.
            (Wanted::All, verdict) => verdict != Err(Reason::Malformed),
            (_, Err(Reason::Unsupported)) => false,
            (wanted, verdict) => verdict.is_ok() == (wanted == Wanted::Valid),
        };
        if !is_wanted {
            return Ok(());
        }
        let joined = (self.printed == Printed::Events).then(|| on_one_line(outcome)).flatten();
        let record = joined.as_deref().map_or(outcome.bytes, str::as_bytes);
        let verdict = outcome.verdict.map_or_else(Reason::code, |()| "valid");
        match (self.wanted, &self.header) {
            (Wanted::All, Some(header)) => self.out.write_row(header, record, verdict)?,
            (Wanted::All, None) => self.out.write_object(record, verdict)?,
            (Wanted::Valid | Wanted::Invalid, _) => self.out.write(&[record])?,
        }
        if self.ends_every_line { self.out.end_line() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.out.flush()
    }
}

/// An event without its white space, if an array has put line ends in it. A line that is malformed for
/// its carriage return stays as it is.
fn on_one_line(outcome: &Outcome) -> Option<String> {
    let has = |byte| memchr(byte, outcome.bytes.trim_ascii_end()).is_some();
    let is_spread = has(b'\n') || (outcome.verdict != Err(Reason::Malformed) && has(b'\r'));
    is_spread.then(|| json::on_one_line(String::from_utf8_lossy(outcome.bytes).trim_ascii()).into())
}

impl<W: Write> Lines<W> {
    /// Writes one record, which is these parts together.
    fn write(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        let Some(&last) = parts.iter().rev().find_map(|part| part.last()) else { return Ok(()) };
        self.end_line()?;
        self.is_in_line = last != self.end;
        parts.iter().try_for_each(|part| self.out.write_all(part))
    }

    fn end_line(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.is_in_line) { self.out.write_all(&[self.end]) } else { Ok(()) }
    }

    /// Writes the row with one more cell, in place of any empty ones past the header's last name.
    fn write_row(&mut self, header: &Header, line: &[u8], cell: &str) -> io::Result<()> {
        let (row, line_end) = line.split_at(without_line_end(line).len());
        let row = first_cells(row, header.delimiter, header.names.len());
        self.write(&[
            row,
            &[header.delimiter],
            as_cell(cell, header.delimiter).as_bytes(),
            line_end,
        ])
    }

    /// Writes the record with one more member. In a relay's message too, the last brace is the event's.
    fn write_object(&mut self, line: &[u8], verdict: &str) -> io::Result<()> {
        let (members, rest) = line.split_at(memrchr(b'}', line).expect("it is not malformed"));
        self.write(&[
            members,
            b",\"",
            VERDICT.as_bytes(),
            b"\":\"",
            verdict.as_bytes(),
            b"\"",
            rest,
        ])
    }
}
