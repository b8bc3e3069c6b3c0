//! `ecbv gen`

use super::flags::{self, StyleFlags};
use super::suite::SuiteFlags;
use super::{Error, output, resources};
use crate::engine::forge::{Generator, Signers, Workload};
use crate::engine::format::names;
use crate::engine::parallel;
use crate::engine::scheme::Hash;

/// The records that are made and printed together.
const CHUNK: u64 = 16_384;

/// Print a batch of signatures by throwaway keys, for tests and benchmarks
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ecbv gen --curve P-256 --count 1000 --corrupt 17 | ecbv verify\n  \
    ecbv gen --scheme bls --count 100 --signers 4 | ecbv verify")]
pub struct Args {
    #[command(flatten)]
    suite: SuiteFlags,
    /// How many records
    #[arg(long, value_name = "N")]
    count: u64,
    /// How many keys take turns to sign, or `all` for a key a record
    #[arg(long, value_name = "K|all", default_value = "1")]
    signers: Signers,
    /// Make the records with these indices invalid, counting from 0
    #[arg(long, value_name = "I,J,...", value_delimiter = ',')]
    corrupt: Vec<u64>,
    /// Print the same batch every time [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The hash of ECDSA, DSA or RSA [default: SHA-256, or a longer one on a larger curve]
    #[arg(long, value_parser = names::hash)]
    hash: Option<Hash>,
    /// Make only ECDSA signatures whose s is at most n/2
    #[arg(long)]
    low_s: bool,
    #[command(flatten)]
    style: StyleFlags,
}

impl Args {
    #[inline(never)]
    pub fn run(self) -> Result<(), Error> {
        let (suite, count, signers) = (self.suite.suite()?, self.count, self.signers);
        if let Some(index) = self.corrupt.iter().find(|&&index| index >= count) {
            let cause = format!("--corrupt {index} is past the last of {count} records");
            return Err(Error::usage(cause, "indices count from 0"));
        }
        let generator = Generator::new(Workload {
            suite,
            hash: flags::signing_hash(suite, self.hash)?,
            count,
            signers,
            style: self.style.style(),
            corrupt: self.corrupt.into_iter().collect(),
            seed: self.seed.map_or_else(getrandom::u64, Ok)?,
        })
        .with_low_s(self.low_s);
        parallel::relay_each(
            1 + resources::chunks_ahead(),
            (0..count).step_by(CHUNK as usize),
            |start| generator.lines(start..count.min(start.saturating_add(CHUNK))),
            |lines| output::print(&lines),
        )
    }
}
