//! One verifier that many threads call at once.

use ecbv::{Reason, Record, Verifier};
use rayon::prelude::*;

use crate::support::{Line, generated, records};

/// Batches on three curves whose signers differ from batch to batch, each with one bad record.
fn batches() -> Vec<(usize, Vec<Line>)> {
    let flags = ["P-256", "secp256k1", "Ed25519"].map(|curve| format!("--curve {curve}"));
    let mut batches = Vec::new();
    for lines in flags.map(|flags| generated(&format!("{flags} --count 900 --signers 9"))) {
        for (bad, part) in [0..900, 0..1, 100..400, 7..71].into_iter().enumerate() {
            let mut lines = lines[part].to_vec();
            let bad = bad % lines.len();
            lines[bad].message.push(0);
            batches.push((bad, lines));
        }
    }
    batches
}

fn check(verifier: &Verifier, limit: usize, (bad, lines): &(usize, Vec<Line>)) {
    let verdicts = verifier.verify_each(&records(lines)).unwrap();
    assert_eq!(verdicts.invalid().collect::<Vec<_>>(), [(*bad, Reason::Equation)]);
    assert!(verifier.table_bytes() <= limit);
}

#[test]
fn threads_share_the_tables_within_their_limit() {
    let batches = batches();
    for limit in [64 << 20, 200_000] {
        let verifier = Verifier::builder().parallel(false).max_table_bytes(limit).build().unwrap();
        std::thread::scope(|scope| {
            for first in 0..4 {
                let mine = batches.iter().cycle().skip(first).take(batches.len());
                scope.spawn(|| mine.for_each(|batch| check(&verifier, limit, batch)));
            }
        });
        assert!(verifier.table_bytes() > 0);
    }
}

/// A thread that waits inside one call takes up another, which must not wait for the first.
#[test]
fn the_tasks_of_a_pool_may_call_it() {
    let (batches, verifier) = (batches(), Verifier::new());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(6).build().unwrap();
    let twice = batches.par_iter().chain(&batches);
    pool.install(|| twice.for_each(|batch| check(&verifier, 64 << 20, batch)));
}

#[test]
fn a_caller_may_hold_it_mutably() {
    fn all_valid(verifier: &mut Verifier, records: &[Record]) -> bool {
        Verifier::verify_each(verifier, records).unwrap().all_valid()
    }
    assert!(all_valid(&mut Verifier::new(), &records(&generated("--curve P-256 --count 3"))));
}
