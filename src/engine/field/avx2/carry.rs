//! A carry that runs up the columns of four numbers at once.
//!
//! AVX2 has no arithmetic shift for 64-bit lanes. So 2^63 is added to a signed column to make it
//! positive, and what that adds to the carry is taken off the next column.

use crate::engine::arch::avx2::{Avx2, I64x4};

#[derive(Clone, Copy)]
pub enum Columns {
    Signed,
    /// None is negative, which saves an addition in each.
    Unsigned,
}

pub struct Carry {
    /// The carry, plus `bias` >> `bits`.
    biased: I64x4,
    /// What is added to each column.
    bias: u64,
    bits: usize,
}

impl Carry {
    /// For limbs of so many bits.
    #[inline(always)]
    pub fn new(cpu: Avx2, bits: usize, columns: Columns) -> Self {
        let bias: u64 = match columns {
            Columns::Signed => 1 << 63,
            Columns::Unsigned => 0,
        };
        Self { biased: cpu.splat((bias >> bits) as i64), bias, bits }
    }

    /// Takes in a column, and gives its limb, from 0 to 2^`bits` − 1.
    #[inline(always)]
    pub fn push(&mut self, column: I64x4) -> I64x4 {
        self.push_started(column + self.start())
    }

    /// The part of a column's bias that the carry does not bring.
    #[inline(always)]
    pub fn start(&self) -> I64x4 {
        self.biased.cpu().splat((self.bias - (self.bias >> self.bits)) as i64)
    }

    /// [`Self::push`], for a column whose sum began with [`Self::start`].
    #[inline(always)]
    pub fn push_started(&mut self, column: I64x4) -> I64x4 {
        // The carry comes last, so that only two instructions a column wait for the one before.
        let sum = column.opaque() + self.biased;
        self.biased = sum >> self.bits;
        sum & sum.cpu().splat((1 << self.bits) - 1)
    }

    /// What is left to carry.
    #[inline(always)]
    pub fn rest(self) -> I64x4 {
        self.biased - self.biased.cpu().splat((self.bias >> self.bits) as i64)
    }
}
