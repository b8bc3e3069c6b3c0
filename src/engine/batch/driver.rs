//! Takes one curve's prepared records to their verdicts, by the chosen algorithm or a planned one.

use std::collections::{BTreeMap, BTreeSet};

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use rayon::prelude::*;

use super::census::Census;
use super::locate::{self, Budget};
use super::log::{Log, Step};
use super::model::Load;
use super::plan::{self, Plan};
use super::{Algorithm, Batch, Hazard, Item, Settings, Test};
use crate::engine::mul::{Coefficients, Method};
use crate::engine::scheme::Verdict;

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
    pub log: Log,
}

/// What a batch test did not accept.
#[derive(Default)]
struct Leftovers {
    /// These have used up their chances, and may only be verified exactly.
    suspects: Vec<Item>,
    untested: Vec<Item>,
    /// At least this many records were bad.
    faults: usize,
}

type Random<T> = Result<T, getrandom::Error>;

impl Driver {
    pub fn new(settings: &Settings, test: Option<Test>) -> Self {
        Self { settings: settings.clone(), test, offset: 0, log: Log::default() }
    }

    /// Decides the records whose verdict is still `Ok`: those that passed the preliminary checks.
    pub fn run(
        &mut self,
        batch: &mut dyn Batch,
        verdicts: &mut [Verdict],
        summary: &mut Summary,
    ) -> Random<()> {
        let pending =
            (0..verdicts.len() as Item).filter(|&item| verdicts[item as usize].is_ok()).collect();
        let chosen = self.settings.algorithm;
        let exact = if chosen == Algorithm::Auto {
            self.run_planned_tests(batch, pending, summary)?
        } else {
            *summary.algorithms.entry(chosen).or_default() += verdicts.len() as u64;
            match self.test {
                None => Plan::from([(chosen, pending)]),
                Some(test) => {
                    let Leftovers { suspects, untested, .. } =
                        self.run_test(batch, &test, &pending, summary)?;
                    let left = merged(suspects, untested);
                    summary.fallbacks += left.len() as u64;
                    self.plan(batch, &left, &[])
                }
            }
        };
        for (algorithm, items) in exact.into_iter().filter(|(_, items)| !items.is_empty()) {
            self.note(algorithm, &items, summary);
            let found = batch.exact(algorithm, &items, &mut self.log);
            items.iter().zip(found).for_each(|(&item, verdict)| verdicts[item as usize] = verdict);
        }
        self.offset += verdicts.len() as u64;
        Ok(())
    }

    /// Runs `n-prime` and then `two-pass` where they pay, and gives the plan for what is left.
    fn run_planned_tests(
        &mut self,
        batch: &mut dyn Batch,
        mut items: Vec<Item>,
        summary: &mut Summary,
    ) -> Random<Plan> {
        let Some(test) = self.test else { return Ok(self.plan(batch, &items, &[])) };
        // The model knows only the default coefficients, and strict hints must be checked.
        let is_plain = matches!(
            test.randomization.coefficients,
            Coefficients::Integers { bits: 1.., digits: None }
        ) && test.randomization.method == Method::Numeric;
        let may_search = is_plain && !self.settings.rules.strict_hints && batch.lacks_signs();
        let mut tests = &[Algorithm::NPrime, Algorithm::TwoPass][..1 + usize::from(may_search)];
        let (mut plan, mut suspects) = (self.plan(batch, &items, tests), Vec::new());
        while let Some(&algorithm) = tests.split_off_first() {
            let Some(tested) = plan.remove(&algorithm) else { continue };
            let left = self.run_test(batch, &Test { algorithm, ..test }, &tested, summary)?;
            suspects.extend(left.suspects);
            if !left.untested.is_empty() {
                items = merged(plan.into_values().flatten().collect(), left.untested);
                plan = self.plan(batch, &items, tests);
            }
        }
        if suspects.is_empty() {
            return Ok(plan);
        }
        Ok(self.plan(batch, &merged(plan.into_values().flatten().collect(), suspects), &[]))
    }

    fn plan(&self, batch: &dyn Batch, items: &[Item], tests: &[Algorithm]) -> Plan {
        /// Where there is no model, fewer records than these share too little to beat `single`.
        const TEST_FROM: usize = 3;

        let Some(census) = batch.census() else {
            let (tested, alone): (Vec<_>, _) =
                items.iter().partition(|&&item| batch.gains_from_test(item));
            return match tests.first().filter(|_| tested.len() >= TEST_FROM) {
                Some(&test) => Plan::from([(test, tested), (Algorithm::Single, alone)]),
                None => Plan::from([(Algorithm::Single, items.to_vec())]),
            };
        };
        plan::plan(census, items, tests, self.test.map_or(1, |test| test.batch_size))
    }

    fn note(&mut self, algorithm: Algorithm, items: &[Item], summary: &mut Summary) {
        self.log.note(Step::Given(algorithm), items.len());
        if self.settings.algorithm == Algorithm::Auto {
            *summary.algorithms.entry(algorithm).or_default() += items.len() as u64;
        }
    }

    fn run_test(
        &mut self,
        batch: &mut dyn Batch,
        test: &Test,
        items: &[Item],
        summary: &mut Summary,
    ) -> Random<Leftovers> {
        let Some(&first) = items.first() else { return Ok(Leftovers::default()) };
        self.note(test.algorithm, items, summary);
        let (mut ready, mut left) = (items.to_vec(), Leftovers::default());
        if test.algorithm == Algorithm::TwoPass && batch.lacks_signs() {
            let batches = self.stated_batches(items).unwrap_or_else(|| vec![items]);
            let mut rng = self.generator(first)?;
            // The shuffle must not repeat a seeded batch's coefficients.
            rng.set_word_pos(1 << 64);
            ready = batch.propose(&batches, &mut rng, &mut self.log);
            left.untested = without(items, ready.iter());
        }

        // An algorithm that was asked for by name runs to the end, except that `two-pass` is allowed to give up.
        let is_thrifty = matches!(self.settings.algorithm, Algorithm::Auto | Algorithm::TwoPass);
        let census = batch.census().filter(|_| is_thrifty);
        let batches = self.cut(&ready, test, census.is_some());
        let mut rest = &batches[..];
        while !rest.is_empty() {
            // The first batch goes alone, and then one for each thread, to find out early if most are bad.
            let count =
                match census {
                    Some(_) if self.settings.batch_size.is_none() => {
                        if rest.len() == batches.len() { 1 } else { rayon::current_num_threads() }
                    }
                    _ => rest.len(),
                };
            let wave = rest.split_off(..count.min(rest.len())).expect("no more than there are");
            let Leftovers { suspects, untested, faults } =
                self.run_batches(batch, census, test, wave)?;
            let tested = wave.iter().map(|batch| batch.len()).sum::<usize>() - untested.len();
            if !test.algorithm.is_signless() {
                self.log.note(Step::Sums(test.batch_size), tested);
            }
            self.log.note(Step::Suspected, suspects.len());
            let is_hopeless = (faults > 2 && tested < 1500 * faults) || 2 * suspects.len() > tested;
            left.suspects.extend(suspects);
            left.untested.extend(untested);
            if is_hopeless {
                let abandoned = std::mem::take(&mut rest).concat();
                self.log.note(Step::Abandoned, abandoned.len());
                left.untested.extend(abandoned);
            }
        }

        if left.suspects.len() + left.untested.len() < items.len() {
            let bits = test.soundness_bits;
            summary.soundness_bits = Some(summary.soundness_bits.map_or(bits, |b| b.min(bits)));
        }
        Ok(left)
    }

    /// With a census, the search of a failed batch is held to a budget.
    fn run_batches(
        &self,
        batch: &dyn Batch,
        census: Option<&Census>,
        test: &Test,
        batches: &[&[Item]],
    ) -> Random<Leftovers> {
        let run = |batches: &[&[Item]]| {
            let attempts = batch.attempts(test, batches, &mut self.generator(batches[0][0])?);
            let untested =
                without(&batches.concat(), attempts.iter().flat_map(|attempt| attempt.items()));
            let failed = attempts.into_iter().filter(|attempt| !attempt.passed());
            let parts: Vec<_> = failed
                .flat_map(|attempt| {
                    let Some(census) = census else { return locate::suspects(attempt, None) };
                    let (model, records) = (&census.model, attempt.items().len() as f64);
                    let keys = census.keys_among(attempt.items()) as f64;
                    let exact = model.lockstep(Load {
                        records,
                        uses: records / keys,
                        history: 1.0,
                        room: usize::MAX,
                    });
                    let single = model.single(f64::INFINITY);
                    let sum = &|size| model.sum(size as f64, keys.min(size as f64));
                    locate::suspects(
                        attempt,
                        Some(&Budget { allowance: single / 5.0, exact: exact.min(single), sum }),
                    )
                })
                .collect();
            Ok(Leftovers { suspects: parts.concat(), untested, faults: parts.len() })
        };
        let most = if test.algorithm.is_signless() { SMALL_BATCHES_TOGETHER } else { 1 };
        let tasks = batches.len().div_ceil(most).next_multiple_of(rayon::current_num_threads());
        let parts: Random<Vec<_>> =
            batches.par_chunks(batches.len().div_ceil(tasks)).map(run).collect();
        Ok(parts?.into_iter().fold(Leftovers::default(), |mut all, part| {
            all.suspects.extend(part.suspects);
            all.untested.extend(part.untested);
            Leftovers { faults: all.faults + part.faults, ..all }
        }))
    }

    /// The batches of `--batch-size`, which counts the records that failed the preliminary checks too.
    fn stated_batches<'a>(&self, items: &'a [Item]) -> Option<Vec<&'a [Item]>> {
        let size = self.settings.batch_size?.get() as u64;
        let batch_of = |&item: &Item| (self.offset + u64::from(item)) / size;
        Some(items.chunk_by(|a, b| batch_of(a) == batch_of(b)).collect())
    }

    /// Equal batches, after a small one as a `probe` if there are many records.
    fn cut<'a>(&self, mut items: &'a [Item], test: &Test, probe: bool) -> Vec<&'a [Item]> {
        const PROBE: usize = 768;

        self.stated_batches(items).unwrap_or_else(|| {
            let probe =
                (probe && items.len() >= 8 * PROBE).then(|| items.split_off(..PROBE)).flatten();
            let count = items.len().div_ceil(test.batch_size).max(1);
            probe.into_iter().chain(items.chunks(items.len().div_ceil(count).max(1))).collect()
        })
    }

    /// A fresh generator for the batch that starts at `first`, whose records are by now fixed.
    fn generator(&self, first: Item) -> Random<ChaCha20Rng> {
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

fn merged(mut items: Vec<Item>, more: Vec<Item>) -> Vec<Item> {
    items.extend(more);
    items.sort();
    items
}

/// `items` less some of them, which come in the same order.
fn without<'a>(items: &[Item], taken: impl Iterator<Item = &'a Item>) -> Vec<Item> {
    let mut taken = taken.peekable();
    items.iter().copied().filter(|item| taken.next_if_eq(&item).is_none()).collect()
}
