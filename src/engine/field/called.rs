//! Field operations as calls, for long formulas that are seldom run.
//!
//! Inlined, each product of a formula is optimized by itself, once for every field. That lengthens
//! the build, and pays only where the formula is hot.

use super::Ring;

/// An element whose operations are never inlined. A pack, which is slow outside its packer's
/// `run`, is wrapped only by tests.
#[derive(Clone, Copy)]
pub struct Called<R>(pub R);

macro_rules! called {
    ($($trait:ident::$method:ident($($other:ident)?)),*) => {$(
        impl<R: Ring> std::ops::$trait for Called<R> {
            type Output = Self;

            #[inline(never)]
            fn $method(self $(, $other: Self)?) -> Self {
                Self(self.0.$method($($other.0)?))
            }
        }
    )*};
}
called!(Add::add(other), Sub::sub(other), Mul::mul(other), Neg::neg());

impl<R: Ring> Ring for Called<R> {
    #[inline(never)]
    fn square(self) -> Self {
        Self(self.0.square())
    }

    #[inline(never)]
    fn square_unsigned(&self) -> Self {
        Self(self.0.square_unsigned())
    }

    #[inline(never)]
    fn times_less(&self, other: &Self, less: &Self) -> Self {
        Self(self.0.times_less(&other.0, &less.0))
    }

    #[inline(never)]
    fn square_less(&self, less: &Self) -> Self {
        Self(self.0.square_less(&less.0))
    }

    #[inline(never)]
    fn tidy(self) -> Self {
        Self(self.0.tidy())
    }

    #[inline(never)]
    fn trim(self) -> Self {
        Self(self.0.trim())
    }
}
