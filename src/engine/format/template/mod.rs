//! `--message`: a message that is built from literal text and a record's values.
//!
//! One message must come from one set of values. If `{a}|{b}` took both (`x|y`, `z`) and (`x`, `y|z`),
//! a forger could move the boundary and keep the signature. So one value is *free* to hold any bytes,
//! and each other is *fenced*: a reader who walks from the message's end towards the free value finds
//! where it stops, by its fixed length or by the first match of the next literal. By induction from
//! both ends the message then fixes every fenced value, and the free one is what is left between them.

mod canonical;
mod fence;
mod step;
mod syntax;
#[cfg(test)]
mod tests;

pub use fence::Ambiguity;
use fence::Fence;
pub use step::{Step, ValueError, Written};

use super::{case, json, printable};

/// The most members or columns that one template reads.
pub const MAX_SOURCES: usize = 40;

#[derive(Clone)]
pub struct Template {
    /// Each member, column or JSON Pointer once.
    sources: Vec<String>,
    /// The literal before the first value.
    opening: Vec<u8>,
    parts: Vec<Part>,
    ambiguity: Option<Ambiguity>,
}

/// A value, and the literal after it.
#[derive(Clone)]
struct Part {
    /// The value as the template has it, with its braces.
    name: String,
    /// The index of its source.
    source: usize,
    steps: Vec<Step>,
    is_marked_free: bool,
    fence: Option<Fence>,
    literal: Vec<u8>,
}

/// Why a record's values make no message.
#[derive(Debug, thiserror::Error)]
#[error("--message: `{}` {cause}", printable(name))]
pub struct BuildError {
    /// The value as the template has it.
    name: String,
    pub cause: ValueError,
}

impl Template {
    pub fn sources(&self) -> &[String] {
        &self.sources
    }

    /// Whether a value comes from the member or column of this name, in any letter case.
    pub fn reads(&self, name: &str) -> bool {
        self.sources.iter().any(|source| case::same(&json::path_of(source)[0], name))
    }

    /// Why several sets of values could give one message, if they could.
    pub fn ambiguity(&self) -> Option<&Ambiguity> {
        self.ambiguity.as_ref()
    }

    /// Whether the white space and the escapes of a record's JSON are part of the message.
    pub fn signs_layout(&self) -> bool {
        self.parts.iter().any(|part| part.steps.contains(&Step::Raw))
    }

    /// Puts the message in `out`. `value` gives what the record has for the source of that index.
    pub fn build<'a>(
        &self,
        value: impl Fn(usize) -> Result<Written<'a>, ValueError>,
        out: &mut Vec<u8>,
    ) -> Result<(), BuildError> {
        out.clone_from(&self.opening);
        for part in &self.parts {
            let appended = value(part.source).and_then(|written| part.append(written, out));
            appended.map_err(|cause| BuildError { name: part.name.clone(), cause })?;
        }
        Ok(())
    }
}

impl Part {
    fn append(&self, written: Written, message: &mut Vec<u8>) -> Result<(), ValueError> {
        let start = message.len();
        written.append(&self.steps, message)?;
        let value = start..message.len();
        message.extend_from_slice(&self.literal);
        self.fence.as_ref().map_or(Ok(()), |fence| fence.check(message, value))
    }
}
