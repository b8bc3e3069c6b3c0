//! Verifies files against signatures that are kept beside them.

mod keys;

pub use keys::{Detached, DetachedRules, Subject};
use keys::{Hindsight, Prepared};

use super::anonymous::{self, Anonymous, CHUNK};
use super::explain::{self, Message, Suspect};
use super::pipeline::{Finding, Flow};
use super::{Input, InputError, Policy, Sink, Trust, VerifyError};
use crate::engine::batch::Verifier;
use crate::engine::format::printable;
use crate::engine::format::report::Outcome;
use crate::engine::parallel;
use crate::engine::scheme::Reason;

/// What the usual mistakes are tried on, if they are.
fn suspect<'a>(
    file: &Detached,
    prepared: &'a Prepared,
    policy: &Policy,
    rules: &DetachedRules,
) -> Option<Suspect<'a>> {
    let Prepared { attempt, hindsight: Hindsight::Mistakes { hash, kept } } = prepared else {
        return None;
    };
    let message = match (kept, file.message.file().and_then(Input::regular_file)) {
        _ if attempt.key_count() > rules.most_keys_explained => return None,
        (Some(bytes), _) => Message::Bytes(bytes.into()),
        (None, Some(path)) => Message::File(path.into()),
        (None, None) => Message::Gone,
    };
    let context = policy.context.clone().unwrap_or_default();
    Some(Suspect { records: attempt.records().collect(), hash: *hash, context, message })
}

/// The explanation of an invalid signature that is no [`suspect`].
fn remark<'a>(prepared: &'a Prepared, reason: Reason, rules: &DetachedRules) -> Option<&'a str> {
    match &prepared.hindsight {
        Hindsight::Unreadable(cause) => Some(cause),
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
    policy: &Policy,
    rules: &DetachedRules,
    flow: &Flow,
    verifier: &mut Verifier,
    sink: &mut dyn Sink,
) -> Result<(), VerifyError> {
    let trust = policy.trust.as_ref().expect("a detached signature needs a key");
    for files in files.chunks(CHUNK.div_ceil(rules.most_keys(trust))) {
        let results = parallel::map(files, |file| prepare(file, trust, policy, rules, flow));
        let prepared: Vec<_> = results.iter().map_while(|result| result.as_ref().ok()).collect();
        let attempts: Vec<_> = prepared.iter().map(|prepared| &prepared.attempt).collect();
        let judgements = anonymous::judge(&attempts, verifier)?;
        let mut findings: Vec<_> = judgements.into_iter().map(Finding::from).collect();
        for (finding, prepared) in findings.iter_mut().zip(&prepared) {
            let reason = finding
                .verdict
                .err()
                .filter(|&reason| policy.explain || reason == Reason::Unsupported);
            finding.explanation =
                reason.and_then(|reason| remark(prepared, reason, rules)).map(Into::into);
        }
        if policy.explain {
            explain::findings(&mut findings, verifier, &|i| {
                suspect(&files[i], prepared[i], policy, rules)
            });
        }
        for (file, finding) in files.iter().zip(&findings) {
            report(file, finding, rules, sink).map_err(VerifyError::Output)?;
        }
        sink.flush().map_err(VerifyError::Output)?;
        results.into_iter().try_for_each(|result| result.map(drop))?;
    }
    Ok(())
}

/// [`Detached::prepare`], with the errors that are verdicts in a tree, or in a run that keeps going.
fn prepare<'a>(
    file: &Detached,
    trust: &'a Trust,
    policy: &Policy,
    rules: &DetachedRules,
    flow: &Flow,
) -> Result<Prepared<'a>, InputError> {
    let is_missing = match &file.signature {
        // A pipe in a tree could keep us waiting forever.
        Input::Path(path) if file.is_in_tree => !path.is_file(),
        Input::Path(path) => flow.keeps_going && matches!(path.try_exists(), Ok(false)),
        Input::Stdin => false,
    };
    if is_missing {
        return Ok(Anonymous::refused(Reason::MissingSignature).into());
    }
    match file.prepare(trust, policy, rules) {
        Err(error) if flow.keeps_going => {
            let hindsight = Hindsight::Unreadable(error.brief());
            Ok(Prepared { attempt: Anonymous::refused(Reason::Unsupported), hindsight })
        }
        prepared => prepared,
    }
}

fn report(
    file: &Detached,
    finding: &Finding,
    rules: &DetachedRules,
    sink: &mut dyn Sink,
) -> std::io::Result<()> {
    let name = &file.message.name();
    let raw_name = match file.message.file() {
        Some(Input::Path(path)) => path.as_os_str().as_encoded_bytes(),
        _ => name.as_bytes(),
    };
    // On a line, a name with a line end in it would pass for two, and others could drive a terminal.
    let bytes = match rules.ends_names_with_nul {
        true => [raw_name, b"\0"].concat(),
        false if printable(name).as_bytes() != raw_name => format!("{}\n", printable(name)).into(),
        false => [raw_name, b"\n"].concat(),
    };
    sink.take(&Outcome {
        file: name,
        line: None,
        id: Some(&serde_json::Value::from(&**name).to_string()),
        key_id: None,
        bytes: &bytes,
        verdict: finding.verdict.map(drop),
        signer: finding.verdict.ok().flatten(),
        explanation: finding.explanation.as_deref(),
    })
}
