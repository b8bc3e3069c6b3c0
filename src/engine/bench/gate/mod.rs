//! Races an old build against a new one, as whole processes, and judges each row.

mod ruling;

use ruling::Ruling;

use super::BenchError;
use super::benchmarks::Race;
use super::case::{Case, Peer, Task};
use super::clock::Clock;
use super::compare::{Comparison, Judged, Threshold, Verdict};
use super::measure::Bench;
use super::sampler::{Course, Failure, Side, Visit};

/// A file holds several small batches, so that starting the process is not most of its time.
const FEWEST_SIGNATURES: u64 = 128;
/// Signing a file takes longer than verifying it.
const ROUNDS_ON_A_FILE: u64 = 8;

/// What the rows are raced against.
pub enum Old {
    /// The program of another ecbv. The new build is this one, and the rows name algorithms.
    Build(String),
    /// The rows name the new peer.
    Peer(Peer),
}

impl Bench<'_> {
    /// A row that an old ecbv refuses is new, unless it refuses all.
    pub fn gate(self, old: &Old, threshold: Threshold) -> Result<Comparison, Failure> {
        let (cases, sampler) = (self.cases, self.sampler);
        let mut duel = Duel { bench: self, old };
        let (mut shared, mut refusals) = (Vec::new(), Vec::new());
        for row in 0..cases.len() {
            let mut race = duel.race(row);
            race.try_out(Side::Subject).map_err(|error| Failure { row, error })?;
            match (race.try_out(Side::Baseline), old) {
                (Ok(()), _) => shared.push(row),
                (Err(error @ BenchError::NoVerdict { is_refusal: true, .. }), Old::Build(_)) => {
                    refusals.push(Failure { row, error });
                }
                (Err(error), _) => return Err(Failure { row, error }),
            }
        }
        if shared.is_empty() && !refusals.is_empty() {
            return Err(refusals.swap_remove(0));
        }

        let rulings = ruling::reach(sampler, &mut duel, &shared, threshold)?;
        let mut rows: Vec<_> = rulings.iter().map(|r| judged(&cases[r.row], r)).collect();
        let mut warnings = Vec::new();
        for Failure { row, error } in refusals {
            let (name, error) = (cases[row].name(), error.to_string());
            warnings.push(format!("{name}: {}", error.lines().next().unwrap_or_default()));
            rows.push(Judged::alone(name, Verdict::New));
        }
        Ok(Comparison::of_race(threshold, rows, warnings))
    }
}

fn judged(case: &Case, ruling: &Ruling) -> Judged {
    Judged {
        old: Some(ruling.old),
        new: Some(ruling.new),
        cost_ratio: Some(ruling.cost_ratio),
        measurements: Some(ruling.measurements),
        ..Judged::alone(case.name(), ruling.verdict)
    }
}

/// The new build is the subject of each race, and the old one its baseline.
struct Duel<'a, 'b> {
    bench: Bench<'a>,
    old: &'b Old,
}

impl Duel<'_, '_> {
    fn race(&mut self, row: usize) -> Race<'_> {
        let case = &self.bench.cases[row];
        let build =
            |name: &str, program| Peer { name: name.into(), command: case.verify_command(program) };
        let new = match &case.task {
            Task::Peer(peer) => peer.clone(),
            _ => build("this build", self.bench.processes.own_program()),
        };
        let old = match self.old {
            Old::Peer(peer) => peer.clone(),
            Old::Build(program) => build("the old build", program.clone()),
        };
        // Work on several threads, or in a verifier that we do not know, may well wait by design.
        let never_waits = matches!(self.old, Old::Build(_)) && case.threads.get() == 1;
        let clock = self.bench.clock.unwrap_or(Clock::usual(never_waits));
        let batches = if case.is_one_test() { FEWEST_SIGNATURES.div_ceil(case.count) } else { 1 };
        Race::new(case, [new, old], &mut *self.bench.processes, self.bench.seed)
            .timed_by(clock)
            .with_files_of(batches, ROUNDS_ON_A_FILE)
    }
}

impl Course for Duel<'_, '_> {
    fn set_up(&mut self, row: usize, visit: &mut Visit) -> Result<(), BenchError> {
        visit(&mut self.race(row))
    }
}

#[cfg(test)]
mod tests;
