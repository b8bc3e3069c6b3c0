//! Takes a block of text to hashed records, filling in what the flags give and applying them.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::ops::Range;

use super::IntakeError;
use super::parsed::{Entry, Parsed, Span, Try};
use super::signers::{CandidateKey, Refusal, SignerFinder, append};
use crate::engine::format::blocks::Block;
use crate::engine::format::names::NameError;
use crate::engine::format::record::advice::Failed;
use crate::engine::format::record::{ContextReader, Field, Reader, Record, RecordError};
use crate::engine::guard::{self, BadDigest, UntrustedDigest};
use crate::engine::parallel;
use crate::engine::scheme::{Context, Hasher, Reason};
use crate::engine::verify::Policy;
use crate::engine::verify::pipeline::{Fault, Faults};

pub fn parse<'p>(block: &Block, policy: &'p Policy, faults: &mut Faults) -> Parsed<'p> {
    let (mapping, container) = (&policy.layout.mapping, &block.container);
    let (mut reader, mut intake) = (Reader::new(mapping, container), Intake::new(block, policy));
    let is_line_by_line = policy.layout.is_line_by_line && container.header().is_none();
    // A run that keeps going would give the same advice on every line.
    let has_advised = Cell::new(false);
    faults.each_frame(block, |index, frame| {
        let fault = |error: IntakeError| {
            let failed =
                (!has_advised.get()).then_some(Failed { mapping, container, text: frame.text });
            let fault = error.into_fault(failed, policy.trust.is_some());
            has_advised.set(has_advised.get() || fault.advice.is_some());
            fault
        };
        if is_line_by_line && memchr::memchr(b'\r', frame.text.trim_ascii_end()).is_some() {
            return Err(fault(RecordError::CarriageReturn.into()));
        }
        match reader.read(frame.text) {
            Ok(ref record) => {
                let id = || record.id.map(|id| id.to_json().into());
                let taken = intake.take(Origin { frame: index, text: frame.text }, record);
                taken.map_err(|error| Fault { id: id(), ..fault(error) })
            }
            Err(error) => Err(fault(error.into())),
        }
    });
    intake.finish(faults)
}

/// Where a record stands.
#[derive(Clone, Copy)]
struct Origin<'a> {
    /// Its index in the block.
    frame: usize,
    text: &'a [u8],
}

/// What passes from one record of a block to the next.
struct Intake<'p> {
    policy: &'p Policy,
    parsed: Parsed<'p>,
    signers: SignerFinder<'p>,
    contexts: ContextReader<'p>,
    /// Of the record at hand.
    found: Vec<CandidateKey<'p>>,
    message: Vec<u8>,
    deferred: Vec<Deferred>,
}

/// A `file` message that is yet to be hashed.
struct Deferred {
    frame: usize,
    /// An index into [`Parsed::tries`].
    own_try: usize,
    path: String,
    hasher: Hasher,
}

impl<'p> Intake<'p> {
    fn new(block: &Block, policy: &'p Policy) -> Self {
        let records = block.frames().len();
        let parsed = Parsed {
            bytes: Vec::with_capacity(block.text.len() / 2),
            labels: String::new(),
            tries: Vec::with_capacity(records),
            entries: Vec::with_capacity(records),
        };
        let signers = SignerFinder::new(policy);
        Self {
            policy,
            parsed,
            signers,
            contexts: ContextReader::new(&policy.layout.mapping, &block.container),
            found: Vec::new(),
            message: Vec::new(),
            deferred: Vec::new(),
        }
    }

    fn take(&mut self, origin: Origin, record: &Record) -> Result<(), IntakeError> {
        let tries = match self.add_tries(origin, record) {
            Ok(tries) => Ok(tries.into()),
            Err(Refusal::Invalid(reason)) => Err(reason),
            Err(Refusal::Error(error)) => return Err(error),
        };
        let id = record.id.map(|id| self.add_label(&id.to_json()));
        let name = record.key_id.and_then(|name| name.name().ok());
        let trust = self.policy.trust.as_ref().filter(|_| record.key.is_none());
        let has_unsupported_key = trust
            .zip(name.as_ref())
            .is_some_and(|(trust, name)| trust.unsupported_named(name).next().is_some());
        let key_id = name.map(|name| self.add_label(&name));
        let frame = origin.frame;
        self.parsed.entries.push(Entry { frame, id, key_id, tries, has_unsupported_key });
        Ok(())
    }

    fn add_label(&mut self, label: &str) -> Span {
        let labels = &mut self.parsed.labels;
        labels.push_str(label);
        (labels.len() - label.len()..labels.len()).into()
    }

    /// Adds a try for each key that may have signed the record, and says where they are.
    fn add_tries(&mut self, origin: Origin, record: &Record) -> Result<Range<usize>, Refusal> {
        let bytes = &mut self.parsed.bytes;
        let signature = record.signature.decode(bytes)?.into();
        let own_key = self.signers.own_key(record, bytes)?;
        read_message(record, &mut self.message)?;
        let Policy { trust, allow_digest, .. } = self.policy;
        if record.message.field == Field::Digest {
            guard::takes_digests(trust.is_some(), *allow_digest)
                .map_err(|UntrustedDigest| IntakeError::UntrustedDigest)?;
        }
        self.signers.find(record, own_key, bytes, &mut self.found)?;
        // A malformed hint is no error. No point has the empty encoding.
        let point = record.point.map(|point| point.decode(bytes).unwrap_or_default().into());

        let first = self.parsed.tries.len();
        let mut refusal = None;
        while let Some(CandidateKey { suite, key, name }) = self.found.pop() {
            let own = Try {
                suite,
                signer: name,
                key: key.into(),
                signature,
                digest: Span::default(),
                recid: record.recid,
                point,
            };
            match self.digest(origin, record, &own) {
                Ok(digest) => self.parsed.tries.push(Try { digest, ..own }),
                Err(own) => refusal = Some(own),
            }
        }
        let tries = first..self.parsed.tries.len();
        refusal.filter(|_| tries.is_empty()).map_or(Ok(tries), Err)
    }

    /// Hashes the message for the next try, and says where its digest is.
    fn digest(
        &mut self,
        Origin { frame, text }: Origin,
        record: &Record,
        own: &Try,
    ) -> Result<Span, Refusal> {
        let (suite, required) = (own.suite, self.policy.hash);
        let hash = record.hash.or(required).unwrap_or(suite.default_hash());
        if suite.takes_any_hash() && required.is_some_and(|required| required != hash) {
            return Err(Reason::Hash.into());
        }
        if !suite.has_hash(hash) {
            return Err(RecordError::Name(NameError::HashIn(suite, hash)).into());
        }
        let context = match suite.has_context() {
            true => pinned(self.contexts.read(text)?, self.policy.context())?,
            false => Context::default(),
        };
        let bytes = &mut self.parsed.bytes;
        let (key, signature) = (&bytes[own.key.range()], &bytes[own.signature.range()]);
        let mut hasher = suite.hasher_in(context, hash, key, signature);
        let start = bytes.len();
        match record.message.field {
            Field::Digest => {
                guard::check_digest(suite, hash, &self.message).map_err(|error| match error {
                    BadDigest::WholeMessages => IntakeError::WholeMessages(suite),
                    BadDigest::Length => {
                        IntakeError::DigestLength { len: self.message.len(), hash }
                    }
                })?;
                bytes.extend_from_slice(&self.message);
            }
            Field::File => {
                let (own_try, path) = (self.parsed.tries.len(), record.message.text()?.into());
                self.deferred.push(Deferred { frame, own_try, path, hasher });
            }
            _ => {
                hasher.update(&self.message);
                hasher.finish_unwiped(bytes);
            }
        }
        Ok((start..bytes.len()).into())
    }

    /// Files may be large, so those of one block are spread over the threads too.
    fn finish(self, faults: &mut Faults) -> Parsed<'p> {
        let Self { mut parsed, deferred, .. } = self;
        let digests = parallel::map(&deferred, |file| hash_file(&file.path, file.hasher.clone()));
        for (Deferred { frame, own_try, path, .. }, digest) in deferred.into_iter().zip(digests) {
            match digest {
                Ok(digest) => {
                    parsed.tries[own_try].digest = append(&mut parsed.bytes, &digest).into()
                }
                Err(error) => faults.add(frame, Fault::new(IntakeError::File { path, error })),
            }
        }
        parsed.entries.retain(|entry| faults.spares(entry.frame));
        parsed.bytes.shrink_to_fit();
        parsed
    }
}

/// The record's own context, which must be the `required` one if there is one.
fn pinned<'a>(
    own: Option<Context<'a>>,
    required: Option<Context<'a>>,
) -> Result<Context<'a>, Reason> {
    match (own, required) {
        (Some(own), Some(required)) if own != required => Err(Reason::Context),
        _ => Ok(own.or(required).unwrap_or_default()),
    }
}

/// Sets `message` to the bytes of the record's message field. For a `file` that is its name.
pub fn read_message(record: &Record, message: &mut Vec<u8>) -> Result<(), RecordError> {
    message.clear();
    match record.message.field.holds_bytes() {
        true => _ = record.message.decode(message)?,
        false => message.extend_from_slice(record.message.text()?.as_bytes()),
    }
    Ok(())
}

fn hash_file(path: &str, hasher: Hasher) -> io::Result<Vec<u8>> {
    // A batch may come from a stranger, and a pipe or a device could keep us reading forever.
    if !std::fs::metadata(path)?.is_file() {
        return Err(io::Error::other("not a regular file\nhint: give its contents as `msg`"));
    }
    let mut hashers = [hasher];
    Hasher::drain(&mut hashers, File::open(path)?)?;
    let [hasher] = hashers;
    Ok(hasher.finish())
}
