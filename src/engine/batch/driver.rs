//! Takes one curve's prepared records to their verdicts, by the chosen algorithm or a planned one.

use std::collections::{BTreeMap, BTreeSet};

use super::log::{Log, Step};
use super::plan::{self, Plan};
use super::trial::{Leftovers, Random, Trial};
use super::{Algorithm, Batch, Hazard, Item, Settings, Test};
use crate::engine::mul::{Coefficients, Method};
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

pub struct Driver {
    settings: Settings,
    test: Option<Test>,
    /// The curve's records in earlier chunks.
    offset: u64,
    pub log: Log,
}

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
                        self.run_test(batch, test, &pending, summary)?;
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
            let left = self.run_test(batch, Test { algorithm, ..test }, &tested, summary)?;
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
        test: Test,
        items: &[Item],
        summary: &mut Summary,
    ) -> Random<Leftovers> {
        self.note(test.algorithm, items, summary);
        let trial = Trial { settings: &self.settings, test, offset: self.offset };
        let left = trial.run(batch, items, &mut self.log)?;
        if left.suspects.len() + left.untested.len() < items.len() {
            let bits = test.soundness_bits;
            summary.soundness_bits = Some(summary.soundness_bits.map_or(bits, |b| b.min(bits)));
        }
        Ok(left)
    }
}

fn merged(mut items: Vec<Item>, more: Vec<Item>) -> Vec<Item> {
    items.extend(more);
    items.sort();
    items
}
