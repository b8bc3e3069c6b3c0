//! Results and comparisons as text, and as a picture.

mod export;
mod markup;
mod pivot;
mod plot;
mod remarks;
mod verdicts;

use std::collections::BTreeMap;

pub use markup::Markup;
pub use plot::{PlotError, plot};
pub use verdicts::comparison;

use super::results::Results;
use super::row::Row;
use super::statistics::Interval;
use super::table::{self, Cell, Table};
use crate::engine::choice::choices;
use crate::engine::format::printable_json;

choices! {
    #[derive(Clone, Copy, Default)]
    pub enum Format {
        Table = "table" as default,
        Markdown = "markdown",
        /// Everything, for --from and `ecbv compare`
        Json = "json",
        Csv = "csv",
        /// For github-action-benchmark's customSmallerIsBetter
        Github = "github",
        /// Bencher Metric Format
        Bencher = "bencher",
    }
}

pub fn results(results: &Results, format: Format) -> String {
    match format {
        Format::Table => pivot::report(results, Markup::Terminal),
        Format::Markdown => pivot::report(results, Markup::Markdown),
        Format::Json => json(results),
        Format::Csv => export::csv(&results.rows),
        Format::Github => json(&export::github(&results.rows)),
        Format::Bencher => json(&export::bencher(&results.rows)),
    }
}

pub fn json(document: &impl serde::Serialize) -> String {
    let json = serde_json::to_string(document).expect("all keys are strings");
    format!("{}\n", printable_json(&json))
}

/// A cell that has a value.
struct Entry<'a> {
    cell: &'a Cell,
    row: &'a Row,
    value: Interval,
    /// Whether it is too uncertain to quote.
    is_noisy: bool,
}

/// Calls `visit` on each table that has any entries, or is computed.
fn each_table(results: &Results, mut visit: impl FnMut(&Table, &[Entry])) {
    let rows: BTreeMap<_, _> = results.rows.iter().map(|row| (&row.name, row)).collect();
    let tables =
        if results.tables.is_empty() { &table::by_name(&results.rows) } else { &results.tables };
    for table in tables {
        let entries = table.cells.iter().filter_map(|cell| {
            let row = rows.get(&cell.result)?;
            let mut value = cell.quantity.of(row)?;
            if let Some(rival) = &cell.versus {
                // Noise can take a difference of times to zero or below.
                let pair = [cell.quantity.of(rows.get(rival)?)?, value];
                value = pair.iter().all(|x| x.low > 0.0).then(|| pair[0].over(pair[1]))?;
            }
            let is_noisy =
                cell.quantity.is_noisy_in(row) || (cell.versus.is_some() && value.is_noisy());
            Some(Entry { cell, row, value, is_noisy })
        });
        let entries: Vec<_> = entries.collect();
        if !entries.is_empty() || !table.lines.is_empty() {
            visit(table, &entries);
        }
    }
}
