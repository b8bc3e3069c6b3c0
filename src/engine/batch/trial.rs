//! Runs a batch test over many records: cuts them into batches, draws the coefficients, searches
//! the batches that fail, and stops early if too much is bad.

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use rayon::prelude::*;

use super::census::Census;
use super::locate::{self, Budget};
use super::log::{Log, Step};
use super::model::Load;
use super::{Algorithm, Attempt, Batch, Item, Settings, Test};

/// How many small batches a thread takes at once, so that their right sides can fill lanes.
const SMALL_BATCHES_TOGETHER: usize = 1024;
/// Many records start with a batch of this size, which shows cheaply whether batching will pay.
const PROBE: usize = 768;
/// With more than one fault in so many records, finding them costs more than the sums save.
const RECORDS_PER_FAULT: usize = 1500;

pub type Random<T> = Result<T, getrandom::Error>;

pub struct Trial<'a> {
    pub settings: &'a Settings,
    pub test: Test,
    /// The curve's records in earlier chunks.
    pub offset: u64,
}

/// What a batch test did not accept.
#[derive(Default)]
pub struct Leftovers {
    /// These have used up their chances, and may only be verified exactly.
    pub suspects: Vec<Item>,
    /// These were in no sum, so another test may take them.
    pub untested: Vec<Item>,
    /// At least this many records were bad.
    faults: usize,
}

impl Leftovers {
    fn and(mut self, more: Self) -> Self {
        self.suspects.extend(more.suspects);
        self.untested.extend(more.untested);
        Self { faults: self.faults + more.faults, ..self }
    }
}

impl Trial<'_> {
    pub fn run(&self, batch: &mut dyn Batch, items: &[Item], log: &mut Log) -> Random<Leftovers> {
        if self.test.algorithm != Algorithm::TwoPass || !batch.lacks_signs() || items.is_empty() {
            return self.run_sums(batch, items, log);
        }
        let batches = self.stated_batches(items).unwrap_or_else(|| vec![items]);
        let mut rng = self.generator(items[0])?;
        // Under a seed, the shuffle must not repeat the first batch's coefficients.
        rng.set_word_pos(1 << 64);
        let found = batch.propose(&batches, &mut rng, log);
        let unmatched =
            Leftovers { untested: without(items, found.iter()), ..Leftovers::default() };
        Ok(unmatched.and(self.run_sums(batch, &found, log)?))
    }

    fn run_sums(&self, batch: &dyn Batch, mut items: &[Item], log: &mut Log) -> Random<Leftovers> {
        // The papers' algorithms run to the end, as the papers have them.
        let may_give_up = matches!(self.settings.algorithm, Algorithm::Auto | Algorithm::TwoPass);
        let census = batch.census().filter(|_| may_give_up);
        let stated = self.stated_batches(items);
        let has_probe = census.is_some() && stated.is_none() && items.len() >= 8 * PROBE;
        let probe = has_probe.then(|| items.split_off(..PROBE)).flatten();
        let count = items.len().div_ceil(self.test.batch_size).max(1);
        let batches =
            stated.unwrap_or_else(|| items.chunks(items.len().div_ceil(count).max(1)).collect());
        let width = match census {
            Some(_) => rayon::current_num_threads().max(PROBE / self.test.batch_size),
            None => usize::MAX,
        };

        let mut waves = probe.as_slice().chunks(1).chain(batches.chunks(width));
        let mut left = Leftovers::default();
        while let Some(wave) = waves.next() {
            let own = self.run_wave(batch, census, wave)?;
            let tested = wave.iter().map(|batch| batch.len()).sum::<usize>() - own.untested.len();
            log.note(Step::Sums(self.test.batch_size), tested);
            log.note(Step::Suspected, own.suspects.len());
            let is_crowded = own.faults > 2 && tested < RECORDS_PER_FAULT * own.faults;
            if is_crowded || (tested >= PROBE / 2 && 2 * own.suspects.len() > tested) {
                let abandoned: Vec<_> = waves.by_ref().flat_map(<[_]>::concat).collect();
                log.note(Step::Abandoned(self.test.algorithm), abandoned.len());
                left.untested.extend(abandoned);
            }
            left = left.and(own);
        }
        Ok(left)
    }

    /// With a census, the search of a failed batch is held to a budget.
    fn run_wave(
        &self,
        batch: &dyn Batch,
        census: Option<&Census>,
        batches: &[&[Item]],
    ) -> Random<Leftovers> {
        let run = |batches: &[&[Item]]| {
            let attempts = batch.attempts(&self.test, batches, &mut self.generator(batches[0][0])?);
            let untested =
                without(&batches.concat(), attempts.iter().flat_map(|attempt| attempt.items()));
            let failed = attempts.into_iter().filter(|attempt| !attempt.passed());
            let parts: Vec<_> = failed.flat_map(|attempt| search(attempt, census)).collect();
            Ok(Leftovers { suspects: parts.concat(), untested, faults: parts.len() })
        };
        let most = if self.test.algorithm.is_signless() { SMALL_BATCHES_TOGETHER } else { 1 };
        let tasks = batches.len().div_ceil(most).next_multiple_of(rayon::current_num_threads());
        let parts: Random<Vec<_>> =
            batches.par_chunks(batches.len().div_ceil(tasks)).map(run).collect();
        Ok(parts?.into_iter().fold(Leftovers::default(), Leftovers::and))
    }

    /// The batches of `--batch-size`, which counts the records that failed the preliminary checks too.
    fn stated_batches<'a>(&self, items: &'a [Item]) -> Option<Vec<&'a [Item]>> {
        let size = self.settings.batch_size?.get() as u64;
        let batch_of = |&item: &Item| (self.offset + u64::from(item)) / size;
        Some(items.chunk_by(|a, b| batch_of(a) == batch_of(b)).collect())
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

/// The parts of a failed batch that stay in doubt.
fn search<'a>(attempt: Box<dyn Attempt<'a> + 'a>, census: Option<&Census>) -> Vec<Vec<Item>> {
    /// The failed sum, the search and exact verification may together cost this much of `single`.
    const CEILING: f64 = 1.05;
    /// Where that leaves nothing, a search for a few faults is still worth this much of `single`.
    const LEAST_ALLOWANCE: f64 = 0.1;
    /// What clearing a record is sure to save, of the predicted cost of verifying it.
    const SAVING: f64 = 0.7;

    let Some(census) = census else { return locate::suspects(attempt, None) };
    let (model, records) = (&census.model, attempt.items().len() as f64);
    let keys = census.keys_among(attempt.items()) as f64;
    let single = model.single();
    let exact = model.lockstep(Load::fresh(records, records / keys)).min(single);
    let sum = &|size| model.sum(size as f64, keys.min(size as f64));
    let spent = model.lift(records) + model.sum(records, keys) / records;
    let allowance = (CEILING * single - spent - exact).max(LEAST_ALLOWANCE * single);
    locate::suspects(attempt, Some(&Budget { allowance, saving: SAVING * exact, sum }))
}

/// `items` less some of them, which come in the same order.
fn without<'a>(items: &[Item], taken: impl Iterator<Item = &'a Item>) -> Vec<Item> {
    let mut taken = taken.peekable();
    items.iter().copied().filter(|item| taken.next_if_eq(&item).is_none()).collect()
}
