//! Whether a key's file lets it verify a given kind of signature, at a given time.

use super::{Period, When};
use crate::engine::format::keys::Scope;
use crate::engine::format::signature::minisign::KeyNumber;
use crate::engine::scheme::{Hash, Reason, Verdict};
use crate::engine::suite::Suite;

/// The kind of signature that a key is wanted for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// A signature on the message itself, with this hash or else the key's default.
    Plain(Option<Hash>),
    /// An OpenSSH signature in this namespace, and with an `application` if a security key made it.
    Ssh { namespace: &'a str, application: Option<&'a str>, has_verified_user: bool },
    /// A signature of minisign, or without a trusted comment one of signify.
    Minisign { number: KeyNumber, has_comment: bool },
}

/// `None` if the key is no candidate for such a signature. Otherwise the verdict that a true signature
/// in `suite` gets: a key that has expired is still tried, so that the report can say so.
pub fn verdict(scope: &Scope, suite: Suite, purpose: Purpose, when: When) -> Option<Verdict> {
    let (namespace, application) = match purpose {
        Purpose::Ssh { namespace, application, .. } => (Some(namespace), application),
        Purpose::Plain(_) | Purpose::Minisign { .. } => (None, None),
    };
    let is_candidate = match (scope, purpose) {
        // A security key also signs logins, and what another key signs must not pass for its work.
        _ if scope.is_empty(suite) || scope.application() != application => false,
        (
            Scope::Ssh(limits),
            Purpose::Ssh { application: Some(_), has_verified_user: false, .. },
        ) if limits.needs_verified_user => false,
        (Scope::Ssh(limits), _) => {
            return Some(match limits.allows_namespace(namespace) {
                true => {
                    when.allows(Period { first: limits.valid_after, last: limits.valid_before })
                }
                false => Err(Reason::Namespace),
            });
        }
        (Scope::Algorithm(_), Purpose::Plain(Some(hash))) => {
            hash == suite.default_hash() || !suite.takes_any_hash()
        }
        (
            Scope::Numbered { number: listed, needs_comment },
            Purpose::Minisign { number, has_comment },
        ) => *listed == number && (has_comment || !needs_comment),
        (Scope::Numbered { needs_comment, .. }, _) => !needs_comment,
        (Scope::Any | Scope::Algorithm(_), _) => true,
        (Scope::OtherUse | Scope::OtherOperations, _) => false,
    };
    is_candidate.then_some(Ok(()))
}
