//! Reads one file's detached signature, and makes a claim of the two.

use std::io::{self, Read, Write};
use std::sync::Arc;

use blake2::{Blake2b512, Digest};

use crate::engine::admission::{
    Claim, Comment, Form, GivenKey, Message, Policy, Statement, Stream, Tries, Unfit,
};
use crate::engine::choice::Choice;
use crate::engine::format::encoding::Encoding;
use crate::engine::format::printable;
use crate::engine::format::signature::minisign::Minisig;
use crate::engine::format::signature::sshsig::{SshSigner, Sshsig};
use crate::engine::format::signature::{self, JsonField, SignatureFile};
use crate::engine::scheme::{Hash, Hasher, Reason};
use crate::engine::suite::Suite;
use crate::engine::verify::{Input, InputError, Origin};

/// How much of a pipe is kept for an explanation.
const MAX_KEPT: u64 = 16 << 20;

pub struct Detached {
    pub message: Subject,
    pub signature: Input,
    pub origin: Origin,
}

/// What a detached signature is said to be on.
pub enum Subject {
    File(Input),
    /// A message's digest, which the user computed.
    Digest(Vec<u8>),
}

impl Subject {
    pub fn name(&self) -> String {
        match self {
            Self::File(input) => input.name(),
            Self::Digest(digest) => const_hex::encode(digest),
        }
    }

    pub fn file(&self) -> Option<&Input> {
        match self {
            Self::File(input) => Some(input),
            Self::Digest(_) => None,
        }
    }
}

/// What the flags say about how detached signatures are read and reported.
pub struct DetachedRules {
    /// Where the signature is, if its file is JSON.
    pub field: Option<JsonField>,
    /// The encoding of a file that holds only the signature. Hex and base64 are always recognized.
    pub encoding: Encoding,
    /// A signature that has more keys to try is not explained.
    pub most_keys_explained: usize,
    /// Whether the files' names are printed with NUL after them, in place of a line feed.
    pub ends_names_with_nul: bool,
}

impl Detached {
    /// Adds one record to `tries`, or fails. Gives what a report can say if it is invalid.
    pub fn admit<'p>(
        &self,
        policy: &'p Policy,
        rules: &DetachedRules,
        tries: &mut Tries<'p>,
    ) -> Result<Option<String>, InputError> {
        let mut admit =
            |claim: Claim| policy.admit(&mut { claim }, tries).map_err(|unfit| self.unfit(unfit));
        let variant = policy.suite.and_then(Suite::as_variant);
        match (self.read_signature(rules)?, &policy.namespace, variant) {
            (SignatureFile::Ssh(_) | SignatureFile::Minisign(_), _, Some(variant)) => {
                return Err(self.error(format!(
                    "signatures of OpenSSH, minisign and signify are never {variant}\nhint: drop --scheme"
                )));
            }
            (SignatureFile::Ssh(file), Some(namespace), _) => {
                self.ssh(&file, &mut admit)?;
                let remark =
                    format!("it claims the namespace \"{:.100}\"", printable(&file.namespace));
                return Ok((file.namespace != *namespace).then_some(remark));
            }
            (SignatureFile::Ssh(file), None, _) => {
                return Err(self.error(format!(
                    "an OpenSSH signature is valid only for one purpose\nhint: say which you expect \
                     with --namespace; this one claims \"{:.100}\"",
                    printable(&file.namespace)
                )));
            }
            (_, Some(_), _) => {
                let cause =
                    "this is no OpenSSH signature, and so has no namespace\nhint: drop --namespace";
                return Err(self.error(cause));
            }
            // minisign has always signed the comment of a prehashed signature.
            (SignatureFile::Minisign(Minisig { is_prehashed: true, comment: None, .. }), ..) => {
                tries.refuse(Reason::Signature)
            }
            (SignatureFile::Minisign(file), ..) => self.minisign(&file, &mut admit)?,
            (SignatureFile::Plain(signature), ..) => {
                let mut on = |message: Message| {
                    admit(Claim::new(Form::Bare, Statement::new(&signature, message)))
                };
                match &self.message {
                    Subject::Digest(digest) => on(Message::Digest(digest))?,
                    Subject::File(input) => {
                        self.with_message(input, policy.keeps_statements, &mut on)?
                    }
                }
            }
        }
        Ok(None)
    }

    fn error(&self, cause: impl std::fmt::Display) -> InputError {
        self.signature.error(None, cause)
    }

    /// The policy's complaint, in terms of the flags.
    fn unfit(&self, unfit: Unfit) -> InputError {
        match unfit {
            Unfit::WholeMessages(suite) => self.error(format!(
                "{suite} signs whole messages, never a digest\nhint: give the message in place of --digest"
            )),
            Unfit::DigestLength { len, hash } => {
                self.digest_length_error(len, hash, "name the hash that made it with --hash")
            }
            _ => self.error(unfit),
        }
    }

    fn digest_length_error(&self, len: usize, hash: Hash, hint: &str) -> InputError {
        let (name, expected) = (hash.name(), hash.bytes());
        self.error(format!(
            "--digest has {len} bytes, but a {name} digest has {expected}\nhint: {hint}"
        ))
    }

    fn read_signature(&self, rules: &DetachedRules) -> Result<SignatureFile, InputError> {
        /// Room for any usual signature, so that one reading gets it all.
        const USUAL_FILE: usize = 1024;

        let mut file = Vec::with_capacity(USUAL_FILE);
        let mut stream = self.signature.open()?.take(signature::MAX_JSON as u64 + 1);
        stream.read_to_end(&mut file).map_err(|error| self.signature.read_error(error))?;
        let read = match &rules.field {
            Some(field) => field.read(&file).map(SignatureFile::Plain),
            None if rules.encoding == Encoding::Base58 => signature::decode_base58(&file),
            None => signature::decode(&file),
        };
        read.map_err(|error| self.error(error))
    }

    /// Gives `take` the input as a message. If it `is_kept`, a short pipe is read into memory, so that
    /// an explanation can go over it again.
    fn with_message(
        &self,
        input: &Input,
        is_kept: bool,
        take: &mut dyn FnMut(Message) -> Result<(), InputError>,
    ) -> Result<(), InputError> {
        if self.origin != Origin::Named || input.regular_file().is_some() {
            let input = input.clone();
            let open = Arc::new(move || input.try_open().map(|file| file as _));
            return take(Message::Stream(&Stream { open, is_repeatable: true }));
        }
        let (mut pipe, mut head) = (input.open()?, Vec::new());
        let read = (&mut pipe).take(if is_kept { MAX_KEPT + 1 } else { 0 }).read_to_end(&mut head);
        if read.map_err(|error| input.read_error(error))? as u64 <= MAX_KEPT && is_kept {
            return take(Message::Bytes(&head));
        }
        take(Message::Stream(&Stream::once(io::Cursor::new(head).chain(pipe))))
    }

    fn ssh(&self, file: &Sshsig, admit: &mut Admit) -> Result<(), InputError> {
        let digest = match &self.message {
            Subject::Digest(digest) if digest.len() == file.hash.bytes() => digest.clone(),
            Subject::Digest(digest) => {
                let hint = "the signature names that hash";
                return Err(self.digest_length_error(digest.len(), file.hash, hint));
            }
            Subject::File(input) => {
                let mut hashers = [Hasher::new(file.hash)];
                Hasher::drain(&mut hashers, input.open()?)
                    .map_err(|error| input.read_error(error))?;
                let [hasher] = hashers;
                hasher.finish()
            }
        };
        let (key, signature, key_type) = match &file.signer {
            SshSigner::OnCurve { curve, key, signature } => (
                Some(GivenKey { bytes: key, suite: Some((*curve).into()) }),
                &signature[..],
                curve.name,
            ),
            SshSigner::Unsupported(key_type) => (None, &[][..], &key_type[..]),
        };
        let (namespace, application) = (&file.namespace, file.application());
        let has_verified_user = file.has_verified_user();
        let form = Form::Ssh { namespace, key_type, application, has_verified_user };
        let signed = file.signed(&digest);
        admit(Claim { key, ..Claim::new(form, Statement::new(signature, Message::Bytes(&signed))) })
    }

    fn minisign(&self, file: &Minisig, admit: &mut Admit) -> Result<(), InputError> {
        let Subject::File(input) = &self.message else {
            return Err(self.error(
                "a signature of minisign or signify needs its message\nhint: give it in place of --digest",
            ));
        };
        let comment = (file.comment.as_ref())
            .map(|comment| Comment { signature: &comment.signature, signed: &comment.signed });
        let mut on = |message: Message| {
            let statement = Statement { comment, ..Statement::new(&file.signature, message) };
            admit(Claim::new(Form::Minisign(file.number), statement))
        };
        match file.is_prehashed {
            true => on(Message::Bytes(&blake2b(input)?)),
            false => self.with_message(input, false, &mut on),
        }
    }
}

type Admit<'a> = dyn FnMut(Claim) -> Result<(), InputError> + 'a;

fn blake2b(input: &Input) -> Result<Vec<u8>, InputError> {
    struct Writer(Blake2b512);

    impl Write for Writer {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut writer = Writer(Blake2b512::new());
    io::copy(&mut input.open()?, &mut writer).map_err(|error| input.read_error(error))?;
    Ok(writer.0.finalize().to_vec())
}
