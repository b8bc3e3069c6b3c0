//! Benchmarks: what to time, how to time it, and what to make of the results.
//!
//! A [`Grid`] or a [`Preset`] gives a [`Plan`] of cases. A [`Bench`] measures each into a row of
//! [`Results`], which are plain data: they can be saved, rendered and compared later. Or it races
//! each against an [`Old`] build, and gives the [`Comparison`] at once.

mod benchmarks;
mod case;
mod clock;
mod compare;
mod forecast;
mod gate;
mod grid;
mod groups;
mod limits;
mod measure;
mod presets;
pub mod render;
mod results;
mod row;
mod sampler;
mod statistics;
mod table;

pub use benchmarks::Processes;
pub use case::{Case, Invalid, Method, Peer, Spelled, Task};
pub use clock::Clock;
pub use compare::{CompareError, Comparison, Criteria, Metric, Outcome, Threshold, Verdict};
pub use gate::Old;
pub use grid::{Counts, Grid, Plan};
pub use limits::MAX_ROWS;
pub use measure::Bench;
pub use presets::Preset;
pub use results::{Host, Results};
pub use sampler::{Failure, Sampler};

use super::batch::{SettingsError, VerifierError};
use super::format::{TemporaryError, printable};

#[derive(Debug, thiserror::Error)]
pub enum BenchError {
    #[error("interrupted; the rows that were measured so far are in the output")]
    Interrupted,
    #[error(
        "a timed run gave a wrong result\n\
         hint: this is a bug in ecbv; please report it with the command line"
    )]
    WrongResult,
    #[error("{} {fault}\nhint: {hint}", printable(name))]
    Peer { name: String, fault: String, hint: &'static str },
    #[error(
        "{} {fault}\n\
         hint: a verifier runs with no shell, and exits with 0 if all records are valid, or else 1",
        printable(name)
    )]
    NoVerdict { name: String, fault: String, is_refusal: bool },
    #[error(transparent)]
    Scratch(#[from] TemporaryError),
    #[error("cannot start the threads: {0}\nhint: lower --threads")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Verifier(#[from] VerifierError),
}
