//! A JSON Web Signature in compact form (RFC 7515, §7.1), which is what a JWT is.

use std::borrow::Cow;

use base64ct::{Base64UrlUnpadded, Encoding};
use jiff::{SignedDuration, Timestamp};
use serde_json::value::RawValue;

use super::json::{self, MAX_DEPTH, Members, Repeated};
use super::unicode::without_bom;

/// The kind of key that an `alg` needs: a curve, or else a `kty`. On a curve it also fixes the hash,
/// which is the curve's default (RFC 7518 §3.1, RFC 8037, RFC 8812, RFC 9864).
pub fn key_kind(algorithm: &str) -> Option<&'static str> {
    Some(match algorithm {
        "ES256" => "P-256",
        "ES384" => "P-384",
        "ES512" => "P-521",
        "ES256K" => "secp256k1",
        "EdDSA" | "Ed25519" => "Ed25519",
        "Ed448" => "Ed448",
        "RS256" | "RS384" | "RS512" | "PS256" | "PS384" | "PS512" => "RSA",
        "HS256" | "HS384" | "HS512" => "oct",
        _ => return None,
    })
}

/// The name in a `kid`. Some issuers write a number.
pub fn kid(json: &RawValue) -> Option<String> {
    json::number_as_name(json.get())
        .map(String::from)
        .or_else(|| serde_json::from_str(json.get()).ok())
}

pub const ED448_SIGNATURE: usize = 114;

#[derive(Debug, thiserror::Error)]
pub enum TokenError {
    #[error("not a token: it has {0} parts, not 3\nhint: {FORM}")]
    Parts(usize),
    #[error("not a token: byte {0} is not base64url\nhint: {FORM}, with no quotes")]
    Alphabet(usize),
    #[error("not a token: its signature's padding does not fit\nhint: {FORM}")]
    Padding,
    #[error("the token's header is not a JSON object with one `alg`\nhint: {FORM}")]
    Header,
    #[error("the token has a {0}\nhint: readers disagree on which one counts, so it may have one")]
    Repeated(#[from] Repeated),
    #[error(
        "the token's header has `kid` in another letter case\nhint: its issuer must write `kid`"
    )]
    KidInOtherCase,
    #[error(
        "the token's JSON is nested more than {MAX_DEPTH} deep\nhint: put such a value in a string"
    )]
    TooDeep,
}

const FORM: &str = "--jwt takes one HEADER.PAYLOAD.SIGNATURE a line";

pub struct Token {
    /// The header and the payload, as they are written.
    pub signed: Vec<u8>,
    /// Empty if it is not the one base64url spelling of any bytes.
    pub signature: Vec<u8>,
    pub algorithm: String,
    pub kid: Option<String>,
    /// Whether the header has `crit`. No extension is understood here, so none may be required.
    pub has_extensions: bool,
    /// The decoded payload, unless it is damaged.
    payload: Option<Vec<u8>>,
}

/// The line without its white space, and without the words that an HTTP header has before a token.
pub fn trim(line: &[u8]) -> &[u8] {
    let line = without_bom(line).trim_ascii();
    let value = after(line, "authorization").and_then(|rest| rest.trim_ascii().strip_prefix(b":"));
    let value = value.filter(|value| !value.is_empty()).unwrap_or(line).trim_ascii();
    let token =
        after(value, "bearer").filter(|rest| rest.first().is_some_and(u8::is_ascii_whitespace));
    token.unwrap_or(value).trim_ascii()
}

/// What follows the word, in any letter case.
fn after<'a>(text: &'a [u8], word: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word.as_bytes()).then_some(rest)
}

fn unpadded(part: &[u8]) -> &[u8] {
    part.strip_suffix(b"==").or(part.strip_suffix(b"=")).unwrap_or(part)
}

/// The place, from 1, of the first byte that is neither base64url nor padding at the end of a part.
fn stray_byte(token: &[u8]) -> Option<usize> {
    let mut start = 1;
    for part in token.split(|&byte| byte == b'.') {
        let is_stray = |byte: &u8| !byte.is_ascii_alphanumeric() && !matches!(byte, b'-' | b'_');
        if let Some(place) = unpadded(part).iter().position(is_stray) {
            return Some(start + place);
        }
        start += part.len() + 1;
    }
    None
}

fn decode(part: &[u8]) -> Option<Vec<u8>> {
    Base64UrlUnpadded::decode_vec(str::from_utf8(unpadded(part)).ok()?).ok()
}

/// The payload as text, if it starts as a JSON object does.
fn as_object(payload: &[u8]) -> Option<Cow<'_, str>> {
    let payload = without_bom(payload);
    payload.trim_ascii_start().starts_with(b"{").then(|| String::from_utf8_lossy(payload))
}

/// A JSON number of seconds since 1970, held to the range of a timestamp.
fn instant(json: &RawValue) -> Option<Timestamp> {
    let seconds: f64 = json.get().parse().ok()?;
    let since_1970 = SignedDuration::try_from_secs_f64(seconds).ok();
    let instant = since_1970.and_then(|duration| Timestamp::from_duration(duration).ok());
    Some(instant.unwrap_or(if seconds < 0.0 { Timestamp::MIN } else { Timestamp::MAX }))
}

/// Why a token's times cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum BadTime {
    #[error("its `{0}` is not one number")]
    Claim(&'static str),
    #[error("its payload is damaged base64url, or starts as a JSON object and is none")]
    Payload,
}

impl Token {
    pub fn parse(token: &[u8]) -> Result<Self, TokenError> {
        if let Some(place) = stray_byte(token) {
            return Err(TokenError::Alphabet(place));
        }
        let dots = || memchr::memchr_iter(b'.', token);
        let [first, second] = dots().take(3).collect::<Vec<_>>()[..] else {
            return Err(TokenError::Parts(dots().count() + 1));
        };
        let signature = &token[second + 1..];
        let digits = unpadded(signature).len();
        if signature.len() != digits && signature.len() != digits.next_multiple_of(4) {
            return Err(TokenError::Padding);
        }
        let json = decode(&token[..first]).and_then(|json| String::from_utf8(json).ok());
        let payload = decode(&token[first + 1..second]);
        let claims = payload.as_deref().and_then(as_object);
        if json.as_deref().into_iter().chain(claims.as_deref()).any(json::is_too_deep) {
            return Err(TokenError::TooDeep);
        }
        let header =
            json.as_deref().and_then(|json| Members::of(json).ok()).ok_or(TokenError::Header)?;
        let algorithm = header.only("alg").ok().flatten();
        let algorithm = algorithm.and_then(|alg| serde_json::from_str(alg.get()).ok());
        let key_id = header.only("kid")?;
        if key_id.is_none() && header.has_in_any_case("kid") {
            return Err(TokenError::KidInOtherCase);
        }
        Ok(Self {
            signed: token[..second].into(),
            signature: decode(signature).unwrap_or_default(),
            algorithm: algorithm.ok_or(TokenError::Header)?,
            kid: key_id.and_then(kid),
            has_extensions: header.0.iter().any(|(name, _)| name == "crit"),
            payload,
        })
    }

    /// The first and the last instant at which its `nbf` and `exp` let it be used (RFC 7519, §4.1.4 and
    /// §4.1.5). A payload that is no JSON object sets no limit.
    pub fn period(&self) -> Result<[Option<Timestamp>; 2], BadTime> {
        let Some(payload) = as_object(self.payload.as_deref().ok_or(BadTime::Payload)?) else {
            return Ok([None; 2]);
        };
        // A more lenient reader could still find an `exp` in a damaged object.
        let claims = Members::of(&payload).map_err(|_| BadTime::Payload)?;
        let time = |name| {
            let mut values =
                claims.0.iter().filter(|(member, _)| member.eq_ignore_ascii_case(name));
            match (values.next(), values.next()) {
                (None, _) => Ok(None),
                (Some((_, value)), None) => instant(value).map(Some).ok_or(BadTime::Claim(name)),
                (Some(_), Some(_)) => Err(BadTime::Claim(name)),
            }
        };
        let just_before =
            |end: Timestamp| end.checked_sub(SignedDuration::from_nanos(1)).unwrap_or(end);
        Ok([time("nbf")?, time("exp")?.map(just_before)])
    }

    /// The kind of key that may have signed it. `EdDSA` leaves the curve to the signature's length.
    pub fn key_kind(&self) -> Option<&'static str> {
        match &*self.algorithm {
            "EdDSA" if self.signature.len() == ED448_SIGNATURE => Some("Ed448"),
            algorithm => key_kind(algorithm),
        }
    }
}
