//! Narrows a search down to the trusted keys that are worth a try.
//!
//! An ECDSA signature verifies under only a few keys, and they follow from it. So where many keys of a
//! curve are trusted, those few are recovered and looked up, at a cost that does not depend on how many
//! there are. The verdict still comes from a try.

use std::collections::BTreeMap;

use super::tries::Kept;
use super::trust::Keys;
use super::{Candidate, Policy, Selection, Tries, Trust};
use crate::engine::batch::{Verifier, VerifierError};
use crate::engine::suite::Suite;

/// So many keys, each with a table, are tried about as fast as a signature's own are recovered.
const FEW_KEYS: usize = 5;

pub(super) struct Shortlister<'p> {
    pub policy: &'p Policy,
    pub trust: &'p Trust,
    pub verifier: &'p Verifier,
}

/// A search's question to the keys of one curve.
struct Question<'p> {
    search: usize,
    keys: Keys<'p>,
    /// One of the keys. If none of them has signed, a try under this one gives the reason.
    stand_in: Candidate<'p>,
}

impl<'p> Shortlister<'p> {
    /// About how long the search's list will be.
    pub fn expected_len(&self, search: &Kept) -> usize {
        let selection = selection(search);
        let len = |keys: Keys| if looks_up(keys, selection) { 1 } else { keys.count() };
        self.trust.by_kind(selection).map(len).sum()
    }

    /// For each search, keys that give it the verdict and the reason that all the selected ones would.
    pub fn lists(&self, searches: &[&Kept]) -> Result<Vec<Vec<Candidate<'p>>>, VerifierError> {
        let mut lists = vec![Vec::new(); searches.len()];
        let mut by_suite = BTreeMap::<Suite, (Tries, Vec<Question>)>::new();
        for (search, kept) in searches.iter().enumerate() {
            let (statement, selection) = (kept.statement.get(), selection(kept));
            for keys in self.trust.by_kind(selection) {
                let mut candidates =
                    keys.select(selection).filter(|key| self.policy.allows(key.suite, &statement));
                if !looks_up(keys, selection) {
                    lists[search].extend(candidates);
                } else if let Some(stand_in) = candidates.next() {
                    let (tries, questions) = by_suite.entry(stand_in.suite).or_default();
                    tries.add(&statement, &[stand_in]);
                    questions.push(Question { search, keys, stand_in });
                }
            }
        }
        for (suite, (mut tries, questions)) in by_suite {
            tries.read_streams();
            let curve = suite.curve().expect("keys are recovered on a curve");
            let possible = self.verifier.possible_keys(curve, &tries.all().collect::<Vec<_>>())?;
            for (Question { search, keys, stand_in }, possible) in
                questions.into_iter().zip(possible)
            {
                let (list, selection) = (&mut lists[search], selection(searches[search]));
                let before = list.len();
                list.extend(possible.iter().filter_map(|key| keys.find(key, selection)));
                if list.len() == before {
                    list.push(stand_in);
                }
            }
        }
        Ok(lists)
    }
}

/// Whether the signature's own keys are recovered and looked up among these.
fn looks_up(keys: Keys, selection: &Selection) -> bool {
    selection.suite.unwrap_or(keys.suite()).has_recovery() && keys.count() > FEW_KEYS
}

fn selection<'a>(search: &'a Kept) -> &'a Selection<'a> {
    search.search.as_ref().expect("it is a search")
}
