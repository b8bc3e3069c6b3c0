//! The figures that Karati (2014) prints: speed-ups, and times in milliseconds.
//!
//! `figures.csv` has a block for each table, in ecbv's layout. Its header is the table's number and
//! the columns, and each line starts with its labels. Where the thesis times several coordinate
//! systems or ways to take a root, the figure is the fastest of them. A few cells that are unreadable
//! in one table are taken from another that prints the same experiment, and the rest are left empty.

use crate::engine::bench::presets::{NS_PER_MS, Sheet};
use crate::engine::bench::table::Quantity;

const FIGURES: &str = include_str!("figures.csv");

/// Gives each cell of the table with this number the thesis's figure, if it has one.
pub fn quote(number: &str, sheet: &mut Sheet) {
    let start = format!("Table {number},");
    let mut block = FIGURES.lines().skip_while(|line| !line.starts_with(&start));
    let Some(header) = block.next() else { return };
    let cells = &mut sheet.entries;
    let lines: Vec<_> = cells.iter().map(|(_, cell)| cell.line.join(" ")).collect();
    for record in block.take_while(|line| !line.is_empty()) {
        let (labels, figures) = record.split_once(',').expect("a line has figures");
        let columns = header.split(',').skip(1).zip(figures.split(','));
        for (column, figure) in columns.filter(|(_, figure)| !figure.is_empty()) {
            let place =
                (0..cells.len()).find(|&i| lines[i] == labels && cells[i].1.column == column);
            let (_, cell) = &mut cells[place.expect("every figure has its cell")];
            let unit = if cell.quantity == Quantity::Speedup { 1.0 } else { NS_PER_MS };
            cell.paper = Some(unit * figure.parse::<f64>().expect("a figure is a number"));
        }
    }
}
