//! Sends forged batches to a verifier, compares its answers with exact verification, and works out
//! why they differ.
//!
//! The verifier is seen only through a [`Subject`]. An [`Auditor`] first checks the `basics` and
//! takes its `profile`. Then each attack gets the batches of its `schedule`, and each kind of
//! mistake goes to `diagnosis`. A `quick` audit sends only a sample.
//! The `report` groups the findings by their causes.

mod auditor;
mod basics;
mod diagnosis;
mod finding;
mod policy;
mod profile;
mod quick;
mod report;
mod schedule;
mod shrink;
mod subject;

use std::io;
use std::num::{NonZeroU32, NonZeroUsize};

pub use auditor::Auditor;
pub use finding::{Allowance, Finding};
pub use profile::Profile;
pub use quick::RECORDS as QUICK_RECORDS;
pub use report::{Outcome, Report, ReportFormat, Skipped};
use schedule::Schedule;
pub use subject::{Ending, Kind, Question, Reply, Subject};

use super::forge::attacks::{self, Attack};
use super::forge::spec::Spec;
use super::forge::{
    ForgeError, ForgedBatch, Forger, Outline, Parameters, Placement, Setup, Signers,
};
use super::format::{TemporaryError, printable};

#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error("the command {misdeed}, so it cannot be audited{}\nhint: {hint}", quote(stderr))]
    Unfit { misdeed: String, stderr: String, hint: &'static str },
    #[error(
        "cannot run {program:?}: {error}\n\
         hint: no shell is used; after `--`, give a program and then its arguments"
    )]
    Start { program: String, error: io::Error },
    #[error(transparent)]
    Scratch(#[from] TemporaryError),
    #[error(
        "these attacks need more than the {} batches of a quick audit\n\
         hint: name fewer, or drop --quick",
        quick::BATCHES
    )]
    OutOfBatches,
    #[error("interrupted")]
    Interrupted,
}

fn quote(stderr: &str) -> String {
    stderr.lines().map(|line| format!("\n  stderr: {}", printable(line))).collect()
}

/// How much an audit sends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// A fixed number of small batches.
    Quick,
    Usual,
    /// Larger batches, and longer odds.
    Thorough,
}

/// What the user has chosen, and what the first batches have shown of the verifier.
#[derive(Clone, Copy)]
pub struct Audit {
    pub setup: Setup,
    /// Where policies differ, a record is valid if the verifier accepts it alone.
    pub any_rules: bool,
    /// Who signs the padding. By default one signer and many take turns.
    pub signers: Option<Signers>,
    /// The batches for each attack. By default, enough for its odds.
    pub trials: Option<NonZeroU32>,
    /// The most records that the verifier takes. An attack's own records are sent all the same.
    pub max_count: Option<NonZeroUsize>,
    pub depth: Depth,
    /// The verifier rejects any batch of several keys.
    pub takes_one_key: bool,
}

impl Audit {
    /// The attacks that suit the curve and the forms that the verifier reads, and the rest.
    pub fn catalogue(&self) -> (Vec<&'static Attack>, Vec<Skipped>) {
        let (mut suitable, mut skipped) = (Vec::new(), Vec::new());
        for attack in attacks::ALL {
            let exists = attack.exists_on(self.setup.curve).is_ok();
            match self.setup.obstacle(attack) {
                None => suitable.push(attack),
                Some(reason) => skipped.push(Skipped { attack: attack.name, reason, exists }),
            }
        }
        (suitable, skipped)
    }

    /// Finds out whether the attack can be built with these parameters. It sends nothing.
    pub fn rehearse(&self, Spec { attack, parameters }: &Spec) -> Result<(), ForgeError> {
        let outline = Schedule::new(self, attack, parameters).outline(0, 0);
        Forger::new(attack, parameters.clone(), self.setup)?.probe(outline).map(drop)
    }

    /// Whether the verifier rejects this batch for its keys alone. Many attacks bring keys of their
    /// own, and such a rejection is no mistake. An acceptance counts as ever.
    fn excuses(&self, batch: &ForgedBatch, reply: &Reply) -> bool {
        self.takes_one_key && reply.ending == Ending::Rejected && batch.key_count() > 1
    }

    /// `count`, or as near as the verifier and the depth allow.
    fn at_most(&self, count: usize) -> usize {
        let count = if self.depth == Depth::Quick { count.min(quick::RECORDS) } else { count };
        self.max_count.map_or(count, |most| most.get().min(count))
    }

    /// One batch of an attack that has no parameters, with its records first.
    fn batch(&self, attack: &'static Attack, count: usize) -> Result<ForgedBatch, ForgeError> {
        let signers = self.signers.unwrap_or(Signers::All);
        let outline = Outline { count: Some(count), placement: Placement::First, signers };
        Forger::new(attack, Parameters::default(), self.setup)?.batch(outline)
    }
}
