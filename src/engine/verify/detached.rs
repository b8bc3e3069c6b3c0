//! Verifies files against signatures that are kept beside them.

use rayon::prelude::*;

use super::anonymous::{self, CHUNK};
use super::detached_keys::{Detached, DetachedRules, Hindsight, Prepared};
use super::explain::{self, Source, Suspect};
use super::{Input, Policy, Sink, Trust, VerifyError};
use crate::engine::batch::Verifier;
use crate::engine::format::report::Outcome;
use crate::engine::scheme::Reason;

/// What the usual mistakes are tried on, if they are.
fn suspect<'a>(
    file: &Detached,
    prepared: &'a Prepared,
    rules: &DetachedRules,
) -> Option<Suspect<'a>> {
    let Prepared { attempt, hindsight: Hindsight::Mistakes { hash, kept } } = prepared else {
        return None;
    };
    let message = match (kept, file.message.file().and_then(Input::regular_file)) {
        _ if attempt.key_count() > rules.most_keys_explained => return None,
        (Some(bytes), _) => Source::Bytes(bytes.into()),
        (None, Some(path)) => Source::File(path.into()),
        (None, None) => Source::Gone,
    };
    Some(Suspect { records: attempt.records().collect(), hash: *hash, message })
}

/// The explanation of an invalid signature that is no [`suspect`].
fn remark<'a>(prepared: &'a Prepared, reason: Reason, rules: &DetachedRules) -> Option<&'a str> {
    match &prepared.hindsight {
        _ if reason == Reason::Unsupported => None,
        Hindsight::Sentence(sentence) => Some(sentence),
        Hindsight::Mistakes { .. } if prepared.attempt.key_count() > rules.most_keys_explained => {
            Some("with so many keys, the usual mistakes are tried only if you pass --explain")
        }
        Hindsight::Mistakes { .. } | Hindsight::Nothing => None,
    }
}

/// Gives `sink` a verdict on every file. If one cannot be read, those before it still get theirs.
pub fn verify_detached(
    files: &[Detached],
    trust: &Trust,
    policy: &Policy,
    rules: &DetachedRules,
    verifier: &mut Verifier,
    sink: &mut Sink,
) -> Result<(), VerifyError> {
    for files in files.chunks(CHUNK.div_ceil(rules.most_keys(trust))) {
        let results: Vec<_> =
            files.par_iter().map(|file| file.prepare(trust, policy, rules)).collect();
        let prepared: Vec<_> = results.iter().map_while(|result| result.as_ref().ok()).collect();
        let attempts: Vec<_> = prepared.iter().map(|prepared| &prepared.attempt).collect();
        let judgements = anonymous::judge(&attempts, verifier)?;
        let verdicts: Vec<_> = judgements.iter().map(|judgement| judgement.map(drop)).collect();
        let suspect = |i: usize| suspect(&files[i], prepared[i], rules);
        let explanations = explain::each(&verdicts, policy, verifier, &suspect);
        let remark =
            |i: usize| remark(prepared[i], verdicts[i].err()?, rules).filter(|_| policy.explain);

        let names: Vec<_> = files.iter().map(|file| file.message.name()).collect();
        let ids: Vec<_> =
            names.iter().map(|name| serde_json::Value::from(&**name).to_string()).collect();
        let mut outcomes = judgements.iter().enumerate().map(|(i, judgement)| Outcome {
            file: &names[i],
            line: None,
            id: Some(&ids[i]),
            verdict: judgement.map(drop),
            explanation: explanations.get(i).or_else(|| remark(i)),
        });
        sink(&mut outcomes).map_err(VerifyError::Output)?;
        results.into_iter().try_for_each(|result| result.map(drop))?;
    }
    Ok(())
}
