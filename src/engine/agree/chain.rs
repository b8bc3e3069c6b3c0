//! Certificates: records whose message is a public key. In a chain, the CA signs the first one's
//! key, that key signs the next, and the last key is the peer's.

use super::Refusal;
use crate::engine::curve::CurveId;
use crate::engine::format::blocks::{Blocks, Frame, Stream};
use crate::engine::format::keys::{self, Key};
use crate::engine::format::record::{
    Field, Layout, Reader, Record, RecordError, RecordMessage, Value,
};
use crate::engine::scheme::{Encoded, Hash, Hasher, Hint, PublicKey, Signed};
use crate::engine::suite::Suite;
use crate::engine::verify::{Input, InputError};

/// Of a chain's file.
const MOST_BYTES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
enum ChainError {
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error("more than 1 MiB\nhint: a chain is a few records, each signing one key")]
    TooLong,
    #[error("no records\nhint: make one with `ecbv sign --key CA --hint point < PUB`")]
    Empty,
    #[error(
        "a `digest` certifies no key, since anyone can forge a signature on a digest of their own \
         making\nhint: give the key that was signed in `msg` or `text`"
    )]
    Digest,
    #[error(
        "a certificate comes from the peer, and so may not name a `file` here\n\
         hint: sign the key on stdin, as in `ecbv sign --key CA --hint point < PUB`"
    )]
    File,
    #[error(
        "the certificate is in {0}, but the keys are on {1}\nhint: a whole chain is on one curve"
    )]
    Scheme(Suite, CurveId),
    #[error(
        "the certificate is on {0}, but the keys are on {1}\nhint: a whole chain is on one curve"
    )]
    Curve(CurveId, CurveId),
    #[error(
        "the message is not a valid {0} public key\n\
         hint: a certificate signs a public key file, or a SEC 1 point as bytes or in hex"
    )]
    NoSubject(CurveId),
}

pub struct Certificate {
    pub line: u64,
    /// The signer, if the record names one.
    pub issuer: Option<Vec<u8>>,
    /// The key in the message.
    pub subject: PublicKey,
    pub digest: Vec<u8>,
    pub signature: Encoded,
}

pub struct Chain {
    pub authority: PublicKey,
    /// At least one.
    pub certificates: Vec<Certificate>,
}

/// A certificate, with the key that must have signed it.
pub(super) struct Link<'a> {
    pub certificate: &'a Certificate,
    issuer: Vec<u8>,
}

impl Chain {
    pub fn read(input: &Input, authority: PublicKey) -> Result<Self, InputError> {
        let text = input.read_head(MOST_BYTES + 1)?;
        if text.len() > MOST_BYTES {
            return Err(input.error(None, ChainError::TooLong));
        }
        let (layout, mut certificates) = (Layout::default(), Vec::new());
        let mut blocks = Blocks::new(Stream::file(&text[..]), layout.framing(&input.name()));
        while let Some(block) =
            blocks.wait().map_err(|e| input.line_error(blocks.next_line(), e))?
        {
            let mut reader = Reader::new(&layout.mapping, &block.container);
            for Frame { line, text, .. } in block.frames() {
                let record = reader.read(text).map_err(|error| input.error(Some(line), error))?;
                let certificate = Certificate::new(line, &record, authority.curve);
                certificates.push(certificate.map_err(|error| input.error(Some(line), error))?);
            }
        }
        if certificates.is_empty() {
            return Err(input.error(None, ChainError::Empty));
        }
        Ok(Self { authority, certificates })
    }

    /// Follows the keys from the authority to the peer. It does not look at the signatures.
    pub(super) fn links(&self, peer: &PublicKey) -> Result<Vec<Link<'_>>, Refusal> {
        let (mut reached, mut links) = (&self.authority, Vec::new());
        for certificate in &self.certificates {
            let issuer = reached.encode();
            let is_reached = |named: &Vec<u8>| *named == issuer || *named == reached.compress();
            if !certificate.issuer.as_ref().is_none_or(is_reached) {
                return Err(Refusal::Issuer(certificate.line));
            }
            links.push(Link { certificate, issuer });
            reached = &certificate.subject;
        }
        let last = self.certificates.last().filter(|last| last.subject == *peer);
        let line = self.certificates.last().map_or(0, |last| last.line);
        last.map(|_| links).ok_or(Refusal::Subject(line))
    }
}

impl Link<'_> {
    pub fn signed(&self) -> Signed<'_> {
        let Certificate { digest, signature: Encoded { signature, recid, point }, .. } =
            self.certificate;
        let hint = Hint { recid: *recid, point: point.as_deref() };
        Signed { key: &self.issuer, signature, digest, hint }
    }
}

impl Certificate {
    pub fn has_hint(&self) -> bool {
        self.signature.recid.is_some() || self.signature.point.is_some()
    }

    fn new(line: u64, record: &Record, curve: CurveId) -> Result<Self, ChainError> {
        if let Some(other) = record.curve.filter(|&named| named != curve) {
            return Err(ChainError::Curve(other, curve));
        }
        if let Some(scheme) = record.scheme {
            return Err(ChainError::Scheme(scheme, curve));
        }
        let hex = |value: Value| {
            let mut bytes = Vec::new();
            value.decode(&mut bytes).map(|_| bytes)
        };
        let point = |value: Value| {
            let mut bytes = Vec::new();
            value.decode_key(&mut bytes).map(|_| bytes)
        };
        let message = match record.message {
            RecordMessage::Built(bytes) => bytes.to_vec(),
            RecordMessage::Field(value) => match value.field {
                Field::File => return Err(ChainError::File),
                Field::Digest => return Err(ChainError::Digest),
                Field::Text => value.text()?.as_bytes().to_vec(),
                _ => hex(value)?,
            },
        };
        let mut hasher = Hasher::new(record.hash.unwrap_or(Hash::default_for(curve)));
        hasher.update(&message);
        let mut signature = Vec::new();
        record.signature.decode(|| Some(curve.into()), &mut signature)?;
        Ok(Self {
            line,
            issuer: record.key.map(point).transpose()?,
            subject: key_in(&message, curve).ok_or(ChainError::NoSubject(curve))?,
            digest: hasher.finish(),
            signature: Encoded {
                signature,
                recid: record.recid,
                // A malformed hint is no error. No point has the empty encoding.
                point: record.point.map(|point| hex(point).unwrap_or_default()),
            },
        })
    }
}

fn key_in(message: &[u8], curve: CurveId) -> Option<PublicKey> {
    let in_hex = || PublicKey::decode(curve, &const_hex::decode(message.trim_ascii()).ok()?);
    let in_file = || match keys::parse(message).ok()?[..] {
        [Key::Public(key)] if key.curve == curve => Some(key),
        _ => None,
    };
    PublicKey::decode(curve, message).or_else(in_hex).or_else(in_file)
}
