//! Chooses a template's free value, and holds each other one to its boundary.

use std::ops::Range;

use memchr::memmem::{Finder, FinderRev};

use super::{Part, Step, ValueError};
use crate::engine::format::printable;

/// The literal that ends a value on its side towards the free one.
#[derive(Clone)]
pub enum Fence {
    After(Box<Finder<'static>>),
    Before(Box<FinderRev<'static>>),
}

impl Fence {
    /// Checks that a search from the value's far end meets the literal first in its true place. A match
    /// may begin in the value and end in the literal. `message` has the literals on both sides.
    pub fn check(&self, message: &[u8], value: Range<usize>) -> Result<(), ValueError> {
        let (literal, holds) = match self {
            Self::After(finder) => {
                (finder.needle(), finder.find(&message[value.start..]) == Some(value.len()))
            }
            Self::Before(finder) => {
                let literal = finder.needle();
                (literal, finder.rfind(&message[value.start - literal.len()..value.end]) == Some(0))
            }
        };
        if holds { Ok(()) } else { Err(ValueError::Boundary(literal.into())) }
    }
}

/// Why a template could make one message of several sets of values.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Ambiguity {
    #[error("nothing shows where `{}` meets `{}`", printable(.0), printable(.1))]
    NoLiteral(String, String),
    #[error("both `{}` and `{}` may hold any bytes", printable(.0), printable(.1))]
    TwoFree(String, String),
    #[error("`{}` is a length, and so cannot be the free value", printable(.0))]
    FreeLength(String),
    #[error("`{}` signs the length of a value, and nothing signs its bytes", printable(.0))]
    OnlyLength(String),
}

impl Ambiguity {
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::NoLiteral(..) => "the signer must put a separator between them",
            Self::TwoFree(..) | Self::FreeLength(_) => "mark one value with `any`, and no `len`",
            Self::OnlyLength(_) => "add the value itself, or its `sha256`",
        }
    }
}

impl Part {
    fn has_fixed_length(&self) -> bool {
        self.steps.last() == Some(&Step::Sha256)
    }

    fn is_length(&self) -> bool {
        self.steps.contains(&Step::Len)
    }
}

/// Sets every fence that can be set, and gives the first reason why those are not enough.
pub fn set_fences(parts: &mut [Part]) -> Option<Ambiguity> {
    let mut ambiguity = misused_step(parts);
    // Where there are only lengths and digests, the searches meet at the last length.
    let free = (parts.iter().position(|part| part.is_marked_free))
        .or_else(|| parts.iter().rposition(|part| !part.has_fixed_length() && !part.is_length()))
        .or_else(|| parts.iter().rposition(|part| !part.has_fixed_length()));
    let Some(free) = free else { return ambiguity };
    for index in (0..parts.len()).filter(|&index| index != free) {
        if parts[index].has_fixed_length() || parts[index].is_marked_free {
            continue;
        }
        let left = if index < free { index } else { index - 1 };
        let literal = &parts[left].literal;
        parts[index].fence = if literal.is_empty() {
            let [left, right] = [left, left + 1].map(|index| parts[index].name.clone());
            ambiguity.get_or_insert(Ambiguity::NoLiteral(left, right));
            None
        } else if index < free {
            Some(Fence::After(Finder::new(literal).into_owned().into()))
        } else {
            Some(Fence::Before(FinderRev::new(literal).into_owned().into()))
        };
    }
    ambiguity
}

fn misused_step(parts: &[Part]) -> Option<Ambiguity> {
    let mut marked = parts.iter().filter(|part| part.is_marked_free);
    match (marked.next(), marked.next()) {
        (Some(first), Some(second)) => {
            return Some(Ambiguity::TwoFree(first.name.clone(), second.name.clone()));
        }
        (Some(free), None) if free.is_length() => {
            return Some(Ambiguity::FreeLength(free.name.clone()));
        }
        _ => {}
    }
    let is_signed = |source| parts.iter().any(|part| part.source == source && !part.is_length());
    let unsigned = parts.iter().find(|part| !is_signed(part.source))?;
    Some(Ambiguity::OnlyLength(unsigned.name.clone()))
}
