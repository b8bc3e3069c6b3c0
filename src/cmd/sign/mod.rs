//! `ecbv sign`

mod files;
mod lines;

use std::io;
use std::path::PathBuf;

use serde::Serialize;
use signal_hook::consts::SIGINT;

use super::Error;
use super::flags::{self, ContextFlag, StyleFlags};
use super::inputs::{FileList, walk_to_sign};
use super::progress::Progress;
use super::signals::{self, Ending};
use crate::engine::format::blocks::MAX_LINE;
use crate::engine::format::keys::Key;
use crate::engine::format::names;
use crate::engine::format::record::{Content, NewRecord, SignedBy};
use crate::engine::scheme::{
    Context, Encoded, Hash, HintForm, Message, SecretKey, SigningRules, Style,
};
use crate::engine::suite::Suite;
use crate::engine::verify::{Input, InputError, read_keys};

/// The longest message whose record `verify` can still read, in hex and with its other fields.
const MAX_INLINE: usize = MAX_LINE / 2 - (8 << 10);

/// Sign files or lines, deterministically (RFC 6979, RFC 8032, BIP-340)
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
    /// Write this name as `kid` in place of the key; `verify --key` then looks it up
    #[arg(long, value_name = "NAME", conflicts_with = "detached")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    kid: Option<String>,
    /// As for `verify`. A line is always signed as soon as it has come
    #[arg(long, value_name = "MS", requires = "lines")]
    max_delay: Option<u32>,
    /// Write each signature's bytes to FILE.sig, or to stdout for stdin; a directory is walked
    #[arg(long)]
    detached: bool,
    /// Replace a FILE.sig even if it holds something else than a bare binary signature
    #[arg(long, requires = "detached")]
    force: bool,
    /// The ECDSA hash [default: SHA-256, SHA-384 or SHA-512, by the curve's size]
    #[arg(long, value_parser = names::hash)]
    hash: Option<Hash>,
    /// Sign in another scheme on the key's curve: bip340, ethereum, eip191, ed25519ph or ed25519ctx
    #[arg(long, value_parser = names::scheme)]
    scheme: Option<Suite>,
    /// What an Ed25519ph or Ed25519ctx signature is for, in hex: up to 255 bytes
    #[arg(long, value_name = "HEX")]
    context: Option<ContextFlag>,
    /// Make only ECDSA signatures whose s is at most n/2
    #[arg(long)]
    low_s: bool,
    #[command(flatten)]
    style: StyleFlags,
    #[command(flatten)]
    list: FileList,
}

struct Signer {
    key: SecretKey,
    public: Vec<u8>,
    hash: Hash,
    context: Option<ContextFlag>,
    low_s: bool,
    style: Style,
    kid: Option<String>,
    writes_text: bool,
}

impl Args {
    #[inline(never)]
    pub fn run(self) -> Result<(), Error> {
        let key_file = Input::from(&self.key);
        let mut inputs = self.list.inputs(&self.files, std::slice::from_ref(&key_file))?;
        if self.detached {
            inputs = walk_to_sign(inputs)?;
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
        let key = in_scheme(*secret_key(&key_file)?, self.scheme)?;
        if self.context.is_some() && !Context::applies_to(key.public().curve) {
            let cause = format!("{} signatures have no context", key.public().curve);
            return Err(Error::usage(cause, "drop --context, or add --scheme ed25519ctx"));
        }
        let hash = flags::signing_hash(key.public().curve, self.hash)?;
        let signer = Signer {
            public: key.public().encode(),
            key,
            hash,
            context: self.context,
            low_s: self.low_s,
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
            return signer.sign_detached(&inputs, &key_file, self.force);
        }
        signer.sign_files(&inputs)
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

fn in_scheme(key: SecretKey, scheme: Option<Suite>) -> Result<SecretKey, Error> {
    let (Some(scheme), key_curve) = (scheme, key.public().curve) else { return Ok(key) };
    let Some(curve) = scheme.curve() else {
        let cause = format!("ecbv has no constant-time signing for {scheme}");
        return Err(Error::usage(cause, "`ecbv gen` makes such records for tests"));
    };
    key.for_use_on(curve).ok_or_else(|| {
        let cause =
            format!("{scheme} needs a key on {}, and this one is on {key_curve}", curve.name);
        Error::usage(cause, format!("make one with `ecbv keygen --scheme {scheme}`"))
    })
}

fn too_long(input: &Input, line: Option<u64>) -> InputError {
    let cause = "the message is too long for a record\nhint: sign it as a file, or with --detached";
    input.error(line, cause)
}

impl Signer {
    /// Only a file can cause an error.
    fn sign_all(&self, messages: &[Message]) -> io::Result<Vec<Encoded>> {
        let context = self.context.as_ref().map(ContextFlag::get).unwrap_or_default();
        let rules = SigningRules { hash: self.hash, context, low_s: self.low_s };
        let signatures = self.key.sign_all(rules, messages)?;
        let curve = self.key.public().curve;
        Ok(signatures.iter().map(|signature| signature.encode(curve, self.style)).collect())
    }

    fn write(&self, id: Option<&str>, content: Content, signature: &Encoded, out: &mut Vec<u8>) {
        #[derive(Serialize)]
        struct Extra {
            #[serde(skip_serializing_if = "Option::is_none")]
            context: Option<String>,
        }
        let (suite, hash) = (self.key.public().curve.into(), self.hash);
        let signed_by = self.kid.as_deref().map_or(SignedBy::Key(&self.public), SignedBy::Name);
        let context = self.context.as_ref().map(|context| const_hex::encode(context.get().bytes()));
        NewRecord { id, suite, hash, signed_by, content, signature }
            .write_with(&Extra { context }, out);
    }

    /// Appends a record that holds its message.
    fn write_inline(
        &self,
        id: Option<&str>,
        message: &[u8],
        signature: &Encoded,
        out: &mut Vec<u8>,
    ) {
        let start = out.len();
        if self.writes_text
            && let Ok(text) = str::from_utf8(message)
        {
            self.write(id, Content::Text(text), signature, out);
            // Escapes can make text longer than its hex.
            if out.len() - start <= MAX_LINE {
                return;
            }
            out.truncate(start);
        }
        self.write(id, Content::Bytes(message), signature, out);
    }
}
