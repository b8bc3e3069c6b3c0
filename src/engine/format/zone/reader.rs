//! Takes a zone file's entries to records in canonical form (RFC 4034, §6.2).
//!
//! The meaning of an entry's words depends only on the origin. So a quick pass over the directives
//! finds the origin of each piece of the file, and the pieces are parsed side by side. A last pass, in
//! order, gives each record the owner and the TTL that it leaves out.

use std::ops::Range;
use std::str::FromStr;

use super::fields::{Flaw, SECONDS, Scanner, push_name};
use super::{Entry, Rtype, name, word};
use crate::engine::format::blocks::Frame;
use crate::engine::format::printable;

#[derive(Debug, thiserror::Error)]
pub enum ZoneError {
    #[error(
        "{0} is not read\nhint: the directives are $ORIGIN, $TTL and $INCLUDE; \
         `named-compilezone` writes a zone without the others"
    )]
    Directive(String),
    #[error("unknown type or class \"{0}\"\nhint: a record is `OWNER [TTL] [IN] TYPE DATA`")]
    Type(String),
    #[error(
        "the record has no owner\nhint: only after another record may a line start with a space"
    )]
    NoOwner,
    #[error("a name is relative, and there is no origin\nhint: give the zone's name with --origin")]
    NoOrigin,
    #[error("bad {what}: {cause}\nhint: ecbv reads zones as ldns, BIND and Knot write them")]
    Bad { what: String, cause: String },
}

impl ZoneError {
    fn of(flaw: Flaw, what: impl ToString) -> Self {
        let cause = match flaw {
            Flaw::NoOrigin => return Self::NoOrigin,
            Flaw::Expected(expected, None) => format!("it ends before {expected}"),
            Flaw::Expected(expected, Some(word)) => {
                format!("expected {expected}, not \"{}\"", excerpt(word))
            }
            Flaw::Other(cause) => cause.into(),
        };
        Self::Bad { what: what.to_string(), cause }
    }
}

fn excerpt(bytes: &[u8]) -> String {
    format!("{:.80}", printable(&String::from_utf8_lossy(&bytes[..bytes.len().min(320)])))
}

/// The name that relative names end in, in wire form.
#[derive(Clone)]
pub struct Origin(Vec<u8>);

impl Origin {
    pub fn is(&self, name: &[u8]) -> bool {
        self.0.eq_ignore_ascii_case(name)
    }
}

impl FromStr for Origin {
    type Err = &'static str;

    /// The last dot may be left out.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut wire = Vec::new();
        name::push(text.as_bytes(), Some(&[0]), &mut wire)
            .map_err(|_| "the origin is not a domain name")?;
        Ok(Self(wire))
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&name::to_text(&self.0))
    }
}

pub struct Record<'a> {
    /// The owner's name, in lower case.
    pub owner: &'a [u8],
    /// `None` if neither the record nor anything before it gives one.
    pub ttl: Option<u32>,
    pub rtype: Rtype,
    /// It has the fields of its type, and at most 65,535 bytes.
    pub data: &'a [u8],
}

/// What an entry stands for.
pub enum Item<'a> {
    Record(Record<'a>),
    /// A path as it is written, and the reader for that file.
    Include(&'a [u8], &'a mut Reader),
    /// A directive that has been obeyed, or the TSIG record of a transfer.
    Nothing,
    /// An entry that is no record. Those after it can still be read.
    Malformed(ZoneError),
    /// An entry without which the rest cannot be understood.
    Fatal(ZoneError),
}

/// What the entries so far mean for those that follow.
pub struct Reader {
    origin: Option<Origin>,
    /// The last owner. It is empty if there is none.
    owner: Vec<u8>,
    /// What `$TTL` has set, which counts before the last TTL of a record (RFC 2308, §4).
    default_ttl: Option<u32>,
    last_ttl: Option<u32>,
}

/// An entry as far as it can be read alone. Its ranges are places among its piece's bytes.
enum Parsed {
    Record { ttl: Option<u32>, rtype: Rtype, data: Range<usize> },
    Directive(Result<Directive, ZoneError>),
    Tsig,
    Malformed(ZoneError),
}

enum Directive {
    Origin(Origin),
    Ttl(u32),
    Include(Vec<u8>, Option<Origin>),
}

/// Some entries in a row, each with its owner if it names one. A bad owner is an empty range.
pub struct Piece {
    bytes: Vec<u8>,
    entries: Vec<(Option<Range<usize>>, Parsed)>,
}

impl Reader {
    pub fn new(origin: Option<Origin>) -> Self {
        Self { origin, owner: Vec::new(), default_ttl: None, last_ttl: None }
    }

    /// The origin at the start of the file.
    pub fn origin(&self) -> Option<Origin> {
        self.origin.clone()
    }

    /// Gives `take` each entry of the file's next piece, in order.
    pub fn read<'a, E>(
        &mut self,
        Piece { bytes, entries }: Piece,
        frames: impl Iterator<Item = Frame<'a>>,
        take: &mut dyn FnMut(&Frame, Item) -> Result<(), E>,
    ) -> Result<(), E> {
        for ((owner, parsed), frame) in entries.into_iter().zip(frames) {
            if let Some(owner) = owner {
                bytes[owner].clone_into(&mut self.owner);
            }
            self.complete(parsed, &bytes, &mut |item| take(&frame, item))?;
        }
        Ok(())
    }

    fn complete<E>(
        &mut self,
        parsed: Parsed,
        bytes: &[u8],
        take: &mut dyn FnMut(Item) -> Result<(), E>,
    ) -> Result<(), E> {
        take(match parsed {
            Parsed::Record { .. } if self.owner.is_empty() => Item::Malformed(ZoneError::NoOwner),
            Parsed::Record { ttl, rtype, data } => {
                self.last_ttl = ttl.or(self.last_ttl);
                let ttl = ttl.or(self.default_ttl).or(self.last_ttl);
                Item::Record(Record { owner: &self.owner, ttl, rtype, data: &bytes[data] })
            }
            Parsed::Directive(Ok(Directive::Ttl(ttl))) => {
                self.default_ttl = Some(ttl);
                Item::Nothing
            }
            Parsed::Directive(Ok(Directive::Include(path, origin))) => {
                // As in BIND, the file's TTLs outlast it, and its origin and owner do not.
                let mut inner = Self { origin, owner: Vec::new(), ..*self };
                let taken = take(Item::Include(&path, &mut inner));
                (self.default_ttl, self.last_ttl) = (inner.default_ttl, inner.last_ttl);
                return taken;
            }
            Parsed::Directive(Ok(Directive::Origin(_))) | Parsed::Tsig => Item::Nothing,
            Parsed::Directive(Err(error)) => Item::Fatal(error),
            Parsed::Malformed(error) => Item::Malformed(error),
        })
    }
}

impl Piece {
    /// Takes `origin` from the start of these entries to their end, without parsing the records.
    pub fn skim<'a>(frames: impl Iterator<Item = Frame<'a>>, origin: &mut Option<Origin>) {
        for frame in frames.filter(|frame| Entry::is_directive(frame.text)) {
            let _ = directive(frame.text, origin);
        }
    }

    /// `origin` is that at the start of these entries.
    pub fn parse(frames: &[Frame], mut origin: Option<Origin>) -> Self {
        let mut bytes = Vec::with_capacity(frames.iter().map(|frame| frame.text.len()).sum());
        let parse = |frame: &Frame| match frame.text {
            text if Entry::is_directive(text) => {
                (None, Parsed::Directive(directive(text, &mut origin)))
            }
            text => owned_record(text, origin.as_ref().map(|origin| &origin.0[..]), &mut bytes),
        };
        let entries = frames.iter().map(parse).collect();
        Self { bytes, entries }
    }
}

/// Reads a directive, and sets the origin if it says so.
fn directive(text: &[u8], origin: &mut Option<Origin>) -> Result<Directive, ZoneError> {
    let entry = Entry::split(text);
    let mut scanner = Scanner {
        words: entry.data.clone(),
        origin: origin.as_ref().map(|origin| &origin.0[..]),
        out: &mut Vec::new(),
    };
    let take_origin = |scanner: &mut Scanner<'_, '_>| Origin(std::mem::take(scanner.out));
    let scanned = if entry.is("$ORIGIN") {
        scanner.name().map(|()| Directive::Origin(take_origin(&mut scanner)))
    } else if entry.is("$TTL") {
        scanner.take(SECONDS, word::seconds).map(Directive::Ttl)
    } else if entry.is("$INCLUDE") {
        let mut path = Vec::new();
        let pushed = scanner.take("a path", |word| word::push_string(word, &mut path));
        let inner = pushed.and_then(|()| match scanner.peek() {
            Some(_) => scanner.name().map(|()| Some(take_origin(&mut scanner))),
            None => Ok(origin.clone()),
        });
        inner.map(|inner| Directive::Include(path, inner))
    } else {
        return Err(ZoneError::Directive(excerpt(entry.kind)));
    };
    let directive = scanned.and_then(|directive| match scanner.words.next() {
        Some(word) => Err(Flaw::Expected("no more words", Some(word))),
        None => scanner.words.finish().map(|()| directive).map_err(Flaw::Other),
    });
    if let Ok(Directive::Origin(new)) = &directive {
        *origin = Some(new.clone());
    }
    directive.map_err(|flaw| ZoneError::of(flaw, excerpt(entry.kind)))
}

/// Appends a record's owner, if it names one, and its data.
fn owned_record(
    text: &[u8],
    origin: Option<&[u8]>,
    bytes: &mut Vec<u8>,
) -> (Option<Range<usize>>, Parsed) {
    let (entry, start) = (Entry::split(text), bytes.len());
    if let Some(Err(flaw)) = entry.owner.map(|word| push_name(word, origin, bytes)) {
        // What is no record at all is not blamed on its first word.
        let other = Rtype::parse(entry.kind).is_none().then(|| other_class(entry).err()).flatten();
        return (Some(0..0), Parsed::Malformed(other.unwrap_or(ZoneError::of(flaw, "name"))));
    }
    // A label's length is below the code of `A`.
    bytes[start..].make_ascii_lowercase();
    let owner = entry.owner.map(|_| start..bytes.len());
    (owner, record(entry, origin, bytes).unwrap_or_else(Parsed::Malformed))
}

fn record(entry: Entry, origin: Option<&[u8]>, bytes: &mut Vec<u8>) -> Result<Parsed, ZoneError> {
    let Some(rtype) = Rtype::parse(entry.kind) else { return other_class(entry) };
    // These types belong to messages and queries (RFC 6895, §3.1), and no server loads them.
    if matches!(rtype.0, 0 | 41 | 128..=255) {
        return Err(ZoneError::of(
            Flaw::Other("no zone can hold this type"),
            format_args!("{rtype} record"),
        ));
    }
    let ttl = entry.ttl.map(|ttl| word::seconds(ttl).ok_or(Flaw::Expected(SECONDS, Some(ttl))));
    let ttl = ttl.transpose().map_err(|flaw| ZoneError::of(flaw, "TTL"))?;
    let start = bytes.len();
    let mut scanner = Scanner { words: entry.data, origin, out: bytes };
    let scanned = scanner.data(rtype);
    // A flaw of the text explains any flaw of its fields.
    match scanner.words.finish().map_err(Flaw::Other).and(scanned) {
        Ok(()) => Ok(Parsed::Record { ttl, rtype, data: start..bytes.len() }),
        Err(flaw) => Err(ZoneError::of(flaw, format_args!("{rtype} record"))),
    }
}

/// `dig` prints the TSIG record of each message of a transfer, though it is no part of the zone.
fn other_class(mut entry: Entry) -> Result<Parsed, ZoneError> {
    let is_tsig = entry.is("ANY") && entry.data.next() == Some(b"TSIG");
    match entry.data.finish() {
        Ok(()) if is_tsig => Ok(Parsed::Tsig),
        Err(flaw) => Err(ZoneError::of(Flaw::Other(flaw), "line")),
        Ok(()) if entry.kind.is_empty() => {
            Err(ZoneError::of(Flaw::Expected("its type", None), "record"))
        }
        Ok(()) => Err(ZoneError::Type(excerpt(entry.kind))),
    }
}
