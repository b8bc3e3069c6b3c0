//! What to try for one file and its detached signature: which keys, and on what bytes.

use std::io::{self, Read, Write};
use std::time::SystemTime;

use blake2::{Blake2b512, Digest};

use crate::engine::choice::Choice;
use crate::engine::curve::CurveId;
use crate::engine::format::encoding::Encoding;
use crate::engine::format::keys::Purpose;
use crate::engine::format::names::NameError;
use crate::engine::format::printable;
use crate::engine::format::signature::minisign::Minisig;
use crate::engine::format::signature::sshsig::{SshSigner, Sshsig};
use crate::engine::format::signature::{self, JsonField, SignatureFile};
use crate::engine::format::token::ED448_SIGNATURE;
use crate::engine::scheme::{Context, Hash, Hasher, Reason, Scheme};
use crate::engine::suite::Suite;
use crate::engine::verify::anonymous::Anonymous;
use crate::engine::verify::{Input, InputError, Policy, Trust, TrustedKey};

/// How much of a pipe is kept for an explanation.
const MAX_KEPT: u64 = 16 << 20;

pub struct Detached {
    pub message: Subject,
    pub signature: Input,
    /// Whether the message was found in a directory, and not named.
    pub is_in_tree: bool,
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

/// What the flags say about every detached signature.
pub struct DetachedRules {
    /// Where the signature is, if its file is JSON.
    pub field: Option<JsonField>,
    /// Of a file that holds only the signature. Hex and base64 are recognized whatever this says.
    pub encoding: Encoding,
    /// With one, only OpenSSH's signatures are read; without one, all but those.
    pub namespace: Option<String>,
    /// The time at which OpenSSH keys must be valid.
    pub now: SystemTime,
    /// A signature that has more keys to try is not explained.
    pub most_keys_explained: usize,
    /// Whether the files' names are printed with NUL after them, in place of a line feed.
    pub ends_names_with_nul: bool,
}

/// A signature that is ready for its verdict.
pub struct Prepared<'a> {
    pub attempt: Anonymous<'a>,
    pub hindsight: Hindsight,
}

/// What there is to explain an invalid signature with.
pub enum Hindsight {
    /// The usual mistakes can be tried. A message that cannot be read again may have been kept.
    Mistakes {
        hash: Option<Hash>,
        kept: Option<Vec<u8>>,
    },
    Sentence(String),
    /// Why the signature or its message could not be read.
    Unreadable(String),
    Nothing,
}

impl<'a> From<Anonymous<'a>> for Prepared<'a> {
    fn from(attempt: Anonymous<'a>) -> Self {
        Self { attempt, hindsight: Hindsight::Nothing }
    }
}

impl DetachedRules {
    /// How many keys one signature may be tried under. OpenSSH's and minisign's name their own.
    pub fn most_keys(&self, trust: &Trust) -> usize {
        if self.namespace.is_some() { 1 } else { trust.all(Purpose::Plain(None)).count().max(1) }
    }
}

impl Detached {
    /// Reads the signature, picks the keys that may have made it, and hashes the message for them.
    pub fn prepare<'a>(
        &self,
        trust: &'a Trust,
        policy: &Policy,
        rules: &DetachedRules,
    ) -> Result<Prepared<'a>, InputError> {
        let signature = self.read_signature(rules)?;
        if let Some(variant) = policy.suite.and_then(Suite::as_variant) {
            self.check_variant(variant, &signature)?;
        }
        if let Some(hash) = policy.hash
            && trust.suites().iter().all(|suite| !suite.has_hash(hash))
            && let Some(&suite) = trust.suites().first()
        {
            return Err(self.error(NameError::HashIn(suite, hash)));
        }
        match (signature, &rules.namespace, &self.message) {
            (SignatureFile::Ssh(file), Some(namespace), _) => self.ssh(&file, namespace, rules.now, trust),
            (SignatureFile::Ssh(file), None, _) => Err(self.error(format!(
                "an OpenSSH signature is valid only for one purpose\nhint: say which you expect \
                 with --namespace; this one claims \"{:.100}\"",
                printable(&file.namespace)
            ))),
            (_, Some(_), _) => Err(self.error(
                "this is no OpenSSH signature, and so has no namespace\nhint: drop --namespace",
            )),
            (SignatureFile::Minisign(file), None, Subject::File(input)) => {
                minisign(file, input, trust).map(Prepared::from)
            }
            (SignatureFile::Minisign(_), None, Subject::Digest(_)) => Err(self.error(
                "a signature of minisign or signify needs its message\nhint: give it in place of --digest",
            )),
            (SignatureFile::Plain(bytes), None, Subject::File(input)) => plain(bytes, input, trust, policy),
            (SignatureFile::Plain(bytes), None, Subject::Digest(digest)) => {
                self.on_digest(bytes, digest, trust, policy.hash)
            }
        }
    }

    /// A variant has bare signatures only, and on whole messages.
    fn check_variant(&self, variant: CurveId, signature: &SignatureFile) -> Result<(), InputError> {
        match (signature, &self.message) {
            (SignatureFile::Plain(_), Subject::File(_)) => Ok(()),
            (SignatureFile::Plain(_), Subject::Digest(_)) => Err(self.needs_message(variant.into())),
            (SignatureFile::Ssh(_) | SignatureFile::Minisign(_), _) => Err(self.error(format!(
                "signatures of OpenSSH, minisign and signify are never {variant}\nhint: drop --scheme"
            ))),
        }
    }

    fn needs_message(&self, suite: Suite) -> InputError {
        self.error(format!(
            "{suite} signs whole messages, never a digest\nhint: give the message in place of --digest"
        ))
    }

    fn error(&self, cause: impl std::fmt::Display) -> InputError {
        self.signature.error(None, cause)
    }

    fn read_signature(&self, rules: &DetachedRules) -> Result<SignatureFile, InputError> {
        let mut file = Vec::new();
        let mut stream = self.signature.open()?.take(signature::MAX_JSON as u64 + 1);
        stream.read_to_end(&mut file).map_err(|error| self.signature.read_error(error))?;
        let read = match &rules.field {
            Some(field) => field.read(&file).map(SignatureFile::Plain),
            None if rules.encoding == Encoding::Base58 => signature::decode_base58(&file),
            None => signature::decode(&file),
        };
        read.map_err(|error| self.error(error))
    }

    /// The digest must be as long as `hash`, or else as some trusted key's default hash, makes it.
    fn on_digest<'a>(
        &self,
        signature: Vec<u8>,
        digest: &[u8],
        trust: &'a Trust,
        hash: Option<Hash>,
    ) -> Result<Prepared<'a>, InputError> {
        let (able, unable): (Vec<Suite>, Vec<Suite>) =
            trust.suites().iter().partition(|suite| suite.signs_digest());
        if let ([], [suite, ..]) = (&able[..], &unable[..]) {
            return Err(self.needs_message(*suite));
        }
        let hashes: Vec<_> =
            able.iter().map(|suite| hash.unwrap_or(suite.default_hash())).collect();
        let hash = hashes.iter().copied().find(|hash| hash.bytes() == digest.len());
        if let (None, Some(&expected)) = (hash, hashes.first()) {
            return Err(self.digest_length_error(
                digest,
                expected,
                "name the hash that made it with --hash",
            ));
        }
        let keys = trust.all(Purpose::Plain(hash)).filter(|key| key.suite.signs_digest());
        let (keys, unsupported) = usable(keys, hash, &signature, trust);
        let may_need_message = unable.iter().any(|suite| {
            suite.curve().is_none_or(|curve| signature.len() == 2 * curve.n.bits().div_ceil(8))
        });
        let unsupported = may_need_message.then_some(Reason::Unsupported).or(unsupported);
        let attempt = Anonymous::on_digest(signature, &keys, digest);
        let hindsight = Hindsight::Mistakes { hash, kept: None };
        Ok(Prepared { attempt: attempt.otherwise(unsupported), hindsight })
    }

    fn digest_length_error(&self, digest: &[u8], hash: Hash, hint: &str) -> InputError {
        let (len, name, expected) = (digest.len(), hash.name(), hash.bytes());
        self.error(format!(
            "--digest has {len} bytes, but a {name} digest has {expected}\nhint: {hint}"
        ))
    }

    fn ssh<'a>(
        &self,
        file: &Sshsig,
        namespace: &str,
        now: SystemTime,
        trust: &'a Trust,
    ) -> Result<Prepared<'a>, InputError> {
        let digest = match &self.message {
            Subject::Digest(digest) if digest.len() == file.hash.bytes() => digest.clone(),
            Subject::Digest(digest) => {
                return Err(self.digest_length_error(
                    digest,
                    file.hash,
                    "the signature names that hash",
                ));
            }
            Subject::File(input) => {
                let mut hashers = [Hasher::new(file.hash)];
                drain(&mut hashers, input)?;
                let [hasher] = hashers;
                hasher.finish()
            }
        };
        if file.namespace != namespace {
            let sentence =
                format!("it claims the namespace \"{:.100}\"", printable(&file.namespace));
            let attempt = Anonymous::refused(Reason::Namespace);
            return Ok(Prepared { attempt, hindsight: Hindsight::Sentence(sentence) });
        }
        Ok(Prepared::from(match &file.signer {
            SshSigner::OnCurve { curve, key, signature } => {
                match trust.find((*curve).into(), key, Purpose::Ssh { namespace, now }) {
                    Ok(key) => {
                        Anonymous::on_bytes(signature.clone(), &[key], &file.wrapper(&digest))
                    }
                    Err(reason) => Anonymous::refused(reason),
                }
            }
            SshSigner::Unsupported(kind) if trust.may_hold(kind) => {
                Anonymous::refused(Reason::Unsupported)
            }
            SshSigner::Unsupported(_) => Anonymous::refused(Reason::UntrustedKey),
        }))
    }
}

fn drain(hashers: &mut [Hasher], input: &Input) -> Result<(), InputError> {
    Hasher::drain(hashers, input.open()?).map_err(|error| input.read_error(error))
}

fn plain<'a>(
    signature: Vec<u8>,
    input: &Input,
    trust: &'a Trust,
    policy: &Policy,
) -> Result<Prepared<'a>, InputError> {
    let (mut stream, mut head) = (input.open()?, Vec::new());
    let keeps = policy.explain && input.regular_file().is_none();
    let feed = |hashers: &mut [Hasher]| {
        (&mut stream).take(if keeps { MAX_KEPT + 1 } else { 0 }).read_to_end(&mut head)?;
        let is_whole = keeps && head.len() as u64 <= MAX_KEPT;
        Hasher::drain(hashers, head.chain(stream.take(if is_whole { 0 } else { u64::MAX })))
    };
    let keys = trust.all(Purpose::plain(policy.suite, policy.hash));
    let (keys, unsupported) = usable(keys, policy.hash, &signature, trust);
    let context = policy.context().unwrap_or_default();
    let attempt = Anonymous::new(signature, &keys, policy.hash, context, feed)
        .map_err(|error| input.read_error(error))?;
    let kept = (keeps && head.len() as u64 <= MAX_KEPT).then_some(head);
    let hindsight = Hindsight::Mistakes { hash: policy.hash, kept };
    Ok(Prepared { attempt: attempt.otherwise(unsupported), hindsight })
}

/// The keys that can be tried with this hash, and the verdict if another key may have signed.
fn usable<'a>(
    keys: impl Iterator<Item = TrustedKey<'a>>,
    hash: Option<Hash>,
    signature: &[u8],
    trust: &Trust,
) -> (Vec<TrustedKey<'a>>, Option<Reason>) {
    /// That of the smallest RSA key. Only RSA lacks a hash.
    const SHORTEST: usize = 128;

    let (usable, others): (Vec<_>, Vec<_>) =
        keys.partition(|key| hash.is_none_or(|hash| key.suite.has_hash(hash)));
    let may_be_other = !others.is_empty() && signature.len() >= SHORTEST;
    (usable, may_be_other.then_some(Reason::Unsupported).or(unsupported(signature, trust)))
}

/// For a bare signature that is as long as those of a listed key of an unsupported kind.
fn unsupported(signature: &[u8], trust: &Trust) -> Option<Reason> {
    let kind = match signature.len() {
        ED448_SIGNATURE => "Ed448",
        128 | 192 | 256 | 384 | 512 | 1024 => "RSA",
        _ => return None,
    };
    trust.unsupported().any(|key| key.is(kind)).then_some(Reason::Unsupported)
}

fn minisign<'a>(
    file: Minisig,
    input: &Input,
    trust: &'a Trust,
) -> Result<Anonymous<'a>, InputError> {
    let Minisig { number, is_prehashed, signature, comment } = file;
    let purpose = Purpose::Minisign { number, has_comment: comment.is_some() };
    let mut keys = trust.numbered(number, purpose);
    if keys.is_empty() {
        // The key may be trusted in another format, which has no number.
        let is_eddsa = |key: &TrustedKey| key.suite.scheme() == Some(Scheme::Eddsa);
        keys = trust.all(purpose).filter(is_eddsa).collect();
    }
    let attempt = match is_prehashed {
        true => Anonymous::on_bytes(signature, &keys, &blake2b(input)?),
        false => {
            let feed = |hashers: &mut [Hasher]| drain(hashers, input);
            Anonymous::new(signature, &keys, None, Context::default(), feed)?
        }
    };
    Ok(match comment {
        Some(comment) => attempt.and(comment.signature, &comment.signed),
        None if is_prehashed => Anonymous::refused(Reason::Signature),
        None => attempt,
    })
}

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
