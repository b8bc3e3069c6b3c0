//! Tables 3.1 and 3.2 of Karati (2014): the linear system that S1 builds on a prime curve.

use crate::engine::algebra::linearization::unknown_monomials;
use crate::engine::bench::presets::Sheet;

/// A batch size, the thesis's number of unknowns, and its steps to as many equations. A step
/// multiplies the last equation by the symbols with these numbers, or squares it.
const PRINTED: [(usize, usize, &str); 5] = [
    (2, 1, ""),
    (3, 3, "12 13"),
    (4, 7, "12 13 14 23 34 14"),
    (5, 15, "12 13 14 15 23 24 45 12 13 14 15 12 24 23"),
    (
        6,
        31,
        "12 13 14 15 16 23 24 25 12 34 35 15 16 1236 15 14 13 1236 12 13 14 15 25 23 S 26 46 36 56 15",
    ),
];

/// As in `y1y3`, by degree and then by the symbols' numbers.
fn monomials(t: usize) -> Vec<String> {
    let spell = |index: usize| -> String {
        (0..t).filter(|i| (index >> i) & 1 == 1).map(|i| format!("y{}", i + 1)).collect()
    };
    let mut monomials: Vec<_> = unknown_monomials(t, true).into_iter().map(spell).collect();
    monomials.sort_by_key(|monomial| (monomial.len(), monomial.clone()));
    monomials
}

/// Part `line` of a list that is cut into lines of `width` words.
fn part(words: &[String], width: usize, line: usize) -> String {
    words.chunks(width).nth(line).unwrap_or_default().join(" ")
}

pub fn unknowns() -> Sheet {
    const WIDTH: usize = 8;

    let mut sheet =
        Sheet::new("the unknowns of S1", &["t", "count", "count (paper)", "monomials"], "");
    for (t, printed, _) in PRINTED {
        let monomials = monomials(t);
        sheet.write(&[&t, &monomials.len(), &printed, &part(&monomials, WIDTH, 0)]);
        for line in 1..monomials.len().div_ceil(WIDTH) {
            sheet.write(&[&"", &"", &"", &part(&monomials, WIDTH, line)]);
        }
    }
    sheet
}

pub fn sequences() -> Sheet {
    const WIDTH: usize = 5;

    let note = "Each step of the thesis multiplies the equation before it, or squares it (S). ecbv \
                multiplies the first equation by each unknown, which works for any t.";
    let mut sheet =
        Sheet::new("the equations of S1", &["t", "multipliers", "multipliers (paper)"], note);
    let spell = |step: &str| match step {
        "S" => step.into(),
        _ => step.chars().flat_map(|number| ['y', number]).collect(),
    };
    for (t, _, steps) in PRINTED {
        let (ours, theirs): (_, Vec<String>) =
            (monomials(t), steps.split_whitespace().map(spell).collect());
        for line in 0..ours.len().div_ceil(WIDTH) {
            let label = if line == 0 { t.to_string() } else { String::new() };
            sheet.write(&[&label, &part(&ours, WIDTH, line), &part(&theirs, WIDTH, line)]);
        }
    }
    sheet
}
