//! The names of curves, schemes and hashes, in flags and in records.

use crate::engine::choice::Choice;
use crate::engine::curve::{CurveId, Variant};
use crate::engine::features::{self, LeftOut};
use crate::engine::other_schemes::OtherScheme;
use crate::engine::scheme::Hash;
use crate::engine::suite::Suite;

#[derive(Debug, thiserror::Error)]
pub enum NameError {
    #[error("unknown curve {name:?}\nhint: {}`ecbv list curves` shows them all", suggest(*.nearest))]
    Curve { name: String, nearest: Option<CurveId> },
    #[error(
        "unknown hash {0:?}\nhint: the hashes are {all}{more}", all = listed(Hash::ALL),
        more = if .0.starts_with("0x") { "; if `hash` identifies the record, pass --field id=hash" } else { "" }
    )]
    Hash(String),
    #[error(
        "unknown scheme {0:?}\nhint: the schemes are {variants}, {others}; ECDSA and Ed25519 have a `curve` and \
         no `scheme`", variants = listed(Variant::ALL), others = listed(OtherScheme::ALL)
    )]
    Scheme(String),
    #[error(
        "ecbv does not have {0} with {1}\n\
         hint: its hashes are SHA-1, SHA-224, SHA-256, SHA-384 and SHA-512"
    )]
    HashIn(Suite, Hash),
    #[error(transparent)]
    LeftOut(#[from] LeftOut),
}

fn suggest(curve: Option<CurveId>) -> String {
    curve.map(|curve| format!("did you mean {curve}? ")).unwrap_or_default()
}

fn listed(choices: &[impl Choice]) -> String {
    choices.iter().map(|choice| choice.name()).collect::<Vec<_>>().join(", ")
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

pub fn scheme(name: &str) -> Result<Suite, NameError> {
    if let Some(variant) = Variant::named(name).or_else(|| Variant::named(&plain(name))) {
        return Ok(CurveId::of_variant(variant)?.into());
    }
    let spelled = plain(name).replace('*', "star");
    let found = OtherScheme::ALL.iter().find(|scheme| plain(scheme.name()) == spelled);
    let scheme = *found.ok_or_else(|| NameError::Scheme(excerpt(name)))?;
    features::OTHER_SCHEMES.require(scheme.name())?;
    Ok(scheme.into())
}

/// Takes `SHA-256` in any spelling, and the names of ECDSA with it in Java and X.509.
pub fn hash(name: &str) -> Result<Hash, NameError> {
    let spelled = || {
        let plain = |name| plain(name).replace('/', "");
        let given = plain(name);
        let given =
            given.strip_suffix("withecdsa").or(given.strip_prefix("ecdsawith")).unwrap_or(&given);
        // SHA2-256 is SHA-256, but SHA-256 is not SHA-56.
        let size = given.strip_prefix("sha2").filter(|size| size.len() >= 3);
        let wanted = size.map_or(given.into(), |size| format!("sha{size}"));
        Hash::ALL.iter().copied().find(|hash| plain(hash.name()) == wanted)
    };
    let exact = Hash::ALL.iter().copied().find(|hash| hash.name() == name);
    exact.or_else(spelled).ok_or_else(|| NameError::Hash(excerpt(name)))
}
