//! Tables for people: one unit each, the best cell marked, and a paper's figures beside ours.

use std::collections::{HashMap, HashSet};

use super::markup::{Markup, paragraphs};
use super::{Entry, each_table};
use crate::engine::bench::groups::{distinct, grouped};
use crate::engine::bench::results::Results;
use crate::engine::bench::table::{Quantity, Table};

pub fn report(results: &Results, markup: Markup) -> String {
    let host = &results.host;
    let origin = format!("ecbv {}, rustc {}, on {}", host.ecbv, host.rustc, host.machine());
    let mut parts = vec![markup.text(&origin)];
    each_table(results, |table, entries| {
        let unit = Unit::of(entries);
        parts.push(markup.heading(&format!("{} ({})", table.title, unit.name)));
        parts.push(markup.table(Layout::new(table, entries, unit, markup).records()));
        parts.push(markup.paragraph(&table.note));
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

/// A cell's line and column.
type Place<'a> = (&'a [String], &'a str);

fn place<'a>(entry: &Entry<'a>) -> Place<'a> {
    (&entry.cell.line, &entry.cell.column)
}

struct Layout<'a> {
    table: &'a Table,
    /// The first entry at each place.
    entries: Vec<&'a Entry<'a>>,
    best: HashSet<Place<'a>>,
    unit: Unit,
    markup: Markup,
}

impl<'a> Layout<'a> {
    fn new(table: &'a Table, entries: &'a [Entry<'a>], unit: Unit, markup: Markup) -> Self {
        let entries: Vec<_> = grouped(entries, |e| place(e)).iter().map(|same| same[0]).collect();
        let contests = match table.ranks_columns {
            true => grouped(entries.iter().copied(), |entry| &entry.cell.column),
            false => grouped(entries.iter().copied(), |entry| &entry.cell.line),
        };
        let best = contests.iter().flat_map(|rivals| winners(rivals)).collect();
        Self { table, entries, best, unit, markup }
    }

    /// The header, and then the lines.
    fn records(&self) -> Vec<Vec<String>> {
        /// A grid with more places than this for each entry is nearly empty, and may be vast.
        const SPARSEST: usize = 16;

        let lines = distinct(self.entries.iter().map(|entry| place(entry).0));
        let columns = distinct(self.entries.iter().map(|entry| place(entry).1));
        match lines.len().saturating_mul(columns.len()) > SPARSEST * self.entries.len() {
            true => self.list(),
            false => self.grid(&lines, &columns),
        }
    }

    fn grid(&self, lines: &[&[String]], columns: &[&str]) -> Vec<Vec<String>> {
        let at: HashMap<_, _> = self.entries.iter().map(|&entry| (place(entry), entry)).collect();
        let quoted = self.entries.iter().filter(|entry| entry.cell.paper.is_some());
        let quoted: HashSet<_> = quoted.map(|entry| place(entry).1).collect();

        let mut header = self.labels(&self.table.heads);
        for column in columns {
            header.push(self.markup.label(column));
            header.extend(quoted.contains(column).then(|| "(paper)".into()));
        }
        let mut records = vec![header];
        for &line in lines {
            let mut record = self.labels(line);
            for &column in columns {
                let entry = at.get(&(line, column));
                record.push(entry.map_or("-".into(), |entry| self.ours(entry)));
                if quoted.contains(column) {
                    record.push(entry.map(|entry| self.paper(entry)).unwrap_or_default());
                }
            }
            records.push(record);
        }
        records
    }

    /// A line for each entry.
    fn list(&self) -> Vec<Vec<String>> {
        let is_quoted = self.entries.iter().any(|entry| entry.cell.paper.is_some());
        let mut header = self.labels(&self.table.heads);
        header.extend(["algorithm".into(), "value".into()]);
        header.extend(is_quoted.then(|| "(paper)".into()));
        let record = |entry: &&Entry| {
            let mut record = self.labels(&entry.cell.line);
            record.extend([self.markup.label(&entry.cell.column), self.ours(entry)]);
            record.extend(is_quoted.then(|| self.paper(entry)));
            record
        };
        [header].into_iter().chain(self.entries.iter().map(record)).collect()
    }

    fn labels(&self, labels: &[String]) -> Vec<String> {
        labels.iter().map(|label| self.markup.label(label)).collect()
    }

    fn paper(&self, entry: &Entry) -> String {
        entry.cell.paper.map(|figure| self.unit.show(figure)).unwrap_or_default()
    }

    fn ours(&self, entry: &Entry) -> String {
        let mut text = self.unit.show(entry.value.median);
        if self.best.contains(&place(entry)) {
            text = match self.markup {
                Markup::Markdown => format!("**{text}**"),
                Markup::Terminal => format!("{text}*"),
            };
        }
        if entry.value.margin() > 0.0 {
            text += &format!(" ±{}", self.unit.show(entry.value.margin()));
        }
        if entry.row.is_unsafe() && entry.cell.quantity != Quantity::BaselineTime {
            text += " !";
        }
        text
    }
}

/// The entries that have rivals, and none that beats them.
fn winners<'a>(rivals: &[&Entry<'a>]) -> Vec<Place<'a>> {
    let cost = |entry: &Entry| match entry.cell.is_speedup() {
        true => -entry.value.median,
        false => entry.value.median,
    };
    let least = rivals.iter().map(|entry| cost(entry)).fold(f64::INFINITY, f64::min);
    let winners = rivals.iter().filter(|entry| rivals.len() > 1 && cost(entry) <= least);
    winners.map(|entry| place(entry)).collect()
}
