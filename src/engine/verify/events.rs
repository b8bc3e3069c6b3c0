//! The source for Nostr's events. Each is a BIP-340 signature on its id, which is computed anew.

use std::ops::Range;

use super::pipeline::{Fault, Faults, Finding, Piece, Source};
use super::{Policy, Trust};
use crate::engine::batch::{Verifier, VerifierError};
use crate::engine::curve::CurveId;
use crate::engine::format::blocks::{Block, Framing};
use crate::engine::format::keys::Purpose;
use crate::engine::format::nostr::{Event, EventLines};
use crate::engine::scheme::{Hash, Hasher, Hint, Preimage, Reason, Signed};

pub struct Events<'p> {
    /// That of BIP-340.
    pub curve: CurveId,
    pub policy: &'p Policy,
}

/// The events of one block.
pub struct ParsedEvents<'p> {
    /// The ids that they claim, as JSON.
    ids: String,
    /// Each with the place of its id.
    entries: Vec<(Range<usize>, Result<Hashed<'p>, Reason>)>,
}

/// An event whose id is true, so that only its signature is left to check.
struct Hashed<'p> {
    key: [u8; 32],
    signature: [u8; 64],
    challenge: [u8; 32],
    /// The key's name, if it is trusted.
    signer: Option<&'p str>,
}

impl Hashed<'_> {
    fn signed(&self) -> Signed<'_> {
        let Self { key, signature, challenge, .. } = self;
        Signed { key, signature, digest: challenge, hint: Hint::default() }
    }
}

impl<'p> Source for Events<'p> {
    type Parsed = ParsedEvents<'p>;

    fn framing(&self) -> Box<dyn Framing> {
        Box::new(EventLines)
    }

    fn parse(&self, block: &Block, faults: &mut Faults) -> ParsedEvents<'p> {
        let (mut ids, mut entries) = (String::new(), Vec::with_capacity(block.frames().len()));
        let mut buffer = Vec::new();
        faults.each_frame(block, |_, frame| {
            let event = Event::parse(frame.text).map_err(Fault::new)?;
            let start = ids.len();
            ids.push_str(event.written_id());
            entries.push((start..ids.len(), self.hash(&event, &mut buffer)));
            Ok(())
        });
        ParsedEvents { ids, entries }
    }

    fn judge<'a>(
        &'a self,
        chunk: &'a [Piece<ParsedEvents<'p>>],
        verifier: &mut Verifier,
    ) -> Result<Vec<Finding<'a>>, VerifierError> {
        let entries = chunk.iter().flat_map(|piece| &piece.parsed.entries);
        let records: Vec<_> = entries.flat_map(|(_, hashed)| hashed).map(Hashed::signed).collect();
        let mut verdicts = verifier.verify(self.curve, &records)?.into_iter();

        let mut findings = Vec::with_capacity(records.len());
        for ParsedEvents { ids, entries } in chunk.iter().map(|piece| &piece.parsed) {
            for (id, hashed) in entries {
                let verdict = match hashed {
                    Ok(hashed) => verdicts.next().expect("one for each").map(|()| hashed.signer),
                    Err(reason) => Err(*reason),
                };
                let id = Some(&ids[id.clone()]);
                findings.push(Finding { id, key_id: None, verdict, explanation: None });
            }
        }
        Ok(findings)
    }
}

impl<'p> Events<'p> {
    fn hash(&self, event: &Event, buffer: &mut Vec<u8>) -> Result<Hashed<'p>, Reason> {
        let key = event.key().ok_or(Reason::Key)?;
        let find =
            |trust: &'p Trust| trust.find(self.curve.into(), &key, Purpose::Variant(self.curve));
        let signer = self.policy.trust.as_ref().map(find).transpose()?.map(|key| key.name);

        buffer.clear();
        event.serialize(buffer);
        let id = finish(Hasher::new(Hash::Sha256).chain(buffer), buffer);
        if event.id() != Some(id) {
            return Err(Reason::Id);
        }
        let signature = event.signature().ok_or(Reason::Signature)?;
        let hasher = Preimage::new(self.curve, Hash::Sha256, &key, &signature).hasher();
        Ok(Hashed { key, signature, challenge: finish(hasher.chain(&id), buffer), signer })
    }
}

fn finish(hasher: Hasher, buffer: &mut Vec<u8>) -> [u8; 32] {
    buffer.clear();
    hasher.finish_unwiped(buffer);
    buffer[..].try_into().expect("a SHA-256 digest")
}
