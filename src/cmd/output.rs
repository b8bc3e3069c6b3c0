//! Writing to the terminal and to files, without ever panicking.

use std::fmt::Arguments;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Error, progress};

/// A line on stderr. If that fails, there is nowhere left to say so.
pub fn note(message: Arguments) {
    let _ = progress::aside(|| writeln!(io::stderr(), "{message}"));
}

pub fn print(bytes: &[u8]) -> Result<(), Error> {
    Stdout.write_all(bytes).and_then(|()| Stdout.flush()).map_err(Error::Output)
}

/// Standard output, kept clear of the progress bar.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let write = || io::stdout().write_all(bytes).map(|()| bytes.len());
        if io::stdout().is_terminal() { progress::aside(write) } else { write() }
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    OwnerOnly,
    /// Whatever the umask allows.
    Usual,
}

/// A file that is written in full, but not yet under its name. Dropping it leaves nothing.
pub struct Staged {
    file: NamedTempFile,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, contents: &[u8], access: Access) -> Result<Self, Error> {
        let write = || {
            // Renaming onto a device or a pipe would replace it, not write to it.
            if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
                return Err(io::Error::other("not a regular file"));
            }
            let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty());
            let mut file = tempfile::Builder::new()
                .prefix(".ecbv")
                .make_in(directory.unwrap_or(Path::new(".")), |path| access.create(path))?;
            file.as_file_mut().write_all(contents)?;
            Ok(file)
        };
        let file = write().map_err(|error| Error::Save { path: path.into(), error })?;
        Ok(Self { file, path: path.into() })
    }

    /// Waits until the contents would survive a power cut.
    pub fn synced(self) -> Result<Self, Error> {
        match self.file.as_file().sync_all() {
            Ok(()) => Ok(self),
            Err(error) => Err(Error::Save { path: self.path, error }),
        }
    }

    pub fn commit(self, overwrite: bool) -> Result<(), Error> {
        let Self { file, path } = self;
        let renamed = if overwrite { file.persist(&path) } else { file.persist_noclobber(&path) };
        renamed.map(drop).map_err(|failure| Error::Save { path, error: failure.error })
    }
}

impl Access {
    fn create(self, path: &Path) -> io::Result<std::fs::File> {
        let mut options = std::fs::File::options();
        #[cfg(unix)]
        if self == Self::OwnerOnly {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        options.write(true).create_new(true).open(path)
    }
}
