//! Tables with a header: CSV (RFC 4180), also with semicolons or tabs for its commas.

mod ambiguity;
mod cells;
mod framing;
mod json_rows;
mod row_end;
mod search;
#[cfg(test)]
mod tests;

pub use cells::{Cells, RowError, as_cell, first_cells, written_cells};
pub use framing::{Rows, first_line, without_line_end};
pub use search::{Found, HeaderSearch, MAX_COLUMNS, Wanted};

pub use super::blocks::Header;
