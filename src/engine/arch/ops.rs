//! Counts field and point operations.
//!
//! Products are counted on the cold portable path, which [`measure`] forces, so the kernels carry
//! no counting code at all. The larger operations pay one well-predicted branch.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use super::cpu::Suspension;

#[derive(Clone, Copy)]
pub enum Op {
    Mul,
    Square,
    Invert,
    /// A square root, or its counterpart in GF(2^m): solving z² + z = c.
    Sqrt,
    PointAdd,
    PointDouble,
}

/// Totals of a measured run. The products inside an inversion or a root are not counted again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub mul: u64,
    pub square: u64,
    pub invert: u64,
    pub sqrt: u64,
    pub point_add: u64,
    pub point_double: u64,
}

impl Counts {
    pub fn named(self) -> [(&'static str, u64); 6] {
        [
            ("mul", self.mul),
            ("square", self.square),
            ("invert", self.invert),
            ("sqrt", self.sqrt),
            ("point_add", self.point_add),
            ("point_double", self.point_double),
        ]
    }
}

static MEASUREMENTS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static COUNTS: Cell<Counts> = Cell::default();
}

/// Records `times` operations, if a measurement is under way.
#[inline(always)]
pub fn count(op: Op, times: usize) {
    if MEASUREMENTS.load(Relaxed) != 0 {
        record(op, times);
    }
}

/// Records `work` as `times` operations, and nothing for what it does inside.
#[inline]
pub fn count_as<T>(op: Op, times: usize, work: impl FnOnce() -> T) -> T {
    let before = (MEASUREMENTS.load(Relaxed) != 0).then(|| COUNTS.get());
    let result = work();
    if let Some(before) = before {
        COUNTS.set(before);
        record(op, times);
    }
    result
}

#[cold]
fn record(op: Op, times: usize) {
    let mut counts = COUNTS.get();
    *match op {
        Op::Mul => &mut counts.mul,
        Op::Square => &mut counts.square,
        Op::Invert => &mut counts.invert,
        Op::Sqrt => &mut counts.sqrt,
        Op::PointAdd => &mut counts.point_add,
        Op::PointDouble => &mut counts.point_double,
    } += times as u64;
    COUNTS.set(counts);
}

/// Runs `work` on a thread of its own, parallel parts included, and counts what it does.
pub fn measure<T: Send>(
    work: impl FnOnce() -> T + Send,
) -> Result<(T, Counts), rayon::ThreadPoolBuildError> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let _portable = Suspension::new();
    MEASUREMENTS.fetch_add(1, Relaxed);
    let measured = pool.install(|| (work(), COUNTS.get()));
    MEASUREMENTS.fetch_sub(1, Relaxed);
    Ok(measured)
}
