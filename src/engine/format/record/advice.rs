//! After an error, says what the user's data has, and which flag would read it.

use super::{Field, Mapping, RecordError};
use crate::engine::choice::Choice;
use crate::engine::format::blocks::Container;
use crate::engine::format::template::{BuildError, Step, ValueError};
use crate::engine::format::unicode::without_bom;
use crate::engine::format::{json, printable};

/// How many names are listed, and how much of each.
const MOST_NAMES: usize = 24;
const LONGEST_NAME: usize = 60;

/// A record that could not be read, and where it stands.
pub struct Failed<'a> {
    pub mapping: &'a Mapping,
    pub container: &'a Container,
    pub text: &'a [u8],
}

impl Failed<'_> {
    /// Advice on the error, or `None` where its hint says it all.
    pub fn advice_on(&self, error: &RecordError) -> Option<String> {
        match *error {
            RecordError::NoSignature | RecordError::NoPart(_)
                if self.container.header().is_some() =>
            {
                Some("its cell is empty".into())
            }
            RecordError::NoSignature => Some(self.lacking(self.mapping.signature_field())),
            RecordError::NoPart(field) => Some(self.lacking(field)),
            RecordError::NoMessage => Some(self.lacking_message()),
            RecordError::TwoMessages(..) => Some(self.lacking(Field::Text)),
            // Mapping the record's true message is what stops the other three from being read.
            RecordError::OtherCase(field) if field.is_message() => {
                let names = self.names().1;
                let is_there = |field: &Field| names.iter().any(|name| *name == field.to_string());
                let true_message = Field::MESSAGES.into_iter().find(is_there);
                Some(self.lacking(true_message.unwrap_or(field)))
            }
            RecordError::Structured(field) if field.is_message() => {
                Some(for_structured(&self.mapping.place(field)?.source))
            }
            RecordError::NotText(field @ Field::Text) => {
                let source = &self.mapping.place(field)?.source;
                Some(format!(
                    "or if it is a number that was signed as written, try {}",
                    template(source, "")
                ))
            }
            RecordError::Template(BuildError { cause: ValueError::Missing, .. }) => {
                let (noun, names) = self.names();
                Some(format!("{}; {}", listed(noun, &names), steps()))
            }
            RecordError::NotText(field)
            | RecordError::Structured(field)
            | RecordError::OtherCase(field) => Some(self.lacking(field)),
            RecordError::Undecodable { field, fitting, .. } => {
                let (noun, names) = self.names();
                let source = &self.mapping.place(field)?.source;
                let flag = match (fitting, field) {
                    (Some(encoding), _) => flag(field, &format!("{source}:{encoding}")),
                    (None, Field::Bytes) => flag(Field::Text, source),
                    (None, _) => flag(field, "NAME:ENCODING"),
                };
                Some(format!("{}; try {flag}", listed(noun, &names)))
            }
            _ => None,
        }
    }

    /// Advice for a record that has no such field.
    pub fn lacking(&self, field: Field) -> String {
        let (noun, names) = self.names();
        for_missing(noun, &names, &[field])
    }

    /// Where the likeliest name is that of an object, the message is likely the whole of it.
    fn lacking_message(&self) -> String {
        let (field, (noun, names)) = (likeliest(self.mapping, &Field::MESSAGES), self.names());
        let parent = guess(field, &names).and_then(|pointer| {
            let (parent, last) = pointer.strip_prefix('/')?.split_once('/')?;
            guess(field, &[last.into()]).is_none().then_some(parent)
        });
        match parent.filter(|_| !self.mapping.is_mapped(field)) {
            Some(parent) => {
                format!("{}; {}", listed(noun, &names), for_structured(&format!("/{parent}")))
            }
            None => for_missing(noun, &names, &[field]),
        }
    }

    fn names(&self) -> (&'static str, Vec<String>) {
        match self.container.header() {
            Some(header) => ("columns", header.names.clone()),
            None => ("members", json::leaves(&String::from_utf8_lossy(without_bom(self.text)))),
        }
    }
}

/// Of some fields that could each serve, the one that the user has mapped. A message is else text.
pub fn likeliest(mapping: &Mapping, fields: &[Field]) -> Field {
    let usual = if fields[0].is_message() { Field::Text } else { fields[0] };
    fields.iter().copied().find(|&field| mapping.is_mapped(field)).unwrap_or(usual)
}

pub fn for_missing(noun: &str, names: &[String], fields: &[Field]) -> String {
    let suggest = |&field: &Field| flag(field, guess(field, names).unwrap_or("NAME"));
    let flags: Vec<_> = fields.iter().map(suggest).collect();
    format!("{}; try {}", listed(noun, names), flags.join(" "))
}

fn for_structured(source: &str) -> String {
    let [raw, jcs] = [":raw", ":jcs"].map(|step| template(source, step));
    format!("if it was signed as it stands, use {raw}; if in the form of RFC 8785, {jcs}")
}

/// A misspelled step is taken for a part of its source.
pub fn steps() -> String {
    let names: Vec<_> = Step::ALL.iter().map(|step| step.name()).collect();
    format!("the steps of a value are {}", names.join(", "))
}

pub fn listed(noun: &str, names: &[String]) -> String {
    let quote = |name: &String| format!("`{}`", printable(&format!("{name:.LONGEST_NAME$}")));
    let shown: Vec<_> = names.iter().take(MOST_NAMES).map(quote).collect();
    match names.len() {
        0 => format!("it has no {noun}"),
        1..=MOST_NAMES => format!("the {noun} are {}", shown.join(", ")),
        all => format!("the {noun} are {} and {} more", shown.join(", "), all - MOST_NAMES),
    }
}

/// The flag that maps the field, as it would be typed in a shell.
fn flag(field: Field, source: &str) -> String {
    format!("--field {}", shell_word(&format!("{field}={source:.200}")))
}

/// The flag that makes one value the message.
fn template(source: &str, step: &str) -> String {
    format!("--message {}", shell_word(&format!("{{{source:.200}{step}}}")))
}

fn shell_word(value: &str) -> String {
    let value = printable(value);
    let is_plain = value.chars().all(|c| c.is_alphanumeric() || "=/:_.-".contains(c));
    let quoted = shlex::try_quote(&value).ok().filter(|_| !is_plain);
    quoted.as_deref().unwrap_or(&value).into()
}

/// The name that people most often give this field. It is only ever suggested.
fn guess(field: Field, names: &[String]) -> Option<&str> {
    let clues: &[&'static str] = match field {
        Field::Signature => &["signature", "sig"],
        Field::Key => &["pub", "key", "signer"],
        Field::KeyId => &["kid", "device", "signer", "sender", "author", "user", "key"],
        Field::Text | Field::Bytes => {
            &["payload", "message", "msg", "body", "content", "data", "text"]
        }
        Field::File => &["file", "path"],
        Field::Digest => &["digest", "hash", "sha"],
        Field::Id | Field::Curve | Field::Scheme | Field::Hash | Field::Recid | Field::Point => &[],
        Field::R | Field::S | Field::V => &[],
        Field::Context => &["context"],
    };
    // A pointer's last name says the most about its value.
    let in_last =
        |name: &str, clue| name.rsplit('/').next().is_some_and(|last| last.contains(clue));
    let find = |has: &dyn Fn(&str, &'static str) -> bool| {
        clues.iter().find_map(|clue| names.iter().find(|name| has(&name.to_lowercase(), clue)))
    };
    find(&in_last).or_else(|| find(&|name, clue| name.contains(clue))).map(|name| name.trim())
}
