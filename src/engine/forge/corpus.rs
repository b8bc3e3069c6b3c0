//! A corpus: each case of some attacks in a file of its own, and a manifest of what to expect.

use std::collections::BTreeMap;

use serde::Serialize;

use super::spec::Spec;
use super::{ForgeError, Forger, Outline, Setup};
use crate::engine::choice::Choice;
use crate::engine::scheme::Scheme;

pub const MANIFEST: &str = "manifest.json";

#[derive(Serialize)]
struct Manifest {
    format: u8,
    curve: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    scheme: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<&'static str>,
    low_s: bool,
    strict_hints: bool,
    seed: u64,
    batches: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    file: String,
    attack: &'static str,
    case: String,
    expect: &'static str,
    invalid: Vec<usize>,
}

/// Hands each file's name and contents to `save`, the manifest last.
pub fn write<E: From<ForgeError>>(
    specs: Vec<Spec>,
    setup: Setup,
    outline: Outline,
    mut save: impl FnMut(&str, &[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let (mut batches, mut numbers) = (Vec::new(), BTreeMap::new());
    for Spec { attack, parameters } in specs {
        let outline = parameters.fit(outline);
        let mut forger = Forger::new(attack, parameters, setup)?;
        loop {
            let batch = forger.probe(outline)?;
            let number = numbers.entry(attack.name).and_modify(|last| *last += 1).or_insert(1);
            let file = format!("{}-{number:03}.jsonl", attack.name);
            save(&file, &batch.lines())?;
            batches.push(Entry {
                file,
                attack: attack.name,
                case: batch.case().into(),
                expect: if batch.is_valid() { "valid" } else { "invalid" },
                invalid: batch.invalid(),
            });
            if !forger.has_cases_left() {
                break;
            }
        }
    }
    let Setup { curve, rules, seed, .. } = setup;
    let manifest = Manifest {
        format: 1,
        curve: curve.name,
        scheme: curve.variant().map(Choice::name),
        rules: Scheme::of(curve).has_rule_sets().then(|| rules.eddsa.name()),
        low_s: rules.low_s,
        strict_hints: rules.strict_hints,
        seed,
        batches,
    };
    let json = serde_json::to_string_pretty(&manifest).expect("plain data") + "\n";
    save(MANIFEST, json.as_bytes())
}
