//! Takes a case to its row: an untimed run that counts operations, then the timed ones.

use super::BenchError;
use super::benchmarks::{Arithmetic, KeyAgreement, Processes, Race, Signing, Verification};
use super::case::{Case, Operation, Task, spell};
use super::results::Row;
use super::sampler::{Benchmark, Sampler, Side};
use crate::engine::arch::ops;

pub struct Bench<'a> {
    pub seed: u64,
    pub sampler: Sampler<'a>,
    pub processes: &'a mut dyn Processes,
}

impl Bench<'_> {
    pub fn measure(&mut self, case: &Case) -> Result<Row, BenchError> {
        let (seed, [algorithm, randomizer]) = (self.seed, case.labels());
        let mut row = Row {
            name: case.name(),
            curve: case.suite.name().into(),
            algorithm: algorithm.into(),
            randomizer: randomizer.into(),
            count: case.count,
            signers: case.signer_count(),
            hint: spell(case.hint),
            invalid: case.invalid.among(case.count),
            threads: case.threads.get(),
            baseline: case.baseline_label(),
            ..Row::default()
        };
        let mut benchmark: Box<dyn Benchmark + '_> = match &case.task {
            Task::Verify { method, baseline } => {
                let mut benchmark = Verification::new(case, case.settings(method, baseline), seed);
                benchmark.describe(&mut row)?;
                Box::new(benchmark)
            }
            Task::Peer(peer) => Box::new(Race::new(case, peer, &mut *self.processes, seed)?),
            Task::Operation(operation) => {
                let curve = case.suite.curve().expect("operations are timed on curves only");
                let mut benchmark: Box<dyn Benchmark> = match operation {
                    Operation::Keygen => Box::new(Signing::of_keys(curve, seed)),
                    Operation::Sign => Box::new(Signing::of_messages(curve, seed)),
                    &Operation::Agree { method, is_mqv } => {
                        Box::new(KeyAgreement::new(curve, method, is_mqv, seed))
                    }
                    _ => Box::new(Arithmetic::new(curve, operation, seed)),
                };
                benchmark.prepare(0)?;
                (row.count, row.safe) = (benchmark.size(), Some(true));
                let has_baseline = benchmark.has_baseline();
                let mut count = |side| {
                    let (outcome, counts) = ops::measure(|| benchmark.run(side))?;
                    outcome.map(|()| counts)
                };
                row.ops = Some(count(Side::Subject)?);
                row.baseline_ops = has_baseline.then(|| count(Side::Baseline)).transpose()?;
                benchmark
            }
        };

        let pool = rayon::ThreadPoolBuilder::new().num_threads(case.threads.get()).build()?;
        let timing = pool.install(|| self.sampler.sample(&mut *benchmark))?;
        Ok(Row {
            rounds: timing.rounds,
            ns_per_signature: Some(timing.subject),
            baseline_ns_per_signature: timing.baseline,
            speedup: timing.speedup,
            ..row
        })
    }
}
