//! Finds the cause of a mistake by experiment.
//!
//! An attack is aimed at one fault, but a verifier that drops its last record fails them all. So the
//! batch is shrunk, and then controls ask whether the attack's records had any part in the mistake.
//! The attack's own fault is named only if no control points elsewhere.

use std::sync::Arc;

use super::finding::Evidence;
use super::shrink::shrink;
use super::{Audit, AuditError, Ending, Finding, Kind, Profile, Reply, Subject, policy};
use crate::engine::forge::attacks::{HONEST, OPPOSITE_KEYS};
use crate::engine::forge::draft::Message;
use crate::engine::forge::notation::View;
use crate::engine::forge::{Fault, ForgedBatch, Signers};
use crate::engine::scheme::Scheme;

/// How many times in a row a control must give its result, as a verifier may draw random numbers.
const ROUNDS: u64 = 3;
/// The most tries that are spent on a mistake that comes only by chance.
const PATIENCE: u32 = 64;
/// A size at which most verifiers batch.
const BATCHED: usize = 17;

type Result<T> = std::result::Result<T, AuditError>;

pub struct Inquiry<'a> {
    audit: &'a Audit,
    profile: &'a Profile,
    subject: &'a mut dyn Subject,
    evidence: Evidence,
    cause: Fault,
    rivals: Vec<Fault>,
    controls: Vec<String>,
    before: Option<Arc<[u8]>>,
    /// Whether the batch shows the mistake every time.
    is_steady: bool,
    /// Whether each control needs a new process, as it would be swayed by those before it.
    is_isolated: bool,
}

impl<'a> Inquiry<'a> {
    pub fn new(
        audit: &'a Audit,
        profile: &'a Profile,
        subject: &'a mut dyn Subject,
        evidence: Evidence,
    ) -> Self {
        let cause = match evidence.kind {
            Kind::FalseAccept | Kind::FalseReject => evidence.attack.fault,
            Kind::Crash => Fault::Crash,
            Kind::Timeout => Fault::Hang,
            Kind::WrongRecord => Fault::Blame,
        };
        let (rivals, controls) = (Vec::new(), Vec::new());
        Self {
            audit,
            profile,
            subject,
            evidence,
            cause,
            rivals,
            controls,
            before: None,
            is_steady: false,
            is_isolated: false,
        }
    }

    pub fn conduct(&mut self) -> Result<()> {
        match self.find_cause() {
            Err(AuditError::OutOfBatches) => self.guess_cause(),
            outcome => outcome?,
        }
        self.subject.resume(self.is_steady && !self.is_isolated);
        Ok(())
    }

    fn find_cause(&mut self) -> Result<()> {
        let kind = self.evidence.kind;
        // Each control of a hang could cost a whole timeout.
        if kind == Kind::Timeout {
            return Ok(());
        }
        if self.subject.remembers() && self.needs_earlier_batch()? {
            self.cause = Fault::StaleState;
            if kind == Kind::FalseAccept {
                self.rivals.extend([Fault::ResultCache, Fault::KeyCache]);
            }
            return Ok(());
        }
        self.is_steady = self.always_shows(&self.evidence.batch.clone())?;
        if self.is_steady {
            self.shrink_example()?;
        } else if !self.recurs()? && self.subject.remembers() && !self.is_rare() {
            self.note("a new process does not repeat it");
            self.cause = Fault::StaleState;
            return Ok(());
        }
        if kind == Kind::WrongRecord {
            return Ok(());
        }
        if let Some(fault) = self.try_plain_records()? {
            self.cause = fault;
            return Ok(());
        }
        let depends_on_size = self.is_steady && self.depends_on_size()?;
        match kind {
            Kind::Crash | Kind::Timeout | Kind::WrongRecord => {}
            _ if !policy::disputed(&self.evidence.batch).is_empty() => {
                let is_alone = self.evidence.batch.count() == 1;
                let is_steady = self.is_steady && !depends_on_size;
                self.explain_policy(is_steady && is_alone && !self.audit.any_rules);
            }
            Kind::FalseAccept => self.explain_acceptance()?,
            Kind::FalseReject => self.explain_rejection(),
        }
        Ok(())
    }

    /// With no batch left for controls, the attack's own fault stands, unless another finding has
    /// shown one that fails every attack.
    fn guess_cause(&mut self) {
        self.note("a quick audit had no batches left to confirm the cause");
        match self.evidence.kind {
            Kind::Crash | Kind::Timeout | Kind::WrongRecord => return,
            Kind::FalseAccept => self.rivals.extend([Fault::UncheckedRecords, Fault::Combining]),
            Kind::FalseReject => self.rivals.push(Fault::BatchSize),
        }
        if !policy::disputed(&self.evidence.batch).is_empty() {
            self.explain_policy(!self.audit.any_rules && !self.profile.is_erratic);
        }
    }

    fn note(&mut self, control: impl Into<String>) {
        self.controls.push(control.into());
    }

    fn is_rare(&self) -> bool {
        4 * self.evidence.hits <= self.evidence.trials
    }

    fn is_same_mistake(&self, batch: &ForgedBatch, reply: &Reply) -> bool {
        reply.mistake(batch) == Some(self.evidence.kind) && !self.audit.excuses(batch, reply)
    }

    fn ask(&mut self, batch: &ForgedBatch) -> Result<Reply> {
        if self.is_isolated {
            self.subject.restart();
        }
        self.subject.ask(&batch.lines())
    }

    fn shows(&mut self, batch: &ForgedBatch) -> Result<bool> {
        let reply = self.ask(batch)?;
        Ok(self.is_same_mistake(batch, &reply))
    }

    fn always(&mut self, mut control: impl FnMut(&mut Self, u64) -> Result<bool>) -> Result<bool> {
        for round in 0..ROUNDS {
            if !control(self, round)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn always_shows(&mut self, batch: &ForgedBatch) -> Result<bool> {
        self.always(|inquiry, _| inquiry.shows(batch))
    }

    /// Makes this batch the example, if it shows the mistake.
    fn adopt(&mut self, batch: ForgedBatch) -> Result<bool> {
        let reply = self.ask(&batch)?;
        let shows = self.is_same_mistake(&batch, &reply);
        if shows {
            (self.evidence.batch, self.evidence.reply) = (batch, reply);
        }
        Ok(shows)
    }

    /// A process may remember the records that were taken out, so a new one must confirm the result.
    fn shrink_example(&mut self) -> Result<()> {
        let (whole, reply) = (self.evidence.batch.clone(), self.evidence.reply.clone());
        shrink(&whole, &mut |smaller| self.adopt(smaller))?;
        if !self.subject.remembers() || self.evidence.batch.count() == whole.count() {
            return Ok(());
        }
        self.subject.restart();
        if !self.shows(&self.evidence.batch.clone())? {
            (self.evidence.batch, self.evidence.reply) = (whole.clone(), reply);
            self.is_isolated = true;
            shrink(&whole, &mut |smaller| self.adopt(smaller))?;
        }
        Ok(())
    }

    /// Whether a mistake that comes by chance comes again, with no padding or else with it.
    fn recurs(&mut self) -> Result<bool> {
        self.note("the same batch does not always show it");
        let whole = self.evidence.batch.clone();
        let mut places = whole.places.clone();
        places.sort_unstable();
        for batch in [whole.only(&places), whole] {
            for _ in 0..PATIENCE.min(8 * self.evidence.trials / self.evidence.hits) {
                if self.adopt(batch.clone())? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether a new process is right about the batch, unless it has just seen the one before it,
    /// or the same one.
    fn needs_earlier_batch(&mut self) -> Result<bool> {
        let batch = self.evidence.batch.clone();
        let shows_after = |inquiry: &mut Self, before: Option<&[u8]>| {
            inquiry.subject.restart();
            before.map(|lines| inquiry.subject.ask(lines)).transpose()?;
            inquiry.shows(&batch)
        };
        if !self.always(|inquiry, _| Ok(!shows_after(inquiry, None)?))? {
            return Ok(false);
        }
        for before in self.evidence.reply.before.clone().into_iter().chain([batch.lines().into()]) {
            // Both controls again and again, or a verifier that draws lots would pass them at times.
            let tells_apart = |inquiry: &mut Self, _| {
                Ok(shows_after(inquiry, Some(&before))? && !shows_after(inquiry, None)?)
            };
            if self.always(tells_apart)? && self.always(tells_apart)? {
                self.note("a new process is right about it, unless it has just seen another batch");
                self.before = Some(before);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether honest batches of the same size show the mistake, with changed messages at `bad`.
    fn plain_shows(&mut self, bad: &[usize], signers: Signers) -> Result<bool> {
        self.always(|inquiry, round| {
            let mut audit = Audit { signers: Some(signers), ..*inquiry.audit };
            audit.setup.seed = audit.setup.seed.wrapping_add(1 + round);
            let honest = audit.batch(&HONEST, inquiry.evidence.batch.count())?;
            inquiry.shows(&honest.spoiled(bad))
        })
    }

    /// The fault, if plain records in place of the attack's do as well.
    fn try_plain_records(&mut self) -> Result<Option<Fault>> {
        let batch = &self.evidence.batch;
        let (bad, shares_key) = (batch.invalid(), batch.key_count() < batch.count());
        let is_accepted = self.evidence.kind == Kind::FalseAccept;
        let signers = self.audit.signers.unwrap_or(Signers::All);
        let plain = if bad.is_empty() { "honest records" } else { "plainly bad records" };

        if self.plain_shows(&bad, signers)? {
            self.note(format!("{plain} in the same places do the same"));
            if is_accepted && bad.len() > 1 && !self.plain_shows(&bad[..1], signers)? {
                self.note("one of them alone in that batch is rejected");
                return Ok(Some(Fault::Combining));
            }
            return Ok(Some(if is_accepted { Fault::UncheckedRecords } else { Fault::BatchSize }));
        }
        if shares_key && self.audit.signers.is_none() && self.plain_shows(&bad, Signers::ONE)? {
            self.note(format!("{plain} in the same places do the same, but only under one key"));
            return Ok(Some(Fault::SharedKey));
        }
        self.note(format!("{plain} in the same places are judged rightly"));
        Ok(None)
    }

    /// Whether the attack's records are judged rightly at another size.
    fn depends_on_size(&mut self) -> Result<bool> {
        let batch = self.evidence.batch.clone();
        if batch.places.len() < batch.count() {
            self.note("without the honest records around it, it is judged rightly");
            return Ok(true);
        }
        let count = self.audit.at_most(BATCHED);
        // The padding has a key of its own.
        if count <= batch.count() || self.audit.takes_one_key {
            return Ok(false);
        }
        let padding = self.audit.batch(&HONEST, count - batch.count())?;
        let shows = self.shows(&batch.followed_by(padding))?;
        let result = if shows { "the same happens" } else { "it is judged rightly" };
        self.note(format!("in a batch of {count}, {result}"));
        Ok(!shows)
    }

    /// The record is one on which sound verifiers differ, so only inconsistency is a fault.
    fn explain_policy(&mut self, is_consistent: bool) {
        self.cause = match Scheme::of(self.audit.setup.curve) {
            Scheme::Ecdsa if is_consistent => Fault::HybridKeys,
            Scheme::Eddsa if is_consistent && !self.profile.is_erratic => Fault::Rules,
            _ => Fault::Inconsistent,
        };
        if self.cause == Fault::Rules {
            self.rivals.push(Fault::Inconsistent);
        }
        if self.evidence.kind == Kind::FalseAccept {
            self.rivals.push(Fault::SkippedRecords);
        }
    }

    fn explain_acceptance(&mut self) -> Result<()> {
        let batch = self.evidence.batch.clone();
        if !self.is_steady && batch.hidden_order() == 1 && self.cause != Fault::Coefficients {
            self.cause = Fault::Chance;
        }
        if self.cause == Fault::Chance {
            self.rivals.push(Fault::Coefficients);
        } else if self.is_rare() && self.cause != Fault::Coefficients {
            self.rivals.push(Fault::Chance);
        }
        // It would have rejected the batch, had it seen the second key.
        if self.audit.takes_one_key && batch.key_count() > 1 {
            self.rivals.push(Fault::SharedKey);
        }
        let (true, &[place]) = (self.is_steady, &batch.places[..]) else { return Ok(()) };

        let is_high = Scheme::of(batch.curve).has_two_values_of_s()
            && self.audit.setup.rules.low_s
            && View::of(batch.curve).order().is_high(&batch.drafts[place].s.value);
        if is_high && matches!(self.cause, Fault::SpecialPoints | Fault::ScalarRange) {
            self.cause = Fault::HighS;
        } else if self.cause != Fault::Messages
            && self.always_shows(&batch.clone().spoiled(&[place]))?
        {
            self.note("with another message, the record is still accepted");
            // A missing range check can also make a signature fit every message, as r = s = 0 may.
            if self.cause == Fault::ScalarRange {
                self.rivals.push(Fault::SkippedRecords);
            } else {
                self.cause = Fault::SkippedRecords;
            }
        } else if self.evidence.attack.shape.least() > 1 && batch.hidden_order() == 1 {
            self.note("the attack's other record plays no part");
            self.cause = Fault::SingleRecord;
            self.rivals.extend([Fault::Hints, Fault::KeyValidation, Fault::Messages]);
        }
        Ok(())
    }

    fn explain_rejection(&mut self) {
        let batch = &self.evidence.batch;
        let is_empty = |&place: &usize| matches!(&batch.drafts[place].message, Message::Bytes(bytes) if bytes.is_empty());
        // The plain controls have one key or no two alike, and this batch is in between.
        if (2..batch.count()).contains(&batch.key_count()) {
            self.rivals.push(Fault::SharedKey);
        }
        if batch.places.iter().any(is_empty) {
            self.cause = Fault::Messages;
        } else if *self.evidence.attack == OPPOSITE_KEYS {
            self.rivals.push(Fault::KeyCache);
        }
    }

    fn advice(&self) -> String {
        let Evidence { attack, kind, largest_right, ref batch, .. } = self.evidence;
        let general = self.cause.advice().unwrap_or(attack.advice);
        // Batches that are too small to show it say nothing of how rare it is.
        let is_sporadic = kind == Kind::FalseAccept && largest_right >= batch.count();
        match self.cause {
            Fault::Coefficients if is_sporadic => attack.advice_if_rare.unwrap_or(general),
            Fault::SharedKey if attack.fault == Fault::SharedKey => attack.advice,
            _ => general,
        }
        .into()
    }

    pub fn into_finding(self) -> Finding {
        let advice = self.advice();
        let Evidence { attack, kind, hits, trials, cases, batch, reply, .. } = self.evidence;
        let status = match reply.ending {
            Ending::Crashed(status) => Some(status),
            _ if kind == Kind::WrongRecord => {
                let list: String =
                    reply.blame.unwrap_or_default().trim().chars().take(80).collect();
                Some(format!("blamed {list:?}, where {:?} are invalid", batch.invalid()))
            }
            _ => None,
        };
        Finding {
            attack: attack.name,
            kind,
            hits,
            trials,
            cases,
            cause: self.cause,
            rivals: self.rivals,
            advice,
            controls: self.controls,
            batch: batch.lines(),
            records: batch.count(),
            status,
            stderr: reply.stderr,
            before: self.before,
            file: String::new(),
            replay: String::new(),
        }
    }
}
