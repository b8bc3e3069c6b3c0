//! Test data, made with throwaway keys and variable-time arithmetic.

mod honest;

pub use honest::{Generator, Signers, Workload};
