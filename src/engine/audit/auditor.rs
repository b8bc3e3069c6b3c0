//! Runs attacks against one verifier.

use std::collections::BTreeMap;

use super::diagnosis::Inquiry;
use super::finding::Tally;
use super::schedule::Schedule;
use super::{Audit, AuditError, Ending, Finding, Kind, Profile, Question, Subject, basics, policy};
use crate::engine::forge::attacks::STALE_STATE;
use crate::engine::forge::spec::Spec;
use crate::engine::forge::{ForgedBatch, Forger};

pub struct Auditor<'a> {
    audit: Audit,
    subject: &'a mut dyn Subject,
    pub profile: Profile,
    /// Under `any_rules`, its verdict on each disputed record alone, by that record's line.
    alone: BTreeMap<Vec<u8>, Option<bool>>,
}

impl<'a> Auditor<'a> {
    /// Fails if the verifier gets the simplest batches wrong.
    pub fn start(mut audit: Audit, subject: &'a mut dyn Subject) -> Result<Self, AuditError> {
        basics::check(&mut audit, subject)?;
        let profile = Profile::of(&audit, subject)?;
        Ok(Self { audit, subject, profile, alone: BTreeMap::new() })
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
        let mut outcome = self.send(spec, &mut tally);
        for evidence in tally.into_evidence() {
            let mut inquiry = Inquiry::new(&self.audit, &self.profile, self.subject, evidence);
            outcome = outcome.and_then(|()| inquiry.conduct());
            findings.push(inquiry.into_finding());
        }
        outcome
    }

    fn send(&mut self, spec: &Spec, tally: &mut Tally) -> Result<(), AuditError> {
        let Spec { attack, parameters } = spec;
        let mut forger = Forger::new(attack, parameters.clone(), self.audit.setup)?;
        let mut schedule = Schedule::new(&self.audit, attack, parameters);
        let (mut trials, mut passes) = (0, 0);
        loop {
            let (mut wave, mut questions) = (Vec::new(), Vec::new());
            while wave.len() < self.subject.appetite()
                && (schedule.wants(trials, passes) || forger.has_cases_left())
            {
                let batch = forger.probe(schedule.outline(trials, passes))?;
                schedule.allow_for(batch.hidden_order());
                trials += 1;
                passes += u32::from(!forger.has_cases_left());
                let batch = self.under_own_policy(batch)?;
                let (batch, question) = if **attack == STALE_STATE {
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
