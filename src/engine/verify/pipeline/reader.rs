//! Reads one input after another, and decides where each chunk ends.

use std::time::{Duration, Instant};

use super::{Flow, Source};
use crate::engine::format::blocks::{Block, Blocks, Next, Patience};
use crate::engine::format::unicode::AsUtf8;
use crate::engine::verify::{Input, InputError};

/// A chunk ends with the block that reaches this many lines, at any thread count.
const CHUNK_LINES: usize = 32_768;
/// A chunk ends sooner if its lines are longer than this on average.
const BYTES_PER_LINE: usize = 2048;
/// A pipe has paused once it has been silent this long for each record in hand. So one record is
/// verified at once, and many wait no longer than a few times what verifying them will take.
const PAUSE_PER_RECORD: Duration = Duration::from_micros(20);
/// How often an idle pipe is left to look for a signal.
const IDLE: Duration = Duration::from_millis(50);

pub struct Reader<'a> {
    source: &'a dyn Source,
    inputs: &'a [Input],
    flow: &'a Flow,
    /// The index of the input being read, or the number of inputs at the end.
    current: usize,
    blocks: Option<Blocks<'static>>,
    pub error: Option<InputError>,
}

/// How full a chunk is.
pub struct Filling {
    lines_left: usize,
    bytes: usize,
    most_bytes: usize,
    records: usize,
    /// When its first record came.
    since: Option<Instant>,
}

impl Filling {
    /// An empty chunk that is long enough for a batch of `batch_size`.
    pub fn new(batch_size: usize) -> Self {
        let lines = batch_size.max(CHUNK_LINES);
        Self {
            lines_left: lines,
            bytes: 0,
            most_bytes: lines.saturating_mul(BYTES_PER_LINE),
            records: 0,
            since: None,
        }
    }

    pub fn is_full(&self) -> bool {
        self.lines_left == 0 || self.bytes >= self.most_bytes
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    fn add(&mut self, block: &Block) {
        self.lines_left = self.lines_left.saturating_sub(block.line_count);
        self.bytes += block.text.len();
        self.records += block.frames().len();
        self.since.get_or_insert_with(Instant::now);
    }

    /// When a pipe has had its time, however fast its lines come.
    fn deadline(&self, max_delay: Option<Duration>) -> Option<Instant> {
        self.since?.checked_add(max_delay?)
    }

    fn patience(&self, max_delay: Option<Duration>) -> Patience {
        let idle = Patience::of(IDLE);
        let Some(deadline) = self.deadline(max_delay) else { return idle };
        Patience { pause: PAUSE_PER_RECORD * self.records as u32, deadline }
    }
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a dyn Source, inputs: &'a [Input], flow: &'a Flow) -> Self {
        Self { source, inputs, flow, current: 0, blocks: None, error: None }
    }

    pub fn is_done(&self) -> bool {
        self.current == self.inputs.len() || self.flow.is_interrupted()
    }

    pub fn fail(&mut self, error: InputError) {
        (self.error, self.current) = (Some(error), self.inputs.len());
    }

    /// The chunk's next block, and the index of its input. An error ends the reading.
    pub fn next(&mut self, filling: &mut Filling) -> Option<(usize, Block)> {
        while !self.is_done() && !filling.is_full() {
            match self.read(filling.patience(self.flow.max_delay)) {
                Ok(Next::Some(block)) => {
                    filling.add(&block);
                    return Some((self.current, block));
                }
                Ok(Next::Paused) => return None,
                Ok(Next::Ended) => (self.blocks, self.current) = (None, self.current + 1),
                Err(error) => self.fail(error),
            }
        }
        None
    }

    fn read(&mut self, patience: Patience) -> Result<Next<Block>, InputError> {
        let input = &self.inputs[self.current];
        let blocks = match &mut self.blocks {
            Some(blocks) => blocks,
            unopened => {
                let stream = input.stream(self.flow.max_delay.is_some(), AsUtf8::new)?;
                let blocks = unopened.insert(Blocks::new(stream, self.source.framing(input)));
                blocks.takes_long_lines = self.flow.keeps_going;
                blocks
            }
        };
        blocks.read(patience).map_err(|error| input.line_error(blocks.next_line(), error))
    }
}
