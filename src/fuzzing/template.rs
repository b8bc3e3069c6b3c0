//! The parser of message templates, and the messages that they build.

use super::check_message;
use crate::engine::format::template::{Template, Written};

/// The first line is a template, and the others are its values. Unless the template is ambiguous, no
/// character can move from one value to another and leave the message as it was.
pub fn template(input: &[u8]) {
    let Ok(input) = str::from_utf8(input) else { return };
    let (text, values) = input.split_once('\n').unwrap_or((input, ""));
    let Ok(template) = text.parse::<Template>().map_err(check_message) else { return };
    let cells = values.split('\n').cycle().take(template.sources().len());
    let values: Vec<_> = cells.map(String::from).collect();
    let build = |values: &[String]| {
        let mut message = Vec::new();
        let built = template.build(|source| Ok(Written::Cell(&values[source])), &mut message);
        built.map(|()| message).map_err(check_message).ok()
    };
    let Some(message) = build(&values) else { return };
    if let Some(ambiguity) = template.ambiguity() {
        return check_message(ambiguity);
    }
    // A step that decodes takes several spellings of one value.
    if ["hex", "base", "jcs"].iter().any(|step| text.to_ascii_lowercase().contains(step)) {
        return;
    }
    for right in 1..values.len() {
        let Some(cut) = values[right].chars().next().map(char::len_utf8) else { continue };
        let mut moved = values.clone();
        let rest = moved[right].split_off(cut);
        let first = std::mem::replace(&mut moved[right], rest);
        moved[right - 1] += &first;
        assert_ne!(build(&moved).as_ref(), Some(&message));
    }
}
