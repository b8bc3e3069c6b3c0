//! Changes a record's signature and hints, and leaves its other fields as they are.

use std::fmt;
use std::io::{self, Write};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::unicode::without_bom;
use super::{json, printable_json};
use crate::engine::scheme::Encoded;

/// Reads an object's members in order, repeated ones too.
struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a record")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

/// Writes the record on one line, with this signature and these hints in place of its own.
pub fn write_rehinted(
    record: &[u8],
    encoded: Option<&Encoded>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let record = String::from_utf8_lossy(without_bom(record).trim_ascii());
    let line = json::on_one_line(&record);
    let line = printable_json(&line);
    let Some(Encoded { signature, recid, point }) = encoded else {
        return writeln!(out, "{line}");
    };
    let mut separator = '{';
    for (name, value) in serde_json::Deserializer::from_str(&line).deserialize_map(Members)? {
        match &*name {
            "recid" | "R" => continue,
            "sig" => write!(out, r#"{separator}"sig":"{}""#, const_hex::encode(signature))?,
            _ => write!(
                out,
                "{separator}{}:{value}",
                printable_json(&Value::from(name).to_string())
            )?,
        }
        separator = ',';
    }
    if let Some(recid) = recid {
        write!(out, r#","recid":{recid}"#)?;
    }
    if let Some(point) = point {
        write!(out, r#","R":"{}""#, const_hex::encode(point))?;
    }
    writeln!(out, "}}")
}
