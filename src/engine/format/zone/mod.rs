//! DNS zone files (RFC 1035, §5), and the records of DNSSEC (RFC 4034).

#[cfg(feature = "zone")]
pub mod name;
#[cfg(feature = "zone")]
pub mod rdata;
#[cfg(feature = "zone")]
mod reader;
mod syntax;

#[cfg(feature = "zone")]
pub use domain::base::Rtype;
#[cfg(feature = "zone")]
pub use reader::{Record, RecordReader, ZoneError};
pub use syntax::{Entries, Entry};

use crate::engine::curve::CurveId;
use crate::engine::features::LeftOut;

/// The curve of a DNSSEC algorithm (RFC 6605, RFC 8080), whose default hash is the algorithm's.
pub fn curve_of(algorithm: u8) -> Result<Option<CurveId>, LeftOut> {
    let name = match algorithm {
        13 => "P-256",
        14 => "P-384",
        15 => "Ed25519",
        _ => return Ok(None),
    };
    CurveId::known(name).map(Some)
}

/// A DNSKEY's key in its usual encoding. DNSSEC leaves out the first byte of an ECDSA point.
pub fn point(curve: CurveId, key: &[u8]) -> Vec<u8> {
    if curve.is_edwards() { key.into() } else { [&[4], key].concat() }
}
