//! Headline figures, as Karati (2014) prints them: speed-ups, and times in milliseconds.

use crate::engine::bench::presets::{NS_PER_MS, Sheet};
use crate::engine::bench::table::Quantity;

/// A table's number, the labels of a line, and the figures in some of its columns.
type Line = (&'static str, &'static str, &'static [(&'static str, f64)]);

#[rustfmt::skip]
const FIGURES: &[Line] = &[
    ("3.3", "multiplication", &[("P-256", 3.08), ("P-521", 9.09)]),
    ("3.3", "double multiplication", &[("P-256", 5.27), ("P-521", 16.16)]),
    ("3.3", "root", &[("P-256", 0.16), ("P-521", 0.52)]),
    ("3.4", "P-256 10", &[("lockstep", 32.63)]),
    ("3.5", "P-256 6", &[("n", 4.31), ("s1", 19.51), ("s2", 4.97), ("s2-prime", 0.70)]),
    ("3.6", "P-256 1 7", &[("n-prime", 5.70), ("s2-prime", 5.45)]),
    ("3.6", "P-384 all 7", &[("n-prime", 1.52), ("s2-prime", 1.54)]),
    ("3.6", "P-521 1 7", &[("n-prime", 5.68), ("s2-prime", 6.16)]),
    ("3.7", "P-256 1 6", &[("n-prime", 3.47), ("s2-prime", 3.66)]),
    ("3.8", "multiplication", &[("K-233", 139.41)]),
    ("3.8", "double multiplication", &[("K-233", 579.39)]),
    ("3.8", "root", &[("K-233", 5.44)]),
    ("3.9", "K-233 2", &[("lockstep", 1343.18)]),
    ("3.10", "K-233 6", &[("n", 1071.94), ("s2-prime", 240.64)]),
    ("3.11", "K-233 1 5", &[("n-prime", 4.36), ("s2-prime", 3.61)]),
    ("3.11", "K-233 all 4", &[("n-prime", 1.53), ("s2-prime", 1.53)]),
    ("3.12", "K-233 1 4", &[("n-prime", 6.25), ("s2-prime", 6.27)]),
    ("4.1", "P-256 8", &[("s3", 2.34), ("s3-gcd", 1.76), ("sp", 1.76), ("sp-gcd", 1.58)]),
    ("4.2", "P-256 1 8", &[("n-prime", 6.35), ("sp-gcd", 6.15)]),
    ("4.3", "P-384 1 9", &[("sp-gcd", 6.71)]),
    ("4.3", "P-521 1 9", &[("sp-gcd", 6.96)]),
    ("4.4", "P-256 all 7", &[("n-prime", 1.43), ("sp-gcd", 1.45)]),
    ("4.6", "P-256 1 7", &[("n-prime", 3.80), ("sp-gcd", 4.07)]),
    ("4.8", "K-233 6", &[("s3", 248.40), ("sp-gcd", 65.80)]),
    ("4.9", "K-233 1 6", &[("n-prime", 5.09), ("sp-gcd", 4.85)]),
    ("4.11", "K-233 all 5", &[("n-prime", 1.59), ("sp-gcd", 1.62)]),
    ("4.13", "K-233 1 5", &[("n-prime", 7.02), ("sp-gcd", 7.48)]),
    ("5.2", "numeric:recode=wnaf:w=4", &[("P-256 l=128", 1.56)]),
    ("5.2", "double multiplication", &[("P-192 l=96", 1.75), ("P-224 l=112", 2.14), ("P-256 l=128", 2.63)]),
    ("5.3", "double multiplication", &[("P-384 l=128", 3.23), ("P-521 l=128", 4.04)]),
    ("5.6", "ladder", &[("P-256 l=128", 2.16)]),
    ("5.10", "root", &[("P-224", 5.43), ("P-256", 0.16)]),
    ("5.11", "P-192 single 96 7", &[("n-prime", 2.19), ("sp-gcd", 1.83)]),
    ("5.11", "P-224 single 112 7", &[("n-prime", 0.59), ("sp-gcd", 1.93)]),
    ("5.11", "P-256 single none 8", &[("n-prime", 6.36), ("sp-gcd", 6.15)]),
    ("5.11", "P-256 single 128 8", &[("n-prime", 2.46), ("sp-gcd", 1.98)]),
    ("5.12", "P-384 single 128 9", &[("sp-gcd", 2.80)]),
    ("5.12", "P-521 single 128 9", &[("sp-gcd", 3.37)]),
    ("5.15", "P-256 lockstep 128 7", &[("n-prime", 1.55), ("sp-gcd", 1.32)]),
    ("5.19", "root", &[("K-233", 4.80)]),
    ("5.20", "numeric:recode=tnaf:w=5", &[("K-233 l=112", 136.29)]),
    ("5.20", "double multiplication", &[("K-163 l=80", 124.77), ("K-233 l=112", 280.62)]),
    ("5.22", "seminumeric:recode=tnaf:w=5", &[("K-233 l=112", 181.76)]),
    ("5.22", "ladder", &[("K-233 l=112", 197.62)]),
    ("5.24", "K-233 single 112 6", &[("n-prime", 1.46), ("sp-gcd", 1.17)]),
    ("5.28", "K-233 lockstep 112 5", &[("n-prime", 2.24), ("sp-gcd", 1.86)]),
    ("6.1", "Ed25519 7", &[("n", 8.64), ("s2-prime", 2.03), ("sp-gcd", 1.82)]),
    ("6.2", "root", &[("Ed25519", 0.28)]),
    ("6.3", "ladder", &[("Ed25519 l=128", 1.96)]),
    ("6.3", "double multiplication", &[("Ed25519 l=128", 2.03)]),
    ("6.4", "Ed25519 7", &[("lockstep", 22.30)]),
    ("6.5", "numeric:recode=wnaf:w=4", &[("Ed25519 l=128", 1.28)]),
    ("6.5", "seminumeric:recode=wnaf:w=4", &[("Ed25519 l=128", 1.40)]),
    ("6.7", "Ed25519 single none 6", &[("n-prime", 4.45), ("s2-prime", 5.16)]),
    ("6.7", "Ed25519 single 128 7", &[("n-prime", 2.47), ("s2-prime", 1.89)]),
    ("6.7", "Ed25519 single-y 128 7", &[("n-prime", 2.31), ("s2-prime", 1.76)]),
    ("6.9", "Ed25519 lockstep 128 5", &[("n-prime", 1.94), ("s2-prime", 1.60)]),
];

pub fn quote(number: &str, sheet: &mut Sheet) {
    for &(_, line, figures) in FIGURES.iter().filter(|(table, ..)| *table == number) {
        for &(column, figure) in figures {
            let mut cells = sheet.entries.iter_mut().map(|(_, cell)| cell);
            let cell = cells.find(|cell| cell.column == column && cell.line.join(" ") == line);
            let cell = cell.expect("every figure has its cell");
            let unit = if cell.quantity == Quantity::Speedup { 1.0 } else { NS_PER_MS };
            cell.paper = Some(figure * unit);
        }
    }
}
