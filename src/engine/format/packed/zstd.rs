//! A zstd stream, which is any number of frames (RFC 8878, §3.1). The crate decodes one frame, and
//! leaves it to its caller to compare the checksum.

use std::io::{self, BufRead, ErrorKind, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::MAX_WINDOW;

pub struct Frames<R> {
    packed: R,
    frame: FrameDecoder,
}

impl<R: BufRead> Frames<R> {
    pub fn new(packed: R) -> Self {
        let mut frame = FrameDecoder::new();
        frame.set_max_window_size(MAX_WINDOW.into());
        Self { packed, frame }
    }

    /// Reads the next frame's header, or all of a skippable frame.
    fn start_frame(&mut self) -> io::Result<()> {
        match self.frame.reset(&mut self.packed) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                let skipped =
                    io::copy(&mut (&mut self.packed).take(length.into()), &mut io::sink())?;
                if skipped < length.into() { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
            }
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => Err(ErrorKind::OutOfMemory.into()),
            started => started.map_err(io::Error::other),
        }
    }
}

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.frame.decode_blocks(&mut self.packed, one_block).map_err(io::Error::other)?;
            } else if let Some(checksum) = self.frame.get_checksum_from_data()
                && self.frame.get_calculated_checksum() != Some(checksum)
            {
                return Err(io::Error::other("a frame does not match its checksum"));
            } else if self.packed.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.start_frame()?;
            }
        }
        self.frame.read(buffer)
    }
}
