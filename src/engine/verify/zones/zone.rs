//! A whole zone in memory, with its records gathered into RRsets.

use std::ops::Range;

use foldhash::HashMap;

use super::super::pipeline::Fault;
use crate::engine::format::blocks::{Blocks, Frame};
use crate::engine::format::unicode::{AsUtf8, without_bom};
use crate::engine::format::zone::rdata::Rrsig;
use crate::engine::format::zone::{self, Entries, RecordReader, Rtype, ZoneError, name};
use crate::engine::verify::{Flow, Input, InputError};

/// Each hashes the whole RRset, so without a limit the work could grow as the square of the file.
const MAX_SIGNATURES_OF_AN_RRSET: usize = 32;

/// Gives `take` each entry that is not blank, and its record unless it is a directive.
pub fn read_entries(
    input: &Input,
    mut take: impl FnMut(Frame, Result<zone::Record, ZoneError>) -> Result<(), InputError>,
) -> Result<(), InputError> {
    let mut blocks = Blocks::new(input.stream(false, AsUtf8::new)?, Box::new(Entries));
    let mut reader = RecordReader::default();
    while let Some(block) = blocks.wait().map_err(|e| input.line_error(blocks.next_line(), e))? {
        for frame in block.frames() {
            // Anywhere else, a byte order mark is part of a name.
            let text = if frame.line == 1 { without_bom(frame.text) } else { frame.text };
            reader.read(text).transpose().map_or(Ok(()), |record| take(frame, record))?;
        }
    }
    Ok(())
}

/// Where an entry stands in its file.
#[derive(Clone)]
pub struct Place {
    pub line: u64,
    /// Of its text among the zone's bytes, if that is kept.
    text: Range<usize>,
}

/// Its ranges are places among the zone's bytes.
pub struct Record {
    pub place: Place,
    owner: Range<usize>,
    /// The same for all records with one owner.
    owner_number: usize,
    pub rtype: Rtype,
    /// `None` if its text is of a type that ecbv cannot read.
    data: Option<Range<usize>>,
}

pub struct Rrset {
    owner_number: usize,
    pub rtype: Rtype,
    /// The index of the record that comes first in the file.
    pub first: usize,
    /// Its part of [`Zone::members`].
    members: Range<usize>,
    /// How many RRSIGs claim to cover it.
    signatures: usize,
}

impl Rrset {
    /// Whether it has an RRSIG. That gets a verdict of its own.
    pub fn is_signed(&self) -> bool {
        self.signatures > 0
    }
}

#[derive(Default)]
pub struct Zone {
    bytes: Vec<u8>,
    owner_numbers: HashMap<Box<[u8]>, usize>,
    /// In the file's order.
    pub records: Vec<Record>,
    /// The entries that are no records, in a run that keeps going.
    pub malformed: Vec<(Place, String)>,
    /// By owner and type. RRSIGs form none.
    pub rrsets: Vec<Rrset>,
    /// The records of each RRset in canonical order, without duplicates.
    members: Vec<usize>,
    /// The index of an SOA record.
    soa: usize,
}

impl Zone {
    /// `None` if the file has no entries.
    pub fn read(input: &Input, flow: &Flow) -> Result<Option<Self>, InputError> {
        let mut zone = Self::default();
        read_entries(input, |frame, record| {
            let text = zone.append(if flow.is_copied { frame.bytes } else { &[] });
            let place = Place { line: frame.line, text };
            match record {
                Ok(record) => zone.add(place, &record),
                // What a directive stands for is not seen, so the rest cannot be judged.
                Err(error) if !flow.keeps_going || matches!(error, ZoneError::Directive(_)) => {
                    return Err(input.error(Some(frame.line), error));
                }
                Err(error) => zone.malformed.push((place, Fault::new(error).in_one_line())),
            }
            Ok(())
        })?;
        if zone.records.is_empty() && zone.malformed.is_empty() {
            return Ok(None);
        }
        zone.soa = zone.find_soa(input)?;
        zone.gather_rrsets();
        zone.count_signatures(input)?;
        Ok(Some(zone))
    }

    fn append(&mut self, more: &[u8]) -> Range<usize> {
        self.bytes.extend_from_slice(more);
        self.bytes.len() - more.len()..self.bytes.len()
    }

    fn add(&mut self, place: Place, record: &zone::Record) {
        let (owner, owner_number) = match self.records.last() {
            Some(last) if self.owner(last) == record.owner => {
                (last.owner.clone(), last.owner_number)
            }
            _ => {
                let next = self.owner_numbers.len();
                let number = *self.owner_numbers.entry(record.owner.into()).or_insert(next);
                (self.append(record.owner), number)
            }
        };
        let data = record.data.map(|data| self.append(data));
        self.records.push(Record { place, owner, owner_number, rtype: record.rtype, data });
    }

    fn find_soa(&self, input: &Input) -> Result<usize, InputError> {
        let mut all = self.records.iter().enumerate().filter(|(_, r)| r.rtype == Rtype::SOA);
        let Some((index, first)) = all.next() else {
            return Err(input.error(None, "no SOA record\nhint: --zone takes a whole zone"));
        };
        match all.find(|(_, other)| other.owner_number != first.owner_number) {
            Some((_, other)) => Err(input.error(
                Some(other.place.line),
                "an SOA record of a second zone\nhint: give each zone in a file of its own",
            )),
            None => Ok(index),
        }
    }

    fn gather_rrsets(&mut self) {
        let records = &self.records;
        let set_of = |index: usize| (records[index].owner_number, records[index].rtype);
        let key = |&index: &usize| (set_of(index), self.data(&records[index]));
        let mut members: Vec<_> =
            (0..records.len()).filter(|&index| records[index].rtype != Rtype::RRSIG).collect();
        members.sort_by_key(key);
        members.dedup_by_key(|index| key(index));

        let (mut rrsets, mut start) = (Vec::new(), 0);
        for set in members.chunk_by(|&a, &b| set_of(a) == set_of(b)) {
            let ((owner_number, rtype), members) = (set_of(set[0]), start..start + set.len());
            let first = *set.iter().min().expect("a set is not empty");
            start = members.end;
            rrsets.push(Rrset { owner_number, rtype, first, members, signatures: 0 });
        }
        (self.rrsets, self.members) = (rrsets, members);
    }

    fn count_signatures(&mut self, input: &Input) -> Result<(), InputError> {
        for record in &self.records {
            let Some(Rrsig { covered, .. }) = self.rrsig(record) else { continue };
            let Some(index) = self.position(record.owner_number, covered) else { continue };
            self.rrsets[index].signatures += 1;
            if self.rrsets[index].signatures > MAX_SIGNATURES_OF_AN_RRSET {
                let cause = format!(
                    "{} has more than {MAX_SIGNATURES_OF_AN_RRSET} RRSIGs\nhint: sign the zone afresh",
                    self.label(record, covered)
                );
                return Err(input.error(Some(record.place.line), cause));
            }
        }
        Ok(())
    }

    fn position(&self, owner_number: usize, rtype: Rtype) -> Option<usize> {
        let key = |set: &Rrset| (set.owner_number, set.rtype);
        self.rrsets.binary_search_by_key(&(owner_number, rtype), key).ok()
    }

    pub fn apex(&self) -> &[u8] {
        self.owner(&self.records[self.soa])
    }

    pub fn owner(&self, record: &Record) -> &[u8] {
        &self.bytes[record.owner.clone()]
    }

    pub fn data(&self, record: &Record) -> Option<&[u8]> {
        Some(&self.bytes[record.data.clone()?])
    }

    pub fn text(&self, place: &Place) -> &[u8] {
        &self.bytes[place.text.clone()]
    }

    /// `None` for a record of another type.
    pub fn rrsig(&self, record: &Record) -> Option<Rrsig<'_>> {
        let data = self.data(record).filter(|_| record.rtype == Rtype::RRSIG)?;
        Some(Rrsig::parse(data).expect("the reader has found its signer's name"))
    }

    /// What reports call the RRset of this type at the record's owner.
    pub fn label(&self, record: &Record, rtype: Rtype) -> String {
        format!("{} {rtype}", name::to_text(self.owner(record)))
    }

    pub fn rrset(&self, owner: &[u8], rtype: Rtype) -> Option<&Rrset> {
        Some(&self.rrsets[self.position(*self.owner_numbers.get(owner)?, rtype)?])
    }

    /// The RRset of this type at the record's owner.
    pub fn rrset_beside(&self, record: &Record, rtype: Rtype) -> Option<&Rrset> {
        Some(&self.rrsets[self.position(record.owner_number, rtype)?])
    }

    pub fn members(&self, set: &Rrset) -> impl Iterator<Item = &Record> {
        self.members[set.members.clone()].iter().map(|&index| &self.records[index])
    }
}
