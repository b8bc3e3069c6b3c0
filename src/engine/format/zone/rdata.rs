//! The fields of DNSSEC's records, as views of their data in wire form (RFC 4034, RFC 5155).

use domain::rdata::dnssec::RtypeBitmap;

use super::{Rtype, name};

fn take<const N: usize>(data: &mut &[u8]) -> Option<[u8; N]> {
    data.split_off(..N)?.try_into().ok()
}

/// Takes a length byte, and so many bytes.
fn take_counted<'a>(data: &mut &'a [u8]) -> Option<&'a [u8]> {
    let [len] = take(data)?;
    data.split_off(..usize::from(len))
}

/// Puts in lower case the names that the canonical form has so (RFC 4034, §6.2, and RFC 6840, §5.1).
/// `None` if the data is too short for its type.
pub fn canonicalize(rtype: Rtype, data: &mut [u8]) -> Option<()> {
    let (mut start, names) = match rtype {
        Rtype::NS | Rtype::CNAME | Rtype::DNAME | Rtype::PTR => (0, 1),
        Rtype::MB | Rtype::MD | Rtype::MF | Rtype::MG | Rtype::MR => (0, 1),
        Rtype::SOA | Rtype::MINFO | Rtype::RP => (0, 2),
        Rtype::MX | Rtype::AFSDB | Rtype::RT | Rtype::KX => (2, 1),
        Rtype::PX => (2, 2),
        Rtype::SRV => (6, 1),
        Rtype::RRSIG | Rtype::SIG => (Rrsig::FIXED_LEN, 1),
        Rtype::NAPTR => {
            let mut rest = data.get(4..)?;
            (0..3).try_for_each(|_| take_counted(&mut rest).map(drop))?;
            (data.len() - rest.len(), 1)
        }
        _ => (0, 0),
    };
    for _ in 0..names {
        let end = start + name::split(data.get(start..)?)?.0.len();
        // A label's length is below the code of `A`.
        data[start..end].make_ascii_lowercase();
        start = end;
    }
    Some(())
}

pub struct Rrsig<'a> {
    pub covered: Rtype,
    pub algorithm: u8,
    pub labels: u8,
    pub original_ttl: u32,
    pub expiration: u32,
    pub inception: u32,
    pub key_tag: u16,
    pub signer: &'a [u8],
    /// All of the above, which is signed along with the RRset.
    pub head: &'a [u8],
    pub signature: &'a [u8],
}

impl<'a> Rrsig<'a> {
    const FIXED_LEN: usize = 18;

    pub fn parse(data: &'a [u8]) -> Option<Self> {
        let (mut fixed, rest) = data.split_at_checked(Self::FIXED_LEN)?;
        let (signer, signature) = name::split(rest)?;
        Some(Self {
            covered: Rtype::from_int(u16::from_be_bytes(take(&mut fixed)?)),
            algorithm: u8::from_be_bytes(take(&mut fixed)?),
            labels: u8::from_be_bytes(take(&mut fixed)?),
            original_ttl: u32::from_be_bytes(take(&mut fixed)?),
            expiration: u32::from_be_bytes(take(&mut fixed)?),
            inception: u32::from_be_bytes(take(&mut fixed)?),
            key_tag: u16::from_be_bytes(take(&mut fixed)?),
            signer,
            head: &data[..data.len() - signature.len()],
            signature,
        })
    }
}

pub struct Dnskey<'a> {
    flags: u16,
    protocol: u8,
    pub algorithm: u8,
    pub key: &'a [u8],
    /// RFC 4034, appendix B.
    pub tag: u16,
}

impl<'a> Dnskey<'a> {
    pub fn parse(data: &'a [u8]) -> Option<Self> {
        let (&[high, low, protocol, algorithm], key) = data.split_first_chunk()?;
        let word = |pair: &[u8]| u32::from(pair[0]) << 8 | u32::from(*pair.get(1).unwrap_or(&0));
        let sum: u32 = data.chunks(2).map(word).sum();
        let (flags, tag) = (u16::from_be_bytes([high, low]), (sum + (sum >> 16)) as u16);
        Some(Self { flags, protocol, algorithm, key, tag })
    }

    pub fn is_zone_key(&self) -> bool {
        self.flags & 0x100 != 0 && self.protocol == 3
    }

    /// Such a key signs only the DNSKEY set that revokes it (RFC 5011, §2.1).
    pub fn is_revoked(&self) -> bool {
        self.flags & 0x80 != 0
    }
}

/// The types that an NSEC or NSEC3 record says its name has.
pub type Types<'a> = RtypeBitmap<&'a [u8]>;

pub fn types_of_nsec(data: &[u8]) -> Option<Types<'_>> {
    Types::from_octets(name::split(data)?.1).ok()
}

pub struct Nsec3<'a> {
    pub hash_algorithm: u8,
    pub opts_out: bool,
    pub iterations: u16,
    pub salt: &'a [u8],
    pub next: &'a [u8],
    pub types: Types<'a>,
}

impl<'a> Nsec3<'a> {
    pub fn parse(mut data: &'a [u8]) -> Option<Self> {
        let [hash_algorithm, flags] = take(&mut data)?;
        Some(Self {
            hash_algorithm,
            opts_out: flags & 1 != 0,
            iterations: u16::from_be_bytes(take(&mut data)?),
            salt: take_counted(&mut data)?,
            next: take_counted(&mut data)?,
            types: Types::from_octets(data).ok()?,
        })
    }
}
