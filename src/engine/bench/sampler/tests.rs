//! The sampler on a simulated machine, whose clock moves only when a benchmark moves it.

use std::sync::atomic::AtomicU64;

use super::Side::{Baseline, Subject};
use super::*;
use crate::engine::bench::statistics::Interval;

/// The nanoseconds that a run takes, given its side and the runs before it.
type Cost = fn(Side, u64) -> u64;

struct Simulation<'a> {
    now: &'a AtomicU64,
    cost: Cost,
    wrong_run: Option<usize>,
    round: u64,
    runs: Vec<(u64, Side)>,
}

impl Benchmark for Simulation<'_> {
    fn has_baseline(&self) -> bool {
        true
    }

    fn size(&self) -> u64 {
        10
    }

    fn prepare(&mut self, round: u64) -> Result<(), BenchError> {
        self.now.fetch_add(777, Relaxed);
        self.round = round;
        Ok(())
    }

    fn run(&mut self, side: Side) -> Result<(), BenchError> {
        self.now.fetch_add((self.cost)(side, self.runs.len() as u64), Relaxed);
        self.runs.push((self.round, side));
        Ok(())
    }

    fn check(&mut self) -> Result<(), BenchError> {
        self.now.fetch_add(333, Relaxed);
        if self.wrong_run == Some(self.runs.len()) { Err(BenchError::WrongResult) } else { Ok(()) }
    }
}

/// All its rows are the same benchmark.
impl Course for Simulation<'_> {
    fn set_up(&mut self, _: usize, visit: &mut Visit) -> Result<(), BenchError> {
        visit(self)
    }
}

#[derive(Default)]
struct Conditions {
    microseconds: u64,
    wrong_run: Option<usize>,
    interrupted: bool,
    /// After the one that is reported.
    other_rows: usize,
}

fn simulate(cost: Cost, conditions: Conditions) -> (Result<Timing, BenchError>, Vec<(u64, Side)>) {
    let Conditions { microseconds, wrong_run, interrupted, other_rows } = conditions;
    let now = &AtomicU64::new(0);
    let sampler = Sampler {
        clock: &|| Duration::from_nanos(now.load(Relaxed)),
        budget: Duration::from_micros(microseconds),
        interrupted: &AtomicBool::new(interrupted),
        progress: &|_, _| {},
    };
    let mut benchmark = Simulation { now, cost, wrong_run, round: 0, runs: Vec::new() };
    let mut rows: Vec<_> = (0..=other_rows).map(Rounds::of_row).collect();
    let outcome = sampler.sample(&mut benchmark, &mut rows, Confidence::USUAL);
    let timing = outcome.map(|()| rows[0].timing(Confidence::USUAL).unwrap());
    (timing.map_err(|failure| failure.error), benchmark.runs)
}

fn timing(cost: Cost, microseconds: u64) -> Timing {
    simulate(cost, Conditions { microseconds, ..Conditions::default() }).0.unwrap()
}

fn steady(side: Side, _: u64) -> u64 {
    if side == Subject { 1000 } else { 3000 }
}

#[test]
fn only_the_runs_are_on_the_clock() {
    let timing = timing(steady, 0);
    assert_eq!(timing.subject, Interval::exactly(100.0));
    assert_eq!(timing.baseline, Some(Interval::exactly(300.0)));
    assert_eq!(timing.speedup, Some(Interval::exactly(3.0)));
}

#[test]
fn the_sides_share_each_input_and_take_turns_to_go_first() {
    let (_, runs) = simulate(steady, Conditions::default());
    assert_eq!(runs[..4], [(0, Subject), (0, Baseline), (1, Baseline), (1, Subject)]);
    assert_eq!(runs[12..], [(6, Subject), (6, Baseline)]);
}

#[test]
fn a_cold_start_is_not_counted() {
    let cold = |side, run| steady(side, run) + if run == 0 { 1_000_000 } else { 0 };
    assert_eq!(timing(cold, 0).subject, Interval::exactly(100.0));
}

#[test]
fn the_budget_decides_the_rounds() {
    // A round takes 5,443 ns with its preparation and checks, and a tenth of them warm up.
    assert_eq!(timing(steady, 0).rounds, 6);
    assert_eq!(timing(steady, 5443).rounds, 900);
}

#[test]
fn a_machine_that_changes_speed_moves_the_time_but_not_the_speedup() {
    let timing = timing(|side, run| steady(side, run) * (1 + run / 25 % 2), 1000);
    assert!(timing.subject.high >= 2.0 * timing.subject.low, "{timing:?}");
    assert_eq!(timing.speedup, Some(Interval::exactly(3.0)));
}

#[test]
fn an_interval_covers_a_drift_that_comes_late_in_the_run() {
    // Of ten rows, the first would be over long before the machine changes.
    let drifting = |side, run| match (side, run) {
        (Subject, 2200..) => 1200,
        _ => steady(side, run),
    };
    let conditions = Conditions { microseconds: 1000, other_rows: 9, ..Conditions::default() };
    let Interval { low, high, .. } = simulate(drifting, conditions).0.unwrap().speedup.unwrap();
    assert_eq!((low, high), (2.5, 3.0));
}

#[test]
fn rows_that_outlast_their_time_still_take_turns() {
    let (_, runs) = simulate(steady, Conditions { other_rows: 1, ..Conditions::default() });
    let rounds: Vec<_> = runs.iter().step_by(2).map(|&(round, _)| round).collect();
    assert_eq!(rounds, [0, 1, 0, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6]);
}

#[test]
fn stalls_move_nothing() {
    let stalling = |side, run| steady(side, run) + if run % 11 == 0 { 50_000 } else { 0 };
    let timing = timing(stalling, 2000);
    assert_eq!(timing.subject, Interval::exactly(100.0));
    assert_eq!(timing.speedup, Some(Interval::exactly(3.0)));
}

#[test]
fn an_advantage_of_going_second_widens_the_interval_around_the_truth() {
    let warmed = |side, run| steady(side, run) * if run % 2 == 0 { 11 } else { 10 };
    let Interval { median, low, high } = timing(warmed, 2000).speedup.unwrap();
    assert!(low < 2.8 && (median - 3.0).abs() < 0.02 && high > 3.2, "{low} {median} {high}");
}

#[test]
fn every_run_is_checked() {
    for run in 1..=14 {
        let (result, runs) =
            simulate(steady, Conditions { wrong_run: Some(run), ..Conditions::default() });
        assert!(matches!(result, Err(BenchError::WrongResult)) && runs.len() == run);
    }
}

#[test]
fn an_interruption_ends_the_row_after_one_run() {
    let (result, runs) =
        simulate(steady, Conditions { interrupted: true, ..Conditions::default() });
    assert!(matches!(result, Err(BenchError::Interrupted)) && runs.len() == 1);
}
