//! What `ecbv verify` was asked to verify: batches, detached signatures or tokens.

use std::path::PathBuf;
use std::time::SystemTime;

use super::Args;
use crate::cmd::inputs::{SignedFile, walk};
use crate::cmd::{Error, flags};
use crate::engine::batch::Verifier;
use crate::engine::format::encoding::Encoding;
use crate::engine::format::field_flag::FieldFlag;
use crate::engine::format::signature::JsonField;
use crate::engine::suite::Suite;
use crate::engine::verify::{
    Batches, Detached, DetachedRules, Flow, Input, Policy, Sink, Subject, TokenKeys, Tokens, Trust,
    signature_beside, verify_detached, verify_stream,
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
}

fn digest(text: &str) -> Result<Box<[u8]>, String> {
    let mut bytes = Vec::new();
    Encoding::Hex.decode_into(text, &mut bytes).map(|()| bytes.into())
}

pub enum Task {
    Batches(Vec<Input>),
    Detached(Vec<Detached>, DetachedRules),
    Tokens { inputs: Vec<Input>, require_kid: bool },
}

impl Args {
    pub(super) fn task(&self, keys: &[Input]) -> Result<Task, Error> {
        let TaskFlags { sig, detached, digest, namespace, jwt, require_kid } = &self.task;
        let signature = sig.as_ref().map(Input::from);
        let others: Vec<_> = keys.iter().chain(&signature).cloned().collect();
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
            Self::Batches(inputs) | Self::Tokens { inputs, .. } => inputs.iter().collect(),
            Self::Detached(files, _) => files
                .iter()
                .flat_map(|f| [Some(&f.signature), f.message.file()])
                .flatten()
                .collect(),
        }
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
            Self::Batches(_) => 1,
            Self::Detached(_, rules) => rules.most_keys(trust),
            Self::Tokens { .. } => trust.keys().len(),
        }
    }

    /// Whether its ECDSA signatures can only be raw r‖s.
    pub fn is_raw(&self) -> bool {
        match self {
            Self::Batches(_) => false,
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
                format!("drop --{}, or check --key", wanted.field()),
            )),
            None => Ok(()),
        }
    }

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
