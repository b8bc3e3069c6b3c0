//! `ecbv compare`

use std::path::PathBuf;

use super::{Answer, Error, flags, output};
use crate::engine::bench::render::{self, Markup};
use crate::engine::bench::{Comparison, Criteria, Metric, Outcome, Results, Threshold, Verdict};
use crate::engine::format::printable;
use crate::engine::verify::Input;

/// Judge one saved benchmark against another, as a gate for CI
#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 1 if a row is worse or missing, and 2 if no row could be judged.\n\n\
    Example:\n  ecbv compare main.json branch.json --threshold 10% --format markdown"
)]
pub struct Args {
    /// The results to compare with, from `ecbv bench --format json`
    old: PathBuf,
    /// The results to judge
    new: PathBuf,
    /// What to compare
    #[arg(long, default_value_t)]
    metric: Metric,
    /// The rise in cost to tolerate [default: 5%, and 0% for ops]
    #[arg(long, value_name = "P%")]
    threshold: Option<Threshold>,
    /// Fail on an inconclusive row too
    #[arg(long)]
    strict: bool,
    /// Widen the intervals to allow for the number of rows, as a gate on many rows should
    #[arg(long)]
    family_wise: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Markdown,
    Json,
}

impl Args {
    #[inline(never)]
    pub fn run(self) -> Result<Answer, Error> {
        let inputs = [&self.old, &self.new].map(Input::from);
        flags::check_inputs(&inputs)?;
        let (old, new) = (Results::read(&inputs[0])?, Results::read(&inputs[1])?);
        let Self { metric, threshold, strict, family_wise, format, .. } = self;
        let criteria = Criteria { metric, threshold, is_family_wise: family_wise };
        let advice = "measure with a longer --time, raise --threshold, or use --metric ops";
        report(&Comparison::new([&old, &new], criteria)?, format, strict, advice)
    }
}

/// Prints a comparison, and gives its answer. `advice` is what to do about inconclusive rows.
pub fn report(
    comparison: &Comparison,
    format: Format,
    strict: bool,
    advice: &str,
) -> Result<Answer, Error> {
    comparison.warnings.iter().for_each(|warning| output::warn(printable(warning)));
    let outcome = comparison.outcome(strict);
    let report = match format {
        Format::Table => render::comparison(comparison, outcome, Markup::Terminal),
        Format::Markdown => render::comparison(comparison, outcome, Markup::Markdown),
        Format::Json => render::json(comparison),
    };
    output::print(report.as_bytes())?;

    let (inconclusive, total) = (comparison.count(Verdict::Inconclusive), comparison.old_rows());
    if outcome == Outcome::Undecided {
        return Err(Error::usage("every row is inconclusive", advice));
    }
    if inconclusive > 0 {
        output::warn(format_args!("inconclusive rows: {inconclusive} of {total}; {advice}"));
    }
    Ok(if outcome == Outcome::Passed { Answer::Yes } else { Answer::No })
}
