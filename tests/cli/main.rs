//! Tests of the `ecbv` binary, run as a user runs it. One module a topic.

mod agree;
mod algorithms;
mod antipa;
#[cfg(unix)]
mod audit;
mod bench;
mod compare;
mod detached;
mod failed_writes;
mod faults;
mod fixtures;
mod forge;
mod generate;
mod hints;
mod input_errors;
mod keygen;
mod known_signatures;
mod layouts;
mod list;
mod openssl;
mod other_schemes;
mod records;
mod rehint;
mod reports;
mod settings;
mod sign;
mod streaming;
mod support;
mod trust;
mod vectors;
