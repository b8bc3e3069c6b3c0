//! Powers with a fixed public exponent, in time that does not depend on the base.

use super::{Field, Uint};

/// Raises each base to a non-zero `exponent`. The CPU overlaps the K chains of squarings.
///
/// The exponents of roots and inverses modulo our primes are a few long runs of ones. The first
/// run is built by doubling its length, and the shorter runs met on the way cover the later ones.
/// Cost: 1S for each bit and about a dozen M.
pub fn power_all<F: Field, const K: usize>(bases: [F; K], exponent: &Uint) -> [F; K] {
    let run_below = |top: usize| (0..top).rev().take_while(|&i| exponent.bit(i)).count();
    let mut position = exponent.bits();
    let first = run_below(position);

    // Each entry is (k, base^(2^k − 1)).
    let mut runs = vec![(1, bases)];
    let mut power = bases;
    for step in (0..first.ilog2()).rev() {
        let (length, half) = (first >> step, power);
        shift_and_mul(&mut power, length / 2, Some(&half));
        runs.push((length & !1, power));
        if length % 2 == 1 {
            shift_and_mul(&mut power, 1, Some(&bases));
            runs.push((length, power));
        }
    }

    position -= first;
    while position > 0 {
        let zeros = (0..position).rev().take_while(|&i| !exponent.bit(i)).count();
        let ones = run_below(position - zeros);
        let run = runs.iter().rfind(|(length, _)| *length <= ones);
        let shift = zeros + run.map_or(0, |(length, _)| *length);
        shift_and_mul(&mut power, shift, run.map(|(_, factors)| factors));
        position -= shift;
    }
    power
}

/// x ↦ x^(2^`shift`)·factor.
#[inline(never)]
fn shift_and_mul<F: Field>(values: &mut [F], shift: usize, factors: Option<&impl AsRef<[F]>>) {
    for _ in 0..shift {
        for x in values.iter_mut() {
            *x = x.square();
        }
    }
    for (x, &factor) in values.iter_mut().zip(factors.map_or(&[][..], AsRef::as_ref)) {
        *x = *x * factor;
    }
}
