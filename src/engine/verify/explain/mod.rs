//! Says why a signature is invalid, by undoing each of the usual mistakes and verifying again.
//!
//! This runs after the verdict, on verifiers of its own, and gives only a sentence. A forger can
//! make some of these fit, so a sentence is advice and never evidence.

mod bytes;
mod message;

use std::collections::BTreeMap;

#[cfg(any(feature = "internals", fuzzing))]
pub use bytes::signatures as signature_repairs;
pub use message::Source;
use rayon::prelude::*;

use super::Policy;
use super::stream::Piece;
use crate::engine::batch::{Algorithm, Settings, Verifier};
use crate::engine::curve::CurveId;
use crate::engine::format::record::{Form, Record};
use crate::engine::format::signature;
use crate::engine::scheme::{EddsaRules, Hash, Preimage, Reason, Rules, Scheme, Signed, Verdict};
use crate::engine::suite::Suite;

/// An invalid signature.
pub struct Suspect<'a> {
    /// One for each key that may have made it.
    pub records: Vec<(Suite, Signed<'a>)>,
    /// The hash that it was verified with, if not its curve's default.
    pub hash: Option<Hash>,
    pub message: Source<'a>,
}

/// Bytes to try in place of a key, a signature or a digest.
#[derive(Clone)]
pub struct Repair {
    pub bytes: Vec<u8>,
    /// What they differ by, as the ends of "it would be valid …".
    pub changes: Vec<String>,
}

impl Repair {
    fn new(bytes: impl Into<Vec<u8>>, change: impl Into<String>) -> Self {
        Self { bytes: bytes.into(), changes: vec![change.into()] }
    }

    fn none(bytes: &[u8]) -> Self {
        Self { bytes: bytes.into(), changes: Vec::new() }
    }
}

/// By the places of their verdicts.
#[derive(Default)]
pub struct Explanations(BTreeMap<usize, String>);

impl Explanations {
    pub fn get(&self, place: usize) -> Option<&str> {
        self.0.get(&place).map(String::as_str)
    }
}

/// Explains the verdicts whose reason does not say it all, if the policy asks for that.
pub fn each<'a>(
    verdicts: &[Verdict],
    policy: &Policy,
    verifier: &Verifier,
    suspect: &(dyn Fn(usize) -> Option<Suspect<'a>> + Sync),
) -> Explanations {
    use Reason::{Equation, Key, Range, Signature};

    if !policy.explain {
        return Explanations::default();
    }
    let Rules { eddsa, signature_format, .. } = verifier.settings().rules;
    let rules = Rules { eddsa, signature_format, ..Rules::default() };
    let is_open = |&i: &usize| matches!(verdicts[i], Err(Key | Signature | Range | Equation));
    let open: Vec<_> = (0..verdicts.len()).filter(is_open).collect();
    let explain = |explainer: &mut Explainer, &i| {
        Some((i, explainer.explain(&suspect(i)?, verdicts[i].err()?)?))
    };
    let explained: Vec<_> = open.par_iter().map_init(|| Explainer::new(rules), explain).collect();
    Explanations(explained.into_iter().flatten().collect())
}

/// [`each`], for the records of a chunk that has kept its text.
pub fn in_chunk(
    chunk: &[Piece],
    verdicts: &[Verdict],
    policy: &Policy,
    verifier: &Verifier,
) -> Explanations {
    let mut records = Vec::new();
    for Piece { parsed, block, .. } in chunk.iter().filter(|_| policy.explain) {
        records.extend(parsed.records().zip(block.iter().flat_map(|block| block.lines())));
    }
    let suspect = |i: usize| {
        let (record, (_, text)) = records[i];
        let Record { hash, message: (form, value), .. } = Record::parse(text).ok()??;
        let message = match form {
            Form::Hex => {
                let mut bytes = Vec::new();
                value.decode_hex(&mut bytes).ok()?;
                Source::Bytes(bytes.into())
            }
            Form::Text => Source::Bytes(value.text().ok()?.into_owned().into_bytes().into()),
            Form::File => Source::File(value.text().ok()?.into_owned().into()),
            Form::Digest => Source::Gone,
        };
        Some(Suspect { records: vec![record.ok()?], hash: hash.or(policy.hash), message })
    };
    each(verdicts, policy, verifier, &suspect)
}

/// Where to look, when no mistake fits.
fn advice(curve: CurveId, record: &Signed, reason: Reason) -> String {
    let (found, raw) = (record.signature.len(), 2 * curve.n.bits().div_ceil(8));
    let der = if Scheme::of(curve).has_der_form() { ", or is DER" } else { "" };
    match reason {
        Reason::Key => {
            format!("check that the key's {} bytes are meant for {curve}", record.key.len())
        }
        Reason::Signature if found > signature::MAX_FILE => "the signature is far too long".into(),
        Reason::Signature => {
            format!("it has {found} bytes, and a signature on {curve} has {raw}{der}")
        }
        Reason::Range if Scheme::of(curve) == Scheme::Ecdsa => {
            format!("it may be from a larger curve than {curve}")
        }
        _ => "check the message, key and signature".into(),
    }
}

struct Explainer {
    rules: Rules,
    /// Under the user's Ed25519 rules first, and then under the others, with their names.
    verifiers: Vec<(Option<&'static str>, Verifier)>,
}

impl Explainer {
    fn new(rules: Rules) -> Self {
        use EddsaRules::{Cofactorless, Rfc8032, Zip215};

        let named = [("rfc8032", Rfc8032), ("cofactorless", Cofactorless), ("zip215", Zip215)];
        let others = named.into_iter().filter(|&(_, eddsa)| eddsa != rules.eddsa);
        let all = [(None, rules.eddsa)].into_iter().chain(others.map(|(n, e)| (Some(n), e)));
        let exact = |(name, eddsa)| {
            let rules = Rules { eddsa, ..rules };
            let settings = Settings { algorithm: Algorithm::Single, rules, ..Settings::default() };
            (name, Verifier::new(settings).expect("`single` goes with all rules"))
        };
        Self { rules, verifiers: all.map(exact).collect() }
    }

    /// The mistakes are those of ECDSA and Ed25519, so other schemes get no sentence.
    fn explain(&mut self, suspect: &Suspect, reason: Reason) -> Option<String> {
        // ECDSA keys share their digests, so that a large file is read once.
        let mut known = foldhash::HashMap::default();
        for (suite, record) in &suspect.records {
            let Suite::Curve(curve) = suite else { continue };
            let hash = suspect.hash.unwrap_or(Hash::default_for(*curve));
            let digests = known
                .entry(Preimage::new(*curve, hash, record.key, record.signature))
                .or_insert_with(|| message::digests(*curve, hash, record, &suspect.message));
            if let Some(changes) = self.first_fit(*curve, record, digests) {
                return Some(format!("it would be valid {}", changes.join(", and ")));
            }
        }
        let how_far = match suspect.message {
            Source::Gone => " that can be tried without the message",
            _ => "",
        };
        let on_curve =
            |(suite, record): &(Suite, Signed)| Some(advice(suite.curve()?, record, reason));
        let advice = suspect.records.iter().find_map(on_curve)?;
        Some(format!("none of the usual mistakes{how_far} fits: {advice}"))
    }

    fn first_fit(
        &mut self,
        curve: CurveId,
        record: &Signed,
        digests: &[Repair],
    ) -> Option<Vec<String>> {
        let keys = bytes::keys(curve, record.key);
        let signatures = bytes::signatures(curve, record.signature, self.rules.signature_format);
        let mut variants = Vec::new();
        for digest in digests {
            for signature in &signatures {
                variants.extend(keys.iter().map(|key| [key, signature, digest]));
            }
        }
        let records: Vec<_> = (variants.iter())
            .map(|variant| variant.map(|repair| &repair.bytes[..]))
            .map(|[key, signature, digest]| Signed {
                key,
                signature,
                digest,
                hint: Default::default(),
            })
            .collect();
        let rule_sets = if Scheme::of(curve).has_rule_sets() { self.verifiers.len() } else { 1 };
        self.verifiers[..rule_sets].iter_mut().find_map(|(name, verifier)| {
            let fit = verifier.verify(curve, &records).ok()?.iter().position(Result::is_ok)?;
            let changes = variants[fit].iter().flat_map(|repair| repair.changes.iter().cloned());
            let rules = name.map(|name| format!("under other Ed25519 rules: pass --rules {name}"));
            Some(changes.chain(rules).collect())
        })
    }
}
