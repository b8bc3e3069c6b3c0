//! Which keys a token is tried under, and in what order.
//!
//! A key has one algorithm, which its curve decides. A token is tried only under the keys whose
//! algorithm is the one that it names, and no key that it carries or points to is ever used. Those
//! that its `kid` names go first, so that a good token's cost does not grow with the key set.

use crate::engine::batch::{Verifier, VerifierError};
use crate::engine::collect::MapVec;
use crate::engine::format::keys::{Purpose, Scope, Unsupported};
use crate::engine::format::token::{self, Token};
use crate::engine::other_schemes::OtherScheme;
use crate::engine::parallel;
use crate::engine::scheme::Reason;
use crate::engine::suite::Suite;
use crate::engine::verify::anonymous::{self, Anonymous, CHUNK, Judgement, more_telling};
use crate::engine::verify::{Trust, TrustedKey};

const PURPOSE: Purpose = Purpose::Plain(None);

#[derive(Clone, Copy)]
pub struct TokenKeys<'a> {
    pub trust: &'a Trust,
    /// Whether a token is tried only under the keys that its `kid` names.
    pub require_kid: bool,
}

#[derive(Clone, Copy)]
enum Round {
    Named,
    Others,
}

impl<'a> TokenKeys<'a> {
    pub fn judge(
        self,
        tokens: &[&Token],
        verifier: &mut Verifier,
    ) -> Result<Vec<Judgement<'a>>, VerifierError> {
        // `UntrustedKey` stands for "no key tried yet".
        let mut judgements = vec![Err(Reason::UntrustedKey); tokens.len()];
        for round in [Round::Named, Round::Others] {
            let open = (0..tokens.len()).filter(|&i| judgements[i].is_err());
            for places in chunks(open.map(|i| (i, self.most_keys(tokens[i], round)))) {
                let attempt = |&i: &usize| attempt(tokens[i], &self.keys(tokens[i], round));
                let attempts = parallel::in_pieces(&places, 16, |own| own.map_vec(attempt));
                let judged = anonymous::judge(&attempts.iter().collect::<Vec<_>>(), verifier)?;
                for (i, later) in places.into_iter().zip(judged) {
                    judgements[i] = match (judgements[i], later) {
                        (Err(Reason::UntrustedKey), _) | (_, Ok(_)) => later,
                        (earlier, Err(reason)) => earlier.map_err(|own| more_telling(own, reason)),
                    };
                }
            }
        }
        let conclude = |(judgement, token): (Judgement<'a>, &&Token)| {
            judgement.map_err(|reason| self.final_reason(token, reason))
        };
        Ok(judgements.into_iter().zip(tokens).map(conclude).collect())
    }

    /// The token under all the keys that it may be tried under.
    pub fn under_all(self, token: &Token) -> Anonymous<'a> {
        attempt(token, &[Round::Named, Round::Others].map(|round| self.keys(token, round)).concat())
    }

    /// The curve of the trusted keys that may have signed it.
    fn suite(self, token: &Token) -> Option<Suite> {
        suite_among(token, self.trust.suites())
    }

    fn most_keys(self, token: &Token, round: Round) -> usize {
        match round {
            _ if self.suite(token).is_none() => 0,
            Round::Named => token.kid.as_ref().map_or(0, |kid| self.trust.count_named(kid)),
            Round::Others if self.require_kid => 0,
            Round::Others => self.trust.keys().len(),
        }
    }

    fn keys(self, token: &Token, round: Round) -> Vec<TrustedKey<'a>> {
        let suite = self.suite(token);
        let named = token.kid.as_ref().map(|kid| self.trust.named(kid, PURPOSE));
        let mut named = named.unwrap_or_default();
        named.retain(|key| Some(key.suite) == suite);
        let is_other = |key: &TrustedKey| {
            Some(key.suite) == suite && named.binary_search_by_key(&key.index, |k| k.index).is_err()
        };
        match round {
            Round::Named => named,
            Round::Others if self.require_kid => Vec::new(),
            Round::Others => self.trust.all(PURPOSE).filter(is_other).collect(),
        }
    }

    /// For a token that no key has verified.
    fn final_reason(self, token: &Token, reason: Reason) -> Reason {
        if self.may_be_unsupported(token) {
            Reason::Unsupported
        } else if self.suite(token).or(suite_among(token, self.trust.barred_suites())).is_some() {
            reason
        } else {
            Reason::Algorithm
        }
    }

    /// Whether a trusted key may have signed it with an algorithm that ecbv does not have.
    fn may_be_unsupported(self, token: &Token) -> bool {
        const RSA: Suite = Suite::Other(OtherScheme::Rsa);

        if token.has_extensions || token.algorithm.eq_ignore_ascii_case("none") {
            return false;
        }
        let has_fitting_key = match self.require_kid {
            true => token
                .kid
                .iter()
                .flat_map(|kid| self.trust.unsupported_named(kid))
                .any(|key| fits(token, key)),
            false => self.trust.unsupported().any(|key| fits(token, key)),
        };
        let is_rsa_named = || {
            let mut named = token.kid.iter().flat_map(|kid| self.trust.named(kid, PURPOSE));
            !self.require_kid || named.any(|key| key.suite == RSA)
        };
        has_fitting_key
            || (token.key_kind() == Some("RSA")
                && self.trust.suites().contains(&RSA)
                && is_rsa_named())
    }
}

fn suite_among(token: &Token, suites: &[Suite]) -> Option<Suite> {
    let kind = token.key_kind().filter(|_| !token.has_extensions)?;
    suites.iter().copied().find(|suite| suite.curve().is_some_and(|curve| curve.label() == kind))
}

/// Whether a key of an unsupported kind may go with the token's `alg`.
fn fits(token: &Token, key: &Unsupported) -> bool {
    const KNOWN_KINDS: [&str; 5] = ["RSA", "oct", "Ed448", "X25519", "X448"];

    match (&key.scope, token.key_kind()) {
        (Scope::Algorithm(own), Some("Ed448")) => {
            key.is("Ed448") && matches!(token::key_kind(own), Some("Ed448" | "Ed25519"))
        }
        (Scope::Algorithm(own), kind) => *own == token.algorithm && kind.is_none_or(|k| key.is(k)),
        (_, Some(kind)) => key.is(kind),
        (_, None) => !KNOWN_KINDS.iter().any(|kind| key.is(kind)),
    }
}

fn attempt<'a>(token: &Token, keys: &[TrustedKey<'a>]) -> Anonymous<'a> {
    Anonymous::on_bytes(token.signature.clone(), keys, &token.signed)
}

/// Takes tokens' places with their numbers of keys, and groups those that have any.
fn chunks(counts: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let (mut chunks, mut room) = (Vec::<Vec<_>>::new(), 0usize);
    for (place, keys) in counts.filter(|&(_, keys)| keys > 0) {
        match chunks.last_mut() {
            Some(chunk) if room > 0 => chunk.push(place),
            _ => {
                chunks.push(vec![place]);
                room = CHUNK;
            }
        }
        room = room.saturating_sub(keys);
    }
    chunks
}
