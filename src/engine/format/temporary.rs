//! The one error for temporary files, so that no input or output takes the blame for them.

use std::{env, io};

use super::printable;

#[derive(Debug, thiserror::Error)]
#[error(
    "cannot write a temporary file in {}: {}\nhint: set TMPDIR to a directory that exists and has room",
    printable(&env::temp_dir().to_string_lossy()),
    .0.kind()
)]
pub struct TemporaryError(pub io::Error);
