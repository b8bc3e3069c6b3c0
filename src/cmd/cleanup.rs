//! The list of what must be cleared away before this process ends.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub enum Thing {
    File(PathBuf),
    /// A directory with all that is in it.
    Tree(PathBuf),
    /// A directory, which stays if it has come to hold anything.
    EmptyDirectory(PathBuf),
    #[cfg(unix)]
    ProcessGroup(rustix::process::Pid),
}

impl Thing {
    /// This fails if the thing is gone already, which is the usual case.
    pub fn clear(&self) {
        let _ = match self {
            Self::File(path) => fs::remove_file(path),
            Self::Tree(path) => fs::remove_dir_all(path),
            Self::EmptyDirectory(path) => fs::remove_dir(path),
            #[cfg(unix)]
            Self::ProcessGroup(leader) => {
                use rustix::process::{Signal, kill_process_group};
                kill_process_group(*leader, Signal::KILL).map_err(Into::into)
            }
        };
    }
}

/// In the order in which they were made.
type Things = BTreeMap<u64, Thing>;

pub fn things() -> MutexGuard<'static, Things> {
    static THINGS: Mutex<Things> = Mutex::new(Things::new());
    THINGS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn kill_children() {
    #[cfg(unix)]
    things()
        .values()
        .filter(|thing| matches!(thing, Thing::ProcessGroup(_)))
        .for_each(Thing::clear);
}

/// For a process that is about to end. The lock is kept, so that no thread makes anything more.
pub fn clear_for_good() {
    let things = things();
    things.values().rev().for_each(Thing::clear);
    std::mem::forget(things);
}
