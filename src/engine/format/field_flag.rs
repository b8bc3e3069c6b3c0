//! The value of `--field`: where one of a record's fields is in the user's own data.

use std::str::FromStr;

use super::encoding::Encoding;
use crate::engine::choice::Choice;

/// `NAME=SOURCE[:ENCODING]`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldFlag {
    pub name: String,
    /// A member, a column, or a JSON Pointer, which is empty or starts with `/`.
    pub source: String,
    pub encoding: Option<Encoding>,
}

impl FromStr for FieldFlag {
    type Err = &'static str;

    /// A source may have colons of its own, so only an encoding's name is split off.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = text.split_once('=').filter(|(name, _)| !name.is_empty());
        let (name, rest) = named.ok_or("expected NAME=SOURCE[:ENCODING], as in sig=/sig:base64")?;
        let (source, last) = rest.rsplit_once(':').unwrap_or((rest, ""));
        let encoding = Encoding::named(last);
        let source = if encoding.is_some() { source } else { rest };
        Ok(Self { name: name.into(), source: source.into(), encoding })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_encoding_is_split_off_the_source() {
        for (text, source, encoding) in [
            ("sig=/a/b:base64", "/a/b", Some(Encoding::Base64)),
            ("sig=dc:sig", "dc:sig", None),
            ("sig=a=b:hex:Base58", "a=b:hex", Some(Encoding::Base58)),
            ("sig=hex", "hex", None),
            ("sig=:hex", "", Some(Encoding::Hex)),
        ] {
            let expected = FieldFlag { name: "sig".into(), source: source.into(), encoding };
            assert_eq!(text.parse(), Ok(expected));
        }
        assert!("sig".parse::<FieldFlag>().is_err() && "=sig".parse::<FieldFlag>().is_err());
    }
}
