//! Audits of verifiers with one fault in the plumbing around a sound check: each gives one cause.

use std::num::NonZeroUsize;

use ecbv::engine::audit::{Audit, Reply, Report};
use ecbv::engine::forge::attacks::{Attack, STALE_STATE};
use ecbv::engine::forge::{Fault, Signers};
use ecbv::engine::scheme::SignatureFormat;
use serde_json::Value;

use crate::audit::{audit_of, reply, report};
use crate::flawed_plumbing::*;

fn audit_up_to(max_count: usize) -> Audit {
    let mut audit = Audit { max_count: NonZeroUsize::new(max_count), ..audit_of("P-256", 0) };
    audit.setup.forms = Default::default();
    audit
}

fn run(audit: Audit, attacks: &[&str], verifier: impl Fn(&[Value]) -> bool) -> Report {
    let attacks: Vec<_> = attacks.iter().map(|name| Attack::named(name).unwrap()).collect();
    report(&audit, &attacks, &mut |batch: &[u8]| reply(verifier(&parse(batch))))
}

/// Every one of the attacks shows the fault, and all come down to this cause and so many records.
#[track_caller]
fn assert_one_cause(report: &Report, fault: Fault, records: usize) {
    let causes = report.causes();
    assert_eq!(Vec::from_iter(causes.iter().map(|cause| cause.cause)), [fault]);
    assert_eq!(causes[0].attacks.len(), report.outcomes.len(), "{:?}", causes[0].attacks);
    assert_eq!(causes[0].findings.iter().map(|finding| finding.records).min(), Some(records));
}

#[test]
fn only_the_last_piece_counts() {
    let attacks = ["one-bad", "cancelling-pair", "twist-single", "range-der", "message-suffix"];
    let found = run(audit_up_to(17), &attacks, checks_only_the_last_piece);
    assert_one_cause(&found, Fault::UncheckedRecords, 9);
    assert!(found.findings().iter().all(|finding| finding.advice.contains("into pieces")));
}

#[test]
fn records_past_512_are_dropped() {
    let verifier = drops_records_past_512;
    assert_one_cause(&run(audit_up_to(0), &["one-bad"], verifier), Fault::UncheckedRecords, 513);
    assert!(run(audit_up_to(100), &["one-bad"], verifier).findings().is_empty());
}

#[test]
fn large_batches_are_refused() {
    let attacks = ["honest", "degenerate-duplicate", "large-x"];
    let found = run(audit_up_to(17), &attacks, refuses_large_batches);
    assert_one_cause(&found, Fault::BatchSize, 11);
}

#[test]
fn duplicates_are_told_by_too_few_fields() {
    for fields in [["pub", "sig"], ["msg", "sig"], ["pub", "msg"]] {
        let found =
            run(audit_up_to(3), &["altered-copy"], |records| tells_duplicates_by(fields, records));
        assert_one_cause(&found, Fault::ResultCache, 2);
    }
}

#[test]
fn keys_are_cached_by_some_of_their_bytes() {
    let both = ["similar-key", "degenerate-opposite-keys"];
    for (digits, attacks) in [(2..66, &both[..]), (0..16, &both), (114..130, &both[..1])] {
        let found = run(audit_up_to(3), attacks, |records| caches_keys_by(digits.clone(), records));
        assert_one_cause(&found, Fault::KeyCache, 2);
    }
}

#[test]
fn only_the_first_record_of_a_key_is_checked() {
    let found = run(audit_up_to(5), &["one-bad", "altered-copy"], checks_only_the_first_of_a_key);
    assert_one_cause(&found, Fault::SharedKey, 2);
}

#[test]
fn messages_are_cut_short() {
    for length in [up_to_1024_bytes, up_to_a_nul] {
        let found = run(audit_up_to(1), &["honest-messages", "message-suffix"], |records| {
            cuts_messages(length, records)
        });
        assert_one_cause(&found, Fault::Messages, 1);
    }
}

#[test]
fn unreadable_records_are_passed_over() {
    let attacks = ["range-key", "range-der", "range-scalar", "altered-copy"];
    let found = run(audit_up_to(2), &attacks, passes_over_unreadable_records);
    assert_one_cause(&found, Fault::SkippedRecords, 1);
}

#[test]
fn two_failures_cancel() {
    let found =
        run(audit_up_to(3), &["bernstein-2", "twist", "swapped-fields"], lets_two_failures_cancel);
    assert_one_cause(&found, Fault::Combining, 2);
}

#[test]
fn the_path_for_one_key_misses_one_case() {
    for (attack, case, fault) in [
        ("range-scalar", "r + n", Fault::ScalarRange),
        ("range-scalar", "s + n", Fault::ScalarRange),
        ("swapped-fields", "messages exchanged, under one key", Fault::ResultCache),
        ("message-suffix", "a NUL appended", Fault::Messages),
        ("message-suffix", "a line feed appended", Fault::Messages),
    ] {
        let mut audit = audit_up_to(17);
        audit.setup.style.format = SignatureFormat::Der;
        let found = run(audit, &[attack], |records| misses_under_one_key(case, records));
        assert_one_cause(&found, fault, 16);
    }
}

#[test]
fn a_high_s_passes_only_alone() {
    let mut audit = audit_up_to(3);
    audit.setup.rules.low_s = true;
    let found = run(audit, &["range-scalar"], passes_a_high_s_alone);
    assert_one_cause(&found, Fault::HighS, 1);
}

#[test]
fn a_verifier_of_one_key_is_blamed_only_for_its_faults() {
    let audit = Audit { signers: Some(Signers::ONE), ..audit_up_to(5) };
    let names = ["large-x", "degenerate-opposite-keys", "similar-key", "range-infinity"];
    let attacks = names.map(|name| Attack::named(name).unwrap());
    let causes = |is_lax: bool| {
        let subject = &mut |batch: &[u8]| {
            let records = parse(batch);
            let is_missed = |record| is_lax && text(record, "note").contains("= O");
            let is_bad = |&index: &usize| !is_valid(&records[index]) && !is_missed(&records[index]);
            let bad: Vec<_> = (0..records.len()).filter(is_bad).collect();
            let accepts = has_one_key(&records) && bad.is_empty();
            Reply { blame: Some(format!("{bad:?}")), ..reply(accepts) }
        };
        Vec::from_iter(report(&audit, &attacks, subject).causes().iter().map(|group| group.cause))
    };
    assert_eq!(causes(false), []);
    assert_eq!(causes(true).len(), 1);
}

#[test]
fn the_first_key_is_taken_for_all() {
    let audit = Audit { signers: Some(Signers::ONE), ..audit_up_to(5) };
    let found =
        run(audit, &["odd-key-out", "similar-key", "altered-copy"], takes_the_first_key_for_all);
    assert_one_cause(&found, Fault::SharedKey, 2);
}

#[test]
fn state_outlives_its_batch() {
    let attacks = [&STALE_STATE, Attack::named("range-key").unwrap()];
    let found = report(&audit_up_to(2), &attacks, &mut Remembering::default());
    assert_one_cause(&found, Fault::StaleState, 1);
    assert!(found.findings().iter().all(|finding| finding.before.is_some()));
}

#[test]
fn a_cache_that_outlives_its_batch_is_one_cause_with_both_its_records() {
    let attacks = [Attack::named("altered-copy").unwrap(), &STALE_STATE];
    let found = report(&audit_up_to(3), &attacks, &mut Caching::default());
    assert_eq!(
        Vec::from_iter(found.causes().iter().map(|group| group.cause)),
        [Fault::ResultCache]
    );
    assert_eq!(found.outcomes[0].findings[0].records, 2);
}
