//! The library leaves its host's process alone. One test has this process to itself, to see that.

use std::process::Command;

use ecbv::{Record, Scheme, Verifier};
use rayon::ThreadPoolBuilder;
use serde_json::Value;

/// This would not link if the library had an allocator of its own.
#[global_allocator]
static ALLOCATOR: std::alloc::System = std::alloc::System;

#[test]
fn the_global_pool_is_not_started_by_a_lone_thread_or_from_another_pool() {
    let mut all = Vec::new();
    for (scheme, signers) in [(Scheme::P256, "all"), (Scheme::P256, "3"), (Scheme::Ed25519, "all")]
    {
        let flags = ["gen", "--count", "700", "--curve", scheme.name(), "--signers", signers];
        let batch = Command::new(env!("CARGO_BIN_EXE_ecbv")).args(flags).output().unwrap().stdout;
        for line in str::from_utf8(&batch).unwrap().lines() {
            let json: Value = serde_json::from_str(line).unwrap();
            let bytes = |name: &str| const_hex::decode(json[name].as_str().unwrap()).unwrap();
            all.push((scheme, ["pub", "msg", "sig"].map(bytes)));
        }
    }
    let bad = [5, 1000, 2000];
    bad.iter().for_each(|&index| all[index].1[1].push(0));
    let records: Vec<_> =
        all.iter().map(|(scheme, [key, msg, sig])| Record::new(*scheme, key, msg, sig)).collect();
    let check = |is_parallel| {
        let verifier = Verifier::builder().parallel(is_parallel).build().unwrap();
        let verdicts = verifier.verify_each(&records).unwrap();
        assert_eq!(verdicts.invalid().map(|(index, _)| index).collect::<Vec<_>>(), bad);
    };

    check(false);
    ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| check(true));
    ThreadPoolBuilder::new().build_global().expect("the global pool has not been started");
}
