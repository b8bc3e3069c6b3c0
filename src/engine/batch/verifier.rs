//! The way in: verifies chunk after chunk on any of the curves, and keeps what they can share.

use std::collections::btree_map::{BTreeMap, Entry};

use super::census::History;
use super::chunk::{Chunk, Prepared};
use super::driver::Driver;
use super::log::Log;
use super::tables::{BUDGET, Tables};
use super::{Settings, SettingsError, Summary, Test, lockstep, other};
use crate::engine::curve::{CurveId, Domain, Edwards, Group, Visitor, Weierstrass};
use crate::engine::field::PrimeField;
use crate::engine::mul::Multiples;
use crate::engine::other_schemes::{SchemeId, Suite};
use crate::engine::scheme::{
    Affine, Coordinates, Ecdsa, Eddsa, Reason, Rules, Scheme, Signed, Verdict,
};

#[derive(Debug, thiserror::Error)]
pub enum VerifierError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("the operating system gave no random coefficients: {0}")]
    Randomness(#[from] getrandom::Error),
}

pub struct Verifier {
    settings: Settings,
    curves: BTreeMap<CurveId, (Box<dyn Engine>, Driver)>,
    schemes: BTreeMap<SchemeId, Driver>,
    summary: Summary,
}

impl Verifier {
    pub fn new(settings: Settings) -> Result<Self, SettingsError> {
        settings.check()?;
        Ok(Self {
            settings,
            curves: BTreeMap::new(),
            schemes: BTreeMap::new(),
            summary: Summary::default(),
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// How each curve's or scheme's records were verified, as lines of text.
    pub fn plan(&self) -> impl Iterator<Item = (Suite, String)> {
        let curves = self.curves.iter().map(|(&curve, (_, driver))| (curve.into(), driver));
        let schemes = self.schemes.iter().map(|(&scheme, driver)| (Suite::Scheme(scheme), driver));
        curves
            .chain(schemes)
            .flat_map(|(suite, driver)| driver.log.lines().map(move |line| (suite, line)))
    }

    /// The verdicts on the next records of a curve or scheme.
    pub fn verify(
        &mut self,
        suite: impl Into<Suite>,
        records: &[Signed],
    ) -> Result<Vec<Verdict>, VerifierError> {
        Ok(match suite.into() {
            Suite::Curve(curve) => {
                self.prepare(curve)?;
                let (engine, driver) = self.curves.get_mut(&curve).expect("just prepared");
                engine.verify(driver, records, &mut self.summary)
            }
            suite @ Suite::Scheme(scheme) => {
                let driver = match self.schemes.entry(scheme) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        let test = test_on(suite, &self.settings, &mut self.summary)?;
                        entry.insert(Driver::new(&self.settings, test))
                    }
                };
                other::verify(scheme, driver, records, &mut self.summary)
            }
        }?)
    }

    /// R and −R for each valid record, found by exact verification.
    pub fn recover(
        &mut self,
        curve: CurveId,
        records: &[Signed],
    ) -> Result<Vec<Recovered>, SettingsError> {
        self.prepare(curve)?;
        Ok(self.curves.get_mut(&curve).expect("just prepared").0.recover(records))
    }

    /// Builds the curve's engine if it is new, and makes room for its tables.
    fn prepare(&mut self, curve: CurveId) -> Result<(), SettingsError> {
        let others = self.curves.iter_mut().filter(|(id, _)| **id != curve);
        let mut others: Vec<_> = others.map(|(_, (engine, _))| engine).collect();
        if others.iter().map(|engine| engine.table_bytes()).sum::<usize>() > BUDGET {
            others.iter_mut().for_each(|engine| engine.drop_tables());
        }
        if let Entry::Vacant(entry) = self.curves.entry(curve) {
            let test = test_on(curve.into(), &self.settings, &mut self.summary)?;
            // An exact algorithm stays exact, also where it takes R from the record.
            let mut rules = self.settings.rules;
            rules.skip_sanity_check &= test.is_some();
            entry.insert((curve.visit(Build(rules)), Driver::new(&self.settings, test)));
        }
        Ok(())
    }
}

/// [`Settings::test_on`], with its hazard noted in the summary.
fn test_on(
    suite: Suite,
    settings: &Settings,
    summary: &mut Summary,
) -> Result<Option<Test>, SettingsError> {
    let test = settings.test_on(suite)?;
    summary.hazards.extend(test.and_then(|test| settings.hazard_on(suite, &test)));
    Ok(test)
}

pub type Recovered = Result<[Coordinates; 2], Reason>;

/// What lasts from one chunk of a curve to the next, with the field type erased.
pub(super) trait Engine: Send {
    fn verify(
        &mut self,
        driver: &mut Driver,
        records: &[Signed],
        summary: &mut Summary,
    ) -> Result<Vec<Verdict>, getrandom::Error>;
    fn recover(&mut self, records: &[Signed]) -> Vec<Recovered>;
    fn table_bytes(&self) -> usize;
    fn drop_tables(&mut self);
}

struct State<S: Scheme> {
    scheme: S,
    multiples: Multiples<S::Curve>,
    tables: Tables<Affine<S>>,
    history: History,
}

impl<S: Scheme> State<S> {
    fn boxed(scheme: S) -> Box<dyn Engine> {
        let multiples = Multiples::new(scheme.domain());
        Box::new(Self { scheme, multiples, tables: Tables::default(), history: History::default() })
    }
}

impl<S: Scheme> Engine for State<S> {
    fn verify(
        &mut self,
        driver: &mut Driver,
        records: &[Signed],
        summary: &mut Summary,
    ) -> Result<Vec<Verdict>, getrandom::Error> {
        let (chunk, mut verdicts) =
            Chunk::new(&self.scheme, &self.multiples, records, &mut self.history);
        let mut prepared = Prepared { chunk, tables: &mut self.tables, proposed: Vec::new() };
        driver.run(&mut prepared, &mut verdicts, summary)?;
        Ok(verdicts)
    }

    fn recover(&mut self, records: &[Signed]) -> Vec<Recovered> {
        let (chunk, preliminary) =
            Chunk::new(&self.scheme, &self.multiples, records, &mut self.history);
        let items: Vec<_> =
            (0..).zip(&preliminary).filter(|(_, v)| v.is_ok()).map(|(item, _)| item).collect();
        let curve = &self.scheme.domain().curve;
        let recover = |items: &[_], sums: &[_]| {
            let both: Vec<_> = sums.iter().flat_map(|p| [*p, curve.signed(p, true)]).collect();
            let both = Coordinates::of(curve, &both);
            let found = chunk.judge(items, sums).into_iter().zip(both.as_chunks().0);
            found.map(|(verdict, both)| verdict.map(|()| *both)).collect()
        };
        let found =
            lockstep::map_sums(&chunk, &mut self.tables, &items, &mut Log::default(), &recover);
        let mut found = found.into_iter();
        let mut next = |()| found.next().expect("one for each item");
        preliminary.into_iter().map(|verdict| verdict.and_then(&mut next)).collect()
    }

    fn table_bytes(&self) -> usize {
        self.tables.bytes()
    }

    fn drop_tables(&mut self) {
        self.tables = Tables::default();
    }
}

/// Builds a curve's engine.
pub(super) struct Build(pub Rules);

impl Visitor for Build {
    type Output = Box<dyn Engine>;

    fn weierstrass<C: Weierstrass>(self, domain: Domain<C>) -> Box<dyn Engine> {
        State::boxed(Ecdsa::new(domain, self.0))
    }

    fn edwards<F: PrimeField>(self, domain: Domain<Edwards<F>>) -> Box<dyn Engine> {
        State::boxed(Eddsa::new(domain, self.0))
    }
}
