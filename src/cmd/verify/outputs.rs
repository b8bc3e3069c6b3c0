//! Where the verdicts go: to the report, and under `--print` to the filter.

use std::io::{self, BufWriter, Write};

use super::OutputFlags;
use crate::cmd::output::{Stderr, Stdout};
use crate::engine::format::blocks::{Container, PassedOver};
use crate::engine::format::filter::{Filter, Printed};
use crate::engine::format::report::{Outcome, Report, ZoneTotals};
use crate::engine::verify::Sink;

const BUFFER: usize = 64 << 10;

pub struct Outputs {
    pub report: Report<BufWriter<Box<dyn Write + Send>>>,
    filter: Option<Filter<BufWriter<Stdout>>>,
}

impl Outputs {
    pub fn new(flags: &OutputFlags, printed: Printed) -> Self {
        let out: Box<dyn Write + Send> = match flags.print {
            _ if flags.quiet => Box::new(io::sink()),
            Some(_) => Box::new(Stderr),
            None => Box::new(Stdout),
        };
        let filter =
            |wanted| Filter::new(wanted, printed, BufWriter::with_capacity(BUFFER, Stdout));
        Self {
            report: Report::new(flags.format, BufWriter::with_capacity(BUFFER, out)),
            filter: flags.print.map(filter),
        }
    }
}

impl Sink for Outputs {
    fn start(&mut self, container: &Container) -> io::Result<()> {
        self.filter.as_mut().map_or(Ok(()), |filter| filter.start(container))
    }

    fn count_passed_over(&mut self, lines: PassedOver) {
        self.report.count_passed_over(lines);
    }

    fn take(&mut self, outcome: &Outcome) -> io::Result<()> {
        self.filter.as_mut().map_or(Ok(()), |filter| filter.add(outcome))?;
        self.report.add(outcome)
    }

    fn count_zone(&mut self, totals: ZoneTotals) {
        self.report.count_zone(totals);
    }

    fn flush(&mut self) -> io::Result<()> {
        self.filter.as_mut().map_or(Ok(()), Filter::flush)?;
        self.report.flush()
    }
}
