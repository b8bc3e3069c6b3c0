//! `ecbv audit`

mod adapters;
mod capture;
mod exceptions;
mod pool;
mod process;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use adapters::Adapter;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pool::Pool;
use process::Program;

use super::changes::{Access, Changes};
use super::forge::{self, SetupFlags};
use super::signals::{self, Ending};
use super::suite::SuiteFlags;
use super::{Answer, Error, flags, output};
use crate::engine::audit::{
    Allowance, Audit, AuditError, Auditor, Depth, Outcome, QUICK_RECORDS, Report, ReportFormat,
};
use crate::engine::choice::Choice;
use crate::engine::forge::attacks::STALE_STATE;
use crate::engine::forge::spec::Spec;
use crate::engine::forge::{Forms, Signers};
use crate::engine::scheme::EddsaRules;

/// Run a verifier on forged batches, and report those that it gets wrong
#[derive(clap::Args)]
#[command(after_help = "The command must exit with 0 if all records are valid and with 1 if not. \
    Anything else is a crash, and so is an uncaught exception of Python, Java or Node.\n\n\
    Examples:\n  \
    ecbv audit --curve P-256 --hint recid -- ./my-verifier {}\n  \
    ecbv audit --adapter python > adapter.py    # then put your library in it\n  \
    ecbv audit --curve P-256 --quick --persistent -- python3 adapter.py\n  \
    ecbv audit --curve Ed25519 --rules any --persistent --verdicts --jobs 2 -- node adapter.mjs")]
#[command(mut_group("SuiteFlags", |group| group.arg("adapter")))]
pub struct Args {
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    setup: SetupFlags,
    /// Print a program that puts a library in this language under audit, and exit
    #[arg(long, value_name = "LANGUAGE", exclusive = true)]
    adapter: Option<Adapter>,
    /// Run only these attacks, in whatever form they need [default: all that suit the verifier]
    #[arg(long, value_name = "NAME[:K=V],...", value_delimiter = ',')]
    attack: Vec<String>,
    /// Which Ed25519 signatures it must accept
    #[arg(long, default_value = "rfc8032", value_parser = rules_parser())]
    rules: ClaimedRules,
    /// List these findings as allowed, and let them not change the exit status
    #[arg(long, value_name = "ATTACK[:KIND],...", value_delimiter = ',')]
    allow: Vec<Allowance>,
    /// Take a first look: at most 200 batches, of at most 17 records
    #[arg(long, conflicts_with_all = ["thorough", "trials"])]
    quick: bool,
    /// Send batches of up to 16,385 records, and enough of them to expose coefficients of 8 bits
    #[arg(long)]
    thorough: bool,
    /// Start the command once; it reads a batch's path a line, and answers each with 0, 1 or 2
    #[arg(long)]
    persistent: bool,
    /// The command also prints the indexes of the invalid records, from 0
    #[arg(long)]
    verdicts: bool,
    /// How many batches to have judged at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: u16,
    /// How many keys take turns to sign, or `all` for a key a record [default: both 1 and all]
    #[arg(long, value_name = "K|all")]
    signers: Option<Signers>,
    /// Batches for each attack, and at least one for each of its cases [default: enough for
    /// the attack's odds, and four for each case]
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
    #[arg(long, default_value_t)]
    format: ReportFormat,
    /// The verifier, run with no shell; `{}` is the batch's file, and without it the batch is on stdin
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// The rules that the verifier claims, or `None` for any.
#[derive(Clone, Copy)]
struct ClaimedRules(Option<EddsaRules>);

fn rules_parser() -> impl TypedValueParser<Value = ClaimedRules> {
    let named =
        EddsaRules::ALL.iter().map(|rules| PossibleValue::new(rules.name()).help(rules.summary()));
    let any = PossibleValue::new("any").help("Any policy, if it is the same alone and in a batch");
    PossibleValuesParser::new(named.chain([any])).map(|name| ClaimedRules(EddsaRules::named(&name)))
}

impl Args {
    #[inline(never)]
    pub fn run(self) -> Result<Answer, Error> {
        if let Some(adapter) = self.adapter {
            return output::print(adapter.source().as_bytes()).map(|()| Answer::Yes);
        }
        let program = Program {
            command: &self.command,
            timeout: self.timeout,
            is_persistent: self.persistent,
            gives_verdicts: self.verdicts,
        };
        let mut report = Report::new(self.suite.suite()?, self.setup.seed()?, self.allow.clone());
        report.is_quick = self.quick;
        let audited = self.audit(&program, &mut report);
        let is_interrupted = matches!(audited, Err(Error::Audit(AuditError::Interrupted)));
        // A CI system looks for its JUnit file whatever has happened.
        let always_reports = self.format == ReportFormat::Junit;
        if audited.is_err() && !is_interrupted && !always_reports {
            return audited.map(|()| Answer::No);
        }

        report.merge_causes();
        let mut changes = Changes::new([]);
        let staged = self.stage(&mut report, &program, &mut changes);
        let is_staged = staged.is_ok();
        let outcome = staged.and(audited);
        if is_staged || always_reports {
            report.error = outcome.as_ref().err().map(Error::to_string);
            output::print(report.render(self.format).as_bytes())?;
        }
        if is_staged {
            changes.commit()?;
        }
        outcome.map(|()| if report.findings().is_empty() { Answer::Yes } else { Answer::No })
    }

    /// Fills the report in as it goes, so that it has something to show after an error.
    fn audit(&self, program: &Program, report: &mut Report) -> Result<(), Error> {
        let audit = self.settings(report)?;
        let specs = self.select(&audit, report)?;
        forge::check_directory(&self.out_dir)?;
        if self.persistent && self.command.iter().any(|word| word == "{}") {
            let hint = "drop the `{}`: the command reads each batch's path from stdin";
            return Err(Error::usage("with --persistent, no file takes the place of `{}`", hint));
        }
        signals::defer(signals::FATAL, Ending::WithError).map_err(Error::Signals)?;
        let progress = progress_bar(specs.len());
        let mut pool = Pool::new(program, self.jobs.into(), &progress)?;
        let mut auditor = Auditor::start(audit, &mut pool)?;
        report.profile = Some(auditor.profile.clone());
        report.notes.extend(auditor.note_on_keys());
        if self.attack.is_empty() {
            report.notes.push(auditor.note_on_empty_batch()?);
        }
        report.notes.extend(auditor.plan(&specs)?);
        for spec in &specs {
            let (attack, start, mut findings) = (spec.attack.name, Instant::now(), Vec::new());
            progress.set_message(attack);
            let ran = auditor.run(spec, &mut findings);
            // An attack that was cut short has not passed.
            if ran.is_ok() || !findings.is_empty() {
                report.outcomes.push(Outcome { attack, time: start.elapsed(), findings });
            }
            ran?;
            progress.inc(1);
        }
        Ok(())
    }

    fn settings(&self, &Report { suite, seed, .. }: &Report) -> Result<Audit, Error> {
        let curve = suite.curve().ok_or_else(|| {
            let hint = format!("`ecbv forge --scheme {suite}` makes its forgeries one at a time");
            Error::usage(format!("{suite} cannot be audited"), hint)
        })?;
        let Self { rules: ClaimedRules(rules), signers, trials, max_count, .. } = *self;
        let depth = match (self.quick, self.thorough) {
            (true, _) => Depth::Quick,
            (_, true) => Depth::Thorough,
            _ => Depth::Usual,
        };
        let setup =
            self.setup.resolve(curve, rules.unwrap_or(EddsaRules::Zip215), Forms::default(), seed);
        let any_rules = rules.is_none();
        Ok(Audit { setup, any_rules, signers, trials, max_count, depth, takes_one_key: false })
    }

    /// The attacks to run. A named one that cannot run is an error before any has started.
    fn select(&self, audit: &Audit, report: &mut Report) -> Result<Vec<Spec>, Error> {
        if self.attack.is_empty() {
            let (mut attacks, skipped) = audit.catalogue();
            attacks.extend(self.persistent.then_some(&STALE_STATE));
            report.skipped = skipped;
            return Ok(attacks.into_iter().map(Spec::from).collect());
        }
        let read = |text: &String| {
            if text == STALE_STATE.name {
                let needs =
                    || Error::usage(format!("{text} needs one process"), "give --persistent");
                return self.persistent.then(|| Spec::from(&STALE_STATE)).ok_or_else(needs);
            }
            let spec = Spec::parse(text, audit.setup.curve)?;
            if self.quick && spec.parameters.places.iter().flatten().any(|&at| at >= QUICK_RECORDS)
            {
                let cause = format!("{text} needs more than {QUICK_RECORDS} records");
                return Err(Error::usage(cause, "choose earlier places, or drop --quick"));
            }
            audit.rehearse(&spec)?;
            Ok(spec)
        };
        self.attack.iter().map(read).collect()
    }

    /// Gets each finding's batch ready to be saved, and tells the finding where.
    fn stage(
        &self,
        report: &mut Report,
        program: &Program,
        changes: &mut Changes,
    ) -> Result<(), Error> {
        let (suite, seed, mut uses) = (report.suite, report.seed, BTreeMap::new());
        for finding in report.all_findings_mut() {
            let (attack, kind) = (finding.attack, finding.kind);
            // An attack may be named twice, with different parameters.
            let number =
                match *uses.entry((attack, kind)).and_modify(|uses| *uses += 1).or_insert(1) {
                    1 => String::new(),
                    number => format!("-{number}"),
                };
            let mut save = |role: &str, batch: &[u8]| -> Result<PathBuf, Error> {
                // The seed keeps a later audit from replacing the batch that an earlier report names.
                let name = format!("{suite}-{attack}-{kind}{number}-seed-{seed}{role}.jsonl");
                let path = self.out_dir.join(name);
                changes.make_directory(&self.out_dir)?;
                changes.stage(&path, batch, Access::Usual).map(|()| path)
            };
            let before = finding.before.as_ref().map(|batch| save("-before", batch)).transpose()?;
            let path = save("", &finding.batch)?;
            finding.replay = program.replay(before.as_deref(), &path);
            finding.file = path.display().to_string();
        }
        Ok(())
    }
}

/// Draws on stderr, and only if that is a terminal.
fn progress_bar(attacks: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} {wide_msg}");
    ProgressBar::new(attacks as u64)
        .with_style(style.expect("a valid template"))
        .with_finish(ProgressFinish::AndClear)
}
