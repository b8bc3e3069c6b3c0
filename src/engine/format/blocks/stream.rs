//! The bytes of a file, which are all there, or of a pipe, which come when they come.

use std::io::{self, BufRead, Cursor, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

/// The most that one reading of a pipe takes.
const PIECE: usize = 64 << 10;
/// How many pieces of a pipe may be read ahead, while earlier ones are being worked on.
const PIECES_AHEAD: usize = 64;

type Pieces = Receiver<io::Result<Vec<u8>>>;

pub enum Stream<'a> {
    File(Box<dyn Read + Send + 'a>),
    /// A thread reads the pipe, since only a channel can be waited on for a limited time.
    Pipe(Pieces),
}

/// What a reading ran into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Supply {
    /// Some bytes came, and more may follow.
    Flowing,
    /// Nothing came in time.
    Paused,
    Ended,
}

impl<'a> Stream<'a> {
    pub fn file(file: impl Read + Send + 'a) -> Self {
        Self::File(Box::new(file))
    }

    /// A file that takes work to read, which a thread does beside the caller's own.
    pub fn file_ahead(file: impl Read + Send + 'static) -> io::Result<Self> {
        let pieces = read_ahead(|| Ok(file))?;
        Ok(Self::file(Ahead { pieces, piece: Cursor::default() }))
    }

    /// Opening a named pipe waits for its writer, so that is left to the thread too.
    pub fn pipe<R: Read>(
        open: impl FnOnce() -> io::Result<R> + Send + 'static,
    ) -> io::Result<Self> {
        read_ahead(open).map(Self::Pipe)
    }

    /// Appends about `wanted` bytes to `text`. Of a pipe it takes what has come: it waits for the
    /// `first` piece so long, and for each `further` one so long.
    pub fn fill(
        &mut self,
        text: &mut Vec<u8>,
        wanted: usize,
        [first, further]: [Duration; 2],
    ) -> io::Result<Supply> {
        let pieces = match self {
            Self::Pipe(pieces) => pieces,
            Self::File(file) => {
                text.reserve_exact(wanted);
                let len = file.take(wanted as u64).read_to_end(text)?;
                return Ok(if len < wanted { Supply::Ended } else { Supply::Flowing });
            }
        };
        let (full, mut supply) = (text.len() + wanted, Supply::Paused);
        while text.len() < full {
            match pieces.recv_timeout(if supply == Supply::Paused { first } else { further }) {
                Ok(piece) => text.extend_from_slice(&piece?),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => return Ok(Supply::Ended),
            }
            supply = Supply::Flowing;
        }
        Ok(supply)
    }
}

/// Starts a thread that reads a stream to its end, or to its first error.
fn read_ahead<R: Read>(
    open: impl FnOnce() -> io::Result<R> + Send + 'static,
) -> io::Result<Pieces> {
    let (sender, receiver) = sync_channel(PIECES_AHEAD);
    let forward = move || {
        let mut stream = match open() {
            Ok(stream) => stream,
            Err(error) => return drop(sender.send(Err(error))),
        };
        let mut buffer = vec![0; PIECE];
        loop {
            let piece = match stream.read(&mut buffer) {
                Ok(0) => return,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read.map(|len| buffer[..len].to_vec()),
            };
            let is_error = piece.is_err();
            if sender.send(piece).is_err() || is_error {
                return;
            }
        }
    };
    std::thread::Builder::new().spawn(forward).map(|_| receiver)
}

/// Reads what a thread has read ahead, however long it must wait for that.
struct Ahead {
    pieces: Pieces,
    piece: Cursor<Vec<u8>>,
}

impl Read for Ahead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.fill_buf()?.is_empty()
            && let Ok(next) = self.pieces.recv()
        {
            self.piece = Cursor::new(next?);
        }
        self.piece.read(buffer)
    }
}
