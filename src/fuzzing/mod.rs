//! What must hold of each parser on any bytes, beyond that it never panics.
//!
//! The targets in `fuzz/` call these, and so do the seeded tests. None opens a file or runs the
//! verifier, which keeps the fuzz build small.

pub mod bench;
mod nostr;
mod records;
mod template;
#[cfg(feature = "zone")]
mod zone;

use base64ct::{Base64, Base64UrlUnpadded, Encoding};
pub use nostr::nostr;
pub use records::{batch, table};
pub use template::template;
#[cfg(feature = "zone")]
pub use zone::zone;

use crate::engine::batch::{AlgorithmSpec, RandomizerSpec};
use crate::engine::bench::{Counts, Invalid, Threshold};
use crate::engine::choice::Choice;
use crate::engine::curve::CurveId;
use crate::engine::forge::spec::{self, Files, Spec};
use crate::engine::forge::{Prediction, Signers};
use crate::engine::format::encoding::Encoding as FieldEncoding;
use crate::engine::format::field_flag::FieldFlag;
use crate::engine::format::keys::KeyDefaults;
use crate::engine::format::signature::{JsonField, SignatureFile};
use crate::engine::format::token::{self, Token};
use crate::engine::format::{keys, names, printable, signature};
use crate::engine::other_schemes::OtherScheme;
use crate::engine::scheme::{Hash, PublicKey};
use crate::engine::verify::{Input, InputError, signature_repairs};

/// A message may go to a terminal, whatever it quotes.
fn check_message(error: impl ToString) {
    for line in error.to_string().split('\n') {
        assert_eq!(printable(line), line);
    }
}

/// A key file gives a key or an error at one of its lines.
pub fn keys(file: &[u8]) {
    for curve in [None, CurveId::known("P-384").ok()] {
        match keys::entries_to_trust(
            file,
            KeyDefaults { suite: curve.map(Into::into), ..KeyDefaults::default() },
        ) {
            Ok(found) => {
                assert!(!found.is_empty());
                found.iter().filter_map(keys::Entry::error).for_each(check_message);
            }
            Err((line, error)) => {
                let lines = 1 + file.iter().filter(|byte| b"\r\n".contains(byte)).count() as u64;
                assert!(line.is_none_or(|line| (1..=lines).contains(&line)), "{line:?}");
                check_message(error);
            }
        }
    }
}

/// Whatever the rows of a table of keys, each key is one row's, and has that row's one name.
pub fn key_table(rows: &[u8]) {
    let file = [b"kid,pub,curve\n", rows].concat();
    keys(&file);
    for entry in keys::entries_to_trust(&file, KeyDefaults::default()).unwrap_or_default() {
        assert!(entry.line > Some(1) && entry.names.len() == 1 && !entry.names[0].is_empty());
    }
}

/// Any bytes as long as a signature come back from hex and from base64, unless they are text.
pub fn signature(file: &[u8]) {
    let plain = |file: &[u8]| match signature::decode(file).map_err(check_message) {
        Ok(SignatureFile::Plain(bytes)) => Some(bytes),
        Ok(SignatureFile::Ssh(file)) => {
            assert!(file.wrapper(&vec![0; file.hash.bytes()]).starts_with(b"SSHSIG"));
            None
        }
        Ok(SignatureFile::Minisign(_)) | Err(()) => None,
    };
    let field = JsonField { source: "/x".into(), encoding: FieldEncoding::Base64 };
    let _ = field.read(file).map_err(check_message);
    let bytes = plain(file).unwrap_or_default();
    for curve in CurveId::all().step_by(5) {
        assert_eq!(signature_repairs(curve, &bytes, None)[0].bytes, bytes);
    }
    if (42..1000).contains(&file.len()) && !file.is_ascii() {
        let hex = const_hex::encode(file);
        let texts = [Base64::encode_string(file), Base64UrlUnpadded::encode_string(file)];
        let is_hex = |text: &String| const_hex::check(text.to_lowercase()).is_ok();
        let texts = texts.into_iter().filter(|text| !is_hex(text));
        for text in texts.chain([format!("SHA2-256(a)= {hex}\n"), hex]) {
            // Another tool's wrapper is named, in the same words whether it is encoded or not.
            let error_of = |file| signature::decode(file).err().map(|error| error.to_string());
            match plain(text.as_bytes()) {
                Some(bytes) => assert_eq!(bytes, file),
                None => assert_eq!(Some(error_of(text.as_bytes()).unwrap()), error_of(file)),
            }
        }
    }
}

/// A token has one spelling but for its signature's padding, and all of it is either signed or the signature.
pub fn token(line: &[u8]) {
    let line = token::trim(line);
    let Ok(token) = Token::parse(line).map_err(check_message) else { return };
    if !token.signature.is_empty() {
        let signature = Base64UrlUnpadded::encode_string(&token.signature);
        let padded = format!("{signature:=<0$}", signature.len().next_multiple_of(4));
        let spells =
            |signature: String| [&token.signed[..], b".", signature.as_bytes()].concat() == line;
        assert!(spells(signature) || spells(padded));
    }
}

/// The values of flags. A curve or a hash is never guessed from a name that lacks its size.
pub fn flags(value: &[u8]) {
    let Ok(value) = str::from_utf8(value) else { return };
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    if let Ok(hash) = names::hash(value).map_err(check_message) {
        assert!(digits(value).ends_with(&digits(Hash::name(hash))));
    }
    if let Ok(curve) = names::curve(value).map_err(check_message) {
        assert!(digits(value).contains(&digits(curve.name)[..3]) || value.contains('.'));
    }
    let _ = (value.parse::<AlgorithmSpec>(), value.parse::<RandomizerSpec>());
    let _ = (value.parse::<Counts>(), value.parse::<Invalid>());
    let _ = (value.parse::<Signers>(), value.parse::<Threshold>());
    let _ = value.parse::<FieldFlag>();
    for encoding in [FieldEncoding::Hex, FieldEncoding::Base64, FieldEncoding::Base58] {
        let _ = encoding.decode_into(value, &mut Vec::new()).map_err(check_message);
    }
    attack(value);
}

/// Stands for every file that an attack names.
struct OneFile<'a>(&'a str);

impl Files for OneFile<'_> {
    fn exists(&self, _: &str) -> bool {
        false
    }

    fn keys(&self, _: &Input) -> Result<Vec<PublicKey>, InputError> {
        Ok(Vec::new())
    }

    fn text(&self, _: &Input) -> Result<String, InputError> {
        Ok(self.0.into())
    }
}

/// An attack on the first line, and its file on the others. No coefficient is lost.
fn attack(value: &str) {
    let (text, file) = value.split_once('\n').unwrap_or((value, ""));
    for scheme in OtherScheme::all() {
        let _ = spec::in_scheme(text, scheme).map_err(check_message);
    }
    let curve = CurveId::known("P-256").unwrap();
    let Ok(spec) = Spec::parse_among(&OneFile(file), text, curve).map_err(check_message) else {
        return;
    };
    assert_eq!(text.split(':').next(), Some(spec.attack.name));
    if let Prediction::List(list) = spec.parameters.prediction {
        assert_eq!(list.len(), file.lines().filter(|line| !line.trim().is_empty()).count());
    }
}
