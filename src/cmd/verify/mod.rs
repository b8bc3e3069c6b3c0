//! `ecbv verify`

mod mode;
mod outputs;
mod task;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::Resettable;
use mode::{GivenFlags, Kind, Mode};
use outputs::Outputs;
use task::{Task, TaskFlags};

use super::flags::ContextFlag;
use super::inputs::{FileList, RecordFlags};
use super::progress::Progress;
use super::{Answer, Error, flags, output, resources, suite};
use crate::engine::admission::{Judge, Policy, Trust, When};
use crate::engine::arch::{cpu, ops};
use crate::engine::batch::{AlgorithmSpec, Hazard, RandomizerSpec, Settings, Verifier};
use crate::engine::curve::{CurveId, Variant};
use crate::engine::format::filter::{Printed, Wanted};
use crate::engine::format::names;
use crate::engine::format::report::{Ending, ReportFormat};
use crate::engine::mul::Msm;
use crate::engine::scheme::{EddsaRules, Hash, Reason, Rules, SignatureFormat};
use crate::engine::suite::Suite;
use crate::engine::verify::{Flow, Input};

const INTRODUCTION: &str = r#"Verify batches of signatures, detached signatures, JWTs, Nostr events or DNSSEC zones

A batch has one record for each signature: a line of JSON, or a row of a CSV table whose header has
the same names. `pub` and `sig` are in hex, and `text` is what was signed:

  {"curve":"P-256","pub":"04c1…","text":"valve 3 open","sig":"3045…"}

Exit status: 0 if all are valid, 1 if one is not, 2 if the input could not be judged.

Examples:
  ecbv verify --key pub.pem batch.jsonl
  ecbv verify --key keys/ --field kid=device --field text=payload --field sig=sig:base64 rows.csv
  ecbv verify --key pub.pem --message '{device}|{time}|{value}' --print all rows.csv.gz
  tail -f signed.log | ecbv verify --key keys/ --input-format json --keep-going --print valid"#;

const FURTHER_EXAMPLES: &str = "Other inputs:
  ecbv verify --key pub.pem --sig release.sig release.tar.gz
  ecbv verify --key pub.pem --detached dist/
  ecbv verify --key allowed_signers --namespace file --detached *.tar.gz
  ecbv verify --key jwks.json --jwt tokens.txt
  ecbv verify --nostr --keep-going --print valid events.jsonl
  ecbv verify --zone --key example.ds example.signed

Terms:
  exact       An algorithm that checks each signature's own equation
  batch test  One check of many signatures, each weighted by a random coefficient
  soundness   N bits: a batch test passes a bad signature with probability at most 2^-N
  R           The curve point that a signer makes for each signature; ECDSA sends only part of it
  hint        The rest of R, in a record's `recid` or `R`; it makes batch tests faster
  digest      A message's hash, given in place of the message
  JWT, JWS    A JSON Web Token, and the signed form that it comes in";

/// Verify batches of signatures, detached signatures, JWTs, Nostr events or DNSSEC zones
#[derive(clap::Args)]
#[command(long_about = INTRODUCTION, after_help = FURTHER_EXAMPLES)]
#[command(mut_arg("unsafe", |flag| flag.help_heading("Tuning")))]
// Here --null also ends the names that --print gives, so `check_flags` decides.
#[command(mut_arg("null", |flag| flag.requires(Resettable::Reset)))]
pub struct Args {
    // This comes first, since reading the other flags uses them up.
    #[command(flatten)]
    given: GivenFlags,
    /// Batches (JSON, CSV, TSV), tokens, events or zones, plain or packed (gzip, zstd, xz); or the messages of detached signatures [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Trust only the keys in this file or directory (PEM, DER, X.509, OpenSSH, JWK, minisign, CSV, hex); repeats
    #[arg(long, value_name = "PUB")]
    key: Vec<PathBuf>,
    /// The curve of records that name none, and of keys in hex
    #[arg(long, value_parser = names::curve)]
    curve: Option<CurveId>,
    /// The scheme of records that name none, and of detached signatures; see `ecbv list schemes`
    #[arg(long, value_parser = names::scheme)]
    scheme: Option<Suite>,
    /// The context of Ed25519ph and Ed25519ctx signatures; a record in another, or in none, is invalid
    #[arg(long, value_name = "HEX")]
    context: Option<ContextFlag>,
    /// The hash of ECDSA, DSA and RSA records; one that names another is invalid
    #[arg(long, value_parser = names::hash)]
    hash: Option<Hash>,
    #[command(flatten, next_help_heading = "Input")]
    records: RecordFlags,
    #[command(flatten)]
    list: FileList,
    /// Accept an input with no records
    #[arg(long, help_heading = "Input")]
    allow_empty: bool,
    /// Accept `digest` records even with --key; safe only if you computed the digests yourself
    #[arg(long, help_heading = "Input", conflicts_with = "message")]
    allow_digest: bool,
    #[command(flatten, next_help_heading = "Output")]
    output: OutputFlags,
    #[command(flatten, next_help_heading = "In place of batches")]
    task: TaskFlags,
    #[command(flatten, next_help_heading = "Rules")]
    rules: RuleFlags,
    #[command(flatten, next_help_heading = "Tuning")]
    method: MethodFlags,
}

#[derive(clap::Args)]
struct RuleFlags {
    /// Which Ed25519 signatures are valid
    #[arg(long, default_value_t)]
    rules: EddsaRules,
    /// Accept ECDSA signatures in this format only
    #[arg(long, value_name = "FORMAT")]
    sig_format: Option<SignatureFormat>,
    /// Make an ECDSA signature invalid if its s is above n/2, as Bitcoin and Ethereum do
    #[arg(long)]
    low_s: bool,
    /// Make an ECDSA record invalid if its hint is missing or false
    #[arg(long)]
    strict_hints: bool,
    /// Take a missing hint to say that R's y is even, as after `ecbv hint --as even`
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
    /// How a batch test adds up its many multiples of points
    #[arg(long, default_value_t)]
    msm: Msm,
    /// Draw the coefficients from this seed; needs --unsafe
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Let a batch test take an R without checking that it is in the curve's group; needs --unsafe
    #[arg(long)]
    no_sanity_check: bool,
}

#[derive(clap::Args)]
struct OutputFlags {
    /// Print the valid or the invalid records byte for byte, or all with their verdicts; the report goes to stderr
    #[arg(long, value_name = "WHICH")]
    print: Option<Wanted>,
    /// The form of the report
    #[arg(long, default_value_t)]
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
    #[inline(never)]
    pub fn run(self) -> Result<Answer, Error> {
        let mode = self.given.mode()?;
        self.check_flags(mode.kind)?;
        let keys: Vec<_> = self.key.iter().map(Input::from).collect();
        let task = self.task(mode.kind, &keys)?;
        let policy = self.policy(mode.kind, &task, &keys)?;
        let verifier = Verifier::new(self.settings(mode))?;
        verifier.settings().hazard().iter().for_each(warn);
        let flow = self.flow(mode)?;

        let printed = match mode.kind {
            Kind::Detached if self.list.null => Printed::NamesWithNul,
            Kind::Events => Printed::Events,
            Kind::Batches | Kind::Detached | Kind::Tokens | Kind::Zones => Printed::AsTheyStand,
        };
        let mut outputs = Outputs::new(&self.output, printed);
        let progress = (!self.output.quiet).then(|| Progress::start(task.inputs()));
        let mut work = || task.run(&flow, &Judge::new(&policy, &verifier), &mut outputs);
        let (result, ops) = match self.output.count_ops {
            true => ops::measure(work).map(|(result, counts)| (result, Some(counts)))?,
            false => (work(), None),
        };
        drop(progress);
        verifier.summary().hazards.iter().for_each(warn);
        result?;
        let (mut report, is_interrupted) = (outputs.report, flow.is_interrupted());
        flags::some_records(report.total(), self.allow_empty || is_interrupted)?;

        let (summary, signers_checked) = (verifier.summary(), !keys.is_empty());
        let (rules, caveat) = (verifier.settings().rules, caveat(mode.kind, policy.when));
        report
            .finish(&Ending {
                summary: &summary,
                rules,
                signers_checked,
                caveat,
                ops,
                is_interrupted,
            })
            .map_err(Error::of_report)?;
        let is_reported = !self.output.quiet && self.output.format != ReportFormat::Jsonl;
        if let Some(ops) = ops.filter(|_| !is_reported) {
            output::note(format_args!("operations: {}", serde_json::json!(ops)));
        }
        if self.output.verbose {
            describe(&verifier);
        }
        // One fault answers for a whole zone, whatever else in it could not be judged.
        let is_bad_zone = mode.kind == Kind::Zones && report.has_invalid();
        match report.unjudged().filter(|_| !is_bad_zone) {
            Some((first, more)) => Err(not_judged(first, more, mode.kind)),
            None => Ok(if report.all_valid() { Answer::Yes } else { Answer::No }),
        }
    }

    /// Refuses what the mode takes, but not with these values or without its partner.
    fn check_flags(&self, kind: Kind) -> Result<(), Error> {
        if self.output.print == Some(Wanted::All) && !matches!(kind, Kind::Batches | Kind::Events) {
            let cause =
                "--print all adds a column or a member, and only batches and events have those";
            return Err(Error::usage(cause, "use --format jsonl, which gives every verdict"));
        }
        let has_parts = self.records.field.iter().any(|flag| flag.name == "r");
        if has_parts && self.rules.sig_format.is_some() {
            let cause = "--sig-format does nothing here, since the signatures are in parts";
            return Err(Error::usage(cause, "drop it"));
        }
        let prints_names = kind == Kind::Detached && self.output.print.is_some();
        if self.list.null && !self.given.has("files-from") && !prints_names {
            let hint = "it goes with --files-from, or with --print on detached signatures";
            return Err(Error::usage("--null does nothing here", hint));
        }
        Ok(())
    }

    fn policy(&self, kind: Kind, task: &Task, keys: &[Input]) -> Result<Policy, Error> {
        let suite = match kind {
            Kind::Events => Some(CurveId::of_variant(Variant::Bip340)?.into()),
            _ => suite::named(self.curve, self.scheme)?,
        };
        let policy = Policy {
            suite,
            hash: self.hash,
            context: self.context.as_ref().map(ContextFlag::to_vec),
            // A zone's keys are trust anchors, which its task has read.
            trust: if kind == Kind::Zones { None } else { self.records.trust(keys, suite)? },
            // The digest for a detached signature comes from the user, and not from the input.
            allow_digest: self.allow_digest || kind == Kind::Detached,
            namespace: self.task.namespace.clone(),
            when: self.records.at.unwrap_or_default(),
            keeps_statements: !self.output.quiet
                && (self.output.explain || task.explains_unasked()),
            recovers_keys: false,
        };
        if kind != Kind::Batches {
            check_scheme(kind, &policy)?;
        }
        Ok(policy)
    }

    fn flow(&self, mode: &Mode) -> Result<Flow, Error> {
        let flow = match mode.is_streamed {
            // Under an unsafe setting, a verdict may depend on which records share a batch.
            true => self.records.flow(self.records.allow_unsafe)?,
            false => Flow { keeps_going: self.records.keep_going, ..Flow::default() },
        };
        // Stated batches and a seed's coefficients are counted from the first record on.
        let is_in_order = self.records.allow_unsafe || self.method.batch_size.is_some();
        let chunks_ahead = if is_in_order { 0 } else { resources::chunks_ahead() };
        Ok(Flow { is_copied: self.output.print.is_some(), chunks_ahead, ..flow })
    }

    fn settings(&self, mode: &Mode) -> Settings {
        let MethodFlags { randomizer, bits, batch_size, msm, seed, .. } = self.method;
        let AlgorithmSpec { kind: algorithm, reconstruct } = self.method.algorithm;
        let RuleFlags {
            rules: eddsa,
            sig_format: signature_format,
            low_s,
            strict_hints,
            assume_even,
        } = self.rules;
        let signature_format = signature_format.or(mode.is_raw.then_some(SignatureFormat::Raw));
        let skip_sanity_check = self.method.no_sanity_check;
        let rules =
            Rules { eddsa, signature_format, low_s, strict_hints, assume_even, skip_sanity_check };
        Settings {
            algorithm,
            reconstruct,
            randomizer,
            bits,
            batch_size,
            msm,
            seed,
            rules,
            allow_unsafe: self.records.allow_unsafe,
        }
    }
}

/// A signature that is no record is on its key's curve, so `--curve` can only confirm that.
fn check_scheme(kind: Kind, policy: &Policy) -> Result<(), Error> {
    if policy.context.is_some() && !policy.suite.is_some_and(Suite::has_context) {
        let cause = "only Ed25519ph and Ed25519ctx signatures have a context";
        return Err(Error::usage(cause, "drop --context, or add --scheme ed25519ctx"));
    }
    let Some(wanted) = policy.suite else { return Ok(()) };
    match policy.trust.iter().flat_map(Trust::suites).find(|suite| !suite.serves(wanted)) {
        Some(found) => Err(Error::usage(
            format!("a key is on {found}, not on {}", wanted.usual()),
            match kind {
                Kind::Events => "check --key".into(),
                _ => format!("drop --{}, or check --key", wanted.field()),
            },
        )),
        None => Ok(()),
    }
}

/// What valid signatures do not show about this kind of input.
fn caveat(kind: Kind, when: When) -> Option<&'static str> {
    match (kind, when) {
        (Kind::Tokens, When::Any) => Some("expiry, audience and issuer were not checked"),
        (Kind::Tokens, _) => Some("audience and issuer were not checked"),
        (Kind::Zones, _) => Some(
            "DNSSEC does not sign glue or a delegation's NS records: only a ZONEMD digest covers them",
        ),
        (Kind::Batches | Kind::Detached | Kind::Events, _) => None,
    }
}

fn not_judged(first: &str, more: u64, kind: Kind) -> Error {
    let others = if more > 0 { format!(" (and {more} more)") } else { String::new() };
    Error::usage(
        format!("{first}{others}: not judged: {}", Reason::Unsupported.meaning()),
        match kind == Kind::Zones {
            true => {
                "ecbv has the algorithms 5, 7, 8, 10, 13, 14 and 15; check the rest with another tool"
            }
            false => {
                "check it with another tool, or take out of --key the keys that cannot be used here"
            }
        },
    )
}

fn warn(hazard: &Hazard) {
    output::warn(format_args!("an invalid record may be accepted: {hazard}"));
}

/// Says how the records were verified, for `--verbose`.
fn describe(verifier: &Verifier) {
    let (threads, kernels) = (rayon::current_num_threads(), cpu::describe());
    output::note(format_args!("threads: {threads}; kernels: {kernels}"));
    for (algorithm, records) in &verifier.summary().algorithms {
        output::note(format_args!("{algorithm}: {records} records"));
    }
    for (suite, step) in verifier.plan() {
        output::note(format_args!("plan for {suite}: {step}"));
    }
}
