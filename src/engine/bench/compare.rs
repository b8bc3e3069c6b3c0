//! Judges new results against old ones, row by row.
//!
//! Every metric becomes a *cost ratio*, which is above 1 if the new row is the slower. A row is
//! worse only if the whole interval of that ratio lies past the threshold.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::Serialize;

use super::results::Results;
use super::row::Row;
use super::statistics::{Confidence, Interval};
use crate::engine::arch::ops::Counts;
use crate::engine::choice::choices;

choices! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
    #[serde(rename_all = "lowercase")]
    pub enum Metric {
        /// Over the baseline of the same run; in CPU time, it holds on a busy machine
        Speedup = "speedup" as default,
        /// Of a signature; needs the same quiet machine
        Time = "time",
        /// Field and point operations; exact on any machine
        Ops = "ops",
    }
}

/// The rise in cost that is tolerated, as a fraction.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Threshold(pub f64);

/// How saved rows are judged.
#[derive(Clone, Copy, Default)]
pub struct Criteria {
    pub metric: Metric,
    pub threshold: Option<Threshold>,
    /// Whether the intervals are widened, so that all of them hold at once.
    pub is_family_wise: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "&str")]
pub enum Verdict {
    Worse,
    /// Only in the old file.
    Missing,
    /// It may be worse, and it may not.
    Inconclusive,
    Better,
    Same,
    /// Only in the new file.
    New,
}

#[derive(Debug, Serialize)]
pub struct Judged {
    pub name: String,
    pub verdict: Verdict,
    /// With [`Metric::Ops`], the counter that decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counter: Option<&'static str>,
    pub old: Option<f64>,
    pub new: Option<f64>,
    pub cost_ratio: Option<Interval>,
    /// In a race, how many times the row was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measurements: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    format: u64,
    pub metric: Metric,
    pub threshold: Threshold,
    pub warnings: Vec<String>,
    #[serde(rename = "results")]
    pub rows: Vec<Judged>,
    /// How many rows only show that an algorithm is as fast as itself.
    #[serde(skip)]
    idle: usize,
    /// Whether two builds were timed as whole processes.
    #[serde(skip)]
    pub is_race: bool,
}

/// What a comparison comes to as a whole.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    /// No row could be judged.
    Undecided,
}

#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error("the files have no row in common\nhint: give both runs of `ecbv bench` the same flags")]
    NoCommonRow,
    #[error(
        "no row has this metric in both files\n\
         hint: try --metric time; a peer has no `ops`, and a single operation no `speedup`"
    )]
    NoMetric,
}

impl Comparison {
    pub fn new([old, new]: [&Results; 2], criteria: Criteria) -> Result<Self, CompareError> {
        let metric = criteria.metric;
        let threshold = criteria.threshold.unwrap_or(Threshold::usual(metric));
        let mut unmatched: BTreeMap<_, _> = new.rows.iter().map(|row| (&row.name, row)).collect();
        let pairs: Vec<_> = old.rows.iter().map(|row| (row, unmatched.remove(&row.name))).collect();
        let common = pairs.iter().filter(|(_, new)| new.is_some()).count();
        if common == 0 {
            return Err(CompareError::NoCommonRow);
        }
        let confidence = Confidence::among(if criteria.is_family_wise { common } else { 1 });

        let mut warnings = warnings([old, new], metric);
        let (mut rows, mut unjudged, mut idle) = (Vec::new(), 0, 0);
        for (old, new) in pairs {
            warnings.extend(new.and_then(|new| row_warning([old, new], metric)));
            match new.and_then(|new| judge([old, new], metric, threshold, confidence)) {
                Some(judged) => {
                    let is_own_baseline = old.baseline.as_ref() == Some(&old.algorithm);
                    let says_nothing = is_own_baseline && judged.verdict == Verdict::Same;
                    idle += usize::from(metric == Metric::Speedup && says_nothing);
                    rows.push(judged);
                }
                None if new.is_some() && !metric.is_in(old) => unjudged += 1,
                None => rows.push(Judged::alone(old.name.clone(), Verdict::Missing)),
            }
        }
        if rows.iter().all(|row| row.verdict == Verdict::Missing) {
            return Err(CompareError::NoMetric);
        }
        rows.extend(
            unmatched.into_values().map(|row| Judged::alone(row.name.clone(), Verdict::New)),
        );

        warnings.extend((unjudged > 0).then(|| format!("rows without this metric: {unjudged}")));
        Ok(Self { format: 1, metric, threshold, warnings, rows, idle, is_race: false }
            .with_warning_of_noise())
    }

    /// Of rows that were judged as they were measured.
    pub(super) fn of_race(threshold: Threshold, rows: Vec<Judged>, warnings: Vec<String>) -> Self {
        let metric = Metric::Time;
        Self { format: 1, metric, threshold, warnings, rows, idle: 0, is_race: true }
            .with_warning_of_noise()
    }

    fn with_warning_of_noise(mut self) -> Self {
        let (inconclusive, total) = (self.count(Verdict::Inconclusive), self.old_rows());
        if 2 * inconclusive > total {
            self.warnings.push(format!(
                "this run is mostly inconclusive ({inconclusive} of {total} rows), so it does not \
                 show that nothing got slower"
            ));
        }
        self
    }

    /// If `is_strict`, an inconclusive row fails too.
    pub fn outcome(&self, is_strict: bool) -> Outcome {
        let inconclusive = self.count(Verdict::Inconclusive);
        let failures = self.count(Verdict::Worse) + self.count(Verdict::Missing);
        if inconclusive > 0 && inconclusive + self.idle == self.old_rows() {
            Outcome::Undecided
        } else if failures > 0 || (is_strict && inconclusive > 0) {
            Outcome::Failed
        } else {
            Outcome::Passed
        }
    }

    pub fn old_rows(&self) -> usize {
        self.rows.len() - self.count(Verdict::New)
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.rows.iter().filter(|row| row.verdict == verdict).count()
    }
}

fn warnings([old, new]: [&Results; 2], metric: Metric) -> Vec<String> {
    let mut warnings = Vec::new();
    let [before, after] = [old, new].map(|results| results.host.machine());
    if before != after {
        let advice = match metric {
            Metric::Time => "times do not carry over, so use --metric speedup or --metric ops",
            Metric::Speedup => "a speedup can shift with the CPU, and --metric ops cannot",
            Metric::Ops => "that has no effect on ops",
        };
        warnings.push(format!("the hosts differ, {before} and {after}: {advice}"));
    }
    let on_cpu_clock = |results: &Results| results.rows.iter().any(Row::is_on_cpu_clock);
    if metric != Metric::Ops && on_cpu_clock(old) != on_cpu_clock(new) {
        warnings.push("the clocks differ, which matters on a busy machine: use one --clock".into());
    }
    if metric == Metric::Ops && old.seed != new.seed {
        warnings.push("the seeds differ, and so will the counts: use the same --seed".into());
    }
    for (age, _) in [("old", old), ("new", new)].iter().filter(|(_, results)| results.interrupted) {
        warnings.push(format!("the {age} run was interrupted"));
    }
    warnings
}

/// What a row's verdict does not tell.
fn row_warning([old, new]: [&Row; 2], metric: Metric) -> Option<String> {
    // An exact algorithm has no soundness to state, and a peer is not known to be safe.
    let strength = |row: &Row| (row.safe != Some(false), row.soundness_bits.unwrap_or(usize::MAX));
    if strength(new) < strength(old) {
        Some(format!("{} is less sound than it was", new.name))
    } else {
        (new.randomizer == "peer" && metric == Metric::Speedup)
            .then(|| format!("{} judges the peer: a slower ecbv reads as better", new.name))
    }
}

/// `None` unless both rows have the metric.
fn judge(
    [old, new]: [&Row; 2],
    metric: Metric,
    threshold: Threshold,
    confidence: Confidence,
) -> Option<Judged> {
    let (counter, values, ratio) = match metric {
        Metric::Speedup => {
            let (old, new) = (old.speedup?, new.speedup?);
            (None, [old.median, new.median], old.over(new).widened(confidence))
        }
        Metric::Time => {
            let (old, new) = (old.ns_per_signature?, new.ns_per_signature?);
            (None, [old.median, new.median], new.over(old).widened(confidence))
        }
        Metric::Ops => {
            let (counter, values, ratio) = deciding_counter(old.ops?, new.ops?, threshold);
            (Some(counter), values, Interval::exactly(ratio))
        }
    };
    let is_rough = metric != Metric::Ops && (old.is_cut_short() || new.is_cut_short());
    let verdict = if is_rough { Verdict::Inconclusive } else { threshold.judge(ratio) };
    Some(Judged {
        counter,
        old: Some(values[0]),
        new: Some(values[1]),
        cost_ratio: Some(ratio),
        ..Judged::alone(new.name.clone(), verdict)
    })
}

/// A rise in one counter is never offset by a fall in another, since their prices vary with the CPU.
fn deciding_counter(
    old: Counts,
    new: Counts,
    threshold: Threshold,
) -> (&'static str, [f64; 2], f64) {
    let compare = |((name, old), (_, new)): ((_, u64), (_, u64))| {
        (name, [old as f64, new as f64], if old == new { 1.0 } else { new as f64 / old as f64 })
    };
    let mut counters: Vec<_> = old.named().into_iter().zip(new.named()).map(compare).collect();
    counters.sort_by(|a, b| a.2.total_cmp(&b.2));
    let (least, most) = (counters[0], counters[counters.len() - 1]);
    let verdict = |ratio| threshold.judge(Interval::exactly(ratio));
    match (verdict(most.2), verdict(least.2)) {
        (Verdict::Worse, _) => most,
        (_, Verdict::Better) => least,
        _ if most.2 > 1.0 => most,
        _ => least,
    }
}

impl Judged {
    pub(super) fn alone(name: String, verdict: Verdict) -> Self {
        Self {
            name,
            verdict,
            counter: None,
            old: None,
            new: None,
            cost_ratio: None,
            measurements: None,
        }
    }
}

impl Metric {
    fn is_in(self, row: &Row) -> bool {
        match self {
            Self::Speedup => row.speedup.is_some(),
            Self::Time => row.ns_per_signature.is_some(),
            Self::Ops => row.ops.is_some(),
        }
    }
}

impl Threshold {
    pub fn usual(metric: Metric) -> Self {
        Self(if metric == Metric::Ops { 0.0 } else { 0.05 })
    }

    pub(super) fn judge(self, cost_ratio: Interval) -> Verdict {
        let limit = 1.0 + self.0;
        match cost_ratio {
            Interval { low, .. } if low > limit => Verdict::Worse,
            Interval { high, .. } if high < 1.0 / limit => Verdict::Better,
            Interval { high, .. } if high <= limit => Verdict::Same,
            _ => Verdict::Inconclusive,
        }
    }
}

impl FromStr for Threshold {
    type Err = &'static str;

    /// The sign is required, since 0.1 could be a tenth or a thousandth.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_suffix('%').or((text == "0").then_some(text));
        let percent = number.and_then(|number| number.parse::<f64>().ok());
        let percent = percent.filter(|percent| percent.is_finite() && *percent >= 0.0);
        percent.map(|percent| Self(percent / 100.0)).ok_or("expected a percentage, such as 5%")
    }
}

impl From<Verdict> for &'static str {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Worse => "worse",
            Verdict::Missing => "missing",
            Verdict::Inconclusive => "inconclusive",
            Verdict::Better => "better",
            Verdict::Same => "same",
            Verdict::New => "new",
        }
    }
}
