//! JSON Web Keys (RFC 7517, RFC 7518 §6.2, RFC 8037): one, several in a row, an array, or a set.
//!
//! A key of another scheme may stand among them, as the `scheme` and `pub` of its records.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{Found, KeyError, LineCounter, Material, supported};
use crate::engine::format::names::NameError;
use crate::engine::format::{armor, names};

/// A key or a set. Everything borrows from the file, so that no copy of `d` is left unwiped.
#[derive(Deserialize)]
struct Jwk<'a> {
    #[serde(borrow)]
    keys: Option<Vec<&'a RawValue>>,
    kty: Option<&'a str>,
    crv: Option<&'a str>,
    r#use: Option<&'a str>,
    x: Option<&'a str>,
    y: Option<&'a str>,
    d: Option<&'a str>,
    scheme: Option<&'a str>,
    r#pub: Option<&'a str>,
    sig: Option<IgnoredAny>,
}

/// A line of `known_hosts` may start with a bracket too.
pub fn is_json(text: &str) -> bool {
    text.strip_prefix('[').unwrap_or(text).trim_start().starts_with('{')
}

/// The parser's own message could quote a secret.
fn damaged(error: serde_json::Error) -> KeyError {
    KeyError::Jwk(match error.is_data() {
        true => "a member is repeated, or is not a plain string".into(),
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
        let set = set.map_err(|error| (line, error))?;
        let is_set = set.is_some();
        let read = |json: &RawValue| {
            let read = parse(json).and_then(|jwk| match jwk.r#use {
                Some("enc") if is_set => Err(KeyError::unsupported("encryption")),
                _ => jwk.material(),
            });
            (Some(counter.line_of(json.get())), read)
        };
        found.extend(supported(set.unwrap_or(vec![value]).into_iter().map(read))?);
    }
    Ok(found)
}

impl Jwk<'_> {
    fn in_scheme(&self, name: &str) -> Result<Material, KeyError> {
        // A batch that strayed among the keys would make all its own signers trusted.
        if self.sig.is_some() {
            return Err(KeyError::Scheme("it has a `sig`, and so is a record"));
        }
        let scheme = names::scheme(name).map_err(|error| match error {
            NameError::LeftOut(error) => error.into(),
            _ => KeyError::Scheme("the scheme is unknown"),
        })?;
        let key = self.r#pub.and_then(armor::hex);
        Ok(Material::public(scheme, &key.ok_or(KeyError::Scheme("it has no `pub` in hex"))?))
    }

    fn material(&self) -> Result<Material, KeyError> {
        if let Some(name) = self.scheme {
            return self.in_scheme(name);
        }
        let missing = |name| KeyError::Jwk(format!("it has no `{name}`"));
        let kty = self.kty.ok_or_else(|| missing("kty"))?;
        if kty != "EC" && kty != "OKP" {
            return Err(KeyError::unsupported(kty));
        }
        let crv = self.crv.ok_or_else(|| missing("crv"))?;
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
            true => member("x", self.x)?.to_vec(),
            false => [vec![4], coordinate("x", self.x)?, coordinate("y", self.y)?].concat(),
        };
        let secret = self.d.map(|d| member("d", Some(d))).transpose()?;
        Ok(Material { suite: curve.into(), secret, point: Some(point) })
    }
}
