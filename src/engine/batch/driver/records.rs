//! What the driver needs from a curve or another scheme.

use rand_chacha::ChaCha20Rng;

use crate::engine::batch::planner::{Census, Plan};
use crate::engine::batch::shared::{Algorithm, BatchTest, BoxedAttempt, Item, Log};
use crate::engine::scheme::{Reason, Verdict};

/// The records of one curve or scheme in a chunk, with the field type erased.
pub trait PreparedRecords: Sync {
    /// For each record, why it is invalid whatever its equation says. The other methods take only
    /// the items that are not rejected here.
    fn rejections(&self) -> Vec<Option<Reason>>;

    /// Shares the items out among the exact algorithms and those of `tests` that pay.
    fn plan(&self, items: &[Item], tests: &[Algorithm], batch_size: usize) -> Plan;

    /// Where there is one, the driver gives up on a test that does not pay.
    fn census(&self) -> Option<&Census<'_>> {
        None
    }

    /// Whether a signature leaves R's sign open, for [`Self::propose`] to find.
    fn lacks_signs(&self) -> bool {
        false
    }

    /// The first pass of `two-pass`. Gives the items that the second can take, in order.
    fn propose(&mut self, _batches: &[&[Item]], _: &mut ChaCha20Rng, _: &mut Log) -> Vec<Item> {
        Vec::new()
    }

    /// Builds the tables for `pairs`, and gives the items in the order in which it pairs them.
    fn pair_up(&mut self, batches: &[&[Item]], _: &mut Log) -> Vec<Item> {
        batches.concat()
    }

    fn exact(&mut self, algorithm: Algorithm, items: &[Item], log: &mut Log) -> Vec<Verdict>;

    /// Runs a batch test on each batch, or on those of its items that the test can take.
    fn attempts(
        &self,
        test: &BatchTest,
        batches: &[&[Item]],
        rng: &mut ChaCha20Rng,
    ) -> Vec<BoxedAttempt<'_>>;
}
