//! Opening a user's files, and saying where in them something is wrong.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use zeroize::Zeroizing;

use crate::engine::format::blocks::{LineError, Stream};
use crate::engine::format::unicode::{AsUtf8, without_bom};
use crate::engine::format::{packed, printable};

/// A file, or `-` for standard input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Stdin,
    Path(PathBuf),
}

/// A cause, at a place in a file.
#[derive(Debug, thiserror::Error)]
pub struct InputError {
    file: String,
    line: Option<u64>,
    cause: String,
}

impl InputError {
    /// On one line.
    pub fn brief(&self) -> String {
        self.to_string().replace("\nhint: ", "; ")
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", printable(&self.file), self.cause)
    }
}

impl<P: AsRef<std::ffi::OsStr>> From<P> for Input {
    fn from(path: P) -> Self {
        if path.as_ref() == "-" { Self::Stdin } else { Self::Path(Path::new(&path).into()) }
    }
}

impl Input {
    pub fn name(&self) -> String {
        match self {
            Self::Stdin => "-".into(),
            Self::Path(path) => path.to_string_lossy().into(),
        }
    }

    /// Its name without the directory and the last extension.
    pub fn stem(&self) -> String {
        Path::new(&self.name()).file_stem().unwrap_or_default().to_string_lossy().into()
    }

    pub fn error(&self, line: Option<u64>, cause: impl fmt::Display) -> InputError {
        let file = if *self == Self::Stdin { "stdin".into() } else { self.name() };
        InputError { file, line, cause: cause.to_string() }
    }

    pub fn read_error(&self, error: io::Error) -> InputError {
        self.error(None, unreadable(&error))
    }

    pub fn line_error(&self, line: u64, error: LineError) -> InputError {
        match error {
            LineError::Io(error) => self.read_error(error),
            LineError::Below(lines, cause) => self.error(Some(line + lines), cause),
            _ => self.error(Some(line), error),
        }
    }

    /// The path, if the file can be read more than once.
    pub fn regular_file(&self) -> Option<&Path> {
        match self {
            Self::Path(path) if path.is_file() => Some(path),
            _ => None,
        }
    }

    /// A pipe does not tell its size.
    pub fn size(&self) -> Option<u64> {
        Some(self.regular_file()?.metadata().ok()?.len())
    }

    pub fn open(&self) -> Result<Box<dyn Read + Send>, InputError> {
        self.try_open().map_err(|error| self.read_error(error))
    }

    pub(super) fn try_open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Stdin => Box::new(Counted(io::stdin())),
            Self::Path(path) => Box::new(Counted(File::open(path)?)),
        })
    }

    /// Whether its bytes may come bit by bit, as from a pipe, a socket or a terminal.
    pub fn is_live(&self) -> bool {
        let metadata = match self {
            Self::Stdin => same_file::Handle::stdin().and_then(|stdin| stdin.as_file().metadata()),
            Self::Path(path) => path.metadata(),
        };
        metadata.is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
    }

    /// Its text, unpacked if it is packed, as `decode` makes it. Unless `may_pause`, a pipe is read as
    /// if it were a file.
    pub fn stream<R: Read + Send + 'static>(
        &self,
        may_pause: bool,
        decode: fn(Box<dyn Read + Send>) -> R,
    ) -> Result<Stream<'static>, InputError> {
        let input = self.clone();
        let open = move || packed::text_in(input.try_open()?);
        let stream = match may_pause && self.is_live() {
            true => Stream::pipe(move || open().map(|(text, _)| decode(text))),
            false => open().and_then(|(text, packing)| match packing {
                Some(_) => Stream::file_ahead(decode(text)),
                None => Ok(Stream::file(decode(text))),
            }),
        };
        stream.map_err(|error| self.read_error(error))
    }

    /// Its bytes as they are, since a message is never unpacked.
    pub fn message_stream(&self) -> Result<Stream<'static>, InputError> {
        if !self.is_live() {
            return self.open().map(Stream::file);
        }
        let input = self.clone();
        Stream::pipe(move || input.try_open()).map_err(|error| self.read_error(error))
    }

    /// All of a text in UTF-8 or UTF-16, if it has at most `mebibytes`.
    pub fn read_text(&self, mebibytes: u64) -> Result<String, InputError> {
        let (mut text, limit) = (Vec::new(), mebibytes << 20);
        let mut stream = AsUtf8::new(self.open()?).take(limit + 1);
        if stream.read_to_end(&mut text).map_err(|error| self.read_error(error))? as u64 > limit {
            let cause = format!("more than {mebibytes} MiB\nhint: check that it is the right file");
            return Err(self.error(None, cause));
        }
        text.drain(..text.len() - without_bom(&text).len());
        let cause = "not text in UTF-8 or UTF-16\nhint: check that it is the right file";
        String::from_utf8(text).map_err(|_| self.error(None, cause))
    }

    /// The first `limit` bytes, in a buffer that is never moved and is wiped after use.
    pub fn read_head(&self, limit: usize) -> Result<Zeroizing<Vec<u8>>, InputError> {
        self.read_wiped(self.open()?, limit)
    }

    pub(super) fn read_wiped(
        &self,
        stream: impl Read,
        limit: usize,
    ) -> Result<Zeroizing<Vec<u8>>, InputError> {
        let mut head = Zeroizing::new(Vec::with_capacity(limit));
        stream.take(limit as u64).read_to_end(&mut head).map_err(|e| self.read_error(e))?;
        Ok(head)
    }
}

static BYTES_READ: AtomicU64 = AtomicU64::new(0);

/// From all inputs so far, for a progress bar.
pub fn bytes_read() -> u64 {
    BYTES_READ.load(Ordering::Relaxed)
}

/// For an input that was not read through [`Input::open`].
pub fn count_read(bytes: u64) {
    BYTES_READ.fetch_add(bytes, Ordering::Relaxed);
}

struct Counted<R>(R);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&len| count_read(len as u64))
    }
}

/// Why a file could not be read, and what to try.
pub(super) fn unreadable(error: &io::Error) -> String {
    let hint = match error.kind() {
        io::ErrorKind::NotFound => "\nhint: a relative path starts from the working directory",
        io::ErrorKind::IsADirectory => "\nhint: name the files in it",
        io::ErrorKind::PermissionDenied => "\nhint: check the file's owner and mode",
        _ => "",
    };
    format!("cannot read: {error}{hint}")
}
