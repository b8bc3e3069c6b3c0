//! The way in: verifies chunks on any of the curves and from any number of threads, and keeps what
//! they can share.

use std::borrow::Cow;
use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::{Arc, Mutex};

use super::chunk::Memory;
use super::driver::curve::{Build, Engine, Recovered};
use super::driver::{Driver, DriverError, Rigor, Summary};
use super::exact::recovery::{Commitments, RecoveredKey, Recovery};
use super::planner::TableBudget;
use super::senders::{Methods, Senders};
use super::settings::{Settings, SettingsError};
use super::shared::{Algorithm, BatchTest};
use crate::engine::curve::CurveId;
use crate::engine::other_schemes::OtherScheme;
use crate::engine::parallel::lock;
use crate::engine::scheme::{Signed, Verdict};
use crate::engine::suite::Suite;

#[derive(Debug, thiserror::Error)]
pub enum VerifierError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Driver(#[from] DriverError),
}

pub struct Verifier {
    settings: Settings,
    curves: Mutex<BTreeMap<CurveId, Arc<OnCurve>>>,
    schemes: Mutex<BTreeMap<OtherScheme, Arc<Driver>>>,
    senders: Senders,
    summary: Mutex<Summary>,
    /// The most bytes that the tables of all the curves take, if the caller has set a limit.
    table_limit: Option<usize>,
}

struct OnCurve {
    engine: Box<dyn Engine>,
    memory: Memory,
    driver: Driver,
}

impl Verifier {
    pub fn new(settings: Settings) -> Result<Self, SettingsError> {
        settings.check()?;
        let (curves, schemes, senders, summary) = Default::default();
        Ok(Self { settings, curves, schemes, senders, summary, table_limit: None })
    }

    /// Holds the tables of all the curves together to so many bytes. Each has an equal share.
    pub fn with_table_limit(self, bytes: usize) -> Self {
        Self { table_limit: Some(bytes), ..self }
    }

    pub fn table_bytes(&self) -> usize {
        lock(&self.curves).values().map(|on_curve| on_curve.memory.tables.shelf().bytes()).sum()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn summary(&self) -> Summary {
        lock(&self.summary).clone()
    }

    /// How each curve's or scheme's records were verified, as lines of text.
    pub fn plan(&self) -> Vec<(Suite, String)> {
        let (curves, schemes) = (lock(&self.curves), lock(&self.schemes));
        let curves = curves.iter().map(|(&curve, on_curve)| (curve.into(), &on_curve.driver));
        let schemes = schemes.iter().map(|(&scheme, driver)| (Suite::Other(scheme), &**driver));
        let mut plan = Vec::new();
        for (suite, driver) in curves.chain(schemes) {
            plan.extend(lock(&driver.log).lines().map(|line| (suite, line)));
        }
        plan
    }

    /// Says that the last records have been read. A new table must then pay for itself on one chunk.
    pub fn expect_end(&self) {
        lock(&self.curves).values().for_each(|on_curve| on_curve.memory.expect_end());
    }

    /// The verdicts on the next records of a curve or scheme.
    pub fn verify(
        &self,
        suite: impl Into<Suite>,
        records: &[Signed],
    ) -> Result<Vec<Verdict>, VerifierError> {
        self.verify_with(suite.into(), Rigor::AsSettingsSay, records.into())
    }

    /// Records that are given up are freed early, so that their memory serves the algorithms.
    pub fn verify_with(
        &self,
        suite: Suite,
        rigor: Rigor,
        records: Cow<[Signed]>,
    ) -> Result<Vec<Verdict>, VerifierError> {
        let Some(curve) = suite.curve().filter(|_| suite.has_addresses()) else {
            return self.verify_under_keys(suite, rigor, records);
        };
        let methods = Methods {
            recover: &|records| Ok(self.recover_keys(curve, records)?),
            verify: &|records| self.verify_under_keys(suite, rigor, records.into()),
            is_one_at_a_time: self.settings.algorithm == Algorithm::Single,
            seed: self.settings.seed,
        };
        self.senders.verify(&records, methods)
    }

    fn verify_under_keys(
        &self,
        suite: Suite,
        rigor: Rigor,
        records: Cow<[Signed]>,
    ) -> Result<Vec<Verdict>, VerifierError> {
        let mut summary = Summary::default();
        let verdicts = match suite {
            Suite::Curve(curve) => {
                let OnCurve { engine, memory, driver } = &*self.on_curve(curve)?;
                let mut prepared = engine.prepare(&records, memory);
                drop(records);
                driver.run(&mut *prepared, rigor, &mut summary)?
            }
            Suite::Other(scheme) => {
                self.driver_of(scheme)?.run(&mut scheme.equations(&records), rigor, &mut summary)?
            }
        };
        lock(&self.summary).append(summary);
        Ok(verdicts)
    }

    /// R and −R for each valid record, found by exact verification.
    pub fn recover(
        &self,
        curve: CurveId,
        records: &[Signed],
    ) -> Result<Vec<Recovered>, SettingsError> {
        let on_curve = self.on_curve(curve)?;
        Ok(on_curve.engine.recover(records, &on_curve.memory))
    }

    /// The key that each record's signature and `recid` give. The scheme must have recovery.
    pub fn recover_keys(
        &self,
        curve: CurveId,
        records: &[Signed],
    ) -> Result<Vec<RecoveredKey>, SettingsError> {
        let keys = self.keys_behind(curve, records, Commitments::Named)?;
        Ok(keys.into_iter().map(|(_, key)| key).collect())
    }

    /// For each record, uncompressed keys among which is every one that it is valid under.
    pub fn possible_keys(
        &self,
        curve: CurveId,
        records: &[Signed],
    ) -> Result<Vec<Vec<Vec<u8>>>, SettingsError> {
        let mut possible = vec![Vec::new(); records.len()];
        for (record, key) in self.keys_behind(curve, records, Commitments::All)? {
            possible[record].extend(key);
        }
        Ok(possible)
    }

    fn keys_behind(
        &self,
        curve: CurveId,
        records: &[Signed],
        commitments: Commitments,
    ) -> Result<Vec<(usize, RecoveredKey)>, SettingsError> {
        let OnCurve { engine, memory, driver } = &*self.on_curve(curve)?;
        let Recovery { keys, algorithm, log } =
            engine.recover_keys(records, commitments, self.settings.algorithm, memory);
        lock(&driver.log).append(log);
        *lock(&self.summary).algorithms.entry(algorithm).or_default() += records.len() as u64;
        Ok(keys)
    }

    /// Builds the curve's engine if it is new, and makes room for its tables.
    fn on_curve(&self, curve: CurveId) -> Result<Arc<OnCurve>, SettingsError> {
        let mut curves = lock(&self.curves);
        if let Entry::Vacant(entry) = curves.entry(curve) {
            let test = self.test_on(curve.into())?;
            // An exact algorithm stays exact, also where it takes R from the record.
            let mut rules = self.settings.rules;
            rules.skip_sanity_check &= test.is_some();
            let (engine, driver) = (curve.visit(Build(rules)), Driver::new(&self.settings, test));
            entry.insert(Arc::new(OnCurve { engine, memory: Memory::default(), driver }));
            if let Some(limit) = self.table_limit {
                reset_tables(curves.values(), TableBudget::in_all(limit / curves.len()));
            }
        }
        if self.table_limit.is_none() {
            // The other curves' tables together may take the usual budget of one.
            let others = curves.iter().filter(|(id, _)| **id != curve).map(|(_, other)| other);
            let bytes = others.clone().map(|other| other.memory.tables.shelf().bytes());
            if bytes.sum::<usize>() > TableBudget::default().keys {
                reset_tables(others, TableBudget::default());
            }
        }
        Ok(Arc::clone(&curves[&curve]))
    }

    fn driver_of(&self, scheme: OtherScheme) -> Result<Arc<Driver>, SettingsError> {
        let mut schemes = lock(&self.schemes);
        if let Some(driver) = schemes.get(&scheme) {
            return Ok(Arc::clone(driver));
        }
        let driver = Arc::new(Driver::new(&self.settings, self.test_on(Suite::Other(scheme))?));
        schemes.insert(scheme, Arc::clone(&driver));
        Ok(driver)
    }

    /// [`Settings::test_on`], with its hazard noted in the summary.
    fn test_on(&self, suite: Suite) -> Result<Option<BatchTest>, SettingsError> {
        let test = self.settings.test_on(suite)?;
        let hazard = test.and_then(|test| self.settings.hazard_on(suite, &test));
        lock(&self.summary).hazards.extend(hazard);
        Ok(test)
    }
}

fn reset_tables<'a>(curves: impl Iterator<Item = &'a Arc<OnCurve>>, budget: TableBudget) {
    curves.for_each(|on_curve| on_curve.memory.tables.shelf().reset(budget));
}
