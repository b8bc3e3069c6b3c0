//! The seam between a kind of input and everything that all kinds share.
//!
//! A source says where its records end, parses them and judges them. Reading, pacing, places,
//! malformed lines and the records' own bytes are the pipeline's work.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;

use crate::engine::batch::{Verifier, VerifierError};
use crate::engine::format::blocks::{Block, Frame, Framing, LineError};
use crate::engine::scheme::Reason;

pub trait Source: Sync {
    /// The records of one block.
    type Parsed: Send + Sync;

    fn framing(&self) -> Box<dyn Framing>;

    /// Runs on any thread. What is no record goes to `faults`, and is left out of the result.
    fn parse(&self, block: &Block, faults: &mut Faults) -> Self::Parsed;

    /// A finding for each parsed record, in order.
    fn judge<'a>(
        &'a self,
        chunk: &'a [Piece<Self::Parsed>],
        verifier: &mut Verifier,
    ) -> Result<Vec<Finding<'a>>, VerifierError>;
}

/// A block of a chunk.
pub struct Piece<P> {
    /// The index of its input.
    pub input: usize,
    pub block: Block,
    pub parsed: P,
    pub faults: Faults,
}

impl<P> Piece<P> {
    /// Each frame up to the fault that ends the run, with its fault if it is malformed.
    pub fn frames(&self) -> impl Iterator<Item = (Frame<'_>, Option<&Fault>)> {
        let end = self.faults.fatal().map_or(usize::MAX, |(index, _)| index);
        let frames = self.block.frames().take(end).enumerate();
        frames.map(|(index, frame)| (frame, self.faults.by_frame.get(&index)))
    }
}

/// What a source has found out about one record.
pub struct Finding<'a> {
    /// As JSON.
    pub id: Option<&'a str>,
    /// The name that the record gives its key.
    pub key_id: Option<&'a str>,
    /// If it is valid, the name of the trusted key that signed it, unless any key will do.
    pub verdict: Result<Option<&'a str>, Reason>,
    pub explanation: Option<Cow<'a, str>>,
}

/// Why a frame is no record.
pub struct Fault {
    /// Its first line is the cause, and the others are hints.
    pub message: String,
    /// Which flag would read the record.
    pub advice: Option<String>,
    /// How far below the frame's first line it is.
    pub further_lines: u64,
    /// As JSON, if that much could be read.
    pub id: Option<String>,
    /// It ends even a run that keeps going, since the record may well be good.
    pub is_fatal: bool,
}

impl Fault {
    pub fn new(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            advice: None,
            further_lines: 0,
            id: None,
            is_fatal: false,
        }
    }

    /// For an error.
    pub fn in_full(&self) -> String {
        self.advice
            .iter()
            .fold(self.message.clone(), |text, advice| format!("{text}\nhint: {advice}"))
    }

    /// For a report.
    pub fn in_one_line(&self) -> String {
        let cause = self.message.lines().next().unwrap_or_default();
        self.advice.iter().fold(cause.into(), |text, advice| format!("{text}; {advice}"))
    }
}

/// Those of one block.
pub struct Faults {
    keeps_going: bool,
    by_frame: BTreeMap<usize, Fault>,
    /// The first frame whose fault ends the run.
    end: Option<usize>,
}

impl Faults {
    pub fn new(keeps_going: bool) -> Self {
        Self { keeps_going, by_frame: BTreeMap::new(), end: None }
    }

    /// Gives `take` each frame and its index, until a fault ends the run.
    pub fn each_frame<'a>(
        &mut self,
        block: &'a Block,
        mut take: impl FnMut(usize, Frame<'a>) -> Result<(), Fault>,
    ) {
        for (index, frame) in block.frames().enumerate() {
            let taken = if frame.is_too_long {
                Err(Fault::new(LineError::TooLong))
            } else {
                take(index, frame)
            };
            if let Err(fault) = taken {
                self.add(index, fault);
                if self.end.is_some() {
                    return;
                }
            }
        }
    }

    pub fn add(&mut self, frame: usize, fault: Fault) {
        if fault.is_fatal || !self.keeps_going {
            self.end = Some(self.end.map_or(frame, |end| end.min(frame)));
        }
        self.by_frame.insert(frame, fault);
    }

    /// Whether the frame is a record that will get a verdict.
    pub fn spares(&self, frame: usize) -> bool {
        self.end.is_none_or(|end| frame < end) && !self.by_frame.contains_key(&frame)
    }

    /// The fault that ends the run, and the index of its frame.
    pub fn fatal(&self) -> Option<(usize, &Fault)> {
        self.end.map(|end| (end, &self.by_frame[&end]))
    }
}
