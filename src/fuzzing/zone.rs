//! The reader of zone files.

use std::convert::Infallible;

use super::check_message;
use crate::engine::format::blocks::{Block, Blocks, Frame, Stream};
use crate::engine::format::zone::rdata::{Dnskey, Ds, Nsec, Nsec3, Nsec3param, Rrsig, Soa, Zonemd};
use crate::engine::format::zone::{
    Entries, Item, Piece, Reader, Record, Rtype, ZoneText, bitmap, name,
};

/// A file means the same however it is cut into pieces. Each of its records has the fields of its
/// type, and comes back unchanged from the form of RFC 3597.
pub fn zone(file: &[u8]) {
    let items = read(file, usize::MAX);
    assert_eq!(read(file, 1), items);
    for record in items.into_iter().flatten() {
        assert_eq!(read(record.as_bytes(), 1), [Ok(record)]);
    }
}

/// Each record in the form of RFC 3597, and for any other entry what it says.
fn read(file: &[u8], piece: usize) -> Vec<Result<String, String>> {
    let mut blocks = Blocks::new(Stream::file(ZoneText::new(file)), Box::new(Entries));
    let blocks: Vec<_> =
        std::iter::from_fn(|| blocks.wait().map_err(check_message).ok()?).collect();
    let (frames, mut items) = (Vec::from_iter(blocks.iter().flat_map(Block::frames)), Vec::new());
    let mut take = |_: &Frame, item: Item| {
        items.push(match item {
            Item::Record(record) => Ok(generic_form(&record)),
            Item::Include(path, _) => Err(path.escape_ascii().to_string()),
            Item::Nothing => Err(String::new()),
            Item::Malformed(error) | Item::Fatal(error) => {
                check_message(&error);
                Err(error.to_string())
            }
        });
        Ok::<_, Infallible>(())
    };
    let (mut reader, mut origin) = (Reader::new(None), None);
    for frames in frames.chunks(piece) {
        let parsed = Piece::parse(frames, origin.clone());
        Piece::skim(frames.iter().copied(), &mut origin);
        let Ok(()) = reader.read(parsed, frames.iter().copied(), &mut take);
    }
    assert_eq!(items.len(), frames.len());
    items
}

fn generic_form(&Record { owner, ttl, rtype, data }: &Record) -> String {
    assert_eq!(name::split(owner), Some((owner, &[][..])));
    // A view panics if a field is missing.
    match rtype {
        Rtype::SOA => _ = Soa::of(data),
        Rtype::RRSIG => _ = Rrsig::of(data),
        Rtype::DNSKEY => _ = Dnskey::of(data).rsa_numbers(),
        Rtype::DS => _ = Ds::of(data),
        Rtype::NSEC => _ = bitmap::types(Nsec::of(data).bitmap),
        Rtype::NSEC3 => _ = bitmap::types(Nsec3::of(data).bitmap),
        Rtype::NSEC3PARAM => _ = Nsec3param::of(data),
        Rtype::ZONEMD => _ = Zonemd::of(data),
        _ => {}
    }
    let (owner, ttl) = (name::to_text(owner), ttl.map(|ttl| ttl.to_string()).unwrap_or_default());
    format!("{owner} {ttl} {rtype} \\# {} {}", data.len(), const_hex::encode(data))
}
