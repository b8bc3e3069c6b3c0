//! A table of keys, with a column of names, one of keys, and perhaps `curve`.
//!
//! A cell holds one public key: in the run's encoding, or in any form that a key file has.
//! A table may be long, so it is read as a stream, and its blocks are parsed on all threads.

use std::io::{self, Read};

use zeroize::Zeroizing;

use super::{Entry, KeyError, MAX_KEYS, Material, Placed, bare, entries, minisign, openssh, pem};
use crate::engine::format::blocks::{Block, Blocks, Framing, LineError, Step, Stream, Supply};
use crate::engine::format::encoding::Encoding;
use crate::engine::format::table::{Cells, Found, Header, HeaderSearch, Rows, first_line};
use crate::engine::format::unicode::{AsUtf8, without_bom};
use crate::engine::format::{case, names, printable};
use crate::engine::parallel;
use crate::engine::suite::Suite;

const NAME_COLUMN: &str = "kid";
/// The keys are in the first of these that the table has.
const KEY_COLUMNS: [&str; 4] = ["pub", "pubkey", "public_key", "key"];
/// How many blocks each thread gets at a time.
const BLOCKS_PER_THREAD: usize = 8;

/// What the flags say about keys that do not say it themselves.
#[derive(Clone, Copy, Default)]
pub struct KeyDefaults {
    pub suite: Option<Suite>,
    pub encoding: Encoding,
}

/// A table whose header has been found and checked.
pub struct KeyTable {
    header: Header,
    /// The step over the header and the lines above it.
    top: Step,
    name_column: usize,
    key_column: usize,
    curve_column: Option<usize>,
    /// How many lines above the header are passed over as its title.
    pub title_lines: usize,
}

/// The search wants a column of names, and one of keys.
fn search(name_column: Option<&str>) -> HeaderSearch {
    let names = [NAME_COLUMN].into_iter().chain(name_column).map(String::from).collect();
    let is_free = |column: &&str| !name_column.is_some_and(|name| case::same(name, column));
    let keys = KEY_COLUMNS.into_iter().filter(is_free).map(String::from).collect();
    HeaderSearch { wanted: vec![names, keys], read: Vec::new(), delimiter: None, may_be_json: true }
}

fn is_comment(text: &[u8]) -> bool {
    without_bom(text).iter().find(|byte| !b" \t".contains(byte)) == Some(&b'#')
}

/// The start of a file in UTF-8, with its `#` lines left blank. No byte is replaced, since that could
/// make two names one. The file may yet prove to be a private key's.
fn text_of(file: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
    let head = &file[..file.len().min(KeyTable::HEAD)];
    let mut text = Zeroizing::new(Vec::with_capacity(2 * head.len() + 64));
    AsUtf8::new(head).read_to_end(&mut text).ok()?;
    for line in text.split_mut(|byte| b"\r\n".contains(byte)).filter(|line| is_comment(line)) {
        line.fill(b' ');
    }
    Some(text)
}

/// For a file that has no key in any form: why it is no table of keys, if it looks like a table.
pub fn lacks_columns(file: &[u8]) -> Option<KeyError> {
    let Found::NoHeader(Some(header)) = search(None).find(&text_of(file)?, Supply::Ended) else {
        return None;
    };
    let missing = match (header.has(NAME_COLUMN), KEY_COLUMNS.iter().any(|name| header.has(name))) {
        (false, true) => NAME_COLUMN,
        (true, false) => KEY_COLUMNS[0],
        _ => return None,
    };
    Some(KeyError::Table(format!("it has no column `{missing}`")))
}

fn damaged(cause: impl ToString) -> KeyError {
    KeyError::Table(cause.to_string().lines().next().unwrap_or_default().into())
}

impl KeyTable {
    /// How many bytes of a file are searched for a header.
    pub const HEAD: usize = 1 << 20;

    /// The table that a file with this start holds, if it holds one. If it has no `kid`, its names
    /// are in `name_column`.
    pub fn find(head: &[u8], name_column: Option<&str>) -> Result<Option<Self>, Placed<KeyError>> {
        let (Some(text), mut search) = (text_of(head), search(name_column)) else {
            return Ok(None);
        };
        let Found::Header(header, top) = search.find(&text, Supply::Ended) else { return Ok(None) };
        // A file has one format, and the comment of another format's key could pass for a header.
        let is_other = |line: &str| {
            openssh::has_key(line) || line.contains("-----BEGIN") || minisign::starts(line)
        };
        if String::from_utf8_lossy(&text[..top.len]).lines().any(is_other) {
            return Ok(None);
        }
        let [names, keys] = [0, 1].map(|group| {
            let found = search.wanted[group].iter().find(|name| header.has(name));
            found.expect("the search has found it").clone()
        });
        search.read = vec![names.clone(), keys.clone(), "curve".into()];
        let title_lines = search
            .check(&header, &text[..top.len], true)
            .map_err(|(below, cause)| (Some(1 + below), KeyError::AmbiguousTable(cause)))?;
        let only = |name| match header.columns_named(name).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [column] => Ok(Some(column)),
            _ => {
                let cause = format!("it has two columns named `{}`", printable(name));
                Err((Some(top.lines as u64), damaged(cause)))
            }
        };
        let needed = |name| only(name).map(|column| column.expect("the search has found it"));
        let (name_column, key_column, curve_column) =
            (needed(&names)?, needed(&keys)?, only("curve")?);
        Ok(Some(Self { header, top, name_column, key_column, curve_column, title_lines }))
    }

    /// Reads the whole file, from its first byte. `finish` runs on any thread, on the entries of a
    /// block, and its results come in order. The caller stops at the first error.
    pub(super) fn parts<'a, T: Send + 'a>(
        self,
        file: impl Read + Send + 'a,
        defaults: KeyDefaults,
        finish: impl Fn(Vec<Entry>) -> Result<T, Placed<KeyError>> + Sync + 'a,
    ) -> impl Iterator<Item = Result<T, Placed<KeyError>>> + 'a {
        let rows = Rows::new(self.header.clone(), None, false);
        let mut rest = AsUtf8::new(file);
        // The top has been read before, so it is in memory and reading it cannot fail.
        let _ = io::copy(&mut (&mut rest).take(self.top.len as u64), &mut io::sink());
        let mut blocks = Blocks::new(Stream::file(rest), Box::new(CommentedRows(rows)));
        let (lines_above, mut count) = (self.top.lines as u64, 0);
        let mut next_block = move || loop {
            let block = match blocks.wait() {
                Ok(Some(block)) => block,
                Ok(None) if count > 0 => return None,
                Ok(None) => return Some(Err((Some(lines_above), damaged("it has no rows")))),
                Err(error) => return Some(Err((None, damaged(error)))),
            };
            if let Some(excess) = block.frames().nth(MAX_KEYS - count) {
                return Some(Err((Some(lines_above + excess.line), KeyError::TooMany)));
            }
            count += block.frames().len();
            if block.frames().len() > 0 {
                return Some(Ok(block));
            }
        };
        let next_parts = move || {
            let (mut blocks, mut error) = (Vec::new(), None);
            while error.is_none() && blocks.len() < BLOCKS_PER_THREAD * parallel::threads() {
                match next_block() {
                    Some(Ok(block)) => blocks.push(block),
                    Some(Err(fault)) => error = Some(fault),
                    None => break,
                }
            }
            let mut parts = parallel::map(&blocks, |block| finish(self.entries(block, defaults)?));
            parts.extend(error.map(Err));
            Some(parts).filter(|parts| !parts.is_empty())
        };
        std::iter::from_fn(next_parts).flatten()
    }

    fn entries(&self, block: &Block, defaults: KeyDefaults) -> super::Found {
        let mut cells = Cells::new(self.header.delimiter, self.header.names.len());
        let (mut found, mut scratch) =
            (Vec::with_capacity(block.frames().len()), Scratch::default());
        for frame in block.frames() {
            let line = Some(self.top.lines as u64 + frame.line);
            cells.read_whole(frame.text).map_err(|error| (line, damaged(error)))?;
            let entry =
                self.entry(&cells, defaults, &mut scratch).map_err(|error| (line, error))?;
            // A row that went unheard would make its device's records invalid, so each must be good.
            found.push(Entry { line, is_listed: false, ..entry });
        }
        Ok(found)
    }

    fn entry(
        &self,
        cells: &Cells,
        defaults: KeyDefaults,
        scratch: &mut Scratch,
    ) -> Result<Entry, KeyError> {
        let cell = |column| {
            str::from_utf8(cells.get(column).trim_ascii()).map_err(|_| damaged("it is not UTF-8"))
        };
        let (name, key) = (cell(self.name_column)?, cell(self.key_column)?);
        if name.is_empty() || key.is_empty() {
            return Err(damaged("a row needs both its `kid` and its `pub`"));
        }
        let curve = match self.curve_column.map(cell).transpose()? {
            None | Some("") => None,
            Some(curve) => Some(scratch.curve(curve)?),
        };
        let suite = Suite::settle(curve, defaults.suite);
        let entry = only_key(key, suite, defaults.encoding, &mut scratch.bytes)?;
        match &entry.key {
            Ok(Material { suite, .. }) if curve.is_some_and(|curve| curve != suite.usual()) => {
                Err(damaged(format!("the key of `{}` is not on its `curve`", printable(name))))
            }
            _ => Ok(Entry { names: vec![name.into()], ..entry }),
        }
    }
}

/// The rows of a table, without the lines that start with `#`.
struct CommentedRows(Rows);

impl Framing for CommentedRows {
    fn step(&mut self, rest: &[u8], supply: Supply) -> Result<Option<Step>, LineError> {
        match is_comment(rest) {
            true => Ok(first_line(rest, supply).map(|line| Step { record: None, ..line })),
            false => self.0.step(rest, supply),
        }
    }
}

/// What the rows of one block share.
#[derive(Default)]
struct Scratch {
    bytes: Zeroizing<Vec<u8>>,
    /// The curves that rows have named, as they are spelled. Looking up an alias is slow.
    curves: foldhash::HashMap<String, Suite>,
}

impl Scratch {
    fn curve(&mut self, name: &str) -> Result<Suite, KeyError> {
        if let Some(&curve) = self.curves.get(name) {
            return Ok(curve);
        }
        let curve = names::curve(name).map_err(|error| KeyError::of_curve(name, error))?.into();
        self.curves.insert(name.into(), curve);
        Ok(curve)
    }
}

/// The usual forms are read directly. Only a cell in none of them is tried as a whole key file.
fn only_key(
    cell: &str,
    suite: Option<Suite>,
    encoding: Encoding,
    bytes: &mut Vec<u8>,
) -> Result<Entry, KeyError> {
    bytes.clear();
    let in_other_forms = || entries(cell.as_bytes(), suite);
    let found = if cell.starts_with(pem::BEGIN) && !cell.contains('#') {
        pem::read(cell)
    } else if super::address::is_address(cell, suite) {
        in_other_forms()
    } else if encoding.decode_into(cell, bytes).is_ok() {
        if let Some(key) = bare::decoded_key(bytes, suite) {
            return Ok(Entry::new(None, key));
        }
        let hex = const_hex::encode(bytes);
        entries(hex.as_bytes(), suite).or_else(|error| in_other_forms().or(Err(error)))
    } else {
        // DER says what it is, so it needs no `--encoding`.
        let decoded = Encoding::Base64.decode_into(cell, bytes);
        match decoded.ok().and_then(|()| bare::decoded_key(bytes, None)) {
            Some(key) => return Ok(Entry::new(None, key)),
            None => in_other_forms(),
        }
    };
    let found = found.map_err(|(_, error)| error)?;
    <[_; 1]>::try_from(found).map(|[entry]| entry).map_err(|_| KeyError::NotOnePublicKey)
}
