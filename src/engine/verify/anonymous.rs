//! Signatures that come without their signer's key: detached ones, and tokens. Such a signature is
//! valid if any of the trusted keys that may have made it verifies it.

use std::convert::Infallible;

use super::pipeline::Finding;
use super::{TrustedKey, by_kind};
use crate::engine::batch::{Verifier, VerifierError};
use crate::engine::scheme::{Context, Hash, Hasher, Hint, Preimage, Reason, Signed, Verdict};
use crate::engine::suite::Suite;

/// How many pairs of a signature and a key are verified together.
pub const CHUNK: usize = 32_768;

/// The key under which a signature is valid, or why there is none.
pub type Judgement<'a> = Result<TrustedKey<'a>, Reason>;

impl<'a> From<Judgement<'a>> for Finding<'a> {
    fn from(judgement: Judgement<'a>) -> Self {
        let verdict = judgement.map(|key| Some(key.name));
        Self { id: None, key_id: None, verdict, explanation: None }
    }
}

/// A signature, and what to try it under.
pub struct Anonymous<'a> {
    signature: Vec<u8>,
    /// The keys to try, each with its place in `digests`.
    tries: Vec<(TrustedKey<'a>, usize)>,
    digests: Vec<Vec<u8>>,
    /// Another signature that the same key must have made.
    second: Option<Box<Self>>,
    /// The verdict if no key verifies it, whatever the keys' own reasons.
    otherwise: Option<Reason>,
}

impl<'a> Anonymous<'a> {
    /// Has `feed` give the message to the hashers, once however many keys there are.
    pub fn new<E>(
        signature: Vec<u8>,
        keys: &[TrustedKey<'a>],
        hash: Option<Hash>,
        context: Context,
        feed: impl FnOnce(&mut [Hasher]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let (mut places, mut hashers) = (foldhash::HashMap::default(), Vec::new());
        let mut tries = Vec::new();
        for &key @ TrustedKey { suite, bytes, .. } in keys {
            let hash = hash.unwrap_or(suite.default_hash());
            // Keys share a hasher if they share a preimage, as all those of another scheme do.
            let preimage = suite.curve().map(|curve| Preimage::new(curve, hash, bytes, &signature));
            let preimage = preimage.ok_or(suite.name());
            let place = *places.entry(preimage).or_insert_with(|| {
                hashers.push(suite.hasher_in(context, hash, bytes, &signature));
                hashers.len() - 1
            });
            tries.push((key, place));
        }
        feed(&mut hashers)?;
        let digests = hashers.into_iter().map(Hasher::finish).collect();
        Ok(Self { signature, tries, digests, second: None, otherwise: None })
    }

    /// On a message that is at hand, with each key's default hash.
    pub fn on_bytes(signature: Vec<u8>, keys: &[TrustedKey<'a>], message: &[u8]) -> Self {
        let feed = |hashers: &mut [Hasher]| {
            hashers.iter_mut().for_each(|hasher| hasher.update(message));
            Ok::<_, Infallible>(())
        };
        let Ok(anonymous) = Self::new(signature, keys, None, Context::default(), feed);
        anonymous
    }

    /// For keys that sign digests.
    pub fn on_digest(signature: Vec<u8>, keys: &[TrustedKey<'a>], digest: &[u8]) -> Self {
        let tries = keys.iter().map(|&key| (key, 0)).collect();
        Self { signature, tries, digests: vec![digest.into()], second: None, otherwise: None }
    }

    /// One that has its verdict with no key tried.
    pub fn refused(reason: Reason) -> Self {
        Self::on_bytes(Vec::new(), &[], &[]).otherwise(Some(reason))
    }

    /// Valid only under a key that also made this signature on this message.
    pub fn and(self, signature: Vec<u8>, message: &[u8]) -> Self {
        let keys: Vec<_> = self.tries.iter().map(|&(key, _)| key).collect();
        Self { second: Some(Box::new(Self::on_bytes(signature, &keys, message))), ..self }
    }

    pub fn otherwise(self, otherwise: Option<Reason>) -> Self {
        Self { otherwise, ..self }
    }

    pub fn key_count(&self) -> usize {
        self.tries.len()
    }

    /// A record for each key.
    pub fn records(&self) -> impl Iterator<Item = (Suite, Signed<'_>)> {
        self.tries.iter().map(|&(key, place)| {
            let (signature, digest) = (&self.signature, &self.digests[place]);
            (key.suite, Signed { key: key.bytes, signature, digest, hint: Hint::default() })
        })
    }

    /// Takes the verdicts on its records, and then on those of its second signature.
    fn conclude(&self, verdicts: &mut &[Verdict]) -> Judgement<'a> {
        let mut next = || verdicts.split_off(..self.tries.len()).expect("one for each try");
        let first = next();
        let second = if self.second.is_some() { next() } else { first };
        let each = || first.iter().zip(second).map(|(first, second)| first.and(*second));
        if let Some(place) = each().position(|verdict| verdict.is_ok()) {
            return Ok(self.tries[place].0);
        }
        let own = each().filter_map(Result::err).reduce(more_telling);
        Err(self.otherwise.or(own).unwrap_or(Reason::UntrustedKey))
    }
}

/// Of the reasons under two keys. The signature may not even parse on one key's curve.
pub fn more_telling(first: Reason, second: Reason) -> Reason {
    if second == Reason::Equation { second } else { first }
}

pub fn judge<'a>(
    signatures: &[&Anonymous<'a>],
    verifier: &mut Verifier,
) -> Result<Vec<Judgement<'a>>, VerifierError> {
    let parts = signatures.iter().flat_map(|&first| [Some(first), first.second.as_deref()]);
    let records = parts.flatten().flat_map(Anonymous::records);
    let verdicts = by_kind(records, |suite, records| verifier.verify(suite, &records))?;
    let mut rest = &verdicts[..];
    Ok(signatures.iter().map(|signature| signature.conclude(&mut rest)).collect())
}
