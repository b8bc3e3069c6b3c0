//! The driver under planners and algorithms that lose records.

use rand_chacha::ChaCha20Rng;

use super::*;
use crate::engine::batch::shared::{Attempt, BoxedAttempt};
use crate::engine::curve::CurveId;
use crate::engine::scheme::Reason;

const RECORDS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    PlanDropsARecord,
    ExactDropsARecord,
}

/// Valid records, which the plan gives to one algorithm.
struct Faulty {
    fault: Fault,
    algorithm: Algorithm,
}

struct Passed(Vec<Item>);

impl<'a> Attempt<'a> for Passed {
    fn items(&self) -> &[Item] {
        &self.0
    }

    fn passed(&self) -> bool {
        true
    }

    fn halves(&self) -> Option<[BoxedAttempt<'a>; 2]> {
        None
    }
}

impl PreparedRecords for Faulty {
    fn rejections(&self) -> Vec<Option<Reason>> {
        vec![None; RECORDS]
    }

    fn plan(&self, items: &[Item], _: &[Algorithm], _: usize) -> Plan {
        let kept = &items[usize::from(self.fault == Fault::PlanDropsARecord)..];
        Plan::from([(self.algorithm, kept.to_vec())])
    }

    fn exact(&mut self, _: Algorithm, items: &[Item], _: &mut Log) -> Vec<Verdict> {
        vec![Ok(()); items.len() - usize::from(self.fault == Fault::ExactDropsARecord)]
    }

    fn attempts(
        &self,
        _: &BatchTest,
        batches: &[&[Item]],
        _: &mut ChaCha20Rng,
    ) -> Vec<BoxedAttempt<'_>> {
        vec![Box::new(Passed(batches.concat()))]
    }
}

fn run(fault: Fault, algorithm: Algorithm) -> Result<Vec<Verdict>, DriverError> {
    let settings = Settings::default();
    let test = settings.test_on(CurveId::all().next().unwrap().into()).unwrap();
    Driver::new(&settings, test).run(
        &mut Faulty { fault, algorithm },
        Rigor::AsSettingsSay,
        &mut Summary::default(),
    )
}

#[test]
fn a_record_that_a_plan_drops_is_an_error() {
    for algorithm in [Algorithm::Single, Algorithm::NPrime] {
        assert_eq!(run(Fault::None, algorithm).unwrap(), [Ok(()); RECORDS]);
        let error = run(Fault::PlanDropsARecord, algorithm).unwrap_err();
        assert!(matches!(error, DriverError::StillPending(StillPending(1))), "{error}");
    }
}

#[test]
fn so_is_one_that_an_exact_algorithm_drops() {
    let error = run(Fault::ExactDropsARecord, Algorithm::Single).unwrap_err();
    assert!(error.to_string().starts_with("internal error: no algorithm judged 1 of"), "{error}");
}
