//! Narrows a failed batch down to the parts that need exact verification.
//!
//! Halves are tested with the coefficients of the whole. That is sound because the tree of halves
//! is fixed before they are drawn: a record lies in one part on each level, each such part passes
//! wrongly with probability at most 2^−l, and the chances add up.

use rayon::prelude::*;

use super::{Attempt, Item};

/// log₂ of the most tests that one record can take part in: what they cost in soundness.
pub const REPEATED_TEST_BITS: usize = 3;
const LEVELS: usize = 1 << REPEATED_TEST_BITS;

/// A part this small is verified exactly about as fast as it is split again.
const LEAF: usize = 8;

/// The items that no passing test covers.
pub fn suspects<'a>(attempt: Box<dyn Attempt<'a> + 'a>) -> Vec<Item> {
    let mut failed = vec![attempt];
    failed.retain(|part| !part.passed());
    for level in 1..LEVELS {
        // When nearly every part fails, faults are so dense that their halves will fail too.
        let is_dense = level > 3 && 4 * failed.len() > 3 << (level - 1);
        if is_dense || failed.iter().all(|part| part.items().len() <= LEAF) {
            break;
        }
        let halves: Option<Vec<_>> = failed.par_iter().map(|part| part.halves()).collect();
        let Some(halves) = halves else { break };
        failed = halves.into_iter().flatten().filter(|part| !part.passed()).collect();
    }
    failed.iter().flat_map(|part| part.items()).copied().collect()
}
