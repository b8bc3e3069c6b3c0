//! Audits of verifiers with one fault in the plumbing around a sound check: each gives one cause.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::sync::Arc;

use ecbv::engine::audit::{Audit, AuditError, Reply, Report, Subject};
use ecbv::engine::forge::attacks::{Attack, STALE_STATE};
use ecbv::engine::forge::{Fault, Signers};
use ecbv::engine::scheme::SignatureFormat;
use serde_json::Value;

use crate::audit::{audit_of, reply, report};
use crate::flawed_verifier::{Flaw, FlawedVerifier, SOUND};
use crate::forge::curve;

fn parse(batch: &[u8]) -> Vec<Value> {
    str::from_utf8(batch).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

fn text<'a>(record: &'a Value, field: &str) -> &'a str {
    record[field].as_str().unwrap()
}

/// A sound check of a record that is as it was sent.
fn is_valid(record: &Value) -> bool {
    record["expect"] == "valid"
}

/// A sound check of a record in which the verifier has replaced a field.
fn is_valid_with(record: &Value, field: &str, value: &str) -> bool {
    if record[field] == value {
        return is_valid(record);
    }
    let mut changed = record.clone();
    changed[field] = value.into();
    FlawedVerifier::new(curve("P-256"), SOUND, Flaw::None).accepts(changed.to_string().as_bytes())
}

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
    let found = run(audit_up_to(17), &attacks, |records| {
        records.chunks(8).last().unwrap().iter().all(is_valid)
    });
    assert_one_cause(&found, Fault::UncheckedRecords, 9);
    assert!(found.findings().iter().all(|finding| finding.advice.contains("into pieces")));
}

#[test]
fn records_past_512_are_dropped() {
    let verifier = |records: &[Value]| records.iter().take(512).all(is_valid);
    assert_one_cause(&run(audit_up_to(0), &["one-bad"], verifier), Fault::UncheckedRecords, 513);
    assert!(run(audit_up_to(100), &["one-bad"], verifier).findings().is_empty());
}

#[test]
fn large_batches_are_refused() {
    let attacks = ["honest", "degenerate-duplicate", "large-x"];
    let found = run(audit_up_to(17), &attacks, |all| all.len() <= 10 && all.iter().all(is_valid));
    assert_one_cause(&found, Fault::BatchSize, 11);
}

#[test]
fn duplicates_are_told_by_too_few_fields() {
    for fields in [["pub", "sig"], ["msg", "sig"], ["pub", "msg"]] {
        let found = run(audit_up_to(3), &["altered-copy"], |records| {
            let mut seen = HashSet::new();
            records.iter().all(|own| !seen.insert(fields.map(|f| text(own, f))) || is_valid(own))
        });
        assert_one_cause(&found, Fault::ResultCache, 2);
    }
}

#[test]
fn keys_are_cached_by_some_of_their_bytes() {
    let both = ["similar-key", "degenerate-opposite-keys"];
    for (digits, attacks) in [(2..66, &both[..]), (0..16, &both), (114..130, &both[..1])] {
        let found = run(audit_up_to(3), attacks, |records| {
            let mut keys = HashMap::new();
            records.iter().all(|record| {
                let key = text(record, "pub");
                is_valid_with(record, "pub", keys.entry(&key[digits.clone()]).or_insert(key))
            })
        });
        assert_one_cause(&found, Fault::KeyCache, 2);
    }
}

#[test]
fn only_the_first_record_of_a_key_is_checked() {
    let found = run(audit_up_to(5), &["one-bad", "altered-copy"], |records| {
        let mut seen = HashSet::new();
        records.iter().all(|record| !seen.insert(text(record, "pub")) || is_valid(record))
    });
    assert_one_cause(&found, Fault::SharedKey, 2);
}

#[test]
fn messages_are_cut_short() {
    let at_1024: fn(&[u8]) -> usize = |message| message.len().min(1024);
    let at_nul: fn(&[u8]) -> usize = |message| message.iter().take_while(|&&b| b != 0).count();
    for length in [at_1024, at_nul] {
        let found = run(audit_up_to(1), &["honest-messages", "message-suffix"], |records| {
            records.iter().all(|record| {
                let hex = text(record, "msg");
                is_valid_with(record, "msg", &hex[..2 * length(&const_hex::decode(hex).unwrap())])
            })
        });
        assert_one_cause(&found, Fault::Messages, 1);
    }
}

#[test]
fn unreadable_records_are_passed_over() {
    let attacks = ["range-key", "range-der", "range-scalar", "altered-copy"];
    let found = run(audit_up_to(2), &attacks, |records| {
        let is_readable = |own: &&Value| {
            (text(own, "pub").len(), text(own, "sig").len()) == (130, 128)
                && !text(own, "sig").starts_with(&"00".repeat(32))
        };
        records.iter().filter(is_readable).all(is_valid)
    });
    assert_one_cause(&found, Fault::SkippedRecords, 1);
}

#[test]
fn two_failures_cancel() {
    let found = run(audit_up_to(3), &["bernstein-2", "twist", "swapped-fields"], |records| {
        let failures = records.iter().filter(|record| !is_valid(record)).count();
        failures % 2 == 0
    });
    assert_one_cause(&found, Fault::Combining, 2);
}

fn has_one_key(records: &[Value]) -> bool {
    records.iter().all(|record| record["pub"] == records[0]["pub"])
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
        let found = run(audit, &[attack], |records| {
            let is_lax = records.len() >= 16 && has_one_key(records);
            records.iter().all(|own| is_valid(own) || (is_lax && own["note"] == case))
        });
        assert_one_cause(&found, fault, 16);
    }
}

#[test]
fn a_high_s_passes_only_alone() {
    let mut audit = audit_up_to(3);
    audit.setup.rules.low_s = true;
    let found = run(audit, &["range-scalar"], |records| match records {
        [alone] if alone["note"] == "high s" => true,
        _ => records.iter().all(is_valid),
    });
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
            let is_missed = |own| is_lax && text(own, "note").contains("= O");
            let is_bad = |&index: &usize| !is_valid(&records[index]) && !is_missed(&records[index]);
            let bad: Vec<_> = (0..records.len()).filter(is_bad).collect();
            let accepts = has_one_key(&records) && bad.is_empty();
            Reply { blame: Some(format!("{bad:?}")), ..reply(accepts) }
        };
        Vec::from_iter(report(&audit, &attacks, subject).causes().iter().map(|own| own.cause))
    };
    assert_eq!(causes(false), []);
    assert_eq!(causes(true).len(), 1);
}

#[test]
fn the_first_key_is_taken_for_all() {
    let audit = Audit { signers: Some(Signers::ONE), ..audit_up_to(5) };
    let found = run(audit, &["odd-key-out", "similar-key", "altered-copy"], |records| {
        records.iter().all(|own| is_valid_with(own, "pub", text(&records[0], "pub")))
    });
    assert_one_cause(&found, Fault::SharedKey, 2);
}

/// Takes a signature that it has met in an earlier batch for valid.
#[derive(Default)]
struct Remembering(HashSet<String>);

impl Subject for Remembering {
    fn ask(&mut self, batch: &[u8]) -> Result<Reply, AuditError> {
        let records = parse(batch);
        let accepts = records.iter().all(|own| self.0.contains(text(own, "sig")) || is_valid(own));
        self.0.extend(records.iter().map(|record| text(record, "sig").to_owned()));
        Ok(reply(accepts))
    }

    fn remembers(&self) -> bool {
        true
    }

    fn restart(&mut self) {
        self.0.clear();
    }
}

#[test]
fn state_outlives_its_batch() {
    let attacks = [&STALE_STATE, Attack::named("range-key").unwrap()];
    let found = report(&audit_up_to(2), &attacks, &mut Remembering::default());
    assert_one_cause(&found, Fault::StaleState, 1);
    assert!(found.findings().iter().all(|finding| finding.before.is_some()));
}

/// Keeps each message and signature that it has found valid, and forgets under which key.
#[derive(Default)]
struct Caching {
    found_valid: HashSet<[String; 2]>,
    last_batch: Option<Arc<[u8]>>,
}

impl Subject for Caching {
    fn ask(&mut self, batch: &[u8]) -> Result<Reply, AuditError> {
        let accepts = parse(batch).iter().all(|record| {
            let entry = ["msg", "sig"].map(|field| text(record, field).to_owned());
            self.found_valid.contains(&entry)
                || (is_valid(record) && self.found_valid.insert(entry))
        });
        Ok(Reply { before: self.last_batch.replace(batch.into()), ..reply(accepts) })
    }

    fn remembers(&self) -> bool {
        true
    }

    fn restart(&mut self) {
        *self = Self::default();
    }
}

#[test]
fn a_cache_that_outlives_its_batch_is_one_cause_with_both_its_records() {
    let attacks = [Attack::named("altered-copy").unwrap(), &STALE_STATE];
    let found = report(&audit_up_to(3), &attacks, &mut Caching::default());
    assert_eq!(Vec::from_iter(found.causes().iter().map(|own| own.cause)), [Fault::ResultCache]);
    assert_eq!(found.outcomes[0].findings[0].records, 2);
}
