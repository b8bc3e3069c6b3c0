//! What GF(2^m) needs from a CPU: 128-bit registers, seen as two words, and a carry-less product.

use std::ops::BitXor;

use super::product::Portable;

pub trait Carryless: Copy {
    /// Two words, low and high: a polynomial over GF(2) of degree below 128.
    type Pair: Copy + BitXor<Output = Self::Pair>;

    fn load(self, words: [u64; 2]) -> Self::Pair;
    fn and(self, a: Self::Pair, b: Self::Pair) -> Self::Pair;
    /// Shifts each word by itself, by less than 64.
    fn shl(self, a: Self::Pair, bits: usize) -> Self::Pair;
    fn shr(self, a: Self::Pair, bits: usize) -> Self::Pair;
    /// The middle of the four words of `low`, `high`.
    fn straddle(self, low: Self::Pair, high: Self::Pair) -> Self::Pair;
    /// The product of the low words.
    fn mul_low(self, a: Self::Pair, b: Self::Pair) -> Self::Pair;
    /// The product of the high words.
    fn mul_high(self, a: Self::Pair, b: Self::Pair) -> Self::Pair;
}

/// A [`Carryless`] whose registers hold one pair, and not several side by side.
pub trait OnePair: Carryless {
    fn store(self, a: Self::Pair) -> [u64; 2];
}

impl OnePair for Portable {
    #[inline(always)]
    fn store(self, a: u128) -> [u64; 2] {
        [a as u64, (a >> 64) as u64]
    }
}

impl Carryless for Portable {
    type Pair = u128;

    #[inline(always)]
    fn load(self, [low, high]: [u64; 2]) -> u128 {
        u128::from(high) << 64 | u128::from(low)
    }

    #[inline(always)]
    fn and(self, a: u128, b: u128) -> u128 {
        a & b
    }

    #[inline(always)]
    fn shl(self, a: u128, bits: usize) -> u128 {
        self.load(self.store(a).map(|word| word << bits))
    }

    #[inline(always)]
    fn shr(self, a: u128, bits: usize) -> u128 {
        self.load(self.store(a).map(|word| word >> bits))
    }

    #[inline(always)]
    fn straddle(self, low: u128, high: u128) -> u128 {
        low >> 64 | high << 64
    }

    #[inline(always)]
    fn mul_low(self, a: u128, b: u128) -> u128 {
        mul_words(a as u64, b as u64)
    }

    #[inline(always)]
    fn mul_high(self, a: u128, b: u128) -> u128 {
        mul_words((a >> 64) as u64, (b >> 64) as u64)
    }
}

/// A carry-less product out of 25 integer ones, with no table.
///
/// Each factor is split into five combs that keep every fifth bit. A column of the integer product
/// of two combs sums at most 13 ones, so its carries die in the four empty bits above it.
#[inline(never)]
fn mul_words(a: u64, b: u64) -> u128 {
    const COMB: u128 = 0x2108_4210_8421_0842_1084_2108_4210_8421;
    let comb = |word: u64, phase: usize| u128::from(word & (COMB << phase) as u64);
    let mut product = 0;
    for phase in 0..5 {
        let mut columns = 0;
        for i in 0..5 {
            columns ^= comb(a, i).wrapping_mul(comb(b, (5 + phase - i) % 5));
        }
        product |= columns & COMB << phase;
    }
    product
}
