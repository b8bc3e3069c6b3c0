//! What `ecbv verify` was asked to verify: batches, detached signatures, tokens, events or zones.

use std::path::PathBuf;

use super::Args;
use super::mode::Kind;
use crate::cmd::inputs::{SignedFile, walk};
use crate::cmd::{Error, flags};
use crate::engine::admission::Judge;
use crate::engine::curve::{CurveId, Variant};
use crate::engine::format::encoding::Encoding;
use crate::engine::format::field_flag::FieldFlag;
use crate::engine::format::filter::Wanted;
use crate::engine::format::signature::JsonField;
use crate::engine::verify::{
    Detached, DetachedRules, Events, Flow, Input, Origin, Pipeline, Sink, Source, Subject, Tokens,
    signature_beside, verify_detached,
};
#[cfg(feature = "zone")]
use crate::engine::verify::{Reading, Zones};

/// Explaining reads a message again under every hash. A longer one waits for `--explain`.
const MAX_EXPLAINED_UNASKED: u64 = 256 << 20;
/// Explaining also verifies dozens of times under every key, and so waits if there are more than this.
const MAX_KEYS_EXPLAINED_UNASKED: usize = 50;

#[derive(clap::Args)]
pub struct TaskFlags {
    /// Verify FILE against this detached signature (binary, hex, base64, OpenSSH, minisign, signify)
    #[arg(long)]
    sig: Option<PathBuf>,
    /// Verify each FILE, and each file under a directory, against FILE.sig or FILE.minisig
    #[arg(long)]
    detached: bool,
    /// With --sig: the message's digest, in place of the message
    #[arg(long, value_name = "HEX", value_parser = digest, conflicts_with_all = ["files", "files_from"])]
    digest: Option<Box<[u8]>>,
    /// What signatures of `ssh-keygen -Y sign` must have been made for, such as `file` or `git`
    #[arg(long, value_name = "NS", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub namespace: Option<String>,
    /// Verify one compact JWS a line, with its `exp` and `nbf`; no other claim is checked
    #[arg(long)]
    jwt: bool,
    /// Make a token invalid if its `kid` names no trusted key
    #[arg(long)]
    require_kid: bool,
    /// Verify Nostr events: one a line, alone or in a relay's message, or a JSON array; --key takes hex or npub
    #[arg(long)]
    nostr: bool,
    /// Verify each FILE as a DNSSEC zone; --key takes DNSKEY or DS records as the trust anchor
    #[arg(long)]
    zone: bool,
    /// With --zone: the zone's name, which completes relative names and must be its apex
    #[arg(long, value_name = "NAME")]
    origin: Option<String>,
}

fn digest(text: &str) -> Result<Box<[u8]>, String> {
    let mut bytes = Vec::new();
    Encoding::Hex.decode_into(text, &mut bytes).map(|()| bytes.into())
}

pub enum Task {
    Stream(Box<dyn Source>, Vec<Input>),
    Detached(Vec<Detached>, DetachedRules),
    #[cfg(feature = "zone")]
    Zones(Vec<Input>, Zones),
}

impl Args {
    pub(super) fn task(&self, kind: Kind, keys: &[Input]) -> Result<Task, Error> {
        let signature = self.task.sig.as_ref().map(Input::from);
        let others: Vec<_> = keys.iter().chain(&signature).cloned().collect();
        let inputs = match self.task.digest {
            Some(_) => flags::check_inputs(&others).map(|()| Vec::new())?,
            None => self.list.inputs(&self.files, &others)?,
        };
        let reserves_verdict = self.output.print == Some(Wanted::All);
        let source: Box<dyn Source> = match kind {
            Kind::Batches => {
                let mut batches = self.records.batches(keys, self.output.print.is_some())?;
                if reserves_verdict {
                    batches.layout.mapping.reserve_verdict();
                }
                Box::new(batches)
            }
            Kind::Tokens => Box::new(Tokens { require_kid: self.task.require_kid }),
            Kind::Events => {
                Box::new(Events { curve: CurveId::of_variant(Variant::Bip340)?, reserves_verdict })
            }
            Kind::Detached => return self.detached(inputs, signature),
            Kind::Zones => return self.zones(inputs, keys),
        };
        Ok(Task::Stream(source, inputs))
    }

    fn detached(&self, inputs: Vec<Input>, signature: Option<Input>) -> Result<Task, Error> {
        let files = match signature {
            Some(signature) => {
                vec![Detached {
                    message: self.only_message(inputs)?,
                    signature,
                    origin: Origin::Named,
                }]
            }
            None => walk(inputs)?.into_iter().map(with_signature).collect::<Result<_, _>>()?,
        };
        let rules = DetachedRules {
            field: self.json_field()?,
            encoding: self.records.encoding,
            most_keys_explained: match self.output.explain {
                true => usize::MAX,
                false => MAX_KEYS_EXPLAINED_UNASKED,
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

    #[cfg(feature = "zone")]
    fn zones(&self, inputs: Vec<Input>, anchors: &[Input]) -> Result<Task, Error> {
        let origin = self.task.origin.as_deref().map(str::parse).transpose();
        let origin = origin.map_err(|cause| Error::usage(cause, "write --origin example.org"))?;
        let (reading, when) = (Reading { origin, root: self.records.root()? }, self.records.at);
        let zones = Zones::new(anchors, reading, when.unwrap_or_default(), self.allow_empty)?;
        Ok(Task::Zones(inputs, zones))
    }

    #[cfg(not(feature = "zone"))]
    fn zones(&self, _: Vec<Input>, _: &[Input]) -> Result<Task, Error> {
        let cause = "--zone is left out of this build";
        Err(Error::usage(cause, "build ecbv with the cargo feature `zone`"))
    }
}

fn with_signature(SignedFile { input, origin }: SignedFile) -> Result<Detached, Error> {
    let Input::Path(path) = &input else {
        return Err(Error::usage("--detached needs files", "use --sig for stdin"));
    };
    let signature = Input::Path(match origin {
        Origin::Signed(extension) => path.with_added_extension(extension),
        Origin::Named | Origin::Unsigned | Origin::Missing => signature_beside(path),
    });
    Ok(Detached { message: Subject::File(input), signature, origin })
}

impl Task {
    pub fn inputs(&self) -> Vec<&Input> {
        match self {
            Self::Stream(_, inputs) => inputs.iter().collect(),
            #[cfg(feature = "zone")]
            Self::Zones(inputs, _) => inputs.iter().collect(),
            Self::Detached(files, _) => {
                let both =
                    files.iter().flat_map(|file| [Some(&file.signature), file.message.file()]);
                both.flatten().collect()
            }
        }
    }

    pub fn explains_unasked(&self) -> bool {
        let is_short = |file: &Detached| {
            file.message.file().and_then(Input::size) <= Some(MAX_EXPLAINED_UNASKED)
        };
        matches!(self, Self::Detached(files, _) if files.len() == 1 && is_short(&files[0]))
    }

    #[inline(never)]
    pub fn run(&self, flow: &Flow, judge: &Judge, sink: &mut dyn Sink) -> Result<(), Error> {
        Ok(match self {
            Self::Stream(source, inputs) => {
                Pipeline { source: &**source, inputs, flow }.verify(judge, sink)
            }
            Self::Detached(files, rules) => verify_detached(files, rules, flow, judge, sink),
            #[cfg(feature = "zone")]
            Self::Zones(inputs, zones) => {
                inputs.iter().try_for_each(|input| zones.verify(input, flow, judge.verifier, sink))
            }
        }?)
    }
}
