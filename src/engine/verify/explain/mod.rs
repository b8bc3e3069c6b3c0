//! Says why a signature is invalid, by undoing each of the usual mistakes and verifying again.
//!
//! This runs after the verdict, on verifiers of its own, and gives only a sentence. A forger can
//! make some of these fit, so a sentence is advice and never evidence.

mod bytes;
mod message;
mod schemes;

#[cfg(any(feature = "internals", fuzzing))]
pub use bytes::signatures as signature_repairs;
pub use message::Message;
use rayon::prelude::*;
use schemes::Reading;

use super::pipeline::Finding;
use crate::engine::batch::{Algorithm, Settings, Verifier};
use crate::engine::curve::CurveId;
use crate::engine::format::signature;
use crate::engine::scheme::{Context, EddsaRules, Hash, Preimage, Reason, Rules, Scheme, Signed};
use crate::engine::suite::Suite;

/// An invalid signature.
pub struct Suspect<'a> {
    /// One for each key that may have made it.
    pub records: Vec<(Suite, Signed<'a>)>,
    /// The hash that it was verified with, if not its curve's default.
    pub hash: Option<Hash>,
    /// The context that it was verified in, if its scheme has one.
    pub context: Vec<u8>,
    pub message: Message<'a>,
}

impl Suspect<'_> {
    fn context(&self) -> Context<'_> {
        Context::new(&self.context).unwrap_or_default()
    }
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

/// Explains the invalid findings whose reason does not say it all.
pub fn findings<'a>(
    findings: &mut [Finding],
    verifier: &Verifier,
    suspect: &(dyn Fn(usize) -> Option<Suspect<'a>> + Sync),
) {
    use Reason::{Equation, HighS, Key, Range, Signature};

    let Rules { eddsa, signature_format, .. } = verifier.settings().rules;
    let rules = Rules { eddsa, signature_format, ..Rules::default() };
    let open_reason = |(i, finding): (usize, &Finding)| match finding.verdict {
        Err(reason @ (Key | Signature | Range | HighS | Equation)) => Some((i, reason)),
        _ => None,
    };
    let open: Vec<_> = findings.iter().enumerate().filter_map(open_reason).collect();
    let explain = |explainer: &mut Explainer, &(i, reason)| explainer.explain(&suspect(i)?, reason);
    let sentences: Vec<_> = open.par_iter().map_init(|| Explainer::new(rules), explain).collect();
    for ((i, _), sentence) in open.into_iter().zip(sentences) {
        if let Some(sentence) = sentence {
            findings[i].explanation = Some(sentence.into());
        }
    }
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
        Reason::Signature if found == raw && curve.is_edwards() => {
            "its R is no point, or one that the rules refuse".into()
        }
        Reason::Signature => {
            format!("it has {found} bytes, and a signature on {curve} has {raw}{der}")
        }
        Reason::Range if Scheme::of(curve) == Scheme::Ecdsa => {
            format!("it may be from a larger curve than {curve}")
        }
        Reason::Equation if Context::applies_to(curve) => {
            "check the message, context, key and signature".into()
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

        // Whatever is valid under `strict` is valid under all three.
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
                .or_insert_with(|| message::digests(*curve, hash, record, suspect));
            if let Some(mut changes) = self.first_fit(*curve, record, digests) {
                // These verifiers take a high s, so that is the fault if nothing else is.
                if reason == Reason::HighS || changes.is_empty() {
                    changes.push("with n − s for s, or without --low-s".into());
                }
                return Some(format!("it would be valid {}", changes.join(", and ")));
            }
            if let Some(change) = self.other_scheme(*curve, record, suspect) {
                return Some(format!("it would be valid {change}"));
            }
        }
        let how_far = match suspect.message {
            Message::Gone => " that can be tried without the message",
            _ => "",
        };
        let on_curve =
            |(suite, record): &(Suite, Signed)| Some(advice(suite.curve()?, record, reason));
        let advice = suspect.records.iter().find_map(on_curve)?;
        Some(format!("none of the usual mistakes{how_far} fits: {advice}"))
    }

    fn other_scheme(&mut self, own: CurveId, record: &Signed, suspect: &Suspect) -> Option<String> {
        let (_, verifier) = &mut self.verifiers[0];
        let fits = |Reading { curve, key, digest, .. }: &Reading| {
            let verdicts = verifier.verify(*curve, &[Signed { key, digest, ..*record }]);
            verdicts.is_ok_and(|verdicts| verdicts[0].is_ok())
        };
        schemes::readings(own, record, suspect).into_iter().find(fits).map(|fit| fit.change)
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
