//! Inputs that are no plain text: packed ones, which are unpacked, and other binary files, which
//! are refused. Both are known by their first bytes, and never by their names.

mod binary;

use std::io::{self, BufReader, Cursor, Read};

pub use binary::refuse_foreign;
use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;
use structured_zstd::decoding::errors::FrameDecoderError;
use structured_zstd::decoding::{ContentChecksum, FrameDecoder, StreamingDecoder};

use crate::engine::choice::choices;

/// The most memory that a stream may claim for its window. `zstd -d` has the same limit.
const MAX_WINDOW: u32 = 128 << 20;

type Bytes = Box<dyn Read + Send>;

choices! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Packing {
        Gzip = "gzip",
        Zstd = "zstd",
        Xz = "xz",
    }
}

impl Packing {
    /// The endings that the names of packed files usually have.
    pub const EXTENSIONS: [&str; 3] = [".gz", ".zst", ".xz"];
    const LONGEST_MAGIC: usize = 6;

    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, 8, ..] => Some(Self::Gzip),
            // The second is a skippable frame, which pzstd writes first (RFC 8878, §3.1.2).
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            _ => None,
        }
    }

    /// The bytes of all the stream's members or frames, one after another.
    pub fn unpack(self, packed: Bytes) -> Bytes {
        /// What an xz decoder needs besides its window, in KiB, with room to spare.
        const XZ_STATE: u32 = 1024;

        let packed = BufReader::with_capacity(64 << 10, packed);
        let decoder: Bytes = match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(packed)),
            Self::Zstd => {
                let mut frames = FrameDecoder::new();
                frames.set_content_checksum(ContentChecksum::Verify);
                frames
                    .set_max_window_size(MAX_WINDOW.into())
                    .expect("the format allows that window");
                Box::new(StreamingDecoder::new_with_decoder(packed, frames))
            }
            Self::Xz => {
                Box::new(XzReader::new_mem_limit(packed, true, (MAX_WINDOW >> 10) + XZ_STATE))
            }
        };
        Box::new(Unpacked { packing: self, decoder })
    }

    /// A decoder's error, in the user's terms.
    fn explain(self, error: io::Error) -> io::Error {
        if error.raw_os_error().is_some() {
            return error;
        }
        let of_zstd = error.get_ref().and_then(|inner| inner.downcast_ref());
        let is_too_wide = error.kind() == io::ErrorKind::OutOfMemory
            || matches!(of_zstd, Some(FrameDecoderError::WindowSizeTooBig { .. }));
        let cause = match is_too_wide {
            true => format!(
                "the {self} stream needs a window of more than {} MiB\n\
                 hint: if you trust it, unpack it with `{self} -dc` into a pipe",
                MAX_WINDOW >> 20
            ),
            false => format!(
                "the {self} stream is damaged or cut short\n\
                 hint: fetch the file again; `{self} -t` tests it"
            ),
        };
        io::Error::new(io::ErrorKind::InvalidData, cause)
    }
}

struct Unpacked {
    packing: Packing,
    decoder: Bytes,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| self.packing.explain(error))
    }
}

/// The text in a stream, and how it was packed. A stream that holds no text is an error.
pub fn text_in(stream: Bytes) -> io::Result<(Bytes, Option<Packing>)> {
    let (mut head, mut stream) = peek(stream)?;
    let packing = Packing::of(&head);
    if let Some(packing) = packing {
        (head, stream) = peek(packing.unpack(stream))?;
    }
    binary::refuse(&head).map(|()| (stream, packing))
}

/// The first bytes of a stream, and the stream from its start. A pipe is never asked for more once it
/// has given a line, since its writer may be waiting for the verdict.
fn peek(mut stream: Bytes) -> io::Result<(Vec<u8>, Bytes)> {
    let (mut head, mut len) = (vec![0; 4096], 0);
    while len < Packing::LONGEST_MAGIC && !head[..len].contains(&b'\n') {
        match stream.read(&mut head[len..]) {
            Ok(0) => {
                // A terminal that was read again would wait for more after its end.
                stream = Box::new(io::empty());
                break;
            }
            Ok(more) => len += more,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    head.truncate(len);
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}
