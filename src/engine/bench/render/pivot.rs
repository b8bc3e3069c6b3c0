//! Tables for people: one unit each, the best cell marked, and a paper's figures beside ours.

use super::markup::{Markup, paragraphs};
use super::{Entry, each_table};
use crate::engine::bench::results::Results;
use crate::engine::bench::table::{Quantity, Table, distinct};

pub fn report(results: &Results, markup: Markup) -> String {
    let host = &results.host;
    let origin = format!("ecbv {}, rustc {}, on {}", host.ecbv, host.rustc, host.machine());
    let mut parts = vec![markup.text(&origin)];
    each_table(results, |table, entries| {
        let unit = Unit::of(entries);
        parts.push(markup.heading(&format!("{} ({})", table.title, unit.name)));
        parts.push(markup.table(records(table, entries, &unit, markup)));
        parts.push(markup.text(&table.note));
    });

    let best = if markup == Markup::Markdown { "Bold" } else { "*" };
    let mut legend = format!("Medians, ± the reach of a 95% interval. {best} marks the best.");
    if results.rows.iter().any(|row| row.is_unsafe()) {
        legend += " ! marks an unsafe setting, which can accept an invalid record.";
    }
    if results.interrupted {
        legend += " The run was interrupted.";
    }
    paragraphs(parts.into_iter().chain([legend]))
}

struct Unit {
    name: &'static str,
    size: f64,
    decimals: usize,
}

impl Unit {
    fn of(entries: &[Entry]) -> Self {
        let least = entries.iter().map(|e| e.value.median.abs()).fold(f64::INFINITY, f64::min);
        let (name, size, decimals) = match entries[0].cell.quantity {
            _ if entries[0].cell.is_speedup() => ("×", 1.0, 2),
            quantity if quantity.weights().is_some() => ("point operations", 1.0, 0),
            _ if least >= 3e5 => ("ms", 1e6, 2),
            _ => ("µs", 1e3, 2),
        };
        Self { name, size, decimals }
    }

    fn show(&self, value: f64) -> String {
        format!("{:.*}", self.decimals, value / self.size)
    }
}

fn records(table: &Table, entries: &[Entry], unit: &Unit, markup: Markup) -> Vec<Vec<String>> {
    let is_quoted =
        |column| entries.iter().any(|e| e.cell.column == column && e.cell.paper.is_some());
    let columns = distinct(entries.iter().map(|entry| &*entry.cell.column));
    let columns: Vec<_> = columns.into_iter().map(|column| (column, is_quoted(column))).collect();

    let mut header: Vec<_> = table.heads.iter().map(|head| markup.text(head)).collect();
    for &(column, is_quoted) in &columns {
        header.push(markup.text(column));
        header.extend(is_quoted.then(|| "(paper)".into()));
    }
    let record = |line: &Vec<String>| {
        let mut record: Vec<_> = line.iter().map(|label| markup.text(label)).collect();
        for &(column, is_quoted) in &columns {
            let entry = entries.iter().find(|e| e.cell.column == column && e.cell.line == *line);
            let ours = entry.map(|entry| show(entry, is_best(entry, table, entries), unit, markup));
            let paper = entry.and_then(|entry| entry.cell.paper).map(|figure| unit.show(figure));
            record.push(ours.unwrap_or("-".into()));
            record.extend(is_quoted.then(|| paper.unwrap_or_default()));
        }
        record
    };
    let lines = distinct(entries.iter().map(|entry| &entry.cell.line));
    [header].into_iter().chain(lines.into_iter().map(record)).collect()
}

/// Whether the entry has rivals, and none that beats it.
fn is_best(entry: &Entry, table: &Table, entries: &[Entry]) -> bool {
    let cost = |entry: &Entry| match entry.cell.is_speedup() {
        true => -entry.value.median,
        false => entry.value.median,
    };
    let is_rival = |other: &&Entry| {
        let shared = [other.cell.column == entry.cell.column, other.cell.line == entry.cell.line];
        shared == [table.ranks_columns, !table.ranks_columns]
    };
    entries
        .iter()
        .filter(is_rival)
        .map(cost)
        .reduce(f64::min)
        .is_some_and(|least| cost(entry) <= least)
}

fn show(entry: &Entry, is_best: bool, unit: &Unit, markup: Markup) -> String {
    let mut text = unit.show(entry.value.median);
    match markup {
        Markup::Markdown if is_best => text = format!("**{text}**"),
        Markup::Terminal if is_best => text += "*",
        _ => {}
    }
    if entry.value.margin() > 0.0 {
        text += &format!(" ±{}", unit.show(entry.value.margin()));
    }
    if entry.row.is_unsafe() && entry.cell.quantity != Quantity::BaselineTime {
        text += " !";
    }
    text
}
