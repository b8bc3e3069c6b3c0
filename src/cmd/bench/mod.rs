//! `ecbv bench`

mod grid;
mod peer;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use grid::GridFlags;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use peer::Launcher;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::changes::{Access, Changes};
use super::signals::{self, Ending};
use super::{Error, flags, output};
use crate::engine::bench::render::{self, Format};
use crate::engine::bench::{Bench, BenchError, Host, MAX_ROWS, Plan, Preset, Results, Sampler};
use crate::engine::curve::CurveId;
use crate::engine::format::{names, printable};
use crate::engine::suite::Suite;
use crate::engine::verify::Input;

/// Time the algorithms on this machine, each in turns with a baseline
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ecbv bench --preset thesis:5.11 --curve P-256\n  \
    ecbv bench --algorithm s2-prime,sp-gcd --count 2..8 --plot speedup.svg\n  \
    ecbv bench --peer 'mine=./my-verifier {}' --format json > results.json")]
pub struct Args {
    /// quick, thesis, thesis:TABLE, cheon-lee, ed25519, struik or schemes [default: quick, unless a grid is given]
    #[arg(long, value_name = "P")]
    preset: Option<Preset>,
    /// The curves of a grid, or those to keep of a preset [default for a grid: P-256]
    #[arg(long, value_name = "C,...", value_delimiter = ',', value_parser = names::curve)]
    curve: Vec<CurveId>,
    /// The other schemes, in the same way; see `ecbv list schemes`
    #[arg(long, value_name = "S,...", value_delimiter = ',', value_parser = names::scheme)]
    scheme: Vec<Suite>,
    /// How many threads to verify on; a preset takes one number [default: 1]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    threads: Vec<NonZeroUsize>,
    /// Seconds for each row, though it takes at least seven rounds [default for a grid: 1]
    #[arg(long, value_name = "S", value_parser = flags::seconds)]
    time: Option<Duration>,
    /// The source of the inputs, and of the coefficients where operations are counted
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    /// Show saved results, and measure nothing
    #[arg(long, value_name = "SAVED.json", conflicts_with_all = ["preset", "curve", "scheme", "time", "seed", "threads"])]
    from: Option<PathBuf>,
    /// Also draw speed-up against batch size
    #[arg(long, value_name = "F.svg")]
    plot: Option<PathBuf>,
    /// The form of the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Has no effect: unsafe rows always run, and are marked
    #[arg(long = "unsafe", hide = true)]
    _allow_unsafe: bool,
    #[command(flatten, next_help_heading = "Grid")]
    grid: Option<GridFlags>,
}

impl Args {
    pub fn run(mut self) -> Result<(), Error> {
        let results = match self.from.as_ref().map(Input::from) {
            Some(saved) => self.show_saved(saved)?,
            None => self.show_measured()?,
        };
        let Some(path) = &self.plot else { return Ok(()) };
        let mut changes = Changes::new([]);
        changes.stage(path, render::plot(&results)?.as_bytes(), Access::Usual)?;
        changes.commit()
    }

    fn show_saved(&self, saved: Input) -> Result<Results, Error> {
        flags::check_inputs([&saved])?;
        self.try_plot(Changes::new([&saved]))?;
        let results = Results::read(&saved)?;
        output::print(render::results(&results, self.format).as_bytes())?;
        Ok(results)
    }

    /// Prints the finished rows even if it fails.
    fn show_measured(&mut self) -> Result<Results, Error> {
        let plan = self.plan()?;
        let interrupted =
            signals::defer(&[SIGINT, SIGTERM], Ending::WithError).map_err(Error::Signals)?;
        self.try_plot(Changes::new([]))?;
        let (results, ending) = measure(plan, self.seed, interrupted);
        if !results.rows.is_empty() || ending.is_ok() {
            output::print(render::results(&results, self.format).as_bytes())?;
        }
        ending?;
        if signals::is_interrupted() { Err(BenchError::Interrupted.into()) } else { Ok(results) }
    }

    /// A plot that cannot be saved should fail before the wait.
    fn try_plot(&self, mut changes: Changes) -> Result<(), Error> {
        self.plot.iter().try_for_each(|path| changes.stage(path, &[], Access::Usual))
    }

    fn plan(&mut self) -> Result<Plan, Error> {
        self.grid.as_ref().map(GridFlags::check_peers).transpose()?;
        let curves = self.curve.iter().copied().map(Suite::from);
        let suites: Vec<_> = curves.chain(self.scheme.iter().copied()).collect();
        let preset = self.preset.take().unwrap_or_default();
        let mut plan = match (self.grid.take(), &self.threads[..]) {
            (Some(grid), threads) => grid.plan(&suites, threads)?,
            (None, []) => preset.plan(&suites, NonZeroUsize::MIN)?,
            (None, &[threads]) => preset.plan(&suites, threads)?,
            (None, _) => {
                let hint = "give one, or span a grid with --algorithm or --count";
                return Err(Error::usage("a preset takes one number of --threads", hint));
            }
        };
        plan.time = self.time.unwrap_or(plan.time);
        for note in &plan.skipped {
            output::note(format_args!("ecbv: skipped {}", printable(note)));
        }
        match (&plan.cases[..], &plan.skipped[..]) {
            ([], []) if !self.scheme.is_empty() => {
                Err(Error::usage("the preset has no row in these schemes", "try --preset schemes"))
            }
            ([], []) => Err(Error::usage("the preset has no row on these curves", "drop --curve")),
            ([], _) => {
                Err(Error::usage("no combination is left to time", "see `ecbv list combinations`"))
            }
            (cases, _) if cases.len() > MAX_ROWS => {
                let cause = format!("the grid has more than {MAX_ROWS} rows");
                Err(Error::usage(cause, "split it into several runs"))
            }
            _ => Ok(plan),
        }
    }
}

/// All the rows, or those that are finished when a signal or an error comes, and that error.
fn measure(plan: Plan, seed: u64, interrupted: &AtomicBool) -> (Results, Result<(), Error>) {
    let origin = Instant::now();
    let sampler = Sampler { clock: &|| origin.elapsed(), budget: plan.time, interrupted };
    let mut bench = Bench { seed, sampler, processes: &mut Launcher::default() };

    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left  {wide_msg}");
    let progress = ProgressBar::new(plan.cases.len() as u64)
        .with_style(style.expect("a valid template"))
        .with_finish(ProgressFinish::AndClear);
    let mut results = Results::new(Host::here(), seed, plan.tables);
    let mut ending = Ok(());
    for case in &plan.cases {
        progress.set_message(printable(&case.name()).into_owned());
        match bench.measure(case) {
            Ok(row) => results.rows.push(row),
            Err(_) if signals::is_interrupted() => break,
            Err(BenchError::Scratch(error)) => {
                ending = Err(error.into());
                break;
            }
            Err(error) => {
                ending = Err(Error::Row { name: case.name(), error });
                break;
            }
        }
        progress.inc(1);
    }
    results.interrupted = results.rows.len() < plan.cases.len();
    (results, ending)
}
