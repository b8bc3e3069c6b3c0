//! Looks for a table's header among the first lines of a text.

use super::Header;
use super::framing::first_line;
use crate::engine::format::blocks::{Step, Supply, is_blank};

/// Of those that are not blank.
const LINES_SEARCHED: usize = 5;
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// The columns that make a line the header: one of each group.
pub type Wanted = Vec<Vec<String>>;

pub struct HeaderSearch {
    pub wanted: Wanted,
    /// If the user has named one.
    pub delimiter: Option<u8>,
}

pub enum Found {
    /// The step goes over the header and the lines above it.
    Header(Header, Step),
    /// No line has the wanted columns. There may be one that looks most like a header.
    NoHeader(Option<Header>),
    /// A line starts as a JSON object does.
    Json,
    TooShortToTell,
}

impl HeaderSearch {
    pub fn find(&self, text: &[u8], supply: Supply) -> Found {
        let (mut above, mut searched) = (Step { len: 0, lines: 0, record: None }, Vec::new());
        while searched.len() < LINES_SEARCHED {
            let rest = &text[above.len..];
            if rest.starts_with(b"{") {
                return Found::Json;
            }
            let Some(step) = first_line(rest, supply) else {
                if supply == Supply::Ended {
                    break;
                }
                return Found::TooShortToTell;
            };
            (above.len, above.lines) = (above.len + step.len, above.lines + step.lines);
            let line = &rest[..step.len];
            if is_blank(line) {
                continue;
            }
            let is_whole = |header: &Header| self.groups_in(header) == self.wanted.len();
            if let Some(header) = self.readings(line).find(is_whole) {
                return Found::Header(header, above);
            }
            searched.push(line);
        }
        Found::NoHeader(self.likeliest(&searched))
    }

    /// The line as a header, with each delimiter that it may have.
    fn readings<'a>(&'a self, line: &'a [u8]) -> impl Iterator<Item = Header> + 'a {
        let delimiters = self.delimiter.as_ref().map_or(&DELIMITERS[..], std::slice::from_ref);
        delimiters.iter().filter_map(|&delimiter| Header::new(line, delimiter))
    }

    fn groups_in(&self, header: &Header) -> usize {
        self.wanted.iter().filter(|group| group.iter().any(|name| header.has(name))).count()
    }

    /// The first of the lines with the most wanted columns, and then with the most columns. The last
    /// line is not taken, since a table has a row under its header.
    fn likeliest(&self, lines: &[&[u8]]) -> Option<Header> {
        let (_, lines) = lines.split_last()?;
        let readings = lines.iter().rev().flat_map(|line| self.readings(line));
        let tables = readings.filter(|header| header.names.len() > 1);
        tables.max_by_key(|header| (self.groups_in(header), header.names.len()))
    }
}
