//! An outside verifier against `ecbv verify`, both as whole processes on the same file.

use super::batches::Workloads;
use super::rng;
use crate::engine::bench::case::spell;
use crate::engine::bench::sampler::{Benchmark, Side};
use crate::engine::bench::{BenchError, Case, Peer};
use crate::engine::format::TemporaryError;

/// Runs commands on a batch file.
pub trait Processes: Send {
    /// The program of this process.
    fn own_program(&self) -> String;

    /// Makes these lines the batch.
    fn stage(&mut self, lines: &[u8]) -> Result<(), TemporaryError>;

    /// Whether the command exits with 0 or with 1. Otherwise, what it did.
    fn accepts(&mut self, command: &[String]) -> Result<bool, String>;
}

pub struct Race<'a> {
    /// For each [`Side`].
    peers: [Peer; 2],
    processes: &'a mut dyn Processes,
    batches: Workloads,
    seed: u64,
    is_valid: bool,
    /// Who ran last, and whether they accepted.
    last: (Side, bool),
}

impl<'a> Race<'a> {
    /// Fails unless the peer rejects a batch with one invalid record, and accepts a valid one.
    pub fn new(
        case: &Case,
        peer: &Peer,
        processes: &'a mut dyn Processes,
        seed: u64,
    ) -> Result<Self, BenchError> {
        let mut command = vec![processes.own_program(), "verify".into(), "--quiet".into()];
        command.push(format!("--threads={}", case.threads));
        command.extend(case.tuning.rules.map(|rules| format!("--rules={}", spell(rules))));
        command.extend(case.tuning.strict_hints.then(|| "--strict-hints".into()));
        command.push("{}".into());

        let peers = [peer.clone(), Peer { name: "ecbv verify".into(), command }];
        let (batches, last) = (Workloads::new(case), (Side::Subject, false));
        let mut race = Self { peers, processes, batches, seed, is_valid: false, last };
        for invalid in [1, 0] {
            race.stage(invalid, u64::MAX)?;
            race.run(Side::Subject)?;
            race.check()?;
        }
        Ok(race)
    }

    fn stage(&mut self, invalid: u64, round: u64) -> Result<(), BenchError> {
        let (lines, _) = self.batches.draw(invalid, &mut rng(self.seed, round));
        self.is_valid = invalid == 0;
        self.processes.stage(&lines).map_err(BenchError::Scratch)
    }

    fn blame(&self, side: Side, fault: impl Into<String>, hint: &'static str) -> BenchError {
        let name = self.peers[side as usize].name.clone();
        BenchError::Peer { name, fault: fault.into(), hint }
    }
}

impl Benchmark for Race<'_> {
    fn has_baseline(&self) -> bool {
        true
    }

    fn size(&self) -> u64 {
        self.batches.count
    }

    fn prepare(&mut self, round: u64) -> Result<(), BenchError> {
        self.stage(self.batches.invalid, round)
    }

    fn run(&mut self, side: Side) -> Result<(), BenchError> {
        let hint =
            "a peer runs with no shell, and exits with 0 if all records are valid, or else 1";
        let accepted = self.processes.accepts(&self.peers[side as usize].command);
        self.last = (side, accepted.map_err(|fault| self.blame(side, fault, hint))?);
        Ok(())
    }

    fn check(&mut self) -> Result<(), BenchError> {
        match self.last {
            (side, true) if !self.is_valid => Err(self.blame(
                side,
                "accepted a batch with an invalid record",
                "it must exit with 1 on such a batch; `ecbv audit` looks further",
            )),
            (side, false) if self.is_valid => Err(self.blame(
                side,
                "rejected a valid batch",
                "try it on the output of `ecbv gen`, with the same --curve, --hint and --sig-format",
            )),
            _ => Ok(()),
        }
    }
}
