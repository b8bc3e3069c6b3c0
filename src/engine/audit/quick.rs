//! A quick audit: a fixed number of batches, shared fairly between the attacks.
//!
//! Each attack asks for one batch a case, or for a few if its fault shows only by chance. All get
//! what they ask for up to one common cap, so only the longest lists are sampled. What is left over
//! goes to the controls that confirm a finding's cause.

use super::schedule::Schedule;
use super::{Audit, AuditError, Question, Reply, Subject, policy};
use crate::engine::forge::attacks::STALE_STATE;
use crate::engine::forge::spec::Spec;
use crate::engine::forge::{ForgeError, ForgedBatch, Forger};

/// The most batches of a quick audit, the first checks and the controls included.
pub const BATCHES: usize = 200;
/// The most records in one of those batches.
pub const RECORDS: usize = 17;
/// The batches that are kept for controls: enough to confirm about two findings.
const FOR_CONTROLS: usize = 28;
/// The most trials that are spent on a fault that shows by chance.
const MAX_REPEATS: usize = 8;

/// What one attack asks of a quick audit.
pub struct Demand {
    /// The length of its list, or else how often it should be repeated.
    cases: usize,
    /// The most batches that one case takes.
    cost: usize,
}

impl Demand {
    /// Builds each case once, in its smallest batch. It sends nothing.
    pub fn of(audit: &Audit, Spec { attack, parameters }: &Spec) -> Result<Self, ForgeError> {
        let smallest = Schedule::new(audit, attack, parameters).outline(0, 0);
        let mut forger = Forger::new(attack, parameters.clone(), audit.setup)?;
        let (mut cases, mut asked_alone, mut odds) = (0, 0, attack.odds);
        while cases == 0 || forger.has_cases_left() {
            let batch = forger.probe(smallest)?;
            if audit.any_rules {
                asked_alone = asked_alone.max(policy::disputed(&batch).len());
            }
            odds = odds.max(batch.hidden_order());
            cases += 1;
        }
        if odds > 1 && !attack.shape.is_list() {
            cases = MAX_REPEATS.min(2 * odds as usize);
        }
        Ok(Self { cases, cost: 1 + usize::from(**attack == STALE_STATE) + asked_alone })
    }

    /// How many cases are sent if an attack may take `cap` batches. One always is.
    fn trials(&self, cap: usize) -> usize {
        (cap / self.cost).clamp(1, self.cases)
    }

    pub fn batches(&self, cap: usize) -> usize {
        self.trials(cap) * self.cost
    }

    /// The cases to send. They are spread evenly over the list, from a start that the seed picks.
    pub fn sample(
        &self,
        audit: &Audit,
        Spec { attack, parameters }: &Spec,
        cap: usize,
    ) -> Result<Vec<ForgedBatch>, ForgeError> {
        let schedule = Schedule::new(audit, attack, parameters);
        let mut forger = Forger::new(attack, parameters.clone(), audit.setup)?;
        let (trials, start) = (self.trials(cap), (audit.setup.seed % self.cases as u64) as usize);
        let mut sample = Vec::new();
        for case in 0..self.cases {
            if (start + case * trials) % self.cases < trials {
                sample.push(forger.probe(schedule.quick_outline(RECORDS, sample.len()))?);
            } else if attack.shape.is_list() {
                forger.probe(schedule.outline(0, 0))?;
            }
        }
        Ok(sample)
    }
}

/// How the batches of a quick audit are shared out.
pub struct Ration {
    /// The most batches that one attack may take.
    pub cap: usize,
    /// The batches that are promised to the attacks that have not yet run.
    pub promised: usize,
    /// What the audit leaves out, for the report.
    pub note: String,
}

impl Ration {
    /// Shares out what is left after `sent` batches.
    pub fn new(audit: &Audit, specs: &[Spec], sent: usize) -> Result<Self, AuditError> {
        let demands: Vec<_> =
            specs.iter().map(|spec| Demand::of(audit, spec)).collect::<Result<_, _>>()?;
        let total = |cap| demands.iter().map(|demand| demand.batches(cap)).sum::<usize>();
        let fits = |cap: &usize| sent + total(*cap) + FOR_CONTROLS <= BATCHES;
        let cap = (1..=BATCHES).rfind(fits).ok_or(AuditError::OutOfBatches)?;

        let mut note = format!(
            "this is a quick audit, which sends a case at most once, in a batch of {}. It leaves \
             out faults that show at other sizes, or only by chance",
            audit.at_most(RECORDS)
        );
        let sampled = specs.iter().zip(&demands).filter_map(|(Spec { attack, .. }, demand)| {
            let left_out = demand.cases - demand.trials(cap);
            (attack.shape.is_list() && left_out > 0)
                .then(|| format!("{left_out} of {} in {}", demand.cases, attack.name))
        });
        let sampled: Vec<_> = sampled.collect();
        if !sampled.is_empty() {
            note += &format!(", and these cases: {}", sampled.join(", "));
        }
        Ok(Self { cap, promised: total(cap), note })
    }
}

/// A verifier whose batches are counted, and refused past a limit.
pub struct Metered<'a> {
    subject: &'a mut dyn Subject,
    pub sent: usize,
    pub limit: usize,
}

impl<'a> Metered<'a> {
    pub fn new(subject: &'a mut dyn Subject) -> Self {
        Self { subject, sent: 0, limit: usize::MAX }
    }

    fn spend(&mut self, batches: usize) -> Result<(), AuditError> {
        if self.sent + batches > self.limit {
            return Err(AuditError::OutOfBatches);
        }
        self.sent += batches;
        Ok(())
    }
}

impl Subject for Metered<'_> {
    fn ask(&mut self, batch: &[u8]) -> Result<Reply, AuditError> {
        self.spend(1)?;
        self.subject.ask(batch)
    }

    fn appetite(&self) -> usize {
        self.subject.appetite()
    }

    fn ask_all(&mut self, questions: &[Question]) -> Result<Vec<Reply>, AuditError> {
        let earlier = questions.iter().filter(|question| question.before.is_some()).count();
        self.spend(questions.len() + earlier)?;
        self.subject.ask_all(questions)
    }

    fn remembers(&self) -> bool {
        self.subject.remembers()
    }

    fn restart(&mut self) {
        self.subject.restart();
    }

    fn resume(&mut self, is_repeated: bool) {
        self.subject.resume(is_repeated);
    }
}
