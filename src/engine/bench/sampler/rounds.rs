//! The rounds that a row has had so far, and what they show.

use std::time::Duration;

use crate::engine::bench::statistics::{Confidence, Interval};

/// The nanoseconds that a signature took on each side. A baseline that does not exist takes none.
type Times = [f64; 2];

#[derive(Default)]
pub struct Rounds {
    /// Its place in the course.
    pub row: usize,
    pub(super) spent: Duration,
    /// The number of the next round. Those that warmed up have numbers too.
    pub(super) next: u64,
    visits: Vec<Vec<Times>>,
}

/// Times are in nanoseconds for each signature.
#[derive(Debug)]
pub struct Timing {
    pub rounds: usize,
    pub subject: Interval,
    pub baseline: Option<Interval>,
    pub speedup: Option<Interval>,
}

impl Rounds {
    pub fn of_row(row: usize) -> Self {
        Self { row, ..Self::default() }
    }

    pub(super) fn count(&self) -> usize {
        self.visits.iter().map(Vec::len).sum()
    }

    pub(super) fn visits(&self) -> usize {
        self.visits.len()
    }

    pub(super) fn add(&mut self, times: Times, starts_a_visit: bool) {
        match self.visits.last_mut() {
            Some(visit) if !starts_a_visit => visit.push(times),
            _ => self.visits.push(vec![times]),
        }
        self.next += 1;
    }

    /// `None` before the first round.
    pub fn timing(&self, confidence: Confidence) -> Option<Timing> {
        let [_, baseline] = self.visits.first()?[0];
        let (has_baseline, of) = (baseline > 0.0, |value| self.interval(value, confidence));
        Some(Timing {
            rounds: self.count(),
            subject: of(|[subject, _]| *subject),
            baseline: has_baseline.then(|| of(|[_, baseline]| *baseline)),
            speedup: has_baseline.then(|| of(|[subject, baseline]| baseline / subject)),
        })
    }

    /// The rounds of a visit share one state of the machine, so they are not independent. The
    /// interval therefore also covers the one in which a whole visit is a single sample.
    fn interval(&self, value: fn(&Times) -> f64, confidence: Confidence) -> Interval {
        let median = |visit: &Vec<Times>| Interval::of(visit.iter().map(value), confidence).median;
        let of_visits = Interval::of(self.visits.iter().map(median), confidence);
        Interval::of(self.visits.iter().flatten().map(value), confidence).covering(of_visits)
    }
}
