//! Takes one curve's prepared records to their verdicts, by the chosen algorithm or a planned one.

pub mod curve;
mod locate;
mod other;
mod records;
mod test_run;
#[cfg(test)]
mod tests;
mod verdicts;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use records::PreparedRecords;
use test_run::{Leftovers, TestRun};
use verdicts::{StillPending, Verdicts};

use super::planner::Plan;
use super::settings::{Hazard, Settings};
use super::shared::{Algorithm, BatchTest, Item, Log, Step};
use crate::engine::parallel::lock;
use crate::engine::scheme::Verdict;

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

impl Summary {
    pub fn append(&mut self, more: Self) {
        for (algorithm, records) in more.algorithms {
            *self.algorithms.entry(algorithm).or_default() += records;
        }
        self.soundness_bits = self.soundness_bits.into_iter().chain(more.soundness_bits).min();
        self.fallbacks += more.fallbacks;
        self.hazards.extend(more.hazards);
    }
}

#[derive(Debug, thiserror::Error)]
pub enum DriverError {
    #[error("the operating system gave no random coefficients: {0}")]
    Randomness(#[from] getrandom::Error),
    #[error(transparent)]
    StillPending(#[from] StillPending),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rigor {
    AsSettingsSay,
    /// With no batch test. This suits one signature under several keys: most of those tries fail,
    /// and in a batch test each would be another chance to slip through.
    Exact,
}

/// Lasts for all the chunks of one curve or scheme.
pub struct Driver {
    settings: Settings,
    test: Option<BatchTest>,
    /// How many records it has been given.
    records: AtomicU64,
    pub log: Mutex<Log>,
}

/// The driver's work on one chunk.
struct Run<'a> {
    driver: &'a Driver,
    /// The curve's records in the chunks that began earlier.
    offset: u64,
    log: Log,
    records: &'a mut dyn PreparedRecords,
    summary: &'a mut Summary,
    verdicts: Verdicts,
    /// Whether the planner picks the algorithms, so that the summary names those.
    is_planned: bool,
}

impl Driver {
    pub fn new(settings: &Settings, test: Option<BatchTest>) -> Self {
        Self { settings: settings.clone(), test, records: AtomicU64::new(0), log: Mutex::default() }
    }

    /// A verdict on every record, or an error. A record that a plan drops is never taken as valid.
    pub fn run(
        &self,
        records: &mut dyn PreparedRecords,
        rigor: Rigor,
        summary: &mut Summary,
    ) -> Result<Vec<Verdict>, DriverError> {
        let verdicts = Verdicts::new(&records.rejections());
        let chosen = self.settings.algorithm;
        let is_overruled = rigor == Rigor::Exact && !chosen.is_exact();
        let is_planned = is_overruled || chosen == Algorithm::Auto;
        let offset = self.records.fetch_add(verdicts.records() as u64, Relaxed);
        let mut run = Run {
            driver: self,
            offset,
            log: Log::default(),
            records,
            summary,
            verdicts,
            is_planned,
        };
        let plan = match chosen {
            _ if is_overruled => run.plan(&run.verdicts.pending(), &[]),
            Algorithm::Auto => run.planned_tests()?,
            chosen => run.chosen_test(chosen)?,
        };
        run.judge_exactly(plan);
        lock(&self.log).append(run.log);
        Ok(run.verdicts.finish()?)
    }
}

impl Run<'_> {
    /// Runs the user's algorithm if it is a batch test, and gives the plan for what is left.
    fn chosen_test(&mut self, chosen: Algorithm) -> Result<Plan, DriverError> {
        *self.summary.algorithms.entry(chosen).or_default() += self.verdicts.records() as u64;
        let pending = self.verdicts.pending();
        let Some(test) = self.driver.test else { return Ok(Plan::from([(chosen, pending)])) };
        let Leftovers { suspects, untested, .. } = self.run_test(test, &pending)?;
        let left = merged(Plan::new(), [suspects, untested].concat());
        self.summary.fallbacks += left.len() as u64;
        Ok(self.plan(&left, &[]))
    }

    /// Runs each batch test in turn where it pays, and gives the plan for what is left.
    fn planned_tests(&mut self) -> Result<Plan, DriverError> {
        let pending = self.verdicts.pending();
        let Some(test) = self.driver.test else { return Ok(self.plan(&pending, &[])) };
        let mut tests = &self.tests_to_plan(&test)[..];
        let (mut plan, mut suspects) = (self.plan(&pending, tests), Vec::new());
        while let Some(&algorithm) = tests.split_off_first() {
            let Some(items) = plan.remove(&algorithm) else { continue };
            let left = self.run_test(BatchTest { algorithm, ..test }, &items)?;
            suspects.extend(left.suspects);
            if !left.untested.is_empty() {
                plan = self.plan(&merged(plan, left.untested), tests);
            }
        }
        Ok(if suspects.is_empty() { plan } else { self.plan(&merged(plan, suspects), &[]) })
    }

    /// The tests that the cost model can price under these settings. `pairs` comes last, since bad
    /// records cost it the least.
    fn tests_to_plan(&self, test: &BatchTest) -> Vec<Algorithm> {
        let settings = &self.driver.settings;
        let is_default = test.randomization.is_plain();
        let mut tests = vec![Algorithm::NPrime];
        if is_default && self.records.lacks_signs() && !settings.rules.strict_hints {
            tests.push(Algorithm::TwoPass);
        }
        // No pair spans two stated batches, and a small one may not hold a key twice.
        if is_default && settings.batch_size.is_none() {
            tests.push(Algorithm::Pairs);
        }
        tests
    }

    fn plan(&self, items: &[Item], tests: &[Algorithm]) -> Plan {
        self.records.plan(items, tests, self.driver.test.map_or(1, |test| test.batch_size))
    }

    fn run_test(&mut self, test: BatchTest, items: &[Item]) -> Result<Leftovers, DriverError> {
        self.note(test.algorithm, items);
        let run = TestRun { settings: &self.driver.settings, test, offset: self.offset };
        let findings = run.run(self.records, items, &mut self.log)?;
        if !findings.accepted.is_empty() {
            let least = self.summary.soundness_bits.get_or_insert(test.soundness_bits);
            *least = test.soundness_bits.min(*least);
        }
        self.verdicts.accept(&findings.accepted);
        Ok(findings.left)
    }

    fn judge_exactly(&mut self, plan: Plan) {
        for (algorithm, items) in plan.into_iter().filter(|(_, items)| !items.is_empty()) {
            self.note(algorithm, &items);
            let found = self.records.exact(algorithm, &items, &mut self.log);
            self.verdicts.enter(&items, &found);
        }
    }

    fn note(&mut self, algorithm: Algorithm, items: &[Item]) {
        self.log.note(Step::Given(algorithm), items.len());
        if self.is_planned {
            *self.summary.algorithms.entry(algorithm).or_default() += items.len() as u64;
        }
    }
}

/// The plan's items and some more, in order.
fn merged(plan: Plan, mut items: Vec<Item>) -> Vec<Item> {
    items.extend(plan.into_values().flatten());
    items.sort();
    items
}
