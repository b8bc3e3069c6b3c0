//! The names of curves and hashes, in flags and in records.

use crate::engine::curve::CurveId;
use crate::engine::scheme::Hash;

#[derive(Debug, thiserror::Error)]
pub enum NameError {
    #[error("unknown curve {name:?}\nhint: {}`ecbv list curves` shows them all", suggest(*.nearest))]
    Curve { name: String, nearest: Option<CurveId> },
    #[error(
        "unknown hash {0:?}\nhint: the hashes are SHA-1, SHA-224, SHA-256, SHA-384 and SHA-512"
    )]
    Hash(String),
}

fn suggest(curve: Option<CurveId>) -> String {
    curve.map(|curve| format!("did you mean {curve}? ")).unwrap_or_default()
}

/// As much of a bad name as a message needs.
fn excerpt(name: &str) -> String {
    name.chars().take(40).collect()
}

pub fn curve(name: &str) -> Result<CurveId, NameError> {
    CurveId::from_name(name).ok_or_else(|| {
        let name = excerpt(name);
        let distance =
            |id: &CurveId| strsim::osa_distance(&name.to_uppercase(), &id.name.to_uppercase());
        let nearest = CurveId::all().min_by_key(distance).filter(|id| distance(id) <= 2);
        NameError::Curve { name, nearest }
    })
}

pub fn hash(name: &str) -> Result<Hash, NameError> {
    Hash::from_name(name).ok_or_else(|| NameError::Hash(excerpt(name)))
}
