//! `ecbv sign` on whole files. Small ones are read into memory, and signed many at a time.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tempfile::{SpooledData, SpooledTempFile};

use super::{MAX_INLINE, Signer, too_long};
use crate::cmd::changes::{Access, Changes};
use crate::cmd::streams::Snapshot;
use crate::cmd::{Error, flags, output, resources};
use crate::engine::curve::LANES;
use crate::engine::format::TemporaryError;
use crate::engine::format::record::Content;
use crate::engine::format::signature::{MAX_FILE, is_bare_binary};
use crate::engine::parallel;
use crate::engine::scheme::{Encoded, Message};
use crate::engine::verify::{Input, InputError, count_read};

/// How many files are read and signed together.
const CHUNK: usize = 1024;
/// The longest file that waits in memory for others. Hashing a longer one costs as much as signing it alone.
const MAX_SMALL: u64 = 32 << 10;

/// A file that has been read.
enum Loaded {
    Small(Vec<u8>),
    /// The signature, and the message if it came from a pipe and a record must hold it.
    Signed(Encoded, Option<Vec<u8>>),
}

struct SignedInput<'a> {
    input: &'a Input,
    signature: Encoded,
    message: Option<Vec<u8>>,
}

type SignedChunk<'a> = Vec<Result<SignedInput<'a>, Error>>;

impl Signer {
    /// Prints a record for each input, up to the first that fails.
    pub(super) fn sign_files(&self, inputs: &[Input]) -> Result<(), Error> {
        self.for_each_chunk(inputs, true, &mut |files| {
            let mut records = Vec::new();
            let written = files.into_iter().try_for_each(|file| {
                let SignedInput { input, signature, message } = file?;
                match (input, message) {
                    (Input::Path(path), None) => {
                        let name = path.to_str().ok_or_else(|| input.error(None, NOT_UTF8))?;
                        self.write(Some(name), Content::File(name), &signature, &mut records);
                    }
                    (_, message) => {
                        let message = message.unwrap_or_default();
                        self.write_inline(None, &message, &signature, &mut records);
                    }
                }
                Ok(())
            });
            output::print(&records).and(written)
        })
    }

    /// Saves a signature beside every file, or beside none.
    pub(super) fn sign_detached(
        &self,
        inputs: &[Input],
        key_file: &Input,
        force: bool,
    ) -> Result<(), Error> {
        let destination = |input: &Input| match input {
            Input::Path(path) => Some(flags::signature_path(path)),
            Input::Stdin => None,
        };
        let mut changes = Changes::new(inputs.iter().chain([key_file]));
        for path in inputs.iter().filter_map(destination) {
            if changes.check(&path)? && !force {
                check_replaceable(path)?;
            }
        }

        let mut printed = Vec::new();
        self.for_each_chunk(inputs, false, &mut |files| {
            for file in files {
                let SignedInput { input, signature: Encoded { signature, .. }, .. } = file?;
                match destination(input) {
                    Some(path) => changes.stage(&path, &signature, Access::Usual)?,
                    None => printed = signature,
                }
            }
            Ok(())
        })?;
        output::print(&printed)?;
        changes.commit()
    }

    /// Gives `take` the signed inputs in order, up to the first that fails. With
    /// `keeps_pipes`, a pipe's message comes with it.
    fn for_each_chunk<'a>(
        &self,
        inputs: &'a [Input],
        keeps_pipes: bool,
        take: &mut (dyn FnMut(SignedChunk<'a>) -> Result<(), Error> + Send),
    ) -> Result<(), Error> {
        let first_failed = AtomicUsize::new(usize::MAX);
        let read = |&(index, input): &(usize, &'a Input)| {
            if index > first_failed.load(Relaxed) {
                return None;
            }
            let loaded = self.read(input, keeps_pipes);
            Some((input, loaded.inspect_err(|_| _ = first_failed.fetch_min(index, Relaxed))))
        };
        let sign = |inputs| {
            self.sign_chunk(
                parallel::map(inputs, read).into_iter().map_while(|file| file).collect(),
            )
        };
        // The chunks before stdin's must not wait for it.
        let has_stdin = inputs.iter().any(|input| matches!(input, Input::Stdin));
        let in_flight = if has_stdin { 1 } else { 1 + resources::chunks_ahead() };
        let numbered: Vec<_> = inputs.iter().enumerate().collect();
        parallel::relay_each(in_flight, numbered.chunks(CHUNK), sign, take)
    }

    fn sign_chunk<'a>(&self, read: Vec<(&'a Input, Result<Loaded, Error>)>) -> SignedChunk<'a> {
        let small: Vec<_> = (read.iter())
            .filter_map(|(_, file)| {
                if let Ok(Loaded::Small(bytes)) = file { Some(Message::Bytes(bytes)) } else { None }
            })
            .collect();
        let piece = parallel::even_piece(small.len(), LANES / 16..=LANES);
        let sign = |messages| self.sign_all(messages).expect("only a file can fail");
        let mut of_small = parallel::in_pieces(&small, piece, sign).into_iter();
        let signed = |(input, file): (_, Result<_, Error>)| {
            let (signature, message) = match file? {
                Loaded::Small(_) => (of_small.next().expect("one for each"), None),
                Loaded::Signed(signature, message) => (signature, message),
            };
            Ok(SignedInput { input, signature, message })
        };
        read.into_iter().map(signed).collect()
    }

    /// Fails if the input is a file that changes meanwhile: what was read may never have been in it.
    fn read(&self, input: &Input, keeps_pipes: bool) -> Result<Loaded, Error> {
        let before = Snapshot::of_input(input);
        let loaded = match (input, &before) {
            (Input::Path(path), Some(file)) => {
                self.read_file(path, file.size).map_err(|error| input.read_error(error))?
            }
            _ => self.read_pipe(input, keeps_pipes)?,
        };
        if Snapshot::of_input(input) != before {
            return Err(input.read_error(io::Error::other(Message::CHANGED)).into());
        }
        Ok(loaded)
    }

    fn read_file(&self, path: &Path, size: u64) -> io::Result<Loaded> {
        let file = File::open(path)?;
        count_read(size);
        if size <= MAX_SMALL {
            let mut bytes = Vec::with_capacity(size as usize + 1);
            // The size of a file under /proc says nothing of its length.
            if (&file).take(MAX_SMALL + 1).read_to_end(&mut bytes)? as u64 <= MAX_SMALL {
                return Ok(Loaded::Small(bytes));
            }
        }
        Ok(Loaded::Signed(self.sign_all(&[Message::File(&file)])?.remove(0), None))
    }

    fn read_pipe(&self, input: &Input, is_kept: bool) -> Result<Loaded, Error> {
        let sign = |message: Message| {
            self.sign_all(&[message])
                .map(|mut only| only.remove(0))
                .map_err(|error| input.read_error(error))
        };
        Ok(match spool(input, is_kept)? {
            SpooledData::InMemory(bytes) => {
                let signature = sign(Message::Bytes(bytes.get_ref()))?;
                Loaded::Signed(signature, is_kept.then(|| bytes.into_inner()))
            }
            SpooledData::OnDisk(file) => Loaded::Signed(sign(Message::File(&file))?, None),
        })
    }
}

const NOT_UTF8: &str =
    "the name is not UTF-8, so no record can hold it\nhint: sign it with --detached";

/// A copy of a stream that can be read twice. One that is too long for a record goes to a temporary
/// file, or is an error if it `must_fit`.
fn spool(input: &Input, must_fit: bool) -> Result<SpooledData, Error> {
    let (mut stream, mut copy) = (input.open()?, SpooledTempFile::new(MAX_INLINE));
    let (mut buffer, mut total) = (vec![0; 64 << 10], 0);
    loop {
        match stream.read(&mut buffer) {
            Ok(0) => return Ok(copy.into_inner()),
            Ok(len) if must_fit && total + len > MAX_INLINE => {
                return Err(too_long(input, None).into());
            }
            Ok(len) => {
                copy.write_all(&buffer[..len]).map_err(TemporaryError)?;
                total = total.saturating_add(len);
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(input.read_error(error).into()),
        }
    }
}

/// Refuses a file that signing could not make again, such as a source file that is named `*.sig`.
fn check_replaceable(path: PathBuf) -> Result<(), InputError> {
    let mut head = Vec::new();
    let read = File::open(&path).and_then(|file| file.take(MAX_FILE as u64).read_to_end(&mut head));
    if read.is_ok() && is_bare_binary(&head) {
        return Ok(());
    }
    let cause = "it exists, and is no bare binary signature\n\
                 hint: move it away, or pass --force to replace it";
    Err(Input::Path(path).error(None, cause))
}
