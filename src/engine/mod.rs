//! Everything but the command line. The engine never prints.
//!
//! A module imports only from those listed after it.

pub mod bench;

pub mod agree;

pub mod verify;

pub mod audit;

pub mod forge;

pub mod format;

pub mod batch;

pub mod guard;

pub mod suite;

pub mod other_schemes;

pub mod scheme;

pub mod algebra;
pub mod mul;

pub mod curve;

pub mod field;

pub mod arch;
pub mod choice;
pub mod collect;
pub mod features;
pub mod parallel;
