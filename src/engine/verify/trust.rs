//! The signers that the user trusts.

use std::path::Path;

use foldhash::HashMap;

use super::input::read_key_file;
use super::{Input, InputError};
use crate::engine::format::keys::{self, Signer};
use crate::engine::suite::Suite;

const MAX_KEYS: usize = 1_000_000;

/// At least one key.
pub struct Trust {
    /// Distinct, each with its usual encoding.
    keys: Vec<(Suite, Vec<u8>)>,
    /// Every encoding of every key. Curves over one field can share a compressed point.
    suites_of: HashMap<Vec<u8>, Vec<Suite>>,
    common_suite: Option<Suite>,
}

impl Trust {
    /// The keys in these files, and in the files of these directories. `None` if there are no paths.
    /// `suite` is that of bare keys.
    pub fn load(paths: &[Input], suite: Option<Suite>) -> Result<Option<Self>, InputError> {
        let mut keys = Vec::new();
        for input in paths {
            let files = match input {
                Input::Path(path) if path.is_dir() => files_in(input, path)?,
                _ => vec![input.clone()],
            };
            for file in files {
                keys.extend(keys_of(&file, suite)?);
                if keys.len() > MAX_KEYS {
                    let cause =
                        format!("more than {MAX_KEYS} keys\nhint: split the batch by signer");
                    return Err(file.error(None, cause));
                }
            }
        }
        Ok((!keys.is_empty()).then(|| Self::new(keys)))
    }

    fn new(signers: Vec<Signer>) -> Self {
        let first = signers[0].suite;
        let common_suite = signers.iter().all(|signer| signer.suite == first).then_some(first);
        let mut trust = Self { keys: Vec::new(), suites_of: HashMap::default(), common_suite };
        for Signer { suite, encodings } in signers {
            if !trust.includes(suite, &encodings[0]) {
                trust.keys.push((suite, encodings[0].clone()));
                for encoding in encodings {
                    trust.suites_of.entry(encoding).or_default().push(suite);
                }
            }
        }
        trust
    }

    pub fn keys(&self) -> &[(Suite, Vec<u8>)] {
        &self.keys
    }

    pub fn includes(&self, suite: Suite, encoded: &[u8]) -> bool {
        self.suites_of.get(encoded).is_some_and(|suites| suites.contains(&suite))
    }

    /// The curve or scheme for a record that names none: that of all the keys, or else that of its own.
    pub fn suite_for(&self, encoded: &[u8]) -> Option<Suite> {
        self.common_suite.or_else(|| Some(self.suites_of.get(encoded)?[0]))
    }
}

/// A point in hex may stand in place of a file's name.
fn keys_of(input: &Input, suite: Option<Suite>) -> Result<Vec<Signer>, InputError> {
    let name = input.name();
    if name.len() > 40 && const_hex::check(&name).is_ok() && !Path::new(&name).exists() {
        return keys::signers(name.as_bytes(), suite).map_err(|(_, e)| input.error(None, e));
    }
    read_key_file(input, |file| keys::signers(file, suite))
}

/// The files of a directory by name, without hidden ones and subdirectories.
fn files_in(input: &Input, directory: &Path) -> Result<Vec<Input>, InputError> {
    let entries = directory.read_dir().and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let mut entries = entries.map_err(|error| input.read_error(error))?;
    entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<_> =
        entries.iter().map(|entry| entry.path()).filter(|p| p.is_file()).collect();
    paths.sort();
    if paths.is_empty() {
        return Err(
            input.error(None, "no key found\nhint: the directory should hold public key files")
        );
    }
    Ok(paths.into_iter().map(Input::Path).collect())
}
