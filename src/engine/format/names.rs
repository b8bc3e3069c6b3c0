//! The names of curves, schemes and hashes, in flags and in records.

use crate::engine::choice::Choice;
use crate::engine::curve::CurveId;
use crate::engine::features::{self, LeftOut};
use crate::engine::other_schemes::OtherScheme;
use crate::engine::scheme::Hash;

#[derive(Debug, thiserror::Error)]
pub enum NameError {
    #[error("unknown curve {name:?}\nhint: {}`ecbv list curves` shows them all", suggest(*.nearest))]
    Curve { name: String, nearest: Option<CurveId> },
    #[error(
        "unknown hash {0:?}\nhint: the hashes are SHA-1, SHA-224, SHA-256, SHA-384 and SHA-512"
    )]
    Hash(String),
    #[error(
        "unknown scheme {0:?}\nhint: the schemes are dsa-star, harn-dsa, rsa, bls and ibs; ECDSA \
         and Ed25519 have a `curve` and no `scheme`"
    )]
    Scheme(String),
    #[error(transparent)]
    LeftOut(#[from] LeftOut),
}

fn suggest(curve: Option<CurveId>) -> String {
    curve.map(|curve| format!("did you mean {curve}? ")).unwrap_or_default()
}

/// As much of a bad name as a message needs.
fn excerpt(name: &str) -> String {
    name.chars().take(40).collect()
}

/// In lower case, with no spaces or dashes.
fn plain(name: &str) -> String {
    let is_filler = |c: char| c.is_whitespace() || matches!(c, '-' | '_' | '\u{2010}'..='\u{2015}');
    name.replace(is_filler, "").to_ascii_lowercase()
}

/// Takes the names of the curve table, their forms in OpenSSH and Windows, and OIDs.
pub fn curve(name: &str) -> Result<CurveId, NameError> {
    if let Some(curve) = CurveId::from_name(name)? {
        return Ok(curve);
    }
    let plain = plain(name);
    let prefixes = ["", "ecdsasha2", "ecdsa", "ssh", "nist"];
    let by_name = prefixes.iter().filter_map(|prefix| plain.strip_prefix(prefix));
    let lookups = by_name.map(CurveId::from_name).chain(plain.parse().map(CurveId::from_oid));
    match lookups.filter_map(Result::transpose).next() {
        Some(found) => Ok(found?),
        None => Err(unknown_curve(excerpt(name))),
    }
}

fn unknown_curve(name: String) -> NameError {
    let distance =
        |id: &CurveId| strsim::osa_distance(&name.to_uppercase(), &id.name.to_uppercase());
    let nearest = CurveId::all().min_by_key(distance).filter(|id| distance(id) <= 2);
    NameError::Curve { name, nearest }
}

pub fn scheme(name: &str) -> Result<OtherScheme, NameError> {
    let spelled = plain(name).replace('*', "star");
    let found = OtherScheme::ALL.iter().find(|scheme| plain(scheme.name()) == spelled);
    let scheme = *found.ok_or_else(|| NameError::Scheme(excerpt(name)))?;
    features::OTHER_SCHEMES.require(scheme.name())?;
    Ok(scheme)
}

/// Takes `SHA-256` in any spelling, and the names of ECDSA with it in Java and X.509.
pub fn hash(name: &str) -> Result<Hash, NameError> {
    let spelled = || {
        let plain = plain(name);
        let bare = plain.strip_suffix("withecdsa").or(plain.strip_prefix("ecdsawith"));
        let size = bare.unwrap_or(&plain).strip_prefix("sha")?;
        let size = size.strip_prefix('2').filter(|size| size.len() == 3).unwrap_or(size);
        Hash::ALL.into_iter().find(|hash| hash.name().strip_prefix("SHA-") == Some(size))
    };
    let exact = Hash::ALL.into_iter().find(|hash| hash.name() == name);
    exact.or_else(spelled).ok_or_else(|| NameError::Hash(excerpt(name)))
}
