//! Puts the [other schemes](crate::engine::other_schemes) under the driver. They have one exact
//! algorithm, `single`, and one batch test, which goes by the name `n-prime`.

use std::ops::Range;
use std::sync::Arc;

use rand_chacha::ChaCha20Rng;

use super::driver::Driver;
use super::{Algorithm, Attempt, Batch, Item, Log, Summary, Test};
use crate::engine::mul::Coefficient;
use crate::engine::other_schemes::{Equations, SchemeId, Summation};
use crate::engine::parallel;
use crate::engine::scheme::{Reason, Signed, Verdict};

pub fn verify(
    scheme: SchemeId,
    driver: &mut Driver,
    records: &[Signed],
    summary: &mut Summary,
) -> Result<Vec<Verdict>, getrandom::Error> {
    let mut equations = scheme.equations(records);
    let mut verdicts = equations.preliminary_verdicts();
    driver.run(&mut equations, &mut verdicts, summary)?;
    Ok(verdicts)
}

impl Batch for Box<dyn Equations> {
    fn gains_from_test(&self, item: Item) -> bool {
        self.gains_from_batching(item)
    }

    fn exact(&mut self, _: Algorithm, items: &[Item], _: &mut Log) -> Vec<Verdict> {
        parallel::map(items, |&item| self.holds(item).then_some(()).ok_or(Reason::Equation))
    }

    fn attempts(
        &self,
        test: &Test,
        batches: &[&[Item]],
        rng: &mut ChaCha20Rng,
    ) -> Vec<Box<dyn Attempt<'_> + '_>> {
        let how = Summation { set: test.randomization.coefficients, msm: test.msm };
        let attempt = |batch: &&[Item]| {
            let items: Vec<_> = batch.iter().copied().filter(|&i| self.can_be_batched(i)).collect();
            let coefficients = items.iter().map(|_| self.draw(&how.set, rng)).collect();
            let rows = Arc::new(Rows { equations: &**self, how, items, coefficients });
            rows.test(0..rows.items.len())
        };
        batches.iter().map(attempt).collect()
    }
}

struct Rows<'a> {
    equations: &'a dyn Equations,
    how: Summation,
    items: Vec<Item>,
    coefficients: Vec<Coefficient>,
}

struct Part<'a> {
    rows: Arc<Rows<'a>>,
    range: Range<usize>,
    passed: bool,
}

impl<'a> Rows<'a> {
    fn test(self: &Arc<Self>, range: Range<usize>) -> Box<dyn Attempt<'a> + 'a> {
        let (items, coefficients) = (&self.items[range.clone()], &self.coefficients[range.clone()]);
        let passed = self.equations.hold_together(items, coefficients, self.how);
        Box::new(Part { rows: Arc::clone(self), range, passed })
    }
}

impl<'a> Attempt<'a> for Part<'a> {
    fn items(&self) -> &[Item] {
        &self.rows.items[self.range.clone()]
    }

    fn passed(&self) -> bool {
        self.passed
    }

    /// When the first half passes, the second need not be tested to know that it fails.
    fn halves(&self) -> Option<[Box<dyn Attempt<'a> + 'a>; 2]> {
        let Range { start, end } = self.range;
        let middle = start.midpoint(end);
        let first = self.rows.test(start..middle);
        let second = match first.passed() {
            true => Box::new(Part { rows: Arc::clone(&self.rows), range: middle..end, ..*self }),
            false => self.rows.test(middle..end),
        };
        Some([first, second])
    }
}
