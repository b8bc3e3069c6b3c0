//! Tests of the `ecbv` binary, run as a user runs it. One module a topic.

mod agree;
mod algorithms;
mod antipa;
#[cfg(unix)]
mod audit;
mod bench;
mod compare;
mod detached;
mod escapes;
mod explain;
mod failed_writes;
mod faults;
mod fixtures;
mod forge;
mod generate;
mod help;
mod hints;
mod input_errors;
mod key_formats;
mod keygen;
mod known_signatures;
mod layouts;
mod limits;
mod list;
mod lost_data;
mod mutation;
mod openssl;
mod other_curves;
mod other_schemes;
mod planning;
mod properties;
#[cfg(target_os = "linux")]
mod recipes;
mod records;
mod reference;
mod rehint;
mod reports;
mod settings;
mod sign;
mod signature_files;
mod streaming;
mod support;
#[cfg(target_os = "linux")]
mod terminal;
mod tokens;
mod trust;
mod trusted_files;
mod two_pass;
mod vectors;
mod wrapped_signatures;
