//! The inputs that both the command and the library refuse, because a "valid" would mislead.
//!
//! Settings that could accept an invalid record are refused in `batch/settings`.

use super::scheme::Hash;
use super::suite::Suite;

/// No records are more often a broken pipeline than a clean result.
pub struct Empty;

/// Anyone can forge a signature on a digest of their own making, under any key.
pub struct UntrustedDigest;

/// Why some bytes cannot stand in for a message.
pub enum BadDigest {
    /// The scheme hashes the message together with R and the key.
    WholeMessages,
    Length,
}

pub fn some_records(total: u64, allow_empty: bool) -> Result<(), Empty> {
    if total == 0 && !allow_empty { Err(Empty) } else { Ok(()) }
}

/// Whether digests may stand in for messages at all.
pub fn takes_digests(has_trusted_keys: bool, allow_digest: bool) -> Result<(), UntrustedDigest> {
    if has_trusted_keys && !allow_digest { Err(UntrustedDigest) } else { Ok(()) }
}

pub fn check_digest(suite: Suite, hash: Hash, digest: &[u8]) -> Result<(), BadDigest> {
    if !suite.signs_digest() {
        return Err(BadDigest::WholeMessages);
    }
    if digest.len() == hash.bytes() { Ok(()) } else { Err(BadDigest::Length) }
}
