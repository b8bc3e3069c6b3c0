//! What a key's file says that the key is for.

use std::sync::Arc;
use std::time::SystemTime;

use super::ssh_limits::SshLimits;
use crate::engine::curve::CurveId;
use crate::engine::format::signature::minisign::KeyNumber;
use crate::engine::format::token;
use crate::engine::scheme::{Hash, Reason, Verdict};
use crate::engine::suite::Suite;

/// The kind of signature that a key is wanted for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// One on the message itself, with this hash or else the key's default: a record's, a token's,
    /// or a bare detached one.
    Plain(Option<Hash>),
    /// The same in a scheme that borrows the keys of its curve.
    Variant(CurveId),
    Ssh {
        namespace: &'a str,
        now: SystemTime,
    },
    /// minisign's, or without a trusted comment signify's.
    Minisign {
        number: KeyNumber,
        has_comment: bool,
    },
}

impl Purpose<'_> {
    /// For a signature on the message itself, in this scheme if one is named.
    pub fn plain(suite: Option<Suite>, hash: Option<Hash>) -> Self {
        suite.and_then(Suite::as_variant).map_or(Self::Plain(hash), Self::Variant)
    }
}

#[derive(Clone, Default)]
pub enum Scope {
    #[default]
    Any,
    /// A JWK's `use` is not `sig`.
    OtherUse,
    /// A JWK's `key_ops` leaves out verifying.
    OtherOperations,
    /// A JWK's `alg`.
    Algorithm(String),
    /// The options of a line of `allowed_signers`. They speak of OpenSSH's signatures alone.
    Ssh(Arc<SshLimits>),
    /// A key of minisign or signify. One that is known to be minisign's never signs without a
    /// trusted comment, so any such signature has been stripped of it.
    Numbered { number: KeyNumber, needs_comment: bool },
}

impl Scope {
    /// Whether a key of this kind is left with nothing that it may verify.
    pub fn is_empty(&self, suite: Suite) -> bool {
        match self {
            Self::OtherUse | Self::OtherOperations => true,
            Self::Algorithm(name) => token::key_kind(name) != Some(suite.name()),
            Self::Any | Self::Ssh(_) | Self::Numbered { .. } => false,
        }
    }

    pub fn allows(&self, suite: Suite, purpose: Purpose) -> Verdict {
        let is_allowed = match (self, purpose) {
            _ if self.is_empty(suite) => false,
            (Self::Ssh(limits), Purpose::Ssh { namespace, now }) => {
                return limits.allow(namespace, now);
            }
            (Self::Algorithm(_), Purpose::Plain(Some(hash))) => {
                hash == suite.default_hash() || !suite.takes_any_hash()
            }
            (
                Self::Numbered { number: own, needs_comment },
                Purpose::Minisign { number, has_comment },
            ) => *own == number && (has_comment || !needs_comment),
            (Self::Numbered { needs_comment, .. }, _) => !needs_comment,
            _ => true,
        };
        if is_allowed { Ok(()) } else { Err(Reason::UntrustedKey) }
    }
}
