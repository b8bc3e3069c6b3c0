//! `ecbv bench`

mod gate;
mod grid;
mod peer;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use gate::GateFlags;
use grid::GridFlags;
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use peer::Launcher;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::changes::{Access, Changes};
use super::signals::{self, Ending};
use super::{Answer, Error, flags, output};
use crate::engine::bench::render::{self, Format};
use crate::engine::bench::{
    Bench, BenchError, Clock, Failure, Host, MAX_ROWS, Old, Plan, Preset, Results, Sampler,
};
use crate::engine::curve::CurveId;
use crate::engine::format::{names, printable};
use crate::engine::suite::Suite;
use crate::engine::verify::Input;

/// Time the algorithms on this machine, each in turns with a baseline
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ecbv bench --preset thesis:5.11 --curve P-256\n  \
    ecbv bench --algorithm s2-prime,sp-gcd --count 2..8 --plot speedup.svg\n  \
    ecbv bench --peer 'mine=./my-verifier {}' --format json > results.json\n  \
    ecbv bench --against old/ecbv --threshold 10%\n\n\
    Exit status with --against or --gate: 1 if a row is worse, and 2 if no row could be judged.")]
pub struct Args {
    /// quick, thesis[:TABLE], cheon-lee[:TABLE], struik[:FIGURE], ed25519 or schemes [default: quick, unless a grid is given]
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
    /// What to time [default: cpu for a speed-up of ecbv on one thread, and else wall]
    #[arg(long, conflicts_with = "from")]
    clock: Option<Clock>,
    /// Measure only the first N rows, to try out a long run
    #[arg(long, value_name = "N", conflicts_with = "from")]
    first: Option<NonZeroUsize>,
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
    #[arg(long, default_value_t)]
    format: Format,
    /// Has no effect: unsafe rows always run, and are marked
    #[arg(long = "unsafe", hide = true)]
    _allow_unsafe: bool,
    #[command(flatten, next_help_heading = "Grid")]
    grid: Option<GridFlags>,
    #[command(flatten, next_help_heading = "Gate")]
    gate: GateFlags,
}

impl Args {
    #[inline(never)]
    pub fn run(mut self) -> Result<Answer, Error> {
        if self.clock == Some(Clock::Cpu) && !Clock::HAS_CPU {
            return Err(Error::usage("this system has no --clock cpu", "use --clock wall"));
        }
        self.grid.as_ref().map(GridFlags::check_peers).transpose()?;
        match self.gate.old(self.grid.as_mut())? {
            Some(old) => self.race(&old),
            None => self.show().map(|()| Answer::Yes),
        }
    }

    fn race(&mut self, old: &Old) -> Result<Answer, Error> {
        let (format, plan) = (gate::report_format(self.format)?, self.plan(true)?);
        let threshold = self.gate.threshold();
        match self.with_bench(&plan, |bench| bench.gate(old, threshold))? {
            _ if signals::is_interrupted() => {
                Err(Error::usage("interrupted before any verdict", "run the gate again"))
            }
            Ok(comparison) => self.gate.report(&comparison, format),
            Err(failure) => Err(blame(&plan, failure)),
        }
    }

    fn show(&mut self) -> Result<(), Error> {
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

    /// Prints the rows that it has even if it fails.
    #[inline(never)]
    fn show_measured(&mut self) -> Result<Results, Error> {
        let is_preset = self.grid.is_none();
        let plan = self.plan(false)?;
        let (rows, failure) = self.with_bench(&plan, |mut bench| {
            if is_preset && plan.is_long() {
                let time = Duration::try_from_secs_f64(bench.forecast()).unwrap_or(Duration::MAX);
                let (rows, time) = (plan.cases.len(), HumanDuration(time));
                output::note(format_args!("ecbv: {rows} rows, which will take about {time}"));
            }
            bench.measure()
        })?;
        let ending = failure.map_or(Ok(()), |failure| Err(blame(&plan, failure)));
        let mut results = Results::new(Host::here(), self.seed, plan.tables);
        (results.rows, results.interrupted) = (rows, ending.is_err());
        if !results.rows.is_empty() || ending.is_ok() {
            output::print(render::results(&results, self.format).as_bytes())?;
        }
        ending?;
        if signals::is_interrupted() { Err(BenchError::Interrupted.into()) } else { Ok(results) }
    }

    /// Gives `work` the real clock, real processes and a progress bar.
    fn with_bench<T>(&self, plan: &Plan, work: impl FnOnce(Bench) -> T) -> Result<T, Error> {
        const STEPS: u64 = 10_000;

        let interrupted =
            signals::defer(&[SIGINT, SIGTERM], Ending::WithError).map_err(Error::Signals)?;
        self.try_plot(Changes::new([]))?;
        let style = ProgressStyle::with_template("{bar:30} {percent}%, {eta} left  {wide_msg}");
        let bar = ProgressBar::new(STEPS)
            .with_style(style.expect("a valid template"))
            .with_finish(ProgressFinish::AndClear);
        let progress = |row: usize, done: f64| {
            bar.set_message(printable(&plan.cases[row].name()).into_owned());
            bar.set_position((done * STEPS as f64) as u64);
        };
        let origin = Instant::now();
        let clock = || origin.elapsed();
        let sampler =
            Sampler { clock: &clock, budget: plan.time, interrupted, progress: &progress };
        let processes = &mut Launcher::default();
        Ok(work(Bench {
            cases: &plan.cases,
            seed: self.seed,
            clock: self.clock,
            sampler,
            processes,
        }))
    }

    /// A plot that cannot be saved should fail before the wait.
    fn try_plot(&self, mut changes: Changes) -> Result<(), Error> {
        self.plot.iter().try_for_each(|path| changes.stage(path, &[], Access::Usual))
    }

    fn plan(&mut self, is_race: bool) -> Result<Plan, Error> {
        let is_preset = self.grid.is_none();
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
        if is_race && is_preset {
            plan.skip_operations();
            plan.time = gate::TIME;
        }
        plan.cases.truncate(self.first.map_or(usize::MAX, NonZeroUsize::get));
        plan.time = self.time.unwrap_or(plan.time);
        for note in &plan.skipped {
            output::note(format_args!("ecbv: skipped {}", printable(note)));
        }
        match (&plan.cases[..], &plan.skipped[..]) {
            ([], []) if !is_race && !plan.tables.is_empty() => Ok(plan),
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

fn blame(plan: &Plan, Failure { row, error }: Failure) -> Error {
    match error {
        BenchError::Interrupted => error.into(),
        BenchError::Scratch(error) => error.into(),
        _ => Error::Row { name: plan.cases[row].name(), error },
    }
}
