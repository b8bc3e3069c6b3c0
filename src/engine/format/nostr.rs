//! Nostr's events (NIP-01): reading one from a line, and the serialization that its id is the hash of.

use std::io::Write;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::blocks::{Framing, LineError, Lines, Step, Supply};
use super::json;
use super::unicode::without_bom;

const SHAPE: &str = "each line is a Nostr event, or a relay's [\"EVENT\", …] message";

#[derive(Debug, thiserror::Error)]
pub enum EventError {
    #[error("byte {0} is not UTF-8\nhint: {SHAPE}")]
    Encoding(usize),
    #[error(
        "a carriage return inside the line\nhint: some readers end a line there, so an event has none"
    )]
    CarriageReturn,
    #[error("not an event\nhint: {SHAPE}; `jq -c '.[]'` takes an array of events apart")]
    NoEvent,
    #[error("bad event at column {column}: {cause}\nhint: {SHAPE}")]
    Json { column: usize, cause: String },
    #[error("{0} is not a string\nhint: {SHAPE}")]
    NotText(&'static str),
}

/// Its strings are still as the line has them, in JSON. A repeated member is an error.
#[derive(Deserialize)]
pub struct Event<'a> {
    #[serde(borrow)]
    id: &'a RawValue,
    #[serde(borrow)]
    pubkey: &'a RawValue,
    created_at: i64,
    kind: u64,
    #[serde(borrow)]
    tags: Vec<Vec<&'a RawValue>>,
    #[serde(borrow)]
    content: &'a RawValue,
    #[serde(borrow)]
    sig: &'a RawValue,
}

impl<'a> Event<'a> {
    pub fn parse(line: &'a [u8]) -> Result<Self, EventError> {
        let line = simdutf8::compat::from_utf8(without_bom(line).trim_ascii_end())
            .map_err(|error| EventError::Encoding(error.valid_up_to() + 1))?;
        if memchr::memchr(b'\r', line.as_bytes()).is_some() {
            return Err(EventError::CarriageReturn);
        }
        let object = match line.trim_ascii_start().starts_with('[') {
            true => in_message(line)?,
            false => line,
        };
        if !object.trim_ascii_start().starts_with('{') {
            return Err(EventError::NoEvent);
        }
        let offset = object.as_ptr().addr() - line.as_ptr().addr();
        let event: Self = serde_json::from_str(object).map_err(|error| bad_json(&error, offset))?;
        let Self { id, pubkey, content, sig, .. } = event;
        let members = [("`id`", id), ("`pubkey`", pubkey), ("`content`", content), ("`sig`", sig)];
        let tags = event.tags.iter().flatten().map(|&item| ("an item of a tag", item));
        match members.into_iter().chain(tags).find(|(_, value)| !value.get().starts_with('"')) {
            Some((name, _)) => Err(EventError::NotText(name)),
            None => Ok(event),
        }
    }

    /// The id that it claims, as JSON.
    pub fn written_id(&self) -> &'a str {
        self.id.get()
    }

    /// `None` unless it is in lower-case hex, since relays compare ids as text.
    pub fn id(&self) -> Option<[u8; 32]> {
        from_hex(self.id, true)
    }

    /// The same for the author.
    pub fn key(&self) -> Option<[u8; 32]> {
        from_hex(self.pubkey, true)
    }

    pub fn signature(&self) -> Option<[u8; 64]> {
        from_hex(self.sig, false)
    }

    /// Appends `[0,pubkey,created_at,kind,tags,content]`, with no white space.
    pub fn serialize(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(b"[0,");
        push_string(self.pubkey, out);
        write!(out, ",{},{},", self.created_at, self.kind).expect("a vector takes any bytes");
        push_array(&self.tags, out, |tag, out| {
            push_array(tag, out, |item, out| push_string(item, out));
        });
        out.push(b',');
        push_string(self.content, out);
        out.push(b']');
    }
}

fn bad_json(error: &serde_json::Error, offset: usize) -> EventError {
    let cause = format!("{:.200}", super::printable(&json::cause_of(error)));
    EventError::Json { column: offset + error.column(), cause }
}

fn is_label(item: &RawValue, labels: &[&str]) -> bool {
    serde_json::from_str::<String>(item.get()).is_ok_and(|label| labels.contains(&&*label))
}

/// The event of `["EVENT", SUBSCRIPTION, event]`, or of a client's `["EVENT", event]`.
fn in_message(line: &str) -> Result<&str, EventError> {
    let items: Vec<&RawValue> = serde_json::from_str(line).map_err(|error| bad_json(&error, 0))?;
    match items[..] {
        [label, ..] if !is_label(label, &["EVENT"]) => Err(EventError::NoEvent),
        [_, event] => Ok(event.get()),
        [_, subscription, event] if subscription.get().starts_with('"') => Ok(event.get()),
        _ => Err(EventError::NoEvent),
    }
}

fn from_hex<const N: usize>(string: &RawValue, must_be_lower: bool) -> Option<[u8; N]> {
    let decode = |hex: &str| {
        let has_upper = hex.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase());
        // The library would also take a `0x` in front.
        let fits = hex.len() == 2 * N && !(must_be_lower && has_upper);
        const_hex::decode_to_array(hex).ok().filter(|_| fits)
    };
    let json = string.get();
    decode(&json[1..json.len() - 1]).or_else(|| decode(&serde_json::from_str::<String>(json).ok()?))
}

fn push_array<T>(items: &[T], out: &mut Vec<u8>, push: impl Fn(&T, &mut Vec<u8>)) {
    out.push(b'[');
    for (place, item) in items.iter().enumerate() {
        out.extend((place > 0).then_some(b','));
        push(item, out);
    }
    out.push(b']');
}

/// Writes the string as JavaScript's `JSON.stringify` does. Of the escapes that JSON allows, only
/// `\/` and `\u` may need changing. Decoding the string would fail on half of a surrogate pair,
/// which a client makes when it cuts a text short.
fn push_string(string: &RawValue, out: &mut Vec<u8>) {
    let mut rest = string.get();
    while let Some(start) = memchr::memchr(b'\\', rest.as_bytes()) {
        out.extend_from_slice(&rest.as_bytes()[..start]);
        rest = &rest[start..];
        match rest.as_bytes()[1] {
            b'u' => {
                let units = std::iter::from_fn(|| take_unit(&mut rest));
                for decoded in char::decode_utf16(units) {
                    push_character(decoded.map_err(|error| error.unpaired_surrogate()), out);
                }
                continue;
            }
            b'/' => out.push(b'/'),
            other => out.extend([b'\\', other]),
        }
        rest = &rest[2..];
    }
    out.extend_from_slice(rest.as_bytes());
}

/// Takes a `\uXXXX` off the front of a string that the parser has checked.
fn take_unit(text: &mut &str) -> Option<u16> {
    let (digits, rest) = text.strip_prefix("\\u")?.split_at(4);
    *text = rest;
    Some(u16::from_str_radix(digits, 16).expect("four hex digits"))
}

/// An `Err` is half of a surrogate pair.
fn push_character(decoded: Result<char, u16>, out: &mut Vec<u8>) {
    let written = match decoded {
        Ok(c @ ('"' | '\\' | '\n' | '\r' | '\t')) => write!(out, "{}", c.escape_default()),
        Ok('\u{8}') => out.write_all(b"\\b"),
        Ok('\u{c}') => out.write_all(b"\\f"),
        Ok(c @ ..' ') => write!(out, "\\u{:04x}", u32::from(c)),
        Ok(c) => out.write_all(c.encode_utf8(&mut [0; 4]).as_bytes()),
        Err(half) => write!(out, "\\u{half:04x}"),
    };
    written.expect("a vector takes any bytes");
}

/// One event a line. A relay's other messages are passed over.
pub struct EventLines;

impl Framing for EventLines {
    fn step(&mut self, rest: &[u8], supply: Supply) -> Result<Option<Step>, LineError> {
        let keep_events = |step: Step| Step {
            record: step.record.filter(|line| !is_other_message(&rest[line.clone()])),
            ..step
        };
        Ok(Lines::NotBlank.step(rest, supply)?.map(keep_events))
    }
}

fn is_other_message(line: &[u8]) -> bool {
    const LABELS: [&str; 6] = ["EOSE", "NOTICE", "OK", "CLOSED", "COUNT", "AUTH"];

    let line = without_bom(line).trim_ascii();
    let first = line.strip_prefix(b"[").map(<[u8]>::trim_ascii_start);
    if first.is_none_or(|first| first.starts_with(b"\"EVENT\"")) {
        return false;
    }
    let items: Vec<&RawValue> = serde_json::from_slice(line).unwrap_or_default();
    items.first().is_some_and(|label| is_label(label, &LABELS))
}
