//! The steps that take a record's value to its bytes in the message.

use std::io::Write;

use sha2::{Digest, Sha256};

use super::canonical;
use crate::engine::choice::choices;
use crate::engine::format::encoding::Encoding;
use crate::engine::format::printable;

choices! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Step {
        Hex = "hex",
        Base64 = "base64",
        Base58 = "base58",
        Raw = "raw",
        Jcs = "jcs",
        Len = "len",
        Sha256 = "sha256",
        Any = "any",
    }
}

/// A value as it stands in its record.
#[derive(Clone, Copy)]
pub enum Written<'a> {
    Json(&'a str),
    Cell(&'a str),
    /// A cell with spaces around it, in a table that pads its other cells too.
    PaddedCell(&'a str),
}

/// What is wrong with a value. Each reads on from the value's name.
#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    #[error("has no value in the record\nhint: every value of the template must be there")]
    Missing,
    #[error(
        "is {0}, and no string or number\n\
         hint: add the step `:raw` if it was signed as it stands, or `:jcs` for the form of RFC 8785"
    )]
    NotText(&'static str),
    #[error("is a number, and so holds no encoded bytes\nhint: put it in quotes, or drop the step")]
    EncodedNumber,
    #[error("is not Unicode\nhint: save the input as UTF-8, and encode bytes in hex or base64")]
    NotUnicode,
    #[error("has a NUL, at which other programs would end it\nhint: encode it in hex or base64")]
    Nul,
    #[error(
        "has spaces around it, which may or may not be signed, since the table's cells are padded\n\
         hint: a value is never trimmed; save the table with no spaces around its separators"
    )]
    Padded,
    #[error("is {0}\nhint: check the value's steps")]
    Undecodable(String),
    #[error(
        "has no canonical form: {}\nhint: if it was signed as it stands, use the step `raw`",
        printable(.0)
    )]
    NotCanonical(String),
    #[error(
        "runs into the `{}` beside it, so other values would make the same message\n\
         hint: one value may hold any bytes; if it is this one, add the step `:any`",
        .0.escape_ascii()
    )]
    Boundary(Vec<u8>),
}

impl Written<'_> {
    /// Appends what the steps make of the value.
    pub(super) fn append(self, steps: &[Step], out: &mut Vec<u8>) -> Result<(), ValueError> {
        let unescaped: String;
        let text = match (self, steps.first()) {
            (Self::Json(json), Some(Step::Raw | Step::Jcs)) => json,
            (Self::Json(json), first) => match json.as_bytes() {
                [b'"', inner @ .., _] if !inner.contains(&b'\\') => &json[1..json.len() - 1],
                [b'"', ..] => {
                    unescaped = serde_json::from_str(json).map_err(|_| ValueError::NotUnicode)?;
                    &unescaped
                }
                [b'{', ..] => return Err(ValueError::NotText("an object")),
                [b'[', ..] => return Err(ValueError::NotText("an array")),
                [b'n', ..] => return Err(ValueError::Missing),
                // If `false` passed for its text, a forger could make it "false", which is truthy.
                [b't' | b'f', ..] => return Err(ValueError::NotText("a boolean")),
                _ if matches!(first, Some(Step::Hex | Step::Base64 | Step::Base58)) => {
                    return Err(ValueError::EncodedNumber);
                }
                _ => json,
            },
            (
                Self::Cell(cell) | Self::PaddedCell(cell),
                Some(Step::Hex | Step::Base64 | Step::Base58 | Step::Jcs),
            ) => cell.trim_ascii(),
            (Self::Cell(cell), _) => cell,
            (Self::PaddedCell(_), _) => return Err(ValueError::Padded),
        };
        apply_all(steps, text.as_bytes(), out)
    }
}

fn apply_all(steps: &[Step], bytes: &[u8], out: &mut Vec<u8>) -> Result<(), ValueError> {
    let Some((last, earlier)) = steps.split_last() else { return Step::Raw.apply(bytes, out) };
    let mut between = None::<Vec<u8>>;
    for step in earlier {
        let mut next = Vec::new();
        step.apply(between.as_deref().unwrap_or(bytes), &mut next)?;
        between = Some(next);
    }
    last.apply(between.as_deref().unwrap_or(bytes), out)
}

impl Step {
    /// Only a record has a value's own bytes, and a length or a digest is nothing to decode.
    pub(super) fn may_follow(self, earlier: Self) -> bool {
        match self {
            Self::Raw => false,
            Self::Hex | Self::Base64 | Self::Base58 | Self::Jcs => {
                !matches!(earlier, Self::Len | Self::Sha256)
            }
            Self::Len | Self::Sha256 | Self::Any => true,
        }
    }

    fn apply(self, bytes: &[u8], out: &mut Vec<u8>) -> Result<(), ValueError> {
        let text = || simdutf8::basic::from_utf8(bytes).map_err(|_| ValueError::NotUnicode);
        let mut decode = |encoding: Encoding| {
            encoding.decode_into(text()?, out).map_err(ValueError::Undecodable)
        };
        match self {
            Self::Hex => decode(Encoding::Hex)?,
            Self::Base64 => decode(Encoding::Base64)?,
            Self::Base58 => decode(Encoding::Base58)?,
            Self::Raw | Self::Any => out.extend_from_slice(bytes),
            Self::Jcs => canonical::append(text()?, out).map_err(ValueError::NotCanonical)?,
            Self::Len => write!(out, "{}", bytes.len()).expect("a vector takes any bytes"),
            Self::Sha256 => out.extend_from_slice(&Sha256::digest(bytes)),
        }
        Ok(())
    }
}
