//! Records in JSON, and the layout of a JSON text, which its parser does not show.

mod flat;
mod framing;
mod members;

use std::borrow::Cow;

pub use framing::Values;
pub use members::{MemberOrder, Members, Name, Repeated, Selector, SlotSet, leaves, path_of};

/// The deepest nesting in a record, itself included.
pub const MAX_DEPTH: usize = 128;

/// Each character, and whether it is outside every string.
pub fn characters(json: &str) -> impl Iterator<Item = (char, bool)> {
    let (mut in_string, mut escaped) = (false, false);
    json.chars().map(move |c| {
        in_string ^= c == '"' && !escaped;
        escaped = in_string && c == '\\' && !escaped;
        (c, !in_string)
    })
}

pub fn is_too_deep(json: &str) -> bool {
    let mut depth = 0_usize;
    let passes_limit = |(c, is_outside)| {
        match c {
            '[' | '{' if is_outside => depth += 1,
            ']' | '}' if is_outside => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_DEPTH
    };
    memchr::memchr2_iter(b'[', b'{', json.as_bytes()).nth(MAX_DEPTH).is_some()
        && characters(json).any(passes_limit)
}

/// The same value on one line. One that is on a line already stays as it is.
pub fn on_one_line(json: &str) -> Cow<'_, str> {
    if !json.starts_with(['{', '[']) || memchr::memchr2(b'\n', b'\r', json.as_bytes()).is_none() {
        return json.into();
    }
    let kept = characters(json).filter(|&(c, is_outside)| !(is_outside && c.is_ascii_whitespace()));
    kept.map(|(c, _)| c).collect()
}

/// The name that a JSON number stands for, as a `kid`. `7.0` and `7e0` are `7`, since that is what
/// the next reader makes of them. `None` if the value is no number.
pub fn number_as_name(json: &str) -> Option<Cow<'_, str>> {
    if !json.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        return None;
    }
    let is_spelled_otherwise = json.contains(['.', 'e', 'E']) || json == "-0";
    let value = is_spelled_otherwise.then(|| json.parse::<f64>().ok()).flatten();
    // Adding zero makes −0 into 0.
    let whole = value.filter(|value| value.fract() == 0.0).map(|value| (value + 0.0).to_string());
    Some(whole.map_or(json.into(), Cow::from))
}

/// What the parser says is wrong, without the place.
pub fn cause_of(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).into()
}
