//! Records of several kinds in one chunk.

use super::VerifierError;
use crate::engine::scheme::{Reason, Signed};

/// Sorts records by their kind, such as their curve, has `judge` decide each kind, and restores the
/// order.
pub fn by_kind<'a, K: Copy + PartialEq, T>(
    records: impl Iterator<Item = (K, Signed<'a>)>,
    mut judge: impl FnMut(K, Vec<Signed<'a>>) -> Result<Vec<Result<T, Reason>>, VerifierError>,
) -> Result<Vec<Result<T, Reason>>, VerifierError> {
    let mut groups = Vec::<(K, Vec<_>)>::new();
    // For each run of records of one kind, its group and its length.
    let mut runs = Vec::<(usize, usize)>::new();
    records.for_each(|(kind, signed)| {
        let place = groups.iter().position(|(own, _)| *own == kind).unwrap_or_else(|| {
            groups.push((kind, Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(signed);
        match runs.last_mut() {
            Some((last, len)) if *last == place => *len += 1,
            _ => runs.push((place, 1)),
        }
    });
    let (mut results, mut in_order) = (Vec::new(), Vec::new());
    for (kind, mut records) in groups {
        // The engine can use the room that the list grew into.
        records.shrink_to_fit();
        let count = records.len();
        let found = judge(kind, records)?;
        assert_eq!(found.len(), count, "one for each record");
        results.push(found.into_iter());
    }
    for (place, len) in runs {
        in_order.extend(results[place].by_ref().take(len));
    }
    Ok(in_order)
}
