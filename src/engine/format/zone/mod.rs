//! DNS zone files (RFC 1035, §5), and the records of DNSSEC (RFC 4034).
//!
//! `syntax` finds entries and their words. `rtype` lists the fields of each type, `fields` takes them
//! from text to wire form, and `reader` makes whole records. Key files need only `syntax`.

pub mod algorithm;
#[cfg(feature = "zone")]
pub mod bitmap;
#[cfg(feature = "zone")]
mod fields;
#[cfg(feature = "zone")]
pub mod name;
#[cfg(feature = "zone")]
pub mod rdata;
#[cfg(feature = "zone")]
mod reader;
#[cfg(feature = "zone")]
mod rtype;
mod syntax;
#[cfg(feature = "zone")]
mod text;
#[cfg(feature = "zone")]
mod word;

#[cfg(feature = "zone")]
pub use reader::{Item, Origin, Piece, Reader, Record};
#[cfg(feature = "zone")]
pub use rtype::Rtype;
pub use syntax::{Entries, Entry};
#[cfg(feature = "zone")]
pub use text::ZoneText;
