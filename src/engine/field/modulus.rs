//! The constants of a prime field.

use super::Uint;
use super::reduction::Reduction;

/// A prime of N limbs. `prime_field!` implements it.
pub trait Modulus<const N: usize>: Send + Sync + Sized + 'static {
    const P: Uint;
    /// A non-square g. It generates the multiplicative group, as far as p − 1 has been factored.
    const GENERATOR: u64;
    /// g^q, where p − 1 = 2^s·q with q odd.
    const ROOT_OF_UNITY: Uint;
    type Reduction: Reduction<N>;
}
