//! Takes each RRSIG to its verdict (RFC 4035, §5.3).

use std::borrow::Cow;

use foldhash::HashMap;

use super::zone::{Record, Rrset, Zone};
use crate::engine::batch::{Rigor, Verifier, VerifierError, by_kind};
use crate::engine::curve::CurveId;
use crate::engine::format::zone::rdata::{Dnskey, Rrsig};
use crate::engine::format::zone::{Rtype, curve_of, name, point};
use crate::engine::parallel;
use crate::engine::scheme::{Hash, Hint, Preimage, Reason, Signed};
use crate::engine::verify::{Input, InputError};

/// An RRSIG is tried under each key that has its tag and algorithm.
const MAX_KEYS_OF_A_TAG: usize = 8;
/// How many RRSIGs one thread hashes together.
const PIECE: usize = 256;
const CLASS_IN: [u8; 2] = [0, 1];

/// One of the apex's DNSKEYs that has the zone flag, and an algorithm that ecbv has.
pub struct ZoneKey<'z> {
    /// Its record's data.
    pub dnskey: &'z [u8],
    curve: CurveId,
    point: Vec<u8>,
    pub is_revoked: bool,
}

/// Why an RRSIG is not valid, and what its reason leaves unsaid.
pub struct Failure {
    pub reason: Reason,
    pub explanation: Option<Cow<'static, str>>,
}

impl Failure {
    pub fn new(reason: Reason, explanation: impl Into<Cow<'static, str>>) -> Self {
        Self { reason, explanation: Some(explanation.into()) }
    }
}

impl From<Reason> for Failure {
    fn from(reason: Reason) -> Self {
        Self { reason, explanation: None }
    }
}

/// An RRSIG under one key.
struct Try<'a> {
    key: &'a ZoneKey<'a>,
    signature: &'a [u8],
    digest: Vec<u8>,
}

pub struct Signatures<'z> {
    zone: &'z Zone,
    /// By algorithm and tag.
    keys: HashMap<(u8, u16), Vec<ZoneKey<'z>>>,
    /// In seconds since 1970, modulo 2^32.
    now: u32,
}

impl<'z> Signatures<'z> {
    pub fn new(zone: &'z Zone, now: u32, input: &Input) -> Result<Self, InputError> {
        let mut keys = HashMap::<_, Vec<_>>::default();
        let set = zone.rrset(zone.apex(), Rtype::DNSKEY);
        for record in set.into_iter().flat_map(|set| zone.members(set)) {
            let (dnskey, line) = (zone.data(record).unwrap_or_default(), Some(record.place.line));
            let Some(key) = Dnskey::parse(dnskey).filter(Dnskey::is_zone_key) else { continue };
            let curve = curve_of(key.algorithm).map_err(|error| input.error(line, error))?;
            let Some(curve) = curve else { continue };
            let (point, is_revoked) = (point(curve, key.key), key.is_revoked());
            let alike = keys.entry((key.algorithm, key.tag)).or_default();
            alike.push(ZoneKey { dnskey, curve, point, is_revoked });
            if alike.len() > MAX_KEYS_OF_A_TAG {
                let cause = format!(
                    "more than {MAX_KEYS_OF_A_TAG} keys have the tag {}\n\
                     hint: take the keys that do not sign out of the zone",
                    key.tag
                );
                return Err(input.error(line, cause));
            }
        }
        Ok(Self { zone, keys, now })
    }

    /// For each of these RRSIG records, the key that made it.
    pub fn judge(
        &self,
        records: &[&Record],
        verifier: &mut Verifier,
    ) -> Result<Vec<Result<&ZoneKey<'_>, Failure>>, VerifierError> {
        let prepare = |piece: &[&Record]| piece.iter().map(|record| self.tries(record)).collect();
        let prepared = parallel::in_pieces(records, PIECE, prepare);
        let signed = prepared.iter().flatten().flat_map(|tries: &Vec<Try>| {
            // Most tries under several keys fail, and each would be a chance to slip through.
            let rigor = if tries.len() > 1 { Rigor::Exact } else { Rigor::AsSettingsSay };
            tries.iter().map(move |Try { key, signature, digest }| {
                let signed = Signed { key: &key.point, signature, digest, hint: Hint::default() };
                ((key.curve, rigor), signed)
            })
        });
        let verdicts = by_kind(signed, |(curve, rigor), records| {
            verifier.verify_with(curve.into(), rigor, records.into())
        })?;

        let mut rest = &verdicts[..];
        let conclude = prepared.into_iter().map(|tries| {
            let tries = tries?;
            let own = rest.split_off(..tries.len()).expect("one for each try");
            let best = own.iter().position(Result::is_ok).unwrap_or(0);
            own[best].map(|()| tries[best].key).map_err(Failure::from)
        });
        Ok(conclude.collect())
    }

    /// At least one.
    fn tries(&self, record: &Record) -> Result<Vec<Try<'_>>, Failure> {
        let rrsig = self.zone.rrsig(record).expect("only RRSIGs are judged");
        let keys = self.keys_for(&rrsig)?;
        let set = self.zone.rrset_beside(record, rrsig.covered);
        let set =
            set.ok_or_else(|| Failure::new(Reason::Equation, "its RRset is not in the zone"))?;
        let owner = self.zone.owner(record);
        // A resolver takes fewer labels for an answer made from a wildcard. A zone holds no answers,
        // so there they would let a forger copy a wildcard's records to any name.
        if usize::from(rrsig.labels) != name::label_count(owner) {
            return Err(Failure::new(Reason::Equation, "its count of labels is not its owner's"));
        }
        let message = self.signed_data(&rrsig, owner, set)?;
        let with_key = |key: &'_ ZoneKey| {
            let hash = Hash::default_for(key.curve);
            let preimage = Preimage::new(key.curve, hash, &key.point, rrsig.signature);
            preimage.hasher().chain(&message).finish()
        };
        let signature = rrsig.signature;
        Ok(keys.into_iter().map(|key| Try { key, signature, digest: with_key(key) }).collect())
    }

    /// The keys that may have made the signature, if it is in force: at least one.
    fn keys_for(&self, rrsig: &Rrsig) -> Result<Vec<&ZoneKey<'_>>, Failure> {
        let Rrsig { algorithm, key_tag, .. } = *rrsig;
        let alike = self.keys.get(&(algorithm, key_tag));
        if alike.is_none() && matches!(curve_of(algorithm), Ok(None)) {
            let why = format!("its algorithm is {algorithm}, and ecbv has 13, 14 and 15");
            return Err(Failure::new(Reason::Unsupported, why));
        }
        // Times wrap around (RFC 1982).
        let is_before = |a: u32, b: u32| a.wrapping_sub(b).cast_signed() < 0;
        if is_before(rrsig.expiration, self.now) {
            return Err(Reason::Expired.into());
        }
        if is_before(self.now, rrsig.inception) {
            return Err(Reason::NotYetValid.into());
        }
        if rrsig.signer != self.zone.apex() {
            return Err(Failure::new(Reason::UntrustedKey, "its signer is not the zone's apex"));
        }
        let may_sign = |key: &&ZoneKey| !key.is_revoked || rrsig.covered == Rtype::DNSKEY;
        let keys: Vec<_> = alike.into_iter().flatten().filter(may_sign).collect();
        if keys.is_empty() {
            let why = format!("the apex has no zone key with the tag {key_tag} that may sign it");
            return Err(Failure::new(Reason::UntrustedKey, why));
        }
        Ok(keys)
    }

    /// RFC 4034, §3.1.8.1.
    fn signed_data(&self, rrsig: &Rrsig, owner: &[u8], set: &Rrset) -> Result<Vec<u8>, Failure> {
        let mut message = Vec::with_capacity(256);
        message.extend_from_slice(rrsig.head);
        for member in self.zone.members(set) {
            let data = self.zone.data(member).ok_or_else(|| unreadable(set.rtype))?;
            message.extend_from_slice(owner);
            message.extend(set.rtype.to_int().to_be_bytes());
            message.extend(CLASS_IN);
            message.extend(rrsig.original_ttl.to_be_bytes());
            message.extend((data.len() as u16).to_be_bytes());
            message.extend_from_slice(data);
        }
        Ok(message)
    }
}

fn unreadable(rtype: Rtype) -> Failure {
    let why = format!("ecbv reads {rtype} only in hex, as `ldns-read-zone -u {rtype}` writes it");
    Failure::new(Reason::Unsupported, why)
}
