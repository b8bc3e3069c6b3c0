//! The signers that the user trusts.

use std::path::Path;

use foldhash::HashMap;

use super::input::read_keys_on;
use super::{Input, InputError};
use crate::engine::curve::CurveId;
use crate::engine::format::keys::{self, Key};
use crate::engine::other_schemes::Suite;
use crate::engine::scheme::PublicKey;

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
    /// `curve` is that of bare points.
    pub fn load(paths: &[Input], curve: Option<CurveId>) -> Result<Option<Self>, InputError> {
        let mut keys = Vec::new();
        for input in paths {
            let files = match input {
                Input::Path(path) if path.is_dir() => files_in(input, path)?,
                _ => vec![input.clone()],
            };
            for file in files {
                keys.extend(keys_of(&file, curve)?.iter().map(Key::public));
                if keys.len() > MAX_KEYS {
                    let cause =
                        format!("more than {MAX_KEYS} keys\nhint: split the batch by signer");
                    return Err(file.error(None, cause));
                }
            }
        }
        Ok((!keys.is_empty()).then(|| Self::new(&keys)))
    }

    fn new(keys: &[PublicKey]) -> Self {
        let first = keys[0].curve.into();
        let common_suite = keys.iter().all(|key| Suite::from(key.curve) == first).then_some(first);
        let mut trust = Self { keys: Vec::new(), suites_of: HashMap::default(), common_suite };
        for key in keys {
            let encoded = key.encode();
            if !trust.includes(key.curve.into(), &encoded) {
                for encoding in [encoded.clone(), key.compress()] {
                    trust.suites_of.entry(encoding).or_default().push(key.curve.into());
                }
                trust.keys.push((key.curve.into(), encoded));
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
fn keys_of(input: &Input, curve: Option<CurveId>) -> Result<Vec<Key>, InputError> {
    let name = input.name();
    if name.len() > 40 && const_hex::check(&name).is_ok() && !Path::new(&name).exists() {
        return keys::parse_on(name.as_bytes(), curve).map_err(|(_, e)| input.error(None, e));
    }
    read_keys_on(input, curve)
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
