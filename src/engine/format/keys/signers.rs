//! The keys of a file as signers to trust: their public parts, their names and their scopes.

use std::collections::BTreeMap;
use std::io::Read;

use super::{
    Entry, KeyDefaults, KeyError, KeyTable, Material, Placed, Scope, entries_to_trust, error,
};
use crate::engine::scheme::{PublicKey, has_prime_order, has_small_order};
use crate::engine::suite::Suite;

/// How a key file came to be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Named,
    InFolder,
}

/// A public key of any kind, as records can give it.
#[derive(Clone)]
pub struct Signer {
    pub suite: Suite,
    /// The key's encodings, the usual one first.
    pub encodings: Vec<Vec<u8>>,
    /// The names that the file itself gives the key.
    pub names: Vec<String>,
    pub scope: Scope,
}

/// A listed key of a kind that ecbv cannot verify under.
pub struct Unsupported {
    /// A JWK's `crv` or else its `kty`, or OpenSSH's type.
    pub kind: String,
    pub names: Vec<String>,
    pub scope: Scope,
}

/// The keys of a file, or of a part of a table.
#[derive(Default)]
pub struct KeyFile {
    /// There is at least one signer.
    pub signers: Vec<Signer>,
    pub unsupported: Vec<Unsupported>,
    /// The items of a list that are passed over because they are no keys.
    pub damaged: Vec<Placed<KeyError>>,
}

/// The public parts of all the keys in a file, in any scheme.
pub fn signers(
    file: &[u8],
    defaults: KeyDefaults,
    origin: Origin,
) -> Result<KeyFile, Placed<KeyError>> {
    check_all(entries_to_trust(file, defaults)?, origin)
}

impl KeyTable {
    /// [`signers`], part by part, so that a long table is never in memory. `file` is read from its
    /// first byte. The caller stops at the first error.
    pub fn signers<'a>(
        self,
        file: impl Read + Send + 'a,
        defaults: KeyDefaults,
        origin: Origin,
    ) -> impl Iterator<Item = Result<KeyFile, Placed<KeyError>>> + 'a {
        self.parts(file, defaults, move |entries| check_all(entries, origin))
    }
}

fn check_all(entries: Vec<Entry>, origin: Origin) -> Result<KeyFile, Placed<KeyError>> {
    let (mut found, mut first_unsupported) = (KeyFile::default(), None);
    found.signers.reserve_exact(entries.len());
    let decoded = decode_points(&entries);
    for (Entry { line, key, names, scope, is_listed }, decoded) in entries.into_iter().zip(decoded)
    {
        match key.and_then(|material| encodings(material, decoded, origin)) {
            Ok((suite, encodings)) => found.signers.push(Signer { suite, encodings, names, scope }),
            Err(KeyError::Unsupported(kind)) if is_listed => {
                first_unsupported
                    .get_or_insert_with(|| (line, KeyError::Unsupported(kind.clone())));
                found.unsupported.push(Unsupported { kind, names, scope });
            }
            // A key that this build leaves out, or that anyone can sign for, is never passed over.
            Err(error @ (KeyError::LeftOut(_) | KeyError::SmallOrder)) => {
                return Err((line, error));
            }
            Err(error) if is_listed => found.damaged.push((line, error)),
            Err(error) => return Err((line, error)),
        }
    }
    if found.signers.is_empty() {
        let first = found.damaged.into_iter().next().or(first_unsupported);
        return Err(first.unwrap_or((None, KeyError::NoKey)));
    }
    Ok(found)
}

/// For each entry that is a valid point with no secret, its key. Those of a curve are decoded together,
/// so that the curve is set up once and their square roots share the CPU's vector lanes.
fn decode_points(entries: &[Entry]) -> Vec<Option<PublicKey>> {
    let mut by_curve = BTreeMap::<Suite, Vec<(usize, &[u8])>>::new();
    for (index, entry) in entries.iter().enumerate() {
        if let Ok(Material { suite, secret: None, point: Some(point), .. }) = &entry.key {
            by_curve.entry(*suite).or_default().push((index, point));
        }
    }
    let mut keys = vec![None; entries.len()];
    for (suite, points) in by_curve {
        let Some(curve) = suite.curve() else { continue };
        let (indices, points): (Vec<_>, Vec<_>) = points.into_iter().unzip();
        for (index, key) in indices.into_iter().zip(PublicKey::decode_all(curve, &points)) {
            keys[index] = key;
        }
    }
    keys
}

/// Checks a key and encodes it. `decoded` is its point, if that is known to be valid.
fn encodings(
    material: Material,
    decoded: Option<PublicKey>,
    origin: Origin,
) -> Result<(Suite, Vec<Vec<u8>>), KeyError> {
    let suite = material.suite;
    let curve = match suite {
        Suite::Curve(curve) => curve,
        Suite::Other(scheme) => {
            let encodings = material.point.and_then(|key| scheme.encodings_of(&key));
            return Ok((suite, encodings.ok_or(KeyError::InvalidIn(scheme))?));
        }
    };
    // Only an address is read as a key of Ethereum's schemes, and any will do.
    if suite.has_addresses() {
        return Ok((suite, material.point.into_iter().collect()));
    }
    if material.point.as_ref().is_some_and(|point| has_small_order(curve, point)) {
        return Err(KeyError::SmallOrder);
    }
    // Half of all strings of 32 bytes are points, and few of those have the order of a key.
    if material.is_bare {
        if origin == Origin::InFolder {
            return Err(error::BARE_IN_FOLDER);
        }
        if !material.point.as_ref().is_some_and(|point| has_prime_order(curve, point)) {
            return Err(error::BARE_NOT_A_KEY);
        }
    }
    let key = decoded.map_or_else(|| material.check().map(|key| key.public()), Ok)?;
    Ok((suite, vec![key.encode(), key.compress()]))
}
