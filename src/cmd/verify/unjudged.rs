//! Signatures that may be good, under a key that ecbv cannot use. They end the run with status 2.

use crate::cmd::Error;
use crate::engine::format::printable;
use crate::engine::format::report::Outcome;
use crate::engine::scheme::Reason;

#[derive(Default)]
pub struct Unjudged {
    count: u64,
    first_place: String,
}

impl Unjudged {
    /// Counts the outcome if it is such a signature's, and says whether it is.
    pub fn note(&mut self, outcome: &Outcome) -> bool {
        if outcome.verdict != Err(Reason::Unsupported) {
            return false;
        }
        if self.count == 0 {
            let line = outcome.line.map(|line| format!(":{line}")).unwrap_or_default();
            self.first_place = format!("{}{line}", printable(outcome.file));
        }
        self.count += 1;
        true
    }

    pub fn check(&self) -> Result<(), Error> {
        let others = match self.count {
            0 => return Ok(()),
            1 => String::new(),
            count => format!(" (and {} more)", count - 1),
        };
        Err(Error::usage(
            format!("{}{others}: not judged: {}", self.first_place, Reason::Unsupported.meaning()),
            "check it with another tool, or take out of --key the keys that cannot be used here",
        ))
    }
}
