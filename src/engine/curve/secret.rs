//! Multiplication by a secret scalar, on curves that have a complete addition law.
//!
//! No branch and no address depends on the scalar (Bernstein et al. 2012, §4): every window is
//! added, even a zero one, and every table entry is read to pick one.

use crate::engine::field::{Field, Mask, Uint};

/// An addition law on (X : Y : Z) = (x·Z : y·Z : Z) that has no exception, and so no branch.
pub trait Complete<F> {
    const NEUTRAL: [F; 3];

    fn add_ct(&self, p: &[F; 3], q: &[F; 3]) -> [F; 3];
}

const WINDOW: usize = 4;

/// The affine coordinates of k·p, for k < 2^`bits`.
pub fn mul_ct<F: Field, C: Complete<F>>(curve: &C, p: [F; 3], k: &Uint, bits: usize) -> [F; 2] {
    let mut multiples = [C::NEUTRAL; 1 << WINDOW];
    for i in 1..multiples.len() {
        multiples[i] = curve.add_ct(&multiples[i - 1], &p);
    }
    let mut sum = C::NEUTRAL;
    for position in (0..bits).step_by(WINDOW).rev() {
        for _ in 0..WINDOW {
            sum = curve.add_ct(&sum, &sum);
        }
        let digit = k.word_at(position) as usize % multiples.len();
        sum = curve.add_ct(&sum, &look_up_ct(&multiples, digit));
    }
    let [x, y, z] = sum;
    let w = z.invert_ct();
    [x * w, y * w]
}

fn look_up_ct<F: Field>(table: &[[F; 3]], index: usize) -> [F; 3] {
    let mut chosen = table[0];
    for (i, entry) in table.iter().enumerate() {
        let mask = Mask::new(i == index);
        chosen = std::array::from_fn(|j| F::select_ct(mask, &entry[j], &chosen[j]));
    }
    chosen
}
