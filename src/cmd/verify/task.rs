//! What `ecbv verify` was asked to verify: batches, detached signatures or tokens.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::cmd::{Error, flags};
use crate::engine::batch::Verifier;
use crate::engine::format::encoding::Encoding;
use crate::engine::format::field_flag::FieldFlag;
use crate::engine::format::signature::JsonField;
use crate::engine::verify::{
    Detached, DetachedRules, Input, Policy, Sink, Subject, TokenKeys, Trust, verify_batches,
    verify_detached, verify_tokens,
};

/// Explaining reads a message again under every hash. A longer one waits for `--explain`.
const MAX_EXPLAINED_UNASKED: u64 = 256 << 20;
/// It also verifies dozens of times under every key, and so waits if there are more.
const MAX_KEYS_EXPLAINED_UNASKED: usize = 50;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("signature_files").args(["sig", "detached"]))]
pub struct TaskFlags {
    /// Verify FILE against this detached signature (binary, hex, base64, OpenSSH, minisign, signify)
    #[arg(long, requires = "key")]
    sig: Option<PathBuf>,
    /// Verify each FILE against FILE.sig, or else FILE.minisig
    #[arg(long, requires = "key")]
    detached: bool,
    /// With --sig: the message's digest, in place of the message
    #[arg(long, value_name = "HEX", value_parser = digest, requires = "sig")]
    #[arg(conflicts_with_all = ["files", "detached", "jwt"])]
    digest: Option<Box<[u8]>>,
    /// Where the signature is, if its file is JSON: sig=/Signature:base64
    #[arg(long, value_name = "sig=POINTER[:ENCODING]", requires = "signature_files")]
    field: Option<FieldFlag>,
    /// Of a --field that names none [default: hex]
    #[arg(long, value_enum, requires = "field")]
    encoding: Option<Encoding>,
    /// What signatures of `ssh-keygen -Y sign` must have been made for, such as `file` or `git`
    #[arg(long, value_name = "NS", requires = "signature_files")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    #[arg(conflicts_with_all = ["field", "hash", "sig_format"])]
    namespace: Option<String>,
    /// Verify one compact JWS a line: signatures only, never claims such as `exp`
    #[arg(long, requires = "key")]
    #[arg(conflicts_with_all = ["sig", "detached", "field", "namespace", "hash", "sig_format", "strict_hints"])]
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

impl TaskFlags {
    /// `explain` is whether the user asked for explanations.
    pub fn task(&self, files: &[PathBuf], keys: &[Input], explain: bool) -> Result<Task, Error> {
        let inputs = if self.digest.is_some() { Vec::new() } else { flags::inputs(files) };
        let signature = self.sig.as_ref().map(Input::from);
        flags::one_stdin(inputs.iter().chain(keys).chain(&signature))?;
        let files = match signature {
            Some(signature) => vec![Detached { message: self.only_message(inputs)?, signature }],
            None if self.detached => {
                inputs.into_iter().map(with_signature).collect::<Result<_, _>>()?
            }
            None if self.jwt => return Ok(Task::Tokens { inputs, require_kid: self.require_kid }),
            None => return Ok(Task::Batches(inputs)),
        };
        let rules = DetachedRules {
            field: self.json_field()?,
            namespace: self.namespace.clone(),
            now: SystemTime::now(),
            most_keys_explained: if explain { usize::MAX } else { MAX_KEYS_EXPLAINED_UNASKED },
        };
        Ok(Task::Detached(files, rules))
    }

    fn only_message(&self, inputs: Vec<Input>) -> Result<Subject, Error> {
        match (&self.digest, <[Input; 1]>::try_from(inputs)) {
            (Some(digest), _) => Ok(Subject::Digest(digest.to_vec())),
            (None, Ok([message])) => Ok(Subject::File(message)),
            (None, Err(_)) => {
                Err(Error::usage("--sig goes with one message", "use --detached for several"))
            }
        }
    }

    fn json_field(&self) -> Result<Option<JsonField>, Error> {
        let Some(FieldFlag { name, source, encoding }) = self.field.clone() else {
            return Ok(None);
        };
        if name != "sig" {
            let cause = format!("a signature's file has no field {name:?}");
            return Err(Error::usage(cause, "write --field sig=POINTER:ENCODING"));
        }
        Ok(Some(JsonField { source, encoding: encoding.or(self.encoding).unwrap_or_default() }))
    }
}

fn with_signature(message: Input) -> Result<Detached, Error> {
    let Input::Path(path) = &message else {
        return Err(Error::usage("--detached needs files", "use --sig for stdin"));
    };
    Ok(Detached { signature: Input::Path(signature_beside(path)), message: Subject::File(message) })
}

fn signature_beside(file: &Path) -> PathBuf {
    let (usual, minisigns) = (flags::signature_path(file), file.with_added_extension("minisig"));
    if !usual.exists() && minisigns.exists() { minisigns } else { usual }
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
    pub fn check_curve(&self, policy: &Policy) -> Result<(), Error> {
        let mut suites = policy.trust.iter().flat_map(Trust::suites);
        match (self, policy.suite, suites.find(|&&suite| Some(suite) != policy.suite)) {
            (Self::Detached(..) | Self::Tokens { .. }, Some(wanted), Some(found)) => {
                Err(Error::usage(
                    format!("a key is on {found}, not on {wanted}"),
                    format!("drop --{}, or check --key", wanted.field()),
                ))
            }
            _ => Ok(()),
        }
    }

    pub fn run(
        &self,
        policy: &Policy,
        verifier: &mut Verifier,
        sink: &mut Sink,
    ) -> Result<(), Error> {
        let trust = || policy.trust.as_ref().expect("the flags require --key");
        Ok(match self {
            Self::Batches(inputs) => verify_batches(inputs, policy, verifier, sink),
            Self::Detached(files, rules) => {
                verify_detached(files, trust(), policy, rules, verifier, sink)
            }
            &Self::Tokens { ref inputs, require_kid } => verify_tokens(
                inputs,
                TokenKeys { trust: trust(), require_kid },
                policy,
                verifier,
                sink,
            ),
        }?)
    }
}
