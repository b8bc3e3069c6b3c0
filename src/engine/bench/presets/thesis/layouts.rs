//! The cases behind each kind of table, with the thesis's batch sizes and coefficient lengths.

use std::ops::RangeInclusive;

use super::{Coefficients, LADDER, LEADING, Layout, NUMERIC, Names, monomials};
use crate::engine::bench::case::{Case, Operation, Spelled, Task};
use crate::engine::bench::presets::{Sheet, curve, verify};
use crate::engine::bench::table::{COUNT, Quantity};
use crate::engine::curve::{CurveId, Family};
use crate::engine::scheme::HintForm;

impl Layout {
    pub fn sheet(self, curves: Names) -> Sheet {
        let mut sheet = self.blank();
        curves.iter().for_each(|name| self.fill(&mut sheet, curve(name)));
        sheet
    }

    fn blank(self) -> Sheet {
        match self {
            Self::Monomials => monomials::unknowns(),
            Self::Sequences => monomials::sequences(),
            Self::Basics | Self::Roots => Sheet::new("time of an operation", &["operation"], ""),
            Self::FixedBase => Sheet::new(
                "time of a batch, with the tables that lockstep builds",
                &["curve", COUNT],
                "",
            ),
            Self::Multiplications(..) => {
                let note = "Each includes drawing the coefficient, of l bits. ecbv uses projective \
                            coordinates, and the paper's figure is for the faster of those and \
                            affine ones.";
                Sheet::new("time of a scalar multiplication", &["method"], note).by_curve()
            }
            Self::Overheads(_) => {
                let note = "Ours is the time beyond n-prime with every R given and no coefficients, \
                            so it includes any roots.";
                Sheet::new("overhead of a batch", &["curve", COUNT], note)
            }
            Self::Speedups(_, _, baseline) => {
                let title = format!("speed-up over {baseline}, with no coefficients");
                Sheet::new(title, &["curve", "signers", COUNT], "")
            }
            Self::Randomized(..) => {
                let note = "The algorithms n and n-prime apply their coefficients by the numeric \
                            method, and the others by the seminumeric one.";
                Sheet::new(
                    "speed-up for one signer",
                    &["curve", "baseline", "coefficient bits", COUNT],
                    note,
                )
            }
        }
    }

    fn fill(self, sheet: &mut Sheet, curve: CurveId) {
        let batch = |task, count| Case { count, ..Case::new(curve, task) };
        match self {
            Self::Monomials | Self::Sequences => {}
            Self::Basics => {
                let spec = randomizer("numeric", curve, full_length(curve), Coefficients::Scalars);
                sheet.time(curve, "multiplication", "", Operation::Multiply(Spelled::known(&spec)));
                sheet.time(curve, "double multiplication", "", Operation::DoubleMultiply);
                sheet.time(curve, "root", "", Operation::Root);
            }
            Self::Roots => sheet.time(curve, "root", "", Operation::Root),
            Self::FixedBase => {
                for count in sizes("lockstep", curve) {
                    let case = batch(verify("lockstep", "none", "single"), count);
                    sheet.put(&[&curve, &count], "lockstep", Quantity::BatchTime, case);
                }
            }
            Self::Multiplications(methods, coefficients) => {
                multiplications(sheet, curve, methods, coefficients);
                if methods == NUMERIC || methods == LADDER {
                    double_multiplications(sheet, curve, coefficients);
                }
            }
            Self::Overheads(algorithms) => {
                for (algorithm, count) in runs(algorithms, curve) {
                    let task = verify(algorithm, "none", "n-prime");
                    let case = Case { hint: HintForm::Point, ..batch(task, count) };
                    sheet.put(&[&curve, &count], algorithm, Quantity::Overhead, case);
                }
            }
            Self::Speedups(algorithms, all_signers, baseline) => {
                for label in all_signers {
                    let signers = label.parse().expect("a built-in name");
                    for (algorithm, count) in runs(algorithms, curve) {
                        let case =
                            Case { signers, ..batch(verify(algorithm, "none", baseline), count) };
                        sheet.put(&[&curve, label, &count], algorithm, Quantity::Speedup, case);
                    }
                }
            }
            Self::Randomized(coefficients, baselines) => {
                baselines
                    .iter()
                    .for_each(|baseline| randomized(sheet, curve, baseline, coefficients));
            }
        }
    }
}

impl Sheet {
    /// Curves in the columns, where the methods of each compete.
    fn by_curve(mut self) -> Self {
        self.table.ranks_columns = true;
        self
    }

    fn time(&mut self, curve: CurveId, line: &str, suffix: &str, operation: Operation) {
        let case = Case::new(curve, Task::Operation(operation));
        self.put(&[&line], &format!("{curve}{suffix}"), Quantity::Time, case);
    }
}

fn randomized(sheet: &mut Sheet, curve: CurveId, baseline: &str, coefficients: Coefficients) {
    for length in [None].into_iter().chain(short_lengths(curve).iter().copied().map(Some)) {
        let label = length.map_or("none".into(), |l| l.to_string());
        for (algorithm, count) in runs(LEADING, curve) {
            let method =
                if matches!(algorithm, "n" | "n-prime") { "numeric" } else { "seminumeric" };
            let spec = length.map_or("none".into(), |l| randomizer(method, curve, l, coefficients));
            let case = Case { count, ..Case::new(curve, verify(algorithm, &spec, baseline)) };
            sheet.put(&[&curve, &baseline, &label, &count], algorithm, Quantity::Speedup, case);
        }
    }
}

fn multiplications(sheet: &mut Sheet, curve: CurveId, methods: Names, coefficients: Coefficients) {
    let windows = |recode| (3..=5).map(move |w| format!(":recode={recode}:w={w}"));
    let fractions = |w: u32| {
        (1..=(1 << (w - 1)) - 3).step_by(2).map(move |m| format!(":recode=frac:w={w}:m={m}"))
    };
    let recodings: Vec<_> = match curve.family {
        Family::Koblitz => windows("tnaf").collect(),
        _ => windows("window").chain(windows("wnaf")).chain((3..=5).flat_map(fractions)).collect(),
    };
    for &method in methods {
        let variants = match method {
            "ladder" => vec![method.into()],
            _ => {
                recodings.iter().map(|r| format!("{method}{r}{}", coefficients.suffix())).collect()
            }
        };
        for variant in variants {
            for &l in short_lengths(curve).iter().chain([&full_length(curve)]) {
                let operation = Operation::Multiply(Spelled::known(&format!("{variant}:l={l}")));
                sheet.time(curve, &variant, &format!(" l={l}"), operation);
            }
        }
    }
}

/// z₁·P₁ + z₂·P₂, by interleaved w-NAFs.
fn double_multiplications(sheet: &mut Sheet, curve: CurveId, coefficients: Coefficients) {
    let recode = if curve.family == Family::Koblitz { "tnaf" } else { "wnaf" };
    for &l in short_lengths(curve).iter().chain([&full_length(curve)]) {
        let spec = format!("numeric:recode={recode}:w=4{}:l={l}", coefficients.suffix());
        let operation = Operation::MultiplyTwo(Spelled::known(&spec));
        sheet.time(curve, "double multiplication", &format!(" l={l}"), operation);
    }
}

/// Each batch size with each algorithm that the thesis takes so far.
fn runs(algorithms: Names, curve: CurveId) -> impl Iterator<Item = (&'static str, u64)> {
    let all = (2..=10).flat_map(move |count| algorithms.iter().map(move |&a| (a, count)));
    all.filter(move |(algorithm, count)| sizes(algorithm, curve).contains(count))
}

fn sizes(algorithm: &str, curve: CurveId) -> RangeInclusive<u64> {
    2..=match (algorithm, curve.family) {
        (_, Family::Edwards) => 7,
        ("s1" | "s1-prime" | "s2", _) => 6,
        ("sp" | "sp-gcd" | "lockstep", _) => 10,
        (_, Family::Prime) => 8,
        _ => 7,
    }
}

/// 128 bits, and about half the curve's length.
fn short_lengths(curve: CurveId) -> &'static [usize] {
    match curve.bits {
        163 => &[80],
        192 => &[96],
        224 | 233 => &[112],
        384 | 409 => &[128, 192],
        521 | 571 => &[128, 256],
        _ => &[128],
    }
}

/// The longest coefficients that are all distinct modulo n.
fn full_length(curve: CurveId) -> usize {
    curve.n.bits() - 1
}

fn randomizer(method: &str, curve: CurveId, length: usize, coefficients: Coefficients) -> String {
    let recode = if curve.family == Family::Koblitz { ":recode=tnaf" } else { "" };
    format!("{method}:l={length}{recode}{}", coefficients.suffix())
}

impl Coefficients {
    fn suffix(self) -> &'static str {
        if self == Self::Chains { ":draw=digits" } else { "" }
    }
}
