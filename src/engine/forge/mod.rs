//! Test data, made with throwaway keys and variable-time arithmetic: honest batches, and batches
//! aimed at each known fault of a verifier.

pub mod attacker;
pub mod attacks;
mod batch;
pub mod corpus;
pub mod draft;
mod erased;
mod fault;
mod forger;
mod honest;
pub mod invalid_curve;
mod layout;
pub mod notation;
#[cfg_attr(not(feature = "other-schemes"), path = "other/left_out.rs")]
pub mod other;
pub mod spec;

pub use batch::ForgedBatch;
pub use fault::Fault;
pub use forger::{ForgeError, Forger, Forms, MAX_COUNT, Outline, Parameters, Prediction, Setup};
pub use honest::{Generator, Signers, Workload};
use layout::Layout;
pub use layout::Placement;
