//! A few field elements side by side, so that bulk arithmetic is written once for every CPU.
//!
//! Sums are lazy. Loaded values and products count as tidy. A factor of a product must be a tidy
//! value or the difference of two; or, for one factor of the two, a trimmed one.

use std::ops::{Add, Mul, Neg, Sub};

use super::{Field, Mask};

/// What a formula needs, whether it works on one element or on a pack of them.
pub trait Ring:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    fn square(self) -> Self;

    /// The square of an *unsigned* value: one that was loaded, a result of [`Self::tidy`], or a plain
    /// product of such. A difference is none, even a tidy one from [`Self::times_less`]. Some packs
    /// can then leave out their handling of negative limbs.
    #[inline(always)]
    fn square_unsigned(&self) -> Self {
        self.square()
    }

    /// The product of factors that are in memory already, and so need not be copied there.
    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        *self * *other
    }

    /// self·`other` − `less`, tidy. `less` may be as large as 2x + (x′ − x), for tidy x and x′.
    #[inline(always)]
    fn times_less(&self, other: &Self, less: &Self) -> Self {
        *self * *other - *less
    }

    /// self² − `less`, likewise.
    #[inline(always)]
    fn square_less(&self, less: &Self) -> Self {
        self.square() - *less
    }

    /// The same value, made tidy and [unsigned](Self::square_unsigned). It may be a sum of four
    /// tidy ones.
    #[inline(always)]
    fn tidy(self) -> Self {
        self
    }

    /// A value no larger than the sum of two tidy ones, made just small enough to multiply.
    #[inline(always)]
    fn trim(self) -> Self {
        self
    }

    #[inline(always)]
    fn double(self) -> Self {
        self + self
    }
}

/// The most elements in a pack.
pub const MAX_WIDTH: usize = 8;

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

    /// Overwrites one place of a pack with one of another's.
    fn copy_place(to: (&mut Self::Pack, usize), from: (&Self::Pack, usize));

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

/// The number of elements in the widest packs that this CPU has for the field.
pub fn width<F: Field>() -> usize {
    struct Width;

    impl<F> Job<F> for Width {
        type Output = usize;

        fn run<P: Packer<F>>(self, _: P) -> usize {
            P::WIDTH
        }
    }
    F::with_packer(Width)
}

/// A pack of the first few elements. Spare places repeat the last.
#[inline(never)]
pub fn pack_of<F, P: Packer<F>>(packer: P, elements: &[F]) -> P::Pack {
    packer.run(
        #[inline(always)]
        || packer.load(|i| &elements[i.min(elements.len() - 1)]),
    )
}

/// A pack with `x` in every place.
pub fn splat<F, P: Packer<F>>(packer: P, x: &F) -> P::Pack {
    pack_of(packer, std::slice::from_ref(x))
}

/// The elements of a pack, and zeros up to the greatest width.
#[inline(never)]
pub fn unpack<F: Field, P: Packer<F>>(packer: P, pack: &P::Pack) -> [F; MAX_WIDTH] {
    let mut elements = [F::ZERO; MAX_WIDTH];
    packer.run(
        #[inline(always)]
        || packer.store(*pack, |i, x| elements[i] = x),
    );
    elements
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
    fn copy_place((to, _): (&mut F, usize), (from, _): (&F, usize)) {
        *to = *from;
    }

    #[inline(always)]
    fn select(self, condition: impl Fn(usize) -> bool, yes: F, no: F) -> F {
        F::select_ct(Mask::new(condition(0)), &yes, &no)
    }
}

/// Makes a vector packer and its pack `Copy`. Deriving would ask the same of the marker type M.
#[cfg(target_arch = "x86_64")]
macro_rules! copyable {
    ($($type:ident),*) => {$(
        impl<M, const N: usize, const K: usize> Clone for $type<M, N, K> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<M, const N: usize, const K: usize> Copy for $type<M, N, K> {}
    )*};
}
#[cfg(target_arch = "x86_64")]
pub(super) use copyable;
