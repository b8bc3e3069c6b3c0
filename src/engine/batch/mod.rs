//! Verification of many records: the algorithms, the choice among them, and fault location.
//!
//! An *exact* algorithm computes each u·G + v·Q and so gives verdicts. A *batch test* checks one
//! random combination of many equations. It can accept records but never reject one: whatever it
//! does not accept goes to an exact algorithm.
//!
//! The folders follow the way of a record, and each imports only from those listed before it.

mod shared;

mod settings;

mod planner;

mod chunk;

mod exact;

mod batch_tests;

mod driver;

mod senders;

mod verifier;

#[cfg(test)]
mod tests;

pub use driver::{Rigor, Summary};
pub use settings::{
    AlgorithmSpec, CoefficientNeeds, Hazard, RandomizerSpec, Settings, SettingsError, choose,
};
pub use shared::{Algorithm, BatchTest, Combination, Randomizer};
pub use verifier::{Verifier, VerifierError};
