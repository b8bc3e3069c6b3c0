//! A table of keys, with the columns `kid` and `pub`, and perhaps `curve`.
//!
//! A cell of `pub` holds one public key: in the run's encoding, or in any form that a key file has.

use std::io::Read;

use zeroize::Zeroizing;

use super::{Entry, Found, KeyError, MAX_KEYS, Material, Placed, entries, minisign, openssh};
use crate::engine::format::blocks::{Blocks, Stream, Supply};
use crate::engine::format::encoding::Encoding;
use crate::engine::format::table::{self, Cells, Header, HeaderSearch, Rows};
use crate::engine::format::unicode::{AsUtf8, without_bom};
use crate::engine::format::{names, printable};
use crate::engine::suite::Suite;

const NEEDED: [&str; 2] = ["kid", "pub"];

/// What the flags say about keys that do not say it themselves.
#[derive(Clone, Copy, Default)]
pub struct KeyDefaults {
    pub suite: Option<Suite>,
    pub encoding: Encoding,
}

struct Columns {
    name: usize,
    key: usize,
    curve: Option<usize>,
}

fn search(text: &[u8]) -> table::Found {
    let wanted = NEEDED.map(|name| vec![name.into()]).into();
    HeaderSearch { wanted, delimiter: None, may_be_json: true }.find(text, Supply::Ended)
}

/// The file in UTF-8, with its `#` lines left blank. No byte is replaced, since that could make two
/// names one. The file may yet prove to be a private key's.
fn text_of(file: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
    let mut text = Zeroizing::new(Vec::with_capacity(2 * file.len() + 64));
    AsUtf8::new(file).read_to_end(&mut text).ok()?;
    for line in text.split_mut(|byte| b"\r\n".contains(byte)) {
        if without_bom(line).trim_ascii_start().starts_with(b"#") {
            line.fill(b' ');
        }
    }
    Some(text)
}

/// `None` if the file is no such table.
pub fn read(file: &[u8], flags: KeyDefaults) -> Option<Found> {
    let text = text_of(file)?;
    let table::Found::Header(header, above) = search(&text) else { return None };
    // A file has one format, and the comment of another format's key could pass for a header.
    let (top, rows) = text.split_at(above.len);
    let is_other = |line: &str| {
        openssh::has_key(line) || line.contains("-----BEGIN") || minisign::starts(line)
    };
    let is_table = !String::from_utf8_lossy(top).lines().any(is_other);
    is_table.then(|| read_rows(header, rows, above.lines as u64, flags))
}

/// For a file that has no key in any form: why it is no table of keys, if it looks like a table.
pub fn lacks_columns(file: &[u8]) -> Option<KeyError> {
    let table::Found::NoHeader(Some(header)) = search(&text_of(file)?) else { return None };
    let missing = NEEDED.into_iter().find(|name| !header.has(name))?;
    NEEDED
        .iter()
        .any(|name| header.has(name))
        .then(|| KeyError::Table(format!("it has no column `{missing}`")))
}

fn read_rows(header: Header, rows: &[u8], lines_above: u64, flags: KeyDefaults) -> Found {
    let columns = Columns::of(&header).map_err(|error| (Some(lines_above), error))?;
    let mut cells = Cells::new(header.delimiter, header.names.len());
    let mut blocks = Blocks::new(Stream::file(rows), Box::new(Rows::new(header, None)));
    let mut found = Vec::new();
    while let Some(block) = blocks.wait().map_err(|error| (None, damaged(error)))? {
        for frame in block.frames() {
            let line = Some(lines_above + frame.line);
            cells.read_whole(frame.text).map_err(|error| (line, damaged(error)))?;
            let entry = columns.entry(&cells, flags).map_err(|error| (line, error))?;
            // A row that went unheard would make its device's records invalid, so each must be good.
            found.push(Entry { line, is_listed: false, ..entry });
            if found.len() > MAX_KEYS {
                return Err((line, KeyError::TooMany));
            }
        }
    }
    if found.is_empty() { Err((Some(lines_above), damaged("it has no rows"))) } else { Ok(found) }
}

fn damaged(cause: impl ToString) -> KeyError {
    KeyError::Table(cause.to_string().lines().next().unwrap_or_default().into())
}

impl Columns {
    fn of(header: &Header) -> Result<Self, KeyError> {
        let only = |name| match header.columns_named(name).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [column] => Ok(Some(column)),
            _ => Err(damaged(format!("it has two columns named `{name}`"))),
        };
        let needed = |name| only(name).map(|column| column.expect("the search has found it"));
        Ok(Self { name: needed("kid")?, key: needed("pub")?, curve: only("curve")? })
    }

    fn entry(&self, cells: &Cells, flags: KeyDefaults) -> Result<Entry, KeyError> {
        let cell = |column| {
            str::from_utf8(cells.get(column).trim_ascii()).map_err(|_| damaged("it is not UTF-8"))
        };
        let (name, key) = (cell(self.name)?, cell(self.key)?);
        if name.is_empty() || key.is_empty() {
            return Err(damaged("a row needs both its `kid` and its `pub`"));
        }
        let curve = match self.curve.map(cell).transpose()? {
            None | Some("") => None,
            Some(curve) => {
                Some(names::curve(curve).map_err(|error| KeyError::of_curve(curve, error))?.into())
            }
        };
        let entry = only_key(key, Suite::settle(curve, flags.suite), flags.encoding)?;
        match &entry.key {
            Ok(Material { suite, .. }) if curve.is_some_and(|curve| curve != suite.usual()) => {
                Err(damaged(format!("the key of `{}` is not on its `curve`", printable(name))))
            }
            _ => Ok(Entry { names: vec![name.into()], ..entry }),
        }
    }
}

fn only_key(cell: &str, suite: Option<Suite>, encoding: Encoding) -> Result<Entry, KeyError> {
    let mut bytes = Vec::new();
    let in_hex = encoding.decode_into(cell, &mut bytes).map(|()| const_hex::encode(bytes));
    let found = match in_hex {
        Ok(hex) => entries(hex.as_bytes(), suite)
            .or_else(|error| entries(cell.as_bytes(), suite).or(Err(error))),
        Err(_) => entries(cell.as_bytes(), suite),
    };
    let found = found.map_err(|(_, error): Placed<KeyError>| error)?;
    <[_; 1]>::try_from(found).map(|[entry]| entry).map_err(|_| KeyError::NotOnePublicKey)
}
