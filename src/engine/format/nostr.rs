//! Nostr's events (NIP-01): reading one from a line, and the serialization that its id is the hash of.

use std::fmt;
use std::io::Write;

use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::blocks::{Container, Framing, LineError, Lines, Step, Supply};
use super::filter::VERDICT;
use super::json::{self, MAX_DEPTH, Name, Repeated, Values};
use super::unicode::without_bom;
use super::{case, printable};

const SHAPE: &str = "each line is a Nostr event, or a relay's [\"EVENT\", …] message; or the file \
                     is one JSON array of events";

#[derive(Debug, thiserror::Error)]
pub enum EventError {
    #[error("byte {0} is not UTF-8\nhint: {SHAPE}")]
    Encoding(usize),
    #[error(
        "a carriage return inside the line\n\
         hint: some readers end a line there, so an event has none; end each line with LF or CRLF"
    )]
    CarriageReturn,
    #[error("not an event\nhint: {SHAPE}")]
    NoEvent,
    /// `line` counts from the event's first, which is 0.
    #[error("bad event at column {column}: {cause}\nhint: {SHAPE}")]
    Json { line: u64, column: usize, cause: String },
    #[error("bad event: nested more than {MAX_DEPTH} deep\nhint: put such a value in a string")]
    TooDeep,
    #[error("{0} is not a string\nhint: {SHAPE}")]
    NotText(&'static str),
}

/// An event, with its strings still in JSON as the line has them.
pub struct Event<'a> {
    id: &'a RawValue,
    pubkey: &'a RawValue,
    created_at: i64,
    kind: u64,
    tags: Vec<Vec<&'a RawValue>>,
    content: &'a RawValue,
    sig: &'a RawValue,
    /// Whether it has a further member that is [`VERDICT`] in some letter case.
    pub has_verdict: bool,
}

impl<'a> Event<'a> {
    pub fn parse(line: &'a [u8]) -> Result<Self, EventError> {
        match memchr::memchr(b'\r', line.trim_ascii_end()) {
            Some(_) => Err(EventError::CarriageReturn),
            None => Self::parse_item(line),
        }
    }

    /// [`Self::parse`] for an item of an array, which may have line ends in it.
    pub fn parse_item(item: &'a [u8]) -> Result<Self, EventError> {
        let line = simdutf8::compat::from_utf8(without_bom(item).trim_ascii_end())
            .map_err(|error| EventError::Encoding(error.valid_up_to() + 1))?;
        let object = match line.trim_ascii_start().starts_with('[') {
            true => in_message(line)?,
            false => line,
        };
        if !object.trim_ascii_start().starts_with('{') {
            return Err(EventError::NoEvent);
        }
        if json::is_too_deep(object) {
            return Err(EventError::TooDeep);
        }
        let offset = object.as_ptr().addr() - line.as_ptr().addr();
        let mut parser = serde_json::Deserializer::from_str(object);
        let event =
            parser.deserialize_map(EventVisitor).and_then(|event| parser.end().map(|()| event));
        let event = event.map_err(|error| bad_json(&error, offset))?;
        let Self { id, pubkey, content, sig, .. } = event;
        let members = [("`id`", id), ("`pubkey`", pubkey), ("`content`", content), ("`sig`", sig)];
        let tags = event.tags.iter().flatten().map(|&item| ("an item of a tag", item));
        match members.into_iter().chain(tags).find(|(_, value)| !is_string(value)) {
            Some((name, _)) => Err(EventError::NotText(name)),
            None => Ok(event),
        }
    }

    /// The id that the event claims, as JSON.
    pub fn written_id(&self) -> &'a str {
        self.id.get()
    }

    pub fn id(&self) -> Option<[u8; 32]> {
        from_hex(self.id)
    }

    pub fn key(&self) -> Option<[u8; 32]> {
        from_hex(self.pubkey)
    }

    pub fn signature(&self) -> Option<[u8; 64]> {
        from_hex(self.sig)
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

struct EventVisitor;

impl<'a> Visitor<'a> for EventVisitor {
    type Value = Event<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an event")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Event<'a>, M::Error> {
        let (mut id, mut pubkey, mut created_at, mut kind) = (None, None, None, None);
        let (mut tags, mut content, mut sig) = (None, None, None);
        let mut has_verdict = false;
        while let Some(Name(name)) = map.next_key()? {
            let is_repeated = match &*name {
                "id" => id.replace(map.next_value()?).is_some(),
                "pubkey" => pubkey.replace(map.next_value()?).is_some(),
                "created_at" => created_at.replace(map.next_value()?).is_some(),
                "kind" => kind.replace(map.next_value()?).is_some(),
                "tags" => tags.replace(map.next_value()?).is_some(),
                "content" => content.replace(map.next_value()?).is_some(),
                "sig" => sig.replace(map.next_value()?).is_some(),
                _ => {
                    has_verdict |= case::same(VERDICT, &name);
                    map.next_value::<IgnoredAny>().map(|_| is_member_in_any_case(&name))?
                }
            };
            if is_repeated {
                return Err(Error::custom(Repeated(name.into())));
            }
        }
        let missing = M::Error::missing_field;
        Ok(Event {
            id: id.ok_or_else(|| missing("id"))?,
            pubkey: pubkey.ok_or_else(|| missing("pubkey"))?,
            created_at: created_at.ok_or_else(|| missing("created_at"))?,
            kind: kind.ok_or_else(|| missing("kind"))?,
            tags: tags.ok_or_else(|| missing("tags"))?,
            content: content.ok_or_else(|| missing("content"))?,
            sig: sig.ok_or_else(|| missing("sig"))?,
            has_verdict,
        })
    }
}

fn is_member_in_any_case(name: &str) -> bool {
    let members = ["id", "pubkey", "created_at", "kind", "tags", "content", "sig"];
    members.iter().any(|member| case::same(member, name))
}

fn bad_json(error: &serde_json::Error, offset: usize) -> EventError {
    let cause = format!("{:.200}", printable(&json::cause_of(error)));
    let line = error.line().saturating_sub(1) as u64;
    EventError::Json { line, column: offset + error.column(), cause }
}

fn is_string(value: &RawValue) -> bool {
    value.get().starts_with('"')
}

fn is_label(item: &RawValue, labels: &[&str]) -> bool {
    serde_json::from_str::<String>(item.get()).is_ok_and(|label| labels.contains(&&*label))
}

/// The event of `["EVENT", SUBSCRIPTION, event]`, or of a client's `["EVENT", event]` or
/// `["AUTH", event]`.
fn in_message(line: &str) -> Result<&str, EventError> {
    let items: Vec<&RawValue> = serde_json::from_str(line).map_err(|error| bad_json(&error, 0))?;
    match items[..] {
        [label, event] if is_label(label, &["EVENT", "AUTH"]) => Ok(event.get()),
        [label, subscription, event] if is_label(label, &["EVENT"]) && is_string(subscription) => {
            Ok(event.get())
        }
        _ => Err(EventError::NoEvent),
    }
}

/// Takes only lower case, as NIP-01 requires. Relays compare ids and keys as text.
fn from_hex<const N: usize>(string: &RawValue) -> Option<[u8; N]> {
    let decode = |hex: &str| {
        let has_upper = hex.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase());
        // The library would also take a `0x` in front.
        let fits = hex.len() == 2 * N && !has_upper;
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

/// Writes one character of a string. An `Err` is half of a surrogate pair.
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

/// How an input holds its events, as its first line that is not blank shows.
#[derive(Default)]
pub enum EventFraming {
    #[default]
    Unknown,
    /// One event a line. A relay's other messages are passed over.
    Lines,
    Array(Values),
}

impl Framing for EventFraming {
    fn step(&mut self, rest: &[u8], supply: Supply) -> Result<Option<Step>, LineError> {
        if let Self::Unknown = self {
            // A relay's message is an array too, but one that starts with a string.
            match without_bom(rest).trim_ascii_start() {
                [b'[', after @ ..] => match after.trim_ascii_start().first() {
                    None if supply != Supply::Ended => return Ok(None),
                    Some(b'{' | b']') => *self = Self::Array(Values::default()),
                    _ => *self = Self::Lines,
                },
                // The last two are the start of a byte order mark.
                [] | [0xef] | [0xef, 0xbb] => {}
                _ => *self = Self::Lines,
            }
        }
        if let Self::Array(items) = self {
            return items.step(rest, supply);
        }
        let keep_events = |step: Step| Step {
            record: step.record.filter(|line| !is_other_message(&rest[line.clone()])),
            ..step
        };
        Ok(Lines::NotBlank.step(rest, supply)?.map(keep_events))
    }

    fn container(&self) -> Container {
        if let Self::Array(items) = self { items.container() } else { Container::None }
    }
}

/// Whether the line is a relay's message with no event in it (NIP-01, NIP-42, NIP-45). A label alone
/// does not show that, since anything could follow it.
fn is_other_message(line: &[u8]) -> bool {
    let line = without_bom(line).trim_ascii();
    let first = line.strip_prefix(b"[").map(<[u8]>::trim_ascii_start);
    if first.is_none_or(|first| first.starts_with(b"\"EVENT\"")) || line.contains(&b'\r') {
        return false;
    }
    let items: Vec<&RawValue> = serde_json::from_slice(line).unwrap_or_default();
    let [label, subject, ref rest @ ..] = items[..] else { return false };
    let is_flag = |item: &RawValue| matches!(item.get(), "true" | "false");
    let is_count = |item: &RawValue| {
        serde_json::from_str::<serde_json::Map<String, Value>>(item.get()).is_ok_and(|members| {
            members.get("count").is_some_and(Value::is_number)
                && !members.keys().any(|name| is_member_in_any_case(name))
        })
    };
    let labels: &[&str] = match *rest {
        [] => &["EOSE", "NOTICE", "CLOSED", "AUTH"],
        [message] if is_string(message) => &["CLOSED"],
        [flag] if is_flag(flag) => &["OK"],
        [flag, message] if is_flag(flag) && is_string(message) => &["OK"],
        [count] if is_count(count) => &["COUNT"],
        _ => &[],
    };
    is_string(subject) && is_label(label, labels)
}
