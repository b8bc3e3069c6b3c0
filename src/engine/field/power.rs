//! Powers with a fixed public exponent, in time that does not depend on the base.

use super::pack::{Alone, Job, Packer, pack_of, unpack};
use super::{Field, Ring, Secrecy, Uint};
use crate::engine::arch::ops::{self, Op};

/// The job of raising many bases to one exponent.
pub struct Powers<'a, F> {
    pub bases: &'a [F],
    pub exponent: &'a Uint,
}

impl<F: Field> Job<F> for Powers<'_, F> {
    type Output = Vec<F>;

    fn run<P: Packer<F>>(self, packer: P) -> Vec<F> {
        /// The packs that are raised together. They stay in the nearest cache.
        const TOGETHER: usize = 8;
        // A lone pack waits on its own products, and takes about as long as two single elements.
        let most_alone = if P::WIDTH > 2 { 2 } else { 1 };

        let (mut powers, mut packs) = (self.bases.to_vec(), Vec::new());
        for group in powers.chunks_mut(TOGETHER * P::WIDTH) {
            if group.len() <= most_alone {
                raise(Alone, group, self.exponent, Secrecy::Public);
                continue;
            }
            packs.clear();
            packs.extend(group.chunks(P::WIDTH).map(|own| pack_of(packer, own)));
            raise(packer, &mut packs, self.exponent, Secrecy::Public);
            for (own, pack) in group.chunks_mut(P::WIDTH).zip(&packs) {
                own.copy_from_slice(&unpack(packer, pack)[..own.len()]);
            }
        }
        powers
    }
}

/// x^`exponent`, for a non-zero exponent.
pub fn power<F: Field>(x: F, exponent: &Uint) -> F {
    let mut values = [x];
    raise(Alone, &mut values, exponent, Secrecy::Public);
    values[0]
}

/// 1/x in each place, by Fermat's little theorem.
pub fn invert_pack_ct<F: Field, P: Packer<F>>(packer: P, pack: P::Pack) -> P::Pack {
    let (mut packs, exponent) = ([pack], F::SIZE - Uint::new(2));
    ops::count_as(Op::Invert, 1, || raise(packer, &mut packs, &exponent, Secrecy::Secret));
    packs[0]
}

/// Raises each value to a non-zero `exponent`. The CPU overlaps the chains of squarings.
///
/// The exponents of roots and inverses modulo our primes are a few long runs of ones. The first
/// run is built by doubling its length, and the shorter runs met on the way cover the later ones.
/// Cost: 1S for each bit and about a dozen M.
fn raise<F, P: Packer<F>>(packer: P, values: &mut [P::Pack], exponent: &Uint, secrecy: Secrecy) {
    let run_below = |top: usize| (0..top).rev().take_while(|&i| exponent.bit(i)).count();
    let mut position = exponent.bits();
    let first = run_below(position);

    // For each length k, the values to the power 2^k − 1.
    let count = values.len();
    let (mut lengths, mut runs) =
        (vec![1], Vec::with_capacity(2 * count * (first.ilog2() as usize + 1)));
    runs.extend_from_slice(values);
    for step in (0..first.ilog2()).rev() {
        let length = first >> step;
        shift_and_mul(packer, values, length / 2, &runs[runs.len() - count..]);
        lengths.push(length & !1);
        runs.extend_from_slice(values);
        if length % 2 == 1 {
            shift_and_mul(packer, values, 1, &runs[..count]);
            lengths.push(length);
            runs.extend_from_slice(values);
        }
    }

    position -= first;
    while position > 0 {
        let zeros = (0..position).rev().take_while(|&i| !exponent.bit(i)).count();
        let ones = run_below(position - zeros);
        let run = lengths.iter().rposition(|&length| length <= ones);
        let shift = zeros + run.map_or(0, |i| lengths[i]);
        shift_and_mul(packer, values, shift, run.map_or(&[], |i| &runs[i * count..][..count]));
        position -= shift;
    }
    secrecy.discard(&mut runs);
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
