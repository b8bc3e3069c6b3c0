//! What a reader should know before quoting a table: its noise, and where it falls short of its paper.

use super::Entry;
use super::markup::Markup;
use crate::engine::bench::groups::grouped;

/// A speed-up counts as lower than the paper's if its whole interval is under this share of it.
const NEAR: f64 = 0.9;

const GAPS: &str = "At the paper's best cell of these columns, ecbv's speed-up is lower. \
    By count is the ratio of the baseline's field products and squares to the algorithm's.";
const REASONS: &str = "Where the count is below the paper's figure, the algorithm's own products \
    weigh more beside ecbv's baseline than beside the paper's. Where ecbv is below the count, the \
    time goes to what is not counted: a square root or the sanity check for each R, inversions, \
    field additions, arithmetic modulo n, and the table of G.";

/// A warning, if any cell is marked as noisy.
pub fn noise(entries: &[&Entry], markup: Markup) -> Option<String> {
    let noisy: Vec<_> = entries.iter().filter(|entry| entry.is_noisy).collect();
    let is_on_wall_clock = noisy.iter().any(|entry| !entry.row.is_on_cpu_clock());
    let other_clock = if is_on_wall_clock { ", with --clock cpu," } else { "," };
    (!noisy.is_empty()).then(|| {
        markup.paragraph(&format!(
            "Warning: too noisy to quote in {} of {} cells, marked ?. Measure with a longer \
             --time{other_clock} or on a quieter machine.",
            noisy.len(),
            entries.len()
        ))
    })
}

/// For each column of speed-ups, the paper's best cell if ours is lower there. The ratio of operation
/// counts beside it shows how much of the gap lies in the algorithm, and how much around it.
pub fn gaps(entries: &[&Entry], heads: Vec<String>, markup: Markup) -> Vec<String> {
    let quoted = entries.iter().filter(|entry| entry.cell.is_speedup());
    let quoted = quoted.filter_map(|&entry| Some((entry, entry.cell.paper?)));
    let record = |column: Vec<(&Entry, f64)>| {
        let (entry, paper) = column.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let by_count = entry.row.speedup_by_count.filter(|_| entry.cell.versus.is_none())?;
        let labels = entry.cell.line.iter().chain([&entry.cell.column]);
        let figures = [paper, by_count, entry.value.median].map(|figure| format!("{figure:.2}"));
        (entry.value.high < NEAR * paper)
            .then(|| labels.map(|label| markup.label(label)).chain(figures).collect())
    };
    let columns = grouped(quoted, |(entry, _)| &entry.cell.column);
    let mut records: Vec<Vec<_>> = columns.into_iter().filter_map(record).collect();
    if records.is_empty() {
        return Vec::new();
    }
    let names = ["algorithm", "paper", "by count", "ecbv"].map(String::from);
    records.insert(0, heads.into_iter().chain(names).collect());
    vec![markup.paragraph(GAPS), markup.table(records), markup.paragraph(REASONS)]
}
