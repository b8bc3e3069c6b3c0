//! Tables 2 to 4 of Cheon and Lee (2015): the sets of sparse coefficients, and what they cost.
//!
//! The lengths and weights come from the code that sizes `verify`'s coefficients. The costs are the
//! paper's formulas at those values.

use super::{Sheet, curve};
use crate::engine::batch::{Algorithm, CoefficientNeeds, choose};
use crate::engine::bench::case::{Case, Spelled, Task};
use crate::engine::bench::table::Quantity;
use crate::engine::mul::strings::log2;
use crate::engine::mul::{Coefficients, DigitSet, Strings};

/// The paper aims at about 115 bits, and its smallest sets have this many.
const BITS: usize = 114;
/// The length that the paper takes an exponent to have.
const ORDER_BITS: usize = 231;
/// The size of the batches that are measured.
const N: u64 = 200;

/// w, m, t, and log₂ of the size of the set, as printed.
type Printed = (usize, usize, usize, f64);

const TABLE_2: [Printed; 5] = [
    (1, 230, 27, 116.4),
    (2, 230, 21, 116.0),
    (3, 228, 17, 114.1),
    (4, 227, 15, 116.8),
    (5, 226, 13, 116.0),
];
const TABLE_3: [Printed; 11] = [
    (2, 226, 21, 115.4),
    (3, 225, 18, 118.7),
    (4, 223, 15, 116.4),
    (5, 221, 13, 115.5),
    (6, 219, 12, 118.8),
    (7, 217, 11, 120.5),
    (8, 215, 10, 120.3),
    (9, 213, 9, 118.1),
    (10, 211, 8, 114.1),
    (11, 209, 8, 121.4),
    (12, 207, 7, 114.5),
];

/// One of the paper's two families of sets.
struct Family {
    table: u8,
    randomizer: &'static str,
    printed: &'static [Printed],
    /// Of the width w and the weight t: the additions for each claim, and those for the whole batch.
    additions: fn(usize, usize) -> (usize, i64),
}

const FAMILIES: [Family; 2] = [
    Family {
        table: 2,
        randomizer: "sparse",
        printed: &TABLE_2,
        additions: |w, t| (t + (1 << w.saturating_sub(2)) - 1, -1),
    },
    Family {
        table: 3,
        randomizer: "sparse-tau",
        printed: &TABLE_3,
        additions: |w, t| (t, (1 << (w - 2)) - 2),
    },
];

pub fn sheets() -> Vec<Sheet> {
    let of_family = |family: &Family| [family.computed(), family.counted(), family.timed()];
    FAMILIES.iter().flat_map(of_family).chain([dsa_costs()]).collect()
}

/// The set that ecbv picks at this width, on K-233.
fn set(randomizer: &str, w: usize) -> Strings {
    let suite = curve("K-233").into();
    let needs = CoefficientNeeds {
        suite,
        algorithm: Algorithm::NPrime,
        batch_size: N as usize,
        bits: BITS,
    };
    match choose(&Spelled::known(&format!("{randomizer}:w={w}")).value, needs).coefficients {
        Coefficients::Strings(strings) => strings,
        Coefficients::Integers { .. } => unreachable!("a sparse set is one of strings"),
    }
}

/// The products for each claim in a finite field, where the digits are unsigned.
fn products(w: usize, t: usize) -> usize {
    t + DigitSet::unsigned(w).row_len - 1
}

impl Family {
    fn sheet(&self, subject: &str, heads: &[&str], note: &str) -> Sheet {
        Sheet::new(format!("Cheon and Lee 2015, Table {}: {subject}", self.table), heads, note)
    }

    fn computed(&self) -> Sheet {
        let is_for_fields = self.randomizer == "sparse";
        let names = ["m", "t", "bits", "additions"].into_iter();
        let names = names.chain(is_for_fields.then_some("products"));
        let pairs: Vec<_> =
            names.flat_map(|name| [name.into(), format!("{name} (paper)")]).collect();
        let heads: Vec<_> = ["w"].into_iter().chain(pairs.iter().map(String::as_str)).collect();
        let note = "m is the length and t the weight, for the order of K-233. The cost is that of N \
                    claims, less one exponentiation: additions on a curve, or products in a field.";
        let mut sheet = self.sheet(&format!("the sets of {}", self.randomizer), &heads, note);
        for &(w, m, t, bits) in self.printed {
            let ours = set(self.randomizer, w);
            let columns = |m: usize, t: usize, bits: f64| {
                let (each, once) = (self.additions)(w, t);
                let mut columns = vec![m.to_string(), t.to_string(), format!("{bits:.1}")];
                columns.push(format!("{each}N{once:+}"));
                columns.extend(is_for_fields.then(|| format!("{}N-1", products(w, t))));
                columns
            };
            let (ours, mut theirs) =
                (columns(ours.length, ours.weight, log2(&ours.count())), columns(m, t, bits));
            if w == 1 {
                // The paper has this width for fields only.
                theirs[3] = "-".into();
            }
            let mut line: Vec<&dyn ToString> = vec![&w];
            line.extend(ours.iter().zip(&theirs).flat_map(|(a, b)| [a as &dyn ToString, b]));
            sheet.write(&line);
        }
        sheet
    }

    fn counted(&self) -> Sheet {
        let note = "Ours include the one exponentiation, and the paper's formula does not.";
        let mut sheet = self.sheet(&format!("{N} exponentiations on K-233"), &["w"], note);
        for printed @ &(w, _, t, _) in self.printed {
            let (each, once) = (self.additions)(w, t);
            sheet.put(&[&w], "additions", Quantity::Additions, self.case(printed)).paper =
                (w > 1).then_some((each as i64 * N as i64 + once) as f64);
        }
        sheet
    }

    fn timed(&self) -> Sheet {
        let subject = format!("{N} exponentiations on K-233, over one by one");
        let mut sheet = self.sheet(&subject, &["w"], "");
        sheet.table.ranks_columns = true;
        for printed in self.printed {
            sheet.put(&[&printed.0], "speed-up", Quantity::Speedup, self.case(printed));
        }
        sheet
    }

    fn case(&self, (w, m, t, _): &Printed) -> Case {
        let randomizer = Spelled::known(&format!("{}:w={w}:m={m}:t={t}", self.randomizer));
        Case { count: N, ..Case::new(curve("K-233"), Task::exponentiations(randomizer)) }
    }
}

/// Table 4, by the paper's model in §4.
fn dsa_costs() -> Sheet {
    let sliding = |bits: usize, w: usize| bits.div_ceil(w + 1) + DigitSet::unsigned(w).row_len - 1;
    // Lim and Lee's comb of width 6 for a fixed base, and windows of 5 for any other.
    let (comb, window) = (ORDER_BITS.div_ceil(6) - 1, sliding(ORDER_BITS, 5));
    let sparse = |w| products(w, set("sparse", w).weight);

    let heads =
        ["signers", "method", "products", "products (paper)", "squarings", "squarings (paper)"];
    let note = "For each signature of a large batch, by the paper's model: a comb for a fixed base, \
                and sliding windows for the others. w=1 is the paper's [11].";
    let title = "Cheon and Lee 2015, Table 4: the cost of modified DSA";
    let mut sheet = Sheet::new(title, &heads, note);
    for (signers, method, [products, squarings], printed) in [
        ("1", "individual", [2 * comb + 1, comb], [77, 38]),
        ("1", "ISET", [sliding(ORDER_BITS / 2, 4), 1], [30, 1]),
        ("1", "w=1", [sparse(1), 0], [27, 0]),
        ("1", "SIT", [sparse(3), 1], [20, 1]),
        ("all", "individual", [comb + window, ORDER_BITS], [92, 231]),
        ("all", "SIT", [sparse(3) + window, 2], [74, 2]),
    ] {
        sheet.write(&[&signers, &method, &products, &printed[0], &squarings, &printed[1]]);
    }
    sheet
}
