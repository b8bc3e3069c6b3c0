//! The way in: verifies chunk after chunk on any of the curves, and keeps what they can share.

use std::collections::BTreeMap;

use super::chunk::{Chunk, Prepared};
use super::driver::Driver;
use super::tables::{BUDGET, Tables};
use super::{Settings, SettingsError, Summary};
use crate::engine::curve::{CurveId, Domain, Edwards, Visitor, Weierstrass};
use crate::engine::field::PrimeField;
use crate::engine::mul::Multiples;
use crate::engine::scheme::{Affine, Ecdsa, Eddsa, Rules, Scheme, Signed, Verdict};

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
    summary: Summary,
}

impl Verifier {
    pub fn new(settings: Settings) -> Result<Self, SettingsError> {
        settings.check()?;
        Ok(Self { settings, curves: BTreeMap::new(), summary: Summary::default() })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The verdicts on the curve's next records.
    pub fn verify(
        &mut self,
        curve: CurveId,
        records: &[Signed],
    ) -> Result<Vec<Verdict>, VerifierError> {
        let test = self.settings.test_on(curve)?;
        let others = self.curves.iter_mut().filter(|(id, _)| **id != curve);
        let mut others: Vec<_> = others.map(|(_, (engine, _))| engine).collect();
        if others.iter().map(|engine| engine.table_bytes()).sum::<usize>() > BUDGET {
            others.iter_mut().for_each(|engine| engine.drop_tables());
        }
        let (engine, driver) = self.curves.entry(curve).or_insert_with(|| {
            (curve.visit(Build(self.settings.rules)), Driver::new(&self.settings, test))
        });
        Ok(engine.verify(driver, records, &mut self.summary)?)
    }
}

/// What lasts from one chunk of a curve to the next, with the field type erased.
pub(super) trait Engine: Send {
    fn verify(
        &mut self,
        driver: &mut Driver,
        records: &[Signed],
        summary: &mut Summary,
    ) -> Result<Vec<Verdict>, getrandom::Error>;
    fn table_bytes(&self) -> usize;
    fn drop_tables(&mut self);
}

struct State<S: Scheme> {
    scheme: S,
    multiples: Multiples<S::Curve>,
    tables: Tables<Affine<S>>,
}

impl<S: Scheme> State<S> {
    fn boxed(scheme: S) -> Box<dyn Engine> {
        let multiples = Multiples::new(scheme.domain());
        Box::new(Self { scheme, multiples, tables: Tables::default() })
    }
}

impl<S: Scheme> Engine for State<S> {
    fn verify(
        &mut self,
        driver: &mut Driver,
        records: &[Signed],
        summary: &mut Summary,
    ) -> Result<Vec<Verdict>, getrandom::Error> {
        let chunk = Chunk::new(&self.scheme, &self.multiples, records);
        let mut verdicts = chunk.preliminary_verdicts();
        driver.run(&mut Prepared { chunk, tables: &mut self.tables }, &mut verdicts, summary)?;
        Ok(verdicts)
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
        State::boxed(Eddsa::new(domain, self.0.eddsa))
    }
}
