//! Multiples of G by many secret scalars, from a table (Bernstein et al. 2012, §4).
//!
//! Of k and n − k, one is odd. That one is Σ dᵢ·2^(w·i) with odd digits |dᵢ| < 2^w, so k·G is a sum
//! of one entry, or its negative, from each row of the table. Every entry of a row is read to pick
//! one, and the sums advance together in lanes. Cost: one addition for each w bits.
//!
//! The affine law fails where the sum so far, S·G, meets an addend D·G with S ± D ≡ 0 mod n. The
//! rows are added from the top, so S ± D lies between 0 and 2n, and is even until the last row.
//! There it is n only if the odd scalar is within 2^(w + 1) of n. The table refuses those.
//! Needs n > 2^(w + 1).

use zeroize::Zeroizing;

use super::straus::OddMultiples;
use crate::engine::arch::valgrind::declassify;
use crate::engine::arch::{limbs, with_vectors};
use crate::engine::collect::CollectVec;
use crate::engine::curve::{Addend, Curve, Domain};
use crate::engine::field::{Mask, Order, Secrecy, Uint};

/// w. One bit more saves a sixth of the additions, and doubles the entries to read for each.
const WIDTH: usize = 5;
const ROW_LEN: usize = 1 << (WIDTH - 1);

pub struct SecretTable<C: Curve> {
    curve: C,
    order: Order,
    /// Row i has the odd multiples of 2^(w·i)·G.
    rows: OddMultiples<C::Affine>,
}

fn row_count(order: &Order) -> usize {
    order.bits().div_ceil(WIDTH)
}

impl<C: Curve> SecretTable<C> {
    pub fn new(Domain { curve, generator, order, .. }: &Domain<C>) -> Self {
        let mut bases = vec![curve.project(generator)];
        for i in 1..row_count(order) {
            bases.push(curve.double(&bases[i - 1], WIDTH));
        }
        let bases = curve.normalize(&bases);
        let rows = OddMultiples::in_lanes(curve, &bases.iter().collect_vec(), ROW_LEN);
        Self { curve: *curve, order: order.clone(), rows }
    }

    /// k·G for each secret k below n. The products are public.
    ///
    /// `None` if it refuses a scalar, as it never does a random one. That is all it reveals.
    #[inline(never)]
    pub fn products(&self, scalars: &[Uint]) -> Option<Vec<C::Affine>> {
        let digits = Digits::of(&self.order, scalars)?;
        let mut lanes = self.curve.lanes_ct(scalars.len());
        let mut chosen = vec![self.curve.identity(); scalars.len()];
        for row in (0..row_count(&self.order)).rev() {
            with_vectors(
                #[inline(always)]
                || {
                    for (point, &digit) in chosen.iter_mut().zip(digits.in_row(row)) {
                        *point = self.look_up_ct(self.rows.row(row), digit);
                    }
                },
            );
            lanes.add(&Addend::each(chosen.iter()));
        }
        Secrecy::Secret.discard(&mut chosen);
        Some(lanes.sums())
    }

    #[inline(always)]
    fn look_up_ct(&self, row: &[C::Affine], digit: u8) -> C::Affine {
        let masks = Mask::one_hot::<ROW_LEN>(digit % ROW_LEN as u8);
        let (mut entry, is_negative) = (row[0], usize::from(digit) >= ROW_LEN);
        for i in 1..ROW_LEN {
            entry = C::select_ct(masks[i], &row[i], &entry);
        }
        C::select_ct(Mask::new(is_negative), &self.curve.signed(&entry, true), &entry)
    }
}

/// The digits of some scalars, row after row. Each is its entry's index, plus [`ROW_LEN`] to negate it.
struct Digits {
    all: Zeroizing<Vec<u8>>,
    scalars: usize,
}

impl Digits {
    fn of(order: &Order, scalars: &[Uint]) -> Option<Self> {
        let (rows, limit) = (row_count(order), *order.n() - Uint::new(2 << WIDTH));
        let mut all = Zeroizing::new(vec![0; rows * scalars.len()]);
        let mut are_ordinary = true;
        for (lane, k) in scalars.iter().enumerate() {
            let is_even = !k.bit(0);
            let odd = order.signed_ct(k, is_even);
            are_ordinary &= limbs::sub(&odd.0, &limit.0).1;
            for row in 0..rows {
                // The digit is 2·bits + 1 − 2^w, and the top one is positive.
                let bits = odd.word_at(WIDTH * row + 1) as u8;
                let is_negative = (row + 1 < rows) & (bits & ROW_LEN as u8 == 0);
                let index = (bits ^ u8::from(is_negative).wrapping_neg()) % ROW_LEN as u8;
                all[row * scalars.len() + lane] =
                    index | u8::from(is_negative ^ is_even) << (WIDTH - 1);
            }
        }
        declassify(are_ordinary).then_some(Self { all, scalars: scalars.len() })
    }

    fn in_row(&self, row: usize) -> &[u8] {
        &self.all[row * self.scalars..][..self.scalars]
    }
}
