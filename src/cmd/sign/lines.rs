//! `ecbv sign --lines`: signs the lines that have come, many at a time.

use std::time::Duration;

use super::{MAX_INLINE, Signer, too_long};
use crate::cmd::{Error, output, resources, signals};
use crate::engine::curve::LANES;
use crate::engine::format::blocks::{Block, Blocks, Frame, LineError, Lines, Next, Patience};
use crate::engine::parallel::{self, Outlook, Reading};
use crate::engine::scheme::Message;
use crate::engine::verify::Input;

/// How often an idle pipe is left to look for a signal.
const IDLE: Duration = Duration::from_millis(50);
/// A chunk ends with the block that fills the lanes so many times, or that reaches so many bytes.
const MOST_PIECES: usize = 16;
const MOST_BYTES: usize = 8 << 20;

/// The lines that have been read, and are yet to be signed.
#[derive(Default)]
struct Waiting {
    blocks: Vec<Block>,
    lines: usize,
    bytes: usize,
}

impl Waiting {
    /// Reads until there are `wanted` lines or the input pauses.
    fn fill(&mut self, source: &mut Blocks, wanted: usize) -> Result<Outlook, LineError> {
        while self.lines < wanted && self.bytes < MOST_BYTES {
            let patience = Patience::of(if self.lines == 0 { IDLE } else { Duration::ZERO });
            let block = match source.read(patience)? {
                Next::Some(block) => block,
                Next::Paused => return Ok(Outlook::Paused),
                Next::Ended => return Ok(Outlook::Ended),
            };
            self.lines += block.frames().len();
            self.bytes += block.text.len();
            self.blocks.push(block);
        }
        Ok(Outlook::Flowing)
    }
}

impl Signer {
    pub(super) fn sign_lines(&self, input: &Input) -> Result<(), Error> {
        let wanted = LANES * (4 * parallel::threads()).min(MOST_PIECES);
        let mut source = Blocks::new(input.message_stream()?, Box::new(Lines::All));
        let mut unread = None;
        let read = &mut || {
            if signals::is_interrupted() {
                return Reading { chunk: None, bytes: 0, outlook: Outlook::Ended };
            }
            let mut waiting = Waiting::default();
            let outlook = waiting.fill(&mut source, wanted).unwrap_or_else(|error| {
                unread = Some(input.line_error(source.next_line(), error));
                Outlook::Ended
            });
            let chunk = Some(waiting.blocks).filter(|blocks| !blocks.is_empty());
            Reading { chunk, bytes: waiting.bytes, outlook }
        };
        let sign = |blocks: Vec<Block>| {
            let lines: Vec<_> = blocks.iter().flat_map(Block::frames).collect();
            let fitting = lines.iter().take_while(|line| line.text.len() <= MAX_INLINE).count();
            let piece = parallel::even_piece(fitting, LANES / 16..=LANES);
            let records =
                parallel::map_pieces(&lines[..fitting], piece, |lines| self.records(input, lines));
            (records, lines.get(fitting).map(|long| long.line))
        };
        let write = &mut |(records, long_line): (Vec<Vec<u8>>, Option<u64>)| {
            records.iter().try_for_each(|records| output::print(records))?;
            long_line.map_or(Ok::<_, Error>(()), |line| Err(too_long(input, Some(line)).into()))
        };
        parallel::relay(1 + resources::chunks_ahead(), read, &sign, write)?;
        unread.map_or(Ok(()), |error| Err(error.into()))
    }

    fn records(&self, input: &Input, lines: &[Frame]) -> Vec<u8> {
        let messages: Vec<_> = lines.iter().map(|line| Message::Bytes(line.text)).collect();
        let mut id = match input {
            Input::Stdin => String::new(),
            Input::Path(_) => input.name() + ":",
        };
        let (prefix, mut records) = (id.len(), Vec::new());
        for (line, signature) in
            lines.iter().zip(self.sign_all(&messages).expect("only a file can fail"))
        {
            id.replace_range(prefix.., &line.line.to_string());
            self.write_inline(Some(&id), line.text, &signature, &mut records);
        }
        records
    }
}
