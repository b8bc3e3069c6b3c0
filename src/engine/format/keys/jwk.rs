//! JSON Web Keys (RFC 7517, RFC 7518 §6.2, RFC 8037): one, several in a row, an array, or a set.
//!
//! A key of another scheme may stand among them, as the `scheme` and `pub` of its records.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use zeroize::Zeroize;

use super::{Entry, Found, KeyError, LineCounter, Material, Scope, push_listed};
use crate::engine::format::names::NameError;
use crate::engine::format::{armor, names, token};

/// A key or a set.
#[derive(Deserialize)]
struct Jwk<'a> {
    #[serde(borrow)]
    keys: Option<Vec<&'a RawValue>>,
    kty: Option<Text<'a>>,
    crv: Option<Text<'a>>,
    kid: Option<&'a RawValue>,
    r#use: Option<Text<'a>>,
    key_ops: Option<Vec<Text<'a>>>,
    alg: Option<Text<'a>>,
    x: Option<Text<'a>>,
    y: Option<Text<'a>>,
    d: Option<Text<'a>>,
    scheme: Option<Text<'a>>,
    r#pub: Option<Text<'a>>,
    sig: Option<IgnoredAny>,
}

/// A string that may be secret. It borrows from the file unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Drop for Text<'_> {
    fn drop(&mut self) {
        if let Cow::Owned(copy) = &mut self.0 {
            copy.zeroize();
        }
    }
}

/// A line of `known_hosts` may start with a bracket too.
pub fn is_json(text: &str) -> bool {
    text.strip_prefix('[').unwrap_or(text).trim_start().starts_with('{')
}

/// The parser's own message could quote a secret.
fn damaged(error: serde_json::Error) -> KeyError {
    KeyError::Jwk(match error.is_data() {
        true => "a member is repeated, or is of the wrong type".into(),
        false => error.to_string(),
    })
}

fn parse(json: &RawValue) -> Result<Jwk<'_>, KeyError> {
    if !json.get().starts_with('{') {
        return Err(KeyError::Jwk("it is not a JSON object".into()));
    }
    serde_json::from_str(json.get()).map_err(damaged)
}

pub fn read(text: &str) -> Found {
    let (mut found, mut counter) = (Vec::new(), LineCounter::new(text));
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value.map_err(|error| (Some(error.line() as u64), damaged(error)))?;
        let line = Some(counter.line_of(value.get()));
        let set = match value.get().starts_with('[') {
            true => serde_json::from_str(value.get()).map_err(damaged),
            false => parse(value).map(|jwk| jwk.keys),
        };
        match set.map_err(|error| (line, error))? {
            None => found.push(entry(line, value)),
            Some(set) => {
                for json in set {
                    push_listed(&mut found, entry(Some(counter.line_of(json.get())), json))?;
                }
            }
        }
    }
    Ok(found)
}

fn entry(line: Option<u64>, json: &RawValue) -> Entry {
    match parse(json) {
        Ok(jwk) => {
            let names = jwk.kid.and_then(token::kid).into_iter().collect();
            Entry { names, scope: jwk.scope(), ..Entry::unchecked(line, jwk.material()) }
        }
        Err(error) => Entry::unchecked(line, Err(error)),
    }
}

impl Jwk<'_> {
    /// RFC 7517 §4.2 to §4.4. A private key that may sign stands for a public one that may verify.
    /// Some libraries write an empty string for a member that is absent.
    fn scope(&self) -> Scope {
        let verifies = |op: &Text| &**op == "verify" || (&**op == "sign" && self.d.is_some());
        if self.r#use.as_deref().is_some_and(|purpose| !matches!(purpose, "sig" | "")) {
            Scope::OtherUse
        } else if self.key_ops.as_ref().is_some_and(|ops| !ops.iter().any(verifies)) {
            Scope::OtherOperations
        } else {
            self.alg
                .as_deref()
                .filter(|name| !name.is_empty())
                .map_or(Scope::Any, |name| Scope::Algorithm(name.into()))
        }
    }

    fn in_scheme(&self, name: &str) -> Result<Material, KeyError> {
        // A batch that strayed among the keys would make all its own signers trusted.
        if self.sig.is_some() {
            return Err(KeyError::Scheme("it has a `sig`, and so is a record"));
        }
        let scheme = names::scheme(name).map_err(|error| match error {
            NameError::LeftOut(error) => error.into(),
            _ => KeyError::Scheme("the scheme is unknown"),
        })?;
        let key = self.r#pub.as_deref().and_then(armor::hex);
        Ok(Material::public(scheme, &key.ok_or(KeyError::Scheme("it has no `pub` in hex"))?))
    }

    fn material(&self) -> Result<Material, KeyError> {
        if let Some(name) = &self.scheme {
            return self.in_scheme(name);
        }
        let missing = |name| KeyError::Jwk(format!("it has no `{name}`"));
        let kty = self.kty.as_deref().ok_or_else(|| missing("kty"))?;
        // Azure Key Vault marks the keys that it keeps in hardware, and has its own name for a curve.
        let kty = kty.strip_suffix("-HSM").unwrap_or(kty);
        if kty != "EC" && kty != "OKP" {
            return Err(KeyError::unsupported(kty));
        }
        let crv = self.crv.as_deref().ok_or_else(|| missing("crv"))?;
        let crv = if crv == "P-256K" { "secp256k1" } else { crv };
        let curve = names::curve(crv).map_err(|error| KeyError::of_curve(crv, error))?;
        if curve.is_edwards() != (kty == "OKP") {
            return Err(KeyError::Jwk(format!("{curve} does not go with `kty` {kty}")));
        }
        let member = |name, value: Option<&str>| {
            let bytes = armor::base64(value.ok_or_else(|| missing(name))?);
            bytes.ok_or_else(|| KeyError::Jwk(format!("`{name}` is not base64url")))
        };
        // Libraries with big integers drop a coordinate's leading zeros, or add one for the sign.
        let coordinate = |name, value| {
            let (bytes, len) = (member(name, value)?, curve.bits.div_ceil(8));
            let digits = &bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..];
            let padding = len.checked_sub(digits.len()).ok_or(KeyError::Invalid(curve))?;
            Ok::<_, KeyError>([&vec![0; padding], digits].concat())
        };
        let point = match curve.is_edwards() {
            true => member("x", self.x.as_deref())?.to_vec(),
            false => {
                [vec![4], coordinate("x", self.x.as_deref())?, coordinate("y", self.y.as_deref())?]
                    .concat()
            }
        };
        let secret = self.d.as_deref().map(|d| member("d", Some(d))).transpose()?;
        Ok(Material { secret, ..Material::public(curve, &point) })
    }
}
