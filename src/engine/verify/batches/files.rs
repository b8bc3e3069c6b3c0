//! The files that records name as their messages.
//!
//! A verdict on a file can confirm a guess at its contents, or show that it exists. So a batch reaches
//! only the files that the user has opened to it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::BatchError;
use crate::engine::admission::Stream;
use crate::engine::verify::input::unreadable;
use crate::engine::verify::pipeline::{Fault, Severity};
use crate::engine::verify::root::{Root, RootError};

/// Which files a record may name, and what it may learn of them.
#[derive(Default)]
pub enum FileAccess {
    #[default]
    None,
    /// The user has named this root. A file that cannot be read is a fault.
    Beneath(Arc<Root>),
    /// The user has only named keys, which anyone can copy into a record. So a file that cannot be
    /// read looks like a wrong signature.
    Discreet(Arc<Root>),
}

/// Why a record's file could not be opened.
#[derive(Debug, thiserror::Error)]
#[error("`file` {:?}: {cause}", format!("{path:.200}"))]
struct Unopened {
    path: String,
    cause: String,
    /// Whether the path's own text shows that it is outside the root.
    is_outside: bool,
}

impl FileAccess {
    pub(super) fn stream(&self, path: &str) -> Result<Stream, BatchError> {
        let (Self::Beneath(root) | Self::Discreet(root)) = self else {
            return Err(BatchError::NoRoot);
        };
        let (root, path) = (Arc::clone(root), path.to_owned());
        let open = move || open(&root, &path).map_err(io::Error::other);
        Ok(Stream { open: Arc::new(open), is_repeatable: true })
    }

    /// What a record whose stream has failed may be told.
    pub(super) fn fault(&self, error: io::Error) -> Option<Fault> {
        match (self, error.downcast::<Unopened>()) {
            (Self::Discreet(_), Ok(outside @ Unopened { is_outside: true, .. })) => {
                Some(Fault { severity: Severity::Unjudged, ..Fault::new(outside) })
            }
            (Self::Discreet(_), _) => None,
            (_, Ok(unopened)) => Some(Fault::new(unopened)),
            (_, Err(error)) => Some(Fault::new(format_args!("`file`: {}", unreadable(&error)))),
        }
    }
}

fn open(root: &Root, path: &str) -> Result<Box<dyn Read>, Unopened> {
    let unopened = |cause, is_outside| Unopened { path: path.into(), cause, is_outside };
    let (real, is_file) = root.look_up(Path::new(path)).map_err(|error| {
        unopened(format!("cannot read: {error}"), matches!(error, RootError::Outside(_)))
    })?;
    // A pipe or a device could keep us reading forever.
    let file = match is_file {
        true => File::open(real),
        false => Err(io::Error::other("not a regular file\nhint: give its contents as `msg`")),
    };
    Ok(Box::new(file.map_err(|error| unopened(unreadable(&error), false))?))
}
