//! The seam between a kind of input and everything that all kinds share.
//!
//! A source says where its records end, and reads each as a claim. Pacing, places, malformed lines and
//! the records' own bytes are the pipeline's work, and what a claim is worth is the policy's.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::engine::admission::{Claim, Policy, Span, Tries, Unfit};
use crate::engine::format::blocks::{Block, Frame, Framing, LineError};
use crate::engine::scheme::Reason;
use crate::engine::verify::Input;

pub trait Source: Sync {
    fn framing(&self, input: &Input) -> Box<dyn Framing>;

    /// Takes the block's records through [`Intake::each_frame`]. It runs on any thread.
    fn read(&self, block: &Block, intake: &mut Intake);
}

/// A block of a chunk.
pub struct Piece<'p> {
    /// The index of its input.
    pub input: usize,
    pub block: Block,
    pub intake: Intake<'p>,
}

impl Piece<'_> {
    /// Each frame up to the fault that ends the run. A frame's place is also that of its record.
    pub fn frames(&self) -> impl Iterator<Item = (usize, Frame<'_>)> {
        self.block.frames().take(self.intake.end.unwrap_or(usize::MAX)).enumerate()
    }
}

/// Why a frame is no record.
pub struct Fault {
    /// Its first line is the cause, and the others are hints.
    pub message: String,
    /// Which flag would read the record.
    pub advice: Option<String>,
    /// How far below the frame's first line it is.
    pub further_lines: u64,
    pub severity: Severity,
}

/// What a fault means to a run that keeps going. Any other run ends at its first fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    /// The record is invalid.
    Malformed,
    /// The record may be good, so it is not judged.
    Unjudged,
    /// The run ends, since no record of this kind can be judged.
    Fatal,
}

impl Fault {
    pub fn new(message: impl Display) -> Self {
        let message = message.to_string();
        Self { message, advice: None, further_lines: 0, severity: Severity::Malformed }
    }

    /// The fault as an error gives it, with every hint.
    pub fn in_full(&self) -> String {
        let with_hint = |text, advice| format!("{text}\nhint: {advice}");
        self.advice.iter().fold(self.message.clone(), with_hint)
    }

    /// The fault as a report gives it.
    pub fn in_one_line(&self) -> String {
        let cause = self.message.lines().next().unwrap_or_default();
        self.advice.iter().fold(cause.into(), |text, advice| format!("{text}; {advice}"))
    }
}

/// What has been read from one block: a record for each frame.
pub struct Intake<'p> {
    pub policy: &'p Policy,
    pub tries: Tries<'p>,
    /// The text of the records' labels.
    text: String,
    /// By record, up to the last that has any: the places of its `id` and of its `kid`.
    labels: Vec<[Option<Span>; 2]>,
    /// By record, what the report says beside the reason if it is invalid.
    pub remarks: BTreeMap<usize, String>,
    faults: BTreeMap<usize, Fault>,
    keeps_going: bool,
    /// The first frame whose fault ends the run.
    end: Option<usize>,
}

/// What a report says of one record.
pub struct Finding<'a> {
    /// The record's `id`, as JSON.
    pub id: Option<&'a str>,
    /// The name that the record gives its key.
    pub key_id: Option<&'a str>,
    /// If it is valid, the name of the trusted key that signed it, unless any key will do.
    pub verdict: Result<Option<&'a str>, Reason>,
    pub explanation: Option<&'a str>,
}

impl<'p> Intake<'p> {
    pub fn new(policy: &'p Policy, keeps_going: bool) -> Self {
        let (tries, text, labels, remarks, faults) = Default::default();
        Self { policy, tries, text, labels, remarks, faults, keeps_going, end: None }
    }

    /// Gives `take` each frame until a fault ends the run. Unless `take` fails, it
    /// must admit or refuse exactly one record.
    pub fn each_frame<'a>(
        &mut self,
        block: &'a Block,
        mut take: impl FnMut(Frame<'a>, &mut Self) -> Result<(), Fault>,
    ) {
        self.tries = Tries::with_capacity(block.frames().len());
        for (place, frame) in block.frames().enumerate() {
            let taken = match frame.is_too_long {
                true => Err(Fault::new(LineError::TooLong)),
                false => take(frame, self),
            };
            if let Err(fault) = taken {
                if self.tries.record_count() == place {
                    self.tries.refuse(Reason::Malformed);
                }
                self.add_fault(place, fault);
            }
            assert_eq!(
                self.tries.record_count(),
                place + 1,
                "a source adds one record for a frame"
            );
            if self.end.is_some() {
                break;
            }
        }
        self.tries.read_streams();
    }

    #[inline]
    pub fn admit<'c>(&mut self, claim: &mut Claim<'c>) -> Result<(), Unfit>
    where
        'p: 'c,
    {
        self.policy.admit(claim, &mut self.tries)
    }

    /// Gives the next record its `id`, as JSON, and its `kid`.
    #[inline]
    pub fn label_next(&mut self, id: Option<&str>, key_id: Option<&str>) {
        if id.or(key_id).is_some() {
            let mut hold = |label: &str| {
                self.text.push_str(label);
                Span::from(self.text.len() - label.len()..self.text.len())
            };
            let labels = [id.map(&mut hold), key_id.map(&mut hold)];
            self.labels.resize(self.tries.record_count(), [None; 2]);
            self.labels.push(labels);
        }
    }

    /// Says what the report adds to the next record's reason.
    pub fn remark_on_next(&mut self, remark: impl Display) {
        self.remarks.insert(self.tries.record_count(), remark.to_string());
    }

    pub fn add_fault(&mut self, frame: usize, fault: Fault) {
        if fault.severity == Severity::Fatal || !self.keeps_going {
            self.end = Some(self.end.map_or(frame, |end| end.min(frame)));
        }
        self.remarks.insert(frame, fault.in_one_line());
        self.faults.insert(frame, fault);
    }

    /// The fault that ends the run, after the index of its frame.
    pub fn fatal_fault(&self) -> Option<(usize, &Fault)> {
        self.end.map(|end| (end, &self.faults[&end]))
    }

    /// The finding on a record that has been judged.
    #[inline]
    pub fn finding(&self, record: usize) -> Finding<'_> {
        let labels = self.labels.get(record).copied().unwrap_or_default();
        let [id, key_id] = labels.map(|span| span.map(|span| &self.text[span.range()]));
        let verdict = match self.faults.get(&record).map(|fault| fault.severity) {
            None => self.tries.verdict(record).map(|signer| self.policy.name_of(signer)),
            Some(Severity::Unjudged) => Err(Reason::Unsupported),
            Some(Severity::Malformed | Severity::Fatal) => Err(Reason::Malformed),
        };
        let explanation = verdict.err().and_then(|_| self.remarks.get(&record));
        Finding { id, key_id, verdict, explanation: explanation.map(String::as_str) }
    }
}
