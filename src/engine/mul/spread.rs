//! A sum of multiples, spread out as Σ 2^position·point, so that it can ride on the doublings of
//! another multiplication.

use super::radix::Radix;
use super::recode::{Base, Digit, DigitSet};
use super::{Multiples, Term};
use crate::engine::curve::Curve;
use crate::engine::field::Uint;

/// The non-adjacent form of k: its digits ±1, lowest first.
pub fn naf(k: &Uint) -> Vec<Digit> {
    Radix(None).expand_in(DigitSet::signed(Base::Two, 2), k)
}

impl<C: Curve> Multiples<C> {
    /// The positions and points of u·G + Σ scalar·point, in no particular order.
    pub fn spread(&self, u: &Uint, terms: &[Term<C::Affine>]) -> Vec<(usize, C::Affine)> {
        if u.is_zero() && terms.is_empty() {
            return Vec::new();
        }
        let (table, mut addends) = (self.tabulate(terms), Vec::new());
        let products = (0..).zip(terms).map(|(i, term)| (&term.scalar, table.row(i)));
        for (k, row) in products.chain([(u, self.generator_row())]) {
            let digits = DigitSet { base: Base::Two, signed: true, row_len: row.len() };
            for Digit { position, value } in self.radix.expand_in(digits, k) {
                let point = &row[usize::from(value.unsigned_abs() / 2)];
                addends.push((position.into(), self.domain.curve.signed(point, value < 0)));
            }
        }
        addends
    }
}
