//! What a key's file says that the key is for.

use std::sync::Arc;

use super::ssh_limits::SshLimits;
use crate::engine::format::signature::minisign::KeyNumber;
use crate::engine::format::token;
use crate::engine::suite::Suite;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub enum Scope {
    #[default]
    Any,
    /// A JWK's `use` is not `sig`.
    OtherUse,
    /// A JWK's `key_ops` leaves out verifying.
    OtherOperations,
    /// A JWK's `alg`.
    Algorithm(String),
    /// What a line of `allowed_signers` or `authorized_keys` holds its key to.
    Ssh(Arc<SshLimits>),
    /// A key of minisign or signify. One that is known to be minisign's never signs without a
    /// trusted comment, so any such signature has been stripped of it.
    Numbered { number: KeyNumber, needs_comment: bool },
}

impl Scope {
    /// What the key was enrolled for, if it is an OpenSSH security key.
    pub fn application(&self) -> Option<&str> {
        if let Self::Ssh(limits) = self { limits.application.as_deref() } else { None }
    }

    /// Whether a key of this kind is left with nothing that it may verify.
    pub fn is_empty(&self, suite: Suite) -> bool {
        match self {
            Self::OtherUse | Self::OtherOperations => true,
            Self::Algorithm(name) => token::key_kind(name) != Some(suite.name()),
            Self::Any | Self::Ssh(_) | Self::Numbered { .. } => false,
        }
    }
}
