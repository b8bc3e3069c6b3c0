//! The one way in: from what a source claims to a verdict. This layer knows policy and no format.
//!
//! ```text
//! source     bytes       ->  a Claim: a message, a signature, and what it says of its signer
//! Policy     claim       ->  the candidate keys, or a reason: trust, names, limits, hash and context
//! Tries      candidates  ->  a signature and a digest under each key, in columns that are used again
//! judge      tries       ->  the verifier's verdicts, folded back to one for each record
//! ```
//!
//! Batches, tokens, events, detached signatures, zones and the library are all sources.

mod claim;
mod interner;
mod judge;
mod limits;
mod policy;
mod search;
mod shortlist;
mod signers;
mod tries;
mod trust;
mod unsupported;
mod when;

pub use claim::{Claim, Comment, Form, GivenKey, Message, Name, Statement, Stream};
pub use judge::{judge, judge_by};
pub use limits::Purpose;
pub use policy::{Policy, Replay, Unfit};
pub use search::Judge;
pub use signers::{Signer, recover_signers};
pub use tries::{Candidate, Span, Tries};
pub use trust::{Among, Selection, Trust};
pub use when::{Period, When};

/// How many tries are verified together. It bounds the memory of a run.
pub const CHUNK: usize = 32_768;

/// Whether a run with so many records may succeed. No records are more often a broken pipeline than a
/// clean result.
pub fn has_enough_records(total: u64, allow_empty: bool) -> bool {
    total > 0 || allow_empty
}
