//! Test data, made with throwaway keys and variable-time arithmetic: honest batches, and batches
//! aimed at each known fault of a verifier.

pub mod attacks;
mod batch;
mod draft;
mod erased;
mod forger;
mod honest;
mod lab;
mod layout;
#[cfg(test)]
pub mod model;
mod notation;
pub mod other;
mod sibling;
pub mod spec;
#[cfg(test)]
pub mod tests;

pub use batch::Batch;
pub use forger::{ForgeError, Forger, Forms, MAX_COUNT, Outline, Parameters, Prediction, Setup};
pub use honest::{Generator, Signers, Workload};
use layout::Layout;
pub use layout::Placement;
