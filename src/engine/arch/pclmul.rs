//! Carry-less products on `pclmulqdq`.
//!
//! The instruction is written as assembly because its intrinsic inlines only into callers compiled
//! for it. Everything else here is SSE2, which every x86-64 CPU has.

use std::arch::asm;
use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::BitXor;

use super::carryless::{Carryless, OnePair};
use super::cpu::Kernel;

/// Exists only on a CPU with PCLMULQDQ.
#[derive(Clone, Copy)]
pub struct Pclmul(());

#[derive(Clone, Copy)]
pub struct Xmm(__m128i);

impl Pclmul {
    #[inline(always)]
    pub fn active() -> Option<Self> {
        Kernel::Pclmul.is_active().then_some(Self(()))
    }

    #[cfg(test)]
    pub fn supported() -> Option<Self> {
        Kernel::Pclmul.is_supported().then_some(Self(()))
    }

    #[inline(always)]
    fn mul<const WORDS: u8>(self, Xmm(mut a): Xmm, Xmm(b): Xmm) -> Xmm {
        // SAFETY: `self` shows that the CPU has the instruction, which touches only its operands.
        unsafe {
            asm!(
                "pclmulqdq {}, {}, {}",
                inout(xmm_reg) a,
                in(xmm_reg) b,
                const WORDS,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        Xmm(a)
    }
}

impl BitXor for Xmm {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        // SAFETY: SSE2 is part of x86-64.
        Self(unsafe { _mm_xor_si128(self.0, other.0) })
    }
}

impl Carryless for Pclmul {
    type Pair = Xmm;

    #[inline(always)]
    fn load(self, words: [u64; 2]) -> Xmm {
        // SAFETY: both types are 16 bytes, with no invalid bit patterns.
        Xmm(unsafe { transmute::<[u64; 2], __m128i>(words) })
    }

    #[inline(always)]
    fn and(self, a: Xmm, b: Xmm) -> Xmm {
        // SAFETY: SSE2 is part of x86-64.
        Xmm(unsafe { _mm_and_si128(a.0, b.0) })
    }

    #[inline(always)]
    fn shl(self, a: Xmm, bits: usize) -> Xmm {
        // SAFETY: SSE2 is part of x86-64.
        Xmm(unsafe { _mm_sll_epi64(a.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn shr(self, a: Xmm, bits: usize) -> Xmm {
        // SAFETY: SSE2 is part of x86-64.
        Xmm(unsafe { _mm_srl_epi64(a.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn straddle(self, low: Xmm, high: Xmm) -> Xmm {
        // SAFETY: SSE2 is part of x86-64.
        Xmm(unsafe {
            _mm_castpd_si128(_mm_shuffle_pd::<1>(_mm_castsi128_pd(low.0), _mm_castsi128_pd(high.0)))
        })
    }

    #[inline(always)]
    fn mul_low(self, a: Xmm, b: Xmm) -> Xmm {
        self.mul::<0x00>(a, b)
    }

    #[inline(always)]
    fn mul_high(self, a: Xmm, b: Xmm) -> Xmm {
        self.mul::<0x11>(a, b)
    }
}

impl OnePair for Pclmul {
    #[inline(always)]
    fn store(self, a: Xmm) -> [u64; 2] {
        // SAFETY: both types are 16 bytes, with no invalid bit patterns.
        unsafe { transmute::<__m128i, [u64; 2]>(a.0) }
    }
}
