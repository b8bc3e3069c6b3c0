#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ecbv::fuzzing::template(bytes));
