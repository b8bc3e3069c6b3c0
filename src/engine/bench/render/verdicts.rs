//! A comparison for people, with the bad news first.

use super::markup::{Markup, paragraphs};
use crate::engine::bench::case::spell;
use crate::engine::bench::compare::{Comparison, Judged, Metric, Verdict};
use crate::engine::bench::groups::distinct;
use crate::engine::bench::statistics::Interval;

pub fn comparison(comparison: &Comparison, markup: Markup) -> String {
    let Comparison { metric, threshold, .. } = *comparison;
    let mut rows: Vec<_> = comparison.rows.iter().collect();
    rows.sort_by_key(|row| row.verdict);
    let tally = |verdict| format!("{} {}", comparison.count(verdict), <&str>::from(verdict));
    let tallies: Vec<_> =
        distinct(rows.iter().map(|row| row.verdict)).into_iter().map(tally).collect();
    let percent = (threshold.0 * 1e8).round() / 1e6;
    let title =
        format!("Benchmarks by {}, within {percent}%: {}", spell(metric), tallies.join(", "));

    let unit = match metric {
        Metric::Speedup => "×",
        Metric::Time => "ns",
        Metric::Ops => "ops",
    };
    let header =
        ["verdict", "row", &format!("old ({unit})"), &format!("new ({unit})"), "change in cost"];
    let record = |row: &Judged| {
        let verdict = <&str>::from(row.verdict);
        let is_bold = markup == Markup::Markdown && row.verdict <= Verdict::Missing;
        let decimals = if metric == Metric::Speedup { 2 } else { 0 };
        let value = |value: Option<f64>| value.map_or("-".into(), |v| format!("{v:.decimals$}"));
        vec![
            if is_bold { format!("**{verdict}**") } else { verdict.into() },
            markup.label(&row.name),
            value(row.old),
            value(row.new),
            row.cost_ratio.map_or("-".into(), |ratio| markup.text(&change(ratio, row.counter))),
        ]
    };
    let table = markup
        .table([header.map(Into::into).into()].into_iter().chain(rows.into_iter().map(record)));

    // On a terminal they are on stderr already.
    let warnings = comparison.warnings.iter().filter(|_| markup == Markup::Markdown);
    let warnings = warnings.map(|warning| format!("> Warning: {}.", markup.text(warning)));
    paragraphs([markup.heading(&title), table].into_iter().chain(warnings))
}

fn change(ratio: Interval, counter: Option<&str>) -> String {
    let Interval { median, low, high } = ratio.map(|ratio| 100.0 * (ratio - 1.0));
    match counter {
        Some(counter) => format!("{median:+.2}% {counter}"),
        None => format!("{median:+.1}% ({low:+.1}% to {high:+.1}%)"),
    }
}
