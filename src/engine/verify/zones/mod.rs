//! Verifies DNSSEC zones: every RRSIG, that every RRset has those it needs, the chains of NSEC or
//! NSEC3 records, and the zone's digest.
//!
//! An RRset's records may be anywhere in the file, so a zone is read whole before its first verdict.

mod anchors;
mod denial;
mod finding;
mod keys;
mod load;
mod rrsets;
mod signatures;
mod store;
mod zone;
mod zonemd;

use std::io;

use anchors::{Anchors, Vouched};
use finding::{Finding, Findings};
use keys::ZoneKeys;
pub use load::Reading;
use rrsets::RrsetCheck;
use signatures::{Clock, Signatures};
use store::Entry;
use zone::Zone;

use super::{Flow, Input, InputError, Sink, VerifyError};
use crate::engine::admission::{CHUNK, When};
use crate::engine::batch::Verifier;
use crate::engine::format::report::Outcome;
use crate::engine::format::zone::Rtype;
use crate::engine::format::zone::rdata::Dnskey;
use crate::engine::parallel;
use crate::engine::scheme::Reason;

/// What the flags say about every zone.
pub struct Zones {
    anchors: Option<Anchors>,
    reading: Reading,
    when: When,
    /// Whether a file with only white space and comments is passed over.
    allows_empty: bool,
}

impl Zones {
    pub fn new(
        anchor_files: &[Input],
        reading: Reading,
        when: When,
        allows_empty: bool,
    ) -> Result<Self, InputError> {
        let anchors = Anchors::load(anchor_files, &reading)?;
        Ok(Self { anchors, reading, when, allows_empty })
    }

    /// Gives `sink` a verdict on every RRSIG, and each fault of the zone, in the file's order.
    pub fn verify(
        &self,
        input: &Input,
        flow: &Flow,
        verifier: &Verifier,
        sink: &mut dyn Sink,
    ) -> Result<(), VerifyError> {
        let Some(store) = self.reading.load(input, flow)? else {
            // The records of other files must not hide that this one has lost all its own.
            let cause = "no records\nhint: if that is expected, pass --allow-empty";
            return if self.allows_empty { Ok(()) } else { Err(input.error(None, cause).into()) };
        };
        let zone = &Zone::new(store, self.reading.origin.as_ref())?;
        rrsets::check_limits(zone)?;
        let keys = &ZoneKeys::new(zone)?;
        let (signatures, mut findings) =
            (&Signatures { zone, keys, clock: &Clock::new(self.when) }, Findings::default());
        let (anchors, key_set) = (self.anchors.as_ref(), zone.apex().rrset(Rtype::DNSKEY));
        let anchor_of = |key: &Dnskey| anchors?.name_for(zone.apex_name(), key);
        keys.check(zone, &|key| anchor_of(key).is_some(), &mut findings);
        denial::check(zone, &mut findings)?;
        zonemd::check(zone, &mut findings);

        let vouched = match anchors {
            Some(anchors) => {
                anchors.vouch(signatures, &key_set, &signatures.judge(&[key_set], verifier)?)
            }
            None => Vouched::Yes(None),
        };
        let check = RrsetCheck { signatures, anchors, vouched };
        sink.count_zone(check.run(verifier, flow, &mut findings)?);
        let signer = if let Vouched::Yes(anchor) = vouched { anchor } else { None };
        report(zone, findings, signer, sink).map_err(VerifyError::Output)
    }
}

/// Gives `sink` the findings and the malformed entries, merged in the order of reading.
fn report(
    zone: &Zone,
    Findings(mut findings): Findings,
    signer: Option<&str>,
    sink: &mut dyn Sink,
) -> io::Result<()> {
    let (store, files) = (&zone.store, Vec::from_iter(zone.store.files.iter().map(Input::name)));
    let outcome_at = |entry: Entry| {
        let (file, line) = store.place(entry);
        Outcome {
            file: &files[file],
            line: Some(line),
            id: None,
            key_id: None,
            bytes: store.text(entry),
            verdict: Err(Reason::Malformed),
            signer: None,
            explanation: None,
        }
    };
    findings.sort_by_cached_key(|finding| finding.record.entry);
    let id = |finding: &Finding| {
        serde_json::to_string(&zone.label(finding.record, finding.rtype)).expect("a string is JSON")
    };
    let ids = findings.chunks(CHUNK).flat_map(|findings| {
        parallel::in_pieces(findings, 256, |findings| findings.iter().map(id).collect())
    });
    let (mut findings, mut malformed) =
        (findings.iter().zip(ids).peekable(), store.malformed.iter());
    loop {
        let next = malformed.next();
        let comes_first = |(finding, _): &(&Finding, _)| {
            next.is_none_or(|(entry, _)| finding.record.entry < *entry)
        };
        while let Some((Finding { record, failure, .. }, id)) = findings.next_if(comes_first) {
            sink.take(&Outcome {
                id: Some(&id),
                verdict: failure.as_ref().map_or(Ok(()), |failure| Err(failure.reason)),
                signer: signer.filter(|_| failure.is_none()),
                explanation: failure.as_ref().and_then(|failure| failure.explanation.as_deref()),
                ..outcome_at(record.entry)
            })?;
        }
        let Some((entry, cause)) = next else { return sink.flush() };
        sink.take(&Outcome { explanation: Some(cause), ..outcome_at(*entry) })?;
    }
}
