//! OpenSSH's private keys, and its public ones as lines of `*.pub`, `authorized_keys`,
//! `allowed_signers` or `known_hosts`.

use ssh_key::private::KeypairData;
use ssh_key::public::KeyData;
use ssh_key::{PrivateKey, PublicKey};

use super::{Found, KeyError, Material, error, lines, supported};
use crate::engine::format::{armor, names};

fn damaged(cause: impl ToString) -> KeyError {
    KeyError::OpenSsh(format!("{:.100}", cause.to_string()).escape_debug().to_string())
}

/// The key's type and its base64, and whether a word before them bars it from being a signer.
fn split(line: &str) -> Option<(&str, &str, bool)> {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let ends_word = |c: char| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\';
        c.is_whitespace() && !is_quoted
    };
    let mut words = line.split(ends_word).filter(|word| !word.is_empty());
    let (mut kind, mut is_barred) = (words.next()?, false);
    for word in words {
        let is_kind = ["ssh-", "ecdsa-sha2-", "sk-"].iter().any(|start| kind.starts_with(start));
        if is_kind && word.starts_with("AAAA") {
            return Some((kind, word, is_barred));
        }
        is_barred |= kind.starts_with('@')
            || kind.split(',').any(|option| option.eq_ignore_ascii_case("cert-authority"));
        kind = word;
    }
    None
}

pub fn has_key(line: &str) -> bool {
    split(line).is_some()
}

pub fn read_lines(text: &str) -> Found {
    supported(lines(text).map(|(number, line)| (Some(number), public_key(line))))
}

fn public_key(line: &str) -> Result<Material, KeyError> {
    let (kind, base64, is_barred) = split(line).ok_or_else(|| damaged("the line has no key"))?;
    if is_barred {
        return Err(error::NOT_A_SIGNER);
    }
    let curve = names::curve(kind).map_err(|error| KeyError::of_curve(kind, error))?;
    let bytes = armor::base64(base64).ok_or_else(|| damaged("it is not base64"))?;
    let key = PublicKey::from_bytes(&bytes).map_err(damaged)?;
    match key.key_data() {
        KeyData::Ecdsa(key) if key.algorithm().as_str() == kind => {
            Ok(Material::public(curve, key.as_sec1_bytes()))
        }
        KeyData::Ed25519(key) if curve.is_edwards() => Ok(Material::public(curve, key.as_ref())),
        _ => Err(damaged("it is not of the type that its line gives")),
    }
}

pub fn private_key(bytes: &[u8]) -> Result<Material, KeyError> {
    let key = PrivateKey::from_bytes(bytes).map_err(damaged)?;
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
