//! Public keys, from their bytes or from a key file.

use std::fmt;

use super::{ParseError, Scheme};
use crate::engine::format::keys::{self, KeyDefaults, KeyError, Origin, Placed, Scope, Signer};
use crate::engine::scheme::{self, ethereum, has_prime_order};
use crate::engine::suite::Suite;

/// A public key that is known to be valid, to [trust](crate::VerifierBuilder::trusted_keys) or to put
/// in a [`Record`](crate::Record).
///
/// ```
/// use ecbv::{PublicKey, Scheme};
///
/// # let pem = include_bytes!("../../fixtures/keys/P-256.pub.pem");
/// let key = PublicKey::parse(pem)?;
/// assert_eq!(key.scheme(), Scheme::P256);
/// assert_eq!(key.as_bytes().len(), 65);
/// # Ok::<(), ecbv::ParseError>(())
/// ```
#[derive(Clone)]
pub struct PublicKey {
    scheme: Scheme,
    pub(super) signer: Signer,
}

impl PublicKey {
    /// The key with these bytes, in the form that [`Scheme`] gives.
    ///
    /// A key serves one scheme. So this also makes a key for Ed25519ph, say, from the bytes of one
    /// for Ed25519.
    ///
    /// # Errors
    ///
    /// If the bytes are not the canonical encoding of a point of prime order, or for Ethereum an
    /// address. Anyone can sign for an
    /// Ed25519 key of small order, such as 32 zero bytes.
    pub fn new(scheme: Scheme, bytes: &[u8]) -> Result<Self, ParseError> {
        let (suite, names) = (Suite::from(scheme.curve()), Vec::new());
        let encodings = match scheme::PublicKey::decode(scheme.curve(), bytes) {
            Some(key) if has_prime_order(scheme.curve(), bytes) => {
                vec![key.encode(), key.compress()]
            }
            _ if suite.has_addresses() && ethereum::is_address(bytes) => vec![bytes.into()],
            _ => return Err(ParseError::new(None, format_args!("not a valid {scheme} key"))),
        };
        Ok(Self { scheme, signer: Signer { suite, encodings, names, scope: Scope::Any } })
    }

    /// The one key in a file, in any format that [`parse_all`](Self::parse_all) reads.
    ///
    /// # Errors
    ///
    /// As for `parse_all`, and if there are several keys.
    pub fn parse(file: &[u8]) -> Result<Self, ParseError> {
        let [key] = Self::parse_all(file)?.try_into().map_err(|keys: Vec<_>| {
            let cause =
                format!("{} keys, not one; `PublicKey::parse_all` takes them all", keys.len());
            ParseError::new(None, cause)
        })?;
        Ok(key)
    }

    /// The keys in a file: at least one.
    ///
    /// The format is told by the content. It is SPKI, X.509, PKCS#8 or SEC 1 in PEM or DER, OpenSSH,
    /// JWK or JWKS, minisign, signify, Nostr's `npub`, Ethereum's addresses, a bare Ed25519 key, or a table with the
    /// columns `kid` and `pub`. A private key gives its public part. Of a certificate only the key is
    /// read: not its dates, and not its issuer's signature.
    ///
    /// A list's keys of other kinds are passed over, and so are JWKs that are not for verifying. For an
    /// RSA key in PEM that takes the feature `other-schemes`.
    ///
    /// A JWK with an `alg` is trusted only with that algorithm's hash function. The dates of an OpenSSH
    /// line are checked at each call. A key with `namespaces`, and a minisign key, are trusted for no
    /// record, since a record has no namespace and no trusted comment; [`new`](Self::new) makes a plain
    /// key of the bytes.
    ///
    /// ```
    /// let jwks = br#"{"keys": [{
    ///     "kid": "pump-1", "kty": "EC", "crv": "P-256",
    ///     "x": "q33y3HurvqgnJ-tF4UFZtRibprXPKUkTJcImG3VjfAE",
    ///     "y": "ZsUFkO7ryfpJOLHI0zgBltzMF1Ql1JvUDXQmu5XM39c"
    /// }]}"#;
    /// let keys = ecbv::PublicKey::parse_all(jwks)?;
    /// let key = keys.iter().find(|key| key.names().any(|kid| kid == "pump-1"));
    /// assert!(key.is_some());
    /// # Ok::<(), ecbv::ParseError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If no key is left, or if any is damaged, of small order, or on a curve whose cargo feature is off.
    pub fn parse_all(file: &[u8]) -> Result<Vec<Self>, ParseError> {
        let found =
            keys::signers(file, KeyDefaults::default(), Origin::Named).map_err(explained)?;
        if let Some(damaged) = found.damaged.into_iter().next() {
            return Err(explained(damaged));
        }
        let (mut keys, mut other_scheme) = (Vec::new(), None);
        for signer in found.signers {
            match Scheme::of(signer.suite) {
                Some(_) if signer.scope.is_empty(signer.suite) => {}
                Some(scheme) => {
                    Self::new(scheme, &signer.encodings[0])?;
                    keys.push(Self { scheme, signer })
                }
                None => other_scheme = Some(signer.suite),
            }
        }
        match other_scheme {
            _ if !keys.is_empty() => Ok(keys),
            Some(suite) => Err(ParseError::only_in_command(suite)),
            None => Err(ParseError::new(None, "`use`, `key_ops` or `alg` rules out every key")),
        }
    }

    /// The scheme that it verifies. A key file gives ECDSA or plain Ed25519, an `npub` BIP-340, and an
    /// address `ethereum`.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// Its bytes, as a record takes them. An ECDSA key is uncompressed, and Ethereum's is its address.
    pub fn as_bytes(&self) -> &[u8] {
        &self.signer.encodings[0]
    }

    /// What its file calls it: the `kid` of a JWK or a row, or the principals on an OpenSSH line.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.signer.names.iter().map(String::as_str)
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("PublicKey")
            .field("scheme", &self.scheme)
            .field("bytes", &const_hex::encode(self.as_bytes()))
            .field("names", &self.signer.names)
            .finish_non_exhaustive()
    }
}

/// Where the command would advise a flag, this advises a call.
fn explained((line, error): Placed<KeyError>) -> ParseError {
    match error {
        KeyError::NoCurve => ParseError::new(
            line,
            "a point in hex does not say which curve it is on; give its bytes to `PublicKey::new`",
        ),
        _ => ParseError::new(line, error),
    }
}
