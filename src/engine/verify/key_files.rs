//! Reads the files and directories of `--key` into a [`Trust`].
//!
//! A key's names are those that its file gives it, or else the file's stem. In a directory only the
//! stem counts, so that one signer's file cannot claim another's name.

use std::path::Path;

use super::key_source::read_signers;
use super::{Input, InputError};
use crate::engine::admission::Trust;
use crate::engine::format::keys::{self, KeyDefaults, KeyError, KeyFile, MAX_KEYS, Origin};

/// The most damaged items of one file that are named.
const MAX_WARNINGS: usize = 10;

/// The keys in these files, and in the files of these directories. A table that has no `kid` has its
/// names in `name_column`. `warn` hears of what is passed over.
pub fn load_trust(
    paths: &[Input],
    defaults: KeyDefaults,
    name_column: Option<&str>,
    warn: &mut dyn FnMut(InputError),
) -> Result<Trust, InputError> {
    let (mut trust, mut count) = (Trust::default(), 0);
    for input in paths {
        let (files, origin) = match input {
            Input::Path(path) if path.is_dir() => (files_in(input, path)?, Origin::InFolder),
            _ => (vec![input.clone()], Origin::Named),
        };
        for file in files {
            let key_itself = key_itself(&file);
            let stem = [if key_itself.is_some() { file.name() } else { file.stem() }];
            let mut take = |found: KeyFile| {
                count += found.signers.len() + found.unsupported.len();
                if count > MAX_KEYS {
                    return Err(file.error(None, KeyError::TooMany));
                }
                warn_of_unused(&file, &found, warn);
                for key in &found.signers {
                    trust.add(key, names(&key.names, &stem, origin));
                }
                for key in &found.unsupported {
                    trust.add_unsupported(key, names(&key.names, &stem, origin));
                }
                Ok(())
            };
            let title_lines = match &key_itself {
                Some(text) => {
                    let found = keys::signers(text.as_bytes(), defaults, origin);
                    take(found.map_err(|(_, cause)| file.error(None, cause))?).map(|()| 0)?
                }
                None => read_signers(&file, defaults, name_column, origin, &mut take)?,
            };
            if title_lines > 0 {
                let plural = if title_lines == 1 { "" } else { "s" };
                warn(
                    file.error(None, format!("passed over: a title of {title_lines} line{plural}")),
                );
            }
        }
    }
    Ok(trust)
}

fn names<'a>(listed: &'a [String], stem: &'a [String], origin: Origin) -> &'a [String] {
    if origin == Origin::Named && !listed.is_empty() { listed } else { stem }
}

fn warn_of_unused(file: &Input, found: &KeyFile, warn: &mut dyn FnMut(InputError)) {
    for (line, error) in found.damaged.iter().take(MAX_WARNINGS) {
        let error = error.to_string();
        let cause = error.lines().next().unwrap_or_default();
        warn(file.error(*line, format!("passed over: {cause}")));
    }
    if let more @ 1.. = found.damaged.len().saturating_sub(MAX_WARNINGS) {
        warn(file.error(None, format!("passed over {more} more")));
    }
    if found.signers.iter().all(|signer| signer.scope.is_empty(signer.suite)) {
        warn(
            file.error(
                None,
                "no key here may verify: `use`, `key_ops` or `alg` rules each one out",
            ),
        );
    }
}

/// The text of a key file, if a point in hex, an `npub` or a minisign key stands in place of its name.
fn key_itself(input: &Input) -> Option<String> {
    let name = input.name();
    let is_bare = name.len() > 40 && (const_hex::check(&name).is_ok() || keys::is_npub(&name));
    let file = if is_bare { Some(name.clone()) } else { keys::minisign_file(&name) };
    file.filter(|_| !Path::new(&name).exists())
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
