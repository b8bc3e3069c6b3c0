//! OpenSSH's private keys, and its public ones as lines of `*.pub`, `authorized_keys`,
//! `allowed_signers` or `known_hosts`.

use std::sync::Arc;

use ssh_key::private::KeypairData;
use ssh_key::{PrivateKey, PublicKey};

use super::error::{self, damaged_ssh};
use super::ssh_limits::SshLimits;
use super::ssh_options::{self, split_unquoted};
use super::{Entry, Found, KeyError, Material, Scope, lines, push_listed};
use crate::engine::format::signature::sshsig::point_of;
use crate::engine::format::{armor, names};

/// A line, up to its first key. What follows that is a comment.
struct Line<'a> {
    before: Vec<&'a str>,
    kind: &'a str,
    base64: &'a str,
}

impl<'a> Line<'a> {
    fn split(line: &'a str) -> Option<Self> {
        let mut words = split_unquoted(line, char::is_whitespace);
        let (mut before, mut kind) = (Vec::new(), words.next()?);
        for word in words {
            let is_kind =
                ["ssh-", "ecdsa-sha2-", "sk-"].iter().any(|start| kind.starts_with(start));
            if is_kind && word.starts_with("AAAA") {
                return Some(Self { before, kind, base64: word });
            }
            before.push(std::mem::replace(&mut kind, word));
        }
        None
    }
}

pub fn has_key(line: &str) -> bool {
    Line::split(line).is_some()
}

pub fn read_lines(text: &str) -> Found {
    let mut found = Vec::new();
    for (number, text) in lines(text) {
        let line = Some(number);
        let entry = match entry(line, text) {
            // Passing over such a line would leave a revoked key trusted, if another line has it.
            Err(error @ KeyError::NotASigner) => return Err((line, error)),
            Err(error) => Entry::unchecked(line, Err(error)),
            Ok(entry) => entry,
        };
        push_listed(&mut found, entry)?;
    }
    Ok(found)
}

fn entry(line: Option<u64>, text: &str) -> Result<Entry, KeyError> {
    if text.starts_with('@') {
        return Err(KeyError::NotASigner);
    }
    let Line { before, kind, base64 } =
        Line::split(text).ok_or_else(|| damaged_ssh("the line has no key"))?;
    let (names, mut scope) = ssh_options::read(&before)?;
    let key = public_key(kind, base64).map(|(key, application)| {
        if application.is_some() {
            let limits = if let Scope::Ssh(limits) = &scope { limits } else { &Arc::default() };
            scope = Scope::Ssh(SshLimits { application, ..SshLimits::clone(limits) }.into());
        }
        key
    });
    Ok(Entry { names, scope, ..Entry::unchecked(line, key) })
}

/// The key, and its application if it is a security key (OpenSSH's PROTOCOL.u2f).
fn public_key(kind: &str, base64: &str) -> Result<(Material, Option<String>), KeyError> {
    let inner_kind = kind.strip_prefix("sk-").and_then(|rest| rest.strip_suffix("@openssh.com"));
    let curve = names::curve(inner_kind.unwrap_or(kind));
    let curve = curve.map_err(|error| KeyError::of_curve(kind, error))?;
    let bytes = armor::base64(base64).ok_or_else(|| damaged_ssh("it is not base64"))?;
    let key = PublicKey::from_bytes(&bytes).map_err(damaged_ssh)?;
    match point_of(key.key_data()).filter(|_| key.algorithm().as_str() == kind) {
        Some((point, application)) => {
            Ok((Material::public(curve, point), application.map(String::from)))
        }
        None => Err(damaged_ssh("it is not of the type that its line gives")),
    }
}

pub fn private_key(bytes: &[u8]) -> Result<Material, KeyError> {
    let key = PrivateKey::from_bytes(bytes).map_err(damaged_ssh)?;
    let kind = key.algorithm();
    let curve =
        names::curve(kind.as_str()).map_err(|error| KeyError::of_curve(kind.as_str(), error))?;
    match key.key_data() {
        KeypairData::Ecdsa(pair) => {
            Ok(Material::secret(curve, pair.private_key_bytes(), Some(pair.public_key_bytes())))
        }
        KeypairData::Ed25519(pair) => {
            Ok(Material::secret(curve, pair.private.as_ref(), Some(pair.public.as_ref())))
        }
        KeypairData::Encrypted(_) => Err(error::ENCRYPTED_OPENSSH),
        _ => Err(KeyError::unsupported(kind.as_str())),
    }
}
