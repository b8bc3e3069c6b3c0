//! Verifies batch files chunk by chunk, so that memory does not grow with them.

use std::io::Read;

use rayon::prelude::*;

use super::intake::Parsed;
use super::{Input, InputError, Policy, Sink, VerifyError, verify_mixed};
use crate::engine::batch::Verifier;
use crate::engine::format::lines::{Block, Blocks, LineError};
use crate::engine::format::report::Outcome;

/// A chunk ends with the block that reaches this many lines, at any thread count.
const CHUNK_LINES: usize = 32_768;
/// Or sooner, if its lines are longer than this on average.
const BYTES_PER_LINE: usize = 2048;

/// The blocks of one input after another.
struct Reader<'a> {
    inputs: &'a [Input],
    /// The index of the input being read, or the number of inputs at the end.
    current: usize,
    blocks: Option<Blocks<Box<dyn Read + Send>>>,
    error: Option<InputError>,
}

impl Reader<'_> {
    /// The next block, and the index of its input. An error ends the reading.
    fn read(&mut self) -> Option<(usize, Block)> {
        self.try_read().unwrap_or_else(|error| {
            (self.error, self.current) = (Some(error), self.inputs.len());
            None
        })
    }

    fn try_read(&mut self) -> Result<Option<(usize, Block)>, InputError> {
        while let Some(input) = self.inputs.get(self.current) {
            let blocks = match &mut self.blocks {
                Some(blocks) => blocks,
                unopened => unopened.insert(Blocks::new(input.open()?)),
            };
            match blocks.read() {
                Ok(Some(block)) => return Ok(Some((self.current, block))),
                Ok(None) => (self.blocks, self.current) = (None, self.current + 1),
                Err(LineError::Io(error)) => return Err(input.read_error(error)),
                Err(error) => return Err(input.error(Some(blocks.next_line()), error)),
            }
        }
        Ok(None)
    }

    /// Reads and parses a chunk. Each thread parses a block while the next thread reads.
    fn parse_chunk(&mut self, lines: usize, policy: &Policy) -> Vec<(usize, Parsed)> {
        let (mut lines_left, mut bytes_left) = (lines, lines.saturating_mul(BYTES_PER_LINE));
        let blocks = std::iter::from_fn(|| {
            let (input, block) = (lines_left > 0 && bytes_left > 0).then(|| self.read())??;
            lines_left = lines_left.saturating_sub(block.line_count);
            bytes_left = bytes_left.saturating_sub(block.text.len());
            Some((input, block))
        });
        let parse = |(order, (input, block))| (order, (input, Parsed::new(&block, policy)));
        let mut parsed: Vec<_> = blocks.enumerate().par_bridge().map(parse).collect();
        parsed.sort_by_key(|&(order, _)| order);
        parsed.into_iter().map(|(_, block)| block).collect()
    }
}

/// Gives `sink` a verdict on every record. If a line is in error, those before it still get theirs.
pub fn verify_batches(
    inputs: &[Input],
    policy: &Policy,
    verifier: &mut Verifier,
    sink: &mut Sink,
) -> Result<(), VerifyError> {
    let names: Vec<_> = inputs.iter().map(Input::name).collect();
    let lines = verifier.settings().batch_size.map_or(0, usize::from).max(CHUNK_LINES);
    let mut reader = Reader { inputs, current: 0, blocks: None, error: None };
    while reader.current < inputs.len() {
        let mut chunk = reader.parse_chunk(lines, policy);
        if let Some(bad) = chunk.iter().position(|(_, block)| block.error.is_some()) {
            chunk.truncate(bad + 1);
            let (input, block) = &mut chunk[bad];
            reader.error = block.error.take().map(|(line, e)| inputs[*input].error(Some(line), e));
            reader.current = inputs.len();
        }

        let verdicts = verify_mixed(verifier, chunk.iter().flat_map(|(_, block)| block.records()))?;
        let labels =
            chunk.iter().flat_map(|(input, block)| block.labels().map(|l| (&names[*input], l)));
        let mut outcomes = (labels.zip(verdicts)).map(|((file, (line, id)), verdict)| Outcome {
            file,
            line: Some(line),
            id,
            verdict,
        });
        sink(&mut outcomes).map_err(VerifyError::Output)?;
    }
    reader.error.map_or(Ok(()), |error| Err(error.into()))
}
