//! The two clocks, and which of them a row is timed by.

use std::time::Duration;

use super::BenchError;
use super::sampler::{Benchmark, Side};
use crate::engine::choice::choices;

choices! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub enum Clock {
        /// The CPU time of all threads, which leaves out the waits for a core, and all others
        Cpu = "cpu",
        /// The time from start to end
        Wall = "wall",
    }
}

impl Clock {
    /// Whether this system tells a process's CPU time.
    pub const HAS_CPU: bool = cfg!(unix);

    /// On a busy machine a long run waits for its core more often than a short one, so the wall
    /// clock bends even the ratio of two runs side by side. It is the default only for work that
    /// may wait by design, or be spread over threads.
    pub fn usual(never_waits: bool) -> Self {
        if never_waits && Self::HAS_CPU { Self::Cpu } else { Self::Wall }
    }
}

/// The CPU time that this process has had so far.
fn cpu_time() -> Option<Duration> {
    #[cfg(unix)]
    return rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime).try_into().ok();
    #[cfg(not(unix))]
    None
}

/// A benchmark inside this process, timed by [`Clock::Cpu`].
pub struct OnCpuClock<'a> {
    benchmark: Box<dyn Benchmark + 'a>,
    last_time: Option<Duration>,
}

impl<'a> OnCpuClock<'a> {
    pub fn new(benchmark: Box<dyn Benchmark + 'a>) -> Self {
        Self { benchmark, last_time: None }
    }
}

impl Benchmark for OnCpuClock<'_> {
    fn has_baseline(&self) -> bool {
        self.benchmark.has_baseline()
    }

    fn size(&self) -> u64 {
        self.benchmark.size()
    }

    fn prepare(&mut self, round: u64) -> Result<(), BenchError> {
        self.benchmark.prepare(round)
    }

    fn run(&mut self, side: Side) -> Result<(), BenchError> {
        let start = cpu_time();
        let outcome = self.benchmark.run(side);
        self.last_time = cpu_time().zip(start).map(|(end, start)| end.saturating_sub(start));
        outcome
    }

    fn own_time(&self) -> Option<Duration> {
        self.last_time
    }

    fn check(&mut self) -> Result<(), BenchError> {
        self.benchmark.check()
    }
}
