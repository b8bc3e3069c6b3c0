//! Verifies files against signatures that are kept beside them.

use std::io::Read;

use rayon::prelude::*;

use super::anonymous::{self, Anonymous, CHUNK};
use super::explain::{self, Source, Suspect};
use super::{Input, InputError, Policy, Sink, Trust, VerifyError};
use crate::engine::batch::Verifier;
use crate::engine::format::report::Outcome;
use crate::engine::format::signature;
use crate::engine::scheme::Hasher;

/// How much of a pipe is kept for an explanation.
const MAX_KEPT: u64 = 16 << 20;

pub struct Detached {
    pub message: Input,
    pub signature: Input,
}

struct Hashed<'a> {
    signature: Anonymous<'a>,
    /// The message, if it may be needed and cannot be read again.
    kept: Option<Vec<u8>>,
}

impl Detached {
    fn hash<'a>(&self, trust: &'a Trust, policy: &Policy) -> Result<Hashed<'a>, InputError> {
        let file = self.signature.read_head(signature::MAX_FILE + 1)?;
        let bytes = signature::decode(&file).map_err(|error| self.signature.error(None, error))?;
        let (mut stream, mut head) = (self.message.open()?, Vec::new());
        let keeps = policy.explain && self.message.regular_file().is_none();
        let feed = |hashers: &mut [Hasher]| {
            (&mut stream).take(if keeps { MAX_KEPT + 1 } else { 0 }).read_to_end(&mut head)?;
            let is_whole = keeps && head.len() as u64 <= MAX_KEPT;
            Hasher::drain(hashers, head.chain(stream.take(if is_whole { 0 } else { u64::MAX })))
        };
        let signature = Anonymous::new(bytes, trust.keys().iter(), policy.hash, feed)
            .map_err(|error| self.message.read_error(error))?;
        Ok(Hashed { signature, kept: (keeps && head.len() as u64 <= MAX_KEPT).then_some(head) })
    }

    fn suspect<'a>(&'a self, hashed: &'a Hashed, policy: &Policy) -> Suspect<'a> {
        let message = match (&hashed.kept, self.message.regular_file()) {
            (Some(bytes), _) => Source::Bytes(bytes.into()),
            (None, Some(path)) => Source::File(path.into()),
            (None, None) => Source::Gone,
        };
        Suspect { records: hashed.signature.records().collect(), hash: policy.hash, message }
    }
}

/// Gives `sink` a verdict on every file. If one cannot be read, those before it still get theirs.
pub fn verify_detached(
    files: &[Detached],
    trust: &Trust,
    policy: &Policy,
    verifier: &mut Verifier,
    sink: &mut Sink,
) -> Result<(), VerifyError> {
    for files in files.chunks(CHUNK.div_ceil(trust.keys().len())) {
        let results: Vec<_> = files.par_iter().map(|file| file.hash(trust, policy)).collect();
        let hashed: Vec<_> = results.iter().map_while(|result| result.as_ref().ok()).collect();
        let signatures: Vec<_> = hashed.iter().map(|hashed| &hashed.signature).collect();
        let verdicts = anonymous::judge(&signatures, verifier)?;
        let suspect = |i: usize| Some(files[i].suspect(hashed[i], policy));
        let explanations = explain::each(&verdicts, policy, verifier, &suspect);

        let names = files.iter().map(|file| file.message.name());
        let labels: Vec<_> =
            names.map(|name| (serde_json::Value::from(&*name).to_string(), name)).collect();
        let mut outcomes =
            labels.iter().zip(verdicts).enumerate().map(|(i, ((id, file), verdict))| Outcome {
                file,
                line: None,
                id: Some(id),
                verdict,
                explanation: explanations.get(i),
            });
        sink(&mut outcomes).map_err(VerifyError::Output)?;
        results.into_iter().try_for_each(|result| result.map(drop))?;
    }
    Ok(())
}
