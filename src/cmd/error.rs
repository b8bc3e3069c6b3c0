//! Why a command could not give an answer. Each of these is exit status 2.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use crate::engine::audit::AuditError;
use crate::engine::batch::{SettingsError, VerifierError};
use crate::engine::bench::render::PlotError;
use crate::engine::bench::{BenchError, CompareError};
use crate::engine::features::LeftOut;
use crate::engine::forge::{ForgeError, spec};
use crate::engine::format::names::NameError;
use crate::engine::format::record::MappingError;
use crate::engine::format::{TemporaryError, printable};
use crate::engine::verify::{InputError, VerifyError};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{cause}\nhint: {hint}")]
    Usage { cause: String, hint: String },
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    LeftOut(#[from] LeftOut),
    #[error(transparent)]
    Name(#[from] NameError),
    #[error(transparent)]
    Mapping(#[from] MappingError),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Verifier(#[from] VerifierError),
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error(transparent)]
    Attack(#[from] spec::Error),
    #[error(transparent)]
    Audit(#[from] AuditError),
    #[error(transparent)]
    Bench(#[from] BenchError),
    #[error("{}: {error}", printable(name))]
    Row { name: String, error: BenchError },
    #[error(transparent)]
    Compare(#[from] CompareError),
    #[error(transparent)]
    Plot(#[from] PlotError),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    #[error(
        "{}: cannot write: {error}\nhint: {}",
        printable(&path.to_string_lossy()), saving_hint(error)
    )]
    Save { path: PathBuf, error: io::Error },
    #[error(transparent)]
    Temporary(#[from] TemporaryError),
    #[error("cannot watch for signals: {0}\nhint: raise the limits on threads and open files")]
    Signals(io::Error),
    #[error("the operating system gave no random bytes: {0}")]
    Randomness(#[from] getrandom::Error),
    #[error("cannot start the threads: {0}\nhint: lower --threads")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

fn saving_hint(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            "free some space, or write to another disk"
        }
        io::ErrorKind::FileTooLarge => "raise the limit on the size of files, as with `ulimit -f`",
        _ => "it must be a file, in a directory that you can write to",
    }
}

impl Error {
    pub fn usage(cause: impl Display, hint: impl Display) -> Self {
        Self::Usage { cause: cause.to_string(), hint: hint.to_string() }
    }

    /// A report may also fail in the temporary file that holds part of it.
    pub fn of_report(error: io::Error) -> Self {
        error.downcast::<TemporaryError>().map_or_else(Self::Output, Self::from)
    }

    /// The reader has left, as `head` does, and wants no message.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl From<VerifyError> for Error {
    fn from(error: VerifyError) -> Self {
        match error {
            VerifyError::Input(error) => Self::Input(error),
            VerifyError::Verifier(error) => Self::Verifier(error),
            VerifyError::Output(error) => Self::of_report(error),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_is_not_blamed_on_the_directory() {
        let message =
            |kind| Error::Save { path: "a".into(), error: io::Error::from(kind) }.to_string();
        assert!(message(io::ErrorKind::StorageFull).ends_with("or write to another disk"));
        assert!(message(io::ErrorKind::PermissionDenied).ends_with("that you can write to"));
    }
}
