//! Verifies batch files chunk by chunk, so that memory does not grow with them.

use std::io::Read;

use rayon::prelude::*;

use super::intake::Parsed;
use super::{Input, InputError, Policy, Sink, VerifyError, by_suite, explain};
use crate::engine::batch::Verifier;
use crate::engine::format::frames::Frames;
use crate::engine::format::lines::Block;
use crate::engine::format::report::Outcome;

/// A chunk ends with the block that reaches this many lines, at any thread count.
const CHUNK_LINES: usize = 32_768;
/// Or sooner, if its lines are longer than this on average.
const BYTES_PER_LINE: usize = 2048;

/// A block of a chunk.
pub struct Piece {
    /// The index of its input.
    pub input: usize,
    pub parsed: Parsed,
    /// Its text, if that was asked for.
    pub block: Option<Block>,
}

/// The blocks of one input after another.
struct Reader<'a> {
    inputs: &'a [Input],
    /// The index of the input being read, or the number of inputs at the end.
    current: usize,
    blocks: Option<Frames<Box<dyn Read + Send>>>,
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
                unopened => unopened.insert(Frames::new(input.open()?)),
            };
            match blocks.read() {
                Ok(Some(block)) => return Ok(Some((self.current, block))),
                Ok(None) => (self.blocks, self.current) = (None, self.current + 1),
                Err(error) => return Err(input.line_error(blocks.next_line(), error)),
            }
        }
        Ok(None)
    }

    /// Reads and parses a chunk. Each thread parses a block while the next thread reads.
    fn parse_chunk(&mut self, lines: usize, policy: &Policy, keep_text: bool) -> Vec<Piece> {
        let (mut lines_left, mut bytes_left) = (lines, lines.saturating_mul(BYTES_PER_LINE));
        let blocks = std::iter::from_fn(|| {
            let (input, block) = (lines_left > 0 && bytes_left > 0).then(|| self.read())??;
            lines_left = lines_left.saturating_sub(block.line_count);
            bytes_left = bytes_left.saturating_sub(block.text.len());
            Some((input, block))
        });
        let parse = |(order, (input, block))| {
            (
                order,
                Piece {
                    input,
                    parsed: Parsed::new(&block, policy),
                    block: keep_text.then_some(block),
                },
            )
        };
        let mut parsed: Vec<_> = blocks.enumerate().par_bridge().map(parse).collect();
        parsed.sort_by_key(|&(order, _)| order);
        parsed.into_iter().map(|(_, piece)| piece).collect()
    }
}

/// Gives `take` every record, in chunks that are long enough for a batch of `batch_size`. If a line
/// is in error, it still gets those before it.
pub fn for_each_chunk(
    inputs: &[Input],
    policy: &Policy,
    batch_size: usize,
    keep_text: bool,
    take: &mut dyn FnMut(&[Piece]) -> Result<(), VerifyError>,
) -> Result<(), VerifyError> {
    let mut reader = Reader { inputs, current: 0, blocks: None, error: None };
    while reader.current < inputs.len() {
        let mut chunk = reader.parse_chunk(batch_size.max(CHUNK_LINES), policy, keep_text);
        if let Some(bad) = chunk.iter().position(|piece| piece.parsed.error.is_some()) {
            chunk.truncate(bad + 1);
            let Piece { input, parsed, .. } = &mut chunk[bad];
            reader.error = parsed.error.take().map(|(line, e)| inputs[*input].error(Some(line), e));
            reader.current = inputs.len();
        }
        take(&chunk)?;
    }
    reader.error.map_or(Ok(()), |error| Err(error.into()))
}

/// Gives `sink` a verdict on every record.
pub fn verify_batches(
    inputs: &[Input],
    policy: &Policy,
    verifier: &mut Verifier,
    sink: &mut Sink,
) -> Result<(), VerifyError> {
    let names: Vec<_> = inputs.iter().map(Input::name).collect();
    let batch_size = verifier.settings().batch_size.map_or(0, usize::from);
    for_each_chunk(inputs, policy, batch_size, policy.explain, &mut |chunk| {
        let records = chunk.iter().flat_map(|piece| piece.parsed.records());
        let verdicts = by_suite(records, |suite, records| verifier.verify(suite, records))?;
        let explanations = explain::in_chunk(chunk, &verdicts, policy, verifier);
        let labels =
            chunk.iter().flat_map(|piece| piece.parsed.labels().map(|label| (piece.input, label)));
        let outcome = |(i, ((input, (line, id)), verdict)): (_, ((usize, _), _))| Outcome {
            file: &names[input],
            line: Some(line),
            id,
            verdict,
            explanation: explanations.get(i),
        };
        sink(&mut labels.zip(verdicts).enumerate().map(outcome)).map_err(VerifyError::Output)
    })
}
