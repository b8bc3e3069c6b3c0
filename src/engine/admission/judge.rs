//! Has the verifier judge every try, and folds each record's tries to its verdict.

use super::Tries;
use super::tries::{Record, Try};
use crate::engine::batch::{Rigor, Verifier, VerifierError};
use crate::engine::scheme::{Reason, Signed};
use crate::engine::suite::Suite;

/// What a verifier gives for each of some tries.
type Results<T> = Result<Vec<Result<T, Reason>>, VerifierError>;

/// Gives each record of the blocks its [verdict](Tries::verdict). `rigor` is that of the records with
/// one key.
pub fn judge(
    blocks: &mut [&mut Tries],
    verifier: &Verifier,
    rigor: Rigor,
) -> Result<(), VerifierError> {
    let verify =
        |suite, rigor, tries: Vec<Signed>| verifier.verify_with(suite, rigor, tries.into());
    judge_by(blocks, rigor, verify, |_, _, _, ()| {})
}

/// [`judge`], where `verify` finds out something more about each valid try. `on_valid` gets that, after
/// the places of the block and the record, and the try.
pub fn judge_by<T: Copy>(
    blocks: &mut [&mut Tries],
    rigor: Rigor,
    mut verify: impl FnMut(Suite, Rigor, Vec<Signed>) -> Results<T>,
    mut on_valid: impl FnMut([usize; 2], Suite, &Signed, T),
) -> Result<(), VerifierError> {
    let Sorted { groups, runs } = Sorted::new(blocks, rigor);
    let mut by_group = Vec::new();
    for ((suite, rigor), tries) in groups {
        let (count, results) = (tries.len(), verify(suite, rigor, tries)?);
        assert_eq!(results.len(), count, "the verifier has a result for each try");
        by_group.push(results.into_iter());
    }
    let mut in_order = Vec::new();
    runs.into_iter().for_each(|(group, len)| in_order.extend(by_group[group].by_ref().take(len)));

    let mut rest = &in_order[..];
    for (block_place, block) in blocks.iter_mut().enumerate() {
        let results = rest.split_off(..block.tries.len()).expect("a result for each try");
        for place in 0..block.records.len() {
            let record = &block.records[place];
            let tries = record.tries.range();
            let found = fold(record, &block.tries[tries.clone()], &results[tries]);
            block.records[place].found = found.map(|(attempt, more)| {
                on_valid([block_place, place], attempt.suite, &block.signed(attempt), more);
                attempt.is_trusted().then_some(attempt.signer)
            });
        }
    }
    Ok(())
}

/// The record's first try that is valid and within its key's limits, or else the most telling reason.
#[inline]
fn fold<'t, 'k, T: Copy>(
    record: &Record,
    tries: &'t [Try<'k>],
    results: &[Result<T, Reason>],
) -> Result<(&'t Try<'k>, T), Reason> {
    let mut reason = record.found.expect_err("a record is judged once");
    let (on_message, on_comment) = results.split_at(record.key_count());
    for (key, (attempt, result)) in tries.iter().zip(on_message).enumerate() {
        let failure = on_comment.get(key).and_then(|result| result.err()).or(attempt.limit);
        match (*result, failure) {
            (Ok(more), None) => return Ok((attempt, more)),
            (Err(later), _) | (_, Some(later)) => reason = more_telling(reason, later),
        }
    }
    Err(reason)
}

/// Of the reasons under two keys, that of the check which comes later. So the order of the keys does
/// not matter, and a key on whose curve the signature does not even parse hides nothing.
pub(super) fn more_telling(first: Reason, second: Reason) -> Reason {
    use Reason::*;

    const CHECKS: [Reason; 9] =
        [Key, Signature, Range, HighS, Equation, Hint, Namespace, NotYetValid, Expired];

    let progress = |reason| CHECKS.iter().position(|&check| check == reason);
    if progress(second) > progress(first) { second } else { first }
}

/// The tries of some blocks, sorted by their scheme and their rigor.
struct Sorted<'a> {
    groups: Vec<((Suite, Rigor), Vec<Signed<'a>>)>,
    /// For each run of tries that fall in one group, that group and the run's length.
    runs: Vec<(usize, usize)>,
}

impl<'a> Sorted<'a> {
    fn new(blocks: &'a [&mut Tries], rigor: Rigor) -> Self {
        let mut sorted = Self { groups: Vec::new(), runs: Vec::new() };
        // Most chunks have one group, which gets room for all the tries.
        let mut room = blocks.iter().map(|block| block.tries.len()).sum();
        for block in blocks {
            for record in &block.records {
                // Under several keys most tries fail, and in a batch test each would be another
                // chance to slip through.
                let rigor = if record.key_count() > 1 { Rigor::Exact } else { rigor };
                for attempt in &block.tries[record.tries.range()] {
                    sorted.group((attempt.suite, rigor), &mut room).push(block.signed(attempt));
                }
            }
        }
        sorted
    }

    /// The group for the next try. A new group takes the `room` that is left.
    #[inline]
    fn group(&mut self, kind: (Suite, Rigor), room: &mut usize) -> &mut Vec<Signed<'a>> {
        let place = self.groups.iter().position(|(other, _)| *other == kind).unwrap_or_else(|| {
            self.groups.push((kind, Vec::with_capacity(std::mem::take(room))));
            self.groups.len() - 1
        });
        match self.runs.last_mut() {
            Some((last, len)) if *last == place => *len += 1,
            _ => self.runs.push((place, 1)),
        }
        &mut self.groups[place].1
    }
}
