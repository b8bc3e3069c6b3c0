//! The flags that say which inputs a command reads, and how records are written in them.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use signal_hook::consts::SIGINT;

use super::signals::{self, Ending};
use super::{Error, flags, output, resources};
use crate::engine::admission::{Trust, When};
use crate::engine::choice::Choice;
use crate::engine::format::encoding::Encoding;
use crate::engine::format::field_flag::FieldFlag;
use crate::engine::format::keys::KeyDefaults;
use crate::engine::format::record::{Field, InputFormat, Layout, Mapping};
use crate::engine::format::template::Template;
use crate::engine::format::unicode::{AsUtf8, without_bom};
use crate::engine::suite::Suite;
use crate::engine::verify::{
    Batches, FileAccess, Flow, Input, InputError, Origin, Root, Tree, load_trust,
};

#[derive(clap::Args)]
pub struct FileList {
    /// Take further FILEs from this list, one a line; `-` is stdin
    #[arg(long, value_name = "LIST")]
    files_from: Option<PathBuf>,
    /// The names in a list end with NUL, as from `find -print0`
    #[arg(long, requires = "files_from")]
    pub null: bool,
}

impl FileList {
    /// The files named and those listed, or standard input if neither way is used. `others` are the
    /// command's further inputs, such as its keys.
    pub fn inputs(&self, files: &[PathBuf], others: &[Input]) -> Result<Vec<Input>, Error> {
        let mut inputs: Vec<_> = files.iter().map(Input::from).collect();
        match self.files_from.as_ref().map(Input::from) {
            Some(list) => {
                flags::check_inputs(inputs.iter().chain(others).chain([&list]))?;
                inputs.extend(self.read(&list)?);
            }
            None if inputs.is_empty() => inputs.push(Input::Stdin),
            None => {}
        }
        flags::check_inputs(inputs.iter().chain(others))?;
        Ok(inputs)
    }

    /// Empty lines are passed over, and `-` is a name like any other.
    fn read(&self, list: &Input) -> Result<Vec<Input>, InputError> {
        const LONGEST_NAME: u64 = 64 << 10;

        let (end, stream): (_, Box<dyn Read>) = match self.null {
            true => (0, list.open()?),
            false => (b'\n', Box::new(AsUtf8::new(list.open()?))),
        };
        let (mut stream, mut inputs) = (BufReader::new(stream), Vec::new());
        for number in 1.. {
            let mut line = Vec::new();
            let read = (&mut stream).take(LONGEST_NAME).read_until(end, &mut line);
            if read.map_err(|error| list.read_error(error))? == 0 {
                break;
            }
            let mut name = line.strip_suffix(&[end]).unwrap_or(&line);
            if !self.null {
                name = without_bom(name.strip_suffix(b"\r").unwrap_or(name));
            }
            if name.len() as u64 == LONGEST_NAME || name.contains(&0) {
                let cause = "not the name of a file\nhint: names that end with NUL need --null, and only those";
                return Err(list.error(Some(number), cause));
            }
            inputs.extend((!name.is_empty()).then(|| Input::Path(path_of(name))));
        }
        Ok(inputs)
    }
}

#[cfg(unix)]
fn path_of(name: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into()
}

#[cfg(not(unix))]
fn path_of(name: &[u8]) -> PathBuf {
    String::from_utf8_lossy(name).into_owned().into()
}

/// A file whose signature is kept beside it.
pub struct SignedFile {
    pub input: Input,
    pub origin: Origin,
}

/// The inputs, with each directory replaced by the files under it, and by those that only have a
/// signature there.
pub fn walk(inputs: Vec<Input>) -> Result<Vec<SignedFile>, Error> {
    let mut files = Vec::new();
    for input in inputs {
        let tree = match &input {
            Input::Path(path) if path.is_dir() => Tree::walk(path)?,
            _ => {
                files.push(SignedFile { input, origin: Origin::Named });
                continue;
            }
        };
        tree.warnings.iter().for_each(output::warn);
        let start = files.len();
        let signed = |(path, origin)| SignedFile { input: Input::Path(path), origin };
        files.extend(tree.files.into_iter().map(signed));
        flags::check_inputs(files[start..].iter().map(|file| &file.input))?;
    }
    Ok(files)
}

/// The files of [`walk`] that exist. The user hears of the others, since `verify` will miss them.
pub fn walk_to_sign(inputs: Vec<Input>) -> Result<Vec<Input>, Error> {
    let (missing, present): (Vec<_>, Vec<_>) =
        walk(inputs)?.into_iter().partition(|file| file.origin == Origin::Missing);
    for SignedFile { input, .. } in missing {
        output::warn(input.error(None, "passed over: it has a signature, but is no file"));
    }
    Ok(present.into_iter().map(|file| file.input).collect())
}

#[derive(clap::Args)]
pub struct RecordFlags {
    /// Read a field of the record from this member, column or JSON Pointer (/a/b); repeats
    ///
    /// NAME is sig, pub, kid (the name of a --key), text, msg (encoded bytes), file, digest, curve,
    /// scheme, hash, context, id, recid or R. In place of sig, r, s and v are ECDSA's numbers in hex.
    /// With --sig or --detached, `sig=POINTER` finds the signature in a JSON file.
    #[arg(long, value_name = "NAME=SOURCE[:ENCODING]")]
    pub field: Vec<FieldFlag>,
    /// Build the message from a record's values, as in '{device}|{time}|{value}' or '{/body:jcs}'
    ///
    /// TEMPLATE is text, with \n, \t, \xHH, \\, {{ and }}, and values {SOURCE[:STEP...]}. SOURCE is as in
    /// --field. The steps hex, base64 and base58 decode; raw takes JSON as it stands, and jcs in the form
    /// of RFC 8785; len and sha256 give the length and the digest. Only one value may hold the separator
    /// beside it: the last, or the one with the step any.
    #[arg(long, value_name = "TEMPLATE", allow_hyphen_values = true)]
    pub message: Option<Template>,
    /// How keys, signatures and `msg` are written, unless their --field says otherwise
    #[arg(long, default_value_t)]
    pub encoding: Encoding,
    /// Take the input as JSON or as a table [default: as its first lines show]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<InputFormat>,
    /// What separates a table's cells [default: comma, semicolon or tab, as its header shows]
    #[arg(long, value_name = "C", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// Count what cannot be read as invalid, and go on
    #[arg(long)]
    pub keep_going: bool,
    /// How long a record from a pipe may wait for others [default: 50]
    #[arg(long, value_name = "MS")]
    max_delay: Option<u32>,
    /// Let records name, and zones include, files beneath this directory [default: for records with --key, the working directory]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// When tokens, zones and OpenSSH keys must be valid [default: now]
    ///
    /// TIME is as 2026-01-31T12:00:00Z, 20260131120000 or Unix time. With +7d they must be valid both
    /// now and a week on. With `any`, as for an archive, no time is checked.
    #[arg(long, value_name = "TIME|+DURATION|any")]
    pub at: Option<When>,
    /// Allow settings that can accept an invalid record, such as a --message with unclear boundaries
    #[arg(id = "unsafe", long)]
    pub allow_unsafe: bool,
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected one ASCII character other than a quote, or `tab`"),
    }
}

impl RecordFlags {
    const USUAL_DELAY: u32 = 50;

    /// `is_printed` is whether the records' own bytes are passed on as valid or invalid.
    pub fn batches(&self, keys: &[Input], is_printed: bool) -> Result<Batches, Error> {
        let mut mapping = Mapping::new(&self.field, self.encoding, !keys.is_empty())?;
        if let Some(template) = &self.message {
            self.check_boundaries(template)?;
            mapping.build_message_by(template.clone())?;
        }
        if self.at.is_some() && keys.is_empty() {
            let cause = "--at limits the trusted keys of a batch, and there is none";
            return Err(Error::usage(cause, "drop it; no time in a record is checked"));
        }
        if mapping.is_mapped(Field::KeyId) && keys.is_empty() {
            return Err(Error::usage(
                "`kid` names a trusted key, and there is none",
                "give them with --key",
            ));
        }
        let (format, delimiter) = (self.input_format, self.delimiter);
        let layout = Layout {
            mapping,
            format,
            delimiter,
            is_line_by_line: is_printed || self.keep_going,
            expects_torn_rows: self.keep_going,
        };
        let files = match self.root()? {
            Some(root) => FileAccess::Beneath(root.into()),
            None if keys.is_empty() => FileAccess::None,
            None => Root::new(Path::new("."))
                .map_or(FileAccess::None, |root| FileAccess::Discreet(root.into())),
        };
        Ok(Batches { layout, files })
    }

    fn check_boundaries(&self, template: &Template) -> Result<(), Error> {
        let Some(ambiguity) = template.ambiguity() else { return Ok(()) };
        let cause =
            format!("--message lets a forger change values and keep the signature: {ambiguity}");
        if !self.allow_unsafe {
            return Err(Error::usage(cause, format!("{}; or pass --unsafe", ambiguity.remedy())));
        }
        output::warn(cause);
        Ok(())
    }

    /// The directory of `--root`.
    pub fn root(&self) -> Result<Option<Root>, InputError> {
        let open = |path: &PathBuf| {
            let cause = |error| format!("{error}\nhint: --root takes a directory");
            Root::new(path).map_err(|error| Input::Path(path.clone()).error(None, cause(error)))
        };
        self.root.as_ref().map(open).transpose()
    }

    /// Loads the keys, and says what was passed over in their files.
    pub fn trust(&self, keys: &[Input], suite: Option<Suite>) -> Result<Option<Trust>, Error> {
        let defaults = KeyDefaults { suite, encoding: self.encoding };
        let names = self.field.iter().find(|flag| Field::named(&flag.name) == Some(Field::KeyId));
        let name_column = names.map(|flag| flag.source.trim_start_matches('/'));
        let load = || load_trust(keys, defaults, name_column, &mut output::warn);
        Ok((!keys.is_empty()).then(load).transpose()?)
    }

    /// From here on, SIGINT only stops the reading. Where `cuts_matter` to the verdicts, a pipe is
    /// cut as a file is, unless the user says otherwise.
    pub fn flow(&self, cuts_matter: bool) -> Result<Flow, Error> {
        let max_delay = self.max_delay.or((!cuts_matter).then_some(Self::USUAL_DELAY));
        let max_delay = max_delay.map(|milliseconds| Duration::from_millis(milliseconds.into()));
        // A read that blocks would not notice the flag.
        let interrupted = max_delay.map(|_| signals::defer(&[SIGINT], Ending::BySignal));
        let interrupted = interrupted.transpose().map_err(Error::Signals)?;
        let chunks_ahead = resources::chunks_ahead();
        let keeps_going = self.keep_going;
        Ok(Flow { max_delay, keeps_going, chunks_ahead, interrupted, ..Flow::default() })
    }
}
