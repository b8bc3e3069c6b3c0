//! Tests of the `ecbv` binary, run as a user runs it. One module a topic.

mod fixtures;
mod support;
