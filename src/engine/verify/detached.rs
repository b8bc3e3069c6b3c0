//! Verifies files against signatures that are kept beside them.
//!
//! Such a signature does not name its signer, so it is valid if any trusted key verifies it.

use rayon::prelude::*;

use super::{Input, InputError, Sink, Trust, VerifyError, by_suite};
use crate::engine::batch::Verifier;
use crate::engine::format::report::Outcome;
use crate::engine::scheme::{Hash, Hasher, Hint, Preimage, Reason, Signed, Verdict};

/// How many pairs of a file and a key are verified together.
const CHUNK: usize = 32_768;
/// Longer than any signature, so a file that is cut here is still none.
const SIGNATURE_LIMIT: usize = 4096;

pub struct Detached {
    pub message: Input,
    pub signature: Input,
}

struct Hashed {
    signature: Vec<u8>,
    /// For each trusted key.
    digests: Vec<Vec<u8>>,
}

impl Detached {
    /// Reads the message once, however many keys there are.
    fn hash(&self, trust: &Trust, hash: Option<Hash>) -> Result<Hashed, InputError> {
        let signature = self.signature.read_head(SIGNATURE_LIMIT)?.to_vec();
        let (mut places, mut hashers) = (foldhash::HashMap::default(), Vec::new());
        let mut place_of_key = Vec::new();
        for (suite, key) in trust.keys() {
            let hash = hash.unwrap_or(suite.default_hash());
            // Keys share a hasher if they share a preimage, as all those of another scheme do.
            let preimage = suite.curve().map(|curve| Preimage::new(curve, hash, key, &signature));
            let preimage = preimage.ok_or(suite.name());
            place_of_key.push(*places.entry(preimage).or_insert_with(|| {
                hashers.push(suite.hasher(hash, key, &signature));
                hashers.len() - 1
            }));
        }
        Hasher::drain(&mut hashers, self.message.open()?)
            .map_err(|e| self.message.read_error(e))?;
        let digests: Vec<_> = hashers.into_iter().map(Hasher::finish).collect();
        let digests = place_of_key.iter().map(|&place| digests[place].clone()).collect();
        Ok(Hashed { signature, digests })
    }
}

/// The best of the verdicts under each key. The signature may not even parse on some of the curves.
fn best(verdicts: &[Verdict]) -> Verdict {
    let preferred = [Ok(()), Err(Reason::Equation)].into_iter().find(|v| verdicts.contains(v));
    preferred.unwrap_or(verdicts[0])
}

/// Gives `sink` a verdict on every file. If one cannot be read, those before it still get theirs.
pub fn verify_detached(
    files: &[Detached],
    trust: &Trust,
    hash: Option<Hash>,
    verifier: &mut Verifier,
    sink: &mut Sink,
) -> Result<(), VerifyError> {
    let keys = trust.keys();
    for files in files.chunks(CHUNK.div_ceil(keys.len())) {
        let results: Vec<_> = files.par_iter().map(|file| file.hash(trust, hash)).collect();
        let hashed = results.iter().map_while(|result| result.as_ref().ok());
        let records = hashed.flat_map(|Hashed { signature, digests }| {
            keys.iter().zip(digests).map(move |((suite, key), digest)| {
                Ok((*suite, Signed { key, signature, digest, hint: Hint::default() }))
            })
        });
        let verdicts = by_suite(records, |suite, records| verifier.verify(suite, records))?;

        let names = files.iter().map(|file| file.message.name());
        let labels: Vec<_> =
            names.map(|name| (serde_json::Value::from(&*name).to_string(), name)).collect();
        let mut outcomes =
            labels.iter().zip(verdicts.chunks(keys.len())).map(|((id, file), verdicts)| Outcome {
                file,
                line: None,
                id: Some(id),
                verdict: best(verdicts),
            });
        sink(&mut outcomes).map_err(VerifyError::Output)?;
        results.into_iter().try_for_each(|result| result.map(drop))?;
    }
    Ok(())
}
