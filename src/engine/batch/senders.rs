//! Verifies Ethereum's records against addresses. A record is valid if its key, recovered, has its address.
//!
//! Once one record has shown the key behind an address, the sender's others are verified under that key,
//! in the batch tests. That only ever accepts them. Two keys with one address can be found in 2^80 steps,
//! so a record that fails under the known key is still recovered, and no verdict depends on what is known.
//!
//! A flood of false records would then cost both. So one record of each new or busy address is drawn at
//! random and recovered first. If it is false, so may most be, and the others go straight to recovery.
//! A flood that comes in small calls, or under many addresses, gets past that. So each record that fails
//! under a known key leaves a debt, and no known key is used until later records have paid it off.

use std::hash::BuildHasher;
use std::sync::Mutex;

use foldhash::HashMap;
use foldhash::fast::{FixedState, RandomState};

use super::exact::recovery::RecoveredKey;
use super::planner::SignerCounts;
use crate::engine::parallel;
use crate::engine::scheme::ethereum::{self, Address};
use crate::engine::scheme::{Reason, Signed, Verdict};

/// A point of secp256k1, uncompressed.
type Key = [u8; 65];

/// From this many records in a chunk, recovering one of a known sender's costs too little to matter.
const BUSY: usize = 64;

/// In the long run, at most one record in so many fails under a known key, whatever the input.
const RECORDS_PER_FAILURE: usize = 16;

/// Gives each record's key.
type Recover<'a, E> = &'a dyn Fn(&[Signed]) -> Result<Vec<RecoveredKey>, E>;
/// Judges records that have keys.
type Verify<'a, E> = &'a dyn Fn(Vec<Signed>) -> Result<Vec<Verdict>, E>;

/// The two ways to judge records.
pub struct Methods<'a, E> {
    pub recover: Recover<'a, E>,
    pub verify: Verify<'a, E>,
    /// Whether every address is recovered anew, as the baseline `single` has it.
    pub is_one_at_a_time: bool,
    /// Under a seed the same records are drawn in every run, so that the others get the same coefficients.
    pub seed: Option<u64>,
}

/// The keys of the addresses that have signed lately.
#[derive(Default)]
pub struct Senders {
    known: Mutex<Generations>,
    /// The records that are still to come before known keys are used again.
    debt: Mutex<usize>,
}

/// When the young generation is full, it takes the place of the old one.
#[derive(Default)]
struct Generations {
    young: HashMap<Address, Key>,
    old: HashMap<Address, Key>,
}

impl Generations {
    /// So many keys take 11 MB.
    const SIZE: usize = 100_000;

    /// A key that is used again stays young.
    fn get(&mut self, address: &Address) -> Option<Key> {
        if let Some(&key) = self.young.get(address) {
            return Some(key);
        }
        let key = *self.old.get(address)?;
        self.insert(*address, key);
        Some(key)
    }

    fn insert(&mut self, address: Address, key: Key) {
        if self.young.len() == Self::SIZE {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        self.young.insert(address, key);
    }

    fn reserve(&mut self, more: usize) {
        self.young.reserve(more.min(Self::SIZE - self.young.len()));
    }
}

/// How the records of one signer in a chunk are judged.
#[derive(Clone, Copy)]
enum Way {
    /// They give no address, but a key.
    AsGiven,
    Under(Key),
    Recovery,
}

impl Senders {
    pub fn verify<E>(&self, records: &[Signed], methods: Methods<E>) -> Result<Vec<Verdict>, E> {
        let signers = SignerCounts::of(records);
        let signer = |place: usize| signers.index(place as u32);
        let uses_keys = self.pay_off(records.len()) && !methods.is_one_at_a_time;
        let mut ways = self.known_ways(&signers.encoded, uses_keys);
        let mut verdicts = vec![None; records.len()];

        let samples = if uses_keys {
            draw_samples(&signers, records.len(), &ways, methods.seed)
        } else {
            Vec::new()
        };
        for (&place, key) in samples.iter().zip(self.recover(records, &samples, &methods)?) {
            verdicts[place] = Some(key.map(drop));
            ways[signer(place)] = key.map_or(Way::Recovery, Way::Under);
        }

        let (mut places, mut keyed) = (Vec::new(), Vec::new());
        for (place, record) in records.iter().enumerate().filter(|&(i, _)| verdicts[i].is_none()) {
            match &ways[signer(place)] {
                Way::AsGiven => keyed.push(*record),
                Way::Under(key) => keyed.push(Signed { key, ..*record }),
                Way::Recovery => continue,
            }
            places.push(place);
        }
        if !keyed.is_empty() {
            let mut failures = 0;
            for (place, verdict) in places.into_iter().zip((methods.verify)(keyed)?) {
                let is_final =
                    verdict != Err(Reason::Equation) || matches!(ways[signer(place)], Way::AsGiven);
                verdicts[place] = is_final.then_some(verdict);
                failures += usize::from(!is_final);
            }
            *parallel::lock(&self.debt) += RECORDS_PER_FAILURE * failures;
        }

        let rest: Vec<_> = (0..records.len()).filter(|&place| verdicts[place].is_none()).collect();
        for (&place, key) in rest.iter().zip(self.recover(records, &rest, &methods)?) {
            verdicts[place] = Some(key.map(drop));
        }
        Ok(verdicts.into_iter().map(|verdict| verdict.expect("the rest was recovered")).collect())
    }

    /// Takes so many records off the debt, and says whether that clears it.
    fn pay_off(&self, records: usize) -> bool {
        let mut debt = parallel::lock(&self.debt);
        *debt = debt.saturating_sub(records);
        *debt == 0
    }

    fn known_ways(&self, signers: &[&[u8]], uses_keys: bool) -> Vec<Way> {
        let mut known = parallel::lock(&self.known);
        let way = |&signer: &&[u8]| match signer.try_into() {
            Ok(_) if !uses_keys => Way::Recovery,
            Ok(address) => known.get(address).map_or(Way::Recovery, Way::Under),
            Err(_) => Way::AsGiven,
        };
        signers.iter().map(way).collect()
    }

    /// The key of each record at these places, if it has the record's address. Those keys are kept.
    fn recover<E>(
        &self,
        records: &[Signed],
        places: &[usize],
        methods: &Methods<E>,
    ) -> Result<Vec<Result<Key, Reason>>, E> {
        /// The keys that one thread hashes together.
        const PIECE: usize = 512;

        if places.is_empty() {
            return Ok(Vec::new());
        }
        let records: Vec<_> = places.iter().map(|&place| records[place]).collect();
        let found: Vec<_> = records.iter().zip((methods.recover)(&records)?).collect();
        let if_claimed = |(record, key): &(&Signed, RecoveredKey)| {
            let key = key.as_deref().map_err(|&reason| reason)?;
            let is_claimed = ethereum::address_of(key) == record.key;
            is_claimed
                .then(|| key.try_into().expect("a key is uncompressed"))
                .ok_or(Reason::Equation)
        };
        let keys =
            parallel::in_pieces(&found, PIECE, |found| found.iter().map(if_claimed).collect());

        let mut known = parallel::lock(&self.known);
        known.reserve(keys.iter().flatten().count());
        for (record, key) in records.iter().zip(&keys) {
            if let (Ok(address), Ok(key)) = (record.key.try_into(), key) {
                known.insert(address, *key);
            }
        }
        Ok(keys)
    }
}

/// The place of one record, at random, for each address that is new or busy.
fn draw_samples(
    signers: &SignerCounts,
    records: usize,
    ways: &[Way],
    seed: Option<u64>,
) -> Vec<usize> {
    let mut counts = vec![0; ways.len()];
    (0..records as u32).for_each(|item| counts[signers.index(item)] += 1);
    let random =
        FixedState::with_seed(seed.unwrap_or_else(|| RandomState::default().hash_one(records)));
    let turn_of_sample = |(signer, (&count, way)): (usize, (&usize, &Way))| match way {
        Way::AsGiven => None,
        Way::Under(_) if count < BUSY => None,
        Way::Under(_) | Way::Recovery => Some(random.hash_one(signer) as usize % count),
    };
    // For each signer, how many of its records come before the sample.
    let mut turns: Vec<_> = counts.iter().zip(ways).enumerate().map(turn_of_sample).collect();
    let is_sample = |&place: &usize| {
        let turn = &mut turns[signers.index(place as u32)];
        std::mem::replace(turn, turn.and_then(|turn| turn.checked_sub(1))) == Some(0)
    };
    (0..records).filter(is_sample).collect()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::engine::scheme::Hint;

    /// Judges records whose "signature" is the key that it recovers to. Gives the verdicts, and how many
    /// records were recovered and how many verified. With `collides`, none passes under a known key.
    fn judge(
        senders: &Senders,
        claims: &[(Address, Key)],
        collides: bool,
    ) -> (Vec<bool>, [usize; 2]) {
        let records: Vec<_> = (claims.iter())
            .map(|(key, signature)| Signed { key, signature, digest: &[], hint: Hint::default() })
            .collect();
        let counts = [Cell::new(0), Cell::new(0)];
        let recover = |records: &[Signed]| {
            counts[0].update(|count| count + records.len());
            Ok::<_, ()>(records.iter().map(|record| Ok(record.signature.to_vec())).collect())
        };
        let verify = |records: Vec<Signed>| {
            counts[1].update(|count| count + records.len());
            let fits = |record: &Signed| record.key == record.signature && !collides;
            Ok(records.iter().map(|r| fits(r).then_some(()).ok_or(Reason::Equation)).collect())
        };
        let methods =
            Methods { recover: &recover, verify: &verify, is_one_at_a_time: false, seed: None };
        let verdicts = senders.verify(&records, methods);
        (verdicts.unwrap().iter().map(Result::is_ok).collect(), counts.map(Cell::into_inner))
    }

    fn sender(number: u8) -> (Address, Key) {
        (ethereum::address_of(&[number; 65]), [number; 65])
    }

    #[test]
    fn a_key_is_recovered_once_and_a_flood_is_only_recovered() {
        let senders = Senders::default();
        let honest: Vec<_> = (0..60).map(|i| sender(i % 3)).collect();
        assert_eq!(judge(&senders, &honest, false), (vec![true; 60], [3, 57]));
        assert_eq!(judge(&senders, &honest, false), (vec![true; 60], [0, 60]));
        for victim in [sender(0), sender(9)] {
            let flood = vec![(victim.0, sender(1).1); 500];
            assert_eq!(judge(&senders, &flood, false), (vec![false; 500], [500, 0]));
        }
        assert_eq!(judge(&senders, &[sender(9)], false), (vec![true], [1, 0]));
    }

    #[test]
    fn a_flood_that_escapes_the_samples_seldom_meets_a_known_key() {
        let honest: Vec<_> = (0..100).map(sender).collect();
        let forged = |number| (sender(number).0, sender(200).1);
        let under_many: Vec<_> = (0..500).map(|i| forged((i % 100) as u8)).collect();
        for flood in [&[forged(0)][..], &[forged(0); BUSY - 1], &under_many] {
            let senders = Senders::default();
            judge(&senders, &honest, false);
            let calls = (0..4 * RECORDS_PER_FAILURE).map(|_| judge(&senders, flood, false));
            assert_eq!(calls.map(|(_, [_, verified])| verified).sum::<usize>(), 4 * flood.len());
            assert_eq!(judge(&senders, &honest.repeat(5), false), (vec![true; 500], [0, 500]));
        }
    }

    #[test]
    fn a_few_false_records_leave_the_known_keys_in_use() {
        let (senders, mut records) = (Senders::default(), [sender(1); 2 * RECORDS_PER_FAILURE]);
        judge(&senders, &records, false);
        records[..2].fill((sender(1).0, sender(2).1));
        for _ in 0..3 {
            assert_eq!(judge(&senders, &records, false).1, [2, records.len()]);
        }
    }

    #[test]
    fn a_known_key_never_rejects() {
        let (senders, honest) = (Senders::default(), [sender(1); 5]);
        assert_eq!(judge(&senders, &honest, true), (vec![true; 5], [5, 4]));
    }

    #[test]
    fn the_keys_that_are_kept_are_bounded_and_include_those_in_use() {
        let address = |i: usize| std::array::from_fn(|byte| i.to_le_bytes()[byte % 4]);
        let mut known = Generations::default();
        for i in 0..3 * Generations::SIZE {
            known.insert(address(i), [0; 65]);
            assert!(i % 1000 != 0 || known.get(&address(0)).is_some());
        }
        assert!(known.young.len() + known.old.len() <= 2 * Generations::SIZE);
        assert_eq!(known.get(&address(1)), None);
    }
}
