//! Key files: PKCS#8 and SEC 1 private keys and SPKI public keys, in PEM or DER.

use der::asn1::{AnyRef, BitStringRef, ObjectIdentifier, OctetStringRef};
use der::pem::{self, LineEnding};
use der::{Decode, Encode, Tag, Tagged};
use pkcs8::PrivateKeyInfoRef;
use sec1::EcPrivateKey;
use spki::{AlgorithmIdentifierRef, SubjectPublicKeyInfoRef};
use zeroize::Zeroizing;

use crate::engine::curve::CurveId;
use crate::engine::scheme::{PublicKey, SecretKey};

/// id-ecPublicKey (RFC 5480), whose parameter names the curve. Ed25519 is an algorithm of its own.
const EC_PUBLIC_KEY: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.2.1");

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error("no key found\nhint: ecbv reads PKCS#8, SEC 1 and SPKI keys, in PEM or DER")]
    NoKey,
    #[error(
        "the PEM block is damaged: {0}\nhint: copy the key again, with its BEGIN and END lines"
    )]
    Pem(pem::Error),
    #[error("the key is damaged: {0}\nhint: `openssl asn1parse` shows what the file holds")]
    Der(#[from] der::Error),
    #[error("the key is encrypted\nhint: decrypt it with `openssl pkey -in KEY -out PLAIN`")]
    Encrypted,
    #[error(
        "a PEM block of type {0:?} is not a key that ecbv reads\nhint: convert it to PKCS#8 or SPKI"
    )]
    Label(String),
    #[error(
        "the key is for an unsupported curve or algorithm (OID {0})\nhint: `ecbv list curves` shows the supported ones"
    )]
    Unsupported(ObjectIdentifier),
    #[error(
        "the key does not name its curve\nhint: rewrite it with `openssl ec -param_enc named_curve`"
    )]
    Unnamed,
    #[error("not a valid {0} key\nhint: `openssl pkey -check` or `-pubcheck` says what is wrong")]
    Invalid(CurveId),
    #[error(
        "the public key in the file does not belong to its private key\nhint: restore it from a backup"
    )]
    Mismatch,
}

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

/// All the keys in a file: at least one. An error comes with its line, where the file has lines.
pub fn parse(file: &[u8]) -> Result<Vec<Key>, (Option<u64>, KeyError)> {
    let starts: Vec<_> = memchr::memmem::find_iter(file, b"-----BEGIN ").collect();
    if starts.is_empty() {
        let attempts = [from_spki, from_pkcs8, from_sec1].into_iter().map(|read| read(file));
        let mut understood = attempts.filter(|result| !matches!(result, Err(KeyError::Der(_))));
        let key = understood.next().unwrap_or(Err(KeyError::NoKey));
        return key.map(|key| vec![key]).map_err(|error| (None, error));
    }
    let mut keys = Vec::new();
    for (i, &start) in starts.iter().enumerate() {
        let block = &file[start..starts.get(i + 1).copied().unwrap_or(file.len())];
        let line = || memchr::memchr_iter(b'\n', &file[..start]).count() as u64 + 1;
        keys.extend(from_pem(block).map_err(|error| (Some(line()), error))?);
    }
    if keys.is_empty() { Err((None, KeyError::NoKey)) } else { Ok(keys) }
}

/// The curve and the point of a public key in PEM.
pub fn pem_point(text: &str) -> Result<(CurveId, Vec<u8>), KeyError> {
    match parse(text.as_bytes()).map_err(|(_, error)| error)?[..] {
        [Key::Public(key)] => Ok((key.curve, key.encode())),
        _ => Err(KeyError::NoKey),
    }
}

/// Reads the PEM block that `text` starts with.
fn from_pem(text: &[u8]) -> Result<Option<Key>, KeyError> {
    let find = |text, needle: &str| memchr::memmem::find(text, needle.as_bytes());
    let end =
        find(text, "-----END ").and_then(|end| Some(end + 10 + find(&text[end + 5..], "-----")?));
    let block = &text[..end.unwrap_or(text.len())];
    if find(block, "ENCRYPTED").is_some() {
        return Err(KeyError::Encrypted);
    }
    let mut decoder = pem::Decoder::new_detect_wrap(block).map_err(KeyError::Pem)?;
    let mut der = Zeroizing::new(vec![0; decoder.remaining_len()]);
    let read = match decoder.type_label() {
        "PUBLIC KEY" => from_spki,
        "PRIVATE KEY" => from_pkcs8,
        "EC PRIVATE KEY" => from_sec1,
        "EC PARAMETERS" => return Ok(None),
        other => return Err(KeyError::Label(other.into())),
    };
    read(decoder.decode(&mut der).map_err(KeyError::Pem)?).map(Some)
}

fn curve_of(algorithm: &AlgorithmIdentifierRef) -> Result<CurveId, KeyError> {
    let is_ec = algorithm.oid == EC_PUBLIC_KEY;
    let oid = match is_ec {
        true => algorithm.parameters_oid().map_err(|_| KeyError::Unnamed)?,
        false => algorithm.oid,
    };
    CurveId::from_oid(oid).filter(|id| id.is_edwards() != is_ec).ok_or(KeyError::Unsupported(oid))
}

fn algorithm_of(curve: &CurveId) -> AlgorithmIdentifierRef<'_> {
    match curve.is_edwards() {
        true => AlgorithmIdentifierRef { oid: curve.oid, parameters: None },
        false => AlgorithmIdentifierRef {
            oid: EC_PUBLIC_KEY,
            parameters: Some(AnyRef::from(&curve.oid)),
        },
    }
}

fn from_spki(der: &[u8]) -> Result<Key, KeyError> {
    let info = SubjectPublicKeyInfoRef::from_der(der)?;
    let curve = curve_of(&info.algorithm)?;
    let key = info.subject_public_key.as_bytes().and_then(|bytes| PublicKey::decode(curve, bytes));
    key.map(Key::Public).ok_or(KeyError::Invalid(curve))
}

fn from_pkcs8(der: &[u8]) -> Result<Key, KeyError> {
    let info = PrivateKeyInfoRef::from_der(der).map_err(structure_error)?;
    let (curve, inner) = (curve_of(&info.algorithm)?, info.private_key.as_bytes());
    if curve.is_edwards() {
        let public = info.public_key.and_then(|bits| bits.as_bytes());
        return secret_key(curve, <&OctetStringRef>::from_der(inner)?.as_bytes(), public);
    }
    let key = EcPrivateKey::from_der(inner).map_err(structure_error)?;
    secret_key(curve, key.private_key, key.public_key)
}

fn from_sec1(der: &[u8]) -> Result<Key, KeyError> {
    let key = EcPrivateKey::from_der(der).map_err(|error| match spells_out_curve(der) {
        true => KeyError::Unnamed,
        false => structure_error(error),
    })?;
    let oid = key.parameters.and_then(|named| named.named_curve()).ok_or(KeyError::Unnamed)?;
    let curve =
        curve_of(&AlgorithmIdentifierRef { oid: EC_PUBLIC_KEY, parameters: Some((&oid).into()) })?;
    secret_key(curve, key.private_key, key.public_key)
}

/// Whether a SEC 1 key has a sequence of parameters where the curve's OID should be.
fn spells_out_curve(der: &[u8]) -> bool {
    let fields = Vec::<AnyRef>::from_der(der).unwrap_or_default();
    let parameters = fields.get(2).and_then(|field| AnyRef::from_der(field.value()).ok());
    parameters.is_some_and(|parameters| parameters.tag() == Tag::Sequence)
}

fn structure_error(_: impl std::error::Error) -> KeyError {
    KeyError::Der(der::ErrorKind::Failed.into())
}

fn secret_key(curve: CurveId, secret: &[u8], public: Option<&[u8]>) -> Result<Key, KeyError> {
    let key = SecretKey::new(curve, secret).ok_or(KeyError::Invalid(curve))?;
    if public.is_some_and(|bytes| PublicKey::decode(curve, bytes).as_ref() != Some(key.public())) {
        return Err(KeyError::Mismatch);
    }
    Ok(Key::Secret(Box::new(key)))
}

const ENCODES: &str = "a key of a few hundred bytes always encodes";

/// SPKI, as `openssl pkey -pubout` writes it.
pub fn public_pem(key: &PublicKey) -> String {
    let point = key.encode();
    let subject_public_key = BitStringRef::from_bytes(&point).expect(ENCODES);
    let info = SubjectPublicKeyInfoRef { algorithm: algorithm_of(&key.curve), subject_public_key };
    pem::encode_string("PUBLIC KEY", LineEnding::LF, &info.to_der().expect(ENCODES)).expect(ENCODES)
}

/// PKCS#8, as `openssl genpkey` writes it.
pub fn secret_pem(key: &SecretKey) -> Zeroizing<String> {
    let (curve, secret, point) = (key.public().curve, key.reveal(), key.public().encode());
    let inner = match curve.is_edwards() {
        true => OctetStringRef::new(&secret).and_then(|seed| seed.to_der()),
        false => EcPrivateKey { private_key: &secret, parameters: None, public_key: Some(&point) }
            .to_der(),
    };
    let inner = Zeroizing::new(inner.expect(ENCODES));
    let info =
        PrivateKeyInfoRef::new(algorithm_of(&curve), OctetStringRef::new(&inner).expect(ENCODES));
    let der = Zeroizing::new(info.to_der().expect(ENCODES));
    Zeroizing::new(pem::encode_string("PRIVATE KEY", LineEnding::LF, &der).expect(ENCODES))
}
