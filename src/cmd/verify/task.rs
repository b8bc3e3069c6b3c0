//! What `ecbv verify` was asked to verify: batches, detached signatures, tokens, events or zones.

use std::path::PathBuf;
use std::time::SystemTime;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::Args;
use crate::cmd::inputs::{SignedFile, walk};
use crate::cmd::{Error, flags};
use crate::engine::batch::Verifier;
use crate::engine::collect::CollectVec;
use crate::engine::curve::{CurveId, Variant};
use crate::engine::format::encoding::Encoding;
use crate::engine::format::field_flag::FieldFlag;
use crate::engine::format::signature::JsonField;
use crate::engine::suite::Suite;
#[cfg(feature = "zone")]
use crate::engine::verify::Zones;
use crate::engine::verify::{
    Batches, Detached, DetachedRules, Events, Flow, Input, Policy, Sink, Subject, TokenKeys,
    Tokens, Trust, signature_beside, verify_detached, verify_stream,
};

/// Explaining reads a message again under every hash. A longer one waits for `--explain`.
const MAX_EXPLAINED_UNASKED: u64 = 256 << 20;
/// It also verifies dozens of times under every key, and so waits if there are more.
const MAX_KEYS_EXPLAINED_UNASKED: usize = 50;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("signature_files").args(["sig", "detached"]))]
pub struct TaskFlags {
    /// Verify FILE against this detached signature (binary, hex, base64, OpenSSH, minisign, signify)
    #[arg(long, requires = "key", conflicts_with_all = ["input_format", "delimiter"])]
    sig: Option<PathBuf>,
    /// Verify each FILE, and each file under a directory, against FILE.sig or FILE.minisig
    #[arg(long, requires = "key", conflicts_with_all = ["input_format", "delimiter"])]
    detached: bool,
    /// With --sig: the message's digest, in place of the message
    #[arg(long, value_name = "HEX", value_parser = digest, requires = "sig")]
    #[arg(conflicts_with_all = ["files", "files_from", "detached", "jwt"])]
    digest: Option<Box<[u8]>>,
    /// What signatures of `ssh-keygen -Y sign` must have been made for, such as `file` or `git`
    #[arg(long, value_name = "NS", requires = "signature_files")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    #[arg(conflicts_with_all = ["field", "hash", "sig_format"])]
    namespace: Option<String>,
    /// Verify one compact JWS a line: signatures only, never claims such as `exp`
    #[arg(long, requires = "key")]
    #[arg(conflicts_with_all = ["sig", "detached", "field", "namespace", "hash", "sig_format", "strict_hints"])]
    #[arg(conflicts_with_all = ["input_format", "delimiter"])]
    jwt: bool,
    /// Try a token only under the keys that its `kid` names
    #[arg(long, requires = "jwt", conflicts_with_all = ["sig", "detached"])]
    require_kid: bool,
    /// Verify one Nostr event a line, alone or in a relay's message; --key takes hex or npub
    #[arg(long, conflicts_with_all = OF_OTHER_INPUTS)]
    nostr: bool,
    /// Verify each FILE as a DNSSEC zone; --key takes DNSKEY or DS records as the trust anchor
    #[arg(long, conflicts_with_all = OF_OTHER_INPUTS, conflicts_with = "nostr")]
    zone: bool,
    /// With --zone: the time to verify at, as 2026-01-31T12:00:00Z, 20260131120000 or Unix time
    #[arg(long, value_name = "TIME", value_parser = time, requires = "zone")]
    #[arg(conflicts_with_all = ["sig", "detached", "jwt", "nostr"])]
    at: Option<Timestamp>,
}

/// The flags that mean nothing for an input whose format fixes its fields and its scheme.
const OF_OTHER_INPUTS: [&str; 15] = [
    "sig",
    "detached",
    "jwt",
    "digest",
    "namespace",
    "require_kid",
    "field",
    "input_format",
    "delimiter",
    "curve",
    "scheme",
    "context",
    "hash",
    "sig_format",
    "strict_hints",
];

/// A time with no offset is in UTC, as those of an RRSIG are.
fn time(text: &str) -> Result<Timestamp, &'static str> {
    let in_utc = |civil| TimeZone::UTC.to_timestamp(civil);
    let parsed = match (text.parse::<i64>(), text.len()) {
        (Ok(_), 14) => DateTime::strptime("%Y%m%d%H%M%S", text).and_then(in_utc),
        (Ok(seconds), len) if len != "YYYYMMDD".len() => Timestamp::from_second(seconds),
        _ => text.parse().or_else(|_| text.parse().and_then(in_utc)),
    };
    parsed.map_err(|_| "expected 2026-01-31, 2026-01-31T12:00:00Z, 20260131120000 or Unix time")
}

fn digest(text: &str) -> Result<Box<[u8]>, String> {
    let mut bytes = Vec::new();
    Encoding::Hex.decode_into(text, &mut bytes).map(|()| bytes.into())
}

pub enum Task {
    Batches(Vec<Input>),
    Detached(Vec<Detached>, DetachedRules),
    Tokens {
        inputs: Vec<Input>,
        require_kid: bool,
    },
    /// With the curve of BIP-340.
    Events(Vec<Input>, CurveId),
    #[cfg(feature = "zone")]
    Zones(Vec<Input>, Zones),
}

impl Args {
    pub(super) fn task(&self, keys: &[Input]) -> Result<Task, Error> {
        let TaskFlags { sig, detached, digest, namespace, jwt, require_kid, nostr, zone, at } =
            &self.task;
        let signature = sig.as_ref().map(Input::from);
        let others = keys.iter().chain(&signature).cloned().collect_vec();
        let inputs = match digest {
            Some(_) => flags::check_inputs(&others).map(|()| Vec::new())?,
            None => self.list.inputs(&self.files, &others)?,
        };
        let files = match signature {
            Some(signature) => {
                vec![Detached { message: self.only_message(inputs)?, signature, is_in_tree: false }]
            }
            None if *detached => {
                walk(inputs)?.into_iter().map(with_signature).collect::<Result<_, _>>()?
            }
            None if *jwt => return Ok(Task::Tokens { inputs, require_kid: *require_kid }),
            None if *nostr => {
                return Ok(Task::Events(inputs, CurveId::of_variant(Variant::Bip340)?));
            }
            None if *zone => return zones(inputs, keys, at.unwrap_or_else(Timestamp::now)),
            None => return Ok(Task::Batches(inputs)),
        };
        let rules = DetachedRules {
            field: self.json_field()?,
            encoding: self.records.encoding,
            namespace: namespace.clone(),
            now: SystemTime::now(),
            most_keys_explained: if self.output.explain {
                usize::MAX
            } else {
                MAX_KEYS_EXPLAINED_UNASKED
            },
            ends_names_with_nul: self.list.null,
        };
        Ok(Task::Detached(files, rules))
    }

    fn only_message(&self, inputs: Vec<Input>) -> Result<Subject, Error> {
        match (&self.task.digest, <[Input; 1]>::try_from(inputs)) {
            (Some(digest), _) => Ok(Subject::Digest(digest.to_vec())),
            (None, Ok([message])) => Ok(Subject::File(message)),
            (None, Err(_)) => {
                Err(Error::usage("--sig goes with one message", "use --detached for several"))
            }
        }
    }

    fn json_field(&self) -> Result<Option<JsonField>, Error> {
        match &self.records.field[..] {
            [] => Ok(None),
            [FieldFlag { name, source, encoding }] if name == "sig" => {
                let encoding = encoding.unwrap_or(self.records.encoding);
                Ok(Some(JsonField { source: source.clone(), encoding }))
            }
            _ => Err(Error::usage(
                "a signature's file has no field but `sig`",
                "write --field sig=POINTER:ENCODING, once",
            )),
        }
    }
}

#[cfg(feature = "zone")]
fn zones(inputs: Vec<Input>, anchors: &[Input], now: Timestamp) -> Result<Task, Error> {
    Ok(Task::Zones(inputs, Zones::new(anchors, now)?))
}

#[cfg(not(feature = "zone"))]
fn zones(_: Vec<Input>, _: &[Input], _: Timestamp) -> Result<Task, Error> {
    Err(Error::usage(
        "--zone is left out of this build",
        "build ecbv with the cargo feature `zone`",
    ))
}

fn with_signature(SignedFile { input, is_in_tree }: SignedFile) -> Result<Detached, Error> {
    let Input::Path(path) = &input else {
        return Err(Error::usage("--detached needs files", "use --sig for stdin"));
    };
    let signature = Input::Path(signature_beside(path));
    Ok(Detached { message: Subject::File(input), signature, is_in_tree })
}

impl Task {
    pub fn inputs(&self) -> Vec<&Input> {
        match self {
            Self::Batches(inputs) | Self::Tokens { inputs, .. } | Self::Events(inputs, _) => {
                inputs.iter().collect()
            }
            #[cfg(feature = "zone")]
            Self::Zones(inputs, _) => inputs.iter().collect(),
            Self::Detached(files, _) => files
                .iter()
                .flat_map(|f| [Some(&f.signature), f.message.file()])
                .flatten()
                .collect(),
        }
    }

    /// Whether records get their verdicts as they are read, and not file by file.
    pub fn is_streamed(&self) -> bool {
        matches!(self, Self::Batches(_) | Self::Tokens { .. } | Self::Events(..))
    }

    /// Whether `--key` gives trust anchors, which the task has read, and not signers.
    pub fn is_zones(&self) -> bool {
        match self {
            Self::Batches(_) | Self::Detached(..) | Self::Tokens { .. } | Self::Events(..) => false,
            #[cfg(feature = "zone")]
            Self::Zones(..) => true,
        }
    }

    /// What valid signatures do not show.
    pub fn caveat(&self) -> Option<&'static str> {
        self.is_zones().then_some(
            "the NSEC or NSEC3 chain was not checked: a deleted name or RRset would not be seen",
        )
    }

    pub fn explains_unasked(&self) -> bool {
        let is_short = |file: &Detached| {
            file.message.file().and_then(Input::size) <= Some(MAX_EXPLAINED_UNASKED)
        };
        matches!(self, Self::Detached(files, _) if files.len() == 1 && is_short(&files[0]))
    }

    /// How many keys one signature may be tried under.
    pub fn most_keys(&self, trust: &Trust) -> usize {
        match self {
            Self::Batches(_) | Self::Events(..) => 1,
            #[cfg(feature = "zone")]
            Self::Zones(..) => 1,
            Self::Detached(_, rules) => rules.most_keys(trust),
            Self::Tokens { .. } => trust.keys().len(),
        }
    }

    /// Whether its ECDSA signatures can only be raw r‖s.
    pub fn is_raw(&self) -> bool {
        match self {
            Self::Batches(_) | Self::Events(..) => false,
            #[cfg(feature = "zone")]
            Self::Zones(..) => true,
            Self::Detached(_, rules) => rules.namespace.is_some(),
            Self::Tokens { .. } => true,
        }
    }

    /// A detached signature or a token is on its key's curve, so `--curve` can only confirm that.
    /// Only a detached signature can be in a variant on that curve.
    pub fn check_scheme(&self, policy: &Policy) -> Result<(), Error> {
        if let Self::Batches(_) = self {
            return Ok(());
        }
        if let (Self::Tokens { .. }, Some(variant)) =
            (self, policy.suite.and_then(Suite::as_variant))
        {
            return Err(Error::usage(format!("no token is signed in {variant}"), "drop --scheme"));
        }
        if policy.context.is_some() && !policy.suite.is_some_and(Suite::has_context) {
            let cause = "only Ed25519ph and Ed25519ctx signatures have a context";
            return Err(Error::usage(cause, "drop --context, or add --scheme ed25519ctx"));
        }
        let Some(wanted) = policy.suite else { return Ok(()) };
        match policy.trust.iter().flat_map(Trust::suites).find(|suite| !suite.serves(wanted)) {
            Some(found) => Err(Error::usage(
                format!("a key is on {found}, not on {}", wanted.usual()),
                match self {
                    Self::Events(..) => "check --key".into(),
                    _ => format!("drop --{}, or check --key", wanted.field()),
                },
            )),
            None => Ok(()),
        }
    }

    #[inline(never)]
    pub fn run(
        &self,
        policy: &Policy,
        flow: &Flow,
        verifier: &mut Verifier,
        sink: &mut dyn Sink,
    ) -> Result<(), Error> {
        Ok(match self {
            Self::Batches(inputs) => verify_stream(&Batches(policy), inputs, flow, verifier, sink),
            Self::Detached(files, rules) => {
                verify_detached(files, policy, rules, flow, verifier, sink)
            }
            Self::Events(inputs, curve) => {
                verify_stream(&Events { curve: *curve, policy }, inputs, flow, verifier, sink)
            }
            #[cfg(feature = "zone")]
            Self::Zones(inputs, zones) => {
                inputs.iter().try_for_each(|input| zones.verify(input, flow, verifier, sink))
            }
            Self::Tokens { inputs, require_kid } => {
                let trust = policy.trust.as_ref().expect("the flags require --key");
                let keys = TokenKeys { trust, require_kid: *require_kid };
                verify_stream(
                    &Tokens { keys, explain: policy.explain },
                    inputs,
                    flow,
                    verifier,
                    sink,
                )
            }
        }?)
    }
}
