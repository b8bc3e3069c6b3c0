//! Verification of many records: the algorithms, the choice among them, and fault location.
//!
//! An *exact* algorithm computes each u·G + v·Q and so gives verdicts. A *batch test* checks one
//! random combination of many equations. It can accept records but never reject one: whatever it
//! does not accept goes to an exact algorithm.

mod antipa;
mod catalogue;
mod chunk;
mod driver;
mod locate;
mod lockstep;
mod n_prime;
mod other;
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
mod verifier;

pub use catalogue::{Algorithm, Combination, Randomizer};
pub use driver::Summary;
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
    /// Whether the record says what R is, truly or not.
    fn claims_commitment(&self, item: Item) -> bool;

    fn has_lockstep(&self) -> bool {
        true
    }

    fn exact(&mut self, algorithm: Algorithm, items: &[Item]) -> Vec<Verdict>;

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
