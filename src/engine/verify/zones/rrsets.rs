//! Checks that each RRset is signed as the published keys require (RFC 4035, §2.2).

use super::anchors::{self, Anchors, Vouched};
use super::finding::{Failure, Findings};
use super::keys::ZoneKey;
use super::signatures::{Judged, Signatures};
use super::zone::{Node, Rrset, Standing, Zone};
use crate::engine::batch::{Verifier, VerifierError};
use crate::engine::format::report::ZoneTotals;
use crate::engine::format::zone::Rtype;
use crate::engine::format::zone::rdata::{Ds, Rrsig};
use crate::engine::scheme::Reason;
use crate::engine::verify::InputError;

/// How many RRSIGs are verified together, unless a batch is longer.
const CHUNK: usize = 32_768;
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
    pub findings: &'f mut Findings<'z>,
    pub totals: ZoneTotals,
}

impl<'z> RrsetCheck<'z, '_> {
    /// Judges every RRSIG and every RRset of the zone.
    pub fn run(mut self, verifier: &Verifier) -> Result<ZoneTotals, VerifierError> {
        let chunk_len = CHUNK.max(verifier.settings().batch_size.map_or(0, usize::from));
        let mut sets = self.signatures.zone.nodes().flat_map(Node::rrsets).peekable();
        while sets.peek().is_some() {
            let (mut chunk, mut rrsigs) = (Vec::new(), 0);
            while rrsigs < chunk_len
                && let Some(set) = sets.next()
            {
                rrsigs += set.rrsigs.len();
                if set.rrsigs.is_empty() { self.check(&set, &[]) } else { chunk.push(set) }
            }
            let judged = self.signatures.judge(&chunk, verifier)?;
            let mut rest = &judged[..];
            for set in &chunk {
                self.check(set, rest.split_off(..set.rrsigs.len()).expect("one for each RRSIG"));
            }
        }
        Ok(self.totals)
    }

    fn check(&mut self, set: &Rrset<'z>, judged: &[Judged]) {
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
                self.totals.passed_over += 1;
            } else {
                let timely = judged.clone().and_then(|_| clock.check_end(&rrsig));
                self.findings.verdict(record, set.rtype, self.under_anchors(timely, set.rtype));
            }
        }

        let good = || rrsigs().filter_map(|(rrsig, judged)| Some((rrsig, *judged.as_ref().ok()?)));
        let lasting = good().filter(|(_, key)| self.keeps_alive(set, key));
        if let Some(last) = lasting.map(|(rrsig, _)| clock.resolve(rrsig.expiration)).max() {
            self.totals.note_expiry(last);
        }
        let mut pairs = good().flat_map(|(rrsig, _)| {
            set.records.iter().map(move |record| (record, rrsig.original_ttl))
        });
        if let Some((record, signed)) = pairs.find(|(record, signed)| record.ttl != *signed) {
            let why = format!("it is {}, and {signed} was signed", record.ttl);
            self.findings.fault(record, Reason::Ttl, why);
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
            self.findings.verdict(first, set.rtype, Err(failure));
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
