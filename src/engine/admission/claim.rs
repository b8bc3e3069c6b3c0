//! What a source has read. All of it may be a forger's work.

use std::io::{self, Read};
use std::sync::{Arc, Mutex};

use super::Period;
use crate::engine::format::signature::minisign::KeyNumber;
use crate::engine::scheme::{Hash, Hint, Reason};
use crate::engine::suite::Suite;

/// A signature, and what its source says of the signer.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub statement: Statement<'a>,
    pub form: Form<'a>,
    /// The curve or scheme that it names.
    pub suite: Option<Suite>,
    pub key: Option<GivenKey<'a>>,
    pub name: Name<'a>,
}

impl<'a> Claim<'a> {
    /// A claim that says nothing of its signer.
    #[inline]
    pub fn new(form: Form<'a>, statement: Statement<'a>) -> Self {
        Self { statement, form, suite: None, key: None, name: Name::None }
    }

    /// A record that gives its scheme and its key.
    #[inline]
    pub fn under(suite: Suite, key: &'a [u8], statement: Statement<'a>) -> Self {
        let key = Some(GivenKey { bytes: key, suite: None });
        Self { suite: Some(suite), key, ..Self::new(Form::Record, statement) }
    }
}

/// The kinds of signature that the policy tells apart.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    /// A record identifies its signer, unless only one key is trusted.
    Record,
    /// A bare signature may be by any trusted key.
    Bare,
    /// A token may be by any trusted key of the kind that its algorithm needs.
    Token {
        algorithm: &'a str,
        /// A curve's name or a JWK's `kty`, if the algorithm is a known one.
        key_kind: Option<&'static str>,
        /// When it is valid by its own claims, or why they cannot be read.
        period: Result<Period, Reason>,
    },
    /// An OpenSSH signature carries its key, which is of the type `key_type`. A security key has
    /// an `application` too, and may have checked its user.
    Ssh {
        namespace: &'a str,
        key_type: &'a str,
        application: Option<&'a str>,
        has_verified_user: bool,
    },
    /// A signature of minisign or signify carries its key's number.
    Minisign(KeyNumber),
}

/// A key that comes with its signature.
#[derive(Clone, Copy)]
pub struct GivenKey<'a> {
    pub bytes: &'a [u8],
    /// What the key's own format, such as SPKI, says that it is for.
    pub suite: Option<Suite>,
}

/// The name that a claim gives its signer.
#[derive(Clone, Copy)]
pub enum Name<'a> {
    None,
    /// This name binds if a trusted key has it, since the next reader may go by it.
    Offered(&'a str),
    /// The user has asked for a name, so a missing or unknown one is untrusted.
    Required(Option<&'a str>),
}

/// A signature, and all that goes into its digest apart from the key.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub signature: &'a [u8],
    pub message: Message<'a>,
    pub hint: Hint<'a>,
    /// `None` stands for each key's default.
    pub hash: Option<Hash>,
    pub context: Option<&'a [u8]>,
    pub comment: Option<Comment<'a>>,
}

impl<'a> Statement<'a> {
    #[inline]
    pub fn new(signature: &'a [u8], message: Message<'a>) -> Self {
        Self { signature, message, hint: Hint::default(), hash: None, context: None, comment: None }
    }
}

/// A second signature that the same key must have made, as on minisign's trusted comment.
#[derive(Clone, Copy)]
pub struct Comment<'a> {
    pub signature: &'a [u8],
    pub signed: &'a [u8],
}

#[derive(Clone, Copy)]
pub enum Message<'a> {
    Bytes(&'a [u8]),
    /// The message's digest, in its place.
    Digest(&'a [u8]),
    Stream(&'a Stream),
}

impl<'a> Message<'a> {
    /// Whether the message can be read once more after it has been hashed.
    pub fn is_repeatable(self) -> bool {
        match self {
            Self::Bytes(_) => true,
            Self::Digest(_) => false,
            Self::Stream(stream) => stream.is_repeatable,
        }
    }

    /// The message from its start, if it is repeatable and can be opened.
    pub fn reopen(self) -> Option<Box<dyn Read + 'a>> {
        match self {
            Self::Bytes(bytes) => Some(Box::new(bytes)),
            Self::Stream(stream) if stream.is_repeatable => (stream.open)().ok(),
            Self::Stream(_) | Self::Digest(_) => None,
        }
    }
}

/// A message of any length, such as a file. It is opened only if there is a key to try.
#[derive(Clone)]
pub struct Stream {
    pub open: Arc<dyn Fn() -> io::Result<Box<dyn Read>> + Send + Sync>,
    /// A stream that is not repeatable, such as a pipe, is opened once at most.
    pub is_repeatable: bool,
}

impl Stream {
    /// A stream that is already open, and cannot be repeated.
    pub fn once(reader: impl Read + Send + 'static) -> Self {
        let reader = Mutex::new(Some(reader));
        let open = move || match reader.lock().ok().and_then(|mut reader| reader.take()) {
            Some(reader) => Ok(Box::new(reader) as _),
            None => Err(io::Error::other("it can be read only once")),
        };
        Self { open: Arc::new(open), is_repeatable: false }
    }
}

/// A copy of a [`Statement`] that outlives its source's buffers.
pub(super) struct OwnedStatement {
    signature: Vec<u8>,
    message: OwnedMessage,
    recid: Option<u32>,
    point: Option<Vec<u8>>,
    hash: Option<Hash>,
    context: Option<Vec<u8>>,
    comment: Option<[Vec<u8>; 2]>,
}

enum OwnedMessage {
    Bytes(Vec<u8>),
    Digest(Vec<u8>),
    Stream(Stream),
}

impl OwnedStatement {
    pub fn new(statement: &Statement) -> Self {
        let Statement { signature, message, hint, hash, context, comment } = *statement;
        Self {
            signature: signature.into(),
            message: match message {
                Message::Bytes(bytes) => OwnedMessage::Bytes(bytes.into()),
                Message::Digest(digest) => OwnedMessage::Digest(digest.into()),
                Message::Stream(stream) => OwnedMessage::Stream(stream.clone()),
            },
            recid: hint.recid,
            point: hint.point.map(Vec::from),
            hash,
            context: context.map(Vec::from),
            comment: comment.map(|comment| [comment.signature.into(), comment.signed.into()]),
        }
    }

    pub fn get(&self) -> Statement<'_> {
        Statement {
            signature: &self.signature,
            message: match &self.message {
                OwnedMessage::Bytes(bytes) => Message::Bytes(bytes),
                OwnedMessage::Digest(digest) => Message::Digest(digest),
                OwnedMessage::Stream(stream) => Message::Stream(stream),
            },
            hint: Hint { recid: self.recid, point: self.point.as_deref() },
            hash: self.hash,
            context: self.context.as_deref(),
            comment: self.comment.as_ref().map(|[signature, signed]| Comment { signature, signed }),
        }
    }
}
