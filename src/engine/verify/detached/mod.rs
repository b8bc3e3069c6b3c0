//! The source for files whose signatures are kept beside them.

mod claim;

pub use claim::{Detached, DetachedRules, Subject};

use super::{Flow, Input, InputError, Origin, Sink, VerifyError, explain};
use crate::engine::admission::{CHUNK, Judge, Policy, Tries};
use crate::engine::format::printable;
use crate::engine::format::report::Outcome;
use crate::engine::parallel;
use crate::engine::scheme::Reason;

/// One file, as the only record of a block.
struct Admitted<'p> {
    tries: Tries<'p>,
    /// What the report says if the record is invalid, or else why the file has no record.
    remark: Result<Option<String>, InputError>,
}

/// Gives `sink` a verdict on every file. If one cannot be read, those before it still get theirs.
pub fn verify_detached(
    files: &[Detached],
    rules: &DetachedRules,
    flow: &Flow,
    judge: &Judge,
    sink: &mut dyn Sink,
) -> Result<(), VerifyError> {
    let policy = judge.policy;
    let judge_chunk = |first: usize| -> Result<_, VerifyError> {
        let (files, is_last) =
            (&files[first..files.len().min(first + CHUNK)], first + CHUNK >= files.len());
        let mut admitted = parallel::map(files, |file| admit(file, policy, rules, flow));
        if !flow.keeps_going {
            let first_error = admitted.iter().position(|file| file.remark.is_err());
            admitted.truncate(first_error.map_or(files.len(), |first| first + 1));
        }
        let mut blocks: Vec<_> = admitted.iter_mut().map(|file| &mut file.tries).collect();
        judge.judge(&mut blocks, is_last)?;
        for ([block, _], sentence) in explain::sentences(judge, &blocks, rules.most_keys_explained)
        {
            if let Ok(remark) = &mut admitted[block].remark {
                *remark = Some(sentence);
            }
        }
        Ok(files.iter().zip(admitted))
    };
    let firsts = (0..files.len()).step_by(CHUNK);
    parallel::relay_each(1 + flow.chunks_ahead, firsts, judge_chunk, |judged| {
        let reported = judged?.try_for_each(|(file, mut admitted)| {
            let unread = admitted.tries.unread.pop().zip(file.message.file());
            let remark =
                unread.map_or(admitted.remark, |((_, error), input)| Err(input.read_error(error)));
            let (verdict, explanation) = match remark {
                Ok(remark) => {
                    (admitted.tries.verdict(0).map(|signer| policy.name_of(signer)), remark)
                }
                Err(error) if flow.keeps_going => (Err(Reason::Unsupported), Some(error.brief())),
                Err(error) => return Err(error.into()),
            };
            report(file, verdict, explanation.as_deref(), rules, sink).map_err(VerifyError::Output)
        });
        sink.flush().map_err(VerifyError::Output).and(reported)
    })
}

/// A missing signature is a verdict in a tree, and in a run that keeps going.
fn admit<'p>(
    file: &Detached,
    policy: &'p Policy,
    rules: &DetachedRules,
    flow: &Flow,
) -> Admitted<'p> {
    let absence = match (file.origin, &file.signature) {
        (Origin::Missing, _) => Some(Reason::MissingFile),
        (Origin::Unsigned, _) => Some(Reason::MissingSignature),
        (Origin::Named, Input::Path(path)) if flow.keeps_going => {
            matches!(path.try_exists(), Ok(false)).then_some(Reason::MissingSignature)
        }
        (Origin::Signed(_) | Origin::Named, _) => None,
    };
    let mut tries = Tries::default();
    let remark = match absence {
        Some(reason) => {
            tries.refuse(reason);
            Ok(None)
        }
        None => file.admit(policy, rules, &mut tries),
    };
    tries.read_streams();
    Admitted { tries, remark }
}

fn report(
    file: &Detached,
    verdict: Result<Option<&str>, Reason>,
    explanation: Option<&str>,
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
        verdict: verdict.map(drop),
        signer: verdict.ok().flatten(),
        explanation,
    })
}
