//! A few field elements side by side, so that bulk arithmetic is written once for every CPU.
//!
//! Sums are lazy. A factor of a product must be a loaded value, a product, a tidy value, or the
//! difference of two of those; and of a chain of products, at most one factor may be untidy.

use std::ops::{Add, Mul, Neg, Sub};

use super::{Field, Mask};

/// What a formula needs, whether it works on one element or on a pack of them.
pub trait Ring:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    fn square(self) -> Self;

    /// The same value, made as small as it can be.
    #[inline(always)]
    fn tidy(self) -> Self {
        self
    }

    #[inline(always)]
    fn double(self) -> Self {
        self + self
    }
}

/// The most elements in a pack.
pub const MAX_WIDTH: usize = 4;

/// A way to pack elements of F, which this CPU supports.
pub trait Packer<F>: Copy + Send + Sync + 'static {
    type Pack: Ring;
    const WIDTH: usize;

    /// Calls `work`. Pack arithmetic is fast only if it is inlined into such a call.
    fn run<T>(self, work: impl FnOnce() -> T) -> T;

    fn load<'a>(self, element: impl Fn(usize) -> &'a F) -> Self::Pack
    where
        F: 'a;

    fn store(self, pack: Self::Pack, put: impl FnMut(usize, F));

    /// For each place, the element of `yes` or of `no`.
    fn select(
        self,
        condition: impl Fn(usize) -> bool,
        yes: Self::Pack,
        no: Self::Pack,
    ) -> Self::Pack;
}

/// Code that is generic over the packer, to be run with the best one.
pub trait Job<F> {
    type Output;

    fn run<P: Packer<F>>(self, packer: P) -> Self::Output;
}

/// Packs of one.
#[derive(Clone, Copy)]
pub struct Alone;

impl<F: Field> Packer<F> for Alone {
    type Pack = F;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn load<'a>(self, element: impl Fn(usize) -> &'a F) -> F {
        *element(0)
    }

    #[inline(always)]
    fn store(self, pack: F, mut put: impl FnMut(usize, F)) {
        put(0, pack);
    }

    #[inline(always)]
    fn select(self, condition: impl Fn(usize) -> bool, yes: F, no: F) -> F {
        F::select_ct(Mask::new(condition(0)), &yes, &no)
    }
}
