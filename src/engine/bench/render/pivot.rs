//! Tables for people: one unit each, the best cell marked, and a paper's figures beside ours.

use std::collections::{HashMap, HashSet};

use super::markup::{Markup, paragraphs, width};
use super::{Entry, each_table, remarks};
use crate::engine::bench::groups::{distinct, grouped};
use crate::engine::bench::results::Results;
use crate::engine::bench::statistics::Interval;
use crate::engine::bench::table::{COUNT, Quantity, Table};

pub fn report(results: &Results, markup: Markup) -> String {
    let host = &results.host;
    let origin = format!("ecbv {}, rustc {}, on {}", host.ecbv, host.rustc, host.machine());
    let mut parts = vec![markup.paragraph(&origin)];
    each_table(results, |table, entries| {
        let note = markup.paragraph(&table.note);
        if entries.is_empty() {
            let lines = [&table.heads].into_iter().chain(table.lines.iter().map(|line| &line.0));
            let records = lines.map(|line| line.iter().map(|text| markup.label(text)).collect());
            parts.extend([markup.heading(&table.title), markup.table(records), note]);
        } else {
            let unit = Unit::of(entries);
            parts.push(markup.heading(&format!("{} ({})", table.title, unit.name)));
            let layout = Layout::new(table, entries, unit, markup);
            parts.extend(layout.parts().into_iter().map(|records| markup.table(records)));
            parts.push(note);
            parts.extend(remarks::noise(&layout.entries, markup));
            parts.extend(remarks::gaps(&layout.entries, layout.heads(), markup));
        }
    });

    if results.rows.is_empty() {
        return paragraphs(parts);
    }

    let best = if markup == Markup::Markdown { "Bold" } else { "*" };
    let clock = match results.rows.iter().filter(|row| row.is_on_cpu_clock()).count() {
        0 => "wall time",
        on_cpu if on_cpu == results.rows.len() => "CPU time",
        _ => "CPU or wall time, as the JSON says of each row",
    };
    let mut legend = format!(
        "Medians of {clock}, each with its 95% interval. {best} marks the best, where no other \
         interval meets its own."
    );
    if results.rows.iter().any(|row| row.is_unsafe()) {
        legend += " ! marks an unsafe setting, which can accept an invalid record.";
    }
    if results.interrupted {
        legend += " The run was interrupted.";
    }
    if results.rows.iter().any(|row| row.is_cut_short()) {
        legend += " Some rows had too few rounds for an interval, and show their range.";
    }
    paragraphs(parts.into_iter().chain([markup.wrapped(&legend)]))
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

    /// The value that [`Self::show`] prints.
    fn rounded(&self, value: f64) -> f64 {
        self.show(value).parse().unwrap_or(value)
    }
}

const NO_VALUE: &str = "-";

/// A header, and then the lines.
type Records = Vec<Vec<String>>;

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
        let best = contests.iter().filter_map(|rivals| winner(rivals, &unit)).collect();
        Self { table, entries, best, unit, markup }
    }

    /// The table, or several with some of its columns each if it is too wide.
    fn parts(&self) -> Vec<Records> {
        /// A grid with more places than this for each entry is nearly empty, and may be vast.
        const SPARSEST: usize = 16;

        let lines = distinct(self.entries.iter().map(|entry| place(entry).0));
        let columns = distinct(self.entries.iter().map(|entry| place(entry).1));
        match lines.len().saturating_mul(columns.len()) > SPARSEST * self.entries.len() {
            true => vec![self.list()],
            false => self.grids(&lines, &columns),
        }
    }

    fn grids(&self, lines: &[&[String]], columns: &[&str]) -> Vec<Records> {
        let at: HashMap<_, _> = self.entries.iter().map(|&entry| (place(entry), entry)).collect();
        let labels = lines.iter().map(|line| self.labels(line));
        let labels: Records = [self.heads()].into_iter().chain(labels).collect();
        let margin = width(&labels);

        let (mut parts, mut used): (Vec<Vec<Records>>, _) = (Vec::new(), 0);
        for &name in columns {
            let entries: Vec<_> =
                lines.iter().map(|&line| at.get(&(line, name)).copied()).collect();
            let column = self.column(name, &entries);
            used += width(&column);
            match parts.last_mut() {
                Some(part) if self.markup.fits(margin + used) => part.push(column),
                _ => {
                    used = width(&column);
                    parts.push(vec![column]);
                }
            }
        }

        let join = |columns: &Vec<Records>| {
            let has_value = |&i: &usize| i == 0 || columns.iter().any(|c| c[i][0] != NO_VALUE);
            let record = |i: usize| {
                labels[i]
                    .iter()
                    .chain(columns.iter().flat_map(|column| &column[i]))
                    .cloned()
                    .collect()
            };
            (0..labels.len()).filter(has_value).map(record).collect()
        };
        parts.iter().map(join).collect()
    }

    /// Our figures, and beside them the paper's if it has any.
    fn column(&self, name: &str, entries: &[Option<&Entry>]) -> Records {
        let is_quoted = entries.iter().flatten().any(|entry| entry.cell.paper.is_some());
        let record = |ours, paper| if is_quoted { vec![ours, paper] } else { vec![ours] };
        let cells = entries.iter().map(|entry| match entry {
            Some(entry) => record(self.ours(entry), self.paper(entry)),
            None => record(NO_VALUE.into(), String::new()),
        });
        let name = self.markup.label(name);
        [record(name.clone(), format!("{name} (paper)"))].into_iter().chain(cells).collect()
    }

    /// A line for each entry.
    fn list(&self) -> Records {
        let is_quoted = self.entries.iter().any(|entry| entry.cell.paper.is_some());
        let mut header = self.heads();
        header.extend(["algorithm".into(), "value".into()]);
        header.extend(is_quoted.then(|| "value (paper)".into()));
        let record = |entry: &&Entry| {
            let mut record = self.labels(&entry.cell.line);
            record.extend([self.markup.label(&entry.cell.column), self.ours(entry)]);
            record.extend(is_quoted.then(|| self.paper(entry)));
            record
        };
        [header].into_iter().chain(self.entries.iter().map(record)).collect()
    }

    /// The batch size is spelled out, since `n` is an algorithm's name too.
    fn heads(&self) -> Vec<String> {
        let spelled =
            |head: &String| self.markup.label(if head == COUNT { "batch size" } else { head });
        self.table.heads.iter().map(spelled).collect()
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
            let Interval { low, high, .. } = entry.value;
            text += &format!(" [{}, {}]", self.unit.show(low), self.unit.show(high));
        }
        if entry.is_noisy {
            text += " ?";
        }
        if entry.row.is_unsafe() && entry.cell.quantity != Quantity::BaselineTime {
            text += " !";
        }
        text
    }
}

/// The entry that has rivals, and whose whole interval beats all of theirs as they are printed.
fn winner<'a>(rivals: &[&Entry<'a>], unit: &Unit) -> Option<Place<'a>> {
    let cost = |entry: &Entry| match entry.cell.is_speedup() {
        true => entry.value.map(|speedup| -unit.rounded(speedup)),
        false => entry.value.map(|time| unit.rounded(time)),
    };
    let best = rivals.iter().min_by(|a, b| cost(a).median.total_cmp(&cost(b).median))?;
    let beaten = rivals.iter().filter(|rival| cost(rival).low > cost(best).high).count();
    (beaten > 0 && beaten == rivals.len() - 1).then(|| place(best))
}
