//! Why some text is no record.

use super::Field;
use crate::engine::format::encoding::Encoding;
use crate::engine::format::filter::HasVerdict;
use crate::engine::format::json::{self, MAX_DEPTH};
use crate::engine::format::keys::KeyError;
use crate::engine::format::names::NameError;
use crate::engine::format::table::RowError;
use crate::engine::format::template::BuildError;
use crate::engine::scheme::Context;
use crate::engine::suite::Suite;

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(
        "byte {0} is not UTF-8\nhint: a batch is a text file of JSON objects, in UTF-8 or UTF-16"
    )]
    Encoding(usize),
    #[error(
        "not a JSON object\nhint: a batch has one record a line, like {{\"curve\":…}}; a token needs --jwt, and a signed file --sig or --detached\n\
         hint: for a table, pass --input-format table, and --delimiter if it is unusual"
    )]
    NotAnObject,
    /// `line` counts from the record's first, which is 0.
    #[error("bad JSON at column {column}: {cause}\nhint: {LAYOUT}")]
    Json { line: u64, column: usize, cause: String },
    #[error("bad JSON: the record that starts here is never closed\nhint: {LAYOUT}")]
    Unclosed,
    #[error("bad JSON: nested more than {MAX_DEPTH} deep\nhint: put such a value in a string")]
    TooDeep,
    #[error(
        "a member is `{0}` in another letter case, which some programs would read and others not\n\
         hint: rename or drop it, or say where `{0}` is with --field"
    )]
    OtherCase(Field),
    #[error(
        "the cell of `{0}` has a NUL, at which other programs would end it\n\
         hint: a message that is not text goes in `msg`, in hex"
    )]
    Nul(Field),
    #[error("`pub`: {0}")]
    Key(KeyError),
    #[error("`{0}` is not a string\nhint: put its value in double quotes")]
    NotText(Field),
    /// Its hint depends on the field's source, and so is left to the advice.
    #[error("`{0}` is a JSON object or array, and not a string")]
    Structured(Field),
    #[error(transparent)]
    Template(#[from] BuildError),
    #[error(transparent)]
    Verdict(#[from] HasVerdict),
    #[error(
        "`{0}` is not Unicode: it has half of a surrogate pair\n\
         hint: a message that is not text goes in `msg`, in hex"
    )]
    NotUnicode(Field),
    /// `cause` names the encoding, and `fitting` is another that would have decoded.
    #[error("`{field}` is {cause}\nhint: {}", decoding_hint(*field, *encoding))]
    Undecodable { field: Field, encoding: Encoding, cause: String, fitting: Option<Encoding> },
    #[error("the cell of `{0}` is not UTF-8\nhint: save the table as UTF-8")]
    CellEncoding(Field),
    #[error(
        "the table's cells are padded, so the spaces around `{0}` may or may not be signed\n\
         hint: a message is never trimmed; save the table with no spaces around its separators"
    )]
    Padded(Field),
    #[error(
        "a carriage return inside the line\n\
         hint: some readers end a line there, so under --print and --keep-going a record has none; \
         end each line with LF or CRLF"
    )]
    CarriageReturn,
    #[error(transparent)]
    Row(#[from] RowError),
    #[error("no `sig`\nhint: give the signature in hex, or in the --encoding")]
    NoSignature,
    #[error(
        "no `{0}`\nhint: a signature in parts needs `r` and `s`, and Ethereum's also `v`; map each with --field"
    )]
    NoPart(Field),
    #[error(
        "`{0}` is not a number in hex\nhint: write it as text, with or without 0x, and not in decimal; \
         only `v` may be a whole JSON number"
    )]
    NotANumber(Field),
    #[error("a signature of {0} has no `r` and `s`\nhint: give it whole, in `sig`")]
    HasNoParts(Suite),
    #[error(
        "no message\nhint: give one of `msg`, `text`, `file` and `digest`, or build it with --message"
    )]
    NoMessage,
    #[error("both `{0}` and `{1}`\nhint: give only one of `msg`, `text`, `file` and `digest`")]
    TwoMessages(Field, Field),
    #[error("both `curve` and `scheme`\nhint: that scheme is not on that curve, so drop `curve`")]
    CurveAndScheme,
    #[error("the table has two columns for `context`\nhint: rename or drop one")]
    TwoContexts,
    #[error(
        "`context` has {0} bytes, and may have at most {max}\nhint: check --encoding and --field",
        max = Context::MAX_LEN
    )]
    LongContext(usize),
    #[error(transparent)]
    Name(#[from] NameError),
}

const LAYOUT: &str = "a record is one JSON object, on one line or on several of its own";

fn decoding_hint(field: Field, encoding: Encoding) -> &'static str {
    match (field, encoding) {
        (Field::Bytes, _) => "a message that is not encoded goes in `text`",
        (Field::Key, Encoding::Hex) => {
            "give the point with two hex digits a byte, or the key's PEM text"
        }
        (_, Encoding::Hex) => "write each byte as two hex digits",
        (_, Encoding::Base64 | Encoding::Base58) => "check --encoding and --field",
    }
}

impl From<serde_json::Error> for RecordError {
    fn from(error: serde_json::Error) -> Self {
        match error.line().saturating_sub(1) as u64 {
            1.. if error.is_eof() => Self::Unclosed,
            line => Self::Json { line, column: error.column(), cause: json::cause_of(&error) },
        }
    }
}
