//! Turns an attack into batches: builds its records, places them, and pads with honest ones.

use super::attacker::Attacker;
use super::attacks::{Attack, Need, Shape};
use super::draft::Draft;
use super::notation::View;
use super::{ForgeError, ForgedBatch, Forms, Layout, Outline, Parameters, Signers};
use crate::engine::curve::CurveId;
use crate::engine::scheme::{HintForm, Rules, Scheme, Style};

/// The most records in a forged batch, which is held in memory.
pub const MAX_COUNT: usize = 1 << 20;

/// What all the batches for one verifier have in common.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub curve: CurveId,
    pub style: Style,
    pub forms: Forms,
    pub rules: Rules,
    pub seed: u64,
}

impl Setup {
    /// Why the attack is not for this verifier, if it is not.
    pub fn obstacle(&self, attack: &Attack) -> Option<String> {
        let Self { curve, style, forms, .. } = *self;
        if let Err(reason) = attack.exists_on(curve) {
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
}

pub struct Forger {
    attack: &'static Attack,
    rules: Rules,
    attacker: Attacker,
    /// The rest of a list of cases that is being handed out one by one.
    cases: std::vec::IntoIter<Draft>,
}

impl Forger {
    /// The form that the attack needs takes precedence over the setup's.
    pub fn new(
        attack: &'static Attack,
        parameters: Parameters,
        setup: Setup,
    ) -> Result<Self, ForgeError> {
        let Setup { curve, mut style, mut forms, rules, seed } = setup;
        attack.exists_on(curve).map_err(|reason| ForgeError::Impossible {
            attack: attack.name,
            curve,
            reason,
        })?;
        match attack.needs {
            Some(Need::Recid) => style.hint = HintForm::Recid,
            Some(Need::Point) => style.hint = HintForm::Point,
            Some(Need::Digest) => forms.digest = true,
            None => {}
        }
        let mut attacker = Attacker::new(View::of(curve), style, seed, attack.name);
        (attacker.forms, attacker.parameters) = (forms, parameters);
        attacker.low_s = rules.low_s && Scheme::of(curve).has_two_values_of_s();
        attacker.strict_hints = rules.strict_hints && Scheme::of(curve).takes_hints();
        Ok(Self { attack, rules, attacker, cases: Vec::new().into_iter() })
    }

    /// A batch with all the attack's records.
    pub fn batch(&mut self, outline: Outline) -> Result<ForgedBatch, ForgeError> {
        self.attacker.hire(outline.signers);
        let drafts = match self.attack.shape {
            Shape::Together(records) => {
                self.lay_out(records, outline)?;
                self.build()
            }
            Shape::Whole(least) => {
                self.lay_out(least, outline)?;
                self.attacker.layout.places = (0..self.attacker.layout.count).collect();
                self.build()
            }
            Shape::Cases | Shape::Pairs => {
                let cases = self.build();
                self.lay_out(cases.len(), outline)?;
                cases
            }
        };
        Ok(self.pad(drafts))
    }

    /// A batch whose verdict as a whole tells something: of a list of cases it has only the next,
    /// since one that is rejected would hide another that is accepted.
    pub fn probe(&mut self, outline: Outline) -> Result<ForgedBatch, ForgeError> {
        if !self.attack.shape.is_list() {
            return self.batch(outline);
        }
        if !self.has_cases_left() {
            // So a case shares its key with the padding whenever that has one signer.
            self.attacker.hire(Signers::ONE);
            self.cases = self.build().into_iter();
        }
        self.attacker.hire(outline.signers);
        let records = self.attack.shape.least();
        self.lay_out(records, outline)?;
        let case = self.cases.by_ref().take(records).collect();
        Ok(self.pad(case))
    }

    /// Whether [`Self::probe`] is partway through a list.
    pub fn has_cases_left(&self) -> bool {
        self.cases.len() > 0
    }

    fn build(&mut self) -> Vec<Draft> {
        let mut drafts = (self.attack.build)(&mut self.attacker);
        drafts.retain(|draft| self.attacker.forms.allow(draft, self.attacker.curve.id));
        drafts
    }

    fn lay_out(&mut self, records: usize, outline: Outline) -> Result<(), ForgeError> {
        let Attacker { parameters, layout, rng, .. } = &mut self.attacker;
        *layout = match &parameters.places {
            Some(places) => Layout::at(records, outline.count, places),
            None => Layout::new(records, outline.count, outline.placement, rng),
        }?;
        if self.attack.shape == Shape::Pairs && parameters.places.is_none() {
            layout.places.sort_unstable();
        }
        match (parameters.prediction.reach(), layout.count) {
            (Some(known), count) if count > known => {
                Err(ForgeError::FewCoefficients { known, count })
            }
            _ => Ok(()),
        }
    }

    fn pad(&mut self, drafts: Vec<Draft>) -> ForgedBatch {
        let Layout { count, places } = std::mem::take(&mut self.attacker.layout);
        assert_eq!(drafts.len(), places.len(), "{} keeps to its shape", self.attack.name);
        let mut slots = vec![None; count];
        for (draft, &place) in drafts.into_iter().zip(&places) {
            slots[place] = Some(draft);
        }
        let drafts = slots.into_iter().map(|slot| slot.unwrap_or_else(|| self.attacker.honest()));
        let drafts = drafts.collect();
        ForgedBatch::new(self.attacker.curve.id, self.rules, drafts, places)
    }
}
