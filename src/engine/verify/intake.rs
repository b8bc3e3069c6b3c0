//! Takes a block of lines to hashed records, filling in what the flags give and applying them.

use std::fs::File;
use std::io;
use std::ops::Range;

use rayon::prelude::*;

use super::Trust;
use super::input::unreadable;
use crate::engine::format::json;
use crate::engine::format::lines::Block;
use crate::engine::format::record::{Form, Record, RecordError, Value};
use crate::engine::scheme::{Hash, Hasher, Hint, Reason, Signed};
use crate::engine::suite::Suite;

/// What the flags say about every record.
#[derive(Default)]
pub struct Policy {
    /// For records that name none.
    pub suite: Option<Suite>,
    /// Required of every record that can name a hash.
    pub hash: Option<Hash>,
    pub trust: Option<Trust>,
    pub allow_digest: bool,
    /// Whether to try the usual mistakes on invalid records.
    pub explain: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum IntakeError {
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error("no `curve`\nhint: add the field, or give --curve or --key")]
    NoCurve,
    #[error("no `pub`\nhint: add the field, or give a single --key")]
    NoKey,
    #[error("{0} signs whole messages, never a `digest`\nhint: use `msg`, `text` or `file`")]
    WholeMessages(Suite),
    #[error(
        "`digest` has {len} bytes, but a {} digest has {}\nhint: name the hash that made it in `hash`",
        hash.name(), hash.bytes()
    )]
    DigestLength { len: usize, hash: Hash },
    #[error(
        "a `digest` record proves nothing about a trusted signer, since anyone can forge a \
         signature on a digest of their own making\n\
         hint: pass --allow-digest if you computed the digests yourself"
    )]
    UntrustedDigest,
    #[error("`file` {:?}: {}", format!("{path:.200}"), unreadable(error))]
    File { path: String, error: io::Error },
    /// A whole array may be on one line, so the line does not say enough.
    #[error("record {0} of the array: {1}")]
    Item(u64, Box<Self>),
}

/// Places in [`Parsed::bytes`].
struct Spans {
    suite: Suite,
    key: Range<usize>,
    signature: Range<usize>,
    digest: Range<usize>,
    recid: Option<u32>,
    point: Option<Range<usize>>,
}

struct Entry {
    line: u64,
    /// A place in [`Parsed::ids`].
    id: Option<Range<usize>>,
    spans: Result<Spans, Reason>,
}

/// A `file` message that is yet to be hashed.
struct Deferred {
    entry: usize,
    path: String,
    hasher: Hasher,
}

/// What passes from one record of a block to the next.
#[derive(Default)]
struct Scratch<'a> {
    message: Vec<u8>,
    /// A run of records under one key decodes it once.
    last_key: Option<(Value<'a>, DecodedKey)>,
    deferred: Vec<Deferred>,
}

/// A place in [`Parsed::bytes`], and what the key's own format says it is for.
type DecodedKey = (Range<usize>, Option<Suite>);

/// The records of a block, up to the first line that is in error.
#[derive(Default)]
pub struct Parsed {
    bytes: Vec<u8>,
    ids: String,
    entries: Vec<Entry>,
    pub error: Option<(u64, IntakeError)>,
}

impl Parsed {
    pub fn new(block: &Block, policy: &Policy) -> Self {
        let (bytes, entries) =
            (Vec::with_capacity(block.text.len() / 2), Vec::with_capacity(block.line_count));
        let (mut parsed, mut scratch) =
            (Self { bytes, entries, ..Self::default() }, Scratch::default());
        for (line, text) in block.lines() {
            if let Err(error) = parsed.take(line, text, policy, &mut scratch) {
                let further = match error {
                    IntakeError::Record(RecordError::Json { line, .. }) => line,
                    _ => 0,
                };
                parsed.error = Some((line + further, error));
                break;
            }
        }
        parsed.hash_files(scratch.deferred);
        parsed.bytes.shrink_to_fit();
        if let Some(item) = block.first_item.map(|first| first + parsed.entries.len() as u64) {
            parsed.error = parsed.error.map(|(line, e)| (line, IntakeError::Item(item, e.into())));
        }
        parsed
    }

    /// Each record, or why it is invalid whatever its signature.
    pub fn records(&self) -> impl Iterator<Item = Result<(Suite, Signed<'_>), Reason>> {
        let at = |span: &Range<usize>| &self.bytes[span.clone()];
        self.entries.iter().map(move |entry| {
            let spans = entry.spans.as_ref().map_err(|reason| *reason)?;
            let hint = Hint { recid: spans.recid, point: spans.point.as_ref().map(at) };
            let (key, signature, digest) =
                (at(&spans.key), at(&spans.signature), at(&spans.digest));
            Ok((spans.suite, Signed { key, signature, digest, hint }))
        })
    }

    /// Each record's line and id.
    pub fn labels(&self) -> impl Iterator<Item = (u64, Option<&str>)> {
        self.entries.iter().map(|entry| (entry.line, entry.id.clone().map(|id| &self.ids[id])))
    }

    fn take<'a>(
        &mut self,
        line: u64,
        text: &'a [u8],
        policy: &Policy,
        scratch: &mut Scratch<'a>,
    ) -> Result<(), IntakeError> {
        let Some(record) = Record::parse(text)? else { return Ok(()) };
        let spans = self.resolve(&record, policy, scratch)?;
        let id = record.id.map(|id| {
            let start = self.ids.len();
            self.ids.push_str(&json::on_one_line(id));
            start..self.ids.len()
        });
        self.entries.push(Entry { line, id, spans });
        Ok(())
    }

    fn resolve<'a>(
        &mut self,
        record: &Record<'a>,
        policy: &Policy,
        Scratch { message: scratch, last_key, deferred }: &mut Scratch<'a>,
    ) -> Result<Result<Spans, Reason>, IntakeError> {
        let bytes = &mut self.bytes;
        let signature = record.signature.decode_hex(bytes)?;
        let (key, suite_of_key) = match (record.key, policy.trust.as_ref().map(Trust::keys)) {
            (Some(key), _) => match last_key.as_ref().filter(|(last, _)| *last == key) {
                Some((_, decoded)) => decoded.clone(),
                None => last_key.insert((key, key.decode_key(bytes)?)).1.clone(),
            },
            (None, Some([(_, only)])) => (append(bytes, only), None),
            (None, _) => return Err(IntakeError::NoKey),
        };
        let (form, message) = record.message;
        scratch.clear();
        match form {
            Form::Hex | Form::Digest => _ = message.decode_hex(scratch)?,
            Form::Text | Form::File => scratch.extend_from_slice(message.text()?.as_bytes()),
        }
        if form == Form::Digest && policy.trust.is_some() && !policy.allow_digest {
            return Err(IntakeError::UntrustedDigest);
        }

        let suite = Suite::either(record.curve, record.scheme).or(suite_of_key).or(policy.suite);
        let suite = match &policy.trust {
            None => suite.ok_or(IntakeError::NoCurve)?,
            Some(trust) => match suite.or_else(|| trust.suite_for(&bytes[key.clone()])) {
                Some(suite) if trust.includes(suite, &bytes[key.clone()]) => suite,
                _ => return Ok(Err(Reason::UntrustedKey)),
            },
        };
        if suite_of_key.is_some_and(|own| own != suite) {
            return Ok(Err(Reason::Key));
        }
        let hash = record.hash.or(policy.hash).unwrap_or(suite.default_hash());
        if suite.takes_any_hash() && policy.hash.is_some_and(|required| required != hash) {
            return Ok(Err(Reason::Hash));
        }

        let mut hasher = suite.hasher(hash, &bytes[key.clone()], &bytes[signature.clone()]);
        let start = bytes.len();
        match form {
            Form::Hex | Form::Text => {
                hasher.update(scratch);
                hasher.finish_into(bytes);
            }
            Form::File => {
                let (entry, path) = (self.entries.len(), message.text()?.into());
                deferred.push(Deferred { entry, path, hasher });
            }
            Form::Digest if !suite.signs_digest() => {
                return Err(IntakeError::WholeMessages(suite));
            }
            Form::Digest if scratch.len() != hash.bytes() => {
                return Err(IntakeError::DigestLength { len: scratch.len(), hash });
            }
            Form::Digest => bytes.extend_from_slice(scratch),
        }
        let digest = start..bytes.len();
        // A malformed hint is no error. No point has the empty encoding.
        let point = record.point.map(|point| point.decode_hex(bytes).unwrap_or_default());
        Ok(Ok(Spans { suite, key, signature, digest, recid: record.recid, point }))
    }

    /// Files may be large, so those of one block are spread over the threads too.
    fn hash_files(&mut self, deferred: Vec<Deferred>) {
        let hash = |Deferred { entry, path, hasher }| {
            (entry, hash_file(&path, hasher).map_err(|error| IntakeError::File { path, error }))
        };
        for (entry, digest) in deferred.into_par_iter().map(hash).collect::<Vec<_>>() {
            match (digest, &mut self.entries[entry].spans) {
                (Ok(digest), Ok(spans)) => spans.digest = append(&mut self.bytes, &digest),
                (Ok(_), Err(_)) => unreachable!("an invalid record's file is not read"),
                (Err(error), _) => {
                    self.error = Some((self.entries[entry].line, error));
                    return self.entries.truncate(entry);
                }
            }
        }
    }
}

fn append(bytes: &mut Vec<u8>, more: &[u8]) -> Range<usize> {
    bytes.extend_from_slice(more);
    bytes.len() - more.len()..bytes.len()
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
