//! Finds the signers of signatures that no name picks a key for, such as bare ones under many keys.
//!
//! One signer tends to sign a run of them. So they are taken in windows, and all of a window are tried
//! under the key that last succeeded. The first that fails is tried under its whole shortlist, and its
//! signer is the next guess. Once guessing stops paying, the others meet the keys of their shortlists that
//! they have not yet met. Every try is exact, so no verdict depends on a guess.

use std::sync::Mutex;

use super::judge::more_telling;
use super::shortlist::Shortlister;
use super::tries::Kept;
use super::{CHUNK, Candidate, Policy, Tries, Trust, judge};
use crate::engine::batch::{Rigor, Verifier, VerifierError};
use crate::engine::curve::LANES;
use crate::engine::parallel;

/// The signatures in the shortest window, for each thread: enough to fill the verifier's lanes.
const WINDOW: usize = 256;

/// Judges the records that a policy has admitted, a chunk at a call and from any number of threads.
pub struct Judge<'p> {
    pub policy: &'p Policy,
    pub verifier: &'p Verifier,
    /// The number of the key that the last successful search found.
    likely_key: Mutex<Option<u32>>,
}

/// The place of a block, and that of a record's statement among the block's kept ones.
type Place = (usize, usize);

/// The keys to try each of some searches under.
type Lists<'p> = Result<Vec<Vec<Candidate<'p>>>, VerifierError>;

impl<'p> Judge<'p> {
    pub fn new(policy: &'p Policy, verifier: &'p Verifier) -> Self {
        Self { policy, verifier, likely_key: Mutex::default() }
    }

    /// Gives each record of the blocks its [verdict](Tries::verdict). `is_last` is whether it is known
    /// that no chunk follows.
    pub fn judge(&self, blocks: &mut [&mut Tries], is_last: bool) -> Result<(), VerifierError> {
        let mut open = Vec::new();
        for (place, block) in blocks.iter().enumerate() {
            let searches = block.kept.iter().enumerate().filter(|(_, kept)| kept.search.is_some());
            open.extend(searches.map(|(kept, _)| (place, kept)));
        }
        if is_last && open.is_empty() {
            self.verifier.expect_end();
        }
        judge(blocks, self.verifier, Rigor::AsSettingsSay)?;
        let shortest = WINDOW * parallel::threads();
        let (mut rest, mut len) = (&open[..], shortest);
        let mut likely_key = *parallel::lock(&self.likely_key);
        while let Some(trust) = self.policy.trust.as_ref().filter(|_| !rest.is_empty()) {
            let window = rest.split_off(..len.min(rest.len())).expect("it is within the rest");
            let missed = self.search(trust, blocks, window.to_vec(), &mut likely_key)?;
            *parallel::lock(&self.likely_key) = likely_key;
            // Where the signers come in no order, larger rounds earn better tables.
            len = if 2 * missed > len { (8 * len).min(CHUNK) } else { shortest };
        }
        Ok(())
    }

    /// Searches one window, and says how many of its signers were not guessed.
    fn search(
        &self,
        trust: &'p Trust,
        blocks: &mut [&mut Tries],
        mut open: Vec<Place>,
        likely_key: &mut Option<u32>,
    ) -> Result<usize, VerifierError> {
        let policy = self.policy;
        let signer = |blocks: &[&mut Tries], (block, kept): Place| {
            blocks[block].records[blocks[block].kept[kept].record].found.ok().flatten()
        };
        let shortlister = Shortlister { policy, trust, verifier: self.verifier };
        let untried = |searches: &[&Kept], guessed: &[u32]| {
            let is_untried = |key: &Candidate| !guessed.contains(&trust.key_of(key.signer));
            let mut lists = shortlister.lists(searches)?;
            lists.iter_mut().for_each(|list| list.retain(is_untried));
            Ok(lists)
        };
        let mut guessed = Vec::new();
        loop {
            let before = open.len();
            if let Some(key) = likely_key.filter(|key| !guessed.contains(key)) {
                let guess = |Kept { statement, search, .. }: &&Kept| {
                    let guess = search.and_then(|selection| trust.pick(key, &selection));
                    guess
                        .filter(|key| policy.allows(key.suite, &statement.get()))
                        .into_iter()
                        .collect()
                };
                self.try_under(blocks, &open, &|searches| {
                    Ok(searches.iter().map(guess).collect())
                })?;
                guessed.push(key);
                open.retain(|&place| signer(blocks, place).is_none());
            }
            // The first guess comes from the window before, and may fail just because a run has ended.
            let is_worth_another = guessed.len() <= 1 || 8 * (before - open.len()) >= before;
            if open.is_empty() || !is_worth_another {
                break;
            }
            let first = open.remove(0);
            self.try_under(blocks, &[first], &|searches| untried(searches, &guessed))?;
            let Some(found) = signer(blocks, first) else { break };
            *likely_key = Some(trust.key_of(found));
        }
        let mut rest = &open[..];
        while !rest.is_empty() {
            let mut tries = 0;
            let has_room = |&&(block, kept): &&Place| {
                let more = shortlister.expected_len(&blocks[block].kept[kept]);
                tries += more;
                tries - more < CHUNK
            };
            let count = rest.iter().take_while(has_room).count();
            let group = rest.split_off(..count).expect("it is within the rest");
            self.try_under(blocks, group, &|searches| untried(searches, &guessed))?;
        }
        let last_signer = open.iter().rev().find_map(|&place| signer(blocks, place));
        *likely_key = last_signer.map(|signer| trust.key_of(signer)).or(*likely_key);
        Ok(open.len())
    }

    /// Tries each of these records under its `keys`, and adds the outcome to what is known of it.
    fn try_under(
        &self,
        blocks: &mut [&mut Tries],
        places: &[Place],
        keys: &(dyn Fn(&[&Kept]) -> Lists<'p> + Sync),
    ) -> Result<(), VerifierError> {
        let piece_len = parallel::even_piece(places.len(), 1..=LANES);
        let pieces = parallel::map_pieces(places, piece_len, |places| {
            let searches: Vec<_> =
                places.iter().map(|&(block, kept)| &blocks[block].kept[kept]).collect();
            let mut tries = Tries::default();
            for (kept, keys) in searches.iter().zip(keys(&searches)?) {
                tries.add(&kept.statement.get(), &keys);
            }
            tries.read_streams();
            Ok(tries)
        });
        let mut pieces = pieces.into_iter().collect::<Result<Vec<_>, VerifierError>>()?;
        judge(&mut pieces.iter_mut().collect::<Vec<_>>(), self.verifier, Rigor::Exact)?;

        for (piece, places) in pieces.into_iter().zip(places.chunks(piece_len)) {
            for (outcome, &(block, kept)) in piece.records.iter().zip(places) {
                let Tries { records, kept: statements, .. } = &mut *blocks[block];
                let record = &mut records[statements[kept].record];
                record.limit = record.limit.or(outcome.limit);
                record.found = match (record.found, outcome.found) {
                    (Err(earlier), Err(later)) => Err(more_telling(earlier, later)),
                    (earlier, later) => earlier.or(later),
                };
            }
            for (place, error) in piece.unread {
                let (block, kept) = places[place];
                let record = blocks[block].kept[kept].record;
                blocks[block].unread.push((record, error));
            }
        }
        Ok(())
    }
}
