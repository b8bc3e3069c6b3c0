//! The public keys of minisign and signify, which share a format: a comment, then a line of base64.

use super::{Entry, Found, KeyError, Material, Scope, error, lines};
use crate::engine::curve::CurveId;
use crate::engine::format::signature::minisign::{self, UNTRUSTED_COMMENT};

/// How minisign starts the comment of a public key.
const MINISIGN_COMMENT: &str = "minisign public key";

/// `Ed` and the key's number take the first 10 of its 42 bytes.
fn is_key(line: &str) -> bool {
    line.len() == 56 && line.starts_with("RW")
}

/// The file of a key that is given as to `minisign -P`. signify has no such flag, so the key is
/// known to be minisign's.
pub fn file_of(key: &str) -> Option<String> {
    let is_base64 = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte));
    (is_key(key) && is_base64).then(|| format!("{UNTRUSTED_COMMENT} {MINISIGN_COMMENT}\n{key}"))
}

/// `minisign -P` takes a key without its comment, and so people keep it that way too.
pub fn starts(text: &str) -> bool {
    lines(text).next().is_some_and(|(_, line)| {
        line.starts_with(UNTRUSTED_COMMENT) || (is_key(line) && !line.contains(' '))
    })
}

pub fn read(text: &str) -> Found {
    let (mut found, mut comment) = (Vec::new(), "");
    for (number, line) in lines(text) {
        if let Some(words) = line.strip_prefix(UNTRUSTED_COMMENT) {
            comment = words.trim();
            continue;
        }
        let (key, scope) = public_key(line, comment).map_err(|error| (Some(number), error))?;
        found.push(Entry { scope, ..Entry::new(Some(number), key) });
        comment = "";
    }
    Ok(found)
}

fn public_key(line: &str, comment: &str) -> Result<(Material, Scope), KeyError> {
    let Some((minisign::PLAIN, number, point)) = minisign::split::<32>(line) else {
        return Err(error::NOT_MINISIGN_PUBLIC);
    };
    let needs_comment = comment.starts_with(MINISIGN_COMMENT);
    let key = Material::public(CurveId::known("Ed25519")?, &point);
    Ok((key, Scope::Numbered { number, needs_comment }))
}
