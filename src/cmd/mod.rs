//! The command line: one file a subcommand.

mod agree;
mod audit;
mod bench;
mod changes;
mod choices;
mod cleanup;
mod compare;
mod completions;
mod copy;
mod error;
mod flags;
mod forge;
mod generate;
mod hint;
mod inputs;
mod keygen;
mod leftovers;
mod list;
mod man;
mod output;
mod progress;
mod pubkey;
mod recover;
mod resources;
mod sign;
mod signals;
mod streams;
mod suite;
mod usage;
mod verify;

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::{CommandFactory, Parser, Subcommand};
use error::Error;
pub use resources::ALLOCATOR;

use crate::engine::arch::cpu;

/// Batch verification of ECDSA and Ed25519 signatures
#[derive(Parser)]
#[command(
    name = "ecbv",
    bin_name = "ecbv",
    version,
    long_version = LONG_VERSION.as_str(),
    max_term_width = 100,
    after_help = "Exit status: 0 for yes (all valid), 1 for no, 2 if the input could not be judged.\n\n\
        Examples:\n  \
        ecbv verify --key pub.pem batch.jsonl\n  \
        ecbv verify --key pub.pem --sig release.sig release.tar.gz"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    Verify(Box<verify::Args>),
    Sign(sign::Args),
    Keygen(keygen::Args),
    Pubkey(pubkey::Args),
    Gen(generate::Args),
    Forge(forge::Args),
    Audit(audit::Args),
    Hint(hint::Args),
    Recover(recover::Args),
    Agree(agree::Args),
    Bench(Box<bench::Args>),
    Compare(compare::Args),
    List(list::Args),
    Completions(completions::Args),
    Man(man::Args),
}

static LONG_VERSION: LazyLock<String> =
    LazyLock::new(|| format!("{}\nkernels: {}", env!("CARGO_PKG_VERSION"), cpu::describe()));

/// What a command that ran to its end has found.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Yes = 0,
    No = 1,
}

/// Runs the command line of this process.
pub fn run() -> ExitCode {
    let outcome = match Cli::try_parse() {
        Ok(cli) => set_up(cli.threads).and_then(|()| cli.command.run()),
        Err(mistake) if mistake.use_stderr() => {
            usage::report_mistake(mistake);
            return ExitCode::from(2);
        }
        Err(help) => usage::print_help(&help).map(|()| Answer::Yes),
    };
    signals::end_if_caught();
    match outcome {
        Ok(answer) => ExitCode::from(answer as u8),
        Err(error) => {
            if !error.is_closed_pipe() {
                output::note(format_args!("ecbv: {error}"));
            }
            ExitCode::from(2)
        }
    }
}

fn set_up(threads: Option<NonZeroUsize>) -> Result<(), Error> {
    let setting = std::env::var_os(cpu::VARIABLE).unwrap_or_default();
    if !["", cpu::PORTABLE, cpu::AVX2].iter().any(|&known| setting == known) {
        let cause = format!("{} has an unknown value", cpu::VARIABLE);
        let remedy = format!("set it to `{}` or `{}`, or unset it", cpu::PORTABLE, cpu::AVX2);
        return Err(Error::usage(cause, remedy));
    }
    resources::start_threads(threads)
}

impl Command {
    fn run(self) -> Result<Answer, Error> {
        match self {
            Self::Verify(args) => args.run(),
            Self::Sign(args) => args.run().map(|()| Answer::Yes),
            Self::Keygen(args) => args.run().map(|()| Answer::Yes),
            Self::Pubkey(args) => args.run().map(|()| Answer::Yes),
            Self::Gen(args) => args.run().map(|()| Answer::Yes),
            Self::Forge(args) => args.run().map(|()| Answer::Yes),
            Self::Audit(args) => args.run(),
            Self::Hint(args) => args.run(),
            Self::Recover(args) => args.run(),
            Self::Agree(args) => args.run(),
            Self::Bench(args) => args.run(),
            Self::Compare(args) => args.run(),
            Self::List(args) => args.run().map(|()| Answer::Yes),
            Self::Completions(args) => args.run(Cli::command()).map(|()| Answer::Yes),
            Self::Man(args) => args.run(Cli::command()).map(|()| Answer::Yes),
        }
    }
}
