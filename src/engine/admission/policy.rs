//! Takes each claim to the keys that it is tried under, or to a reason.

use super::tries::Kept;
use super::{
    Among, Candidate, Claim, Form, GivenKey, Message, Name, Purpose, Selection, Statement, Tries,
    Trust, When, unsupported,
};
use crate::engine::choice::Choice;
use crate::engine::format::names::NameError;
use crate::engine::scheme::{Context, Hash, Reason, Scheme};
use crate::engine::suite::Suite;

/// What the user says about every record.
#[derive(Default)]
pub struct Policy {
    /// The curve or scheme of the claims that name none.
    pub suite: Option<Suite>,
    /// The hash of every claim that can choose one.
    pub hash: Option<Hash>,
    /// The context of every claim. A scheme that has none is then invalid.
    pub context: Option<Vec<u8>>,
    /// With `None`, any key will do.
    pub trust: Option<Trust>,
    /// Whether a digest may stand for a message even under trusted keys, or in a scheme with addresses.
    pub allow_digest: bool,
    /// What OpenSSH signatures must have been made for.
    pub namespace: Option<String>,
    pub when: When,
    /// Whether each statement is kept, so that an invalid one can be [replayed](Self::replay).
    pub keeps_statements: bool,
    /// Whether the claims' keys are to be [found](super::recover_signers), so that none is needed.
    pub recovers_keys: bool,
}

/// Why a claim cannot be judged under the policy.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Unfit {
    #[error("no `curve`\nhint: add the field, or give --curve or --key")]
    NoCurve,
    #[error("no `pub`\nhint: add the field, or give a single --key")]
    NoKey,
    #[error(
        "more than {} trusted keys have this `kid`\n\
         hint: give each signer a name of its own, or add `pub` to the records",
        Policy::MAX_KEYS_OF_A_NAME
    )]
    CommonName,
    #[error("{}", NameError::HashIn(*.0, *.1))]
    Hash(Suite, Hash),
    #[error("{0} signs whole messages, never a `digest`\nhint: use `msg`, `text` or `file`")]
    WholeMessages(Suite),
    #[error(
        "`digest` has {len} bytes, but a {} digest has {}\nhint: name the hash that made it in `hash`",
        hash.name(), hash.bytes()
    )]
    DigestLength { len: usize, hash: Hash },
    #[error(
        "a `digest` record proves nothing about a trusted signer, since anyone can forge a \
         signature on a digest of their own making\n\
         hint: pass --allow-digest if you computed the digests yourself"
    )]
    UntrustedDigest,
    #[error(
        "a `digest` record proves nothing about an address, since anyone can forge a signature on a \
         digest of their own making\n\
         hint: pass --allow-digest if you computed the digests yourself"
    )]
    DigestUnderAddress,
}

/// Why a claim gets no try.
enum Refusal {
    Invalid(Reason),
    Unfit(Unfit),
}

impl From<Reason> for Refusal {
    fn from(reason: Reason) -> Self {
        Self::Invalid(reason)
    }
}

impl From<Unfit> for Refusal {
    fn from(unfit: Unfit) -> Self {
        Self::Unfit(unfit)
    }
}

impl Policy {
    /// The most keys that a record is tried under, as during a rotation.
    pub const MAX_KEYS_OF_A_NAME: usize = 16;

    pub fn takes_digests(&self) -> bool {
        self.trust.is_none() || self.allow_digest
    }

    /// The name of the trusted key in a [verdict](Tries::verdict).
    #[inline]
    pub fn name_of(&self, signer: Option<u32>) -> Option<&str> {
        Some(self.trust.as_ref()?.name_of(signer?))
    }

    /// The curve or scheme of the claim, as far as the claim and the flags say.
    #[inline]
    pub fn suite_of(&self, claim: &Claim) -> Option<Suite> {
        Suite::settle(claim.suite.or(claim.key.and_then(|key| key.suite)), self.suite)
    }

    /// The curve or scheme of a record that names this one, or else the one that its key is trusted in.
    pub fn likely_suite(&self, stated: Option<Suite>, key: Option<GivenKey>) -> Option<Suite> {
        let key = key.map_or(&[][..], |key| key.bytes);
        Suite::settle(stated, self.suite).or_else(|| self.trust.as_ref()?.suite_for(key))
    }

    /// Whether the claim is valid only under a key that has this name.
    pub fn binds(&self, name: Name) -> bool {
        match (name, &self.trust) {
            (Name::None, _) | (_, None) => false,
            (Name::Offered(name), Some(trust)) => trust.name_number(name).is_some(),
            (Name::Required(_), Some(_)) => true,
        }
    }

    /// Whether a record under this key is untrusted, whatever else it says. A source may ask first,
    /// and save itself the work on the message.
    pub fn is_stranger(&self, suite: Suite, key: &[u8]) -> bool {
        let (among, suite, purpose) = (Among::All, Some(suite), Purpose::Plain(None));
        let selection = Selection { among, suite, purpose, when: When::Any };
        self.trust.as_ref().is_some_and(|trust| trust.find(key, &selection).is_none())
    }

    /// Fills in what the claim leaves to the flags, and adds one record to `tries`. If the claim is
    /// unfit, that record is malformed.
    pub fn admit<'p: 'c, 'c>(
        &'p self,
        claim: &mut Claim<'c>,
        tries: &mut Tries<'p>,
    ) -> Result<(), Unfit> {
        claim.statement.hash = claim.statement.hash.or(self.hash);
        claim.statement.context = claim.statement.context.or(self.context.as_deref());
        let admitted = match &self.trust {
            _ if matches!(claim.statement.message, Message::Digest(_)) && !self.takes_digests() => {
                Err(Unfit::UntrustedDigest.into())
            }
            Some(trust) => self.admit_trusted(trust, claim, tries),
            None => self.admit_any(claim, tries),
        };
        match admitted {
            Ok(()) => return Ok(()),
            Err(Refusal::Invalid(reason)) => tries.refuse(reason),
            Err(Refusal::Unfit(unfit)) => {
                tries.refuse(Reason::Malformed);
                return Err(unfit);
            }
        }
        Ok(())
    }

    /// Without trusted keys, a claim is tried under the key that it gives.
    fn admit_any<'p>(&'p self, claim: &Claim, tries: &mut Tries<'p>) -> Result<(), Refusal> {
        let unknown = self.recovers_keys.then_some(GivenKey { bytes: &[], suite: None });
        let key = unknown.or(claim.key).ok_or(Unfit::NoKey)?;
        let suite = self.suite_of(claim).ok_or(Unfit::NoCurve)?;
        if self.recovers_keys && !suite.has_recovery() {
            return Err(Reason::Algorithm.into());
        }
        let bytes = encoding_in(suite, key).ok_or(Reason::Key)?;
        self.check(suite, &claim.statement)?;
        tries.add_under_given_key(&claim.statement, suite, bytes);
        self.keep(&claim.statement, tries);
        Ok(())
    }

    fn admit_trusted<'p>(
        &'p self,
        trust: &'p Trust,
        claim: &mut Claim,
        tries: &mut Tries<'p>,
    ) -> Result<(), Refusal> {
        if let (Form::Bare, Message::Digest(digest)) = (claim.form, claim.statement.message) {
            claim.statement.hash = claim.statement.hash.or(hash_of_digest(trust, digest));
        }
        let selection = self.selection(trust, claim)?;
        let added = match claim.key {
            Some(key) => self.add_given_key(trust, claim, key, selection, tries),
            None => self.add_selected_keys(trust, claim, selection, tries),
        };
        match added {
            Ok(()) => {}
            Err(Refusal::Invalid(reason)) => tries.refuse(reason),
            Err(unfit) => return Err(unfit),
        }
        if unsupported::may_have_signed(trust, claim, &selection) {
            tries.never_call_last_invalid();
        }
        if let Form::Token { period, .. } = claim.form
            && !matches!(self.when, When::Any)
            && let Err(reason) = period.and_then(|period| self.when.allows(period))
        {
            tries.limit_last(reason);
        }
        Ok(())
    }

    /// The trusted keys that the claim's name, scheme and form leave.
    fn selection<'p>(&'p self, trust: &'p Trust, claim: &Claim) -> Result<Selection<'p>, Reason> {
        let among = match claim.name {
            Name::None => Among::All,
            Name::Offered(name) => trust.name_number(name).map_or(Among::All, Among::Name),
            Name::Required(name) => Among::Name(
                name.and_then(|name| trust.name_number(name)).ok_or(Reason::UntrustedKey)?,
            ),
        };
        let (suite, purpose) = (self.suite_of(claim), Purpose::Plain(claim.statement.hash));
        let plain = Selection { among, suite, purpose, when: self.when };
        Ok(match claim.form {
            Form::Record | Form::Bare => plain,
            Form::Token { key_kind, .. } => {
                let is_of_kind =
                    |suite: &Suite| suite.curve().is_some() && Some(suite.name()) == key_kind;
                let suite = trust.suites().chain(trust.barred_suites()).find(is_of_kind);
                Selection { suite, ..plain }
            }
            Form::Ssh { namespace, application, has_verified_user, .. } => {
                let required = self.namespace.as_deref().filter(|required| *required == namespace);
                let namespace = required.ok_or(Reason::Namespace)?;
                let trusted = |claimed| trust.application(claimed).ok_or(Reason::UntrustedKey);
                let application = application.map(trusted).transpose()?;
                let purpose = Purpose::Ssh { namespace, application, has_verified_user };
                Selection { purpose, ..plain }
            }
            Form::Minisign(number) => {
                // The key may be trusted in another format, which has no number.
                let among = if trust.has_number(number) { Among::Number(number) } else { among };
                let suite = trust.suites().find(|suite| suite.scheme() == Some(Scheme::Eddsa));
                let has_comment = claim.statement.comment.is_some();
                let purpose = Purpose::Minisign { number, has_comment };
                Selection {
                    among,
                    suite: Some(suite.ok_or(Reason::UntrustedKey)?),
                    purpose,
                    ..plain
                }
            }
        })
    }

    /// A key that comes with its signature must be among the selected ones.
    fn add_given_key<'p>(
        &'p self,
        trust: &'p Trust,
        claim: &Claim,
        key: GivenKey,
        selection: Selection<'p>,
        tries: &mut Tries<'p>,
    ) -> Result<(), Refusal> {
        let suite = selection.suite.or_else(|| trust.suite_for(key.bytes));
        let bytes = suite.and_then(|suite| encoding_in(suite, key)).ok_or(Reason::UntrustedKey)?;
        let found = trust.find(bytes, &Selection { suite, ..selection });
        let candidate = found.ok_or(Reason::UntrustedKey)?;
        self.check(candidate.suite, &claim.statement)?;
        tries.add(&claim.statement, &[candidate]);
        self.keep(&claim.statement, tries);
        Ok(())
    }

    /// A few named keys are tried at once. Others are left to a [search](super::Judge).
    fn add_selected_keys<'p>(
        &'p self,
        trust: &'p Trust,
        claim: &Claim,
        selection: Selection<'p>,
        tries: &mut Tries<'p>,
    ) -> Result<(), Refusal> {
        let is_named = !matches!(selection.among, Among::All);
        match claim.form {
            Form::Record if !is_named && trust.key_count() != 1 => return Err(Unfit::NoKey.into()),
            Form::Token { .. } if selection.suite.is_none() => return Err(Reason::Algorithm.into()),
            Form::Ssh { .. } => return Err(Reason::UntrustedKey.into()),
            Form::Record | Form::Bare | Form::Token { .. } | Form::Minisign(_) => {}
        }
        let statement = &claim.statement;
        let mut candidates = self.candidates(&selection, statement);
        let Some(first) = candidates.next() else {
            let refused = trust.select(&selection).next().ok_or(Reason::UntrustedKey)?;
            return self.check(refused.suite, statement).and(Err(Reason::UntrustedKey.into()));
        };
        let Some(second) = candidates.next() else {
            tries.add(statement, &[first]);
            self.keep(statement, tries);
            return Ok(());
        };
        let is_read_once =
            matches!(statement.message, Message::Stream(stream) if !stream.is_repeatable);
        let most = if is_named { Self::MAX_KEYS_OF_A_NAME } else { 1 };
        let candidates = [first, second].into_iter().chain(candidates);
        let listed: Vec<_> =
            candidates.take(if is_read_once { usize::MAX } else { most + 1 }).collect();
        if listed.len() <= most || is_read_once {
            tries.add(statement, &listed);
            self.keep(statement, tries);
        } else if let Form::Record = claim.form {
            return Err(Unfit::CommonName.into());
        } else {
            tries.add_search(statement, selection);
        }
        Ok(())
    }

    /// The selected keys under which the statement can be tried.
    pub(super) fn candidates<'p>(
        &'p self,
        selection: &Selection,
        statement: &Statement,
    ) -> impl Iterator<Item = Candidate<'p>> {
        let selected = self.trust.iter().flat_map(|trust| trust.select(selection));
        selected.filter(|candidate| self.allows(candidate.suite, statement))
    }

    pub(super) fn allows(&self, suite: Suite, statement: &Statement) -> bool {
        self.check(suite, statement).is_ok()
    }

    /// Whether the statement's hash, context and digest suit a key of this kind.
    #[inline]
    fn check(&self, suite: Suite, statement: &Statement) -> Result<(), Refusal> {
        if let Some(hash) = statement.hash {
            if suite.takes_any_hash() && self.hash.is_some_and(|required| required != hash) {
                return Err(Reason::Hash.into());
            } else if !suite.has_hash(hash) {
                return Err(Unfit::Hash(suite, hash).into());
            }
        }
        if let Some(context) = statement.context {
            let is_required = self.context.as_ref().is_none_or(|required| required == context);
            if !suite.has_context() || !is_required || context.len() > Context::MAX_LEN {
                return Err(Reason::Context.into());
            }
        }
        if let Message::Digest(digest) = statement.message {
            let chosen = statement.hash.filter(|_| suite.takes_any_hash());
            let (len, hash) = (digest.len(), chosen.unwrap_or(suite.default_hash()));
            if !suite.signs_digest() {
                return Err(Unfit::WholeMessages(suite).into());
            } else if suite.has_addresses() && !self.allow_digest {
                return Err(Unfit::DigestUnderAddress.into());
            } else if len != hash.bytes() {
                return Err(Unfit::DigestLength { len, hash }.into());
            }
        }
        Ok(())
    }

    #[inline]
    fn keep(&self, statement: &Statement, tries: &mut Tries) {
        if self.keeps_statements {
            tries.keep_last(statement);
        }
    }

    /// A record's statement and its tries under every key that may have made it, if it was kept.
    pub fn replay<'a>(
        &'a self,
        tries: &'a Tries,
        record: usize,
        most_keys: usize,
    ) -> Option<Replay<'a>> {
        let Kept { statement, search, .. } = tries.kept(record)?;
        let statement = statement.get();
        let Some(selection) = search else {
            let is_few = tries.records[record].key_count() <= most_keys;
            return Some(if is_few { Replay::Own(statement) } else { Replay::TooManyKeys });
        };
        let candidates = self.candidates(selection, &statement).take(most_keys.saturating_add(1));
        let candidates: Vec<_> = candidates.collect();
        if candidates.len() > most_keys {
            return Some(Replay::TooManyKeys);
        }
        let mut all = Tries::default();
        all.add(&statement, &candidates);
        all.read_streams();
        Some(Replay::Searched(statement, all))
    }
}

/// A statement that has been judged, for a second look.
pub enum Replay<'a> {
    /// The record's own tries are all that there are.
    Own(Statement<'a>),
    /// The tries of a search, as the only record of a block.
    Searched(Statement<'a>, Tries<'a>),
    TooManyKeys,
}

/// The key's bytes in `wanted`, unless its own format says that it is of a kind that does not serve that.
#[inline]
fn encoding_in(wanted: Suite, key: GivenKey<'_>) -> Option<&[u8]> {
    let Some(suite) = key.suite else { return Some(key.bytes) };
    Some(&key.bytes[suite.key_part(wanted, key.bytes.len())?])
}

/// For a digest that names no hash: the trusted keys' default hash that has its length, or else one
/// that the error can name.
fn hash_of_digest(trust: &Trust, digest: &[u8]) -> Option<Hash> {
    let hashes = || trust.suites().filter(|suite| suite.signs_digest()).map(Suite::default_hash);
    hashes().find(|hash| hash.bytes() == digest.len()).or(hashes().next())
}
