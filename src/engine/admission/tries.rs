//! Some records as columns: for each, its signature and its digest under every candidate key.
//!
//! One thread fills a block of tries, and [`Tries::clear`] keeps its memory for the next.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::ops::Range;

use super::claim::OwnedStatement;
use super::{Message, Selection, Statement, Stream};
use crate::engine::parallel;
use crate::engine::scheme::{Context, Hasher, Hint, Reason, Signed};
use crate::engine::suite::Suite;

/// A key that may have made a signature.
#[derive(Clone, Copy)]
pub struct Candidate<'k> {
    pub suite: Suite,
    /// The key's encoding in `suite`.
    pub key: &'k [u8],
    /// The number by which the verdict names this key.
    pub signer: u32,
    /// Why even a true signature under this key is invalid.
    pub limit: Option<Reason>,
}

/// A block of records. It borrows their trusted keys.
#[derive(Default)]
pub struct Tries<'k> {
    /// The signatures, digests and hints, and the keys that came with them.
    bytes: Vec<u8>,
    pub(super) tries: Vec<Try<'k>>,
    pub(super) records: Vec<Record>,
    /// The statements that a search or an explanation will need, in the order of their records.
    pub(super) kept: Vec<Kept<'k>>,
    unopened: Vec<Unopened>,
    /// Each record whose stream could not be read, and why.
    pub unread: Vec<(usize, io::Error)>,
}

/// One signature under one key.
#[derive(Clone, Copy)]
pub(super) struct Try<'k> {
    pub suite: Suite,
    pub limit: Option<Reason>,
    pub signer: u32,
    key: KeyBytes<'k>,
    signature: Span,
    digest: Span,
    recid: Option<u32>,
    point: Option<Span>,
}

#[derive(Clone, Copy)]
enum KeyBytes<'k> {
    /// The key came with the signature, and has no number.
    Given(Span),
    Trusted(&'k [u8]),
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    /// The places of its tries. With a comment, the second half are the comment's under the same keys.
    pub tries: Span,
    pub has_comment: bool,
    /// What the tries have shown so far: the signer of a valid one, or else the most telling reason.
    pub found: Result<Option<u32>, Reason>,
    /// Why it is invalid even if a try is valid.
    pub limit: Option<Reason>,
    /// Whether a key that could not be tried may have signed it.
    pub may_be_unsupported: bool,
}

pub(super) struct Kept<'k> {
    pub record: usize,
    pub statement: OwnedStatement,
    /// The keys to search, for a record that has no tries of its own.
    pub search: Option<Selection<'k>>,
}

/// The hashers for some tries' message. Keys whose digests are equal share one.
struct Hashing {
    first_try: usize,
    hashers: Vec<Hasher>,
    hasher_of_try: Vec<usize>,
}

/// A stream that is yet to be hashed.
struct Unopened {
    record: usize,
    stream: Stream,
    hashing: Hashing,
}

/// A range of half the usual size, since a chunk holds several for each record.
///
/// A block's places fit. Its records come from at most 64 MiB of text or so, and a try adds only a digest.
#[derive(Clone, Copy, Default)]
pub struct Span {
    start: u32,
    end: u32,
}

impl From<Range<usize>> for Span {
    #[inline]
    fn from(range: Range<usize>) -> Self {
        let narrow = |place| u32::try_from(place).expect("one block's records fit in 4 GiB");
        Self { start: narrow(range.start), end: narrow(range.end) }
    }
}

impl Span {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Try<'_> {
    pub fn is_trusted(&self) -> bool {
        matches!(self.key, KeyBytes::Trusted(_))
    }
}

impl Record {
    /// The number of keys that it is tried under.
    pub fn key_count(&self) -> usize {
        self.tries.range().len() >> usize::from(self.has_comment)
    }
}

impl<'k> Tries<'k> {
    /// An empty block with room for so many records with one try each.
    pub fn with_capacity(records: usize) -> Self {
        /// A signature and a digest on a 256-bit curve take about this much.
        const USUAL_BYTES: usize = 108;

        Self {
            bytes: Vec::with_capacity(records * USUAL_BYTES),
            tries: Vec::with_capacity(records),
            records: Vec::with_capacity(records),
            ..Self::default()
        }
    }

    pub fn record_count(&self) -> usize {
        self.records.len()
    }

    /// An empty place for each record.
    pub fn blanks<T>(&self) -> Vec<Option<T>> {
        self.records.iter().map(|_| None).collect()
    }

    /// Adds a record that is invalid whatever its signature.
    pub fn refuse(&mut self, reason: Reason) {
        self.add_record(self.tries.len(), false, reason);
    }

    /// Adds a record that is valid if one of the candidates has made its signature. The statement's
    /// hash, context and digest must suit them all.
    #[inline]
    pub fn add(&mut self, statement: &Statement, candidates: &[Candidate<'k>]) {
        let first = self.tries.len();
        let keys = candidates
            .iter()
            .map(|key| (key.suite, KeyBytes::Trusted(key.key), key.signer, key.limit));
        self.add_tries(statement, keys.clone());
        if let Some(comment) = statement.comment {
            self.add_tries(
                &Statement::new(comment.signature, Message::Bytes(comment.signed)),
                keys,
            );
        }
        self.add_record(first, statement.comment.is_some(), Reason::UntrustedKey);
    }

    /// Adds a record under the key that came with it. A run of records under one key holds it once.
    #[inline]
    pub(super) fn add_under_given_key(&mut self, statement: &Statement, suite: Suite, key: &[u8]) {
        assert!(statement.comment.is_none(), "only a trusted key signs comments");
        let key = match self.tries.last() {
            Some(last) if !last.is_trusted() && self.key_of(last) == key => last.key,
            _ => KeyBytes::Given(self.hold(key)),
        };
        let first = self.tries.len();
        self.add_tries(statement, [(suite, key, 0, None)].into_iter());
        self.add_record(first, false, Reason::UntrustedKey);
    }

    /// Adds a record that is untrusted until a search of the selection finds its signer.
    pub(super) fn add_search(&mut self, statement: &Statement, selection: Selection<'k>) {
        let (record, statement) = (self.records.len(), OwnedStatement::new(statement));
        self.kept.push(Kept { record, statement, search: Some(selection) });
        self.refuse(Reason::UntrustedKey);
    }

    pub(super) fn keep_last(&mut self, statement: &Statement) {
        let (record, statement) = (self.records.len() - 1, OwnedStatement::new(statement));
        self.kept.push(Kept { record, statement, search: None });
    }

    pub(super) fn kept(&self, record: usize) -> Option<&Kept<'k>> {
        Some(&self.kept[self.kept.binary_search_by_key(&record, |kept| kept.record).ok()?])
    }

    /// Makes the last record invalid for this reason, even if its signature is true.
    pub(super) fn limit_last(&mut self, reason: Reason) {
        self.records.last_mut().expect("a record has been added").limit = Some(reason);
    }

    pub(super) fn never_call_last_invalid(&mut self) {
        self.records.last_mut().expect("a record has been added").may_be_unsupported = true;
    }

    /// A record keeps `reason` until a try shows more.
    #[inline]
    fn add_record(&mut self, first_try: usize, has_comment: bool, reason: Reason) {
        let (tries, found) = ((first_try..self.tries.len()).into(), Err(reason));
        self.records.push(Record {
            tries,
            has_comment,
            found,
            limit: None,
            may_be_unsupported: false,
        });
    }

    #[inline]
    fn hold(&mut self, bytes: &[u8]) -> Span {
        self.bytes.extend_from_slice(bytes);
        (self.bytes.len() - bytes.len()..self.bytes.len()).into()
    }

    #[inline]
    fn add_tries(
        &mut self,
        statement: &Statement,
        keys: impl Iterator<Item = (Suite, KeyBytes<'k>, u32, Option<Reason>)>,
    ) {
        let (first_try, signature) = (self.tries.len(), self.hold(statement.signature));
        let (recid, point) =
            (statement.hint.recid, statement.hint.point.map(|point| self.hold(point)));
        let digest = match statement.message {
            Message::Digest(digest) => self.hold(digest),
            Message::Bytes(_) | Message::Stream(_) => Span::default(),
        };
        for (suite, key, signer, limit) in keys {
            self.tries.push(Try { suite, limit, signer, key, signature, digest, recid, point });
        }
        match (statement.message, &self.tries[first_try..]) {
            (Message::Digest(_), _) | (_, []) => {}
            (Message::Bytes(message), [only]) => {
                let (mut hasher, start) = (self.hasher(statement, only), self.bytes.len());
                hasher.update(message);
                hasher.finish_unwiped(&mut self.bytes);
                self.tries[first_try].digest = (start..self.bytes.len()).into();
            }
            (Message::Bytes(message), _) => {
                let hashing = self.hashing(statement, first_try);
                let digest = |hasher: &Hasher| hasher.clone().chain(message).finish();
                self.set_digests(&hashing, hashing.hashers.iter().map(digest).collect());
            }
            (Message::Stream(stream), _) => {
                let (record, hashing) = (self.records.len(), self.hashing(statement, first_try));
                self.unopened.push(Unopened { record, stream: stream.clone(), hashing });
            }
        }
    }

    #[inline]
    fn hasher(&self, statement: &Statement, attempt: &Try) -> Hasher {
        let hash = statement.hash.unwrap_or(attempt.suite.default_hash());
        let context = Context::new(statement.context.unwrap_or_default());
        let context = context.expect("the context's length has been checked");
        attempt.suite.hasher_in(context, hash, self.key_of(attempt), statement.signature)
    }

    fn hashing(&self, statement: &Statement, first_try: usize) -> Hashing {
        let (mut hashers, mut hasher_of_try) = (Vec::new(), Vec::new());
        let mut shared = Vec::<(Suite, usize)>::new();
        for attempt in &self.tries[first_try..] {
            let known =
                shared.iter().find(|(other, _)| *other == attempt.suite).map(|&(_, place)| place);
            hasher_of_try.push(known.unwrap_or(hashers.len()));
            if known.is_none() {
                let hashes_key =
                    attempt.suite.scheme().is_some_and(|scheme| !scheme.signs_digest());
                shared.extend((!hashes_key).then_some((attempt.suite, hashers.len())));
                hashers.push(self.hasher(statement, attempt));
            }
        }
        Hashing { first_try, hashers, hasher_of_try }
    }

    /// Takes the digest of each of the hashers.
    fn set_digests(&mut self, hashing: &Hashing, digests: Vec<Vec<u8>>) {
        let digests: Vec<_> = digests.iter().map(|digest| self.hold(digest)).collect();
        for (attempt, &hasher) in
            self.tries[hashing.first_try..].iter_mut().zip(&hashing.hasher_of_try)
        {
            attempt.digest = digests[hasher];
        }
    }

    /// Hashes the streams that have been added, side by side, and notes in [`Self::unread`] those that
    /// fail. Such a record can never be valid, and gets the reason that a wrong message would give it.
    pub fn read_streams(&mut self) {
        let unopened = std::mem::take(&mut self.unopened);
        // A hasher may hold its whole message, so none outlives its task.
        let results = parallel::map(&unopened, |Unopened { record, stream, hashing }| {
            let mut hashers = hashing.hashers.clone();
            let read = (stream.open)().and_then(|message| Hasher::drain(&mut hashers, message));
            if read.is_err() {
                // No signature is on these bytes, so not even an explanation can tell what happened.
                let noise = RandomState::new().hash_one(record).to_le_bytes();
                hashers.iter_mut().for_each(|hasher| hasher.update(&noise));
            }
            (hashers.into_iter().map(Hasher::finish).collect(), read)
        });
        for (Unopened { record, hashing, .. }, (digests, read)) in unopened.iter().zip(results) {
            if let Err(error) = read {
                self.records[*record].limit = Some(Reason::Equation);
                self.unread.push((*record, error));
            }
            self.set_digests(hashing, digests);
        }
    }

    #[inline]
    fn key_of(&self, attempt: &Try<'k>) -> &[u8] {
        match attempt.key {
            KeyBytes::Given(span) => &self.bytes[span.range()],
            KeyBytes::Trusted(key) => key,
        }
    }

    #[inline]
    pub(super) fn signed(&self, attempt: &Try<'k>) -> Signed<'_> {
        assert!(self.unopened.is_empty(), "the streams are read before the tries are used");
        let at = |span: Span| &self.bytes[span.range()];
        let (key, signature, digest) =
            (self.key_of(attempt), at(attempt.signature), at(attempt.digest));
        Signed {
            key,
            signature,
            digest,
            hint: Hint { recid: attempt.recid, point: attempt.point.map(at) },
        }
    }

    /// The record's signature under each key that is within its limits.
    pub fn of_record(&self, record: usize) -> impl Iterator<Item = (Suite, Signed<'_>)> {
        let record = &self.records[record];
        let tries = &self.tries[record.tries.range()][..record.key_count()];
        let unlimited = tries.iter().filter(|attempt| attempt.limit.is_none());
        unlimited.map(|attempt| (attempt.suite, self.signed(attempt)))
    }

    /// Every try of the block, in order.
    pub fn all(&self) -> impl Iterator<Item = Signed<'_>> {
        self.tries.iter().map(|attempt| self.signed(attempt))
    }

    /// The verdict on a record that has been judged. A valid one gives its [`Candidate::signer`], unless
    /// its key came with it.
    #[inline]
    pub fn verdict(&self, record: usize) -> Result<Option<u32>, Reason> {
        match self.records[record] {
            Record { found: Ok(signer), limit, .. } => limit.map_or(Ok(signer), Err),
            Record { may_be_unsupported: true, .. } => Err(Reason::Unsupported),
            Record { found: Err(reason), .. } => Err(reason),
        }
    }
}
