//! The signers that the user trusts: their keys, their names, and what each is trusted for.
//!
//! A *listing* is one key under one name, with every scope that any file gives the pair. So a row that
//! is repeated adds nothing. Keys, names, scopes and listings are numbered, and linked by their numbers.

use std::collections::BTreeSet;
use std::iter::successors;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::interner::Interner;
use super::unsupported::UnsupportedKeys;
use super::{Candidate, Purpose, When, limits};
use crate::engine::format::keys::{Scope, Signer, Unsupported};
use crate::engine::format::signature::minisign::KeyNumber;
use crate::engine::scheme::Scheme;
use crate::engine::scheme::ethereum::{self, Address};
use crate::engine::suite::Suite;

/// Ends a chain of listings.
const END: u32 = u32::MAX;

#[derive(Default)]
pub struct Trust {
    groups: Vec<Group>,
    keys: Vec<Key>,
    listings: Vec<Listing>,
    /// By key and name, the listings that are not their key's first.
    later_listings: HashMap<[u32; 2], u32>,
    /// By listing, its scopes after the first.
    later_scopes: HashMap<u32, BTreeSet<u32>>,
    scopes: Vec<Scope>,
    scope_numbers: HashMap<Scope, u32>,
    /// Includes the names of the keys that are barred or unsupported.
    names: Interner,
    /// By name, the start of its chain of listings.
    first_of_name: Vec<u32>,
    keys_by_number: HashMap<KeyNumber, BTreeSet<u32>>,
    /// The curves of the keys that `use`, `key_ops` or `alg` bars from verifying.
    barred_suites: BTreeSet<Suite>,
    pub(super) unsupported: UnsupportedKeys,
    /// Whether a key is trusted in its own scheme alone, and not in those that borrow its curve.
    keeps_schemes_apart: bool,
}

/// The keys of one curve or scheme.
struct Group {
    suite: Suite,
    keys: Vec<u32>,
    encodings: Interner,
    key_of_encoding: Vec<u32>,
    /// For points of secp256k1, the key of each address. It is filled when one is first looked up.
    key_of_address: OnceLock<HashMap<Address, u32>>,
}

struct Key {
    group: u32,
    /// The number of its usual encoding.
    encoding: u32,
    first_listing: u32,
    last_listing: u32,
}

struct Listing {
    key: u32,
    name: u32,
    scope: u32,
    next_of_key: u32,
    next_of_name: u32,
}

/// The trusted keys that may have made a signature.
#[derive(Clone, Copy)]
pub struct Selection<'p> {
    pub among: Among,
    /// The curve or scheme of the signature, if it is known.
    pub suite: Option<Suite>,
    pub purpose: Purpose<'p>,
    pub when: When,
}

#[derive(Clone, Copy)]
pub enum Among {
    All,
    /// The keys of the name with this [number](Trust::name_number).
    Name(u32),
    /// The keys with this number of minisign's or signify's.
    Number(KeyNumber),
}

impl Trust {
    /// An empty set, in which each key will be trusted for its own scheme alone.
    pub fn with_schemes_apart() -> Self {
        Self { keeps_schemes_apart: true, ..Self::default() }
    }

    /// Trusts the signer's key under each of these names. There must be at least one.
    pub fn add(&mut self, signer: &Signer, names: &[String]) {
        let Signer { suite, encodings, scope, .. } = signer;
        if scope.is_empty(*suite) {
            self.barred_suites.insert(*suite);
            return names.iter().for_each(|name| _ = self.add_name(name));
        }
        let key = self.add_key(*suite, encodings);
        if let Scope::Numbered { number, .. } = scope {
            self.keys_by_number.entry(*number).or_default().insert(key);
        }
        let scope = *self.scope_numbers.entry(scope.clone()).or_insert_with(|| {
            self.scopes.push(scope.clone());
            self.scopes.len() as u32 - 1
        });
        for name in names {
            let name = self.add_name(name);
            self.add_listing(key, name, scope);
        }
    }

    /// Notes a key that would be trusted under these names, if ecbv could verify under it.
    pub fn add_unsupported(&mut self, key: &Unsupported, names: &[String]) {
        let names: Vec<_> = names.iter().map(|name| self.add_name(name)).collect();
        self.unsupported.add(key, &names);
    }

    /// This application, if a trusted security key was enrolled for it.
    pub fn application(&self, claimed: &str) -> Option<&str> {
        self.scopes.iter().filter_map(Scope::application).find(|&trusted| trusted == claimed)
    }

    fn add_name(&mut self, name: &str) -> u32 {
        let number = self.names.intern(name.as_bytes());
        if number as usize == self.first_of_name.len() {
            self.first_of_name.push(END);
        }
        number
    }

    fn add_key(&mut self, suite: Suite, encodings: &[Vec<u8>]) -> u32 {
        let place =
            self.groups.iter().position(|group| group.suite == suite).unwrap_or_else(|| {
                let (keys, encodings, key_of_encoding, key_of_address) = Default::default();
                self.groups.push(Group { suite, keys, encodings, key_of_encoding, key_of_address });
                self.groups.len() - 1
            });
        let group = &mut self.groups[place];
        let encoding = group.encodings.intern(&encodings[0]);
        if let Some(&known) = group.key_of_encoding.get(encoding as usize) {
            return known;
        }
        let key = self.keys.len() as u32;
        group.key_of_encoding.push(key);
        for other in &encodings[1..] {
            if group.encodings.intern(other) as usize == group.key_of_encoding.len() {
                group.key_of_encoding.push(key);
            }
        }
        group.keys.push(key);
        group.key_of_address.take();
        self.keys.push(Key {
            group: place as u32,
            encoding,
            first_listing: END,
            last_listing: END,
        });
        key
    }

    fn add_listing(&mut self, key: u32, name: u32, scope: u32) {
        if let Some(known) = self.listing_of(key, name) {
            if self.listings[known as usize].scope != scope {
                self.later_scopes.entry(known).or_default().insert(scope);
            }
            return;
        }
        let listing = self.listings.len() as u32;
        let Key { first_listing, last_listing, .. } = &mut self.keys[key as usize];
        match std::mem::replace(last_listing, listing) {
            END => *first_listing = listing,
            before => {
                self.listings[before as usize].next_of_key = listing;
                self.later_listings.insert([key, name], listing);
            }
        }
        let next_of_name = std::mem::replace(&mut self.first_of_name[name as usize], listing);
        self.listings.push(Listing { key, name, scope, next_of_key: END, next_of_name });
    }

    fn listing_of(&self, key: u32, name: u32) -> Option<u32> {
        let first = self.keys[key as usize].first_listing;
        match self.listings.get(first as usize)?.name == name {
            true => Some(first),
            false => self.later_listings.get(&[key, name]).copied(),
        }
    }

    /// How many distinct keys are trusted for something.
    pub fn key_count(&self) -> usize {
        self.keys.len()
    }

    /// The curves and schemes of the trusted keys, each once.
    pub fn suites(&self) -> impl Iterator<Item = Suite> {
        self.groups.iter().map(|group| group.suite)
    }

    pub(super) fn barred_suites(&self) -> impl Iterator<Item = Suite> {
        self.barred_suites.iter().copied()
    }

    /// The number of a name that some key file gives, even to a key that can verify nothing.
    pub fn name_number(&self, name: &str) -> Option<u32> {
        self.names.find(name.as_bytes())
    }

    /// The name of a [`Candidate::signer`].
    pub fn name_of(&self, signer: u32) -> &str {
        let name = self.names.get(self.listings[signer as usize].name);
        str::from_utf8(name).expect("a name was added as text")
    }

    /// The number of a [`Candidate::signer`]'s key.
    pub fn key_of(&self, signer: u32) -> u32 {
        self.listings[signer as usize].key
    }

    pub(super) fn has_number(&self, number: KeyNumber) -> bool {
        self.keys_by_number.contains_key(&number)
    }

    /// The curve or scheme for a record that names none: that of all the keys, or else that of its own.
    pub(super) fn suite_for(&self, encoded: &[u8]) -> Option<Suite> {
        let holds = |group: &&Group| self.groups.len() == 1 || group.key_with(encoded).is_some();
        self.groups.iter().find(holds).map(|group| group.suite)
    }

    fn serves(&self, group: &Group, wanted: Option<Suite>) -> bool {
        wanted.is_none_or(|wanted| match self.keeps_schemes_apart {
            true => group.suite == wanted,
            false => group.suite.serves(wanted),
        })
    }

    /// The keys of each curve or scheme that can serve the selection.
    pub(super) fn by_kind(&self, selection: &Selection) -> impl Iterator<Item = Keys<'_>> {
        let serving = self.groups.iter().filter(|group| self.serves(group, selection.suite));
        serving.map(|group| Keys { trust: self, group })
    }

    /// The selected key that has this encoding in the selection's scheme.
    pub fn find(&self, encoded: &[u8], selection: &Selection) -> Option<Candidate<'_>> {
        least_limited(self.by_kind(selection).filter_map(|keys| keys.find(encoded, selection)))
    }

    /// The selected keys, each once.
    pub fn select(&self, selection: &Selection) -> impl Iterator<Item = Candidate<'_>> {
        self.by_kind(selection).flat_map(|keys| keys.select(selection))
    }

    /// The key with this number if it is selected, under the first name that serves the purpose.
    pub fn pick(&self, key: u32, selection: &Selection) -> Option<Candidate<'_>> {
        let Key { group, encoding, first_listing, .. } = self.keys[key as usize];
        let group = Some(&self.groups[group as usize]);
        let group = group.filter(|group| self.serves(group, selection.suite))?;
        let (suite, bytes) =
            (selection.suite.unwrap_or(group.suite), group.encodings.get(encoding));
        let bytes = &bytes[group.suite.key_part(suite, bytes.len())?];
        let listed = |signer: u32| {
            let later = self.later_scopes.get(&signer).into_iter().flatten();
            let scopes = [&self.listings[signer as usize].scope].into_iter().chain(later);
            least_limited(scopes.filter_map(|&scope| {
                let scope = &self.scopes[scope as usize];
                let verdict = limits::verdict(scope, suite, selection.purpose, selection.when)?;
                Some(Candidate { suite, key: bytes, signer, limit: verdict.err() })
            }))
        };
        match selection.among {
            Among::Name(name) => listed(self.listing_of(key, name)?),
            Among::Number(number) if !self.keys_by_number.get(&number)?.contains(&key) => None,
            Among::All | Among::Number(_) => least_limited(
                self.chain(first_listing, |listing| listing.next_of_key).filter_map(listed),
            ),
        }
    }

    fn chain(&self, first: u32, next: fn(&Listing) -> u32) -> impl Iterator<Item = u32> {
        let unless_end = |listing| (listing != END).then_some(listing);
        successors(unless_end(first), move |&at| unless_end(next(&self.listings[at as usize])))
    }
}

/// The trusted keys of one curve or scheme.
#[derive(Clone, Copy)]
pub(super) struct Keys<'t> {
    trust: &'t Trust,
    group: &'t Group,
}

impl<'t> Keys<'t> {
    pub fn suite(self) -> Suite {
        self.group.suite
    }

    pub fn count(self) -> usize {
        self.group.keys.len()
    }

    /// The selected one that has this encoding in the selection's scheme.
    #[inline]
    pub fn find(self, encoded: &[u8], selection: &Selection) -> Option<Candidate<'t>> {
        let (group, wanted) = (self.group, selection.suite.unwrap_or(self.group.suite));
        let keys = match wanted.scheme() {
            // An x alone stands for the points of either sign.
            Some(Scheme::Bip340) if wanted != group.suite => {
                [2, 3].map(|sign| group.key_with(&[&[sign], encoded].concat()))
            }
            Some(Scheme::Ethereum) => [self.key_or_address(encoded), None],
            _ => [group.key_with(encoded), None],
        };
        least_limited(keys.into_iter().flatten().filter_map(|key| self.trust.pick(key, selection)))
    }

    /// The signer that these bytes name. Either of the two may be a point or an address.
    fn key_or_address(self, encoded: &[u8]) -> Option<u32> {
        let Self { trust, group } = self;
        if group.suite.has_addresses() {
            return group.key_with(&ethereum::address_in(group.suite.curve()?, encoded)?);
        }
        let Ok(address) = <&Address>::try_from(encoded) else { return group.key_with(encoded) };
        let entry = |&key: &u32| {
            (ethereum::address_of(group.encodings.get(trust.keys[key as usize].encoding)), key)
        };
        let all = group.key_of_address.get_or_init(|| group.keys.iter().map(entry).collect());
        all.get(address).copied()
    }

    /// Those that are selected, each once.
    pub fn select(self, selection: &Selection) -> impl Iterator<Item = Candidate<'t>> {
        let Self { trust, group } = self;
        let (all, named, numbered) = match selection.among {
            Among::All => (&group.keys[..], END, None),
            Among::Name(name) => (&[][..], trust.first_of_name[name as usize], None),
            Among::Number(number) => (&[][..], END, trust.keys_by_number.get(&number)),
        };
        let named = trust.chain(named, |listing| listing.next_of_name);
        (all.iter().chain(numbered.into_iter().flatten()).copied())
            .chain(named.map(|listing| trust.key_of(listing)))
            .filter(move |&key| {
                trust.groups[trust.keys[key as usize].group as usize].suite == group.suite
            })
            .filter_map(|key| trust.pick(key, selection))
    }
}

impl Group {
    fn key_with(&self, encoded: &[u8]) -> Option<u32> {
        self.encodings.find(encoded).map(|encoding| self.key_of_encoding[encoding as usize])
    }
}

/// The first candidate that has no limit, or else the first of all.
#[inline]
fn least_limited<'k>(mut candidates: impl Iterator<Item = Candidate<'k>>) -> Option<Candidate<'k>> {
    let first = candidates.next()?;
    match first.limit {
        None => Some(first),
        Some(_) => candidates.find(|candidate| candidate.limit.is_none()).or(Some(first)),
    }
}
