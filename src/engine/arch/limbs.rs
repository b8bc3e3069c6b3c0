//! Carry chains and masks on little-endian arrays of 64-bit limbs.

use super::unroll;

/// All ones or all zeros, hidden from the optimizer so that it cannot become a branch again.
#[derive(Clone, Copy)]
pub struct Mask(u64);

impl Mask {
    #[inline(always)]
    pub fn new(condition: bool) -> Self {
        Self(opaque(u64::from(condition).wrapping_neg()))
    }

    /// Set at `index` and nowhere else.
    #[inline(always)]
    pub fn one_hot<const N: usize>(index: u8) -> [Self; N] {
        let mask = |i: usize| ((i as u64 ^ u64::from(index)).wrapping_sub(1) >> 63).wrapping_neg();
        std::hint::black_box(std::array::from_fn(|i| Self(mask(i))))
    }

    /// `yes` if the mask is set, else `no`.
    #[inline]
    pub fn select<const N: usize>(self, yes: &[u64; N], no: &[u64; N]) -> [u64; N] {
        let mut chosen = *no;
        unroll!(I in 0..N => {
            chosen[I] ^= self.0 & (yes[I] ^ no[I]);
        });
        chosen
    }
}

/// a + b + carry. The compiler keeps x86-64's intrinsic in the carry flag, but not std's method.
#[inline(always)]
pub fn adc(a: u64, b: u64, carry: bool) -> (u64, bool) {
    #[cfg(target_arch = "x86_64")]
    {
        let mut sum = 0;
        let carry = std::arch::x86_64::_addcarry_u64(carry.into(), a, b, &mut sum);
        (sum, carry != 0)
    }
    #[cfg(not(target_arch = "x86_64"))]
    a.carrying_add(b, carry)
}

/// a − b − borrow.
#[inline(always)]
pub fn sbb(a: u64, b: u64, borrow: bool) -> (u64, bool) {
    #[cfg(target_arch = "x86_64")]
    {
        let mut difference = 0;
        let borrow = std::arch::x86_64::_subborrow_u64(borrow.into(), a, b, &mut difference);
        (difference, borrow != 0)
    }
    #[cfg(not(target_arch = "x86_64"))]
    a.borrowing_sub(b, borrow)
}

#[inline]
pub fn add<const N: usize>(a: &[u64; N], b: &[u64; N]) -> ([u64; N], bool) {
    let (mut sum, mut carry) = ([0; N], false);
    unroll!(I in 0..N => {
        (sum[I], carry) = adc(a[I], b[I], carry);
    });
    (sum, carry)
}

#[inline]
pub fn sub<const N: usize>(a: &[u64; N], b: &[u64; N]) -> ([u64; N], bool) {
    let (mut difference, mut borrow) = ([0; N], false);
    unroll!(I in 0..N => {
        (difference[I], borrow) = sbb(a[I], b[I], borrow);
    });
    (difference, borrow)
}

/// (a + b) mod p, for a + b < 2p.
#[inline(always)]
pub fn add_mod<const N: usize>(a: &[u64; N], b: &[u64; N], p: &[u64; N]) -> [u64; N] {
    let (sum, carry) = add(a, b);
    let (reduced, borrow) = sub(&sum, p);
    let (sign, _) = sbb(carry.into(), 0, borrow);
    add_if(Mask(opaque(sign)), &reduced, p)
}

/// (a − b) mod p, for −p ≤ a − b < p.
#[inline(always)]
pub fn sub_mod<const N: usize>(a: &[u64; N], b: &[u64; N], p: &[u64; N]) -> [u64; N] {
    let (difference, borrow) = sub(a, b);
    add_if(Mask::new(borrow), &difference, p)
}

#[inline(always)]
fn add_if<const N: usize>(mask: Mask, a: &[u64; N], b: &[u64; N]) -> [u64; N] {
    add(a, &mask.select(b, &[0; N])).0
}

#[inline(always)]
pub fn is_zero(a: &[u64]) -> bool {
    a.iter().fold(0, |bits, limb| bits | limb) == 0
}

/// The same limbs, moved one by one. A vector load of words that were just stored singly stalls.
#[inline]
pub fn apart<const N: usize>(mut a: [u64; N]) -> [u64; N] {
    unroll!(I in 0..N => {
        a[I] = opaque(a[I]);
    });
    a
}

/// The same word, about which the optimizer knows nothing.
#[inline(always)]
fn opaque(word: u64) -> u64 {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    {
        let mut word = word;
        // SAFETY: the template is a comment, so no instruction runs.
        unsafe {
            std::arch::asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags));
        }
        word
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    std::hint::black_box(word)
}
