//! Reads a zone's file, and the files that it includes, into a store.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::super::pipeline::Fault;
use super::store::{MAX_BYTES, Store, TOO_LARGE};
use crate::engine::format::blocks::{Block, Blocks, Frame, LineError, MAX_LINE};
use crate::engine::format::printable;
use crate::engine::format::zone::{Entries, Item, Origin, Piece, Reader, ZoneText};
use crate::engine::parallel::{self, Outlook};
use crate::engine::verify::{Flow, Input, InputError, Root};

/// A chunk ends with the block that reaches so many bytes.
const CHUNK_BYTES: usize = 512 << 10;
/// These end a cycle of `$INCLUDE`s, and keep the work in proportion to the files.
const MAX_DEPTH: usize = 16;
const MAX_READINGS_OF_A_FILE: usize = 16;

/// How zone files are read.
pub struct Reading {
    pub origin: Option<Origin>,
    /// The folder beneath which files may be included.
    pub root: Option<Root>,
}

impl Reading {
    /// `None` if the file has only white space and comments.
    pub fn load(&self, input: &Input, flow: &Flow) -> Result<Option<Store>, InputError> {
        let mut loader = Loader {
            root: self.root.as_ref(),
            flow,
            store: Store::new(flow.is_copied),
            bytes_read: 0,
            readings: HashMap::default(),
            is_blank: true,
        };
        loader.read_file(input, &mut Reader::new(self.origin.clone()), 0)?;
        Ok((!loader.is_blank).then_some(loader.store))
    }
}

struct Loader<'a> {
    root: Option<&'a Root>,
    flow: &'a Flow,
    store: Store,
    bytes_read: u64,
    /// How often each file has been included, by its path with links resolved.
    readings: HashMap<PathBuf, usize>,
    is_blank: bool,
}

impl Loader<'_> {
    fn read_file(
        &mut self,
        input: &Input,
        reader: &mut Reader,
        depth: usize,
    ) -> Result<(), InputError> {
        if self.bytes_read + input.size().unwrap_or(0) > MAX_BYTES {
            return Err(input.error(None, TOO_LARGE));
        }
        let file = self.store.files.len();
        self.store.files.push(input.clone());
        let mut blocks = Blocks::new(input.stream(false, ZoneText::new)?, Box::new(Entries));
        let (mut origin, mut error) = (reader.origin(), None);
        let read = &mut || {
            let mut chunk = Vec::new();
            let outlook = fill(&mut chunk, &mut blocks, &mut origin).unwrap_or_else(|cause| {
                error = Some(unframed(input, blocks.next_line(), cause));
                Outlook::Ended
            });
            let bytes = chunk.iter().map(|(block, _)| block.text.len()).sum();
            parallel::Reading { chunk: Some(chunk), bytes, outlook }
        };
        let parse = |chunk: Vec<(Block, Option<Origin>)>| {
            let pieces = parallel::map(&chunk, |(block, origin)| {
                Piece::parse(&Vec::from_iter(block.frames()), origin.clone())
            });
            chunk.into_iter().zip(pieces)
        };
        // An included file is read while the chunks after its `$INCLUDE` are held.
        let in_flight = if depth == 0 { 1 + self.flow.chunks_ahead } else { 1 };
        parallel::relay(in_flight, read, &parse, &mut |parsed| {
            for ((block, _), piece) in parsed {
                self.bytes_read += block.text.len() as u64;
                if self.bytes_read > MAX_BYTES {
                    return Err(input.error(None, TOO_LARGE));
                }
                self.is_blank &= block.frames().len() == 0;
                reader.read(piece, block.frames(), &mut |frame, item| {
                    self.take(file, depth, frame, item)
                })?;
            }
            Ok(())
        })?;
        error.map_or(Ok(()), Err)
    }

    fn take(
        &mut self,
        file: usize,
        depth: usize,
        frame: &Frame,
        item: Item,
    ) -> Result<(), InputError> {
        let here = |store: &Store, cause: String| store.files[file].error(Some(frame.line), cause);
        match item {
            Item::Record(record) => {
                let entry = self.store.enter(file, frame)?;
                self.store.add(entry, record);
            }
            Item::Malformed(error) if self.flow.keeps_going => {
                let entry = self.store.enter(file, frame)?;
                self.store.malformed.push((entry, Fault::new(error).in_one_line()));
            }
            Item::Malformed(error) | Item::Fatal(error) => {
                return Err(here(&self.store, error.to_string()));
            }
            Item::Include(path, reader) => {
                let found = self.find(path, file, depth).map_err(|why| here(&self.store, why))?;
                self.read_file(&found, reader, depth + 1)?;
            }
            Item::Nothing => {}
        }
        Ok(())
    }

    /// The file that an `$INCLUDE` names. BIND and NSD start a relative path from their own folder,
    /// and Knot from that of the including file, so the two readings must not lead to different files.
    fn find(&mut self, written: &[u8], file: usize, depth: usize) -> Result<Input, String> {
        let written = String::from_utf8_lossy(written);
        let what = format!("$INCLUDE {:.200}", printable(&written));
        let Some(root) = self.root else {
            return Err(format!(
                "{what} is not read\nhint: --root DIR allows the files beneath DIR"
            ));
        };
        let as_written = Path::new(&*written);
        let meanings = [Some(as_written.into()), beside(&self.store.files[file], as_written)];
        let real = meanings.iter().flatten().filter_map(|path: &PathBuf| root.resolve(path).ok());
        let mut found = real.filter(|path| path.is_file());
        let Some(path) = found.next() else {
            return Err(format!(
                "{what}: there is no such file beneath --root\nhint: a relative path starts from \
                 the working directory, or from the including file's folder"
            ));
        };
        if let Some(other) = found.find(|other| *other != path) {
            return Err(format!(
                "{what} may mean {path:?} or {other:?}\nhint: run ecbv in the zone's folder"
            ));
        }
        let readings = self.readings.entry(path.clone()).or_default();
        *readings += 1;
        if depth == MAX_DEPTH || *readings > MAX_READINGS_OF_A_FILE {
            return Err(format!(
                "{what}: files are included more than {MAX_DEPTH} deep, or one more than \
                 {MAX_READINGS_OF_A_FILE} times\nhint: check that no file includes itself"
            ));
        }
        Ok(Input::Path(path))
    }
}

/// Reads a chunk's blocks, each with the origin at its start.
fn fill(
    chunk: &mut Vec<(Block, Option<Origin>)>,
    blocks: &mut Blocks,
    origin: &mut Option<Origin>,
) -> Result<Outlook, LineError> {
    let mut bytes = 0;
    while bytes < CHUNK_BYTES {
        let Some(block) = blocks.wait()? else { return Ok(Outlook::Ended) };
        let start = origin.clone();
        Piece::skim(block.frames(), origin);
        bytes += block.text.len();
        chunk.push((block, start));
    }
    Ok(Outlook::Flowing)
}

/// Where a path leads from a file's folder. Its leading `..`s are resolved, as [`Root`] wants.
fn beside(file: &Input, mut path: &Path) -> Option<PathBuf> {
    let mut folder =
        std::path::absolute(file.regular_file()?).ok()?.parent()?.canonicalize().ok()?;
    while let Ok(rest) = path.strip_prefix("..") {
        folder.pop();
        path = rest;
    }
    Some(folder.join(path))
}

fn unframed(input: &Input, line: u64, error: LineError) -> InputError {
    match error {
        LineError::TooLong | LineError::LongRecord => {
            let cause = format!(
                "the entry that starts here is longer than {} MiB\n\
                 hint: check that its parentheses are closed, and that the file is a zone as text",
                MAX_LINE >> 20
            );
            input.error(Some(line), cause)
        }
        _ => input.line_error(line, error),
    }
}
