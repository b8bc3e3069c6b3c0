//! Takes one curve's prepared records to their verdicts, by the chosen algorithm or a planned one.

use std::collections::{BTreeMap, BTreeSet};

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use rayon::prelude::*;

use super::{Algorithm, Batch, Hazard, Item, Settings, Test, locate};
use crate::engine::scheme::Verdict;

/// Fewer records than these share too little work to beat `single`.
const N_PRIME_FROM: usize = 3;
const LOCKSTEP_FROM: usize = 16;

/// How many small batches a thread takes at once, so that their right sides can fill lanes.
const SMALL_BATCHES_TOGETHER: usize = 1024;

/// How the verdicts so far were reached.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The records given to each algorithm.
    pub algorithms: BTreeMap<Algorithm, u64>,
    /// The least soundness of a test that accepted a record; `None` while all verdicts are exact.
    pub soundness_bits: Option<usize>,
    /// The records that an explicitly chosen batch algorithm left to an exact one.
    pub fallbacks: u64,
    /// Those that arise on some of the curves only.
    pub hazards: BTreeSet<Hazard>,
}

pub struct Driver {
    settings: Settings,
    test: Option<Test>,
    /// The curve's records in earlier chunks.
    offset: u64,
}

impl Driver {
    pub fn new(settings: &Settings, test: Option<Test>) -> Self {
        Self { settings: settings.clone(), test, offset: 0 }
    }

    /// Decides the records whose verdict is still `Ok`: those that passed the preliminary checks.
    pub fn run(
        &mut self,
        batch: &mut dyn Batch,
        verdicts: &mut [Verdict],
        summary: &mut Summary,
    ) -> Result<(), getrandom::Error> {
        let pending = (0..verdicts.len() as Item).filter(|&item| verdicts[item as usize].is_ok());
        let (tested, mut exact) = self.assign(batch, pending.collect());
        let chosen = self.settings.algorithm;
        if chosen != Algorithm::Auto {
            *summary.algorithms.entry(chosen).or_default() += verdicts.len() as u64;
        }

        if let Some(test) = &self.test {
            let left = self.run_tests(batch, test, &tested)?;
            if left.len() < tested.len() {
                let bits = test.soundness_bits;
                summary.soundness_bits = Some(summary.soundness_bits.map_or(bits, |b| b.min(bits)));
            }
            if chosen != Algorithm::Auto {
                summary.fallbacks += left.len() as u64;
            } else if !tested.is_empty() {
                *summary.algorithms.entry(Algorithm::NPrime).or_default() += tested.len() as u64;
            }
            exact.extend(left);
        }

        if !exact.is_empty() {
            let algorithm = match chosen {
                _ if chosen.is_exact() => chosen,
                _ if exact.len() < LOCKSTEP_FROM || !batch.has_lockstep() => Algorithm::Single,
                _ => Algorithm::Lockstep,
            };
            if chosen == Algorithm::Auto {
                *summary.algorithms.entry(algorithm).or_default() += exact.len() as u64;
            }
            let found = batch.exact(algorithm, &exact);
            exact.iter().zip(found).for_each(|(&item, verdict)| verdicts[item as usize] = verdict);
        }
        self.offset += verdicts.len() as u64;
        Ok(())
    }

    /// Splits the items into those for the batch test and those for an exact algorithm.
    fn assign(&self, batch: &dyn Batch, items: Vec<Item>) -> (Vec<Item>, Vec<Item>) {
        match (self.settings.algorithm, self.test) {
            (_, None) => (Vec::new(), items),
            (Algorithm::Auto, _) => {
                let (known, plain): (Vec<_>, _) =
                    items.iter().partition(|&&item| batch.claims_commitment(item));
                if known.len() < N_PRIME_FROM { (Vec::new(), items) } else { (known, plain) }
            }
            _ => (items, Vec::new()),
        }
    }

    /// The items that the tests did not accept.
    fn run_tests(
        &self,
        batch: &dyn Batch,
        test: &Test,
        items: &[Item],
    ) -> Result<Vec<Item>, getrandom::Error> {
        let run = |batches: &[&[Item]]| {
            let attempts =
                batch.attempts(test, batches, &mut self.coefficient_source(batches[0][0])?);
            let mut taken = attempts.iter().flat_map(|attempt| attempt.items()).peekable();
            let mut left = batches.concat();
            left.retain(|item| taken.next_if_eq(&item).is_none());
            left.extend(attempts.into_iter().flat_map(locate::suspects));
            Ok(left)
        };
        let batches = self.cut(items, test.batch_size);
        let most = if test.algorithm.is_signless() { SMALL_BATCHES_TOGETHER } else { 1 };
        let tasks = batches.len().div_ceil(most).next_multiple_of(rayon::current_num_threads());
        let left: Result<Vec<_>, _> =
            batches.par_chunks(batches.len().div_ceil(tasks.max(1)).max(1)).map(run).collect();
        Ok(left?.concat())
    }

    /// A stated size counts the records that failed the preliminary checks too.
    fn cut<'a>(&self, items: &'a [Item], size: usize) -> Vec<&'a [Item]> {
        if self.settings.batch_size.is_some() {
            let batch_of = |&item: &Item| (self.offset + u64::from(item)) / size as u64;
            return items.chunk_by(|a, b| batch_of(a) == batch_of(b)).collect();
        }
        items.chunks(items.len().div_ceil(items.len().div_ceil(size).max(1)).max(1)).collect()
    }

    /// A fresh generator for the batch that starts at `first`, whose records are by now fixed.
    fn coefficient_source(&self, first: Item) -> Result<ChaCha20Rng, getrandom::Error> {
        if let Some(seed) = self.settings.seed {
            let mut rng = ChaCha20Rng::seed_from_u64(seed);
            rng.set_stream(self.offset + u64::from(first));
            return Ok(rng);
        }
        let mut key = [0; 32];
        getrandom::fill(&mut key)?;
        Ok(ChaCha20Rng::from_seed(key))
    }
}
