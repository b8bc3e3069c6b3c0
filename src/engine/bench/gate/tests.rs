//! The gate's statistics, on a simulated machine with seeded noise and a clock of its own.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::*;
use crate::engine::bench::sampler::{Benchmark, Sampler};

const ROWS: usize = 30;
const SUSPECT: usize = 17;
const RUNS: u64 = 100;

/// How many times as long the new build takes, given the row and the seconds since the start.
type Slowdown = fn(usize, f64) -> f64;

struct Machine<'a> {
    now: &'a AtomicU64,
    rng: ChaCha8Rng,
    slowdown: Slowdown,
    /// The share of the runs that must wait for a core.
    stalls: f64,
    row: usize,
}

impl Machine<'_> {
    fn uniform(&mut self) -> f64 {
        f64::from(self.rng.next_u32()) / 2f64.powi(32)
    }
}

impl Course for Machine<'_> {
    fn set_up(&mut self, row: usize, visit: &mut Visit) -> Result<(), BenchError> {
        self.row = row;
        visit(self)
    }
}

impl Benchmark for Machine<'_> {
    fn has_baseline(&self) -> bool {
        true
    }

    fn size(&self) -> u64 {
        1
    }

    fn prepare(&mut self, _: u64) -> Result<(), BenchError> {
        Ok(())
    }

    /// Rows take 2 to 20 ms, and 5% more or less by chance. In every third second the machine is
    /// slower by half, and a stall adds up to as much again as the run.
    fn run(&mut self, side: Side) -> Result<(), BenchError> {
        let seconds = self.now.load(Relaxed) as f64 / 1e9;
        let mut time = 2e6 * (1 + self.row % 10) as f64 * (0.95 + 0.1 * self.uniform());
        if side == Side::Subject {
            time *= (self.slowdown)(self.row, seconds);
        }
        if seconds % 3.0 < 1.0 {
            time *= 1.5;
        }
        if self.uniform() < self.stalls {
            time *= 1.0 + self.uniform();
        }
        self.now.fetch_add(time as u64, Relaxed);
        Ok(())
    }

    fn check(&mut self) -> Result<(), BenchError> {
        Ok(())
    }
}

/// The rulings at a threshold of 10% with half a second a row, and the seconds that they took.
fn gate(seed: u64, stalls: f64, slowdown: Slowdown) -> (Vec<Ruling>, u64) {
    let now = &AtomicU64::new(0);
    let sampler = Sampler {
        clock: &|| Duration::from_nanos(now.load(Relaxed)),
        budget: Duration::from_millis(500),
        interrupted: &AtomicBool::new(false),
        progress: &|_, _| {},
    };
    let mut machine =
        Machine { now, rng: ChaCha8Rng::seed_from_u64(seed), slowdown, stalls, row: 0 };
    let rows: Vec<_> = (0..ROWS).collect();
    let rulings = ruling::reach(sampler, &mut machine, &rows, Threshold(0.1)).unwrap();
    (rulings, (sampler.clock)().as_secs())
}

fn worse(rulings: &[Ruling]) -> Vec<usize> {
    rulings.iter().filter(|r| r.verdict == Verdict::Worse).map(|r| r.row).collect()
}

#[test]
fn the_same_build_raises_no_alarm_however_noisy_the_machine() {
    for stalls in [0.1, 0.5, 1.0] {
        for seed in 0..RUNS {
            let (rulings, seconds) = gate(seed, stalls, |_, _| 1.0);
            assert!(rulings.len() == ROWS && worse(&rulings).is_empty(), "{stalls} {seed}");
            assert!(seconds < 60, "{seconds}");
        }
    }
}

#[test]
fn rows_that_are_all_at_the_threshold_seldom_raise_one() {
    let alarms = (0..RUNS).filter(|&seed| !worse(&gate(seed, 0.1, |_, _| 1.1).0).is_empty());
    assert!(alarms.count() <= 1);
}

#[test]
fn one_row_that_is_slower_by_a_fifth_is_caught_and_measured_again() {
    let mut caught = 0;
    for seed in 0..RUNS {
        let (rulings, _) = gate(seed, 0.1, |row, _| if row == SUSPECT { 1.2 } else { 1.0 });
        if !worse(&rulings).is_empty() {
            assert_eq!(worse(&rulings), [SUSPECT]);
            assert!(rulings[SUSPECT].measurements >= 2);
            caught += 1;
        }
    }
    assert!(caught >= 95, "{caught}");
}

#[test]
fn a_slowdown_that_does_not_come_again_is_no_alarm() {
    let passing = |row, seconds| if row == SUSPECT && seconds < 16.0 { 2.0 } else { 1.0 };
    let (rulings, _) = gate(0, 0.0, passing);
    assert_eq!((rulings[SUSPECT].verdict, rulings[SUSPECT].measurements), (Verdict::Same, 2));
}

#[test]
fn a_faster_build_is_better_at_once() {
    let (rulings, _) = gate(0, 0.0, |_, _| 0.5);
    assert!(rulings.iter().all(|r| r.verdict == Verdict::Better && r.measurements == 1));
    assert!(rulings.iter().all(|r| r.new < r.old));
}
