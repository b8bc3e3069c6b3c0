//! The source for batches: records in JSON or in tables.

mod error;
mod intake;
mod parsed;
mod rehint;
mod signers;

use error::IntakeError;
use parsed::Entry;
pub use parsed::Parsed;
pub use rehint::rehint_batches;

use super::explain::{self, Message, Suspect};
use super::pipeline::{Faults, Finding, Piece, Source};
use super::{Policy, by_kind};
use crate::engine::batch::{Verifier, VerifierError};
use crate::engine::format::blocks::{Block, Blocks, Framing, LineError, Stream};
use crate::engine::format::record::{ContextReader, Field, Reader};

pub struct Batches<'p>(pub &'p Policy);

impl<'p> Source for Batches<'p> {
    type Parsed = Parsed<'p>;

    fn framing(&self) -> Box<dyn Framing> {
        self.0.layout.framing()
    }

    fn parse(&self, block: &Block, faults: &mut Faults) -> Parsed<'p> {
        intake::parse(block, self.0, faults)
    }

    fn judge<'a>(
        &'a self,
        chunk: &'a [Piece<Parsed<'p>>],
        verifier: &mut Verifier,
    ) -> Result<Vec<Finding<'a>>, VerifierError> {
        let records = chunk.iter().flat_map(|piece| piece.parsed.records());
        let records = records.map(|(suite, rigor, signed)| ((suite, rigor), signed));
        let verdicts = by_kind(records, |(suite, rigor), records| {
            verifier.verify_with(suite, rigor, records.into())
        })?;

        let (mut rest, mut findings) = (&verdicts[..], Vec::with_capacity(verdicts.len()));
        let goes_by_name = self.0.layout.mapping.is_mapped(Field::KeyId);
        for Piece { parsed, .. } in chunk {
            for entry in &parsed.entries {
                let (id, key_id) = (parsed.label(entry.id), parsed.label(entry.key_id));
                let verdict = parsed.conclude(entry, &mut rest).map(|(own, ())| own.signer);
                let lacks_name = goes_by_name && key_id.is_none();
                let explanation =
                    lacks_name.then_some("it has no name where --field looks for its `kid`".into());
                findings.push(Finding { id, key_id, verdict, explanation });
            }
        }
        if self.0.explain {
            let entries = chunk
                .iter()
                .flat_map(|piece| piece.parsed.entries.iter().map(move |entry| (piece, entry)));
            let entries: Vec<_> = entries.collect();
            explain::findings(&mut findings, verifier, &|i| {
                self.suspect(entries[i].0, entries[i].1)
            });
        }
        Ok(findings)
    }
}

impl<'p> Batches<'p> {
    /// The records of a whole batch that is in memory.
    pub fn parse_all(&self, text: &[u8]) -> Result<Vec<Parsed<'p>>, LineError> {
        let (mut blocks, mut all) = (Blocks::new(Stream::file(text), self.framing()), Vec::new());
        while let Some(block) = blocks.wait()? {
            let mut faults = Faults::new(false);
            all.push(self.parse(&block, &mut faults));
            if let Some((_, fault)) = faults.fatal() {
                return Err(LineError::Layout(fault.in_full()));
            }
        }
        Ok(all)
    }

    /// Reads the record again, for its message.
    fn suspect<'a>(&self, piece: &'a Piece<Parsed>, entry: &Entry) -> Option<Suspect<'a>> {
        let Piece { block, parsed, .. } = piece;
        let mut reader = Reader::new(&self.0.layout.mapping, &block.container);
        let text = block.frames().nth(entry.frame)?.text;
        let record = reader.read(text).ok()?;
        let mut bytes = Vec::new();
        intake::read_message(&record, &mut bytes).ok()?;
        let message = match record.message.field {
            Field::File => Message::File(String::from_utf8(bytes).ok()?.into()),
            Field::Digest => Message::Gone,
            _ => Message::Bytes(bytes.into()),
        };
        let records = parsed.tries_of(entry).iter().map(|own| (own.suite, parsed.signed(own)));
        let mut contexts = ContextReader::new(&self.0.layout.mapping, &block.container);
        let context = contexts.read(text).ok().flatten().or(self.0.context()).unwrap_or_default();
        let (hash, context) = (record.hash.or(self.0.hash), context.bytes().to_vec());
        Some(Suspect { records: records.collect(), hash, context, message })
    }
}
