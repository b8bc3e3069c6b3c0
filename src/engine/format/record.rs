//! One record of a batch file.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::json::{self, MAX_DEPTH};
use super::keys::{self, KeyError};
use super::names::{self, NameError};
use super::{flat, printable_json};
use crate::engine::curve::CurveId;
use crate::engine::other_schemes::OtherScheme;
use crate::engine::scheme::{Encoded, Hash};
use crate::engine::suite::Suite;

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(
        "byte {0} is not UTF-8\nhint: a batch is a text file of JSON objects, in UTF-8 or UTF-16"
    )]
    Encoding(usize),
    #[error(
        "not a JSON object\nhint: a batch has one record a line, like {{\"curve\":…}}; a token needs --jwt, and a signed file --sig or --detached"
    )]
    NotAnObject,
    /// `line` counts from the record's first, which is 0.
    #[error("bad JSON at column {column}: {cause}\nhint: {LAYOUT}")]
    Json { line: u64, column: usize, cause: String },
    #[error("bad JSON: the record that starts here is never closed\nhint: {LAYOUT}")]
    Unclosed,
    #[error("bad JSON: nested more than {MAX_DEPTH} deep\nhint: put such a value in a string")]
    TooDeep,
    #[error("`pub`: {0}")]
    Pem(KeyError),
    #[error("`{0}` is not a string\nhint: put its value in double quotes")]
    NotText(&'static str),
    #[error(
        "`{0}` is not Unicode: it has half of a surrogate pair\n\
         hint: a message that is not text goes in `msg`, in hex"
    )]
    NotUnicode(&'static str),
    #[error("`{field}` is not hex: {cause}\nhint: {}", hex_hint(field))]
    NotHex { field: &'static str, cause: String },
    #[error("no `sig`\nhint: give the signature in hex")]
    NoSignature,
    #[error("no message\nhint: give one of `msg`, `text`, `file` and `digest`")]
    NoMessage,
    #[error("both `{0}` and `{1}`\nhint: give only one of `msg`, `text`, `file` and `digest`")]
    TwoMessages(&'static str, &'static str),
    #[error("both `curve` and `scheme`\nhint: each scheme has a group of its own, so drop `curve`")]
    CurveAndScheme,
    #[error(transparent)]
    Name(#[from] NameError),
}

const LAYOUT: &str = "a record is one JSON object, on one line or on several of its own";

fn hex_hint(field: &str) -> &'static str {
    match field {
        "msg" => "a message that is not in hex goes in `text`",
        "pub" => "give the point with two hex digits a byte, or the key's PEM text",
        _ => "write each byte as two hex digits",
    }
}

/// A value's JSON. It stays that until it is needed, so a record borrows from its line.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Raw<'a>(&'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Raw<'a> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

/// Declares the known fields once, for both ways of reading them.
macro_rules! fields {
    ($($field:ident: $name:literal),*) => {
        #[derive(Debug, Default, PartialEq, Deserialize)]
        struct Fields<'a> {
            $(#[serde(borrow, rename = $name)] $field: Option<Raw<'a>>,)*
        }

        impl<'a> Fields<'a> {
            fn from_flat(line: &'a str) -> Option<Self> {
                let mut fields = Self::default();
                flat::members(line, |name, value| {
                    let earlier = match name {
                        $($name => fields.$field.replace(Raw(value)),)*
                        _ => None,
                    };
                    earlier.is_none().then_some(())
                })?;
                Some(fields)
            }
        }
    };
}
fields! {
    id: "id", curve: "curve", scheme: "scheme", hash: "hash", key: "pub", msg: "msg", text: "text",
    file: "file", digest: "digest", sig: "sig", recid: "recid", point: "R"
}

/// The value of a field that should be a string.
#[derive(Clone, Copy, PartialEq)]
pub struct Value<'a> {
    field: &'static str,
    json: &'a str,
}

impl<'a> Value<'a> {
    fn of(field: &'static str, raw: Option<Raw<'a>>) -> Option<Self> {
        raw.map(|Raw(json)| Self { field, json })
    }

    /// What is between the quotes, escapes and all.
    fn quoted(self) -> Result<&'a str, RecordError> {
        let inner = self.json.strip_prefix('"').and_then(|json| json.strip_suffix('"'));
        inner.ok_or(RecordError::NotText(self.field))
    }

    pub fn text(self) -> Result<Cow<'a, str>, RecordError> {
        match self.quoted()? {
            plain if !plain.bytes().any(|byte| byte == b'\\') => Ok(plain.into()),
            // The line's parser has checked everything else about the escapes.
            _ => serde_json::from_str::<String>(self.json)
                .map(Cow::from)
                .map_err(|_| RecordError::NotUnicode(self.field)),
        }
    }

    /// Appends the bytes that the value gives in hex, and says where they are.
    pub fn decode_hex(self, out: &mut Vec<u8>) -> Result<Range<usize>, RecordError> {
        let start = out.len();
        let mut decode = |hex: &str| {
            let digits = hex.strip_prefix("0x").or(hex.strip_prefix("0X")).unwrap_or(hex);
            out.resize(start + digits.len() / 2, 0);
            const_hex::decode_to_slice(digits, &mut out[start..]).map(|()| start..out.len())
        };
        // Hex hardly ever has escapes, so they are looked for only after a failure.
        decode(self.quoted()?).or_else(|_| {
            let text = self.text()?;
            decode(&text)
                .map_err(|_| RecordError::NotHex { field: self.field, cause: hex_fault(&text) })
        })
    }

    /// Appends the point of a key in hex or in PEM, and says where it is. PEM names its kind too.
    pub fn decode_key(
        self,
        out: &mut Vec<u8>,
    ) -> Result<(Range<usize>, Option<Suite>), RecordError> {
        let start = out.len();
        match self.decode_hex(out) {
            Err(RecordError::NotHex { .. }) if self.json.contains("-----BEGIN ") => {
                let (suite, point) = keys::pem_point(&self.text()?).map_err(RecordError::Pem)?;
                out.truncate(start);
                out.extend(point);
                Ok((start..out.len(), Some(suite)))
            }
            decoded => Ok((decoded?, None)),
        }
    }
}

fn hex_fault(text: &str) -> String {
    let prefix = if text.starts_with("0x") || text.starts_with("0X") { 2 } else { 0 };
    match text.chars().enumerate().skip(prefix).find(|(_, c)| !c.is_ascii_hexdigit()) {
        Some((i, c)) => format!("character {} is {c:?}", i + 1),
        None => "it has an odd number of digits".into(),
    }
}

fn json_error(error: serde_json::Error) -> RecordError {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    match error.line().saturating_sub(1) as u64 {
        1.. if error.is_eof() => RecordError::Unclosed,
        line => RecordError::Json { line, column: error.column(), cause: cause.into() },
    }
}

/// The four ways to give a message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Hex,
    Text,
    File,
    Digest,
}

pub struct Record<'a> {
    /// As JSON, exactly as it was written.
    pub id: Option<&'a str>,
    pub curve: Option<CurveId>,
    pub scheme: Option<OtherScheme>,
    pub hash: Option<Hash>,
    pub key: Option<Value<'a>>,
    pub message: (Form, Value<'a>),
    pub signature: Value<'a>,
    /// A value that is no small whole number is held as one that no signature has.
    pub recid: Option<u32>,
    pub point: Option<Value<'a>>,
}

impl<'a> Record<'a> {
    /// `None` for a blank line.
    pub fn parse(line: &'a [u8]) -> Result<Option<Self>, RecordError> {
        let line = simdutf8::compat::from_utf8(line)
            .map_err(|e| RecordError::Encoding(e.valid_up_to() + 1))?;
        let line = line.strip_prefix('\u{feff}').unwrap_or(line);
        match line.trim_ascii_start().bytes().next() {
            None => return Ok(None),
            Some(b'{') => {}
            Some(_) => return Err(RecordError::NotAnObject),
        }
        let fields = match Fields::from_flat(line) {
            Some(fields) => fields,
            None if json::is_too_deep(line) => return Err(RecordError::TooDeep),
            None => serde_json::from_str(line.trim_ascii_end()).map_err(json_error)?,
        };

        let mut messages = [
            (Form::Hex, "msg", fields.msg),
            (Form::Text, "text", fields.text),
            (Form::File, "file", fields.file),
            (Form::Digest, "digest", fields.digest),
        ]
        .into_iter()
        .filter_map(|(form, field, raw)| Some((form, Value::of(field, raw)?)));
        let message = messages.next().ok_or(RecordError::NoMessage)?;
        if let Some((_, second)) = messages.next() {
            return Err(RecordError::TwoMessages(message.1.field, second.field));
        }

        let text = |field, raw| Value::of(field, raw).map(Value::text).transpose();
        let scheme = text("scheme", fields.scheme)?.map(|name| names::scheme(&name)).transpose()?;
        if scheme.is_some() && fields.curve.is_some() {
            return Err(RecordError::CurveAndScheme);
        }
        Ok(Some(Self {
            scheme,
            id: fields.id.map(|Raw(json)| json),
            curve: text("curve", fields.curve)?.map(|name| names::curve(&name)).transpose()?,
            hash: text("hash", fields.hash)?.map(|name| names::hash(&name)).transpose()?,
            key: Value::of("pub", fields.key),
            message,
            signature: Value::of("sig", fields.sig).ok_or(RecordError::NoSignature)?,
            recid: fields.recid.map(|Raw(json)| json.parse().unwrap_or(u32::MAX)),
            point: Value::of("R", fields.point),
        }))
    }
}

/// The message of a record that is being written.
#[derive(Clone, Copy, Serialize)]
pub enum Content<'a> {
    #[serde(rename = "msg", serialize_with = "as_hex")]
    Bytes(&'a [u8]),
    #[serde(rename = "digest", serialize_with = "as_hex")]
    Digest(&'a [u8]),
    #[serde(rename = "file")]
    File(&'a str),
}

fn as_hex<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&const_hex::encode(bytes))
}

/// A record to write.
pub struct NewRecord<'a> {
    pub id: Option<&'a str>,
    pub suite: Suite,
    pub hash: Hash,
    pub key: &'a [u8],
    pub content: Content<'a>,
    pub signature: &'a Encoded,
}

impl NewRecord<'_> {
    /// Appends the record's line.
    pub fn write(&self, out: &mut Vec<u8>) {
        self.write_with(&(), out);
    }

    /// Appends the record's line, with the fields of `extra` at its end.
    pub fn write_with(&self, extra: &impl Serialize, out: &mut Vec<u8>) {
        #[derive(Serialize)]
        struct Line<'a, E> {
            #[serde(skip_serializing_if = "Option::is_none")]
            id: Option<&'a str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            curve: Option<&'a str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            scheme: Option<&'a str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            hash: Option<&'a str>,
            #[serde(serialize_with = "as_hex")]
            r#pub: &'a [u8],
            #[serde(flatten)]
            content: Content<'a>,
            #[serde(serialize_with = "as_hex")]
            sig: &'a [u8],
            #[serde(skip_serializing_if = "Option::is_none")]
            recid: Option<u32>,
            #[serde(rename = "R", skip_serializing_if = "Option::is_none")]
            point: Option<String>,
            #[serde(flatten)]
            extra: E,
        }
        let line = Line {
            id: self.id,
            curve: self.suite.curve().map(|curve| curve.name),
            scheme: self.suite.curve().is_none().then(|| self.suite.name()),
            hash: self.suite.takes_any_hash().then(|| self.hash.name()),
            r#pub: self.key,
            content: self.content,
            sig: &self.signature.signature,
            recid: self.signature.recid,
            point: self.signature.point.as_ref().map(const_hex::encode),
            extra,
        };
        let json = serde_json::to_string(&line).expect("all keys are strings");
        out.extend_from_slice(printable_json(&json).as_bytes());
        out.push(b'\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every line one or two edits away from a record, as far as the shortcut takes it.
    #[test]
    fn the_shortcut_agrees_with_the_parser() {
        let edits = |line: &str| {
            let pieces =
                ["", "\"", ",", ":", "{", "}", "0", "-", " ", "\\", "\t", "é", "R", r#","R":1"#];
            let spots = (0..=line.len()).flat_map(|at| [(at, at), (at, at + 1)]);
            let sides = spots.filter_map(|(from, to)| line.get(..from).zip(line.get(to..)));
            sides.flat_map(|(a, b)| pieces.map(|piece| [a, piece, b].concat())).collect::<Vec<_>>()
        };
        let mut taken = 0;
        for line in
            edits(r#"{"id":10,"x":"","R":"0123456789"}"#).iter().flat_map(|line| edits(line))
        {
            if let Some(fields) = Fields::from_flat(&line) {
                assert_eq!(serde_json::from_str(&line).ok(), Some(fields), "{line}");
                taken += 1;
            }
        }
        assert!(taken > 10_000, "{taken}");
    }
}
