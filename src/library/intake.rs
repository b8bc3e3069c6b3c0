//! What happens to a record before the algorithms see it: its key is looked up among the trusted
//! ones, and its message is hashed.

use foldhash::HashMap;

use super::{HashFunction, PublicKey, Reason, Record, Scheme};
use crate::engine::format::keys::{Purpose, Scope};
use crate::engine::scheme::{Context, Hash, Preimage};
use crate::engine::{guard, parallel};

/// The records that one thread hashes together.
const PIECE: usize = 256;

/// What the records of a call have for their messages.
#[derive(Clone, Copy)]
pub enum Content {
    Messages,
    Digests,
}

/// By each encoding of each key, what the key is trusted for.
#[derive(Default)]
pub struct TrustedKeys(HashMap<Vec<u8>, Vec<(Scheme, Scope)>>);

impl TrustedKeys {
    pub fn new(keys: Vec<PublicKey>) -> Self {
        let mut trusted = Self::default();
        for key in keys {
            let scheme = key.scheme();
            for encoding in key.encodings {
                trusted.0.entry(encoding).or_default().push((scheme, key.scope.clone()));
            }
        }
        trusted
    }

    fn allow(&self, record: &Record, hash: Hash) -> bool {
        let (suite, purpose) = (record.scheme.curve().into(), Purpose::Plain(Some(hash)));
        let mut listings = self.0.get(record.key).into_iter().flatten();
        listings
            .any(|(scheme, scope)| *scheme == record.scheme && scope.allows(suite, purpose).is_ok())
    }
}

pub struct Digest {
    bytes: [u8; 64],
    len: u8,
}

impl Digest {
    /// Needs at most 64 bytes.
    fn new(digest: &[u8]) -> Self {
        let mut bytes = [0; 64];
        bytes[..digest.len()].copy_from_slice(digest);
        Self { bytes, len: digest.len() as u8 }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }
}

/// Each record's digest, or why it is invalid whatever its signature.
pub fn digests(
    records: &[Record],
    content: Content,
    trusted: Option<&TrustedKeys>,
) -> Vec<Result<Digest, Reason>> {
    parallel::in_pieces(records, PIECE, |records| {
        let mut buffer = Vec::new();
        records.iter().map(|record| digest(record, content, trusted, &mut buffer)).collect()
    })
}

fn digest(
    record: &Record,
    content: Content,
    trusted: Option<&TrustedKeys>,
    buffer: &mut Vec<u8>,
) -> Result<Digest, Reason> {
    let curve = record.scheme.curve();
    let hash = record.hash.map_or_else(|| Hash::default_for(curve), HashFunction::in_engine);
    if trusted.is_some_and(|trusted| !trusted.allow(record, hash)) {
        return Err(Reason::UntrustedKey);
    }
    let is_bound = record.context.is_empty() || Context::applies_to(curve);
    let context = Context::new(record.context).filter(|_| is_bound).ok_or(Reason::Context)?;
    match content {
        Content::Digests => {
            guard::check_digest(curve.into(), hash, record.message).or(Err(Reason::Malformed))?;
            Ok(Digest::new(record.message))
        }
        Content::Messages => {
            let preimage = Preimage::new(curve, hash, record.key, record.signature);
            let mut hasher = preimage.in_context(context).hasher();
            hasher.update(record.message);
            buffer.clear();
            hasher.finish_unwiped(buffer);
            Ok(Digest::new(buffer))
        }
    }
}
