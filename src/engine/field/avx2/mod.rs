//! Four elements of GF(p) on AVX2, each as K signed limbs of about 29 bits.
//!
//! A product is Montgomery's, with R = 2^(K·B), unless the field keeps plain values; then R is a
//! small number modulo p, and the high half is folded onto the low one. Either way p is used in
//! signed digits, of which the NIST primes have at most five that are not zero.
//!
//! Bounds. A tidy limb lies within 2^B/8 of the range from 0 to 2^B, so a column of a product stays
//! under (1.6K + 2)·2^(2B) < 2^63. Where 3K·2^(2B) fits too, one factor can be a sum, and trimming
//! is free. Montgomery's product of a and b is below |ab|/R + p in size, and there R ≥ 32p, so
//! products of small sums settle under 1.3p. Folding leaves tidy limbs, whatever the values were.

mod carry;
mod packer;
#[cfg(test)]
mod tests;

use std::marker::PhantomData;
use std::ops::{Add, Mul, Neg, Sub};

use carry::{Carry, Columns};

use super::backend::Limbs;
use super::modulus::Modulus;
use super::pack::{Ring, copyable};
use crate::engine::arch::avx2::{Avx2, I64x4};
use crate::engine::arch::unroll;

pub struct Avx2Packer<M, const N: usize, const K: usize>(pub Avx2, pub PhantomData<M>);

pub struct Avx2Pack<M, const N: usize, const K: usize>([I64x4; K], PhantomData<M>);

copyable!(Avx2Pack, Avx2Packer);

impl<M: Modulus<N>, const N: usize, const K: usize> Avx2Pack<M, N, K> {
    const MONTGOMERY: bool = Limbs::<M, N>::SHIFT != 0;
    /// B.
    const BITS: usize = if 28 * K >= M::P.bits() + 5 { 28 } else { 29 };
    /// Whether one factor of a product can be a sum.
    const HAS_HEADROOM: bool = 3 * K <= 1 << (63 - 2 * Self::BITS);
    /// The bits of p in its top limb.
    const TOP_BITS: usize = M::P.bits() - Self::BITS * (K - 1);
    /// Our R is 2^this times that of a single element.
    const RESCALE: usize = if Self::MONTGOMERY { Self::BITS * K - Limbs::<M, N>::SHIFT } else { 0 };
    /// The digits of p, each as near to zero as can be.
    const P: [i64; K] = {
        let (mut digits, mut carry, mut i) = ([0; K], 0, 0);
        while i < K {
            let digit = (M::P.word_at(Self::BITS * i) % (1 << Self::BITS)) as i64 + carry;
            carry = (i + 1 < K && digit >= 1 << (Self::BITS - 1)) as i64;
            digits[i] = digit - (carry << Self::BITS);
            i += 1;
        }
        if Self::MONTGOMERY {
            assert!(digits[0].abs() == 1, "p must be ±1 mod 2^B");
            assert!(Self::BITS * K >= M::P.bits() + 5, "R must be at least 32p");
        }
        digits
    };
    /// The digits r₀ and r₁ of R mod p, where products are folded.
    const FOLD: [i64; 2] = 'digits: {
        if Self::MONTGOMERY {
            break 'digits [0; 2];
        }
        let mut i = 2;
        while i < K {
            let of_power = if i + 1 == K { 1 << Self::TOP_BITS } else { 0 };
            assert!(Self::P[i] == of_power, "p must be 2^n − c, for a c of two digits");
            i += 1;
        }
        assert!(Self::TOP_BITS < Self::BITS, "a tidy value, of up to 2p, must fit the top limb");
        let shift = Self::BITS - Self::TOP_BITS;
        let (r0, r1) = (-Self::P[0] << shift, -Self::P[1] << shift);
        assert!(r0 >= 0 && r1 >= 0 && (r0 + r1) * (r1 + 1) < 1 << 31, "c's digits must be small");
        // What is carried out of the folded columns is under 3r₀ + r₁ + 2^6.
        let overshoot = (3 * r0 + r1 + 64) * if r1 == 0 { r0 } else { r1 };
        assert!(overshoot < 1 << (Self::BITS - 3), "folding must leave the limbs tidy");
        [r0, r1]
    };

    #[inline(always)]
    fn new(limbs: [I64x4; K]) -> Self {
        Self(limbs, PhantomData)
    }

    #[inline(always)]
    fn cpu(&self) -> Avx2 {
        self.0[0].cpu()
    }

    /// The same value, moved limb by limb. Copied whole, it would cost a call to `memcpy`.
    #[inline(always)]
    fn apart(self) -> Self {
        let mut limbs = [self.0[0]; K];
        unroll!(I in 0..K, long => {
            limbs[I] = self.0[I].opaque();
        });
        Self::new(limbs)
    }

    /// Short products are inlined. Long ones are worth a call.
    #[inline(always)]
    fn dispatch(cpu: Avx2, product: impl FnOnce() -> Self) -> Self {
        if const { K <= 9 && !cfg!(debug_assertions) } {
            product()
        } else {
            cpu.run(product).apart()
        }
    }

    /// sum + x·digit, for x of at most 32 bits and a constant digit.
    #[inline(always)]
    fn add_times(sum: I64x4, x: I64x4, digit: i64) -> I64x4 {
        let shift = digit.trailing_zeros() as usize;
        match digit {
            0 => sum,
            _ if digit >> shift == 1 => sum + (x << shift),
            _ if digit >> shift == -1 => sum - (x << shift),
            _ => sum + x.mul32(x.cpu().splat(digit)),
        }
    }

    /// Adds limb I of a, times b, to the columns. A square takes each pair once, doubled. For
    /// [`Self::fold`] the columns start empty: the first product to reach one replaces what is there.
    ///
    /// A row feeds K separate sums. Summing one column at a time is half as fast, since each
    /// addition then waits for the last.
    #[inline(always)]
    fn add_row<const SQUARE: bool, const I: usize>(columns: &mut [I64x4], a: &Self, b: &Self) {
        let mut factor = a.0[I];
        unroll!(J in 0..K, long => {
            if const { SQUARE && J == I + 1 } {
                factor = factor + factor;
            }
            if const { I < K && !Self::MONTGOMERY && (I == 0 || J == K - 1) } {
                columns[I + J] = factor.mul32(b.0[J]).opaque();
            } else if const { I < K && (!SQUARE || I <= J) } {
                columns[I + J] = columns[I + J].add_product::<J>(factor, &b.0);
            }
        });
    }

    /// a·b − `less`. The difference shares the product's carries.
    #[inline(always)]
    fn product<const SQUARE: bool>(a: &Self, b: &Self, less: Option<&Self>) -> Self {
        debug_assert!(a.can_multiply(b));
        if const { Self::MONTGOMERY } {
            Self::montgomery::<SQUARE>(a, b, less)
        } else {
            Self::fold::<SQUARE>(a, b, less, Columns::Signed)
        }
    }

    /// As p ≡ ±1 mod 2^B, each low limb m is cleared by adding ∓m·p.
    #[inline(always)]
    fn montgomery<const SQUARE: bool>(a: &Self, b: &Self, less: Option<&Self>) -> Self {
        let mut carry = Carry::new(a.cpu(), Self::BITS, Columns::Signed);
        let mut wide = [[carry.start(); K]; 2];
        let columns = wide.as_flattened_mut();
        unroll!(I in 0..K, long => {
            Self::add_row::<SQUARE, I>(columns, a, b);
            let m = carry.push_started(columns[I]);
            Self::add_multiple::<I>(columns, m);
        });
        let [_, mut limbs] = wide;
        limbs[K - 1] = a.cpu().splat(0);
        if let Some(less) = less {
            let k = less.quotient();
            unroll!(I in 0..K, long => {
                limbs[I] = Self::add_times(limbs[I] - less.0[I], k, Self::P[I]);
            });
        }
        unroll!(I in 0..K - 1, long => {
            limbs[I] = carry.push_started(limbs[I]);
        });
        limbs[K - 1] = limbs[K - 1] + carry.rest();
        Self::new(limbs)
    }

    /// Adds the multiple of p that cleared the limb m out of column I to the columns above it.
    #[inline(always)]
    fn add_multiple<const I: usize>(columns: &mut [I64x4], m: I64x4) {
        unroll!(J in 0..K, long => {
            if const { 0 < J && J < K && Self::P[J] != 0 } {
                let digit = -Self::P[0] * Self::P[J];
                columns[I + J] = Self::add_times(columns[I + J], m, digit).opaque();
            }
        });
    }

    /// For p = 2^n − c, so that R ≡ c·2^(K·B − n), which may have two small digits r₀ and r₁.
    /// Neither is negative, so factors with no negative limb give a product with none.
    #[inline(always)]
    fn fold<const SQUARE: bool>(a: &Self, b: &Self, less: Option<&Self>, columns: Columns) -> Self {
        let [r0, r1] = Self::FOLD;
        let mut wide = [[a.0[0]; K]; 2];
        unroll!(I in 0..K, long => {
            Self::add_row::<SQUARE, I>(wide.as_flattened_mut(), a, b);
        });
        let [mut low, high] = wide;
        if let Some(less) = less {
            low = (Self::new(low) - *less).0;
        }

        // The top column of the low half goes first, so that little is left to carry out of it.
        let mut carry = Carry::new(a.cpu(), Self::BITS, columns);
        low[K - 1] = carry.push(low[K - 1]);
        unroll!(I in 0..K - 1, long => {
            let limb = carry.push(high[I]);
            low[I] = Self::add_times(low[I], limb, r0);
            low[I + 1] = Self::add_times(low[I + 1], limb, r1);
        });
        // The last limb's r₁ lands at R, and so is folded a second time.
        let last = carry.rest();
        low[K - 1] = Self::add_times(low[K - 1], last, r0);
        low[0] = Self::add_times(low[0], last, r1 * r0);
        low[1] = Self::add_times(low[1], last, r1 * r1);

        // The excess is small. Only with two digits does its fold need a carry of its own.
        let excess = match columns {
            Columns::Signed => Self::carry_through(&mut low),
            Columns::Unsigned => Self::carry_through_halves(&mut low),
        };
        low[0] = Self::add_times(low[0], excess, r0);
        if r1 != 0 {
            let mut carry = Carry::new(a.cpu(), Self::BITS, columns);
            low[0] = carry.push(low[0]);
            low[1] = Self::add_times(low[1], excess, r1) + carry.rest();
        }
        Self::new(low)
    }

    /// Takes signed columns to limbs, and gives what is carried out of them.
    #[inline(always)]
    fn carry_through(columns: &mut [I64x4; K]) -> I64x4 {
        let mut carry = Carry::new(columns[0].cpu(), Self::BITS, Columns::Signed);
        unroll!(I in 0..K, long => {
            columns[I] = carry.push(columns[I]);
        });
        carry.rest()
    }

    /// Likewise for unsigned ones. An unsigned square is so short that it would mostly wait for one
    /// long carry, so two run side by side. Where they meet, a limb gains up to 2^6.
    #[inline(always)]
    fn carry_through_halves(columns: &mut [I64x4; K]) -> I64x4 {
        let (cpu, middle) = (columns[0].cpu(), K / 2);
        let mut lower = Carry::new(cpu, Self::BITS, Columns::Unsigned);
        let mut upper = Carry::new(cpu, Self::BITS, Columns::Unsigned);
        unroll!(I in 0..K.div_ceil(2) => {
            columns[middle + I] = upper.push(columns[middle + I]);
            if I < middle {
                columns[I] = lower.push(columns[I]);
            }
        });
        columns[middle] = lower.push(columns[middle]);
        columns[middle + 1] = columns[middle + 1] + lower.rest();
        upper.rest()
    }

    /// ⌊value/p⌋, or rarely one off.
    #[inline(always)]
    fn quotient(&self) -> I64x4 {
        let mut carry = Carry::new(self.cpu(), Self::TOP_BITS, Columns::Signed);
        carry.push(self.0[K - 1]);
        carry.rest()
    }

    /// value + k·p, with every limb but the top one from 0 to 2^B − 1.
    #[inline(always)]
    fn plus_multiple(mut self, k: I64x4) -> Self {
        let mut carry = Carry::new(self.cpu(), Self::BITS, Columns::Signed);
        unroll!(I in 0..K - 1, long => {
            self.0[I] = carry.push(Self::add_times(self.0[I], k, Self::P[I]));
        });
        self.0[K - 1] = Self::add_times(self.0[K - 1], k, Self::P[K - 1]) + carry.rest();
        self
    }

    /// Whether these are factors of the sizes that the bounds above assume.
    #[inline(always)]
    fn can_multiply(&self, other: &Self) -> bool {
        let sum = if Self::HAS_HEADROOM { 9 } else { 5 };
        (self.fits(sum) && other.fits(5)) || (self.fits(5) && other.fits(sum))
    }

    /// Whether no limb is larger than so many quarters of 2^B.
    #[inline(always)]
    fn fits(&self, quarters: i64) -> bool {
        let limit = self.cpu().splat(quarters << (Self::BITS - 2));
        let mut signs = limit;
        for &limb in &self.0 {
            signs = signs | (limit - limb) | (limit + limb);
        }
        !signs.any_negative()
    }
}

impl<M: Modulus<N>, const N: usize, const K: usize> Ring for Avx2Pack<M, N, K> {
    #[inline(always)]
    fn square(self) -> Self {
        let a = &self.apart();
        Self::dispatch(
            a.cpu(),
            #[inline(always)]
            || Self::product::<true>(a, a, None),
        )
    }

    #[inline(always)]
    fn square_unsigned(&self) -> Self {
        if const { Self::MONTGOMERY } {
            return self.square();
        }
        debug_assert!(self.can_multiply(self) && !self.0.iter().any(|limb| limb.any_negative()));
        Self::dispatch(
            self.cpu(),
            #[inline(always)]
            || Self::fold::<true>(self, self, None, Columns::Unsigned),
        )
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        Self::dispatch(
            self.cpu(),
            #[inline(always)]
            || Self::product::<false>(self, other, None),
        )
    }

    #[inline(always)]
    fn times_less(&self, other: &Self, less: &Self) -> Self {
        Self::dispatch(
            self.cpu(),
            #[inline(always)]
            || Self::product::<false>(self, other, Some(less)),
        )
    }

    #[inline(always)]
    fn square_less(&self, less: &Self) -> Self {
        Self::dispatch(
            self.cpu(),
            #[inline(always)]
            || Self::product::<true>(self, self, Some(less)),
        )
    }

    #[inline(always)]
    fn tidy(self) -> Self {
        // The quotient may be one too large. Where products are folded, one more p makes up for it.
        self.plus_multiple(self.cpu().splat((!Self::MONTGOMERY).into()) - self.quotient())
    }

    #[inline(always)]
    fn trim(self) -> Self {
        if Self::HAS_HEADROOM { self } else { self.tidy() }
    }
}

impl<M: Modulus<N>, const N: usize, const K: usize> Mul for Avx2Pack<M, N, K> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.apart().times(&other.apart())
    }
}

macro_rules! limbwise {
    ($($trait:ident::$method:ident),*) => {$(
        impl<M: Modulus<N>, const N: usize, const K: usize> $trait for Avx2Pack<M, N, K> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                unroll!(I in 0..K, long => {
                    self.0[I] = self.0[I].$method(other.0[I]);
                });
                self
            }
        }
    )*};
}
limbwise!(Add::add, Sub::sub);

impl<M: Modulus<N>, const N: usize, const K: usize> Neg for Avx2Pack<M, N, K> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new([self.cpu().splat(0); K]) - self
    }
}
