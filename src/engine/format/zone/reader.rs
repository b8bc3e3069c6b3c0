//! Takes a zone file's entries, one after another, to records in canonical form (RFC 4034, §6.2).

use domain::base::iana::Class;
use domain::base::rdata::ComposeRecordData;
use domain::zonefile::inplace::{self, Zonefile};

use super::syntax::Words;
use super::{Entry, Rtype, rdata};
use crate::engine::format::printable;

#[derive(Debug, thiserror::Error)]
pub enum ZoneError {
    #[error(
        "{0} is not read\nhint: a zone is one file of records, as its signer writes it; \
         `named-compilezone` makes such a file"
    )]
    Directive(String),
    #[error("unknown type or class \"{0}\"\nhint: a record is `OWNER [TTL] [IN] TYPE DATA`")]
    Type(String),
    #[error(
        "the record has no owner\nhint: only after another record may a line start with a space"
    )]
    NoOwner,
    #[error(
        "a name is relative, and there is no origin\nhint: start the file with `$ORIGIN` and the zone's name"
    )]
    NoOrigin,
    #[error("bad {what}: {cause}\nhint: ecbv reads zones as ldns, BIND and Knot write them")]
    Bad { what: String, cause: String },
}

impl ZoneError {
    fn bad(what: impl ToString, cause: &str) -> Self {
        Self::Bad { what: what.to_string(), cause: excerpt(cause.as_bytes()) }
    }
}

fn excerpt(bytes: &[u8]) -> String {
    format!("{:.80}", printable(&String::from_utf8_lossy(bytes)))
}

pub struct Record<'a> {
    pub owner: &'a [u8],
    pub rtype: Rtype,
    /// `None` for a type whose text ecbv cannot read. It has at most 65,535 bytes.
    pub data: Option<&'a [u8]>,
}

pub struct RecordReader {
    scanner: Scanner,
    /// The last owner, and how it was written if the origin is still the same.
    owner: Option<Vec<u8>>,
    owner_word: Vec<u8>,
}

impl Default for RecordReader {
    fn default() -> Self {
        let scanner = Scanner { zonefile: fresh_zonefile(), line: Vec::new(), data: Vec::new() };
        Self { scanner, owner: None, owner_word: Vec::new() }
    }
}

impl RecordReader {
    /// `None` for a directive. After an error, the next entry can still be read.
    pub fn read(&mut self, text: &[u8]) -> Result<Option<Record<'_>>, ZoneError> {
        let entry = Entry::split(text);
        if entry.owner.is_none() && entry.kind.starts_with(b"$") {
            return self.obey(entry).map(|()| None);
        }
        if let Some(word) = entry.owner.filter(|&word| word != self.owner_word) {
            self.owner = None;
            self.owner_word.clear();
            self.owner = Some(self.scanner.name(word)?.into());
            self.owner_word.extend_from_slice(word);
        }
        let owner = self.owner.as_deref().ok_or(ZoneError::NoOwner)?;
        let rtype = Rtype::from_bytes(entry.kind);
        let rtype = rtype.ok_or_else(|| ZoneError::Type(excerpt(entry.kind)))?;
        Ok(Some(Record { owner, rtype, data: self.scanner.data(rtype, entry.data)? }))
    }

    fn obey(&mut self, mut entry: Entry) -> Result<(), ZoneError> {
        let (is_origin, directive) = (entry.is("$ORIGIN"), excerpt(entry.kind));
        if !is_origin && !entry.is("$TTL") {
            return Err(ZoneError::Directive(directive));
        }
        let (Some(word), None) = (entry.data.next(), entry.data.next()) else {
            return Err(ZoneError::bad(directive, "it takes one word"));
        };
        entry.data.finish().map_err(|flaw| ZoneError::bad(&directive, flaw))?;
        if is_origin {
            self.owner_word.clear();
            self.scanner.set_origin(word)?;
        }
        Ok(())
    }
}

/// The type whose data the library reads in the same way, if there is one.
fn written_like(rtype: Rtype) -> Option<Rtype> {
    use Rtype as T;

    match rtype {
        T::A | T::AAAA | T::NS | T::SOA | T::CNAME | T::DNAME | T::PTR | T::MX | T::TXT => {
            Some(rtype)
        }
        T::RRSIG | T::NSEC | T::NSEC3 | T::NSEC3PARAM | T::ZONEMD => Some(rtype),
        T::DNSKEY | T::CDNSKEY | T::DS | T::CDS => Some(rtype),
        T::SRV | T::NAPTR | T::SVCB | T::HTTPS | T::CAA | T::HINFO | T::RP => Some(rtype),
        T::TLSA | T::SSHFP | T::OPENPGPKEY | T::IPSECKEY => Some(rtype),
        T::MB | T::MD | T::MF | T::MG | T::MINFO | T::MR => Some(rtype),
        T::SPF | T::AVC | T::NINFO | T::RESINFO | T::WALLET => Some(T::TXT),
        T::AFSDB | T::RT | T::KX => Some(T::MX),
        T::SMIMEA => Some(T::TLSA),
        T::DHCID => Some(T::OPENPGPKEY),
        T::KEY => Some(T::DNSKEY),
        T::DLV => Some(T::DS),
        _ => None,
    }
}

/// The library's parser, which is given one short line at a time.
struct Scanner {
    zonefile: Zonefile,
    line: Vec<u8>,
    data: Vec<u8>,
}

fn fresh_zonefile() -> Zonefile {
    let mut zonefile = Zonefile::new();
    zonefile.set_default_class(Class::IN);
    zonefile
}

impl Scanner {
    /// Starts data of any type in hex (RFC 3597).
    const GENERIC: &[u8] = b"\\#";

    fn set_origin(&mut self, word: &[u8]) -> Result<(), ZoneError> {
        self.name(word)?;
        self.start("$ORIGIN");
        self.push_name(word);
        self.scan("name")
    }

    fn name(&mut self, word: &[u8]) -> Result<&[u8], ZoneError> {
        self.start(". NS");
        self.push_name(word);
        self.scan("name")?;
        match super::name::split(&self.data) {
            Some((name, [])) => Ok(name),
            _ => Err(ZoneError::bad("name", "it has an empty label")),
        }
    }

    fn data(&mut self, rtype: Rtype, mut words: Words) -> Result<Option<&[u8]>, ZoneError> {
        let first = words.next();
        let like =
            if first == Some(Self::GENERIC) { Some(Rtype::NULL) } else { written_like(rtype) };
        self.start(". ");
        self.line.extend_from_slice(like.and_then(Rtype::to_mnemonic).unwrap_or_default());
        let is_text = matches!(like, Some(Rtype::TXT | Rtype::HINFO | Rtype::CAA));
        for word in first.into_iter().chain(&mut words) {
            if is_text { self.push(word) } else { self.push_name(word) }
        }
        let bad = |cause| ZoneError::bad(format!("{rtype} record"), cause);
        words.finish().map_err(bad)?;
        if like.is_none() {
            return Ok(None);
        }
        self.scan(format_args!("{rtype} record"))?;
        if self.data.len() > usize::from(u16::MAX) {
            return Err(bad("its data has more than 65,535 bytes"));
        }
        rdata::canonicalize(rtype, &mut self.data).ok_or_else(|| bad("a name in it is damaged"))?;
        Ok(Some(&self.data))
    }

    fn start(&mut self, text: &str) {
        self.line.clear();
        self.line.extend_from_slice(text.as_bytes());
    }

    /// Servers take any byte as it stands, and the library only printable ASCII.
    fn push(&mut self, word: &[u8]) {
        let is_printable = |byte: &u8| matches!(byte, b' '..=b'~');
        self.line.push(b' ');
        if word.iter().fold(true, |all, byte| all & is_printable(byte)) {
            return self.line.extend_from_slice(word);
        }
        let mut is_escaped = false;
        for byte in word {
            match (is_printable(byte), is_escaped) {
                (true, _) => self.line.push(*byte),
                (false, true) => self.line.extend(format!("{byte:03}").bytes()),
                (false, false) => self.line.extend(format!("\\{byte:03}").bytes()),
            }
            is_escaped = !is_escaped && *byte == b'\\';
        }
    }

    /// In a record's data the library takes `@` for a label, and the empty name for the origin.
    fn push_name(&mut self, word: &[u8]) {
        self.push(if word == b"@" { b"\"\"" } else { word });
    }

    /// Takes the line to the data of its record.
    fn scan(&mut self, what: impl ToString) -> Result<(), ZoneError> {
        self.line.push(b'\n');
        self.zonefile.extend_from_slice(&self.line);
        self.data.clear();
        match self.zonefile.next_entry() {
            Ok(Some(inplace::Entry::Record(record))) => {
                let Ok(()) = record.data().compose_canonical_rdata(&mut self.data);
                Ok(())
            }
            Ok(_) => Ok(()),
            Err(error) => Err(self.recover(what, &error.to_string())),
        }
    }

    fn recover(&mut self, what: impl ToString, error: &str) -> ZoneError {
        let origin = self.zonefile.origin();
        self.zonefile = fresh_zonefile();
        origin.into_iter().for_each(|origin| self.zonefile.set_origin(origin));
        // The library's line and column are not the file's.
        match error.split_once(": ").map_or(error, |(_, cause)| cause) {
            "missing origin" => ZoneError::NoOrigin,
            cause => ZoneError::bad(what, cause),
        }
    }
}
