//! Bytes written as text, in the forms that tools print and people paste. They may be secret, so
//! every copy is wiped.

use base64ct::{Base64Unpadded, Base64UrlUnpadded, Encoding};
use zeroize::Zeroizing;

/// The text without these characters, in a buffer that never moves.
fn without(text: &str, is_filler: impl Fn(char) -> bool) -> Zeroizing<String> {
    let mut kept = Zeroizing::new(String::with_capacity(text.len()));
    kept.extend(text.chars().filter(|&c| !is_filler(c)));
    kept
}

/// In either case, perhaps after `0x`, and with any white space or colons.
pub fn hex(text: &str) -> Option<Zeroizing<Vec<u8>>> {
    let digits = without(text, |c| c.is_whitespace() || c == ':');
    let digits = digits.strip_prefix("0x").or(digits.strip_prefix("0X")).unwrap_or(&digits);
    let is_hex = digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hex.then(|| const_hex::decode(digits).ok().map(Zeroizing::new))?
}

/// In the standard or the URL alphabet, padded or not, and with any white space. A key that was
/// kept in an environment variable has `\n` spelled out.
pub fn base64(text: &str) -> Option<Zeroizing<Vec<u8>>> {
    let mut digits = Zeroizing::new(String::with_capacity(text.len()));
    for part in text.split("\\n").flat_map(|line| line.split("\\r")) {
        digits.push_str(&without(part, char::is_whitespace));
    }
    let digits = digits.trim_end_matches('=');
    let mut bytes = Zeroizing::new(vec![0; digits.len()]);
    let standard = Base64Unpadded::decode(digits, &mut bytes).map(<[u8]>::len);
    let len = standard.or_else(|_| Base64UrlUnpadded::decode(digits, &mut bytes).map(<[u8]>::len));
    bytes.truncate(len.ok()?);
    Some(bytes)
}
