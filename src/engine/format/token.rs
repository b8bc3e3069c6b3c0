//! A JSON Web Signature in compact form (RFC 7515, §7.1), which is what a JWT is.

use base64ct::{Base64UrlUnpadded, Encoding};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::unicode::without_bom;
use crate::engine::curve::CurveId;

/// Each `alg` goes with one curve, and with that curve's default hash (RFC 7518 §3.4, RFC 8037,
/// RFC 8812, RFC 9864).
const ALGORITHMS: [(&str, &str); 6] = [
    ("ES256", "P-256"),
    ("ES384", "P-384"),
    ("ES512", "P-521"),
    ("ES256K", "secp256k1"),
    ("EdDSA", "Ed25519"),
    ("Ed25519", "Ed25519"),
];

#[derive(Debug, thiserror::Error)]
pub enum TokenError {
    #[error("not a token: it has {0} parts, not 3\nhint: {FORM}")]
    Parts(usize),
    #[error("not a token: byte {0} is not base64url\nhint: {FORM}, with no quotes and no padding")]
    Alphabet(usize),
    #[error("the token's header is not a JSON object with one `alg`\nhint: {FORM}")]
    Header,
}

const FORM: &str = "--jwt takes one HEADER.PAYLOAD.SIGNATURE a line";

pub struct Token<'a> {
    /// The header and the payload, as they are written.
    pub signed: &'a [u8],
    /// Empty if it is not the one base64url spelling of any bytes.
    pub signature: Vec<u8>,
    pub algorithm: String,
    /// Whether the header has `crit`. No extension is understood here, so none may be required.
    pub has_extensions: bool,
}

/// The line without its white space, and without the word that an HTTP header has before a token.
pub fn trim(line: &[u8]) -> &[u8] {
    let line = without_bom(line).trim_ascii();
    line.strip_prefix(b"Bearer ").unwrap_or(line)
}

impl<'a> Token<'a> {
    pub fn parse(token: &'a [u8]) -> Result<Self, TokenError> {
        #[derive(Deserialize)]
        struct Header {
            alg: String,
            #[serde(default, deserialize_with = "is_present")]
            crit: bool,
        }
        fn is_present<'de, D: serde::Deserializer<'de>>(value: D) -> Result<bool, D::Error> {
            IgnoredAny::deserialize(value).map(|_| true)
        }

        let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
        if let Some(place) = token.iter().position(|byte| !is_allowed(byte)) {
            return Err(TokenError::Alphabet(place + 1));
        }
        let dots = || memchr::memchr_iter(b'.', token);
        let [first, second] = dots().take(3).collect::<Vec<_>>()[..] else {
            return Err(TokenError::Parts(dots().count() + 1));
        };
        let decode = |part| Base64UrlUnpadded::decode_vec(str::from_utf8(part).ok()?).ok();
        let header = decode(&token[..first]).filter(|json| json.trim_ascii().starts_with(b"{"));
        let header = header.and_then(|json| serde_json::from_slice(&json).ok());
        let Header { alg, crit } = header.ok_or(TokenError::Header)?;
        Ok(Self {
            signed: &token[..second],
            signature: decode(&token[second + 1..]).unwrap_or_default(),
            algorithm: alg,
            has_extensions: crit,
        })
    }

    /// The curve of the keys that may have signed it. `none`, HS256 and the like have none.
    pub fn curve(&self) -> Option<CurveId> {
        let (_, curve) = ALGORITHMS.iter().find(|(name, _)| *name == self.algorithm)?;
        // No key on a curve that this build leaves out can have been loaded.
        CurveId::known(curve).ok().filter(|_| !self.has_extensions)
    }
}
