//! What a shared point is summed from, as plain integers.

use zeroize::Zeroizing;

use crate::engine::field::Uint;

/// The coordinates of a point of order n.
pub type Place = [Uint; 2];

/// A secret `scalar` below n, times a public `point`.
pub struct Product {
    pub scalar: Zeroizing<Uint>,
    pub point: Place,
}

/// A signature's claim that Δ = u·G + v·`issuer` − `commitment` is O.
pub struct Certified {
    pub u: Uint,
    pub v: Uint,
    pub issuer: Place,
    pub commitment: Place,
}
