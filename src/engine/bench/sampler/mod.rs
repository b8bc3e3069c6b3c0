//! Times a subject and its baseline in turns.
//!
//! A shared machine changes speed from one second to the next, but seldom within a pair of short
//! runs. So each round gives both sides the same fresh input, they take turns to go first, and the
//! speed-up is the median of the rounds' own ratios.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::BenchError;
use super::statistics::Interval;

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

    /// Fails unless the last run was right.
    fn check(&mut self) -> Result<(), BenchError>;
}

/// Times are in nanoseconds for each signature.
#[derive(Debug)]
pub struct Timing {
    pub rounds: usize,
    pub subject: Interval,
    pub baseline: Option<Interval>,
    pub speedup: Option<Interval>,
}

pub struct Sampler<'a> {
    /// The time since some fixed moment.
    pub clock: &'a (dyn Fn() -> Duration + Sync),
    /// How long to go on, once there are enough rounds for an interval.
    pub budget: Duration,
    pub interrupted: &'a AtomicBool,
}

impl Sampler<'_> {
    pub fn sample(&self, benchmark: &mut dyn Benchmark) -> Result<Timing, BenchError> {
        let start = (self.clock)();
        let is_spent = |budget| (self.clock)() - start >= budget;

        let mut next = 0;
        while next == 0 || !is_spent(self.budget / 10) {
            self.round(benchmark, next)?;
            next += 1;
        }

        let mut rounds = Vec::new();
        while rounds.len() < Interval::FEWEST_SAMPLES
            || !(is_spent(self.budget) || rounds.len() >= MOST_ROUNDS)
        {
            rounds.extend([self.round(benchmark, next)?, self.round(benchmark, next + 1)?]);
            next += 2;
        }

        let of = |value: fn(&[f64; 2]) -> f64| Interval::of(rounds.iter().map(value));
        Ok(Timing {
            rounds: rounds.len(),
            subject: of(|[subject, _]| *subject),
            baseline: benchmark.has_baseline().then(|| of(|[_, baseline]| *baseline)),
            speedup: benchmark.has_baseline().then(|| of(|[subject, baseline]| baseline / subject)),
        })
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
            // A signal kills a peer too, whose failure then says nothing about it.
            if self.interrupted.load(Relaxed) {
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
