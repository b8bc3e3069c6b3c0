//! One verifier against another, both as whole processes on the same file.

use std::time::Duration;

use super::batches::Workloads;
use super::rng;
use crate::engine::bench::sampler::{Benchmark, Side};
use crate::engine::bench::{BenchError, Case, Clock, Peer};
use crate::engine::format::TemporaryError;

/// Runs commands on a batch file.
pub trait Processes: Send {
    /// The program of this process.
    fn own_program(&self) -> String;

    /// Makes these lines the batch.
    fn stage(&mut self, lines: &[u8]) -> Result<(), TemporaryError>;

    /// Of the last command, if it ran and no signal ended it.
    fn exit_code(&self) -> Option<i32>;

    /// Whether the command exits with 0 or with 1. Otherwise, what it did.
    fn accepts(&mut self, command: &[String]) -> Result<bool, String>;

    /// That of the last command, where the system tells it.
    fn cpu_time(&self) -> Option<Duration>;
}

pub struct Race<'a> {
    /// For each [`Side`].
    peers: [Peer; 2],
    processes: &'a mut dyn Processes,
    batches: Workloads,
    clock: Clock,
    batches_in_a_file: u64,
    rounds_on_a_file: u64,
    /// How many more rounds the staged file is for.
    rounds_left: u64,
    seed: u64,
    is_valid: bool,
    /// Who ran last, and whether they accepted.
    last: (Side, bool),
}

impl<'a> Race<'a> {
    pub fn new(case: &Case, peers: [Peer; 2], processes: &'a mut dyn Processes, seed: u64) -> Self {
        Self {
            peers,
            processes,
            batches: Workloads::new(case),
            clock: Clock::Wall,
            batches_in_a_file: 1,
            rounds_on_a_file: 1,
            rounds_left: 0,
            seed,
            is_valid: false,
            last: (Side::Subject, false),
        }
    }

    /// The baseline is `ecbv verify`, left to choose its own algorithm.
    pub fn with_ecbv(
        case: &Case,
        peer: &Peer,
        processes: &'a mut dyn Processes,
        seed: u64,
    ) -> Self {
        let command = case.verify_command(processes.own_program());
        Self::new(
            case,
            [peer.clone(), Peer { name: "ecbv verify".into(), command }],
            processes,
            seed,
        )
    }

    pub fn timed_by(self, clock: Clock) -> Self {
        Self { clock, ..self }
    }

    /// Puts several batches in each file, and uses a file for several rounds.
    pub fn with_files_of(self, batches_in_a_file: u64, rounds_on_a_file: u64) -> Self {
        Self { batches_in_a_file, rounds_on_a_file, ..self }
    }

    /// Fails unless this side rejects a batch with one invalid record, and accepts a valid one.
    pub fn try_out(&mut self, side: Side) -> Result<(), BenchError> {
        [1, 0].into_iter().try_for_each(|invalid| {
            self.stage(1, invalid, u64::MAX)?;
            self.run(side)?;
            self.check()
        })
    }

    fn stage(&mut self, batches: u64, invalid: u64, round: u64) -> Result<(), BenchError> {
        let rng = &mut rng(self.seed, round);
        let lines: Vec<_> = (0..batches).map(|_| self.batches.draw(invalid, rng).0).collect();
        self.is_valid = invalid == 0;
        self.processes.stage(&lines.concat()).map_err(BenchError::Scratch)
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
        self.batches_in_a_file * self.batches.count
    }

    fn prepare(&mut self, round: u64) -> Result<(), BenchError> {
        if self.rounds_left == 0 {
            self.stage(self.batches_in_a_file, self.batches.invalid, round)?;
            self.rounds_left = self.rounds_on_a_file;
        }
        self.rounds_left -= 1;
        Ok(())
    }

    fn run(&mut self, side: Side) -> Result<(), BenchError> {
        let Peer { name, command } = &self.peers[side as usize];
        let accepted = self.processes.accepts(command);
        let is_refusal = self.processes.exit_code() == Some(2);
        let no_verdict = |fault| BenchError::NoVerdict { name: name.clone(), fault, is_refusal };
        self.last = (side, accepted.map_err(no_verdict)?);
        Ok(())
    }

    fn own_time(&self) -> Option<Duration> {
        self.processes.cpu_time().filter(|_| self.clock == Clock::Cpu)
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
