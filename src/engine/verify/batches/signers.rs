//! Which keys a record is to be verified under: the one that it carries, or those that it names.

use std::ops::Range;

use foldhash::HashMap;

use super::error::{IntakeError, MAX_KEYS_OF_A_NAME};
use crate::engine::format::keys::Purpose;
use crate::engine::format::record::{DecodedKey, Field, Record, Value};
use crate::engine::scheme::Reason;
use crate::engine::suite::Suite;
use crate::engine::verify::{Policy, Trust, TrustedKey};

/// A key to verify under.
pub struct CandidateKey<'p> {
    pub suite: Suite,
    /// Its place among the block's bytes.
    pub key: Range<usize>,
    /// If it is trusted.
    pub name: Option<&'p str>,
}

/// Why a record has no key to be verified under.
pub enum Refusal {
    Invalid(Reason),
    Error(IntakeError),
}

impl From<Reason> for Refusal {
    fn from(reason: Reason) -> Self {
        Self::Invalid(reason)
    }
}

impl<E: Into<IntakeError>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

/// Finds the signers of one block's records.
pub struct SignerFinder<'p> {
    policy: &'p Policy,
    /// A run of records under one key decodes it once.
    last_written: String,
    last_decoded: Option<DecodedKey>,
    /// Keys in SPKI or PEM take longer to decode than to look up.
    wrapped: HashMap<Box<str>, DecodedKey>,
}

impl<'p> SignerFinder<'p> {
    pub fn new(policy: &'p Policy) -> Self {
        Self {
            policy,
            last_written: String::new(),
            last_decoded: None,
            wrapped: HashMap::default(),
        }
    }

    /// The record's `pub`, or else the only trusted key. `None` if it is to be found by its `kid`.
    pub fn own_key(
        &mut self,
        record: &Record,
        bytes: &mut Vec<u8>,
    ) -> Result<Option<DecodedKey>, IntakeError> {
        match (record.key, self.policy.trust.as_ref().map(Trust::keys)) {
            (Some(key), _) => self.decode(key, bytes).map(Some),
            (None, _) if self.goes_by_name() => Ok(None),
            (None, Some([(own, only)])) => {
                let wanted = Suite::settle(record.suite(), self.policy.suite);
                let part = wanted.and_then(|wanted| own.key_part(wanted, only.len()));
                let only = part.map_or(&only[..], |part| &only[part]);
                Ok(Some(DecodedKey { bytes: append(bytes, only), suite: None }))
            }
            (None, _) => Err(IntakeError::NoKey),
        }
    }

    fn decode(&mut self, key: Value, bytes: &mut Vec<u8>) -> Result<DecodedKey, IntakeError> {
        let last = self.last_decoded.as_ref().filter(|_| self.last_written == key.written);
        if let Some(known) = last.or_else(|| self.wrapped.get(key.written)) {
            return Ok(known.clone());
        }
        let decoded = key.decode_key(bytes)?;
        if decoded.suite.is_some() {
            self.wrapped.insert(key.written.into(), decoded.clone());
        }
        key.written.clone_into(&mut self.last_written);
        Ok(self.last_decoded.insert(decoded).clone())
    }

    fn goes_by_name(&self) -> bool {
        self.policy.layout.mapping.is_mapped(Field::KeyId)
    }

    /// Sets `found` to at least one signer.
    pub fn find(
        &self,
        record: &Record,
        own_key: Option<DecodedKey>,
        bytes: &mut Vec<u8>,
        found: &mut Vec<CandidateKey<'p>>,
    ) -> Result<(), Refusal> {
        found.clear();
        let stated = record.suite().or(own_key.as_ref().and_then(|key| key.suite));
        let wanted = Suite::settle(stated, self.policy.suite);
        let purpose = Purpose::plain(wanted, record.hash.or(self.policy.hash));
        let named = match &self.policy.trust {
            Some(trust) if self.goes_by_name() => Some(named(trust, record, purpose)?),
            _ => None,
        };
        if let Some(key) = own_key {
            found.push(self.check(key, wanted, named, purpose, bytes)?);
            return Ok(());
        }
        for key in
            named.iter().flatten().filter(|key| wanted.is_none_or(|suite| suite == key.suite))
        {
            if found.len() == MAX_KEYS_OF_A_NAME {
                return Err(IntakeError::CommonName.into());
            }
            found.push(CandidateKey {
                suite: key.suite,
                key: append(bytes, key.bytes),
                name: Some(key.name),
            });
        }
        if found.is_empty() { Err(Reason::UntrustedKey.into()) } else { Ok(()) }
    }

    /// A key that is given must be trusted, if any are, and among the `named` ones, if any are.
    fn check(
        &self,
        key: DecodedKey,
        suite: Option<Suite>,
        named: Option<Vec<TrustedKey<'p>>>,
        purpose: Purpose,
        bytes: &[u8],
    ) -> Result<CandidateKey<'p>, Refusal> {
        // A key in SPKI or PEM says which curve it is on.
        let part = key.suite.zip(suite).map(|(own, wanted)| own.key_part(wanted, key.bytes.len()));
        let place = match &part {
            Some(Some(part)) => key.bytes.start + part.start..key.bytes.start + part.end,
            Some(None) | None => key.bytes,
        };
        let encoded = &bytes[place.clone()];
        let (suite, name) = match &self.policy.trust {
            None => match suite {
                Some(suite) => (suite, None),
                None => return Err(IntakeError::NoCurve.into()),
            },
            Some(trust) => {
                let suite =
                    suite.or_else(|| trust.suite_for(encoded)).ok_or(Reason::UntrustedKey)?;
                let trusted = trust.find(suite, encoded, purpose)?;
                let is_it =
                    |key: &TrustedKey| (key.suite, key.bytes) == (trusted.suite, trusted.bytes);
                let trusted = named.map_or(Some(trusted), |named| named.into_iter().find(is_it));
                (suite, Some(trusted.ok_or(Reason::UntrustedKey)?.name))
            }
        };
        if part == Some(None) {
            return Err(Reason::Key.into());
        }
        Ok(CandidateKey { suite, key: place, name })
    }
}

/// The trusted keys that have the record's `kid`.
fn named<'p>(
    trust: &'p Trust,
    record: &Record,
    purpose: Purpose,
) -> Result<Vec<TrustedKey<'p>>, Refusal> {
    let name = record.key_id.ok_or(Reason::UntrustedKey)?.name()?;
    Ok(trust.named(&name, purpose))
}

pub fn append(bytes: &mut Vec<u8>, more: &[u8]) -> Range<usize> {
    bytes.extend_from_slice(more);
    bytes.len() - more.len()..bytes.len()
}
