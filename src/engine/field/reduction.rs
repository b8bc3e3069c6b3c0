//! Reductions of a double-width product modulo p, each using the shape of its prime.

use crate::engine::arch::limbs::{Mask, adc, add, add_mod, sub};
use crate::engine::arch::product::{Multiplier, Portable, Wide};
use crate::engine::arch::unroll;

/// Maps t < p² to t/R mod p, fully reduced and in constant time.
pub trait Reduction<const N: usize>: 'static {
    /// R = 2^`SHIFT`. An element x is stored as x·R.
    const SHIFT: usize = 64 * N;

    /// Whether it is short enough to be worth a copy at every product.
    const IS_SHORT: bool = N <= 4;

    /// `inverse` is −1/p mod 2^64.
    fn reduce(cpu: impl Multiplier, t: Wide<N>, p: &[u64; N], inverse: u64) -> [u64; N];
}

/// −1/p mod 2^64, from p's lowest limb. Each Newton step doubles the number of correct bits.
pub const fn negated_inverse(p: u64) -> u64 {
    let mut inverse = 1_u64;
    while inverse.wrapping_mul(p) != 1 {
        inverse = inverse.wrapping_mul(2_u64.wrapping_sub(inverse.wrapping_mul(p)));
    }
    inverse.wrapping_neg()
}

/// Montgomery's reduction, given its step: t ↦ (t + m·p)/2^64 for the m that makes that exact.
///
/// N steps take the low half to at most p. The high half is below p, so one modular sum finishes.
#[inline(always)]
fn montgomery<const N: usize>(
    [mut low, high]: Wide<N>,
    p: &[u64; N],
    step: impl Fn([u64; N]) -> [u64; N],
) -> [u64; N] {
    unroll!(_I in 0..N => {
        low = step(low);
    });
    add_mod(&low, &high, p)
}

/// Drops the lowest limb and puts `top` above the others.
#[inline(always)]
fn shift_in<const N: usize>(mut t: [u64; N], top: u64) -> [u64; N] {
    unroll!(I in 0..N - 1 => {
        t[I] = t[I + 1];
    });
    t[N - 1] = top;
    t
}

/// Any odd p, and any t < p·R. Cost: N² + N word products.
pub struct Generic;

impl<const N: usize> Reduction<N> for Generic {
    const IS_SHORT: bool = false;

    #[inline(always)]
    fn reduce(cpu: impl Multiplier, t: Wide<N>, p: &[u64; N], inverse: u64) -> [u64; N] {
        montgomery(
            t,
            p,
            #[inline(always)]
            |mut t| {
                let m = t[0].wrapping_mul(inverse);
                let top = cpu.row::<N, 0>(&mut t, p, m);
                shift_in(t, top)
            },
        )
    }
}

/// p = R − c for a short c, as on P-192 and P-384: m·p = m·R − m·c, and c's zero limbs cost nothing.
pub struct NearPower;

impl<const N: usize> Reduction<N> for NearPower {
    #[inline(always)]
    fn reduce(_: impl Multiplier, t: Wide<N>, p: &[u64; N], inverse: u64) -> [u64; N] {
        montgomery(
            t,
            p,
            #[inline(always)]
            |t| {
                let mut c = [0; N];
                for i in 0..N {
                    c[i] = !p[i] + u64::from(i == 0);
                }
                let m = t[0].wrapping_mul(inverse);
                let mut mc = [0; N];
                let overflow = Portable.first_row::<N, 0>(&mut mc, &c, m);
                let (t, borrow) = sub(&t, &mc);
                shift_in(t, m.wrapping_sub(overflow).wrapping_sub(borrow.into()))
            },
        )
    }
}

/// p = 2^224 − 2^96 + 1, so m = −t₀ and m·p is made of shifts. R is 2^224, which the vector
/// code's R must not fall short of, so t is first multiplied by 2^32.
pub struct P224;

impl Reduction<4> for P224 {
    const SHIFT: usize = 224;

    #[inline(always)]
    fn reduce(_: impl Multiplier, [low, high]: Wide<4>, p: &[u64; 4], _: u64) -> [u64; 4] {
        let shifted = |w: [u64; 4], below: u64| {
            let join = |word: u64, below: u64| word << 32 | below >> 32;
            [join(w[0], below), join(w[1], w[0]), join(w[2], w[1]), join(w[3], w[2])]
        };
        let t = [shifted(low, 0), shifted(high, low[3])];
        montgomery(
            t,
            p,
            #[inline(always)]
            |t| {
                let m = t[0].wrapping_neg();
                let (_, carry) = adc(t[0], m, false);
                let (low, high) = (m << 32, m >> 32);
                let (t, _) = add(&[t[1], t[2], t[3], 0], &[carry.into(), 0, low, high]);
                sub(&t, &[low, high, 0, 0]).0
            },
        )
    }
}

/// p = p₃·2^192 + 2^96 − 1, so m = t₀ and a step costs one word product.
pub struct P256;

impl Reduction<4> for P256 {
    #[inline(always)]
    fn reduce(cpu: impl Multiplier, t: Wide<4>, p: &[u64; 4], _: u64) -> [u64; 4] {
        montgomery(
            t,
            p,
            #[inline(always)]
            |[m, t1, t2, t3]| {
                let [low, high] = cpu.word(m, p[3]);
                add(&[t1, t2, t3, high], &[m << 32, m >> 32, low, 0]).0
            },
        )
    }
}

/// p = 2^521 − 1: the bits from 521 up are added to those below.
pub struct P521;

impl Reduction<9> for P521 {
    const SHIFT: usize = 0;

    #[inline(always)]
    fn reduce(_: impl Multiplier, t: Wide<9>, p: &[u64; 9], _: u64) -> [u64; 9] {
        let (mut low, t) = (t[0], t.as_flattened());
        low[8] &= p[8];
        let mut high = [0; 9];
        for i in 0..9 {
            high[i] = t[8 + i] >> 9 | t[9 + i] << 55;
        }
        add_mod(&low, &high, p)
    }
}

/// p = 2^255 − 19, so 2^256 ≡ 38.
pub struct P25519;

impl Reduction<4> for P25519 {
    const SHIFT: usize = 0;

    #[inline(always)]
    fn reduce(cpu: impl Multiplier, [mut t, high]: Wide<4>, p: &[u64; 4], _: u64) -> [u64; 4] {
        let top = cpu.row::<4, 0>(&mut t, &high, 38) << 1 | t[3] >> 63;
        t[3] &= p[3];
        // v = t + 19·top is below 2p, and v ≥ p exactly when v + 19 reaches bit 255.
        let (mut t, _) = add(&t, &[19 * top + 19, 0, 0, 0]);
        let below_p = Mask::new(t[3] >> 63 == 0);
        t[3] &= p[3];
        sub(&t, &below_p.select(&[19, 0, 0, 0], &[0; 4])).0
    }
}

/// p = 2^256 − c for c = 2^32 + 977, so 2^256 ≡ c.
pub struct P256k1;

impl Reduction<4> for P256k1 {
    const SHIFT: usize = 0;

    #[inline(always)]
    fn reduce(cpu: impl Multiplier, [mut t, high]: Wide<4>, p: &[u64; 4], _: u64) -> [u64; 4] {
        let c = p[0].wrapping_neg();
        let top = cpu.row::<4, 0>(&mut t, &high, c);
        // v = t + c·top is below 2p, and v ≥ p exactly when v + c reaches bit 256.
        let [low, high] = cpu.word(top + 1, c);
        let (t, reaches_p) = add(&t, &[low, high, 0, 0]);
        sub(&t, &Mask::new(reaches_p).select(&[0; 4], &[c, 0, 0, 0])).0
    }
}
