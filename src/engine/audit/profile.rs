//! The verifier's policy: which of the records that sound verifiers differ on it accepts.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Audit, AuditError, Ending, Question, Subject};
use crate::engine::choice::Choice;
use crate::engine::forge::attacks::{Attack, probes};
use crate::engine::forge::{Forger, Outline, Parameters, Placement, Signers};
use crate::engine::scheme::{EddsaRules, Scheme};

/// Large enough for a verifier to batch, with the record away from the ends.
const COUNT: usize = 18;
const PLACE: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Whether it accepts each kind of record. `None` if it accepts some, or only at times.
    pub answers: Vec<(&'static str, Option<bool>)>,
    /// On Ed25519, the rule sets that give all its verdicts.
    pub matches: Option<Vec<EddsaRules>>,
    /// Whether some record had one verdict alone and another in a batch.
    pub is_erratic: bool,
}

impl Profile {
    /// Sends each record of each probe alone, and then among honest ones.
    pub(super) fn of(audit: &Audit, subject: &mut dyn Subject) -> Result<Self, AuditError> {
        let scheme = Scheme::of(audit.setup.curve);
        let questions: &[&'static Attack] = match scheme {
            Scheme::Ecdsa => &[&probes::HIGH_S, &probes::HYBRID_KEYS],
            Scheme::Eddsa => &[
                &probes::COFACTORED,
                &probes::NONCANONICAL_A,
                &probes::NONCANONICAL_R,
                &probes::SMALL_ORDER_A,
                &probes::SMALL_ORDER_R,
            ],
            Scheme::Bip340 | Scheme::Ethereum => &[],
        };
        let matches = scheme.has_rule_sets().then(|| EddsaRules::ALL.to_vec());
        let mut profile = Self { matches, ..Self::default() };
        for probe in questions {
            let answer = profile.ask(probe, audit, subject)?;
            profile.answers.push((probe.name, answer));
        }
        Ok(profile)
    }

    fn ask(
        &mut self,
        probe: &'static Attack,
        audit: &Audit,
        subject: &mut dyn Subject,
    ) -> Result<Option<bool>, AuditError> {
        let outline = Outline {
            count: Some(audit.at_most(COUNT)),
            placement: Placement::At(PLACE),
            signers: audit.signers.unwrap_or(Signers::All),
        };
        let mut forger = Forger::new(probe, Parameters::default(), audit.setup)?;
        let mut verdicts = Vec::new();
        while verdicts.is_empty() || forger.has_cases_left() {
            let among_others = forger.probe(outline)?;
            let alone = among_others.only(&among_others.places);
            let replies = subject.ask_all(&[&alone, &among_others].map(Question::about))?;
            let given: Vec<_> = (replies.iter().zip([&alone, &among_others]))
                .filter(|(reply, batch)| !audit.excuses(batch, reply))
                .map(|(reply, _)| reply.verdict())
                .collect();
            self.is_erratic |= given.contains(&Some(true)) && given.contains(&Some(false));
            if let Some(matches) = &mut self.matches {
                matches.retain(|&rules| {
                    given.iter().all(|&verdict| verdict == Some(alone.valid_under(rules)[0]))
                });
            }
            if replies.iter().any(|reply| reply.ending == Ending::TimedOut) {
                return Ok(None);
            }
            verdicts.extend(given);
        }
        Ok(verdicts[0].filter(|_| verdicts.iter().all(|verdict| *verdict == verdicts[0])))
    }

    /// In words, or nothing if the scheme leaves no room for a policy.
    pub(super) fn describe(&self) -> Option<String> {
        let group = |answer, verb: &str| {
            let names = self.answers.iter().filter(|(_, given)| *given == answer);
            let names: Vec<_> = names.map(|(name, _)| *name).collect();
            (!names.is_empty()).then(|| format!("{verb} {}", names.join(", ")))
        };
        let groups =
            [group(Some(true), "accepts"), group(Some(false), "rejects"), group(None, "varies on")];
        let details = groups.into_iter().flatten().collect::<Vec<_>>().join("; ");
        let summary = match self.matches.as_deref() {
            None => return Some(details).filter(|details| !details.is_empty()),
            Some([rules, ..]) => format!("behaves as `{rules}`"),
            Some([]) if self.is_erratic => {
                "keeps to no rules, as batch and single verdicts differ".into()
            }
            Some([]) => "behaves as none of the named rules".into(),
        };
        Some(format!("{summary} ({details})"))
    }
}

impl Serialize for Profile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (name, answer) in &self.answers {
            map.serialize_entry(name, answer)?;
        }
        if let Some(matches) = &self.matches {
            let names: Vec<_> = matches.iter().map(|rules| rules.name()).collect();
            map.serialize_entry("matches", &names)?;
        }
        map.end()
    }
}
