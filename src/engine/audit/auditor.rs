//! Runs attacks against one verifier.

use std::collections::BTreeMap;

use super::diagnosis::Inquiry;
use super::finding::Tally;
use super::quick::{self, Demand, Metered, Ration};
use super::{
    Audit, AuditError, Depth, Ending, Finding, Kind, Profile, Question, Subject, basics, policy,
    schedule,
};
use crate::engine::forge::attacks::{Attack, STALE_STATE};
use crate::engine::forge::spec::Spec;
use crate::engine::forge::{ForgeError, ForgedBatch};

pub struct Auditor<'a> {
    audit: Audit,
    subject: Metered<'a>,
    /// In a quick audit, how its batches are shared out.
    ration: Option<Ration>,
    pub profile: Profile,
    /// Under `any_rules`, its verdict on each disputed record alone, by that record's line.
    alone: BTreeMap<Vec<u8>, Option<bool>>,
}

impl<'a> Auditor<'a> {
    /// Fails if the verifier gets the simplest batches wrong.
    pub fn start(mut audit: Audit, subject: &'a mut dyn Subject) -> Result<Self, AuditError> {
        let mut subject = Metered::new(subject);
        basics::check(&mut audit, &mut subject)?;
        let profile = Profile::of(&audit, &mut subject)?;
        Ok(Self { audit, subject, ration: None, profile, alone: BTreeMap::new() })
    }

    /// Learns which attacks will run. A quick audit shares its batches between them, and gives a
    /// note on what it leaves out.
    pub fn plan(&mut self, specs: &[Spec]) -> Result<Option<String>, AuditError> {
        if self.audit.depth == Depth::Quick {
            self.ration = Some(Ration::new(&self.audit, specs, self.subject.sent)?);
        }
        Ok(self.ration.as_ref().map(|ration| ration.note.clone()))
    }

    pub fn note_on_keys(&self) -> Option<String> {
        let note = "it rejects an honest batch of two keys, so a batch of several keys counts only \
                    if it is accepted";
        self.audit.takes_one_key.then(|| note.into())
    }

    /// What it does with no records. Libraries differ here, and none is wrong.
    pub fn note_on_empty_batch(&mut self) -> Result<String, AuditError> {
        Ok(match self.subject.ask(b"")?.ending {
            Ending::Accepted => "an empty batch is accepted".into(),
            Ending::Rejected => "an empty batch is rejected".into(),
            Ending::Crashed(status) => format!("an empty batch gets no verdict ({status})"),
            Ending::TimedOut => "an empty batch gets no verdict in time".into(),
        })
    }

    /// Runs one attack, and adds a finding for each kind of mistake that the verifier made. After
    /// an error, `findings` has what was seen until then.
    pub fn run(&mut self, spec: &Spec, findings: &mut Vec<Finding>) -> Result<(), AuditError> {
        let mut tally = Tally::new(spec.attack);
        let mut outcome = self.send_attack(spec, &mut tally);
        for evidence in tally.into_evidence() {
            let mut inquiry = Inquiry::new(&self.audit, &self.profile, &mut self.subject, evidence);
            outcome = outcome.and_then(|()| inquiry.conduct());
            findings.push(inquiry.into_finding());
        }
        outcome
    }

    fn send_attack(&mut self, spec: &Spec, tally: &mut Tally) -> Result<(), AuditError> {
        let Some(ration) = &mut self.ration else {
            return self.send(spec.attack, &mut schedule::batches(&self.audit, spec)?, tally);
        };
        let demand = Demand::of(&self.audit, spec)?;
        ration.promised -= demand.batches(ration.cap);
        self.subject.limit = quick::BATCHES - ration.promised;
        let sample = demand.sample(&self.audit, spec, ration.cap)?;
        self.send(spec.attack, &mut sample.into_iter().map(Ok), tally)
    }

    fn send(
        &mut self,
        attack: &Attack,
        batches: &mut dyn Iterator<Item = Result<ForgedBatch, ForgeError>>,
        tally: &mut Tally,
    ) -> Result<(), AuditError> {
        loop {
            let (mut wave, mut questions) = (Vec::new(), Vec::new());
            for batch in batches.take(self.subject.appetite()) {
                let batch = self.under_own_policy(batch?)?;
                let (batch, question) = if *attack == STALE_STATE {
                    in_turn(&batch)
                } else {
                    let question = Question::about(&batch);
                    (batch, question)
                };
                wave.push(batch);
                questions.push(question);
            }
            if wave.is_empty() {
                return Ok(());
            }
            for (batch, reply) in wave.into_iter().zip(self.subject.ask_all(&questions)?) {
                if self.audit.excuses(&batch, &reply) {
                    continue;
                }
                // Every further one could cost a whole timeout.
                if tally.add(batch, reply) == Some(Kind::Timeout) {
                    return Ok(());
                }
            }
        }
    }

    /// Under `any_rules`, expects of each disputed record what the verifier says of it alone.
    fn under_own_policy(&mut self, mut batch: ForgedBatch) -> Result<ForgedBatch, AuditError> {
        if !self.audit.any_rules {
            return Ok(batch);
        }
        for place in policy::disputed(&batch) {
            let line = batch.only(&[place]).lines();
            let verdict = match self.alone.get(&line) {
                Some(&verdict) => verdict,
                None => self.subject.ask(&line)?.verdict(),
            };
            self.alone.insert(line, verdict);
            batch.valid[place] = verdict.unwrap_or(batch.valid[place]);
        }
        Ok(batch)
    }
}

/// Makes two batches of one: the earlier has only the first record of its pair, and the later only
/// the second. Gives the later, and the question about it.
fn in_turn(pair: &ForgedBatch) -> (ForgedBatch, Question) {
    let without = |place| pair.only(&Vec::from_iter((0..pair.count()).filter(|&i| i != place)));
    let (earlier, later) = (without(pair.places[1]), without(pair.places[0]));
    let question = Question { before: Some(earlier.lines()), batch: later.lines() };
    (later, question)
}
