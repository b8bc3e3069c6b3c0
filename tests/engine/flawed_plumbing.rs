//! Verifiers of P-256 with one fault in the plumbing around a sound check.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use ecbv::engine::audit::{AuditError, Reply, Subject};
use serde_json::Value;

use crate::audit::reply;
use crate::flawed_verifier::{Flaw, FlawedVerifier, SOUND};
use crate::forge::curve;

pub fn parse(batch: &[u8]) -> Vec<Value> {
    str::from_utf8(batch).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

pub fn text<'a>(record: &'a Value, field: &str) -> &'a str {
    record[field].as_str().unwrap()
}

/// A sound check of a record that is as it was sent.
pub fn is_valid(record: &Value) -> bool {
    record["expect"] == "valid"
}

/// A sound check of a record in which the verifier has replaced a field.
pub fn is_valid_with(record: &Value, field: &str, value: &str) -> bool {
    if record[field] == value {
        return is_valid(record);
    }
    let mut changed = record.clone();
    changed[field] = value.into();
    FlawedVerifier::new(curve("P-256"), SOUND, Flaw::None).accepts(changed.to_string().as_bytes())
}

pub fn has_one_key(records: &[Value]) -> bool {
    records.iter().all(|record| record["pub"] == records[0]["pub"])
}

pub fn checks_only_the_last_piece(records: &[Value]) -> bool {
    records.chunks(8).last().unwrap().iter().all(is_valid)
}

pub fn drops_records_past_512(records: &[Value]) -> bool {
    records.iter().take(512).all(is_valid)
}

pub fn refuses_large_batches(records: &[Value]) -> bool {
    records.len() <= 10 && records.iter().all(is_valid)
}

/// Passes over a record that agrees with an earlier one in these fields.
pub fn tells_duplicates_by(fields: [&str; 2], records: &[Value]) -> bool {
    let mut seen = HashSet::new();
    records.iter().all(|record| !seen.insert(fields.map(|f| text(record, f))) || is_valid(record))
}

/// Takes a key for an earlier one that has the same hex digits in this range.
pub fn caches_keys_by(digits: Range<usize>, records: &[Value]) -> bool {
    let mut keys = HashMap::new();
    records.iter().all(|record| {
        let key = text(record, "pub");
        is_valid_with(record, "pub", keys.entry(key.get(digits.clone())).or_insert(key))
    })
}

pub fn checks_only_the_first_of_a_key(records: &[Value]) -> bool {
    let mut seen = HashSet::new();
    records.iter().all(|record| !seen.insert(text(record, "pub")) || is_valid(record))
}

pub fn up_to_1024_bytes(message: &[u8]) -> usize {
    message.len().min(1024)
}

pub fn up_to_a_nul(message: &[u8]) -> usize {
    message.iter().take_while(|&&byte| byte != 0).count()
}

pub fn cuts_messages(length: fn(&[u8]) -> usize, records: &[Value]) -> bool {
    records.iter().all(|record| {
        let hex = text(record, "msg");
        is_valid_with(record, "msg", &hex[..2 * length(&const_hex::decode(hex).unwrap())])
    })
}

pub fn passes_over_unreadable_records(records: &[Value]) -> bool {
    let is_readable = |record: &&Value| {
        (text(record, "pub").len(), text(record, "sig").len()) == (130, 128)
            && !text(record, "sig").starts_with(&"00".repeat(32))
    };
    records.iter().filter(is_readable).all(is_valid)
}

pub fn lets_two_failures_cancel(records: &[Value]) -> bool {
    records.iter().filter(|record| !is_valid(record)).count() % 2 == 0
}

/// Has a path of its own for a large batch under one key, which lets this one case through.
pub fn misses_under_one_key(case: &str, records: &[Value]) -> bool {
    let is_lax = records.len() >= 16 && has_one_key(records);
    records.iter().all(|record| is_valid(record) || (is_lax && record["note"] == case))
}

pub fn passes_a_high_s_alone(records: &[Value]) -> bool {
    matches!(records, [alone] if alone["note"] == "high s") || records.iter().all(is_valid)
}

pub fn takes_the_first_key_for_all(records: &[Value]) -> bool {
    records.iter().all(|record| is_valid_with(record, "pub", text(&records[0], "pub")))
}

/// Takes a signature that it has met in an earlier batch for valid.
#[derive(Default)]
pub struct Remembering(HashSet<String>);

impl Subject for Remembering {
    fn ask(&mut self, batch: &[u8]) -> Result<Reply, AuditError> {
        let records = parse(batch);
        let accepts =
            records.iter().all(|record| self.0.contains(text(record, "sig")) || is_valid(record));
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

/// Keeps each message and signature that it has found valid, and forgets under which key.
#[derive(Default)]
pub struct Caching {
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
