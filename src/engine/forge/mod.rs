//! Test data, made with throwaway keys and variable-time arithmetic: honest batches, and batches
//! aimed at each known fault of a verifier.

pub mod attacker;
pub mod attacks;
mod batch;
pub mod corpus;
pub mod draft;
mod erased;
mod error;
mod fault;
mod forger;
mod honest;
pub mod invalid_curve;
mod layout;
pub mod notation;
#[cfg_attr(not(feature = "other-schemes"), path = "other/left_out.rs")]
pub mod other;
mod parameters;
pub mod spec;
mod workload;

pub use batch::ForgedBatch;
pub use error::ForgeError;
pub use fault::Fault;
pub use forger::{Forger, MAX_COUNT, Setup};
pub use honest::Generator;
use layout::Layout;
pub use layout::Placement;
pub use parameters::{Forms, Outline, Parameters, Prediction};
pub use workload::{Signers, Workload};
