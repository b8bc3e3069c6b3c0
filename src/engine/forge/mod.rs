//! Test data, made with throwaway keys and variable-time arithmetic: honest batches, and batches
//! aimed at each known fault of a verifier.

mod attacker;
pub mod attacks;
mod batch;
mod draft;
mod erased;
#[cfg(test)]
pub mod flawed_verifier;
mod forger;
mod honest;
mod invalid_curve;
mod layout;
mod notation;
#[cfg_attr(not(feature = "other-schemes"), path = "other/left_out.rs")]
pub mod other;
pub mod spec;
#[cfg(test)]
pub mod tests;

pub use batch::ForgedBatch;
pub use forger::{ForgeError, Forger, Forms, MAX_COUNT, Outline, Parameters, Prediction, Setup};
pub use honest::{Generator, Signers, Workload};
use layout::Layout;
pub use layout::Placement;
