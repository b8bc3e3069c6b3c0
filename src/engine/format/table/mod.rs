//! Tables with a header: CSV (RFC 4180), also with semicolons or tabs for its commas.

mod cells;
mod framing;
mod search;
#[cfg(test)]
mod tests;

pub use cells::{Cells, RowError};
pub use framing::Rows;
pub use search::{Found, HeaderSearch, Wanted};

/// As many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;

pub struct Header {
    /// As it is written, with its line end.
    pub line: Vec<u8>,
    pub delimiter: u8,
    /// As they are written, up to the last column that has a name.
    pub names: Vec<String>,
}

impl Header {
    /// `None` if the line is no row.
    fn new(line: &[u8], delimiter: u8) -> Option<Self> {
        let mut cells = Cells::new(delimiter, MAX_COLUMNS);
        cells.read(super::unicode::without_bom(framing::without_line_end(line))).ok()?;
        let name = |column| String::from_utf8_lossy(cells.get(column)).into_owned();
        let mut names: Vec<_> = (0..cells.count()).map(name).collect();
        while names.pop_if(|name| name.trim().is_empty()).is_some() {}
        Some(Self { line: line.into(), delimiter, names })
    }

    /// Those that have this name, in any letter case.
    pub fn columns_named<'a>(&'a self, name: &str) -> impl Iterator<Item = usize> + 'a {
        let name = name.trim().to_lowercase();
        (0..self.names.len())
            .filter(move |&column| self.names[column].trim().to_lowercase() == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.columns_named(name).next().is_some()
    }

    /// Whether the line is a row of this table, or the start of one.
    fn fits(&self, line: &[u8]) -> bool {
        let mut cells = Cells::new(self.delimiter, self.names.len());
        matches!(cells.read_whole(framing::without_line_end(line)), Ok(()) | Err(RowError::Quotes))
    }

    /// Whether the rows of the two tables could stand under one header.
    pub fn matches(&self, other: &Self) -> bool {
        (self.delimiter, &self.names) == (other.delimiter, &other.names)
    }
}
