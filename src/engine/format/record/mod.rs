//! One record of a batch, in JSON or in a table, under ecbv's names or the user's own.

pub mod advice;
mod context;
mod error;
mod fields;
mod layout;
mod named;
mod reader;
mod rewrite;
mod signature;
mod value;
mod write;

pub use context::ContextReader;
pub use error::RecordError;
use fields::ByField;
pub use fields::{Field, Mapping, MappingError};
pub use layout::{InputFormat, Layout};
use named::Names;
pub use reader::Reader;
pub use rewrite::Rewriter;
pub use signature::WrittenSignature;
pub use value::{DecodedKey, Value};
pub use write::{Content, NewRecord, SignedBy};

use crate::engine::curve::CurveId;
use crate::engine::scheme::Hash;
use crate::engine::suite::Suite;

pub struct Record<'a> {
    pub id: Option<Value<'a>>,
    pub curve: Option<CurveId>,
    pub scheme: Option<Suite>,
    pub hash: Option<Hash>,
    pub key: Option<Value<'a>>,
    pub key_id: Option<Value<'a>>,
    pub message: RecordMessage<'a>,
    pub signature: WrittenSignature<'a>,
    /// A value that is no small whole number is held as one that no signature has.
    pub recid: Option<u32>,
    pub point: Option<Value<'a>>,
}

#[derive(Clone, Copy)]
pub enum RecordMessage<'a> {
    /// The value of one of [`Field::MESSAGES`].
    Field(Value<'a>),
    /// What a template has made of the record's values.
    Built(&'a [u8]),
}

impl<'a> RecordMessage<'a> {
    #[inline]
    fn among(value: impl Fn(Field) -> Option<Value<'a>>) -> Result<Self, RecordError> {
        let mut messages = Field::MESSAGES.into_iter().filter_map(value);
        let Some(message) = messages.next() else { return Err(RecordError::NoMessage) };
        match messages.next() {
            Some(second) => Err(RecordError::TwoMessages(message.field, second.field)),
            None => Ok(Self::Field(message)),
        }
    }
}

impl<'a> Record<'a> {
    /// What it says that it is signed in.
    pub fn suite(&self) -> Option<Suite> {
        Suite::either(self.curve, self.scheme)
    }

    #[inline]
    fn new(
        names: &mut Names,
        built: Option<&'a [u8]>,
        value: impl Fn(Field) -> Option<Value<'a>>,
    ) -> Result<Self, RecordError> {
        let message = match built {
            Some(bytes) => RecordMessage::Built(bytes),
            None => RecordMessage::among(&value)?,
        };
        let scheme = value(Field::Scheme).map(|name| names.scheme.read(name)).transpose()?;
        let curve = value(Field::Curve).map(|name| names.curve.read(name)).transpose()?;
        if let Some((scheme, curve)) = scheme.zip(curve)
            && scheme.curve().map(CurveId::usual) != Some(curve)
        {
            return Err(RecordError::CurveAndScheme);
        }
        let hash = value(Field::Hash).map(|name| names.hash.read(name)).transpose()?;
        let signature = WrittenSignature::new(&value)?;
        Ok(Self {
            scheme,
            id: value(Field::Id),
            curve,
            hash,
            key: value(Field::Key),
            key_id: value(Field::KeyId),
            message,
            signature,
            recid: value(Field::Recid).map(|recid| recid.written.parse().unwrap_or(u32::MAX)),
            point: value(Field::Point),
        })
    }
}
