//! The canonical form of a JSON text (RFC 8785).
//!
//! The crate writes the form, and refuses a repeated member. It is fed from the text itself, since a
//! parsed value would have lost that member, and the last digits of a long integer.

use serde::ser::{Error, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::engine::format::json::{self, MAX_DEPTH, Members, Name};

/// Appends the canonical form, or says why there is none.
pub fn append(text: &str, out: &mut Vec<u8>) -> Result<(), String> {
    if json::is_too_deep(text) {
        return Err(format!("it is nested more than {MAX_DEPTH} deep"));
    }
    // An object is checked as its members are read, which saves a pass over the usual value.
    let checked = match text.starts_with('{') {
        true => Ok(text),
        false => serde_json::from_str(text).map(RawValue::get),
    };
    let written = checked.and_then(|json| serde_json_canonicalizer::to_writer(&Value(json), out));
    written.map_err(|error| json::cause_of(&error))
}

/// The text of one JSON value.
struct Value<'a>(&'a str);

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (json, custom) = (self.0, S::Error::custom::<serde_json::Error>);
        match json.as_bytes()[0] {
            b'{' => {
                let members = Members::of(json).map_err(custom)?.0;
                serializer
                    .collect_map(members.iter().map(|(name, value)| (name, Value(value.get()))))
            }
            b'[' => {
                let items: Vec<&RawValue> = serde_json::from_str(json).map_err(custom)?;
                serializer.collect_seq(items.iter().map(|item| Value(item.get())))
            }
            b'"' => {
                serializer.serialize_str(&serde_json::from_str::<Name>(json).map_err(custom)?.0)
            }
            b'n' => serializer.serialize_unit(),
            b't' | b'f' => serializer.serialize_bool(json == "true"),
            _ => serializer.serialize_f64(double(json).ok_or_else(|| {
                S::Error::custom(format_args!("a double cannot hold the number {json:.40}"))
            })?),
        }
    }
}

/// The nearest double, as the RFC has it. But many readers keep all the digits of an integer, and would
/// see a change in those that rounding leaves unsigned. So where doubles skip integers, a plain one must
/// be met exactly, and another spelling must have the double's value, or that of its canonical form.
fn double(number: &str) -> Option<f64> {
    const FIRST_GAP: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

    let double = number.parse().ok().filter(|double: &f64| double.is_finite())?;
    if double.abs() < FIRST_GAP {
        return Some(double);
    }
    if !number.contains(['.', 'e', 'E']) {
        return (format!("{double:.0}") == number).then_some(double);
    }
    let spellings = [format!("{double:.0}"), format!("{double:e}")];
    let digits = significant_digits(number);
    spellings.iter().any(|spelling| significant_digits(spelling) == digits).then_some(double)
}

fn significant_digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
    mantissa.replace(['-', '.'], "").trim_matches('0').into()
}
