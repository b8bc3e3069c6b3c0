//! Checks that each RRset is signed as the published keys require (RFC 4035, §2.2).

use super::anchors::{self, Anchors, Vouched};
use super::finding::{Failure, Findings};
use super::keys::ZoneKey;
use super::signatures::{Judged, Signatures};
use super::zone::{Node, Rrset, Standing, Zone};
use crate::engine::admission::CHUNK;
use crate::engine::batch::{Verifier, VerifierError};
use crate::engine::format::report::ZoneTotals;
use crate::engine::format::zone::Rtype;
use crate::engine::format::zone::rdata::{Ds, Rrsig};
use crate::engine::parallel;
use crate::engine::scheme::Reason;
use crate::engine::verify::{Flow, InputError};

/// A chunk ends sooner if it would have more RRsets than this for each RRSIG, as under opt-out.
const MOST_SETS_PER_RRSIG: usize = 4;
/// Each hashes the whole RRset, so without a limit the work could grow as the square of the file.
const MAX_RRSIGS_OF_AN_RRSET: usize = 32;
/// No DNS message can count more.
const MAX_RECORDS_OF_AN_RRSET: usize = 65_535;

/// Refuses a zone before any of its signatures is verified.
pub fn check_limits(zone: &Zone) -> Result<(), InputError> {
    let crowded = zone.nodes().filter(|node| node.records.len() > MAX_RRSIGS_OF_AN_RRSET);
    for set in crowded.flat_map(Node::rrsets) {
        if let Some(rrsig) = set.rrsigs.get(MAX_RRSIGS_OF_AN_RRSET) {
            let cause = format!(
                "{} has more than {MAX_RRSIGS_OF_AN_RRSET} RRSIGs\nhint: sign the zone afresh",
                zone.label(rrsig, set.rtype)
            );
            return Err(zone.error(rrsig, cause));
        }
        if let Some(record) = zone.distinct(set.records).nth(MAX_RECORDS_OF_AN_RRSET) {
            let cause = format!(
                "{} has more than {MAX_RECORDS_OF_AN_RRSET} records\nhint: no server could send them",
                zone.label(record, set.rtype)
            );
            return Err(zone.error(record, cause));
        }
    }
    Ok(())
}

pub struct RrsetCheck<'z, 'f> {
    pub signatures: &'f Signatures<'z>,
    pub anchors: Option<&'f Anchors>,
    pub vouched: Vouched<'f>,
}

impl<'z> RrsetCheck<'z, '_> {
    /// Judges every RRSIG and every RRset of the zone.
    pub fn run(
        &self,
        verifier: &Verifier,
        flow: &Flow,
        findings: &mut Findings<'z>,
    ) -> Result<ZoneTotals, VerifierError> {
        let chunk_len = CHUNK.max(verifier.settings().batch_size.map_or(0, usize::from));
        let mut sets = self.signatures.zone.nodes().flat_map(Node::rrsets);
        let next_chunk = || {
            let (mut chunk, mut rrsigs) = (Vec::new(), 0);
            while rrsigs < chunk_len
                && chunk.len() < chunk_len.saturating_mul(MOST_SETS_PER_RRSIG)
                && let Some(set) = sets.next()
            {
                rrsigs += set.rrsigs.len();
                chunk.push(set);
            }
            Some(chunk).filter(|chunk| !chunk.is_empty())
        };
        let check_chunk = |chunk: Vec<Rrset<'z>>| -> Result<_, VerifierError> {
            let judged = self.signatures.judge(&chunk, verifier)?;
            let (mut rest, mut found) = (&judged[..], Default::default());
            for set in &chunk {
                let judged = rest.split_off(..set.rrsigs.len()).expect("one for each RRSIG");
                self.check(set, judged, &mut found);
            }
            Ok(found)
        };
        let mut totals = ZoneTotals::default();
        let chunks = std::iter::from_fn(next_chunk);
        parallel::relay_each(1 + flow.chunks_ahead, chunks, check_chunk, |found| {
            found.map(|(Findings(more), more_totals)| {
                findings.0.extend(more);
                totals.add(more_totals);
            })
        })?;
        Ok(totals)
    }

    fn check(
        &self,
        set: &Rrset<'z>,
        judged: &[Judged],
        (findings, totals): &mut (Findings<'z>, ZoneTotals),
    ) {
        let Signatures { zone, keys, clock } = *self.signatures;
        let rrsigs = || set.rrsigs.iter().map(|record| Rrsig::of(zone.data(record))).zip(judged);
        let is_published = |rrsig: &Rrsig| !keys.named_by(rrsig).is_empty();
        let is_live = |rrsig: &Rrsig| keys.named_by(rrsig).iter().any(|key| key.dnskey.is_live());
        // An RRSIG that cannot be judged must make nothing else invalid.
        let may_be_good = |judged: &Judged| {
            judged.as_ref().err().is_none_or(|failure| failure.reason == Reason::Unsupported)
        };
        let is_signed_with = |&algorithm: &u8| {
            let mut of_algorithm = rrsigs().filter(|(rrsig, _)| rrsig.algorithm == algorithm);
            of_algorithm.any(|(rrsig, judged)| is_live(&rrsig) && may_be_good(judged))
        };

        for (record, (rrsig, judged)) in set.rrsigs.iter().zip(rrsigs()) {
            // A rollover publishes such RRSIGs before their key, and keeps them after it (RFC 6781).
            let is_spare = !is_published(&rrsig)
                && !keys.algorithms.is_empty()
                && keys.algorithms.iter().all(is_signed_with);
            if is_spare {
                totals.passed_over += 1;
            } else {
                let timely = judged.clone().and_then(|_| clock.check_end(&rrsig));
                findings.verdict(record, set.rtype, self.under_anchors(timely, set.rtype));
            }
        }

        let good = || rrsigs().filter_map(|(rrsig, judged)| Some((rrsig, *judged.as_ref().ok()?)));
        let lasting = good().filter(|(_, key)| self.keeps_alive(set, key));
        if let Some(last) = lasting.map(|(rrsig, _)| clock.resolve(rrsig.expiration)).max() {
            totals.note_expiry(last);
        }
        let mut pairs = good().flat_map(|(rrsig, _)| {
            set.records.iter().map(move |record| (record, rrsig.original_ttl))
        });
        if let Some((record, signed)) = pairs.find(|(record, signed)| record.ttl != *signed) {
            let why = format!("it is {}, and {signed} was signed", record.ttl);
            findings.fault(record, Reason::Ttl, why);
        }

        // An RRSIG that names a live key counts here even if it fails, as that is reported.
        let claims = |algorithm: u8| {
            rrsigs().any(|(rrsig, _)| rrsig.algorithm == algorithm && is_live(&rrsig))
        };
        let missing = keys.algorithms.iter().copied().find(|&algorithm| !claims(algorithm));
        let missing = missing.filter(|_| rrsigs().any(|(rrsig, _)| is_published(&rrsig)));
        if let Some(first) = set.first()
            && let Some(failure) = fault_of(zone, set, missing)
        {
            findings.verdict(first, set.rtype, Err(failure));
        }
    }

    /// Whether the key's RRSIG alone would let resolvers accept the RRset.
    fn keeps_alive(&self, set: &Rrset, key: &ZoneKey) -> bool {
        let is_anchored =
            |anchors: &Anchors| anchors.name_for(set.node.name, &key.dnskey).is_some();
        matches!(self.vouched, Vouched::Yes(_))
            && key.dnskey.is_live()
            && (!set.holds_zone_keys() || self.anchors.is_none_or(is_anchored))
    }

    /// An RRSIG that is out of its time or zone, or has no usable key, stays so whoever signed the keys.
    fn under_anchors(&self, verdict: Result<(), Failure>, covered: Rtype) -> Result<(), Failure> {
        use Reason::{Expired, Key, NotYetValid, OutOfZone, Unsupported, UntrustedKey};

        match (self.vouched, &verdict) {
            (Vouched::Yes(_), _) | (Vouched::Unknown, Err(_)) => verdict,
            (
                _,
                Err(Failure {
                    reason: Expired | NotYetValid | Key | OutOfZone | Unsupported, ..
                }),
            ) => verdict,
            (Vouched::Unknown, Ok(())) => Err(Failure::new(
                Unsupported,
                "it is good under the zone's keys, but ecbv cannot use their trust anchor",
            )),
            (Vouched::No, _) if covered == Rtype::DNSKEY => Err(Failure::new(
                UntrustedKey,
                "the DNSKEY set has no valid signature by a trust anchor",
            )),
            (Vouched::No, _) => Err(UntrustedKey.into()),
        }
    }
}

/// What is wrong with an RRset apart from its RRSIGs, which lack this algorithm if any.
fn fault_of(zone: &Zone, set: &Rrset, missing_algorithm: Option<u8>) -> Option<Failure> {
    if !set.is_authoritative() {
        return match (set.node.standing, set.rtype) {
            // Its RRSIGs have said so.
            _ if !set.rrsigs.is_empty() => None,
            (Standing::Outside, _) => Some(Reason::OutOfZone.into()),
            (Standing::Apex, _) => {
                Some(Failure::new(Reason::OutOfZone, "a zone's DS records belong to its parent"))
            }
            (Standing::UnderDname, _) => {
                Some(Failure::new(Reason::OutOfZone, "no records may stand below a DNAME"))
            }
            (_, Rtype::NSEC | Rtype::NSEC3) => {
                Some(Failure::new(Reason::Chain, "no chain reaches beyond a delegation"))
            }
            _ => None,
        };
    }
    let has_wrong_length =
        |ds: Ds| anchors::hash_of(&ds).is_some_and(|hash| hash.bytes() != ds.digest.len());
    let mut data = set.records.iter().map(|record| zone.data(record));
    if set.rrsigs.is_empty() {
        Some(Reason::MissingSignature.into())
    } else if let Some(algorithm) = missing_algorithm {
        let why = format!("no zone key of algorithm {algorithm} has signed it");
        Some(Failure::new(Reason::MissingAlgorithm, why))
    } else if set.rtype == Rtype::DS && data.any(|data| has_wrong_length(Ds::of(data))) {
        Some(Failure::new(Reason::Malformed, "a digest is not as long as its type says"))
    } else {
        None
    }
}
