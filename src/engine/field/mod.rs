//! Finite fields: GF(p) on ark-ff's `Fp`, GF(2^m), and the integers modulo a group order.
//!
//! Sums, differences, products and the methods that end in `_ct` take constant time. Everything
//! else, here and in the layers above, is for public data and takes variable time.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod backend;
mod binary;
mod called;
mod declare;
mod divide;
#[cfg(target_arch = "x86_64")]
mod ifma;
mod inverse;
mod modulus;
pub mod named;
mod order;
pub mod pack;
mod polynomial;
mod power;
mod prime;
mod reduction;
mod roots;
mod secrecy;
#[cfg(test)]
mod tests;
#[cfg(feature = "internals")]
pub mod toy;
mod uint;
#[cfg(target_arch = "x86_64")]
mod vpclmul;

use std::fmt::Debug;

pub use called::Called;
pub use divide::{divide_all, quotients};
pub use order::{Factor, Order};
pub use pack::Ring;
pub use power::{Chain, powers};
pub use secrecy::Secrecy;
pub use uint::Uint;

pub use super::arch::limbs::Mask;

/// An element is always fully reduced, so equal values have equal representations.
pub trait Field: Ring + Debug + Eq + Send + Sync + 'static {
    const ZERO: Self;
    const ONE: Self;
    /// The number of elements: p or 2^m.
    const SIZE: Uint;
    /// The length of the largest element.
    const BITS: usize;

    /// The element that SEC 1 encodes as `value`, if `value` is below [`Self::SIZE`].
    fn from_uint(value: &Uint) -> Option<Self>;
    fn to_uint(self) -> Uint;
    fn is_zero_ct(self) -> bool;
    /// A word of the stored form: equal for equal elements, and 0 for 0.
    fn glimpse(&self) -> u64;
    fn select_ct(mask: Mask, yes: &Self, no: &Self) -> Self;
    /// 1/x, or 0 for 0.
    fn invert(self) -> Self;
    /// 1/x, or 0 for 0.
    fn invert_ct(self) -> Self;

    /// Runs the job with the widest packs that this CPU has for the field.
    fn with_packer<J: pack::Job<Self>>(job: J) -> J::Output;

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.is_zero_ct()
    }
}

/// GF(p) for an odd p.
pub trait PrimeField: Field {
    /// For each x, a y with x·y² = 1, if there is one; 0 for 0. So x·y is a square root of x,
    /// and with x = u·v, u·y is one of u/v.
    fn inverse_roots(values: &[Self]) -> Vec<Option<Self>>;

    /// A square root of each value, if it has one.
    fn roots(values: &[Self]) -> Vec<Option<Self>>;

    /// Whether there is a square root, for a fraction of the cost of finding it.
    fn is_square(self) -> bool;

    fn is_odd(self) -> bool {
        self.to_uint().bit(0)
    }
}

/// GF(2^m) for an odd m, in a polynomial basis.
pub trait BinaryField: Field {
    /// Σ x^(2^i) over i < m, which is 0 or 1.
    fn trace(self) -> bool;

    /// For each c, a z with z² + z = c + Tr(c).
    fn half_traces(values: &[Self]) -> Vec<Self>;

    /// x^(2^(m−1)), the only square root.
    fn sqrt(self) -> Self {
        (1..Self::BITS).fold(self, |x, _| x.square())
    }
}

/// Inverts every non-zero element, by Montgomery's trick. Cost: 1I, and 3M each.
#[inline(never)]
pub fn invert_all<F: Field>(values: &mut [F]) {
    let mut prefixes = Vec::with_capacity(values.len());
    let (mut product, mut has_any) = (F::ONE, false);
    for &value in &*values {
        prefixes.push(product);
        if !value.is_zero() {
            (product, has_any) = (product * value, true);
        }
    }
    if !has_any {
        return;
    }
    let mut inverse = product.invert();
    for i in (0..values.len()).rev() {
        if !values[i].is_zero() {
            (values[i], inverse) = (inverse * prefixes[i], inverse * values[i]);
        }
    }
}
