//! How a format tells where its records end.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::{Container, LineError, Supply};
use crate::engine::format::unicode::without_bom;

/// Finds only the ends of records. Whatever is wrong inside one is left for its parser to say.
pub trait Framing: Send {
    /// Deals with the start of `rest`. `None` if that is too short to tell, or all is done.
    fn step(&mut self, rest: &[u8], supply: Supply) -> Result<Option<Step>, LineError>;

    /// What the records so far are part of.
    fn container(&self) -> Container {
        Container::None
    }

    /// What was passed over since the last call.
    fn take_passed_over(&mut self) -> PassedOver {
        PassedOver::default()
    }
}

/// The lines of a table that hold no record, though the next program may take them for rows.
#[derive(Clone, Copy, Default)]
pub struct PassedOver {
    pub title_lines: usize,
    /// The rows that are empty or repeat the header.
    pub filler_rows: usize,
}

/// Some bytes that have been dealt with, and the record among them.
pub struct Step {
    pub len: usize,
    /// How many line ends those bytes have.
    pub lines: usize,
    /// The record starts on the step's first line, and lacks its last line end.
    pub record: Option<Range<usize>>,
}

impl Step {
    pub fn over(bytes: &[u8], record: Option<Range<usize>>) -> Self {
        Self { len: bytes.len(), lines: memchr_iter(b'\n', bytes).count(), record }
    }

    /// The step over the first line, which is the record.
    pub fn line(rest: &[u8], supply: Supply) -> Option<Self> {
        match memchr(b'\n', rest) {
            Some(end) => Some(Self { len: end + 1, lines: 1, record: Some(0..end) }),
            None if supply == Supply::Ended && !rest.is_empty() => {
                Some(Self { len: rest.len(), lines: 0, record: Some(0..rest.len()) })
            }
            None => None,
        }
    }
}

pub fn is_blank(line: &[u8]) -> bool {
    without_bom(line).trim_ascii_start().is_empty()
}

/// One record a line.
pub enum Lines {
    All,
    NotBlank,
}

impl Framing for Lines {
    fn step(&mut self, rest: &[u8], supply: Supply) -> Result<Option<Step>, LineError> {
        let Some(mut step) = Step::line(rest, supply) else { return Ok(None) };
        if matches!(self, Self::NotBlank) && is_blank(&rest[..step.len]) {
            step.record = None;
        }
        Ok(Some(step))
    }
}
