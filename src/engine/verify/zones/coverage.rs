//! Finds the RRsets that should have an RRSIG and have none (RFC 4035, §2.2).
//!
//! A delegation's NS records and its glue are never signed. So the delegation itself needs proof, or
//! a forger could hide any name behind one. A record counts as proof if it has an RRSIG: should that
//! be invalid, the zone fails anyway.

use super::nsec3::Chains;
use super::zone::{Record, Rrset, Zone};
use crate::engine::format::zone::{Rtype, name, rdata};
use crate::engine::verify::{Input, InputError};

/// An RRset that nothing vouches for.
pub struct Unsigned<'z> {
    /// Its first record.
    pub record: &'z Record,
    pub explanation: Option<&'static str>,
}

const OUTSIDE: &str = "its name is outside the zone";
const UNPROVEN: &str = "no signed DS, NSEC or NSEC3 record shows that this name is delegated";

/// Where a name stands in the zone.
enum Standing {
    Authoritative,
    Delegation,
    /// Under a delegation or a DNAME, where the zone's own answers end.
    Hidden,
    Outside,
}

pub fn unsigned<'z>(zone: &'z Zone, input: &Input) -> Result<Vec<Unsigned<'z>>, InputError> {
    let chains = Chains::new(zone, input)?;
    let check = |set: &Rrset| {
        let record = &zone.records[set.first];
        let explanation = match (standing(zone, record), set.rtype) {
            (Standing::Authoritative, _) | (Standing::Delegation, Rtype::DS | Rtype::NSEC) => None,
            (Standing::Delegation, Rtype::NS) if !is_proven(zone, record, &chains) => {
                Some(UNPROVEN)
            }
            (Standing::Delegation | Standing::Hidden, _) => return None,
            (Standing::Outside, _) => Some(OUTSIDE),
        };
        Some(Unsigned { record, explanation })
    };
    let unsigned = zone.rrsets.iter().filter(|set| !set.is_signed()).filter_map(check).collect();
    chains.check_work(input).map(|()| unsigned)
}

fn standing(zone: &Zone, record: &Record) -> Standing {
    let (owner, apex) = (zone.owner(record), zone.apex());
    let Some(depth) = name::lineage(owner).position(|name| name == apex) else {
        return Standing::Outside;
    };
    let has = |name, rtype| zone.rrset(name, rtype).is_some();
    let hides = |name| (name != apex && has(name, Rtype::NS)) || has(name, Rtype::DNAME);
    // An NSEC3 record's owner is a hash, and no name that a DNAME at the apex could hide.
    if depth == 1 && record.rtype == Rtype::NSEC3 {
        Standing::Authoritative
    } else if name::lineage(owner).skip(1).take(depth).any(hides) {
        Standing::Hidden
    } else if depth > 0 && zone.rrset_beside(record, Rtype::NS).is_some() {
        Standing::Delegation
    } else {
        Standing::Authoritative
    }
}

fn is_proven(zone: &Zone, delegation: &Record, chains: &Chains) -> bool {
    let signed = |rtype| zone.rrset_beside(delegation, rtype).filter(|set| set.is_signed());
    let lists_ns = |nsec: &Record| {
        zone.data(nsec).and_then(rdata::types_of_nsec).is_some_and(|t| t.contains(Rtype::NS))
    };
    signed(Rtype::DS).is_some()
        || signed(Rtype::NSEC).is_some_and(|set| zone.members(set).any(lists_ns))
        || chains.allow_delegation(zone.owner(delegation))
}
