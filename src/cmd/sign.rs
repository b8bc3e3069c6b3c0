//! `ecbv sign`

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::prelude::*;
use signal_hook::consts::SIGINT;
use tempfile::{SpooledData, SpooledTempFile};

use super::changes::{Access, Changes};
use super::flags::{self, StyleFlags};
use super::inputs::{FileList, walk};
use super::progress::Progress;
use super::signals::{self, Ending};
use super::streams::Snapshot;
use super::{Error, output};
use crate::engine::format::blocks::{Blocks, Frame, Lines, MAX_LINE, Next, Patience};
use crate::engine::format::keys::Key;
use crate::engine::format::record::{Content, NewRecord, SignedBy};
use crate::engine::format::{TemporaryError, names};
use crate::engine::scheme::{Encoded, Hash, HintForm, Message, SecretKey, Style};
use crate::engine::verify::{Input, InputError, count_read, read_keys};

/// The longest message whose record `verify` can still read, in hex and with its other fields.
const MAX_INLINE: usize = MAX_LINE / 2 - (8 << 10);

/// The files or lines that are signed side by side.
const CHUNK: usize = 256;

/// Sign files or lines, deterministically (RFC 6979, RFC 8032)
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ecbv sign --key key.pem --lines --text app.log > app.jsonl\n  \
    ecbv sign --key key.pem --detached release.tar.gz")]
pub struct Args {
    /// The files to sign; one record is printed for each [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The private key: PKCS#8, SEC 1, OpenSSH or JWK
    #[arg(long)]
    key: PathBuf,
    /// Sign each line, without its line feed, as a message of its own
    #[arg(long, conflicts_with = "detached")]
    lines: bool,
    /// Write a message that is UTF-8 as `text`, and not in hex, so that it can be read and searched
    #[arg(long, conflicts_with = "detached")]
    text: bool,
    /// Write this name as `kid` in place of the key; `verify --field kid=kid` then looks it up
    #[arg(long, value_name = "NAME", conflicts_with = "detached")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    kid: Option<String>,
    /// As for `verify`. A line is always signed as soon as it has come
    #[arg(long, value_name = "MS", requires = "lines")]
    max_delay: Option<u32>,
    /// Write each signature's bytes to FILE.sig, or to stdout for stdin; a directory is walked
    #[arg(long)]
    detached: bool,
    /// The ECDSA hash [default: SHA-256, SHA-384 or SHA-512, by the curve's size]
    #[arg(long, value_parser = names::hash)]
    hash: Option<Hash>,
    #[command(flatten)]
    style: StyleFlags,
    #[command(flatten)]
    list: FileList,
}

struct Signer {
    key: Box<SecretKey>,
    public: Vec<u8>,
    hash: Hash,
    style: Style,
    kid: Option<String>,
    writes_text: bool,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let key_file = Input::from(&self.key);
        let mut inputs = self.list.inputs(&self.files, std::slice::from_ref(&key_file))?;
        if self.detached {
            inputs = walk(inputs)?.into_iter().map(|file| file.input).collect();
        }
        if inputs.is_empty() {
            return Err(Error::usage(
                "there is no file to sign",
                "check the directory or the list",
            ));
        }
        let style = self.style.style();
        if self.detached && style.hint != HintForm::None {
            return Err(Error::usage("a detached signature has no room for a hint", "drop --hint"));
        }
        let key = secret_key(&key_file)?;
        let hash = flags::signing_hash(key.public().curve, self.hash)?;
        let signer = Signer {
            public: key.public().encode(),
            key,
            hash,
            style,
            kid: self.kid,
            writes_text: self.text,
        };

        let _progress = Progress::start(&inputs);
        if self.lines {
            // A record is never cut short: the lines in hand are signed, and then the signal acts.
            signals::defer(&[SIGINT], Ending::BySignal).map_err(Error::Signals)?;
            return inputs.iter().try_for_each(|input| signer.sign_lines(input));
        }
        if self.detached {
            return signer.sign_detached(&inputs, &key_file);
        }
        for inputs in inputs.chunks(CHUNK) {
            let sign = |input| while_unchanged(input, || Ok(signer.whole(input)?));
            let records: Vec<_> = inputs.par_iter().map(sign).collect();
            records.into_iter().try_for_each(|record| output::print(&record?))?;
        }
        Ok(())
    }
}

/// Fails if the input is a file that changes meanwhile: what was read may never have been in it.
fn while_unchanged<T>(input: &Input, read: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let before = Snapshot::of_input(input);
    let result = read()?;
    if Snapshot::of_input(input) != before {
        return Err(input.read_error(io::Error::other(Message::CHANGED)).into());
    }
    Ok(result)
}

/// A copy of a stream that can be read twice. A long one goes to a temporary file.
fn spool(input: &Input) -> Result<SpooledData, Error> {
    let (mut stream, mut copy) = (input.open()?, SpooledTempFile::new(MAX_INLINE));
    let mut buffer = vec![0; 64 << 10];
    loop {
        match stream.read(&mut buffer) {
            Ok(0) => return Ok(copy.into_inner()),
            Ok(len) => copy.write_all(&buffer[..len]).map_err(TemporaryError)?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(input.read_error(error).into()),
        }
    }
}

fn secret_key(file: &Input) -> Result<Box<SecretKey>, InputError> {
    let mut secrets = read_keys(file)?.into_iter().filter_map(|key| match key {
        Key::Secret(key) => Some(key),
        Key::Public(_) => None,
    });
    match (secrets.next(), secrets.next()) {
        (Some(key), None) => Ok(key),
        (None, _) => {
            Err(file.error(None, "this is a public key\nhint: signing needs the private key"))
        }
        _ => Err(file
            .error(None, "several private keys\nhint: put the one to sign with in its own file")),
    }
}

/// The file, if it can be read again: by `verify`, or by EdDSA's second pass.
fn regular_file(input: &Input) -> Result<Option<(&Path, File)>, InputError> {
    let open = |path| Ok((path, File::open(path).map_err(|error| input.read_error(error))?));
    input.regular_file().map(open).transpose()
}

impl Signer {
    fn sign(&self, input: &Input, message: Message) -> Result<Encoded, InputError> {
        let signature =
            self.key.sign(self.hash, message).map_err(|error| input.read_error(error))?;
        if let Message::File(_) = message {
            count_read(input.size().unwrap_or(0));
        }
        Ok(signature.encode(self.key.public().curve, self.style))
    }

    fn record(&self, id: Option<&str>, content: Content, signature: &Encoded) -> Vec<u8> {
        let (suite, hash, mut line) = (self.key.public().curve.into(), self.hash, Vec::new());
        let signed_by = self.kid.as_deref().map_or(SignedBy::Key(&self.public), SignedBy::Name);
        NewRecord { id, suite, hash, signed_by, content, signature }.write(&mut line);
        line
    }

    /// A record that holds its message.
    fn inline(
        &self,
        input: &Input,
        line: Option<u64>,
        message: &[u8],
    ) -> Result<Vec<u8>, InputError> {
        if message.len() > MAX_INLINE {
            let cause =
                "the message is too long for a record\nhint: sign it as a file, or with --detached";
            return Err(input.error(line, cause));
        }
        let id = line.map(|line| match input {
            Input::Stdin => line.to_string(),
            Input::Path(_) => format!("{}:{line}", input.name()),
        });
        let signature = self.sign(input, Message::Bytes(message))?;
        let record = |content| self.record(id.as_deref(), content, &signature);
        let text = str::from_utf8(message).ok().filter(|_| self.writes_text);
        // Escapes can make text longer than its hex.
        let readable =
            text.map(|text| record(Content::Text(text))).filter(|line| line.len() <= MAX_LINE);
        Ok(readable.unwrap_or_else(|| record(Content::Bytes(message))))
    }

    /// The record for a whole input.
    fn whole(&self, input: &Input) -> Result<Vec<u8>, InputError> {
        let Some((path, file)) = regular_file(input)? else {
            let (mut message, limit) = (Vec::new(), MAX_INLINE as u64 + 1);
            let copied = io::copy(&mut input.open()?.take(limit), &mut message);
            copied.map_err(|error| input.read_error(error))?;
            return self.inline(input, None, &message);
        };
        let cause =
            "the name is not UTF-8, so no record can hold it\nhint: sign it with --detached";
        let name = path.to_str().ok_or_else(|| input.error(None, cause))?;
        Ok(self.record(Some(name), Content::File(name), &self.sign(input, Message::File(&file))?))
    }

    /// The bare signature of an input.
    fn detached(&self, input: &Input) -> Result<Vec<u8>, Error> {
        if let Some((_, file)) = regular_file(input)? {
            return Ok(self.sign(input, Message::File(&file))?.signature);
        }
        let signed = match spool(input)? {
            SpooledData::InMemory(bytes) => self.sign(input, Message::Bytes(bytes.get_ref())),
            SpooledData::OnDisk(file) => self.sign(input, Message::File(&file)),
        };
        Ok(signed?.signature)
    }

    /// Saves a signature beside every file, or beside none.
    fn sign_detached(&self, inputs: &[Input], key_file: &Input) -> Result<(), Error> {
        let destination = |input: &Input| match input {
            Input::Path(path) => Some(flags::signature_path(path)),
            Input::Stdin => None,
        };
        let mut changes = Changes::new(inputs.iter().chain([key_file]));
        inputs.iter().filter_map(destination).try_for_each(|path| changes.check(&path))?;

        let mut signatures = Vec::new();
        for inputs in inputs.chunks(CHUNK) {
            let sign = |input| while_unchanged(input, || self.detached(input));
            for signature in inputs.par_iter().map(sign).collect::<Vec<_>>() {
                signatures.push(signature?);
            }
        }
        let mut printed = Vec::new();
        for (input, signature) in inputs.iter().zip(signatures) {
            match destination(input) {
                Some(path) => changes.stage(&path, &signature, Access::Usual)?,
                None => printed = signature,
            }
        }
        output::print(&printed)?;
        changes.commit()
    }

    fn sign_lines(&self, input: &Input) -> Result<(), Error> {
        /// How often an idle pipe is left to look for a signal.
        const IDLE: Duration = Duration::from_millis(50);

        let mut blocks = Blocks::new(input.stream(true, |bytes| bytes)?, Box::new(Lines::All));
        while !signals::is_interrupted() {
            let block = match blocks.read(Patience::of(IDLE)) {
                Ok(Next::Some(block)) => block,
                Ok(Next::Paused) => continue,
                Ok(Next::Ended) => break,
                Err(error) => return Err(input.line_error(blocks.next_line(), error).into()),
            };
            // Signing a whole block of short lines would keep the first ones waiting for seconds.
            for lines in block.frames().collect::<Vec<_>>().chunks(CHUNK) {
                let sign = |line: &Frame| self.inline(input, Some(line.line), line.text);
                let records: Vec<_> = lines.par_iter().map(sign).collect();
                let signed = records.iter().map_while(|record| record.as_deref().ok());
                output::print(&signed.collect::<Vec<_>>().concat())?;
                records.into_iter().try_for_each(|record| record.map(drop))?;
            }
        }
        Ok(())
    }
}
