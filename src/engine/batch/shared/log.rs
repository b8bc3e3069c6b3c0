//! What was planned for a curve's records and what became of the plan, for `--verbose`.

use std::collections::BTreeMap;
use std::fmt;

use super::Algorithm;
use crate::engine::mul::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Given(Algorithm),
    Recovered,
    /// Of so many records, on average.
    Blocks(usize),
    GeneratorTable(Shape),
    KeyTable(Shape),
    /// Of at most so many records.
    Sums(usize),
    Unmatched,
    Unpaired,
    Suspected,
    Abandoned(Algorithm),
}

/// How many records or multiplications took each step.
#[derive(Clone, Debug, Default)]
pub struct Log(BTreeMap<Step, u64>);

impl Log {
    pub fn note(&mut self, step: Step, count: usize) {
        if count > 0 {
            *self.0.entry(step).or_default() += count as u64;
        }
    }

    pub fn append(&mut self, more: Self) {
        for (step, count) in more.0 {
            *self.0.entry(step).or_default() += count;
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(step, count)| format!("{count} {step}"))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Given(algorithm) => write!(f, "records for {algorithm}"),
            Self::Recovered => write!(f, "records whose keys were recovered"),
            Self::Blocks(size) => write!(f, "signs sought in blocks of about {size}"),
            Self::GeneratorTable(shape) => write!(f, "multiples of G from {shape}"),
            Self::KeyTable(shape) => write!(f, "multiples of keys, each with {shape}"),
            Self::Sums(size) => write!(f, "records in random sums of up to {size}"),
            Self::Unmatched => write!(f, "records whose signs were not found"),
            Self::Unpaired => write!(f, "records in pairs whose R's were not found"),
            Self::Suspected => write!(f, "records left in doubt by a failed sum"),
            Self::Abandoned(test) => {
                write!(f, "records taken from {test}, since too many others were bad")
            }
        }
    }
}
