//! Eight elements of GF(p) on AVX-512 IFMA, each as K limbs of 52 bits.
//!
//! A product is Montgomery's, with R = 2^(52K), unless the field keeps plain values; then R is a
//! small number modulo p, and the high half is folded onto the low one. Either way p is used in
//! signed digits, so that its runs of ones cost nothing.
//!
//! Bounds. The CPU multiplies only limbs from 0 to 2^52 − 1. So, unlike a sum, a difference is
//! tidied at once, and trimming is carrying. A tidy value has such limbs and lies from 0 to
//! 1.6p + 32U, where U = 2^(52(K−1)) is the unit of the top limb; only for p = 2^521 − 1, a plain
//! field, does U matter beside p. As R ≥ 16p, Montgomery's product of a tidy value and a trimmed
//! one is below 1.6·3.2p²/R + p < 1.4p, and folding leaves less than 2^n + 30U. Tidying takes up to
//! four tidy values, less up to three.

mod packer;
#[cfg(test)]
mod tests;

use std::marker::PhantomData;
use std::ops::{Add, Mul, Neg, Sub};

use super::backend::Limbs;
use super::modulus::Modulus;
use super::pack::{Ring, copyable};
use super::reduction::negated_inverse;
use crate::engine::arch::ifma::{I64x8, Ifma};
use crate::engine::arch::unroll;

const BITS: usize = 52;

pub struct IfmaPacker<M, const N: usize, const K: usize>(pub Ifma, pub PhantomData<M>);

pub struct IfmaPack<M, const N: usize, const K: usize>([I64x8; K], PhantomData<M>);

copyable!(IfmaPack, IfmaPacker);

/// Adds x·digit to a column and the next, for a constant digit and an x from 0 to 2^52 − 1.
#[inline(always)]
fn add_times(columns: &mut [I64x8], at: usize, x: I64x8, digit: i64) {
    let (zero, size) = (x.cpu().splat(0), x.cpu().splat(digit.abs()));
    let (low, high) = (columns[at], columns[at + 1]);
    (columns[at], columns[at + 1]) = match digit {
        0 => (low, high),
        1 => (low + x, high),
        -1 => (low - x, high),
        2.. => (low.add_low(x, size), high.add_high(x, size)),
        _ => (low - zero.add_low(x, size), high - zero.add_high(x, size)),
    };
}

/// Leaves 52 bits in a column, and moves the rest to the next.
#[inline(always)]
fn carry(columns: &mut [I64x8], at: usize) {
    columns[at + 1] = columns[at + 1] + (columns[at] >> BITS);
    columns[at] = columns[at].low_bits(BITS);
}

impl<M: Modulus<N>, const N: usize, const K: usize> IfmaPack<M, N, K> {
    const MONTGOMERY: bool = Limbs::<M, N>::SHIFT != 0;
    /// The bits of p in its top limb.
    const TOP_BITS: usize = M::P.bits() - BITS * (K - 1);
    /// Our R is 2^this times that of a single element.
    const RESCALE: usize = match Limbs::<M, N>::SHIFT {
        0 => 0,
        shift => (BITS * K).checked_sub(shift).expect("R must be at least a single element's"),
    };
    /// −1/p mod 2^52.
    const INVERSE: i64 = (negated_inverse(M::P.0[0]) % (1 << BITS)) as i64;
    /// ⌊R/p⌋, or rarely one less.
    const RECIPROCAL: i64 = {
        let top = M::P.word_at(M::P.bits() - 64) as u128 + 1;
        ((1 << (64 + BITS - Self::TOP_BITS)) / top) as i64
    };
    /// The largest top limb of a tidy value.
    const TIDY_TOP: i64 = Self::P[K - 1] * 8 / 5 + 31;
    /// More than the lower limbs of three subtracted values can borrow from the top one.
    const MARGIN: i64 = 4;
    /// Adding this many times p makes what is tidied positive, and leaves it below R.
    const OFFSET: i64 = {
        let least = (3 * Self::TIDY_TOP + Self::MARGIN) / Self::P[K - 1] + 1;
        assert!(least * Self::P[K - 1] + 4 * Self::TIDY_TOP < 1 << BITS);
        least
    };
    /// The digits of p. One that is just under 2^52 is written as a negative number.
    const P: [i64; K] = {
        assert!(1 <= Self::TOP_BITS && Self::TOP_BITS <= BITS - 4, "R must be at least 16p");
        assert!(Self::TOP_BITS >= 16 || !Self::MONTGOMERY, "U must be small beside p");
        let (mut digits, mut carry, mut i) = ([0; K], 0, 0);
        while i < K {
            let digit = (M::P.word_at(BITS * i) % (1 << BITS)) as i64 + carry;
            carry = (digit >= (1 << BITS) - (1 << 48)) as i64;
            digits[i] = digit - (carry << BITS);
            assert!(Self::MONTGOMERY || i == 0 || i == K - 1 || digits[i] == 0, "c is too long");
            i += 1;
        }
        if !Self::MONTGOMERY {
            let c = -digits[0];
            assert!(0 < c && digits[K - 1] == 1 << Self::TOP_BITS, "p must be 2^n − c");
            assert!(c < 1 << Self::TOP_BITS, "R mod p must be a single digit");
            assert!(c == 1 || Self::TOP_BITS >= 8, "the excess of a fold must be a single digit");
        }
        digits
    };

    #[inline(always)]
    fn new(limbs: [I64x8; K]) -> Self {
        Self(limbs, PhantomData)
    }

    #[inline(always)]
    fn cpu(&self) -> Ifma {
        self.0[0].cpu()
    }

    /// Short products are inlined. Long ones are worth a call.
    #[inline(always)]
    fn dispatch(cpu: Ifma, product: impl FnOnce() -> Self) -> Self {
        if const { K <= 5 && !cfg!(debug_assertions) } { product() } else { cpu.run(product) }
    }

    /// a·b, with its carries still to make.
    #[inline(always)]
    fn product<const SQUARE: bool>(a: &Self, b: &Self) -> Self {
        debug_assert!(a.is_carried() && b.is_carried());
        let mut wide = [[a.cpu().splat(0); K]; 2];
        let columns = wide.as_flattened_mut();
        unroll!(I in 0..K, long => {
            Self::add_row::<SQUARE, I>(columns, a, b);
        });
        if SQUARE {
            unroll!(I in 0..K, long => {
                let (low, high) = (columns[2 * I], columns[2 * I + 1]);
                columns[2 * I] = (low + low).add_low(a.0[I], a.0[I]);
                columns[2 * I + 1] = (high + high).add_high(a.0[I], a.0[I]);
            });
        }
        if const { Self::MONTGOMERY } { Self::montgomery(wide) } else { Self::fold(wide) }
    }

    /// Adds limb I of a, times b, to the columns. A square takes only the limbs above I.
    #[inline(always)]
    fn add_row<const SQUARE: bool, const I: usize>(columns: &mut [I64x8], a: &Self, b: &Self) {
        unroll!(J in 0..K, long => {
            if const { I < K && (!SQUARE || I < J) } {
                columns[I + J] = columns[I + J].add_low(a.0[I], b.0[J]);
                columns[I + J + 1] = columns[I + J + 1].add_high(a.0[I], b.0[J]);
            }
        });
    }

    /// Each column of the low half is cleared by adding a multiple of p.
    #[inline(always)]
    fn montgomery(mut wide: [[I64x8; K]; 2]) -> Self {
        unroll!(I in 0..K, long => {
            Self::clear_first(&mut wide.as_flattened_mut()[I..]);
        });
        Self::new(wide[1])
    }

    #[inline(always)]
    fn clear_first(columns: &mut [I64x8]) {
        let m = Self::clearing_factor(columns[0]);
        unroll!(J in 0..K, long => {
            add_times(columns, J, m, Self::P[J]);
        });
        carry(columns, 0);
    }

    /// The m below 2^52 for which column + m·p ends in 52 zeros.
    #[inline(always)]
    fn clearing_factor(column: I64x8) -> I64x8 {
        match Self::INVERSE {
            1 => column.low_bits(BITS),
            inverse => column.cpu().splat(0).add_low(column, column.cpu().splat(inverse)),
        }
    }

    /// For p = 2^n − c, so that R ≡ c·2^(52K − n).
    #[inline(always)]
    fn fold([low, mut high]: [[I64x8; K]; 2]) -> Self {
        let (c, shift) = (-Self::P[0], BITS - Self::TOP_BITS);
        let mut wide = [low, [low[0].cpu().splat(0); K]];
        let columns = wide.as_flattened_mut();
        unroll!(I in 0..K, long => {
            if const { I + 1 < K } {
                carry(&mut high, I);
            }
            add_times(columns, I, high[I], c << shift);
        });

        // What now stands from bit n up is folded too. It has more than 52 bits only where c = 1.
        let excess = (columns[K - 1] >> Self::TOP_BITS) + (columns[K] << shift);
        columns[K - 1] = columns[K - 1].low_bits(Self::TOP_BITS);
        add_times(columns, 0, excess, c);
        Self::new(wide[0])
    }

    /// The same value, with every limb but the top one from 0 to 2^52 − 1.
    #[inline(always)]
    fn carried(mut self) -> Self {
        unroll!(I in 0..K - 1, long => {
            carry(&mut self.0, I);
        });
        self
    }

    /// ⌊top·U/p⌋ or one less, for a `top` from 0 to 2^52 − 1.
    #[inline(always)]
    fn quotient(top: I64x8) -> I64x8 {
        debug_assert!(Self::is_limb(top));
        top.cpu().splat(0).add_high(top, top.cpu().splat(Self::RECIPROCAL))
    }

    /// value + `SIGN`·k·p, carried, for a k from 0 to R/p.
    #[inline(always)]
    fn plus_multiple<const SIGN: i64>(mut self, k: I64x8) -> Self {
        unroll!(I in 0..K - 1, long => {
            add_times(&mut self.0, I, k, SIGN * Self::P[I]);
        });
        self.0[K - 1] = self.0[K - 1] + k * k.cpu().splat(SIGN * Self::P[K - 1]);
        self.carried()
    }

    /// A carried value, brought under 2p.
    #[inline(always)]
    fn shrunk(self) -> Self {
        self.plus_multiple::<-1>(Self::quotient(self.0[K - 1]))
    }

    #[inline(always)]
    fn is_limb(x: I64x8) -> bool {
        (x | (x.cpu().splat((1 << BITS) - 1) - x)).signs() == 0
    }

    #[inline(always)]
    fn is_carried(&self) -> bool {
        let mut bits = self.0[0];
        for &limb in &self.0 {
            bits = bits | limb;
        }
        Self::is_limb(bits)
    }
}

impl<M: Modulus<N>, const N: usize, const K: usize> Ring for IfmaPack<M, N, K> {
    #[inline(always)]
    fn square(self) -> Self {
        Self::dispatch(
            self.cpu(),
            #[inline(always)]
            || Self::product::<true>(&self, &self).carried(),
        )
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        Self::dispatch(
            self.cpu(),
            #[inline(always)]
            || Self::product::<false>(self, other).carried(),
        )
    }

    #[inline(always)]
    fn tidy(mut self) -> Self {
        let cpu = self.cpu();
        unroll!(I in 0..K, long => {
            self.0[I] = self.0[I] + cpu.splat(Self::OFFSET * Self::P[I]);
        });
        self.plus_multiple::<-1>(Self::quotient(self.0[K - 1] - cpu.splat(Self::MARGIN)))
    }

    #[inline(always)]
    fn trim(self) -> Self {
        self.carried()
    }
}

impl<M: Modulus<N>, const N: usize, const K: usize> Mul for IfmaPack<M, N, K> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.times(&other)
    }
}

impl<M: Modulus<N>, const N: usize, const K: usize> Add for IfmaPack<M, N, K> {
    type Output = Self;

    #[inline(always)]
    fn add(mut self, other: Self) -> Self {
        unroll!(I in 0..K, long => {
            self.0[I] = self.0[I] + other.0[I];
        });
        self
    }
}

impl<M: Modulus<N>, const N: usize, const K: usize> Sub for IfmaPack<M, N, K> {
    type Output = Self;

    #[inline(always)]
    fn sub(mut self, other: Self) -> Self {
        unroll!(I in 0..K, long => {
            self.0[I] = self.0[I] - other.0[I];
        });
        self.tidy()
    }
}

impl<M: Modulus<N>, const N: usize, const K: usize> Neg for IfmaPack<M, N, K> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new([self.cpu().splat(0); K]) - self
    }
}
