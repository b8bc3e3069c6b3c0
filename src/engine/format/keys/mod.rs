//! Key files, recognized by their content.
//!
//! Each format's module turns bytes into [`Entry`]s, with no arithmetic. Whether those are keys is
//! decided once for all formats: here for keys to compute with, and in `signers` for keys to trust.

mod address;
mod asn1;
mod bare;
mod certificates;
mod dnskey;
mod error;
mod explicit;
mod jwk;
mod minisign;
mod npub;
mod openssh;
mod pem;
mod rsa;
mod scope;
mod sequence;
mod signers;
mod ssh_limits;
mod ssh_options;
mod table;
mod write;
mod x509;

pub use error::KeyError;
pub use minisign::file_of as minisign_file;
pub use npub::is_npub;
pub use scope::Scope;
pub use signers::{KeyFile, Origin, Signer, Unsupported, signers};
pub use table::{KeyDefaults, KeyTable};
pub use write::{public_pem, secret_pem};
use zeroize::Zeroizing;

use super::unicode;
use crate::engine::curve::CurveId;
use crate::engine::parallel::Alone;
use crate::engine::scheme::{PublicKey, Scheme, SecretKey};
use crate::engine::suite::Suite;

/// The most keys in one list, and in all the trusted files together.
pub const MAX_KEYS: usize = 1_000_000;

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

/// What a file says of one key: a secret, a point, or both. Another scheme's key counts as a point.
pub struct Material {
    suite: Suite,
    secret: Option<Zeroizing<Vec<u8>>>,
    point: Option<Vec<u8>>,
    /// Nothing but its length says that this is a key, and a public one.
    is_bare: bool,
}

impl Material {
    fn public(suite: impl Into<Suite>, point: &[u8]) -> Self {
        Self { suite: suite.into(), secret: None, point: Some(point.into()), is_bare: false }
    }

    fn secret(curve: CurveId, secret: &[u8], point: Option<&[u8]>) -> Self {
        Self {
            suite: curve.into(),
            secret: Some(secret.to_vec().into()),
            point: point.map(Vec::from),
            is_bare: false,
        }
    }

    fn check(self) -> Result<Key, KeyError> {
        let Self { suite, secret, point, .. } = self;
        let curve = suite.curve().ok_or(KeyError::OnlyVerified(suite))?;
        let is_sec1 = Scheme::of(curve) == Scheme::Ecdsa;
        if is_sec1 && matches!(point.as_deref(), Some([6 | 7, ..])) {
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
}

/// Something, and the line that it starts on if the file has lines.
pub type Placed<T> = (Option<u64>, T);

/// One key of a file, and what the file says about it.
pub struct Entry {
    pub line: Option<u64>,
    key: Result<Material, KeyError>,
    pub names: Vec<String>,
    scope: Scope,
    /// Whether the key is one of a list, whose other items are good without it.
    is_listed: bool,
}

impl Entry {
    #[cfg(any(feature = "internals", fuzzing))]
    pub fn error(&self) -> Option<&KeyError> {
        self.key.as_ref().err()
    }

    fn new(line: Option<u64>, key: Material) -> Self {
        Self::unchecked(line, Ok(key))
    }

    fn unchecked(line: Option<u64>, key: Result<Material, KeyError>) -> Self {
        Self { line, key, names: Vec::new(), scope: Scope::Any, is_listed: false }
    }
}

/// What a format's module finds in a file, in order.
type Found = Result<Vec<Entry>, Placed<KeyError>>;

fn place(line: Option<u64>, read: Result<Material, KeyError>) -> Found {
    read.map(|material| vec![Entry::new(line, material)]).map_err(|error| (line, error))
}

/// Adds an item of a list that may mix ecbv's keys with damaged ones and with other kinds.
fn push_listed(found: &mut Vec<Entry>, entry: Entry) -> Result<(), Placed<KeyError>> {
    if found.len() >= MAX_KEYS {
        return Err((entry.line, KeyError::TooMany));
    }
    found.push(Entry { is_listed: true, ..entry });
    Ok(())
}

/// All the keys in a file: at least one.
pub fn parse(file: &[u8]) -> Result<Vec<Key>, Placed<KeyError>> {
    parse_on(file, None)
}

/// [`parse`], with a curve for points in hex. A list's keys of other kinds are passed over.
pub fn parse_on(file: &[u8], curve: Option<CurveId>) -> Result<Vec<Key>, Placed<KeyError>> {
    let (mut keys, mut passed_over) = (Vec::new(), None);
    for Entry { line, key, scope, is_listed, .. } in entries(file, curve.map(Suite::from))? {
        let key = match key {
            _ if is_listed && matches!(scope, Scope::OtherUse) => {
                Err(KeyError::unsupported("encryption"))
            }
            _ if scope.application().is_some() => {
                Err(KeyError::unsupported("an OpenSSH security key"))
            }
            Ok(Material { is_bare: true, .. }) => Err(error::BARE_ONLY_VERIFIES),
            key => key.and_then(Material::check),
        };
        match key {
            Err(error @ KeyError::Unsupported(_)) if is_listed => {
                passed_over.get_or_insert((line, error));
            }
            key => keys.push(key.map_err(|error| (line, error))?),
        }
    }
    passed_over.filter(|_| keys.is_empty()).map_or(Ok(keys), Err)
}

/// The entries of a file: at least one. A file has one format, so that no comment or name in it can
/// be taken for a key in another.
pub fn entries(file: &[u8], suite: Option<Suite>) -> Found {
    if let Some(key) = bare::raw_key(file, suite) {
        return place(None, key);
    }
    if asn1::is_der(file) {
        return place(None, asn1::read(file));
    }
    let text = without_comments(&unicode::decode(file));
    let found = match text.trim_start() {
        _ if file.starts_with(b"\xfe\xed\xfe\xed") => Err((None, error::JAVA_KEY_STORE)),
        start if start.starts_with("PuTTY-User-Key-File") => Err((None, error::PUTTY)),
        start if start.starts_with("---- BEGIN SSH2") => Err((None, error::RFC_4716)),
        start if jwk::is_json(start) => jwk::read(&text),
        start if minisign::starts(start) => minisign::read(&text),
        start if npub::starts(start) => npub::read(&text),
        start if dnskey::starts(start) => dnskey::read(&text),
        start if pem::first_block(start).is_some() => pem::read(&text),
        start if start.lines().any(openssh::has_key) => openssh::read_lines(&text),
        start if address::is_list(start, suite) => address::read(&text, suite),
        _ => bare::read(&text, suite),
    }?;
    if found.is_empty() { Err((None, KeyError::NoKey)) } else { Ok(found) }
}

/// [`entries`], or else the rows of a table of keys.
pub fn entries_to_trust(file: &[u8], defaults: KeyDefaults) -> Found {
    let Some(table) = KeyTable::find(file, None)? else {
        let as_table = |error| table::lacks_columns(file).map_or(error, |lack| (None, lack));
        return entries(file, defaults.suite).map_err(as_table);
    };
    // The library comes this way, and starts no threads unasked.
    let _alone = Alone::begin();
    let parts = table.parts(file, defaults, Ok).collect::<Result<Vec<_>, _>>()?;
    Ok(parts.into_iter().flatten().collect())
}

/// The kind and the bytes of one public key in PEM. They are not checked.
pub fn pem_point(text: &str) -> Result<(Suite, Vec<u8>), KeyError> {
    let found = pem::read(&without_comments(text)).map_err(|(_, error)| error)?;
    match <[_; 1]>::try_from(found).map(|[entry]| entry.key) {
        Ok(Ok(Material { suite, secret: None, point: Some(point), .. })) => Ok((suite, point)),
        _ => Err(KeyError::NotOnePublicKey),
    }
}

/// The kind and the bytes of a key, if these bytes are SPKI. They are not checked.
pub fn spki_point(der: &[u8]) -> Option<Result<(Suite, Vec<u8>), KeyError>> {
    let point = |key: Material| (key.suite, key.point.unwrap_or_default());
    Some(asn1::as_spki(der)?.map(point))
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
