//! The signers that the user trusts: their keys, their names, and what each is trusted for.
//!
//! A key's names are those that its file gives it, or else the file's stem. In a directory only the
//! stem counts, so that one signer's file cannot claim another's name.

use std::path::Path;

use foldhash::HashMap;

use super::input::read_key_file;
use super::{Input, InputError};
use crate::engine::collect::sort_by_key;
use crate::engine::curve::CurveId;
use crate::engine::format::keys::{
    self, KeyDefaults, KeyError, KeyFile, MAX_KEYS, Origin, Purpose, Scope, Signer, Unsupported,
};
use crate::engine::format::signature::minisign::KeyNumber;
use crate::engine::other_schemes::OtherScheme;
use crate::engine::scheme::{Reason, Scheme};
use crate::engine::suite::Suite;

const MAX_WARNINGS: usize = 10;

/// A trusted key, under one of its names.
#[derive(Clone, Copy)]
pub struct TrustedKey<'a> {
    /// Its place in [`Trust::keys`].
    pub index: usize,
    pub suite: Suite,
    /// Its usual encoding in `suite`, which is the variant if it was wanted for one.
    pub bytes: &'a [u8],
    pub name: &'a str,
}

/// One name of a key, and what the key is trusted for under that name.
struct Listing {
    key: usize,
    name: String,
    scope: Scope,
}

#[derive(Default)]
pub struct Trust {
    /// Distinct, each with its usual encoding.
    keys: Vec<(Suite, Vec<u8>)>,
    /// Every encoding of every key. Curves over one field can share a compressed point.
    keys_by_encoding: HashMap<Vec<u8>, Vec<usize>>,
    listings: Vec<Listing>,
    listings_by_key: Vec<Vec<usize>>,
    listings_by_name: HashMap<String, Vec<usize>>,
    listings_by_number: HashMap<KeyNumber, Vec<usize>>,
    /// The curves and schemes of `keys`, each once.
    suites: Vec<Suite>,
    /// Those of the keys that their files bar from verifying.
    barred_suites: Vec<Suite>,
    /// Keys that would be trusted, if ecbv could verify under them: one of each sort.
    unsupported: Vec<Unsupported>,
    /// By their kind and their `alg`.
    unsupported_by_sort: HashMap<(String, Option<String>), usize>,
    unsupported_by_name: HashMap<String, Vec<usize>>,
    warnings: Vec<InputError>,
}

impl Trust {
    /// The keys in these files, and in the files of these directories. `None` if there are no paths.
    pub fn load(paths: &[Input], defaults: KeyDefaults) -> Result<Option<Self>, InputError> {
        let (mut trust, mut count) = (Self::default(), 0);
        for input in paths {
            let (files, origin) = match input {
                Input::Path(path) if path.is_dir() => (files_in(input, path)?, Origin::InFolder),
                _ => (vec![input.clone()], Origin::Named),
            };
            for file in files {
                let found = keys_of(&file, defaults, origin)?;
                count += found.signers.len() + found.unsupported.len();
                if count > MAX_KEYS {
                    return Err(file.error(None, KeyError::TooMany));
                }
                trust.add_file(&file, found, origin);
            }
        }
        Ok((!paths.is_empty()).then_some(trust))
    }

    fn add_file(&mut self, file: &Input, found: KeyFile, origin: Origin) {
        let KeyFile { signers, unsupported, damaged } = found;
        for (line, error) in damaged.iter().take(MAX_WARNINGS) {
            let error = error.to_string();
            let cause = error.lines().next().unwrap_or_default();
            self.warnings.push(file.error(*line, format!("passed over: {cause}")));
        }
        if let more @ 1.. = damaged.len().saturating_sub(MAX_WARNINGS) {
            self.warnings.push(file.error(None, format!("passed over {more} more")));
        }
        if signers.iter().all(|signer| signer.scope.is_empty(signer.suite)) {
            let cause = "no key here may verify: `use`, `key_ops` or `alg` rules each one out";
            self.warnings.push(file.error(None, cause));
        }

        let stem = file.stem();
        let names = |own: Vec<String>| match origin {
            Origin::Named if !own.is_empty() => own,
            Origin::Named | Origin::InFolder => vec![stem.clone()],
        };
        for signer in signers {
            self.add(Signer { names: names(signer.names), ..signer });
        }
        for key in unsupported {
            self.add_unsupported(Unsupported { names: names(key.names), ..key });
        }
    }

    fn add_unsupported(&mut self, mut key: Unsupported) {
        let algorithm = match &key.scope {
            Scope::OtherUse | Scope::OtherOperations => return,
            Scope::Algorithm(name) => Some(name.to_string()),
            _ => None,
        };
        let next = self.unsupported.len();
        let sort = *self.unsupported_by_sort.entry((key.kind.clone(), algorithm)).or_insert(next);
        for name in key.names.drain(..) {
            note(self.unsupported_by_name.entry(name).or_default(), sort);
        }
        self.unsupported.extend((sort == next).then_some(key));
    }

    fn add(&mut self, Signer { suite, encodings, names, scope }: Signer) {
        if scope.is_empty(suite) {
            return note(&mut self.barred_suites, suite);
        }
        let key =
            self.index_of(suite, &encodings[0]).unwrap_or_else(|| self.add_key(suite, encodings));
        for name in names {
            let listing = self.listings.len();
            self.listings_by_key[key].push(listing);
            self.listings_by_name.entry(name.clone()).or_default().push(listing);
            if let Scope::Numbered { number, .. } = scope {
                self.listings_by_number.entry(number).or_default().push(listing);
            }
            self.listings.push(Listing { key, name, scope: scope.clone() });
        }
    }

    fn add_key(&mut self, suite: Suite, encodings: Vec<Vec<u8>>) -> usize {
        let index = self.keys.len();
        note(&mut self.suites, suite);
        self.keys.push((suite, encodings[0].clone()));
        self.listings_by_key.push(Vec::new());
        for encoding in encodings {
            self.keys_by_encoding.entry(encoding).or_default().push(index);
        }
        index
    }

    /// What was passed over in the files, for the user to hear of.
    pub fn warnings(&self) -> &[InputError] {
        &self.warnings
    }

    /// The keys that are trusted for something. A JWK's own members may leave none.
    pub fn keys(&self) -> &[(Suite, Vec<u8>)] {
        &self.keys
    }

    /// The curve or scheme for a record that names none: that of all the keys, or else that of its own.
    pub fn suite_for(&self, encoded: &[u8]) -> Option<Suite> {
        match self.suites[..] {
            [common] => Some(common),
            _ => Some(self.keys[self.keys_by_encoding.get(encoded)?[0]].0),
        }
    }

    /// The key with this encoding under the first name that serves the purpose, or why none does.
    pub fn find(
        &self,
        suite: Suite,
        encoded: &[u8],
        purpose: Purpose,
    ) -> Result<TrustedKey<'_>, Reason> {
        let own = self.index_of(suite, encoded).map(|index| self.at(index, purpose));
        match (own, suite.as_variant()) {
            (None | Some(Err(_)), Some(variant)) => self.borrowed(variant, encoded),
            (own, _) => own.unwrap_or(Err(Reason::UntrustedKey)),
        }
    }

    /// The key of the variant's curve that has this encoding in the variant.
    fn borrowed(&self, variant: CurveId, encoded: &[u8]) -> Result<TrustedKey<'_>, Reason> {
        // An x alone stands for the points of either sign.
        let prefixes: &[&[u8]] =
            if Scheme::of(variant) == Scheme::Bip340 { &[&[2], &[3]] } else { &[&[]] };
        let find = |prefix: &&[u8]| {
            let index = self.index_of(variant.usual().into(), &[prefix, encoded].concat())?;
            self.at(index, Purpose::Variant(variant)).ok()
        };
        prefixes.iter().find_map(find).ok_or(Reason::UntrustedKey)
    }

    /// The keys of this name that serve the purpose, each once.
    pub fn named(&self, name: &str, purpose: Purpose) -> Vec<TrustedKey<'_>> {
        self.distinct(self.listings_by_name.get(name), purpose)
    }

    /// An upper bound on [`Self::named`], in constant time.
    pub fn count_named(&self, name: &str) -> usize {
        self.listings_by_name.get(name).map_or(0, Vec::len)
    }

    /// The keys that have this number of minisign's or signify's, and serve the purpose.
    pub fn numbered(&self, number: KeyNumber, purpose: Purpose) -> Vec<TrustedKey<'_>> {
        self.distinct(self.listings_by_number.get(&number), purpose)
    }

    /// The keys that serve the purpose, each once.
    pub fn all(&self, purpose: Purpose) -> impl Iterator<Item = TrustedKey<'_>> {
        (0..self.keys.len()).filter_map(move |index| self.at(index, purpose).ok())
    }

    /// The curves and schemes of the trusted keys.
    pub fn suites(&self) -> &[Suite] {
        &self.suites
    }

    /// Those of the keys that `use`, `key_ops` or `alg` bars from verifying.
    pub fn barred_suites(&self) -> &[Suite] {
        &self.barred_suites
    }

    /// The keys that would be trusted, if ecbv could verify under them.
    pub fn unsupported(&self) -> impl Iterator<Item = &Unsupported> {
        self.unsupported.iter()
    }

    /// Those of this name.
    pub fn unsupported_named(&self, name: &str) -> impl Iterator<Item = &Unsupported> {
        self.unsupported_by_name
            .get(name)
            .into_iter()
            .flatten()
            .map(|&sort| &self.unsupported[sort])
    }

    /// Whether a key of this type of OpenSSH's, which ecbv cannot use for it, may be trusted.
    pub fn may_hold(&self, ssh_type: &str) -> bool {
        let is_rsa = ssh_type == "ssh-rsa";
        self.unsupported().any(|key| key.is(if is_rsa { "RSA" } else { ssh_type }))
            || (is_rsa && self.suites.contains(&OtherScheme::Rsa.into()))
    }

    fn index_of(&self, suite: Suite, encoded: &[u8]) -> Option<usize> {
        let mut candidates = self.keys_by_encoding.get(encoded)?.iter().copied();
        candidates.find(|&index| self.keys[index].0 == suite)
    }

    fn at(&self, index: usize, purpose: Purpose) -> Result<TrustedKey<'_>, Reason> {
        let listings = &self.listings_by_key[index];
        let allowed = listings.iter().find_map(|&listing| self.listed(listing, purpose).ok());
        allowed.map_or_else(|| self.listed(listings[0], purpose), Ok)
    }

    fn listed(&self, listing: usize, purpose: Purpose) -> Result<TrustedKey<'_>, Reason> {
        let Listing { key, name, scope } = &self.listings[listing];
        let (own, bytes) = &self.keys[*key];
        let suite = if let Purpose::Variant(variant) = purpose { variant.into() } else { *own };
        let part = own.key_part(suite, bytes.len()).ok_or(Reason::UntrustedKey)?;
        scope.allows(suite, purpose)?;
        Ok(TrustedKey { index: *key, suite, bytes: &bytes[part], name })
    }

    fn distinct(&self, listings: Option<&Vec<usize>>, purpose: Purpose) -> Vec<TrustedKey<'_>> {
        let allowed = listings.into_iter().flatten().flat_map(|&i| self.listed(i, purpose));
        let mut keys: Vec<_> = allowed.collect();
        sort_by_key(&mut keys, |key| key.index);
        keys.dedup_by_key(|key| key.index);
        keys
    }
}

fn note<T: PartialEq>(distinct: &mut Vec<T>, item: T) {
    if !distinct.contains(&item) {
        distinct.push(item);
    }
}

/// A point in hex, or an `npub`, may stand in place of a file's name.
fn keys_of(input: &Input, defaults: KeyDefaults, origin: Origin) -> Result<KeyFile, InputError> {
    let name = input.name();
    let is_key = const_hex::check(&name).is_ok() || keys::is_npub(&name);
    if name.len() > 40 && is_key && !Path::new(&name).exists() {
        return keys::signers(name.as_bytes(), defaults, origin)
            .map_err(|(_, e)| input.error(None, e));
    }
    read_key_file(input, |file| keys::signers(file, defaults, origin))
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
