//! The verifier under audit, and its answers.

use std::sync::Arc;

use super::AuditError;
use crate::engine::choice::choices;
use crate::engine::forge::ForgedBatch;

pub trait Subject {
    /// Batches that are asked about in a row go to one process, if that outlives them.
    fn ask(&mut self, batch: &[u8]) -> Result<Reply, AuditError>;

    /// How many questions are worth handing to [`Self::ask_all`] at once.
    fn appetite(&self) -> usize {
        1
    }

    /// The replies in order. Those after a timeout may be left out.
    fn ask_all(&mut self, questions: &[Question]) -> Result<Vec<Reply>, AuditError> {
        questions.iter().map(|question| question.put(|batch| self.ask(batch))).collect()
    }

    /// Whether one batch may leave something behind for the next.
    fn remembers(&self) -> bool {
        false
    }

    /// Makes the next [`Self::ask`] go to a verifier that has seen nothing.
    fn restart(&mut self) {}

    /// Ends a diagnosis. Unless a new process repeated the mistake, what the old ones have seen
    /// may be its cause, and they must not be asked again.
    fn resume(&mut self, _is_repeated: bool) {}
}

impl<F: FnMut(&[u8]) -> Reply> Subject for F {
    fn ask(&mut self, batch: &[u8]) -> Result<Reply, AuditError> {
        Ok(self(batch))
    }
}

/// A batch, and perhaps another that the same process must see just before it.
pub struct Question {
    pub before: Option<Vec<u8>>,
    pub batch: Vec<u8>,
}

impl Question {
    pub(super) fn about(batch: &ForgedBatch) -> Self {
        Self { before: None, batch: batch.lines() }
    }

    /// The reply to its last batch.
    pub fn put(
        &self,
        mut ask: impl FnMut(&[u8]) -> Result<Reply, AuditError>,
    ) -> Result<Reply, AuditError> {
        self.before.as_deref().map(&mut ask).transpose()?;
        ask(&self.batch)
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub ending: Ending,
    /// The start of what the verifier had to say.
    pub stderr: String,
    /// Its list of the invalid records, if it is to give one.
    pub blame: Option<String>,
    /// Whether its stderr tells of an uncaught exception.
    pub has_thrown: bool,
    /// The batch that the same process judged just before.
    pub before: Option<Arc<[u8]>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Accepted,
    Rejected,
    /// With the exit status, in words.
    Crashed(String),
    TimedOut,
}

choices! {
    /// What can be wrong with a reply.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub enum Kind {
        FalseAccept = "false-accept",
        FalseReject = "false-reject",
        Crash = "crash",
        Timeout = "timeout",
        WrongRecord = "wrong-record",
    }
}

impl From<Ending> for Reply {
    fn from(ending: Ending) -> Self {
        Self { ending, stderr: String::new(), blame: None, has_thrown: false, before: None }
    }
}

impl Reply {
    /// Whether the batch was accepted, if there was a verdict.
    pub(super) fn verdict(&self) -> Option<bool> {
        match self.ending {
            Ending::Accepted => Some(true),
            Ending::Rejected => Some(false),
            Ending::Crashed(_) | Ending::TimedOut => None,
        }
    }

    pub(super) fn mistake(&self, batch: &ForgedBatch) -> Option<Kind> {
        match self.ending {
            Ending::Accepted if !batch.is_valid() => Some(Kind::FalseAccept),
            Ending::Rejected if batch.is_valid() => Some(Kind::FalseReject),
            Ending::Accepted | Ending::Rejected => (indices(self.blame.as_ref()?)
                != Some(batch.invalid()))
            .then_some(Kind::WrongRecord),
            Ending::Crashed(_) => Some(Kind::Crash),
            Ending::TimedOut => Some(Kind::Timeout),
        }
    }
}

/// The numbers in a list such as `1 3` or `[3, 1]`, in order. `None` if it has anything else.
pub(super) fn indices(list: &str) -> Option<Vec<usize>> {
    let words = list.split(|c: char| c.is_whitespace() || ",[]".contains(c));
    let numbers = words.filter(|word| !word.is_empty()).map(|word| word.parse().ok());
    let mut numbers: Vec<_> = numbers.collect::<Option<_>>()?;
    numbers.sort_unstable();
    Some(numbers)
}
