//! Narrows a failed batch down to the parts that need exact verification.
//!
//! Parts are tested with the coefficients of the whole. That is sound because the tree of parts is
//! fixed before they are drawn: a record lies in one part on each level, each such part passes
//! wrongly with probability at most 2^−l, and the chances add up. Stopping early takes chances away.

use rayon::prelude::*;

use super::{Attempt, Item};

/// log₂ of the most tests that one record can take part in: what they cost in soundness.
pub const REPEATED_TEST_BITS: usize = 3;

/// How often a part is halved from one level to the next. Small parts are cheap to test, and there
/// it matters more to get far with few levels.
const HALVINGS: [usize; (1 << REPEATED_TEST_BITS) - 1] = [1, 1, 1, 1, 2, 2, 2];

/// A part this small is verified exactly about as fast as it is split again.
const LEAF: usize = 8;

/// What a search may spend. Each record that it clears adds what that has saved, so a search and the
/// exact verification after it cost at most the allowance more than exact verification of all.
pub struct Budget<'a> {
    /// For each record of the batch.
    pub allowance: f64,
    /// For each record that is cleared.
    pub saving: f64,
    /// The cost of a sum over so many records.
    pub sum: &'a (dyn Fn(usize) -> f64 + Sync),
}

/// The parts that no passing test covers.
pub fn suspects<'a>(attempt: Box<dyn Attempt<'a> + 'a>, budget: Option<&Budget>) -> Vec<Vec<Item>> {
    let records =
        |parts: &[Box<dyn Attempt>]| parts.iter().map(|part| part.items().len()).sum::<usize>();
    let total = attempt.items().len();
    let (mut failed, mut parts, mut spent) = (vec![attempt], 1, 0.0);
    failed.retain(|part| !part.passed());
    for halvings in HALVINGS {
        // When nearly every part fails, faults are so dense that their halves will fail too.
        let is_dense = parts >= 8 && 4 * failed.len() > 3 * parts;
        let size = total.div_ceil(parts);
        if is_dense || failed.is_empty() || size <= LEAF {
            break;
        }
        if let Some(Budget { allowance, saving, sum }) = budget {
            let each: f64 =
                (0..halvings).map(|i| f64::from(1 << i) * sum(size.div_ceil(2 << i))).sum();
            spent += each * failed.len() as f64;
            let earned = allowance * total as f64 + saving * (total - records(&failed)) as f64;
            if spent > earned {
                break;
            }
        }
        let Some(mut smaller) = halve(&failed) else { break };
        for _ in 1..halvings {
            smaller = halve(&smaller).expect("what can be halved once can be halved again");
        }
        smaller.retain(|part| !part.passed());
        (failed, parts) = (smaller, parts << halvings);
    }
    failed.iter().map(|part| part.items().to_vec()).collect()
}

fn halve<'a>(parts: &[Box<dyn Attempt<'a> + 'a>]) -> Option<Vec<Box<dyn Attempt<'a> + 'a>>> {
    let halves: Option<Vec<_>> = parts.par_iter().map(|part| part.halves()).collect();
    Some(halves?.into_iter().flatten().collect())
}
