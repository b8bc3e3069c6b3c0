//! The source for batches: records in JSON or in tables.

mod claims;
mod copy;
mod error;
mod files;

use claims::ClaimReader;
pub use copy::{Revision, copy_batches};
use error::BatchError;
pub use files::FileAccess;

use super::Input;
use super::pipeline::{Intake, Source};
use crate::engine::admission::{Policy, Tries};
use crate::engine::format::blocks::{Block, Blocks, Framing, LineError, Stream};
use crate::engine::format::record::advice::Failed;
use crate::engine::format::record::{Layout, Reader, RecordError};

#[derive(Default)]
pub struct Batches {
    pub layout: Layout,
    pub files: FileAccess,
}

impl Source for Batches {
    fn framing(&self, input: &Input) -> Box<dyn Framing> {
        self.layout.framing(&input.name())
    }

    fn read(&self, block: &Block, intake: &mut Intake) {
        let (mapping, container) = (&self.layout.mapping, &block.container);
        let (mut records, mut claims) =
            (Reader::new(mapping, container), ClaimReader::new(self, container));
        let is_line_by_line = self.layout.is_line_by_line && container.header().is_none();
        // A run that keeps going would give the same advice on every line.
        let mut has_advised = false;
        intake.each_frame(block, |frame, intake| {
            let text = frame.text;
            let admitted = match records.read(text) {
                _ if is_line_by_line && memchr::memchr(b'\r', text.trim_ascii_end()).is_some() => {
                    Err(RecordError::CarriageReturn.into())
                }
                Ok(ref record) => claims.admit(record, text, intake),
                Err(error) => Err(error.into()),
            };
            admitted.map_err(|error: BatchError| {
                let failed = (!has_advised).then_some(Failed { mapping, container, text });
                let fault = error.into_fault(failed, intake.policy.trust.is_some());
                has_advised |= fault.advice.is_some();
                fault
            })
        });
        for (record, error) in std::mem::take(&mut intake.tries.unread) {
            self.files.fault(error).into_iter().for_each(|fault| intake.add_fault(record, fault));
        }
    }
}

impl Batches {
    /// The records of a whole batch that is in memory.
    pub fn read_all<'p>(
        &self,
        text: &[u8],
        policy: &'p Policy,
    ) -> Result<Vec<Tries<'p>>, LineError> {
        let (mut blocks, mut all) =
            (Blocks::new(Stream::file(text), self.layout.framing("")), Vec::new());
        while let Some(block) = blocks.wait()? {
            let mut intake = Intake::new(policy, false);
            self.read(&block, &mut intake);
            if let Some((_, fault)) = intake.fatal_fault() {
                return Err(LineError::Layout(fault.in_full()));
            }
            all.push(intake.tries);
        }
        Ok(all)
    }
}
