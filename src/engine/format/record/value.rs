//! The value of one field, as text or as the bytes that it encodes.

use std::borrow::Cow;
use std::ops::Range;

use super::{Field, RecordError};
use crate::engine::choice::Choice;
use crate::engine::format::encoding::Encoding;
use crate::engine::format::keys::KeyError;
use crate::engine::format::{json, keys};
use crate::engine::suite::Suite;

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub field: Field,
    pub(super) encoding: Encoding,
    /// The value as it stands in its line of JSON, or in its cell.
    pub written: &'a str,
    pub(super) is_json: bool,
}

/// A public key, decoded.
#[derive(Clone)]
pub struct DecodedKey {
    /// Where its point has been put.
    pub bytes: Range<usize>,
    /// What the key's format says it is for.
    pub suite: Option<Suite>,
}

impl<'a> Value<'a> {
    /// Of a JSON string, what is between the quotes, escapes and all.
    #[inline]
    fn unquoted(self) -> Result<&'a str, RecordError> {
        if !self.is_json {
            return Ok(self.written);
        }
        match self.written.strip_prefix('"').and_then(|json| json.strip_suffix('"')) {
            Some(inner) => Ok(inner),
            None if self.written.starts_with(['{', '[']) => {
                Err(RecordError::Structured(self.field))
            }
            None => Err(RecordError::NotText(self.field)),
        }
    }

    #[inline]
    pub fn text(self) -> Result<Cow<'a, str>, RecordError> {
        let unquoted = self.unquoted()?;
        if !self.is_json || !unquoted.as_bytes().contains(&b'\\') {
            return Ok(unquoted.into());
        }
        // The line's parser has checked everything else about the escapes.
        let text = serde_json::from_str::<String>(self.written);
        text.map(Cow::from).map_err(|_| RecordError::NotUnicode(self.field))
    }

    /// The value as a key's name: text, or a number, since devices are often numbered.
    pub fn name(self) -> Result<Cow<'a, str>, RecordError> {
        let number = self.is_json.then(|| json::number_as_name(self.written)).flatten();
        number.map_or_else(|| self.text(), Ok)
    }

    /// The value as JSON on one line. A cell is a string.
    pub fn to_json(self) -> Cow<'a, str> {
        match self.is_json {
            true => json::on_one_line(self.written),
            false => serde_json::Value::from(self.written).to_string().into(),
        }
    }

    /// Appends the bytes that the value encodes, and says where they are.
    pub fn decode(self, out: &mut Vec<u8>) -> Result<Range<usize>, RecordError> {
        let Self { field, encoding, .. } = self;
        let start = out.len();
        // Encoded bytes hardly ever have escapes, so those are looked for only after a failure.
        if encoding.decode_into(self.unquoted()?, out).is_err() {
            let text = self.text()?;
            encoding.decode_into(&text, out).map_err(|cause| {
                let fits = |other: &Encoding| other.decode_into(&text, &mut Vec::new()).is_ok();
                let fitting = Encoding::ALL.iter().copied().find(fits);
                RecordError::Undecodable { field, encoding, cause, fitting }
            })?;
        }
        Ok(start..out.len())
    }

    /// Appends the point of a key that is given as such, as SPKI or in PEM.
    pub fn decode_key(self, out: &mut Vec<u8>) -> Result<DecodedKey, RecordError> {
        let start = out.len();
        let unwrapped = match self.decode(out) {
            // SPKI that is damaged, or of a foreign kind, is left to be judged as a bad key.
            Ok(bytes) => keys::spki_point(&out[bytes])
                .filter(|key| matches!(key, Ok(_) | Err(KeyError::LeftOut(_))))
                .transpose(),
            Err(RecordError::Undecodable { .. }) if self.written.contains("-----BEGIN ") => {
                keys::pem_point(&self.text()?).map(Some)
            }
            Err(error) => return Err(error),
        };
        let Some((suite, point)) = unwrapped.map_err(RecordError::Key)? else {
            return Ok(DecodedKey { bytes: start..out.len(), suite: None });
        };
        out.truncate(start);
        out.extend(point);
        Ok(DecodedKey { bytes: start..out.len(), suite: Some(suite) })
    }
}
