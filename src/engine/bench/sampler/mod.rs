//! Times a subject and its baseline in turns.
//!
//! A shared machine changes speed from one second to the next, but seldom within a pair of short
//! runs. So each round gives both sides the same fresh input, they take turns to go first, and the
//! speed-up is the median of the rounds' own ratios.
//!
//! Even that ratio drifts with what else the machine is doing. So the sampler makes many passes over
//! the rows, and a row's rounds come from short visits all through the run.

mod rounds;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

pub use rounds::{Rounds, Timing};

use super::BenchError;
use super::statistics::Confidence;

/// Enough visits for an interval that allows for the most rows that a run may have.
const PASSES: usize = 24;
/// More rounds than these only take memory.
const MOST_ROUNDS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Subject,
    Baseline,
}

/// Something to time. Only [`Self::run`] is on the clock.
pub trait Benchmark: Send {
    fn has_baseline(&self) -> bool;

    /// How many signatures, or operations, one run handles.
    fn size(&self) -> u64;

    /// Makes the input of a round.
    fn prepare(&mut self, round: u64) -> Result<(), BenchError>;

    fn run(&mut self, side: Side) -> Result<(), BenchError>;

    /// How long the last run took, if it is timed by another clock than the sampler's.
    fn own_time(&self) -> Option<Duration> {
        None
    }

    /// Fails unless the last run was right.
    fn check(&mut self) -> Result<(), BenchError>;
}

/// What the sampler does with a row's benchmark on one visit.
pub type Visit<'a> = dyn FnMut(&mut dyn Benchmark) -> Result<(), BenchError> + Send + 'a;

/// The rows of a run. A benchmark lasts for one visit, so memory does not grow with their number.
pub trait Course {
    /// Sets up the benchmark of this row, and hands it to `visit`.
    fn set_up(&mut self, row: usize, visit: &mut Visit) -> Result<(), BenchError>;
}

#[derive(Debug)]
pub struct Failure {
    pub row: usize,
    pub error: BenchError,
}

#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    /// The time since some fixed moment.
    pub clock: &'a (dyn Fn() -> Duration + Sync),
    /// How long to go on with each row, once it has enough rounds for an interval.
    pub budget: Duration,
    pub interrupted: &'a AtomicBool,
    /// Hears of each visit: its row, and the share of the passes that is done.
    pub progress: &'a (dyn Fn(usize, f64) + Sync),
}

/// What a row should have had by the end of a pass.
struct Quota {
    time: Duration,
    fewest_visits: usize,
    most_rounds: usize,
    is_last: bool,
}

impl Quota {
    fn wants_a_round(&self, rounds: &Rounds, spent: Duration) -> bool {
        // In the end, each side has gone first as often as the other.
        let is_uneven = self.is_last && rounds.count() % 2 == 1;
        is_uneven || (spent < self.time && rounds.count() < self.most_rounds)
    }
}

impl Sampler<'_> {
    /// Adds to the rows' rounds until each has had its time, and has enough for this confidence.
    pub fn sample(
        &self,
        course: &mut dyn Course,
        rows: &mut [Rounds],
        confidence: Confidence,
    ) -> Result<(), Failure> {
        let steps = (PASSES * rows.len()) as f64;
        for pass in 0..PASSES {
            let quota = self.quota(pass + 1, confidence);
            for (step, rounds) in (pass * rows.len()..).zip(rows.iter_mut()) {
                if rounds.visits() >= quota.fewest_visits
                    && !quota.wants_a_round(rounds, rounds.spent)
                {
                    continue;
                }
                let (row, start) = (rounds.row, (self.clock)());
                (self.progress)(row, step as f64 / steps);
                course
                    .set_up(row, &mut |benchmark| self.visit(benchmark, rounds, &quota, start))
                    .map_err(|error| Failure { row, error })?;
                rounds.spent += (self.clock)() - start;
            }
        }
        Ok(())
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    fn warm_up_time(&self) -> Duration {
        self.budget / 10
    }

    fn quota(&self, passes: usize, confidence: Confidence) -> Quota {
        let time_of_a_pass = (self.budget - self.warm_up_time()) / PASSES as u32;
        Quota {
            time: self.warm_up_time() + time_of_a_pass * passes as u32,
            fewest_visits: (confidence.fewest_samples() * passes).div_ceil(PASSES),
            most_rounds: MOST_ROUNDS * passes / PASSES,
            is_last: passes == PASSES,
        }
    }

    /// At least one round. The first visit warms up before it.
    fn visit(
        &self,
        benchmark: &mut dyn Benchmark,
        rounds: &mut Rounds,
        quota: &Quota,
        start: Duration,
    ) -> Result<(), BenchError> {
        let before = rounds.spent;
        let spent = || before + ((self.clock)() - start);
        while rounds.count() == 0 && (rounds.next == 0 || spent() < self.warm_up_time()) {
            self.round(benchmark, rounds.next)?;
            rounds.next += 1;
        }

        let mut is_first = true;
        while is_first || quota.wants_a_round(rounds, spent()) {
            let times = self.round(benchmark, rounds.next)?;
            rounds.add(times, is_first);
            is_first = false;
        }
        Ok(())
    }

    /// The time of each [`Side`].
    fn round(&self, benchmark: &mut dyn Benchmark, round: u64) -> Result<[f64; 2], BenchError> {
        let order: &[_] = match round % 2 {
            _ if !benchmark.has_baseline() => &[Side::Subject],
            0 => &[Side::Subject, Side::Baseline],
            _ => &[Side::Baseline, Side::Subject],
        };
        benchmark.prepare(round)?;
        let mut times = [0.0; 2];
        for &side in order {
            let start = (self.clock)();
            let outcome = benchmark.run(side);
            let elapsed = (self.clock)() - start;
            let elapsed = benchmark.own_time().unwrap_or(elapsed);
            // A signal kills a peer too, whose failure then says nothing about it.
            if self.is_interrupted() {
                return Err(BenchError::Interrupted);
            }
            outcome.and_then(|()| benchmark.check())?;
            times[side as usize] = elapsed.as_nanos().max(1) as f64 / benchmark.size() as f64;
        }
        Ok(times)
    }
}

#[cfg(test)]
mod tests;
