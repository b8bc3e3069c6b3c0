//! A comparison for people: its outcome, and then the rows with the bad news first.

use std::collections::HashSet;

use super::markup::{Markup, paragraphs};
use crate::engine::bench::case::spell;
use crate::engine::bench::compare::{Comparison, Judged, Metric, Outcome, Verdict};
use crate::engine::bench::groups::distinct;
use crate::engine::bench::limits::MAX_LABELS;
use crate::engine::bench::statistics::Interval;

/// The most rows of one Markdown table, and the most warnings, so that a report fits a comment.
const MOST_SHOWN: usize = 30;

pub fn comparison(comparison: &Comparison, outcome: Outcome, markup: Markup) -> String {
    let mut rows: Vec<_> = comparison.rows.iter().collect();
    rows.sort_by_key(|row| row.verdict);
    let shared = shared_parts(&rows);
    let table = |rows: &[&Judged]| table(rows, comparison.metric, &shared, markup);

    let mut parts = vec![markup.heading(&title(comparison, outcome, &rows))];
    if markup == Markup::Terminal {
        parts.extend([table(&rows), markup.paragraph(&method(comparison, &shared))]);
        // The warnings are on stderr already.
        return paragraphs(parts);
    }
    let (in_doubt, changed): (Vec<_>, Vec<_>) = (rows.iter().copied())
        .filter(|row| row.verdict != Verdict::Same)
        .partition(|row| row.verdict == Verdict::Inconclusive);
    let first_of = |rows: &[&Judged]| match rows.split_at(rows.len().min(MOST_SHOWN)) {
        ([], _) => String::new(),
        (shown, []) => table(shown),
        (shown, rest) => format!("{}\n\nThe JSON report has {} more.", table(shown), rest.len()),
    };
    parts.push(first_of(&changed));
    if !in_doubt.is_empty() {
        let rows = first_of(&in_doubt);
        parts
            .push(format!("<details><summary>Inconclusive rows</summary>\n\n{rows}\n\n</details>"));
    }
    parts.push(markup.paragraph(&method(comparison, &shared)));
    // The warnings about the whole run come last.
    let (earlier, last) =
        comparison.warnings.split_at(comparison.warnings.len().saturating_sub(MOST_SHOWN));
    parts.extend(last.iter().map(|warning| format!("> Warning: {}.", markup.text(warning))));
    if !earlier.is_empty() {
        parts.push(format!("> The JSON report has {} more warnings.", earlier.len()));
    }
    paragraphs(parts)
}

fn title(comparison: &Comparison, outcome: Outcome, rows: &[&Judged]) -> String {
    let tally = |verdict| format!("{} {}", comparison.count(verdict), <&str>::from(verdict));
    let tallies: Vec<_> =
        distinct(rows.iter().map(|row| row.verdict)).into_iter().map(tally).collect();
    let outcome = match outcome {
        Outcome::Passed => "passed",
        Outcome::Failed => "failed",
        Outcome::Undecided => "gave no verdict",
    };
    format!("Benchmarks {outcome}: {}", tallies.join(", "))
}

/// What was compared, and what the rows' names leave out.
fn method<'a>(comparison: &Comparison, shared: &[Part<'a>]) -> String {
    let (metric, percent) =
        (spell(comparison.metric), (comparison.threshold.0 * 1e8).round() / 1e6);
    let mut text = format!("By {metric}, within {percent}%.");
    if comparison.is_race {
        text += " Whole processes were timed, so start-up, parsing and hashing count.";
    }
    if !shared.is_empty() {
        // An algorithm can be `auto` too, so the randomizer says what it is.
        let spelled = |&(place, part): &Part<'a>| match (place, part) {
            (RANDOMIZER, "auto") => "randomizer=auto",
            _ => part,
        };
        let shared: Vec<_> = shared.iter().map(spelled).collect();
        text += &format!(" Every row has {}.", shared.join(", "));
    }
    text
}

fn table(rows: &[&Judged], metric: Metric, shared: &[Part], markup: Markup) -> String {
    let (unit, decimals) = match metric {
        Metric::Speedup => ("×", 2),
        Metric::Time => ("ns", 0),
        Metric::Ops => ("ops", 0),
    };
    let header =
        ["verdict", "row", &format!("old ({unit})"), &format!("new ({unit})"), "change in cost"];
    let record = |row: &&Judged| {
        let differing = parts_of(row).filter(|part| !shared.contains(part));
        let name: Vec<_> = differing.map(|(_, part)| part).collect();
        let verdict = <&str>::from(row.verdict);
        let is_bold = markup == Markup::Markdown && row.verdict <= Verdict::Missing;
        let value = |value: Option<f64>| value.map_or("-".into(), |v| format!("{v:.decimals$}"));
        vec![
            if is_bold { format!("**{verdict}**") } else { verdict.into() },
            markup.label(&name.join("/")),
            value(row.old),
            value(row.new),
            row.cost_ratio.map_or("-".into(), |ratio| markup.text(&change(ratio, row.counter))),
        ]
    };
    markup.table([header.map(Into::into).into()].into_iter().chain(rows.iter().map(record)))
}

/// A part of a row's name, after its place. The curve, the algorithm and the randomizer are known by
/// their places. All the settings after them, such as `threads=1`, share one place.
type Part<'a> = (usize, &'a str);

const RANDOMIZER: usize = 2;
const SETTING: usize = 3;

fn parts_of(row: &Judged) -> impl Iterator<Item = Part<'_>> {
    row.name.splitn(MAX_LABELS, '/').enumerate().map(|(place, part)| (place.min(SETTING), part))
}

/// The parts that every row's name has. Each name keeps at least one.
fn shared_parts<'a>(rows: &[&'a Judged]) -> Vec<Part<'a>> {
    let mut shared: Vec<_> = rows.iter().take(1).flat_map(|row| parts_of(row)).collect();
    for row in rows {
        let of_row: HashSet<_> = parts_of(row).collect();
        shared.retain(|part| of_row.contains(part));
    }
    if rows.iter().any(|row| parts_of(row).all(|part| shared.contains(&part))) {
        shared.retain(|&(place, _)| place == SETTING);
    }
    shared
}

fn change(ratio: Interval, counter: Option<&str>) -> String {
    let Interval { median, low, high } = ratio.map(|ratio| 100.0 * (ratio - 1.0));
    match counter {
        Some(counter) => format!("{median:+.2}% {counter}"),
        None => format!("{median:+.1}% ({low:+.1}% to {high:+.1}%)"),
    }
}
