//! The flags that turn a benchmark into a race between two builds.

use std::path::Path;
use std::time::Duration;

use super::grid::GridFlags;
use crate::cmd::{Answer, Error, compare};
use crate::engine::bench::render::Format;
use crate::engine::bench::{Comparison, Metric, Old, Threshold};

/// For each row of a preset. A grid has its own.
pub const TIME: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("race").conflicts_with_all(["from", "plot"])))]
pub struct GateFlags {
    /// Race this build against another ecbv, as whole processes, and judge it as `compare` does
    ///
    /// On each row both run `verify` on the same files, so start-up, parsing and hashing are timed too.
    #[arg(long, value_name = "OLD_ECBV", group = "race", conflicts_with = "peer")]
    against: Option<String>,
    /// Do the same for the two peers with these names
    #[arg(long, value_name = "OLD,NEW", group = "race", value_parser = two_names)]
    #[arg(conflicts_with_all = ["preset", "algorithm", "randomizer", "baseline"])]
    gate: Option<[String; 2]>,
    /// The rise in time to tolerate [default: 5%]
    #[arg(long, value_name = "P%", requires = "race")]
    threshold: Option<Threshold>,
    /// Fail on an inconclusive row too
    #[arg(long, requires = "race")]
    strict: bool,
}

fn two_names(text: &str) -> Result<[String; 2], &'static str> {
    match text.split_once(',') {
        Some((old, new)) if old != new => Ok([old.into(), new.into()]),
        _ => Err("expected the names of two peers, as in old,new"),
    }
}

impl GateFlags {
    /// What to race against, if anything. For `--gate`, the grid is left with the new peer alone.
    pub fn old(&self, grid: Option<&mut GridFlags>) -> Result<Option<Old>, Error> {
        match (&self.against, &self.gate, grid) {
            (Some(program), _, _) => Ok(Some(Old::Build(locate(program)))),
            (None, Some(names), Some(grid)) => Ok(Some(Old::Peer(grid.narrow_to_pair(names)?))),
            (None, Some(_), None) => {
                Err(Error::usage("--gate has no peers", "add --peer 'NAME=COMMAND {}' for each"))
            }
            (None, None, _) => Ok(None),
        }
    }

    pub fn threshold(&self) -> Threshold {
        self.threshold.unwrap_or(Threshold::usual(Metric::Time))
    }

    pub fn report(
        &self,
        comparison: &Comparison,
        format: compare::Format,
    ) -> Result<Answer, Error> {
        let advice = "measure with a longer --time or on a quieter machine, or raise --threshold";
        compare::report(comparison, format, self.strict, advice)
    }
}

/// A bare name is the file of that name here, if there is one, and else a program on the PATH.
fn locate(program: &str) -> String {
    let is_bare = !program.contains(std::path::is_separator);
    if is_bare && Path::new(program).is_file() { format!("./{program}") } else { program.into() }
}

pub fn report_format(format: Format) -> Result<compare::Format, Error> {
    match format {
        Format::Table => Ok(compare::Format::Table),
        Format::Markdown => Ok(compare::Format::Markdown),
        Format::Json => Ok(compare::Format::Json),
        Format::Csv | Format::Github | Format::Bencher => Err(Error::usage(
            "a race between two builds has no report in this --format",
            "use table, markdown or json",
        )),
    }
}
