//! Verification of many records: the algorithms, the choice among them, and fault location.
//!
//! An *exact* algorithm computes each u·G + v·Q and so gives verdicts. A *batch test* checks one
//! random combination of many equations. It can accept records but never reject one: whatever it
//! does not accept goes to an exact algorithm.

mod antipa;
mod catalogue;
mod census;
mod chunk;
mod driver;
mod locate;
mod lockstep;
mod log;
mod model;
mod n_prime;
mod other;
mod plan;
mod randomizer;
mod search;
mod settings;
mod signless;
mod single;
mod single_y;
mod spec;
mod tables;
#[cfg(test)]
mod tests;
mod trial;
mod two_pass;
mod verifier;

pub use catalogue::{Algorithm, Combination, Randomizer};
use census::Census;
pub use driver::Summary;
use log::Log;
use rand_chacha::ChaCha20Rng;
pub use randomizer::{Purpose, choose};
use settings::Test;
pub use settings::{Hazard, Settings, SettingsError};
pub use spec::{AlgorithmSpec, RandomizerSpec};
pub use verifier::{Verifier, VerifierError};

use super::scheme::Verdict;

/// A record, by its place among its curve's records in the chunk.
type Item = u32;

/// The prepared records of one curve, with the field type erased.
trait Batch: Sync {
    /// What a plan is made from. Without it there is only `single`, and one test.
    fn census(&self) -> Option<&Census<'_>> {
        None
    }

    /// What stands in for a plan, where there is no census.
    fn gains_from_test(&self, _: Item) -> bool {
        true
    }

    /// Whether a signature leaves R's sign open, for [`Self::propose`] to find.
    fn lacks_signs(&self) -> bool {
        false
    }

    /// The first pass of `two-pass`. Gives the items that the second can take, in order.
    fn propose(&mut self, _batches: &[&[Item]], _: &mut ChaCha20Rng, _: &mut Log) -> Vec<Item> {
        Vec::new()
    }

    fn exact(&mut self, algorithm: Algorithm, items: &[Item], log: &mut Log) -> Vec<Verdict>;

    /// Runs a batch test on each batch, or on those of its items that the test can take.
    fn attempts(
        &self,
        test: &Test,
        batches: &[&[Item]],
        rng: &mut ChaCha20Rng,
    ) -> Vec<Box<dyn Attempt<'_> + '_>>;
}

/// A batch test that has been run.
trait Attempt<'a>: Send + Sync {
    /// The items that took part.
    fn items(&self) -> &[Item];

    /// Whether they are all accepted. If not, one is invalid or the test could not tell.
    fn passed(&self) -> bool;

    /// The same test, with the same coefficients, on each half of the items, if it allows that.
    fn halves(&self) -> Option<[Box<dyn Attempt<'a> + 'a>; 2]>;
}
