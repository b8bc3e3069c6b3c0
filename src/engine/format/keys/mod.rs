//! Key files, recognized by their content.
//!
//! Each format's module turns bytes into [`Material`], with no arithmetic. Whether that is a key is
//! decided here, once for all formats.

mod asn1;
mod bare;
mod certificates;
mod error;
mod explicit;
mod jwk;
mod openssh;
mod pem;
mod rsa;
mod write;

pub use error::KeyError;
pub use write::{public_pem, secret_pem};
use zeroize::Zeroizing;

use super::unicode;
use crate::engine::curve::CurveId;
use crate::engine::scheme::{PublicKey, SecretKey};
use crate::engine::suite::Suite;

pub enum Key {
    Public(PublicKey),
    Secret(Box<SecretKey>),
}

impl Key {
    pub fn public(&self) -> PublicKey {
        match self {
            Self::Public(key) => *key,
            Self::Secret(key) => *key.public(),
        }
    }
}

/// A public key of any kind, as records can give it.
pub struct Signer {
    pub suite: Suite,
    /// The usual one first.
    pub encodings: Vec<Vec<u8>>,
}

/// What a file says of one key: a secret, a point, or both. Another scheme's key counts as a point.
pub struct Material {
    suite: Suite,
    secret: Option<Zeroizing<Vec<u8>>>,
    point: Option<Vec<u8>>,
}

impl Material {
    fn public(suite: impl Into<Suite>, point: &[u8]) -> Self {
        Self { suite: suite.into(), secret: None, point: Some(point.into()) }
    }

    fn secret(curve: CurveId, secret: &[u8], point: Option<&[u8]>) -> Self {
        Self {
            suite: curve.into(),
            secret: Some(secret.to_vec().into()),
            point: point.map(Vec::from),
        }
    }

    fn check(self) -> Result<Key, KeyError> {
        let Self { suite, secret, point } = self;
        let curve = suite.curve().ok_or(KeyError::OnlyVerified(suite))?;
        if !curve.is_edwards() && matches!(point.as_deref(), Some([6 | 7, ..])) {
            return Err(KeyError::Hybrid { is_public: secret.is_none() });
        }
        let public = point.map(|point| PublicKey::decode(curve, &point));
        let Some(secret) = secret else {
            return public.flatten().map(Key::Public).ok_or(KeyError::Invalid(curve));
        };
        let key = SecretKey::new(curve, &secret).ok_or(KeyError::Invalid(curve))?;
        if public.is_some_and(|public| public != Some(*key.public())) {
            return Err(KeyError::Mismatch);
        }
        Ok(Key::Secret(Box::new(key)))
    }

    fn signer(self) -> Result<Signer, KeyError> {
        let suite = self.suite;
        let encodings = if let Suite::Other(scheme) = suite {
            let encodings = self.point.and_then(|key| scheme.encodings_of(&key));
            encodings.ok_or(KeyError::InvalidIn(scheme))?
        } else {
            let key = self.check()?.public();
            vec![key.encode(), key.compress()]
        };
        Ok(Signer { suite, encodings })
    }
}

/// Something, and the line that it starts on if the file has lines.
pub type Placed<T> = (Option<u64>, T);

/// What a format's module finds in a file, in order.
type Found = Result<Vec<Placed<Material>>, Placed<KeyError>>;

fn place(line: Option<u64>, read: Result<Material, KeyError>) -> Found {
    read.map(|material| vec![(line, material)]).map_err(|error| (line, error))
}

/// For a list that may mix ecbv's keys with others, such as RSA ones. Those are passed over, unless
/// they are all that it has.
fn supported(list: impl IntoIterator<Item = Placed<Result<Material, KeyError>>>) -> Found {
    let (mut found, mut passed_over) = (Vec::new(), None);
    for (line, read) in list {
        match read {
            Err(error @ KeyError::Unsupported(_)) => _ = passed_over.get_or_insert((line, error)),
            read => found.extend(place(line, read)?),
        }
    }
    passed_over.filter(|_| found.is_empty()).map_or(Ok(found), Err)
}

/// All the keys in a file: at least one.
pub fn parse(file: &[u8]) -> Result<Vec<Key>, Placed<KeyError>> {
    parse_on(file, None)
}

/// The same, with a curve for bare points.
pub fn parse_on(file: &[u8], curve: Option<CurveId>) -> Result<Vec<Key>, Placed<KeyError>> {
    let check = |(line, material): Placed<Material>| material.check().map_err(|e| (line, e));
    materials(file, curve.map(Suite::from))?.into_iter().map(check).collect()
}

/// The public parts of all the keys in a file, in any scheme. `suite` is that of bare keys.
pub fn signers(file: &[u8], suite: Option<Suite>) -> Result<Vec<Signer>, Placed<KeyError>> {
    let check = |(line, material): Placed<Material>| material.signer().map_err(|e| (line, e));
    materials(file, suite)?.into_iter().map(check).collect()
}

/// A file has one format, so that no comment or name in it can be taken for a key in another.
pub fn materials(file: &[u8], suite: Option<Suite>) -> Found {
    if asn1::is_der(file) {
        return place(None, asn1::read(file));
    }
    let text = without_comments(&unicode::decode(file));
    let found = match text.trim_start() {
        _ if file.starts_with(b"\xfe\xed\xfe\xed") => Err((None, error::JAVA_KEY_STORE)),
        start if start.starts_with("PuTTY-User-Key-File") => Err((None, error::PUTTY)),
        start if start.starts_with("---- BEGIN SSH2") => Err((None, error::RFC_4716)),
        start if jwk::is_json(start) => jwk::read(&text),
        start if pem::first_block(start).is_some() => pem::read(&text),
        start if start.lines().any(openssh::has_key) => openssh::read_lines(&text),
        _ => bare::read(&text, suite),
    }?;
    if found.is_empty() { Err((None, KeyError::NoKey)) } else { Ok(found) }
}

/// The kind and the bytes of one public key in PEM. They are not checked.
pub fn pem_point(text: &str) -> Result<(Suite, Vec<u8>), KeyError> {
    match <[_; 1]>::try_from(pem::read(&without_comments(text)).map_err(|(_, error)| error)?) {
        Ok([(_, Material { suite, secret: None, point: Some(point) })]) => Ok((suite, point)),
        _ => Err(KeyError::NotOnePublicKey),
    }
}

/// The text with its `#` lines left blank.
fn without_comments(text: &str) -> Zeroizing<String> {
    let mut kept = Zeroizing::new(String::with_capacity(text.len()));
    for line in text.split_inclusive('\n') {
        match line.trim_start().starts_with('#') {
            true => kept.extend(line.ends_with('\n').then_some('\n')),
            false => kept.push_str(line),
        }
    }
    kept
}

/// The lines that are not blank, trimmed, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let numbered = (1..).zip(text.lines().map(str::trim));
    numbered.filter(|(_, line)| !line.is_empty())
}

/// Tells the lines of ever later places in a text.
struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: u64,
}

impl<'a> LineCounter<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    /// The line that this slice of the text starts on.
    fn line_of(&mut self, part: &str) -> u64 {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        self.line += self.text[self.offset..offset].matches('\n').count() as u64;
        self.offset = offset;
        self.line
    }
}
