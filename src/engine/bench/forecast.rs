//! How long a run will take. A row has its time, or its fewest rounds if those take longer.

use super::case::{Case, Task, spell_signers};
use super::groups::grouped;
use super::measure::Bench;
use super::sampler::Side;
use super::statistics::Confidence;

/// The most signatures in a trial round.
const TRIAL_SIZE: u64 = 64;

impl Bench<'_> {
    /// In seconds, roughly: from one small round for each kind of workload.
    pub fn forecast(&mut self) -> f64 {
        // One round counts operations, and one warms up.
        let rounds = (Confidence::USUAL.fewest_samples() + 2) as f64;
        let budget = self.sampler.budget.as_secs_f64();
        let kind =
            |case: &&Case| (case.suite.name(), spell_signers(case.signers), case.baseline_label());
        let mut total = 0.0;
        for cases in grouped(self.cases, kind) {
            let signature = self.seconds_a_signature(cases[cases.len() / 2]).unwrap_or(0.0);
            let row = |case: &&Case| rounds * signature * case.count.max(TRIAL_SIZE) as f64;
            total += cases.iter().map(|case| row(case).max(budget)).sum::<f64>();
        }
        total
    }

    /// To make it, and to verify it on both sides. A failure is left for the run itself to report.
    fn seconds_a_signature(&mut self, case: &Case) -> Option<f64> {
        if !matches!(case.task, Task::Verify { .. }) || self.sampler.is_interrupted() {
            return None;
        }
        let (case, clock) =
            (Case { count: case.count.min(TRIAL_SIZE), ..case.clone() }, self.sampler.clock);
        let mut benchmark = self.benchmark(&case, None).ok()?;
        let start = clock();
        benchmark.prepare(0).ok()?;
        [Side::Subject, Side::Baseline]
            .into_iter()
            .try_for_each(|side| benchmark.run(side))
            .ok()?;
        Some((clock() - start).as_secs_f64() / benchmark.size() as f64)
    }
}
