//! The records of a block, hashed and ready for the engine.

use std::ops::Range;

use crate::engine::batch::Rigor;
use crate::engine::scheme::{Hint, Reason, Signed};
use crate::engine::suite::Suite;
use crate::engine::verify::anonymous::more_telling;

/// It borrows the names of the trusted keys.
#[derive(Default)]
pub struct Parsed<'p> {
    /// Keys, signatures, digests and hints.
    pub(super) bytes: Vec<u8>,
    /// The records' `id`s and `kid`s.
    pub(super) labels: String,
    pub(super) tries: Vec<Try<'p>>,
    pub(super) entries: Vec<Entry>,
}

/// A record. Its spans are places in [`Parsed`].
pub struct Entry {
    /// Its index in the block.
    pub frame: usize,
    pub id: Option<Span>,
    pub key_id: Option<Span>,
    /// At least one, or why it is invalid whatever its signature.
    pub tries: Result<Span, Reason>,
    /// Whether its `kid` also names a key that ecbv cannot try.
    pub has_unsupported_key: bool,
}

/// A record under one key. Only a `kid` that several keys share makes for more than one.
pub struct Try<'p> {
    pub suite: Suite,
    /// The key's name, if it is trusted.
    pub signer: Option<&'p str>,
    pub key: Span,
    pub signature: Span,
    pub digest: Span,
    pub recid: Option<u32>,
    pub point: Option<Span>,
}

/// A range of half the usual size. A chunk holds seven for each record, and fresh memory is slow.
///
/// A block's places fit: it has about `MAX_LINE` bytes of text at most, and `MAX_RECORDS` records.
/// Each of those has up to `MAX_KEYS_OF_A_NAME` tries, and a try adds a digest and a trusted key,
/// which take a few KiB at most.
#[derive(Clone, Copy, Default)]
pub struct Span {
    start: u32,
    end: u32,
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        let narrow = |place| u32::try_from(place).expect("one block's records fit in 4 GiB");
        Self { start: narrow(range.start), end: narrow(range.end) }
    }
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl<'p> Parsed<'p> {
    /// Every try of every record, in order.
    pub fn records(&self) -> impl Iterator<Item = (Suite, Rigor, Signed<'_>)> {
        self.entries.iter().flat_map(move |entry| {
            let tries = self.tries_of(entry);
            let rigor = if tries.len() > 1 { Rigor::Exact } else { Rigor::AsSettingsSay };
            tries.iter().map(move |own| (own.suite, rigor, self.signed(own)))
        })
    }

    pub(super) fn tries_of(&self, entry: &Entry) -> &[Try<'p>] {
        &self.tries[entry.tries.unwrap_or_default().range()]
    }

    pub(super) fn signed(&self, own: &Try) -> Signed<'_> {
        let at = |span: Span| &self.bytes[span.range()];
        let hint = Hint { recid: own.recid, point: own.point.map(at) };
        Signed { key: at(own.key), signature: at(own.signature), digest: at(own.digest), hint }
    }

    pub(super) fn label(&self, span: Option<Span>) -> Option<&str> {
        span.map(|span| &self.labels[span.range()])
    }

    /// Takes the results of the entry's tries off the front of `results`. Gives the first try that
    /// is valid, with its result.
    pub(super) fn conclude<T: Copy>(
        &self,
        entry: &Entry,
        results: &mut &[Result<T, Reason>],
    ) -> Result<(&Try<'p>, T), Reason> {
        let (tries, mut reason) = (self.tries_of(entry), entry.tries.err());
        for (own, result) in
            tries.iter().zip(results.split_off(..tries.len()).expect("one for each try"))
        {
            match *result {
                Ok(found) => return Ok((own, found)),
                Err(later) => {
                    reason = Some(reason.map_or(later, |earlier| more_telling(earlier, later)))
                }
            }
        }
        let unsupported = entry.has_unsupported_key.then_some(Reason::Unsupported);
        Err(unsupported.or(reason).unwrap_or(Reason::UntrustedKey))
    }
}
