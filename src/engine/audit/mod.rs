//! Sends forged batches to a verifier, and compares its answers with exact verification.
//!
//! The verifier gives one answer for a whole batch, and is seen only through a [`Subject`].

mod report;
mod schedule;

use std::collections::BTreeMap;
use std::io;
use std::num::{NonZeroU32, NonZeroUsize};

pub use report::{Finding, Kind, Report, ReportFormat, Skipped};
use schedule::Schedule;

use super::forge::attacks::{self, Attack, Need};
use super::forge::{
    ForgeError, ForgedBatch, Forger, Outline, Parameters, Placement, Setup, Signers,
};
use super::format::{TemporaryError, printable};
use super::scheme::HintForm;

/// The verifier under audit.
pub type Subject<'a> = dyn FnMut(&[u8]) -> Result<Reply, AuditError> + 'a;

pub struct Reply {
    pub ending: Ending,
    /// The start of what the verifier had to say.
    pub stderr: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Accepted,
    Rejected,
    /// With the exit status, in words.
    Crashed(String),
    TimedOut,
}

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
    #[error("interrupted")]
    Interrupted,
}

fn quote(stderr: &str) -> String {
    stderr.lines().map(|line| format!("\n  stderr: {}", printable(line))).collect()
}

pub struct Audit {
    pub setup: Setup,
    /// Who signs the padding. By default one signer and many take turns.
    pub signers: Option<Signers>,
    /// The batches for each attack. By default, enough for its odds.
    pub trials: Option<NonZeroU32>,
    /// The most records that the verifier takes. An attack's own records are sent all the same.
    pub max_count: Option<NonZeroUsize>,
}

impl Audit {
    /// The attacks that suit the curve and the forms that the verifier reads, and the rest.
    pub fn catalogue(&self) -> (Vec<&'static Attack>, Vec<Skipped>) {
        let (mut suitable, mut skipped) = (Vec::new(), Vec::new());
        for attack in attacks::ALL {
            match self.obstacle(attack) {
                None => suitable.push(attack),
                Some(reason) => skipped.push(Skipped { attack: attack.name, reason }),
            }
        }
        (suitable, skipped)
    }

    fn obstacle(&self, attack: &Attack) -> Option<String> {
        let Setup { curve, style, forms, .. } = self.setup;
        if let Err(reason) = (attack.curves)(curve) {
            return Some(format!("does not exist on {curve}: {reason}"));
        }
        let need = attack.needs?;
        let (is_read, flag) = match need {
            Need::Recid => (style.hint == HintForm::Recid, "--hint recid"),
            Need::Point => (style.hint == HintForm::Point, "--hint point"),
            Need::Digest => (forms.digest, "--reads digest"),
        };
        let field = need.field();
        (!is_read).then(|| format!("needs the field {field}: give {flag}, or name the attack"))
    }

    /// Finds out whether the attack can be built with these parameters. It sends nothing.
    pub fn rehearse(
        &self,
        attack: &'static Attack,
        parameters: &Parameters,
    ) -> Result<(), ForgeError> {
        let outline = Schedule::new(self, attack, parameters).outline(0, 0);
        Forger::new(attack, parameters.clone(), self.setup)?.probe(outline).map(drop)
    }

    /// Makes sure that the verifier accepts an honest batch and rejects a plainly bad one. If it
    /// did not, its other answers would mean nothing.
    pub fn check_basics(&self, subject: &mut Subject) -> Result<(), AuditError> {
        let signers = self.signers.unwrap_or(Signers::All);
        let count = Some(self.max_count.map_or(4, |most| most.get().min(4)));
        let outline = Outline { count, placement: Placement::First, signers };
        for (attack, name) in
            [(&attacks::HONEST, "an honest"), (&attacks::ALL_BAD, "a plainly bad")]
        {
            let batch = Forger::new(attack, Parameters::default(), self.setup)?.batch(outline)?;
            let Reply { ending, stderr } = subject(&batch.lines())?;
            let (deed, hint) = match ending {
                _ if mistake(&batch, &ending).is_none() => continue,
                Ending::Accepted => {
                    ("accepted".into(), "it must exit with 1 if a record is invalid")
                }
                Ending::Rejected => (
                    "rejected".into(),
                    "check that it reads this --curve, --hint and --sig-format, from the file `{}` \
                     or else from stdin",
                ),
                Ending::Crashed(status) => (
                    format!("crashed ({status}) on"),
                    "it must exit with 0 if all records are valid, and with 1 if not; and unless a `{}` \
                     stands alone, one inside an argument is replaced by the batch's file",
                ),
                Ending::TimedOut => ("timed out on".into(), "raise --timeout"),
            };
            return Err(AuditError::Unfit {
                misdeed: format!("{deed} {name} batch"),
                stderr,
                hint,
            });
        }
        Ok(())
    }

    /// Runs one attack, and gives a finding for each kind of mistake that the verifier made.
    pub fn run(
        &self,
        attack: &'static Attack,
        parameters: &Parameters,
        subject: &mut Subject,
    ) -> Result<Vec<Finding>, AuditError> {
        let mut forger = Forger::new(attack, parameters.clone(), self.setup)?;
        let mut schedule = Schedule::new(self, attack, parameters);
        let (mut findings, mut trials, mut passes) = (BTreeMap::new(), 0, 0);
        while schedule.wants(trials, passes) || forger.has_cases_left() {
            let batch = forger.probe(schedule.outline(trials, passes))?;
            schedule.allow_for(batch.hidden_order());
            trials += 1;
            passes += u32::from(!forger.has_cases_left());
            let reply = subject(&batch.lines())?;
            let Some(kind) = mistake(&batch, &reply.ending) else { continue };
            findings.entry(kind).or_insert_with(|| Finding::new(attack, kind)).add(&batch, reply);
            // Every further one could cost a whole timeout.
            if kind == Kind::Timeout {
                break;
            }
        }
        Ok(findings.into_values().map(|finding| finding.conclude(attack, trials)).collect())
    }
}

fn mistake(batch: &ForgedBatch, ending: &Ending) -> Option<Kind> {
    match ending {
        Ending::Accepted => (!batch.is_valid()).then_some(Kind::FalseAccept),
        Ending::Rejected => batch.is_valid().then_some(Kind::FalseReject),
        Ending::Crashed(_) => Some(Kind::Crash),
        Ending::TimedOut => Some(Kind::Timeout),
    }
}
