//! Reads a template: literal text with escapes, and values `{SOURCE[:STEP...]}`.

use std::str::FromStr;

use super::{MAX_SOURCES, Part, Step, Template, fence};
use crate::engine::choice::Choice;
use crate::engine::format::printable;

#[derive(Debug, thiserror::Error)]
pub enum SyntaxError {
    #[error("a `{{` is never closed; write `{{{{` for the character itself")]
    Unclosed,
    #[error("a `}}` closes nothing; write `}}}}` for the character itself")]
    Unopened,
    #[error(r"a backslash must start `\n`, `\t`, `\xHH` or `\\`")]
    Escape,
    #[error("`{}` has no source; name a member, a column or a JSON Pointer", printable(.0))]
    NoSource(String),
    #[error("in `{}`, the step `{later}` cannot follow `{earlier}`", printable(name))]
    Order { name: String, earlier: Step, later: Step },
    #[error("it reads more than {MAX_SOURCES} members or columns")]
    TooManySources,
}

impl FromStr for Template {
    type Err = SyntaxError;

    fn from_str(mut rest: &str) -> Result<Self, SyntaxError> {
        let (opening, mut sources, mut parts) = (take_literal(&mut rest)?, Vec::new(), Vec::new());
        while !rest.is_empty() {
            let name = take_value(&mut rest)?;
            let (source, mut steps) = split_steps(&name[1..name.len() - 1]);
            if source.is_empty() {
                return Err(SyntaxError::NoSource(name.into()));
            }
            let is_marked_free = steps.contains(&Step::Any);
            steps.retain(|&step| step != Step::Any);
            if let Some(&[earlier, later]) = steps.array_windows().find(|[a, b]| !b.may_follow(*a))
            {
                return Err(SyntaxError::Order { name: name.into(), earlier, later });
            }
            let source = index_of(source, &mut sources)?;
            let (name, literal) = (name.into(), take_literal(&mut rest)?);
            parts.push(Part { name, source, steps, is_marked_free, fence: None, literal });
        }
        let ambiguity = fence::set_fences(&mut parts);
        Ok(Self { sources, opening, parts, ambiguity })
    }
}

/// Takes the text up to the next value, or to the end.
fn take_literal(rest: &mut &str) -> Result<Vec<u8>, SyntaxError> {
    let (mut literal, mut bytes) = (Vec::new(), rest.as_bytes());
    loop {
        let (byte, after) = match bytes {
            [brace @ (b'{' | b'}'), second, after @ ..] if second == brace => (*brace, after),
            [] | [b'{', ..] => break,
            [b'}', ..] => return Err(SyntaxError::Unopened),
            [b'\\', b'n', after @ ..] => (b'\n', after),
            [b'\\', b't', after @ ..] => (b'\t', after),
            [b'\\', b'\\', after @ ..] => (b'\\', after),
            [b'\\', b'x', high, low, after @ ..] => {
                let decoded = const_hex::decode_to_array([*high, *low]);
                (u8::from_be_bytes(decoded.map_err(|_| SyntaxError::Escape)?), after)
            }
            [b'\\', ..] => return Err(SyntaxError::Escape),
            [byte, after @ ..] => (*byte, after),
        };
        literal.push(byte);
        bytes = after;
    }
    *rest = &rest[rest.len() - bytes.len()..];
    Ok(literal)
}

/// Takes the value that the text starts with, with its braces.
fn take_value<'a>(rest: &mut &'a str) -> Result<&'a str, SyntaxError> {
    let end = rest[1..].find(['{', '}']).ok_or(SyntaxError::Unclosed)?;
    let value;
    (value, *rest) = rest.split_at(end + 2);
    if value.ends_with('}') { Ok(value) } else { Err(SyntaxError::Unclosed) }
}

/// A source may have colons of its own, so only the names of steps are split off its end.
fn split_steps(mut source: &str) -> (&str, Vec<Step>) {
    let mut steps = Vec::new();
    while let Some((before, last)) = source.rsplit_once(':')
        && let Some(step) = Step::named(last)
    {
        source = before;
        steps.push(step);
    }
    steps.reverse();
    (source, steps)
}

fn index_of(source: &str, sources: &mut Vec<String>) -> Result<usize, SyntaxError> {
    let index = sources.iter().position(|known| known == source).unwrap_or_else(|| {
        sources.push(source.into());
        sources.len() - 1
    });
    if index < MAX_SOURCES { Ok(index) } else { Err(SyntaxError::TooManySources) }
}
