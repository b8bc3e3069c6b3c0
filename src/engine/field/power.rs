//! Powers with a fixed public exponent, in time that does not depend on the base.

use super::pack::{Alone, Job, Packer};
use super::{Field, Ring, Uint};

/// The job of raising many bases to one exponent.
pub struct Powers<'a, F> {
    pub bases: &'a [F],
    pub exponent: &'a Uint,
}

impl<F: Field> Job<F> for Powers<'_, F> {
    type Output = Vec<F>;

    fn run<P: Packer<F>>(self, packer: P) -> Vec<F> {
        let mut powers = self.bases.to_vec();
        for group in powers.chunks_mut(2 * P::WIDTH) {
            if group.len() <= P::WIDTH.div_ceil(2) {
                group.iter_mut().for_each(|x| [*x] = power_all(Alone, [*x], self.exponent));
                continue;
            }
            // Spare places repeat the last element.
            let last = group.len() - 1;
            let place = |pack: usize, i: usize| last.min(pack * P::WIDTH + i);
            let load = |pack| {
                packer.run(
                    #[inline(always)]
                    || packer.load(|i| &group[place(pack, i)]),
                )
            };
            for (pack, power) in
                power_all(packer, [0, 1].map(load), self.exponent).into_iter().enumerate()
            {
                packer.run(
                    #[inline(always)]
                    || packer.store(power, |i, x| group[place(pack, i)] = x),
                );
            }
        }
        powers
    }
}

/// Raises each base to a non-zero `exponent`. The CPU overlaps the K chains of squarings.
///
/// The exponents of roots and inverses modulo our primes are a few long runs of ones. The first
/// run is built by doubling its length, and the shorter runs met on the way cover the later ones.
/// Cost: 1S for each bit and about a dozen M.
pub fn power_all<F, P: Packer<F>, const K: usize>(
    packer: P,
    bases: [P::Pack; K],
    exponent: &Uint,
) -> [P::Pack; K] {
    let run_below = |top: usize| (0..top).rev().take_while(|&i| exponent.bit(i)).count();
    let mut position = exponent.bits();
    let first = run_below(position);

    // Each entry is (k, base^(2^k − 1)).
    let mut runs = vec![(1, bases)];
    let mut power = bases;
    for step in (0..first.ilog2()).rev() {
        let (length, half) = (first >> step, power);
        shift_and_mul(packer, &mut power, length / 2, &half);
        runs.push((length & !1, power));
        if length % 2 == 1 {
            shift_and_mul(packer, &mut power, 1, &bases);
            runs.push((length, power));
        }
    }

    position -= first;
    while position > 0 {
        let zeros = (0..position).rev().take_while(|&i| !exponent.bit(i)).count();
        let ones = run_below(position - zeros);
        let run = runs.iter().rfind(|(length, _)| *length <= ones);
        let shift = zeros + run.map_or(0, |(length, _)| *length);
        shift_and_mul(packer, &mut power, shift, run.map_or(&[], |(_, factors)| factors));
        position -= shift;
    }
    power
}

/// x ↦ x^(2^`shift`), times its factor if there are any.
#[inline(never)]
fn shift_and_mul<F, P: Packer<F>>(
    packer: P,
    values: &mut [P::Pack],
    shift: usize,
    factors: &[P::Pack],
) {
    packer.run(
        #[inline(always)]
        || {
            for _ in 0..shift {
                for x in values.iter_mut() {
                    *x = x.square();
                }
            }
            for (x, &factor) in values.iter_mut().zip(factors) {
                *x = *x * factor;
            }
        },
    );
}
