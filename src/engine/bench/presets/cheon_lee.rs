//! Tables 5, 6, 8 and 9 of Cheon and Lee (2015). Their modified ECDSA sends all of R.

use super::{BOTH_SIGNERS, NS_PER_MS, Sheet, curve, verify};
use crate::engine::bench::case::{Case, spell_signers};
use crate::engine::bench::table::{COUNT, Quantity};
use crate::engine::forge::Signers::{self, All};
use crate::engine::scheme::HintForm;

const METHODS: [&str; 4] = ["individual", "ISET", "SIT", "SCT"];
const NOTE: &str = "individual is single. The others are n-prime: ISET with numeric half-length \
                    coefficients, SIT with sparse ones and SCT with sparse-tau.";

/// The batch sizes of Table 9.
const SIZES: [u64; 3] = [100, 500, 1000];

/// Milliseconds at each of the sizes, for each of the methods.
type Timings = [Option<[f64; 3]>; 4];

/// Table 9, for one signer and then for many. The paper does not run ISET on many signers.
#[rustfmt::skip]
const MILLISECONDS: [(&str, [Timings; 2]); 3] = [
    ("K-163", [
        [Some([221.6, 1124.7, 2241.7]), Some([73.3, 346.3, 705.1]), Some([57.7, 276.1, 503.9]), Some([56.2, 160.7, 293.3])],
        [Some([260.6, 1343.1, 2561.5]), None, Some([201.3, 1010.9, 1956.3]), Some([193.5, 879.9, 1739.4])],
    ]),
    ("K-233", [
        [Some([441.5, 2199.6, 4492.8]), Some([154.5, 725.4, 1441.4]), Some([124.8, 530.4, 1021.8]), Some([124.8, 330.7, 589.6])],
        [Some([503.9, 2502.3, 5055.9]), None, Some([396.3, 1932.8, 3809.5]), Some([394.6, 1723.8, 3396.1])],
    ]),
    ("K-283", [
        [Some([650.5, 3297.8, 6918.6]), Some([223.1, 1068.6, 2123.2]), Some([173.1, 758.2, 1514.7]), Some([168.5, 491.4, 870.5])],
        [Some([744.1, 3686.2, 7704.9]), None, Some([586.6, 2812.6, 5620.7]), Some([583.5, 2522.5, 4968.6])],
    ]),
];

/// The batch size at which the paper's formulas are evaluated.
const N: u64 = 1000;

/// A method, its signers, and the paper's point additions and doublings.
type Estimate = (&'static str, Signers, u64, u64);

const TABLE_5: &[Estimate] = &[
    ("individual", Signers::ONE, 77 * N, 38 * N),
    ("ISET", Signers::ONE, 26 * N + 84, N + 231),
    ("SIT", Signers::ONE, 18 * N + 84, N + 231),
    ("individual", All, 84 * N, 231 * N),
    ("SIT", All, 64 * N + 38, 2 * N + 231),
];
const TABLE_6: &[Estimate] = &[
    ("individual", Signers::ONE, 65 * N, 0),
    ("SCT", Signers::ONE, 8 * N + 332, 1),
    ("individual", All, 78 * N, 0),
    ("SCT", All, 54 * N + 286, 1),
];
/// Beyond those of Table 6, which it repeats.
const TABLE_8: &[Estimate] = &[
    ("ISET", Signers::ONE, 26 * N + 78, N + 115),
    ("SIT", Signers::ONE, 18 * N + 78, N + 226),
    ("SIT", All, 64 * N + 38, N + 226),
];

pub fn sheets() -> Vec<Sheet> {
    let heads = ["curve", "signers", COUNT];
    let mut times = Sheet::new("Cheon and Lee 2015, Table 9: time of a batch", &heads, NOTE);
    let mut speedups =
        Sheet::new("Cheon and Lee 2015, Table 9, as speed-ups over single", &heads, NOTE);
    for (name, figures) in MILLISECONDS {
        for (signers, figures) in BOTH_SIGNERS.into_iter().zip(figures) {
            for (size, count) in SIZES.into_iter().enumerate() {
                let figures = figures.map(|at_each_size| Some(at_each_size?[size]));
                let line: [&dyn ToString; 3] = [&name, &spell_signers(signers), &count];
                for (method, figure) in METHODS.into_iter().zip(figures) {
                    let case = case(name, method, signers, count);
                    times.put(&line, method, Quantity::BatchTime, case.clone()).paper =
                        figure.map(|ms| ms * NS_PER_MS);
                    if method != "individual" {
                        speedups.put(&line, method, Quantity::Speedup, case).paper = figures[0]
                            .zip(figure)
                            .map(|(individual, batched)| individual / batched);
                    }
                }
            }
        }
    }
    let table_8 = [TABLE_6, TABLE_8].concat();
    let counts = [(5, "B-233", TABLE_5), (6, "K-233", TABLE_6), (8, "K-233", &table_8)];
    [times, speedups].into_iter().chain(counts.map(operation_counts)).collect()
}

fn operation_counts((number, name, estimates): (u8, &str, &[Estimate])) -> Sheet {
    let title = format!("Cheon and Lee 2015, Table {number}: {N} signatures on {name}");
    let mut sheet = Sheet::new(title, &["signers", "operation"], NOTE);
    for &(method, signers, additions, doublings) in estimates {
        for (label, quantity, figure) in [
            ("additions", Quantity::Additions, additions),
            ("doublings", Quantity::Doublings, doublings),
        ] {
            let case = case(name, method, signers, N);
            sheet.put(&[&spell_signers(signers), &label], method, quantity, case).paper =
                Some(figure as f64);
        }
    }
    sheet
}

/// With the parameters in the notes of Table 9.
fn case(name: &str, method: &str, signers: Signers, count: u64) -> Case {
    let curve = curve(name);
    let half_length = format!("numeric:l={}:recode=wnaf:w=4", (curve.n.bits() - 1) / 2);
    let (algorithm, randomizer) = match (method, curve.bits) {
        ("individual", _) => ("single", "none"),
        ("ISET", _) => ("n-prime", &*half_length),
        ("SIT", 163) => ("n-prime", "sparse:w=3:m=157:t=12"),
        ("SIT", 233) => ("n-prime", "sparse:w=4:m=227:t=15"),
        ("SIT", _) => ("n-prime", "sparse:w=4:m=277:t=18"),
        (_, 163) => ("n-prime", "sparse-tau:w=9:m=144:t=6"),
        (_, 233) => ("n-prime", "sparse-tau:w=10:m=211:t=8"),
        (_, _) => ("n-prime", "sparse-tau:w=10:m=261:t=10"),
    };
    let task = verify(algorithm, randomizer, "single");
    Case { count, signers, hint: HintForm::Point, ..Case::new(curve, task) }
}
