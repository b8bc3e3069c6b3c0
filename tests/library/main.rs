//! Tests of the public library, as another crate uses it.

mod keys;
#[path = "../cli/mutation.rs"]
mod mutation;
mod recovery;
mod settings;
mod support;
mod threads;
mod vectors;
mod verdicts;
