//! Records of several kinds in one chunk.

use super::VerifierError;
use crate::engine::scheme::{Reason, Signed};

/// Sorts records by their kind, such as their curve, has `judge` decide each kind, and restores the
/// order.
pub fn by_kind<'a, K: Copy + PartialEq, T>(
    records: impl Iterator<Item = (K, Signed<'a>)>,
    mut judge: impl FnMut(K, &[Signed<'a>]) -> Result<Vec<Result<T, Reason>>, VerifierError>,
) -> Result<Vec<Result<T, Reason>>, VerifierError> {
    let (mut groups, mut places) = (Vec::<(K, Vec<_>)>::new(), Vec::new());
    records.for_each(|(kind, signed)| {
        let place = groups.iter().position(|(own, _)| *own == kind).unwrap_or_else(|| {
            groups.push((kind, Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(signed);
        places.push(place);
    });
    if let [(kind, records)] = &groups[..] {
        return judge(*kind, records);
    }
    let mut results = Vec::new();
    for (kind, records) in groups {
        results.push(judge(kind, &records)?.into_iter());
    }
    Ok(places
        .into_iter()
        .map(|place| results[place].next().expect("one for each record"))
        .collect())
}
