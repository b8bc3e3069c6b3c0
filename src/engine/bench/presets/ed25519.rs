//! The figures that Bernstein et al. (2012) give in §1.

use super::{Sheet, curve, verify};
use crate::engine::bench::case::{Case, Operation, Task};
use crate::engine::bench::table::{COUNT, Quantity};
use crate::engine::forge::Signers;
use crate::engine::mul::Msm;

/// The paper counts the cycles of a 2.4 GHz Westmere.
const CYCLES_PER_NS: f64 = 2.4;

pub fn sheets() -> Vec<Sheet> {
    let curve = curve("Ed25519");
    let operation = |operation| Case::new(curve, Task::Operation(operation));
    let batch = |algorithm, randomizer, count| Case {
        count,
        signers: Signers::All,
        ..Case::new(curve, verify(algorithm, randomizer, "single"))
    };

    let note =
        "The paper's figures are its cycles at 2.4 GHz, and its verification includes hashing.";
    let mut times =
        Sheet::new("Bernstein et al. 2012, §1: time of an operation", &["operation"], note);
    for (label, case, cycles) in [
        ("key generation", operation(Operation::Keygen), None),
        ("signing", operation(Operation::Sign), Some(87_548.0)),
        ("verification", batch("single", "none", 1), Some(273_364.0)),
        ("verification in a batch of 64", batch("n-prime", "auto", 64), Some(8_550_000.0 / 64.0)),
    ] {
        times.put(&[&label], "time", Quantity::Time, case).paper =
            cycles.map(|c| c / CYCLES_PER_NS);
    }

    let title =
        "Bernstein et al. 2012, §1: speed-up of a batch over single, a key for each signature";
    let note = "The paper's figure is the ratio of its cycles, with Bos and Coster's method.";
    let mut batches = Sheet::new(title, &[COUNT], note);
    for count in [64, 256, 1024, 4096] {
        let case = batch("n-prime", "auto", count);
        let mut as_in_paper = case.clone();
        as_in_paper.tuning.msm = Some(Msm::BosCoster);
        batches.put(&[&count], "n-prime", Quantity::Speedup, case);
        batches.put(&[&count], "bos-coster", Quantity::Speedup, as_in_paper).paper =
            (count == 64).then_some(273_364.0 * 64.0 / 8_550_000.0);
    }
    vec![times, batches]
}
