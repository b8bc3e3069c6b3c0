//! `ecbv verify`

mod task;
mod unjudged;

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use task::{Task, TaskFlags};
use unjudged::Unjudged;

use super::progress::Progress;
use super::{Answer, Error, flags, output};
use crate::engine::arch::{cpu, ops};
use crate::engine::batch::{Algorithm, AlgorithmSpec, Hazard, RandomizerSpec, Settings, Verifier};
use crate::engine::curve::CurveId;
use crate::engine::format::names;
use crate::engine::format::report::{Ending, Outcome, Report, ReportFormat};
use crate::engine::mul::Msm;
use crate::engine::other_schemes::OtherScheme;
use crate::engine::scheme::{EddsaRules, Hash, Rules, SignatureFormat};
use crate::engine::suite::Suite;
use crate::engine::verify::{Input, Policy, Trust};

/// Verify batches of signatures, detached signatures or JWTs
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ecbv verify batch.jsonl --key trusted/\n  \
    ecbv verify --key pub.pem --sig release.sig release.tar.gz\n  \
    ecbv verify --key pub.pem --detached *.tar.gz\n  \
    ecbv verify --key allowed_signers --namespace file --detached *.tar.gz\n  \
    ecbv verify --key jwks.json --jwt tokens.txt")]
pub struct Args {
    /// Batches in JSON Lines or JSON, tokens, or the messages of detached signatures [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Trust only the keys in this file or directory (PEM, DER, X.509, OpenSSH, JWK, minisign, hex); repeats
    #[arg(long, value_name = "PUB")]
    key: Vec<PathBuf>,
    #[command(flatten)]
    task: TaskFlags,
    /// The curve of records that name none, and of keys in hex
    #[arg(long, value_parser = names::curve)]
    curve: Option<CurveId>,
    /// The same for another scheme; see `ecbv list schemes`
    #[arg(long, value_parser = names::scheme, conflicts_with = "curve")]
    scheme: Option<OtherScheme>,
    /// The hash of ECDSA, DSA and RSA records; one that names another is invalid
    #[arg(long, value_parser = names::hash)]
    hash: Option<Hash>,
    /// Accept `digest` records even with --key
    #[arg(long)]
    allow_digest: bool,
    /// Accept an input with no records
    #[arg(long)]
    allow_empty: bool,
    #[command(flatten, next_help_heading = "Rules")]
    rules: RuleFlags,
    #[command(flatten, next_help_heading = "Method")]
    method: MethodFlags,
    #[command(flatten, next_help_heading = "Output")]
    output: OutputFlags,
}

#[derive(clap::Args)]
struct RuleFlags {
    /// Which Ed25519 signatures are valid
    #[arg(long, value_enum, default_value_t)]
    rules: EddsaRules,
    /// Accept ECDSA signatures in this format only
    #[arg(long, value_name = "FORMAT", value_enum)]
    sig_format: Option<SignatureFormat>,
    /// Make an ECDSA record invalid if its hint is missing or false
    #[arg(long, conflicts_with_all = ["sig", "detached"])]
    strict_hints: bool,
    /// Take a missing hint as one whose y bit is 0, as after `ecbv hint --as even`
    #[arg(long)]
    assume_even: bool,
}

#[derive(clap::Args)]
struct MethodFlags {
    /// How to verify; see `ecbv list algorithms`. Every safe choice gives the same verdicts
    #[arg(long, value_name = "NAME[:K=V]", default_value = "auto")]
    algorithm: AlgorithmSpec,
    /// The coefficients of a batch test; see `ecbv list randomizers`
    #[arg(long, value_name = "NAME[:K=V]", default_value = "auto")]
    randomizer: RandomizerSpec,
    /// Accept an invalid record with probability at most 2^-N [default: 128]
    #[arg(long, value_name = "N")]
    bits: Option<usize>,
    /// Test each curve's records in batches of this size
    #[arg(long, value_name = "T")]
    batch_size: Option<NonZeroUsize>,
    /// How to compute a sum of many multiples
    #[arg(long, value_enum, default_value_t)]
    msm: Msm,
    /// Draw the coefficients from this seed; needs --unsafe
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Let a batch test take an R that is no point of order n; needs --unsafe
    #[arg(long)]
    no_sanity_check: bool,
    /// Allow settings that can accept an invalid record
    #[arg(long = "unsafe")]
    allow_unsafe: bool,
}

#[derive(clap::Args)]
struct OutputFlags {
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
    /// Print no report; answer with the exit status alone
    #[arg(short, long)]
    quiet: bool,
    /// Try the usual mistakes on each invalid record; automatic for one detached signature
    #[arg(long)]
    explain: bool,
    /// Say on stderr how the records were verified
    #[arg(short, long)]
    verbose: bool,
    /// Report the field and point operations; slow, and on one thread
    #[arg(long)]
    count_ops: bool,
}

impl Args {
    pub fn run(self) -> Result<Answer, Error> {
        let keys: Vec<_> = self.key.iter().map(Input::from).collect();
        let task = self.task.task(&self.files, &keys, self.output.explain)?;
        let Self { hash, allow_digest, .. } = self;
        let suite = Suite::either(self.curve, self.scheme);
        let explain = !self.output.quiet && (self.output.explain || task.explains_unasked());
        let policy =
            Policy { suite, hash, trust: Trust::load(&keys, suite)?, allow_digest, explain };
        for warning in policy.trust.iter().flat_map(Trust::warnings) {
            output::note(format_args!("ecbv: warning: {warning}"));
        }
        task.check_curve(&policy)?;
        let mut verifier = Verifier::new(self.settings(&task, &policy)?)?;
        verifier.settings().hazard().iter().for_each(warn);

        let out: Box<dyn Write + Send> = match self.output.quiet {
            true => Box::new(io::sink()),
            false => Box::new(output::Stdout),
        };
        let mut report = Report::new(self.output.format, BufWriter::with_capacity(64 << 10, out));
        let progress = (!self.output.quiet).then(|| Progress::start(task.inputs()));
        let mut unjudged = Unjudged::default();
        // JSON Lines keep a line for every record, so that each stays at its index.
        let has_every_record = self.output.format == ReportFormat::Jsonl;
        let mut sink = |outcomes: &mut dyn Iterator<Item = Outcome>| {
            for outcome in outcomes {
                if !unjudged.note(&outcome) || has_every_record {
                    report.add(&outcome)?;
                }
            }
            report.flush()
        };
        let mut work = || task.run(&policy, &mut verifier, &mut sink);
        let (result, ops) = match self.output.count_ops {
            true => ops::measure(work).map(|(result, counts)| (result, Some(counts)))?,
            false => (work(), None),
        };
        drop(progress);
        verifier.summary().hazards.iter().for_each(warn);
        result?;
        unjudged.check()?;
        flags::some_records(report.total(), self.allow_empty)?;

        let summary = verifier.summary();
        let ending = Ending { summary, signers_checked: policy.trust.is_some(), ops };
        report.finish(&ending).map_err(Error::Output)?;
        let is_reported = !self.output.quiet && self.output.format != ReportFormat::Jsonl;
        if let Some(ops) = ops.filter(|_| !is_reported) {
            output::note(format_args!("operations: {}", serde_json::json!(ops)));
        }
        if self.output.verbose {
            let (threads, kernels) = (rayon::current_num_threads(), cpu::describe());
            output::note(format_args!("threads: {threads}; kernels: {kernels}"));
            for (algorithm, records) in &summary.algorithms {
                output::note(format_args!("{algorithm}: {records} records"));
            }
            for (suite, step) in verifier.plan() {
                output::note(format_args!("plan for {suite}: {step}"));
            }
        }
        Ok(if report.all_valid() { Answer::Yes } else { Answer::No })
    }

    fn settings(&self, task: &Task, policy: &Policy) -> Result<Settings, Error> {
        let MethodFlags { randomizer, bits, batch_size, msm, seed, allow_unsafe, .. } = self.method;
        let AlgorithmSpec { kind: mut algorithm, reconstruct } = self.method.algorithm;
        // A file is tried under every key. Most tries fail, and each would be a chance to slip through.
        let keys = policy.trust.as_ref().map_or(0, |trust| task.most_keys(trust));
        if keys > 1 && !algorithm.is_exact() {
            if algorithm != Algorithm::Auto || randomizer != RandomizerSpec::default() {
                let what = if matches!(task, Task::Tokens { .. }) {
                    "tokens"
                } else {
                    "detached signatures"
                };
                let cause = format!("{what} under several keys need an exact algorithm");
                return Err(Error::usage(
                    cause,
                    "drop --algorithm and --randomizer, or give one --key",
                ));
            }
            let mut trusted = policy.trust.iter().flat_map(Trust::keys);
            let has_lockstep = trusted.all(|&(suite, _)| Algorithm::Lockstep.runs_on(suite));
            algorithm = if has_lockstep { Algorithm::Lockstep } else { Algorithm::Single };
        }
        let RuleFlags { rules: eddsa, sig_format: signature_format, strict_hints, assume_even } =
            self.rules;
        let signature_format = signature_format.or(task.is_raw().then_some(SignatureFormat::Raw));
        let skip_sanity_check = self.method.no_sanity_check;
        let rules = Rules { eddsa, signature_format, strict_hints, assume_even, skip_sanity_check };
        Ok(Settings {
            algorithm,
            reconstruct,
            randomizer,
            bits,
            batch_size,
            msm,
            seed,
            rules,
            allow_unsafe,
        })
    }
}

fn warn(hazard: &Hazard) {
    output::note(format_args!("ecbv: warning: an invalid record may be accepted: {hazard}"));
}
