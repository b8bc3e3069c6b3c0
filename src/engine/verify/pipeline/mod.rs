//! Takes any source's records to their verdicts chunk by chunk, so that memory does not grow with
//! the input, and a live input gets its verdicts as it goes. Several chunks may be in flight.

mod reader;
mod source;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use reader::{Filling, Reader};
pub use source::{Fault, Finding, Intake, Piece, Severity, Source};

use super::{Input, InputError, Sink, VerifyError, explain};
use crate::engine::admission::{Judge, Policy};
use crate::engine::format::blocks::Container;
use crate::engine::format::report::Outcome;
use crate::engine::parallel::{self, Outlook, Reading};

/// How a run moves through its inputs.
#[derive(Default)]
pub struct Flow {
    /// How long a record from a pipe may wait for others. With `None`, until its chunk is full.
    pub max_delay: Option<Duration>,
    /// Whether what is no record is invalid, and no error.
    pub keeps_going: bool,
    /// Whether the records' own bytes go to one file, so that all inputs must be of one kind.
    pub is_copied: bool,
    /// How many chunks may be in flight beside the one whose verdicts are written next.
    pub chunks_ahead: usize,
    /// Once this is set, the records in hand get their verdicts and no more are read.
    pub interrupted: Option<&'static AtomicBool>,
}

impl Flow {
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.is_some_and(|flag| flag.load(Relaxed))
    }
}

/// Records that are judged together.
pub struct Chunk<'p> {
    pub pieces: Vec<Piece<'p>>,
    /// What the run's records stand in, once there has been a record or a header.
    pub container: Option<Container>,
    /// Whether no earlier chunk had a container.
    pub opens_container: bool,
    /// Whether it is known that no chunk follows.
    pub is_last: bool,
}

/// A run over some inputs of one kind.
pub struct Pipeline<'a> {
    pub source: &'a dyn Source,
    pub inputs: &'a [Input],
    pub flow: &'a Flow,
}

impl Pipeline<'_> {
    /// Takes every record through `work` and then `write`, in chunks that are long enough for a batch
    /// of `batch_size`. Chunks are worked on side by side, and written in order. If a line is in
    /// error, those before it are still written.
    pub fn for_each_chunk<'p, T: Send>(
        &self,
        policy: &'p Policy,
        batch_size: usize,
        work: &(dyn Fn(Chunk<'p>) -> Result<T, VerifyError> + Sync),
        write: &mut (dyn FnMut(T) -> Result<(), VerifyError> + Send),
    ) -> Result<(), VerifyError> {
        let (mut reader, mut first) = (Reader::new(self.source, self.inputs, self.flow), None);
        parallel::relay(
            1 + self.flow.chunks_ahead,
            &mut || self.read_chunk(policy, &mut reader, Filling::new(batch_size), &mut first),
            work,
            &mut |done| write(done?),
        )?;
        reader.error.map_or(Ok(()), |error| Err(error.into()))
    }

    /// The next chunk, up to the first error. `first` is the container of the run's first records.
    fn read_chunk<'p>(
        &self,
        policy: &'p Policy,
        reader: &mut Reader,
        mut filling: Filling,
        first: &mut Option<Container>,
    ) -> Reading<Chunk<'p>> {
        let (had_container, mut pieces) = (first.is_some(), Vec::new());
        for piece in self.read_pieces(policy, reader, &mut filling) {
            let (input, container) = (&self.inputs[piece.input], &piece.block.container);
            let has_content = piece.block.frames().len() > 0 || container.header().is_some();
            if has_content
                && !first.get_or_insert_with(|| container.clone()).matches(container)
                && self.flow.is_copied
            {
                reader.fail(input.error(None, UNLIKE_THE_FIRST));
                break;
            }
            let error = fatal_error(input, &piece);
            pieces.push(piece);
            if let Some(error) = error {
                reader.fail(error);
                break;
            }
        }
        let outlook = match (reader.is_done(), filling.is_full()) {
            (true, _) => Outlook::Ended,
            (false, true) => Outlook::Flowing,
            (false, false) => Outlook::Paused,
        };
        let (container, is_last) = (first.clone(), outlook == Outlook::Ended);
        let opens_container = container.is_some() && !had_container;
        let chunk = Chunk { pieces, container, opens_container, is_last };
        let chunk = Some(chunk).filter(|chunk| !chunk.pieces.is_empty());
        Reading { chunk, bytes: filling.bytes(), outlook }
    }

    /// Reads the blocks of a chunk, and parses them on the threads that are free.
    fn read_pieces<'p>(
        &self,
        policy: &'p Policy,
        reader: &mut Reader,
        filling: &mut Filling,
    ) -> Vec<Piece<'p>> {
        let next_piece = || {
            let (input, block) = reader.next(filling)?;
            Some(Piece { input, block, intake: Intake::new(policy, self.flow.keeps_going) })
        };
        parallel::map_as_they_come(std::iter::from_fn(next_piece), |mut piece| {
            self.source.read(&piece.block, &mut piece.intake);
            if !self.flow.is_copied {
                piece.block.text = Vec::new();
            }
            piece
        })
    }

    /// Gives `sink` a verdict on every record.
    pub fn verify<'p>(&self, judge: &Judge<'p>, sink: &mut dyn Sink) -> Result<(), VerifyError> {
        let batch_size = judge.verifier.settings().batch_size.map_or(0, usize::from);
        let judge_chunk = |mut chunk: Chunk<'p>| {
            let pieces = &mut chunk.pieces;
            let mut blocks: Vec<_> =
                pieces.iter_mut().map(|piece| &mut piece.intake.tries).collect();
            judge.judge(&mut blocks, chunk.is_last)?;
            for ([block, record], sentence) in explain::sentences(judge, &blocks, usize::MAX) {
                pieces[block].intake.remarks.entry(record).or_insert(sentence);
            }
            Ok(chunk)
        };
        self.for_each_chunk(judge.policy, batch_size, &judge_chunk, &mut |chunk| {
            self.report(&chunk, sink).map_err(VerifyError::Output)
        })
    }

    fn report(&self, chunk: &Chunk, sink: &mut dyn Sink) -> std::io::Result<()> {
        if let Some(container) = chunk.container.as_ref().filter(|_| chunk.opens_container) {
            sink.start(container)?;
        }
        for piece in &chunk.pieces {
            sink.count_passed_over(piece.block.passed_over);
            let file = &self.inputs[piece.input].name();
            for (record, frame) in piece.frames() {
                let Finding { id, key_id, verdict, explanation } = piece.intake.finding(record);
                let (line, bytes) = (Some(frame.line), frame.bytes);
                let (verdict, signer) = (verdict.map(drop), verdict.ok().flatten());
                sink.take(&Outcome {
                    file,
                    line,
                    id,
                    key_id,
                    bytes,
                    verdict,
                    signer,
                    explanation,
                })?;
            }
        }
        sink.flush()
    }
}

const UNLIKE_THE_FIRST: &str = "its records cannot be printed under those of the first input\n\
                                hint: inputs must all be JSON, or all be tables with the same header";

fn fatal_error(input: &Input, Piece { block, intake, .. }: &Piece) -> Option<InputError> {
    let (index, fault) = intake.fatal_fault()?;
    let line = Some(block.frames().nth(index)?.line + fault.further_lines);
    Some(match block.container {
        // A whole array may be on one line, so the line does not say enough.
        Container::Array(before) => input.error(
            line,
            format!("record {} of the array: {}", before + index as u64 + 1, fault.in_full()),
        ),
        Container::None | Container::Table(_) => input.error(line, fault.in_full()),
    })
}
