//! `ecbv audit`

mod process;

use std::ffi::OsString;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use process::Runner;

use super::changes::{Access, Changes};
use super::forge::SetupFlags;
use super::signals::{self, Ending};
use super::suite::SuiteFlags;
use super::{Answer, Error, flags, output};
use crate::engine::audit::{Audit, Finding, Report, ReportFormat, Skipped};
use crate::engine::forge::spec::Spec;
use crate::engine::forge::{Forms, Parameters, Signers};
use crate::engine::format::printable;

/// Run a verifier on forged batches, and report those that it gets wrong
#[derive(clap::Args)]
#[command(after_help = "The command must exit with 0 if all records are valid and with 1 if not. \
    Anything else is a crash.\n\n\
    Examples:\n  \
    ecbv audit --curve P-256 --hint recid -- ./my-verifier {}\n  \
    ecbv audit --curve Ed25519 --rules zip215 --format junit -- python3 adapter.py")]
pub struct Args {
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    setup: SetupFlags,
    /// Run only these attacks, in whatever form they need [default: all that suit the verifier]
    #[arg(long, value_name = "NAME[:K=V],...", value_delimiter = ',')]
    attack: Vec<String>,
    /// Other forms of ECDSA record that the verifier reads
    #[arg(long, value_name = "FORM,...", value_enum, value_delimiter = ',')]
    reads: Vec<Form>,
    /// How many keys take turns to sign, or `all` for a key a record [default: both 1 and all]
    #[arg(long, value_name = "K|all")]
    signers: Option<Signers>,
    /// Batches for each attack, and at least one for each of its cases [default: enough for
    /// the attack's odds, and two for each case]
    #[arg(long, value_name = "N")]
    trials: Option<NonZeroU32>,
    /// Pad no batch past this many records, for a verifier with a limit
    #[arg(long, value_name = "N")]
    max_count: Option<NonZeroUsize>,
    /// Kill the command and its children after this many seconds on one batch
    #[arg(long, value_name = "S", default_value = "10", value_parser = flags::seconds)]
    timeout: Duration,
    /// Where to save the batch that shows each finding
    #[arg(long, value_name = "DIR", default_value = "ecbv-findings")]
    out_dir: PathBuf,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
    /// The verifier, run with no shell; `{}` is the batch's file, and without it the batch is on stdin
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Form {
    /// `digest` in place of `msg`, with any hash
    Digest,
    /// Compressed keys
    Compressed,
}

impl Args {
    pub fn run(self) -> Result<Answer, Error> {
        let [digest, compressed] =
            [Form::Digest, Form::Compressed].map(|f| self.reads.contains(&f));
        let suite = self.suite.suite()?;
        let curve = suite.curve().ok_or_else(|| {
            let hint = format!("`ecbv forge --scheme {suite}` makes its forgeries one at a time");
            Error::usage(format!("{suite} cannot be audited"), hint)
        })?;
        let setup = self.setup.resolve(curve, Forms { digest, compressed })?;
        let audit =
            Audit { setup, signers: self.signers, trials: self.trials, max_count: self.max_count };
        let (specs, skipped) = self.select(&audit)?;

        if self.out_dir.ancestors().any(|path| path.exists() && !path.is_dir()) {
            let cause = format!("--out-dir {} is not a directory", self.out_dir.display());
            return Err(Error::usage(printable(&cause), "name a directory, or one to be made"));
        }
        signals::defer(signals::FATAL, Ending::WithError).map_err(Error::Signals)?;
        let mut changes = Changes::new([]);
        let runner = Runner::new(&self.command, self.timeout)?;
        let progress = progress_bar(specs.len());
        let subject = &mut |batch: &[u8]| {
            progress.tick();
            runner.run(batch)
        };
        audit.check_basics(subject)?;

        let (curve, seed) = (setup.curve.label(), setup.seed);
        let mut report = Report { curve, seed, passed: Vec::new(), skipped, findings: Vec::new() };
        for Spec { attack, parameters } in &specs {
            progress.set_message(attack.name);
            let findings = audit.run(attack, parameters, subject)?;
            if findings.is_empty() {
                report.passed.push(attack.name);
            }
            for mut finding in findings {
                let path = self.path_of(&finding, &report);
                changes.make_directory(&self.out_dir)?;
                changes.stage(&path, &finding.batch, Access::Usual)?;
                (finding.file, finding.replay) = (path.display().to_string(), runner.replay(&path));
                report.findings.push(finding);
            }
            progress.inc(1);
        }
        drop(progress);
        output::print(report.render(self.format).as_bytes())?;
        changes.commit()?;
        Ok(if report.findings.is_empty() { Answer::Yes } else { Answer::No })
    }

    /// The attacks to run. A named one that cannot run is an error before any has started.
    fn select(&self, audit: &Audit) -> Result<(Vec<Spec>, Vec<Skipped>), Error> {
        if self.attack.is_empty() {
            let (attacks, skipped) = audit.catalogue();
            let plain = |attack| Spec { attack, parameters: Parameters::default() };
            return Ok((attacks.into_iter().map(plain).collect(), skipped));
        }
        let read = |text: &String| {
            let spec = Spec::parse(text, audit.setup.curve)?;
            audit.rehearse(spec.attack, &spec.parameters)?;
            Ok(spec)
        };
        Ok((self.attack.iter().map(read).collect::<Result<_, Error>>()?, Vec::new()))
    }

    /// Where the finding's batch is saved.
    fn path_of(&self, finding: &Finding, report: &Report) -> PathBuf {
        let Finding { attack, kind, .. } = *finding;
        // An attack may be named twice, with different parameters.
        let suffix =
            match report.findings.iter().filter(|f| (f.attack, f.kind) == (attack, kind)).count() {
                0 => String::new(),
                earlier => format!("-{}", earlier + 1),
            };
        // The seed keeps a later audit from replacing the batch that an earlier report names.
        let Report { curve, seed, .. } = report;
        let name = format!("{curve}-{attack}-{}{suffix}-seed-{seed}.jsonl", <&str>::from(kind));
        self.out_dir.join(name)
    }
}

/// Draws on stderr, and only if that is a terminal.
fn progress_bar(attacks: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} {wide_msg}");
    ProgressBar::new(attacks as u64)
        .with_style(style.expect("a valid template"))
        .with_finish(ProgressFinish::AndClear)
}
