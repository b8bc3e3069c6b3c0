//! Takes each RRSIG to its verdict (RFC 4035, §5.3).

use jiff::Timestamp;

use super::finding::Failure;
use super::keys::{Material, ZoneKey, ZoneKeys};
use super::store::Record;
use super::zone::{Rrset, Standing, Zone};
use crate::engine::admission::{self, Candidate, Message, Period, Statement, Tries, When};
use crate::engine::batch::{Rigor, Verifier, VerifierError};
use crate::engine::format::zone::name;
use crate::engine::format::zone::rdata::Rrsig;
use crate::engine::parallel;
use crate::engine::scheme::{Hasher, Reason};

/// How many RRSIGs one thread hashes together.
const PIECE: usize = 256;

/// The key that made an RRSIG, which is in force at the start of the time to be checked.
pub type Judged<'a> = Result<&'a ZoneKey<'a>, Failure>;

/// The time through which a zone's signatures must be in force, as it was when the check began.
pub struct Clock {
    start: When,
    end: When,
    /// An RRSIG's times wrap around, and mean the moment that is nearest to this one (RFC 1982).
    reference: i64,
}

impl Clock {
    pub fn new(when: When) -> Self {
        let Some((start, end)) = when.span().map(|span| span.into_inner()) else {
            return Self { start: when, end: when, reference: Timestamp::now().as_second() };
        };
        Self { start: When::At(start), end: When::At(end), reference: start.as_second() }
    }

    pub fn resolve(&self, time: u32) -> Timestamp {
        let ahead = time.wrapping_sub(self.reference as u32).cast_signed();
        let bound = if ahead < 0 { Timestamp::MIN } else { Timestamp::MAX };
        Timestamp::from_second(self.reference + i64::from(ahead)).unwrap_or(bound)
    }

    fn period(&self, rrsig: &Rrsig) -> Period {
        let [first, last] =
            [rrsig.inception, rrsig.expiration].map(|time| Some(self.resolve(time)));
        Period { first, last }
    }

    /// For an RRSIG that is in force at the start.
    pub fn check_end(&self, rrsig: &Rrsig) -> Result<(), Failure> {
        let why = "it is in force now, but not for as long as --at asks";
        self.end.allows(self.period(rrsig)).map_err(|reason| Failure::new(reason, why))
    }
}

/// An RRSIG after all but the arithmetic on curves, which is done in batches.
enum Prepared<'z> {
    Done(Judged<'z>),
    /// Its place among its piece's tries, and the keys that their signers number.
    Tried(usize, &'z [ZoneKey<'z>]),
}

pub struct Signatures<'z> {
    pub zone: &'z Zone,
    pub keys: &'z ZoneKeys<'z>,
    pub clock: &'z Clock,
}

impl<'z> Signatures<'z> {
    /// The verdicts on all the RRSIGs of these RRsets, in order.
    pub fn judge(
        &self,
        sets: &[Rrset<'z>],
        verifier: &Verifier,
    ) -> Result<Vec<Judged<'z>>, VerifierError> {
        let rrsigs: Vec<_> =
            sets.iter().flat_map(|set| set.rrsigs.iter().map(move |rrsig| (set, rrsig))).collect();
        let mut pieces = parallel::map_pieces(&rrsigs, PIECE, |piece| {
            let (mut tries, mut message) = (Tries::with_capacity(piece.len()), Vec::new());
            let prepare = |&(set, record): &(&Rrset, &Record)| {
                let rrsig = Rrsig::of(self.zone.data(record));
                let prepared = self.prepare(set, &rrsig, &mut message, &mut tries);
                prepared.unwrap_or_else(|failure| Prepared::Done(Err(failure)))
            };
            (piece.iter().map(prepare).collect::<Vec<_>>(), tries)
        });
        let mut blocks: Vec<_> = pieces.iter_mut().map(|(_, tries)| tries).collect();
        admission::judge(&mut blocks, verifier, Rigor::AsSettingsSay)?;

        let mut judged = Vec::with_capacity(rrsigs.len());
        for (prepared, tries) in pieces {
            judged.extend(prepared.into_iter().map(|prepared| match prepared {
                Prepared::Done(judged) => judged,
                Prepared::Tried(place, keys) => {
                    Ok(&keys[tries.verdict(place)?.expect("the keys are numbered") as usize])
                }
            }));
        }
        Ok(judged)
    }

    /// Checks RSA exactly and at once, and adds a signature on a curve to `tries`.
    fn prepare(
        &self,
        set: &Rrset,
        rrsig: &Rrsig,
        message: &mut Vec<u8>,
        tries: &mut Tries<'z>,
    ) -> Result<Prepared<'z>, Failure> {
        self.admit(set, rrsig)?;
        let keys = self.keys.named_by(rrsig);
        let may_sign = |(_, key): &(u32, &ZoneKey)| {
            key.dnskey.is_zone_key() && (set.holds_zone_keys() || !key.dnskey.is_revoked())
        };
        self.write_message(set, rrsig, message);
        let (mut candidates, mut failure) = (Vec::new(), None);
        for (signer, key) in (0..).zip(keys).filter(may_sign) {
            let failed = match &key.material {
                Ok(Material::Point(curve, point)) => {
                    let suite = (*curve).into();
                    candidates.push(Candidate { suite, key: point, signer, limit: None });
                    continue;
                }
                Ok(Material::Rsa(rsa, hash)) => {
                    match rsa.verify(&Hasher::new(*hash).chain(message).finish(), rrsig.signature) {
                        Ok(()) => return Ok(Prepared::Done(Ok(key))),
                        Err(reason) => reason.into(),
                    }
                }
                Err(unusable) => unusable.clone(),
            };
            // It may be good under a key that ecbv cannot use, whatever the other keys say.
            if failure.is_none() || failed.reason == Reason::Unsupported {
                failure = Some(failed);
            }
        }
        if !candidates.is_empty() {
            tries.add(&Statement::new(rrsig.signature, Message::Bytes(message)), &candidates);
            return Ok(Prepared::Tried(tries.record_count() - 1, keys));
        }
        Err(failure.unwrap_or_else(|| {
            let tag = rrsig.key_tag;
            let why = format!("the apex has no zone key with the tag {tag} that may sign it");
            Failure::new(Reason::UntrustedKey, why)
        }))
    }

    /// The checks that need no key.
    fn admit(&self, set: &Rrset, rrsig: &Rrsig) -> Result<(), Failure> {
        if !set.is_authoritative() {
            return Err(match set.node.standing {
                Standing::Outside => Reason::OutOfZone.into(),
                _ => Failure::new(
                    Reason::OutOfZone,
                    "a zone must not sign what it does not answer for",
                ),
            });
        }
        self.clock.start.allows(self.clock.period(rrsig))?;
        if rrsig.signer != self.zone.apex_name() {
            return Err(Failure::new(Reason::UntrustedKey, "its signer is not the zone's apex"));
        }
        if set.records.is_empty() {
            return Err(Failure::new(Reason::Equation, "its RRset is not in the zone"));
        }
        // A resolver takes fewer labels for an answer made from a wildcard. A zone holds no answers,
        // so there they would let a forger copy a wildcard's records to any name.
        if usize::from(rrsig.labels) != name::label_count(set.node.name) {
            return Err(Failure::new(Reason::Equation, "its count of labels is not its owner's"));
        }
        Ok(())
    }

    /// Puts in `message` what the RRSIG signs (RFC 4034, §3.1.8.1).
    fn write_message(&self, set: &Rrset, rrsig: &Rrsig, message: &mut Vec<u8>) {
        rrsig.head.clone_into(message);
        for record in self.zone.distinct(set.records) {
            self.zone.push_record(record, rrsig.original_ttl, message);
        }
    }
}
