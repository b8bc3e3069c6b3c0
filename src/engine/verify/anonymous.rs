//! Signatures that do not name their signer: detached ones, and tokens. Such a signature is valid
//! if any trusted key verifies it.

use super::by_suite;
use crate::engine::batch::{Verifier, VerifierError};
use crate::engine::scheme::{Hash, Hasher, Hint, Preimage, Reason, Signed, Verdict};
use crate::engine::suite::Suite;

/// How many pairs of a signature and a key are verified together.
pub const CHUNK: usize = 32_768;

pub struct Anonymous<'a> {
    pub signature: Vec<u8>,
    /// The keys to try, each with its place in `digests`.
    tries: Vec<(Suite, &'a [u8], usize)>,
    digests: Vec<Vec<u8>>,
}

impl<'a> Anonymous<'a> {
    /// Has `feed` give the message to the hashers, once however many keys there are.
    pub fn new<E>(
        signature: Vec<u8>,
        keys: impl Iterator<Item = &'a (Suite, Vec<u8>)>,
        hash: Option<Hash>,
        feed: impl FnOnce(&mut [Hasher]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let (mut places, mut hashers) = (foldhash::HashMap::default(), Vec::new());
        let mut tries = Vec::new();
        for (suite, key) in keys {
            let hash = hash.unwrap_or(suite.default_hash());
            // Keys share a hasher if they share a preimage, as all those of another scheme do.
            let preimage = suite.curve().map(|curve| Preimage::new(curve, hash, key, &signature));
            let preimage = preimage.ok_or(suite.name());
            let place = *places.entry(preimage).or_insert_with(|| {
                hashers.push(suite.hasher(hash, key, &signature));
                hashers.len() - 1
            });
            tries.push((*suite, &key[..], place));
        }
        feed(&mut hashers)?;
        let digests = hashers.into_iter().map(Hasher::finish).collect();
        Ok(Self { signature, tries, digests })
    }

    /// A record for each key.
    pub fn records(&self) -> impl Iterator<Item = (Suite, Signed<'_>)> {
        self.tries.iter().map(|&(suite, key, place)| {
            let (signature, digest) = (&self.signature, &self.digests[place]);
            (suite, Signed { key, signature, digest, hint: Hint::default() })
        })
    }
}

pub fn judge(
    signatures: &[&Anonymous],
    verifier: &mut Verifier,
) -> Result<Vec<Verdict>, VerifierError> {
    let records = signatures.iter().flat_map(|signature| signature.records()).map(Ok);
    let verdicts = by_suite(records, |suite, records| verifier.verify(suite, records))?;
    let mut rest = &verdicts[..];
    let own = |signature: &&Anonymous| rest.split_off(..signature.tries.len());
    Ok(signatures.iter().map(own).map(|own| best(own.expect("one for each try"))).collect())
}

/// The best of the verdicts under each key. The signature may not even parse on some of the curves.
fn best(verdicts: &[Verdict]) -> Verdict {
    let preferred = [Ok(()), Err(Reason::Equation)].into_iter().find(|v| verdicts.contains(v));
    preferred.or(verdicts.first().copied()).unwrap_or(Err(Reason::Algorithm))
}
