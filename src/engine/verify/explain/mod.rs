//! Says why a signature is invalid, by undoing each of the usual mistakes and verifying again.
//!
//! This runs after the verdict, on verifiers of its own, and gives only a sentence. A forger can
//! make some of these fit, so a sentence is advice and never evidence.

mod bytes;
mod message;
mod schemes;

#[cfg(any(feature = "internals", fuzzing))]
pub use bytes::signatures as signature_repairs;
use schemes::Reading;

use crate::engine::admission::{Judge, Replay, Statement, Tries};
use crate::engine::batch::{Rigor, Settings, Verifier};
use crate::engine::curve::CurveId;
use crate::engine::format::signature;
use crate::engine::parallel;
use crate::engine::scheme::{
    Context, EddsaRules, Hash, Preimage, Reason, Rules, Scheme, Signed, ethereum,
};
use crate::engine::suite::Suite;

/// An invalid signature.
struct Suspect<'a> {
    /// The signature under each key that may have made it.
    records: Vec<(Suite, Signed<'a>)>,
    statement: &'a Statement<'a>,
}

impl Suspect<'_> {
    fn context(&self) -> Context<'_> {
        self.statement.context.and_then(Context::new).unwrap_or_default()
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

/// A sentence on each invalid record whose reason does not say it all, after the places of its block
/// and of itself. There are none unless the policy has kept the statements. A signature that more than
/// `most_keys` keys may have made is not looked into.
pub fn sentences(
    judge: &Judge,
    blocks: &[&mut Tries],
    most_keys: usize,
) -> Vec<([usize; 2], String)> {
    use Reason::{Equation, HighS, Key, Range, Signature};

    let policy = judge.policy;
    let mut open = Vec::new();
    for (block, tries) in blocks.iter().enumerate().filter(|_| policy.keeps_statements) {
        for record in 0..tries.record_count() {
            if let Err(reason @ (Key | Signature | Range | HighS | Equation)) =
                tries.verdict(record)
            {
                open.push(([block, record], reason));
            }
        }
    }
    if open.is_empty() {
        return Vec::new();
    }
    let Rules { eddsa, signature_format, .. } = judge.verifier.settings().rules;
    let rules = Rules { eddsa, signature_format, ..Rules::default() };
    let explain = |explainer: &mut Explainer, &([block, record], reason): &([usize; 2], Reason)| {
        let sentence = match policy.replay(blocks[block], record, most_keys)? {
            Replay::TooManyKeys => TOO_MANY_KEYS.into(),
            Replay::Own(statement) => {
                explainer.explain(&statement, blocks[block], record, reason)?
            }
            Replay::Searched(statement, tries) => {
                explainer.explain(&statement, &tries, 0, reason)?
            }
        };
        Some(([block, record], sentence))
    };
    // An explainer's tables for G and for busy keys serve all the records of its piece.
    parallel::in_pieces(&open, parallel::even_piece(open.len(), 1..=512), |open| {
        let mut explainer = Explainer::new(rules);
        open.iter().filter_map(|record| explain(&mut explainer, record)).collect()
    })
}

const TOO_MANY_KEYS: &str =
    "with so many keys, the usual mistakes are tried only if you pass --explain";

/// Where to look, when no mistake fits.
fn advice(curve: CurveId, record: &Signed, reason: Reason) -> String {
    let (found, raw) = (record.signature.len(), 2 * curve.n.bits().div_ceil(8));
    let other_form = match Scheme::of(curve) {
        Scheme::Ecdsa => ", or is DER",
        Scheme::Ethereum => ", or one more for v",
        Scheme::Eddsa | Scheme::Bip340 => "",
    };
    match reason {
        Reason::Key if ethereum::is_address(record.key) => {
            "20 bytes are no key, but may be an address: pass --scheme ethereum or eip191".into()
        }
        Reason::Key => {
            format!("check that the key's {} bytes are meant for {curve}", record.key.len())
        }
        Reason::Signature if found > signature::MAX_FILE => "the signature is far too long".into(),
        Reason::Signature if found == raw && curve.is_edwards() => {
            "its R is no point, or one that the rules refuse".into()
        }
        Reason::Signature => {
            format!("it has {found} bytes, and a signature on {curve} has {raw}{other_form}")
        }
        Reason::Range if Scheme::of(curve) == Scheme::Ecdsa => {
            format!("it may be from a larger curve than {curve}")
        }
        Reason::Range if Scheme::of(curve) == Scheme::Ethereum => {
            "check r and s, and that v is 0, 1, 27 or 28, or in `ethereum` from 35 up; as text it is in hex".into()
        }
        Reason::Equation if Context::applies_to(curve) => {
            "check the message, context, key and signature".into()
        }
        _ => "check the message, key and signature".into(),
    }
}

struct Explainer {
    rules: Rules,
    /// A verifier under the user's Ed25519 rules, and then one under each other set, with its name.
    verifiers: Vec<(Option<&'static str>, Verifier)>,
}

impl Explainer {
    fn new(rules: Rules) -> Self {
        use EddsaRules::{Cofactorless, Rfc8032, Zip215};

        // Whatever is valid under `strict` is valid under all three.
        let named = [("rfc8032", Rfc8032), ("cofactorless", Cofactorless), ("zip215", Zip215)];
        let others = named.into_iter().filter(|&(_, eddsa)| eddsa != rules.eddsa);
        let all = [(None, rules.eddsa)].into_iter().chain(others.map(|(n, e)| (Some(n), e)));
        let verifier = |(name, eddsa)| {
            let rules = Rules { eddsa, ..rules };
            let settings = Settings { rules, ..Settings::default() };
            (name, Verifier::new(settings).expect("the default settings go with all rules"))
        };
        Self { rules, verifiers: all.map(verifier).collect() }
    }

    /// The mistakes are those of ECDSA and Ed25519, so other schemes get no sentence.
    fn explain(
        &mut self,
        statement: &Statement,
        tries: &Tries,
        record: usize,
        reason: Reason,
    ) -> Option<String> {
        let suspect = &Suspect { records: tries.of_record(record).collect(), statement };
        // ECDSA keys share their digests, so that a large file is read once.
        let mut known = foldhash::HashMap::default();
        for (suite, record) in &suspect.records {
            let Suite::Curve(curve) = suite else { continue };
            let hash = statement.hash.unwrap_or(Hash::default_for(*curve));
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
        let how_far = match statement.message.is_repeatable() {
            true => "",
            false => " that can be tried without the message",
        };
        let on_curve =
            |(suite, record): &(Suite, Signed)| Some(advice(suite.curve()?, record, reason));
        let advice = suspect.records.iter().find_map(on_curve)?;
        Some(format!("none of the usual mistakes{how_far} fits: {advice}"))
    }

    fn other_scheme(
        &mut self,
        curve: CurveId,
        record: &Signed,
        suspect: &Suspect,
    ) -> Option<String> {
        let (_, verifier) = &mut self.verifiers[0];
        let fits = |Reading { curve, key, digest, .. }: &Reading| {
            let verdicts = verifier.verify_with(
                (*curve).into(),
                Rigor::Exact,
                vec![Signed { key, digest, ..*record }].into(),
            );
            verdicts.is_ok_and(|verdicts| verdicts[0].is_ok())
        };
        schemes::readings(curve, record, suspect).into_iter().find(fits).map(|fit| fit.change)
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
            // Nearly all the variants fail, so a batch test would be wasted on them.
            let verdicts = verifier.verify_with(curve.into(), Rigor::Exact, (&records[..]).into());
            let fit = verdicts.ok()?.iter().position(Result::is_ok)?;
            let changes = variants[fit].iter().flat_map(|repair| repair.changes.iter().cloned());
            let rules = name.map(|name| format!("under other Ed25519 rules: pass --rules {name}"));
            Some(changes.chain(rules).collect())
        })
    }
}
