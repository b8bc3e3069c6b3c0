//! The directory beneath which an input may name files. An input may be a stranger's, so no answer
//! here shows whether a path outside exists.

use std::io;
use std::path::{Component, Path, PathBuf};

/// No system opens a longer path.
const MAX_PATH: usize = 4096;

#[derive(Clone)]
pub struct Root {
    /// The root, with its links resolved.
    directory: PathBuf,
    /// The root as the user wrote it, made absolute. Inputs may name it in either way.
    written: PathBuf,
    working_directory: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum RootError {
    /// The path's own text shows this, so the disk has not been asked.
    #[error(
        "it is outside {0:?}, or has `..` after a name\n\
         hint: name a directory that holds it with --root"
    )]
    Outside(PathBuf),
    /// The file is missing, or a link on the way to it leads outside.
    #[error(
        "there is no such file beneath {0:?}\nhint: a relative path starts from the working directory"
    )]
    Missing(PathBuf),
}

impl Root {
    pub fn new(written: &Path) -> io::Result<Self> {
        let (directory, working_directory) =
            (written.canonicalize()?, Path::new(".").canonicalize()?);
        if !directory.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let written = absolute(&working_directory, written).unwrap_or_else(|| directory.clone());
        Ok(Self { directory, written, working_directory })
    }

    /// The real path of something beneath the root. A relative `path` starts from the working directory.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, RootError> {
        let real = self.whole(path)?.canonicalize().ok();
        real.filter(|real| real.starts_with(&self.directory)).ok_or_else(|| self.missing())
    }

    /// Like [`Self::resolve`], and also says whether the path leads to a regular file.
    pub fn look_up(&self, path: &Path) -> Result<(PathBuf, bool), RootError> {
        // Resolving asks the disk about each of the root's own parts too, and most paths have no link.
        let whole = self.whole(path)?;
        let kind_of = |path: &Path| Some(path.symlink_metadata().ok()?.file_type());
        let plain_kind = whole.strip_prefix(&self.directory).ok().and_then(|beneath| {
            let (mut part, mut kind) = (self.directory.clone(), None);
            for name in beneath {
                part.push(name);
                kind = Some(kind_of(&part).filter(|kind| !kind.is_symlink())?);
            }
            kind
        });
        if let Some(kind) = plain_kind {
            return Ok((whole, kind.is_file()));
        }
        let real = self.resolve(path)?;
        let is_file = real.is_file();
        Ok((real, is_file))
    }

    /// The absolute path, if by its text it is beneath the root.
    fn whole(&self, path: &Path) -> Result<PathBuf, RootError> {
        let Self { directory, written, working_directory } = self;
        let whole = absolute(working_directory, path)
            .filter(|whole| whole.starts_with(directory) || whole.starts_with(written))
            .ok_or_else(|| RootError::Outside(directory.clone()))?;
        if whole.as_os_str().len() <= MAX_PATH { Ok(whole) } else { Err(self.missing()) }
    }

    fn missing(&self) -> RootError {
        RootError::Missing(self.directory.clone())
    }
}

/// The path as seen from `start`, going by its text alone. `None` if it has `..` after a name, since
/// only the disk can tell where that leads.
fn absolute(start: &Path, path: &Path) -> Option<PathBuf> {
    let (mut whole, mut has_name) = (start.to_owned(), false);
    for part in path.components() {
        match part {
            Component::ParentDir if has_name => return None,
            Component::ParentDir => _ = whole.pop(),
            Component::CurDir => {}
            Component::Prefix(_) | Component::RootDir | Component::Normal(_) => whole.push(part),
        }
        has_name |= matches!(part, Component::Normal(_));
    }
    Some(whole)
}
