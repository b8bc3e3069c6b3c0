//! The modes of `ecbv verify`: what each one reads, and which flags it takes.

use clap::parser::ValueSource;
use clap::{ArgMatches, Command, FromArgMatches};

use crate::cmd::Error;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Batches,
    Detached,
    Tokens,
    Events,
    Zones,
}

pub struct Mode {
    pub kind: Kind,
    /// The flags that together select it.
    selected_by: Flags,
    /// The flags that it takes, besides those and [`EVERYWHERE`]. Any other would do nothing.
    takes: &'static [Flags],
    needs_key: bool,
    /// Whether records get their verdicts as they are read, and not file by file.
    pub is_streamed: bool,
    /// Whether its ECDSA signatures can only be raw r‖s.
    pub is_raw: bool,
}

/// Long names, without their dashes.
type Flags = &'static [&'static str];

#[rustfmt::skip]
const EVERYWHERE: Flags = &[
    "files", "files-from", "null", "key", "keep-going", "threads",
    "print", "format", "quiet", "verbose", "count-ops",
    "algorithm", "randomizer", "bits", "batch-size", "msm", "seed", "no-sanity-check", "unsafe",
];
/// These say how to read key files of any format, and when their keys must be valid.
const ANY_KEYS: Flags = &["curve", "encoding", "at"];
/// These decide which ECDSA and Ed25519 signatures are valid.
const RULES: Flags = &["rules", "low-s", "assume-even"];
/// These say what the format leaves open: where the signature is, and how it was made.
const OPEN_FORMAT: Flags = &["field", "scheme", "context", "hash", "sig-format", "explain"];
const ONLY_BATCHES: Flags =
    &["message", "input-format", "delimiter", "allow-digest", "strict-hints", "root"];
const STREAM: Flags = &["max-delay", "allow-empty"];

/// The first row whose flags are all given is the mode.
#[rustfmt::skip]
static MODES: [Mode; 8] = [
    Mode { kind: Kind::Detached, selected_by: &["sig", "namespace"], needs_key: true, is_streamed: false, is_raw: true,
           takes: &[ANY_KEYS, RULES, &["digest", "explain"]] },
    Mode { kind: Kind::Detached, selected_by: &["sig"], needs_key: true, is_streamed: false, is_raw: false,
           takes: &[ANY_KEYS, RULES, OPEN_FORMAT, &["digest"]] },
    Mode { kind: Kind::Detached, selected_by: &["detached", "namespace"], needs_key: true, is_streamed: false, is_raw: true,
           takes: &[ANY_KEYS, RULES, &["allow-empty", "explain"]] },
    Mode { kind: Kind::Detached, selected_by: &["detached"], needs_key: true, is_streamed: false, is_raw: false,
           takes: &[ANY_KEYS, RULES, OPEN_FORMAT, &["allow-empty"]] },
    Mode { kind: Kind::Tokens, selected_by: &["jwt"], needs_key: true, is_streamed: true, is_raw: true,
           takes: &[ANY_KEYS, RULES, STREAM, &["require-kid", "explain"]] },
    Mode { kind: Kind::Events, selected_by: &["nostr"], needs_key: false, is_streamed: true, is_raw: false,
           takes: &[STREAM] },
    Mode { kind: Kind::Zones, selected_by: &["zone"], needs_key: false, is_streamed: false, is_raw: true,
           takes: &[RULES, &["at", "allow-empty", "origin", "root"]] },
    Mode { kind: Kind::Batches, selected_by: &[], needs_key: false, is_streamed: true, is_raw: false,
           takes: &[ANY_KEYS, RULES, STREAM, OPEN_FORMAT, ONLY_BATCHES] },
];

impl Mode {
    fn takes(&self, flag: &str) -> bool {
        [self.selected_by, EVERYWHERE].iter().chain(self.takes).any(|flags| flags.contains(&flag))
    }

    fn name(&self) -> String {
        match self.selected_by {
            [] => "batches".into(),
            flags => format!("--{}", flags.join(" --")),
        }
    }

    fn refusal_of(&self, flag: &str) -> Error {
        let cause = format!("--{flag} cannot be used with {}", self.name());
        if MODES.iter().any(|mode| mode.selected_by == [flag]) {
            return Error::usage(cause, "verify one kind of input at a time");
        }
        // Of a mode with and without --namespace, the first that takes the flag is named.
        let mut takers: Vec<_> = MODES.iter().rev().filter(|mode| mode.takes(flag)).collect();
        takers.dedup_by_key(|mode| mode.selected_by.first());
        let names: Vec<_> = takers.iter().map(|mode| mode.name()).collect();
        Error::usage(cause, format!("drop it; it goes only with {}", names.join(", ")))
    }
}

/// The long names of the flags that stand on the command line. It adds no flag of its own.
pub struct GivenFlags(Vec<String>);

impl GivenFlags {
    pub fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|given| given == flag)
    }

    /// The mode that the flags select, if it takes them all.
    pub fn mode(&self) -> Result<&'static Mode, Error> {
        let mode = MODES.iter().find(|mode| mode.selected_by.iter().all(|flag| self.has(flag)));
        let mode = mode.expect("no flag is needed for batches");
        if let Some(flag) = self.0.iter().find(|flag| !mode.takes(flag)) {
            return Err(mode.refusal_of(flag));
        }
        if mode.needs_key && !self.has("key") {
            let cause = format!("{} needs --key", mode.name());
            return Err(Error::usage(
                cause,
                "name a file or a directory of the keys that you trust",
            ));
        }
        Ok(mode)
    }
}

impl FromArgMatches for GivenFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        // Each struct of flags is also a group, under its own capitalized name.
        let is_flag = |id: &&str| id.starts_with(char::is_lowercase);
        let is_given = |id: &&str| matches.value_source(id) == Some(ValueSource::CommandLine);
        let ids = matches.ids().map(clap::Id::as_str).filter(is_flag).filter(is_given);
        Ok(Self(ids.map(|id| id.replace('_', "-")).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

impl clap::Args for GivenFlags {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
