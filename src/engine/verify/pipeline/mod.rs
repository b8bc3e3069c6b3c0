//! Takes any source's records to their verdicts chunk by chunk, so that memory does not grow with
//! the input, and a live input gets its verdicts as it goes.

mod reader;
mod source;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use rayon::prelude::*;
use reader::{Filling, Reader};
pub use source::{Fault, Faults, Finding, Piece, Source};

use super::{Input, InputError, Sink, VerifyError};
use crate::engine::batch::Verifier;
use crate::engine::collect::{CollectVec, sort_by_key};
use crate::engine::format::blocks::{Block, Container};
use crate::engine::format::report::Outcome;
use crate::engine::scheme::Reason;

/// How a run moves through its inputs.
#[derive(Default)]
pub struct Flow {
    /// How long a record from a pipe may wait for others. With `None`, until its chunk is full.
    pub max_delay: Option<Duration>,
    /// Whether what is no record is invalid, and no error.
    pub keeps_going: bool,
    /// Whether the records' own bytes are needed after parsing.
    pub keeps_text: bool,
    /// Whether the records go to one file, so that all inputs must be of one kind.
    pub is_copied: bool,
    /// Once this is set, the records in hand get their verdicts and no more are read.
    pub interrupted: Option<&'static AtomicBool>,
}

impl Flow {
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.is_some_and(|flag| flag.load(Relaxed))
    }
}

/// Where a chunk stands in its run.
pub struct Position<'a> {
    /// The container, for the first chunk that has records or a header.
    pub opens: Option<&'a Container>,
    /// Whether it is known that no chunk follows.
    pub is_last: bool,
}

/// What takes each chunk.
pub type Take<'a, P> = dyn FnMut(&[Piece<P>], Position) -> Result<(), VerifyError> + 'a;

/// Gives `take` every record, in chunks that are long enough for a batch of `batch_size`. If a line
/// is in error, it still gets those before it.
pub fn for_each_chunk<S: Source>(
    source: &S,
    inputs: &[Input],
    flow: &Flow,
    batch_size: usize,
    take: &mut Take<S::Parsed>,
) -> Result<(), VerifyError> {
    let (mut reader, mut first) = (Reader::new(source, inputs, flow), None::<Container>);
    while !reader.is_done() {
        let had_container = first.is_some();
        let mut chunk = Vec::new();
        for piece in parse_chunk(source, &mut reader, flow, Filling::new(batch_size)) {
            let (input, container) = (&inputs[piece.input], &piece.block.container);
            let has_content = piece.block.frames().len() > 0 || container.header().is_some();
            if has_content
                && !first.get_or_insert_with(|| container.clone()).matches(container)
                && flow.is_copied
            {
                reader.fail(input.error(None, UNLIKE_THE_FIRST));
                break;
            }
            let error = fatal_error(input, &piece.block, &piece.faults);
            chunk.push(piece);
            if let Some(error) = error {
                reader.fail(error);
                break;
            }
        }
        if !chunk.is_empty() {
            let opens = first.as_ref().filter(|_| !had_container);
            take(&chunk, Position { opens, is_last: reader.is_done() })?;
        }
    }
    reader.error.map_or(Ok(()), |error| Err(error.into()))
}

const UNLIKE_THE_FIRST: &str = "its records cannot be printed under those of the first input\n\
                                hint: inputs must all be JSON, or all be tables with the same header";

/// Each thread parses a block while the next thread reads.
fn parse_chunk<S: Source>(
    source: &S,
    reader: &mut Reader<S>,
    flow: &Flow,
    mut filling: Filling,
) -> Vec<Piece<S::Parsed>> {
    let pieces = Mutex::new(Vec::new());
    spread_over_threads(&mut || reader.next(&mut filling), &|order, input, mut block| {
        let mut faults = Faults::new(flow.keeps_going);
        let parsed = source.parse(&block, &mut faults);
        if !flow.keeps_text {
            block.text = Vec::new();
        }
        let piece = Piece { input, block, parsed, faults };
        pieces.lock().expect("no parser has panicked").push((order, piece));
    });
    let mut pieces = pieces.into_inner().expect("no parser has panicked");
    sort_by_key(&mut pieces, |&(order, _)| order);
    pieces.into_iter().map(|(_, piece)| piece).collect_vec()
}

/// Gives `take` each block after its number and its input's index. It is the same for all sources.
fn spread_over_threads(
    next: &mut (dyn FnMut() -> Option<(usize, Block)> + Send),
    take: &(dyn Fn(usize, usize, Block) + Sync),
) {
    let mut blocks = std::iter::from_fn(next).fuse().enumerate().peekable();
    // The other threads sleep on while a pipe is idle.
    if blocks.peek().is_some() {
        blocks.par_bridge().for_each(|(order, (input, block))| take(order, input, block));
    }
}

fn fatal_error(input: &Input, block: &Block, faults: &Faults) -> Option<InputError> {
    let (index, fault) = faults.fatal()?;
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

/// Gives `sink` a verdict on every record.
pub fn verify_stream<S: Source>(
    source: &S,
    inputs: &[Input],
    flow: &Flow,
    verifier: &mut Verifier,
    sink: &mut dyn Sink,
) -> Result<(), VerifyError> {
    let batch_size = verifier.settings().batch_size.map_or(0, usize::from);
    for_each_chunk(source, inputs, flow, batch_size, &mut |chunk, Position { opens, is_last }| {
        if is_last {
            verifier.expect_end();
        }
        let mut findings = source.judge(chunk, verifier)?.into_iter();
        if let Some(container) = opens {
            sink.start(container).map_err(VerifyError::Output)?;
        }
        for piece in chunk {
            let file = &inputs[piece.input].name();
            for (frame, fault) in piece.frames() {
                let finding = match fault {
                    Some(fault) => malformed(fault),
                    None => findings.next().expect("a source has a finding for each record"),
                };
                let outcome = Outcome {
                    file,
                    line: Some(frame.line),
                    id: finding.id,
                    key_id: finding.key_id,
                    bytes: frame.bytes,
                    verdict: finding.verdict.map(drop),
                    signer: finding.verdict.ok().flatten(),
                    explanation: finding.explanation.as_deref(),
                };
                sink.take(&outcome).map_err(VerifyError::Output)?;
            }
        }
        assert!(findings.next().is_none(), "a source has a record for each finding");
        sink.flush().map_err(VerifyError::Output)
    })
}

fn malformed(fault: &Fault) -> Finding<'_> {
    let (id, explanation) = (fault.id.as_deref(), Some(fault.in_one_line().into()));
    Finding { id, key_id: None, verdict: Err(Reason::Malformed), explanation }
}
