//! Arithmetic on secret scalars, in constant time, and wiping what it leaves behind.

use crypto_bigint::modular::{FixedMontyForm, FixedMontyParams};
use crypto_bigint::{Odd, U576};

use crate::engine::field::Uint;

pub type Scalar = FixedMontyForm<{ U576::LIMBS }>;

/// The integers modulo n.
pub struct Scalars(FixedMontyParams<{ U576::LIMBS }>);

impl Scalars {
    pub fn new(n: &Uint) -> Self {
        Self(FixedMontyParams::new_vartime(Odd::new(Self::widen(n)).expect("n is odd")))
    }

    fn widen(x: &Uint) -> U576 {
        U576::from_le_slice(x.0.map(u64::to_le_bytes).as_flattened())
    }

    /// x mod n, for any x.
    pub fn get(&self, x: &Uint) -> Scalar {
        Scalar::new(&Self::widen(x), &self.0)
    }

    pub fn plain(x: &Scalar) -> Uint {
        Uint::from_le_bytes(&x.retrieve().to_le_bytes())
    }
}

/// Runs `work`, then clears the stack that it used.
pub fn wiping<T>(work: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn below<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    let result = below(work);
    zeroize::zeroize_stack::<{ 32 << 10 }>();
    result
}
