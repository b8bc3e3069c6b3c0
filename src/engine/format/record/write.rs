//! Writes a record as a line of JSON.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::engine::choice::Choice;
use crate::engine::format::printable_json;
use crate::engine::scheme::{Encoded, Hash};
use crate::engine::suite::Suite;

/// The message of a record that is being written.
#[derive(Clone, Copy, Serialize)]
pub enum Content<'a> {
    #[serde(rename = "msg", serialize_with = "as_hex")]
    Bytes(&'a [u8]),
    #[serde(rename = "text")]
    Text(&'a str),
    #[serde(rename = "digest", serialize_with = "as_hex")]
    Digest(&'a [u8]),
    #[serde(rename = "file")]
    File(&'a str),
}

fn as_hex<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

/// Compact JSON, with bytes in hex and with text that is safe for a terminal.
struct RecordStyle;

impl Formatter for RecordStyle {
    fn write_byte_array<W: ?Sized + Write>(&mut self, out: &mut W, bytes: &[u8]) -> io::Result<()> {
        let mut buffer = [0; 256];
        out.write_all(b"\"")?;
        for piece in bytes.chunks(buffer.len() / 2) {
            let digits = &mut buffer[..2 * piece.len()];
            const_hex::encode_to_slice(piece, digits).expect("two digits for each byte");
            out.write_all(digits)?;
        }
        out.write_all(b"\"")
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        out.write_all(printable_json(text).as_bytes())
    }
}

/// How a record that is being written names its signer.
#[derive(Clone, Copy, Serialize)]
pub enum SignedBy<'a> {
    #[serde(rename = "pub", serialize_with = "as_hex")]
    Key(&'a [u8]),
    #[serde(rename = "pub")]
    Address(&'a str),
    #[serde(rename = "kid")]
    Name(&'a str),
}

/// A record to write.
pub struct NewRecord<'a> {
    pub id: Option<&'a str>,
    pub suite: Suite,
    pub hash: Hash,
    pub signed_by: SignedBy<'a>,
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
            #[serde(flatten)]
            signed_by: SignedBy<'a>,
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
        let address;
        let signed_by = match self.signed_by {
            SignedBy::Key(key) if self.suite.has_addresses() => {
                address = const_hex::encode_prefixed(key);
                SignedBy::Address(&address)
            }
            other => other,
        };
        let line = Line {
            id: self.id,
            curve: self.suite.curve().map(|curve| curve.name),
            scheme: (self.suite.field() == "scheme").then(|| self.suite.name()),
            hash: self.suite.takes_any_hash().then(|| self.hash.name()),
            signed_by,
            content: self.content,
            sig: &self.signature.signature,
            recid: self.signature.recid,
            point: self.signature.point.as_ref().map(const_hex::encode),
            extra,
        };
        let mut serializer = Serializer::with_formatter(&mut *out, RecordStyle);
        line.serialize(&mut serializer).expect("all keys are strings");
        out.push(b'\n');
    }
}
