//! One signature to verify, as borrowed bytes.

use super::{HashFunction, Scheme};
use crate::engine::admission::{Claim, Message, Statement};
use crate::engine::scheme::Hint;

/// A signature, with its key and its message. The bytes are borrowed, and may come from anyone.
///
/// ```
/// # use ecbv::{HashFunction, PublicKey, Record, Scheme};
/// # let key = PublicKey::parse(include_bytes!("../../fixtures/keys/P-256.pub.pem"))?;
/// # let message = include_bytes!("../../fixtures/keys/message.txt");
/// # let signature = include_bytes!("../../fixtures/keys/P-256.sig");
/// let record = Record::new(Scheme::P256, key.as_bytes(), message, signature);
///
/// // A hint changes no verdict, whether it is true or false. The hash function does.
/// assert!(ecbv::verify_batch(&[record.with_recovery_id(0), record.with_recovery_id(1)]).is_ok());
/// assert!(ecbv::verify_batch(&[record.with_hash(HashFunction::Sha512)]).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Record<'a> {
    scheme: Scheme,
    key: &'a [u8],
    message: &'a [u8],
    signature: &'a [u8],
    hash: Option<HashFunction>,
    context: &'a [u8],
    recovery_id: Option<u8>,
    point: Option<&'a [u8]>,
}

impl<'a> Record<'a> {
    /// Checks nothing yet. [`Scheme`] gives the forms of the key and the signature, and
    /// [`PublicKey::parse`](crate::PublicKey::parse) reads a key in any other.
    pub fn new(scheme: Scheme, key: &'a [u8], message: &'a [u8], signature: &'a [u8]) -> Self {
        Self {
            scheme,
            key,
            message,
            signature,
            hash: None,
            context: &[],
            recovery_id: None,
            point: None,
        }
    }

    /// A record whose key is to be [recovered](crate::Verifier::recover_each). It is never valid.
    pub fn without_key(scheme: Scheme, message: &'a [u8], signature: &'a [u8]) -> Self {
        Self::new(scheme, &[], message, signature)
    }

    /// Sets ECDSA's hash function, in place of the curve's default. The other schemes each have one
    /// of their own, and ignore this.
    pub fn with_hash(self, hash: HashFunction) -> Self {
        Self { hash: Some(hash), ..self }
    }

    /// Sets the context of Ed25519ph or Ed25519ctx: up to 255 bytes, and by default none.
    ///
    /// No other scheme binds a signature to a context. There, any but the empty one makes the record
    /// invalid.
    pub fn with_context(self, context: &'a [u8]) -> Self {
        Self { context, ..self }
    }

    /// Adds a hint for ECDSA: bit 0 is the SEC 1 y bit of the signer's point R, and
    /// x(R) = r + (`id` >> 1)·n.
    ///
    /// Hints make a batch from many signers about twice as fast. A false one costs time and changes no
    /// verdict, except under [`strict_hints`](crate::VerifierBuilder::strict_hints). The other schemes
    /// need none, and ignore them.
    pub fn with_recovery_id(self, id: u8) -> Self {
        Self { recovery_id: Some(id), ..self }
    }

    /// Adds the [hint](Self::with_recovery_id) in full: the point R, in SEC 1 form.
    pub fn with_r_point(self, point: &'a [u8]) -> Self {
        Self { point: Some(point), ..self }
    }

    /// `content` says whether the record has its message, or a digest in its place.
    pub(super) fn claim(&self, content: fn(&[u8]) -> Message) -> Claim<'a> {
        // The engine copies these three. No valid one is nearly so long, so a cut changes no verdict.
        let cut = |bytes: &'a [u8]| &bytes[..bytes.len().min(1 << 10)];
        let statement = Statement {
            hint: Hint { recid: self.recovery_id.map(u32::from), point: self.point.map(cut) },
            hash: self.hash.map(HashFunction::in_engine),
            context: Some(self.context).filter(|context| !context.is_empty()),
            ..Statement::new(cut(self.signature), content(self.message))
        };
        Claim::under(self.scheme.curve().into(), cut(self.key), statement)
    }
}
