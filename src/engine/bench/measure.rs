//! Takes cases to their rows: an untimed run that counts operations, then the timed ones.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::num::NonZeroUsize;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::BenchError;
#[cfg(feature = "other-schemes")]
use super::benchmarks::RsaPower;
use super::benchmarks::{
    Arithmetic, Exponentiations, KeyAgreement, Processes, Race, Signing, Verification,
};
use super::case::{Case, Operation, Task, spell};
use super::clock::{Clock, OnCpuClock};
use super::row::Row;
use super::sampler::{Benchmark, Course, Failure, Rounds, Sampler, Side, Visit};
use super::statistics::Confidence;
use crate::engine::arch::ops;
use crate::engine::other_schemes::Summation;

pub struct Bench<'a> {
    pub cases: &'a [Case],
    pub seed: u64,
    /// The clock that the user has chosen, if any.
    pub clock: Option<Clock>,
    pub sampler: Sampler<'a>,
    pub processes: &'a mut dyn Processes,
}

impl Bench<'_> {
    /// If a row fails, those before it are still finished. After an interruption, each row that
    /// has had a round is given as far as it got.
    pub fn measure(self) -> (Vec<Row>, Option<Failure>) {
        let sampler = self.sampler;
        let mut rounds: Vec<_> = (0..self.cases.len()).map(Rounds::of_row).collect();
        let mut survey = Survey { bench: self, rows: Vec::new(), pools: BTreeMap::new() };
        let mut ending = None;
        while let Err(failure) = sampler.sample(&mut survey, &mut rounds, Confidence::USUAL) {
            let Failure { row, error } = ending.insert(failure);
            if sampler.is_interrupted() {
                *error = BenchError::Interrupted;
                break;
            }
            rounds.truncate(*row);
        }

        let timed = |(row, rounds): (Row, &Rounds)| {
            let timing = rounds.timing(Confidence::USUAL)?;
            Some(Row {
                rounds: timing.rounds,
                ns_per_signature: Some(timing.subject),
                baseline_ns_per_signature: timing.baseline,
                speedup: timing.speedup,
                ..row
            })
        };
        (survey.rows.into_iter().zip(&rounds).filter_map(timed).collect(), ending)
    }

    fn clock_for(&self, case: &Case) -> Clock {
        // A bare operation is too short to be interrupted often, and would feel the slower clock.
        let is_ratio = case.baseline_label().is_some() && !matches!(case.task, Task::Peer(_));
        self.clock.unwrap_or(Clock::usual(is_ratio && case.threads.get() == 1))
    }

    /// `row` gets what does not depend on time.
    pub(super) fn benchmark(
        &mut self,
        case: &Case,
        row: Option<&mut Row>,
    ) -> Result<Box<dyn Benchmark + '_>, BenchError> {
        let clock = self.clock_for(case);
        let benchmark: Box<dyn Benchmark> = match &case.task {
            Task::Verify { method, baseline } => {
                let settings = case.settings(method, baseline);
                let mut benchmark = Verification::new(case, settings, self.seed);
                row.map(|row| benchmark.describe(row)).transpose()?;
                Box::new(benchmark)
            }
            Task::Exponentiations(method) => {
                let settings = method.settings(case.count, case.tuning);
                let test = settings.test_on(case.suite)?.expect("n-prime is a batch test");
                let how = Summation { set: test.randomization.coefficients, msm: test.msm };
                let mut benchmark = Exponentiations::new(case, how, self.seed);
                if let Some(row) = row {
                    count_operations(&mut benchmark, row)?;
                    row.state_soundness(&settings, case.suite, Some(&test));
                }
                Box::new(benchmark)
            }
            Task::Peer(peer) => {
                let mut race = Race::with_ecbv(case, peer, &mut *self.processes, self.seed);
                row.map(|_| race.try_out(Side::Subject)).transpose()?;
                return Ok(Box::new(race.timed_by(clock)));
            }
            Task::Operation(operation) => {
                let mut benchmark = of_operation(case, operation, self.seed);
                row.map(|row| count_operations(&mut *benchmark, row)).transpose()?;
                benchmark
            }
        };
        Ok(match clock {
            Clock::Cpu => Box::new(OnCpuClock::new(benchmark)),
            Clock::Wall => benchmark,
        })
    }
}

struct Survey<'a> {
    bench: Bench<'a>,
    /// Those that have had their first visit.
    rows: Vec<Row>,
    pools: BTreeMap<NonZeroUsize, ThreadPool>,
}

impl Course for Survey<'_> {
    fn set_up(&mut self, index: usize, visit: &mut Visit) -> Result<(), BenchError> {
        let case = &self.bench.cases[index];
        let is_new = index == self.rows.len();
        self.rows.extend(is_new.then(|| blank_row(case, self.bench.clock_for(case))));
        let mut benchmark = self.bench.benchmark(case, self.rows.last_mut().filter(|_| is_new))?;
        let pool = match self.pools.entry(case.threads) {
            Entry::Occupied(pool) => pool.into_mut(),
            Entry::Vacant(place) => {
                place.insert(ThreadPoolBuilder::new().num_threads(case.threads.get()).build()?)
            }
        };
        pool.install(|| visit(&mut *benchmark))
    }
}

fn blank_row(case: &Case, clock: Clock) -> Row {
    let [algorithm, randomizer] = case.labels();
    Row {
        name: case.name(),
        curve: case.suite.name().into(),
        algorithm: algorithm.into(),
        randomizer: randomizer.into(),
        count: case.count,
        signers: case.signer_count(),
        hint: spell(case.hint),
        invalid: case.invalid.among(case.count),
        threads: case.threads.get(),
        clock: spell(clock),
        baseline: case.baseline_label(),
        ..Row::default()
    }
}

fn of_operation(case: &Case, operation: &Operation, seed: u64) -> Box<dyn Benchmark> {
    let curve = || case.suite.curve().expect("this operation is timed on curves only");
    match operation {
        #[cfg(feature = "other-schemes")]
        Operation::Rsa(bits) => Box::new(RsaPower::new(bits.value, seed)),
        Operation::Keygen => Box::new(Signing::of_keys(curve(), seed)),
        Operation::Sign => Box::new(Signing::of_messages(curve(), seed)),
        &Operation::Agree { method, is_mqv } => {
            Box::new(KeyAgreement::new(curve(), method, is_mqv, seed))
        }
        _ => Box::new(Arithmetic::new(curve(), operation, seed)),
    }
}

fn count_operations(benchmark: &mut dyn Benchmark, row: &mut Row) -> Result<(), BenchError> {
    benchmark.prepare(0)?;
    (row.count, row.safe) = (benchmark.size(), Some(true));
    let has_baseline = benchmark.has_baseline();
    let mut count = |side| {
        let (outcome, counts) = ops::measure(|| benchmark.run(side))?;
        outcome.map(|()| counts)
    };
    row.ops = Some(count(Side::Subject)?);
    row.baseline_ops = has_baseline.then(|| count(Side::Baseline)).transpose()?;
    Ok(())
}
