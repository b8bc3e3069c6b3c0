//! The other schemes, and the gains that Cheon and Lee (2015, §6) only estimate.

use super::{BOTH_SIGNERS, Sheet, verify};
use crate::engine::bench::case::{Case, Method, Task, spell_signers};
use crate::engine::bench::table::Quantity;
use crate::engine::choice::Choice;
use crate::engine::forge::Signers;
use crate::engine::other_schemes::OtherScheme;

/// A label, an algorithm and a randomizer.
pub const METHODS: [[&str; 3]; 3] = [
    ["single", "single", "none"],
    ["small", "n-prime", "numeric"],
    ["sparse", "n-prime", "sparse"],
];

/// The batch size of the paper's estimates.
const N: u64 = 200;

/// A label, small exponents, and as many sparse ones. The first line has the paper's parameters.
const RIVALS: [[&str; 3]; 3] = [
    ["80, w-NAF", "numeric:l=80:recode=wnaf:w=4", "sparse:w=3:m=159:t=12"],
    ["128, w-NAF", "numeric:recode=wnaf", "sparse"],
    ["128, Pippenger", "numeric", "sparse"],
];

/// With the share of the time that the paper expects sparse exponents to save.
const ESTIMATES: [(OtherScheme, Signers, f64); 2] =
    [(OtherScheme::Bls, Signers::ONE, 0.13), (OtherScheme::Ibs, Signers::All, 0.10)];

pub fn sheets() -> Vec<Sheet> {
    survey().into_iter().chain([over_standard_dsa()]).chain(gains()).collect()
}

fn survey() -> [Sheet; 2] {
    let note = "small and sparse are n-prime with those exponents, at 128 bits.";
    let sheet =
        |title| Sheet::new(format!("{title}, in batches of {N}"), &["scheme", "signers"], note);
    let [mut times, mut speedups] = ["Time of a signature", "Speed-up over single"].map(sheet);
    for scheme in OtherScheme::all() {
        for signers in BOTH_SIGNERS {
            let line: [&dyn ToString; 2] = [&scheme, &spell_signers(signers)];
            let methods = if scheme.has_batch_test() { &METHODS[..] } else { &METHODS[..1] };
            for &method @ [label, algorithm, _] in methods {
                let case = batch(scheme, signers, method);
                times.put(&line, label, Quantity::Time, case.clone());
                if algorithm != "single" {
                    speedups.put(&line, label, Quantity::Speedup, case);
                }
            }
        }
    }
    [times, speedups]
}

fn over_standard_dsa() -> Sheet {
    let title = format!("Speed-up over standard DSA, in batches of {N}");
    let note = "These are ratios of two rows' times, and so less steady than the other speed-ups.";
    let mut sheet = Sheet::new(title, &["scheme", "signers"], note);
    for scheme in [OtherScheme::DsaStar, OtherScheme::HarnDsa] {
        for signers in BOTH_SIGNERS {
            let line: [&dyn ToString; 2] = [&scheme, &spell_signers(signers)];
            for method @ [label, ..] in METHODS {
                sheet.put(&line, label, Quantity::Time, batch(scheme, signers, method)).versus =
                    Some(batch(OtherScheme::Dsa, signers, METHODS[0]).name());
            }
        }
    }
    sheet
}

fn batch(scheme: OtherScheme, signers: Signers, [_, algorithm, randomizer]: [&str; 3]) -> Case {
    Case { count: N, signers, ..Case::new(scheme, verify(algorithm, randomizer, "single")) }
}

fn gains() -> [Sheet; 2] {
    let note = "bls has one signer, and ibs one authority and distinct identities.";
    let title = |what| format!("Cheon and Lee 2015, §6: {what}, in batches of {N}");
    let mut gains = Sheet::new(title("sparse over small exponents"), &["bits, small by"], note);
    let mut counts = Sheet::new(title("point additions"), &["scheme", "bits, small by"], note);
    for (scheme, signers, saving) in ESTIMATES {
        let case = |randomizer, small| {
            let [method, baseline] = [randomizer, small].map(|z| Method::known("n-prime", z));
            Case { count: N, signers, ..Case::new(scheme, Task::Verify { method, baseline }) }
        };
        for (i, [label, small, sparse]) in RIVALS.into_iter().enumerate() {
            gains.put(&[&label], scheme.name(), Quantity::Speedup, case(sparse, small)).paper =
                (i == 0).then_some(1.0 / (1.0 - saving));
            for (column, randomizer) in [("small", small), ("sparse", sparse)] {
                counts.put(
                    &[&scheme, &label],
                    column,
                    Quantity::Additions,
                    case(randomizer, small),
                );
            }
        }
    }
    [gains, counts]
}
