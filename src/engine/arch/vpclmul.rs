//! Two carry-less products at once, on `vpclmulqdq`. Each half of a register holds one pair.

use std::arch::x86_64::*;

use super::avx2::{Avx2, I64x4};
use super::carryless::Carryless;
use super::cpu::Kernel;

/// Exists only on a CPU with AVX2 and VPCLMULQDQ.
#[derive(Clone, Copy)]
pub struct Vpclmul(Avx2);

impl Vpclmul {
    pub fn active() -> Option<Self> {
        Avx2::active().filter(|_| Kernel::Vpclmul.is_active()).map(Self)
    }

    #[cfg(test)]
    pub fn supported() -> Option<Self> {
        Avx2::supported().filter(|_| Kernel::Vpclmul.is_supported()).map(Self)
    }

    #[inline(always)]
    pub fn avx2(self) -> Avx2 {
        self.0
    }

    /// Calls `work`, compiled for these instructions if it is marked `#[inline(always)]`.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,vpclmulqdq")]
        #[inline]
        fn enabled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` shows that the CPU has both.
        unsafe { enabled(work) }
    }
}

impl Carryless for Vpclmul {
    type Pair = I64x4;

    #[inline(always)]
    fn load(self, [low, high]: [u64; 2]) -> I64x4 {
        self.0.load([low, high, low, high])
    }

    #[inline(always)]
    fn and(self, a: I64x4, b: I64x4) -> I64x4 {
        a & b
    }

    #[inline(always)]
    fn shl(self, a: I64x4, bits: usize) -> I64x4 {
        a << bits
    }

    #[inline(always)]
    fn shr(self, a: I64x4, bits: usize) -> I64x4 {
        a >> bits
    }

    #[inline(always)]
    fn straddle(self, low: I64x4, high: I64x4) -> I64x4 {
        // SAFETY: `self` shows that the CPU has AVX2.
        I64x4(unsafe { _mm256_alignr_epi8::<8>(high.0, low.0) })
    }

    #[inline(always)]
    fn mul_low(self, a: I64x4, b: I64x4) -> I64x4 {
        // SAFETY: `self` shows that the CPU has VPCLMULQDQ.
        I64x4(unsafe { _mm256_clmulepi64_epi128::<0x00>(a.0, b.0) })
    }

    #[inline(always)]
    fn mul_high(self, a: I64x4, b: I64x4) -> I64x4 {
        // SAFETY: `self` shows that the CPU has VPCLMULQDQ.
        I64x4(unsafe { _mm256_clmulepi64_epi128::<0x11>(a.0, b.0) })
    }
}
