//! Powers with a fixed public exponent, in time that does not depend on the base.

use super::pack::{Alone, Job, Packer, pack_of, unpack};
use super::{Field, Ring, Secrecy, Uint};
use crate::engine::arch::ops::{self, Op};

/// Each public base to the chain's exponent.
pub fn powers<F: Field>(bases: &[F], chain: &Chain) -> Vec<F> {
    F::with_packer(Powers { bases, chain })
}

struct Powers<'a, F> {
    bases: &'a [F],
    chain: &'a Chain,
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
                raise(Alone, group, self.chain, Secrecy::Public);
                continue;
            }
            packs.clear();
            for lane_values in group.chunks(P::WIDTH) {
                packs.push(pack_of(packer, lane_values));
            }
            raise(packer, &mut packs, self.chain, Secrecy::Public);
            for (i, lane_values) in group.chunks_mut(P::WIDTH).enumerate() {
                lane_values.copy_from_slice(&unpack(packer, &packs[i])[..lane_values.len()]);
            }
        }
        powers
    }
}

/// x^`exponent`, for a non-zero exponent. x may be secret.
pub fn power<F: Field>(x: F, exponent: &Uint) -> F {
    let mut values = [x];
    raise(Alone, &mut values, &Chain::new(exponent), Secrecy::Secret);
    values[0]
}

/// 1/x in each place, by Fermat's little theorem.
pub fn invert_pack_ct<F: Field, P: Packer<F>>(packer: P, pack: P::Pack) -> P::Pack {
    let unsigned = packer.run(
        #[inline(always)]
        || pack.tidy(),
    );
    let (mut packs, chain) = ([unsigned], Chain::new(&(F::SIZE - Uint::new(2))));
    ops::count_as(Op::Invert, 1, || raise(packer, &mut packs, &chain, Secrecy::Secret));
    packs[0]
}

/// Raises each [unsigned](Ring::square_unsigned) value to the chain's exponent. The CPU overlaps
/// the values' squarings.
#[inline(never)]
fn raise<F, P: Packer<F>>(packer: P, values: &mut [P::Pack], chain: &Chain, secrecy: Secrecy) {
    let (&Chain { ref links, kept }, count) = (chain, values.len());
    let mut runs = Vec::with_capacity(count * (kept + 1));
    for (i, &Link { shift, run }) in links.iter().enumerate() {
        if i <= kept {
            for value in &*values {
                runs.push(*value);
            }
        }
        let factors = match run {
            Some(run) => run * count..(run + 1) * count,
            None => 0..0,
        };
        shift_and_mul(packer, values, shift, &runs[factors]);
    }
    secrecy.discard(&mut runs);
}

/// An addition chain for a non-zero exponent.
///
/// The exponents of roots and inverses modulo our primes are a few long runs of ones. The first
/// run is built by doubling its length, and the shorter runs met on the way cover the later ones.
/// Cost: 1S for each bit and about a dozen M.
pub struct Chain {
    links: Vec<Link>,
    /// The first so many links each end in a power x^(2^k − 1). They are runs 1, 2, …, and x is run 0.
    kept: usize,
}

/// Squares `shift` times, and then multiplies by a run.
struct Link {
    shift: usize,
    run: Option<usize>,
}

impl Chain {
    pub fn new(exponent: &Uint) -> Self {
        let run_below = |top: usize| (0..top).rev().take_while(|&i| exponent.bit(i)).count();
        let mut position = exponent.bits();
        let first = run_below(position);

        // The k of each run.
        let (mut lengths, mut links) = (vec![1], Vec::new());
        for step in (0..first.ilog2()).rev() {
            let length = first >> step;
            links.push(Link { shift: length / 2, run: Some(lengths.len() - 1) });
            lengths.push(length & !1);
            if length % 2 == 1 {
                links.push(Link { shift: 1, run: Some(0) });
                lengths.push(length);
            }
        }
        let kept = links.len();

        position -= first;
        while position > 0 {
            let zeros = (0..position).rev().take_while(|&i| !exponent.bit(i)).count();
            let ones = run_below(position - zeros);
            let run = lengths.iter().rposition(|&length| length <= ones);
            let shift = zeros + run.map_or(0, |i| lengths[i]);
            links.push(Link { shift, run });
            position -= shift;
        }
        Self { links, kept }
    }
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
                    *x = x.square_unsigned();
                }
            }
            for i in 0..factors.len() {
                values[i] = values[i].times(&factors[i]);
            }
        },
    );
}
