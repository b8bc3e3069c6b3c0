//! Writing to stdout and stderr, without ever panicking.

use std::fmt::{Arguments, Display};
use std::io::{self, IsTerminal, Write};

use super::{Error, progress, streams};
use crate::engine::format::printable;

/// Lines on stderr, safe for a terminal. If that fails, there is nowhere left to say so.
pub fn note(message: Arguments) {
    let lines: String =
        message.to_string().split('\n').map(|line| printable(line) + "\n").collect();
    let _ = progress::aside(|| io::stderr().write_all(lines.as_bytes()));
}

pub fn warn(warning: impl Display) {
    note(format_args!("ecbv: warning: {warning}"));
}

pub fn print(bytes: &[u8]) -> Result<(), Error> {
    Stdout.write_all(bytes).and_then(|()| Stdout.flush()).map_err(Error::Output)
}

/// Standard output, kept clear of the progress bar.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        streams::check_stdout()?;
        let write = || io::stdout().write_all(bytes).map(|()| bytes.len());
        if io::stdout().is_terminal() { progress::aside(write) } else { write() }
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

/// Standard error, kept clear of the progress bar.
pub struct Stderr;

impl Write for Stderr {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        progress::aside(|| io::stderr().write_all(bytes).map(|()| bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
