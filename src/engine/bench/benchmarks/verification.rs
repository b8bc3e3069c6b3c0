//! Verification inside this process, from hashed records to verdicts.

use std::collections::BTreeSet;

use super::batches::{Workloads, parse};
use super::{require, rng};
use crate::engine::admission::Tries;
use crate::engine::arch::ops;
use crate::engine::batch::{Algorithm, Settings, Summary, Verifier};
use crate::engine::bench::row::Row;
use crate::engine::bench::sampler::{Benchmark, Side};
use crate::engine::bench::{BenchError, Case};
use crate::engine::scheme::Verdict;
use crate::engine::suite::Suite;

/// Every run starts a verifier, which sets up the curve and G's tables. A run of small batches has
/// several, so that this is spread over at least so many signatures. No two batches share a key.
const FEWEST_SIGNATURES: u64 = 64;

/// The largest batch whose baseline is counted too: the largest in a paper's table. Counting is slow.
const LARGEST_COUNTED: u64 = 1000;

pub struct Verification {
    suite: Suite,
    /// For each [`Side`].
    settings: [Settings; 2],
    seed: u64,
    batches: Workloads,
    /// With the indices of the invalid records.
    inputs: Vec<(Vec<Tries<'static>>, BTreeSet<u64>)>,
    verdicts: Vec<Vec<Verdict>>,
}

impl Verification {
    pub fn new(case: &Case, settings: [Settings; 2], seed: u64) -> Self {
        let (suite, batches) = (case.suite, Workloads::new(case));
        Self { suite, settings, seed, batches, inputs: Vec::new(), verdicts: Vec::new() }
    }

    /// Fills in what does not depend on time, from one batch whose coefficients follow the seed.
    pub fn describe(&mut self, row: &mut Row) -> Result<(), BenchError> {
        let settings = self.settings[Side::Subject as usize].clone();
        self.prepare(0)?;
        if self.batches.count <= LARGEST_COUNTED && self.suite.curve().is_some() {
            let [subject, baseline] =
                [self.products(Side::Subject)?, self.products(Side::Baseline)?];
            row.speedup_by_count = (subject > 0).then(|| baseline as f64 / subject as f64);
        }
        self.inputs.truncate(1);
        let seeded = Settings { seed: Some(self.seed), ..settings.clone() };
        let (summary, counts) = ops::measure(|| self.verify(seeded))?;
        let summary = summary?;
        self.check()?;

        let test = settings.test_on(self.suite)?;
        row.state_soundness(&settings, self.suite, test.as_ref());
        // `auto` has a test ready even where it runs only exact algorithms.
        if settings.algorithm == Algorithm::Auto && summary.soundness_bits.is_none() {
            (row.coefficient_bits, row.soundness_bits) = (None, None);
        }
        row.fallbacks = summary.fallbacks;
        row.ops = Some(counts);
        Ok(())
    }

    /// The field products and squares of the run's last batch. If it has several, the first sets
    /// up G's tables off the count.
    fn products(&self, side: Side) -> Result<u64, BenchError> {
        let settings = Settings { seed: Some(self.seed), ..self.settings[side as usize].clone() };
        let verifier = Verifier::new(settings)?;
        let verify = |(parsed, _): &(Vec<Tries>, _)| {
            let records: Vec<_> = parsed.iter().flat_map(Tries::all).collect();
            verifier.verify(self.suite, &records)
        };
        let (last, earlier) = self.inputs.split_last().expect("a run has a batch");
        earlier.first().map(verify).transpose()?;
        let (verdicts, counts) = ops::measure(|| verify(last))?;
        verdicts?;
        Ok(counts.mul + counts.square)
    }

    fn verify(&mut self, settings: Settings) -> Result<Summary, BenchError> {
        let verifier = Verifier::new(settings)?;
        for (parsed, _) in &self.inputs {
            let records: Vec<_> = parsed.iter().flat_map(Tries::all).collect();
            self.verdicts.push(verifier.verify(self.suite, &records)?);
        }
        Ok(verifier.summary())
    }

    fn batches_in_a_run(&self) -> u64 {
        FEWEST_SIGNATURES.div_ceil(self.batches.count)
    }
}

impl Benchmark for Verification {
    fn has_baseline(&self) -> bool {
        true
    }

    fn size(&self) -> u64 {
        self.batches_in_a_run() * self.batches.count
    }

    fn prepare(&mut self, round: u64) -> Result<(), BenchError> {
        let rng = &mut rng(self.seed, round);
        self.inputs.clear();
        for _ in 0..self.batches_in_a_run() {
            let (lines, corrupt) = self.batches.draw(self.batches.invalid, rng);
            self.inputs.push((parse(&lines), corrupt));
        }
        Ok(())
    }

    fn run(&mut self, side: Side) -> Result<(), BenchError> {
        self.verify(self.settings[side as usize].clone()).map(drop)
    }

    fn check(&mut self) -> Result<(), BenchError> {
        let count = self.batches.count;
        let expected = self.inputs.iter().flat_map(|(_, bad)| (0..count).map(|i| bad.contains(&i)));
        require(self.verdicts.drain(..).flatten().map(|verdict| verdict.is_err()).eq(expected))
    }
}
