//! Tests of the engine on the named curves.
//!
//! As unit tests they would compile the engine for every field a second time. Here they share the
//! library's code, which the `internals` feature opens to them.

mod audit;
mod diagnosis;
mod flawed_plumbing;
mod flawed_verifier;
mod forge;
mod fuzzing;
mod mul;
#[path = "../cli/mutation.rs"]
mod mutation;
mod quadratic_extension;
mod quick_audit;
mod scheme;
mod trust;
