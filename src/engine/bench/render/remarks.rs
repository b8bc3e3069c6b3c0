//! What a reader should know before quoting a table: its noise, and where it falls short of its paper.

use super::Entry;
use crate::engine::bench::groups::grouped;

/// A speed-up counts as lower than the paper's if its whole interval is under this share of it.
const NEAR: f64 = 0.9;

/// A warning, if any cell is marked as noisy.
pub fn noise(entries: &[&Entry]) -> Option<String> {
    let noisy = entries.iter().filter(|entry| entry.is_noisy).count();
    (noisy > 0).then(|| {
        format!(
            "Warning: too noisy to quote in {noisy} of {} cells, marked ?. Measure with a longer \
             --time, with --clock cpu, or on a quieter machine.",
            entries.len()
        )
    })
}

/// For each column of speed-ups, the paper's best cell if ours is lower there. The ratio of operation
/// counts beside it shows how much of the gap lies in the algorithm, and how much around it.
pub fn gaps(entries: &[&Entry]) -> Option<String> {
    let quoted = entries.iter().filter(|entry| entry.cell.is_speedup());
    let quoted = quoted.filter_map(|&entry| Some((entry, entry.cell.paper?)));
    let describe = |column: Vec<(&Entry, f64)>| {
        let (entry, paper) = column.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let by_count = entry.row.speedup_by_count.filter(|_| entry.cell.versus.is_none())?;
        (entry.value.high < NEAR * paper).then(|| {
            let (column, line, ours) =
                (&entry.cell.column, entry.cell.line.join(" "), entry.value.median);
            format!("{column} at {line} has {ours:.2} for {paper:.2}, and {by_count:.2} by count")
        })
    };
    let gaps: Vec<_> =
        grouped(quoted, |(entry, _)| &entry.cell.column).into_iter().filter_map(describe).collect();
    (!gaps.is_empty()).then(|| {
        format!(
            "Below the paper's best of a column: {}. By count is the ratio of field products and \
             squares. If that is as low, ecbv's baseline needs fewer of them than the paper's did. \
             If it is higher, the time goes to what each record costs outside the count: decoding, \
             arithmetic modulo n, and a root or the sanity check of R. These weigh more as the \
             field gets faster.",
            gaps.join("; ")
        )
    })
}
