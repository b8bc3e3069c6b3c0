//! The things that can be timed.

mod agreement;
mod arithmetic;
mod batches;
mod exponentiations;
mod race;
#[cfg(feature = "other-schemes")]
mod rsa;
mod signing;
mod verification;

pub use agreement::KeyAgreement;
pub use arithmetic::Arithmetic;
pub use exponentiations::Exponentiations;
pub use race::{Processes, Race};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
#[cfg(feature = "other-schemes")]
pub use rsa::RsaPower;
pub use signing::Signing;
pub use verification::Verification;

use super::BenchError;

/// The operations in one run of a benchmark that has no batch.
const OPERATIONS: usize = 16;

/// The source of all of a round's input.
fn rng(seed: u64, round: u64) -> ChaCha20Rng {
    let mut rng = ChaCha20Rng::seed_from_u64(seed);
    rng.set_stream(round);
    rng
}

fn require(is_right: bool) -> Result<(), BenchError> {
    if is_right { Ok(()) } else { Err(BenchError::WrongResult) }
}
