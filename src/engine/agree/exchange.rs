//! The keys of an exchange, and the shared point K that they define (SP 800-56A, §5.7).

use zeroize::Zeroizing;

use super::terms::Product;
use crate::engine::field::Uint;
use crate::engine::scheme::{PublicKey, SecretKey};

/// Valid keys, all on one Weierstrass curve.
#[derive(Clone, Copy)]
pub struct Exchange<'a> {
    pub key: &'a SecretKey,
    pub peer: &'a PublicKey,
    /// Ours and the peer's, which make the scheme ECMQV and not ECDH. In one-pass ECMQV, one side's
    /// static key stands in.
    pub ephemerals: Option<(&'a SecretKey, &'a PublicKey)>,
}

impl Exchange<'_> {
    pub fn scheme(&self) -> &'static str {
        if self.ephemerals.is_some() { "ecmqv" } else { "ecdh" }
    }

    /// Our public keys and the peer's, each static first.
    pub fn sides(&self) -> [Vec<PublicKey>; 2] {
        let (ours, theirs) = self.ephemerals.map(|(x, y)| (*x.public(), *y)).unzip();
        [(*self.key.public(), ours), (*self.peer, theirs)]
            .map(|(key, ephemeral)| [key].into_iter().chain(ephemeral).collect())
    }

    /// The terms of K. With our keys a and x, the peer's B and Y, and the cofactor h, it is h·a·B in
    /// ECDH, and h·(x + avf(X)·a)·(Y + avf(Y)·B) in ECMQV.
    pub(super) fn products(&self) -> Vec<Product> {
        let order = self.key.order();
        let (a, h) = (self.key.scalar(), Uint::new(self.peer.curve.cofactor.into()));
        let product = |scalar, key: &PublicKey| Product {
            scalar: Zeroizing::new(order.mul(&h, &scalar)),
            point: [key.point.x, key.point.y],
        };
        let Some((x, y)) = self.ephemerals else { return vec![product(a, self.peer)] };
        let implicit = order.add(&x.scalar(), &order.mul(&associate(x.public()), &a));
        vec![product(implicit, y), product(order.mul(&implicit, &associate(y)), self.peer)]
    }
}

/// avf: the low bits of x, half as many as n has, under a leading 1.
fn associate(key: &PublicKey) -> Uint {
    let half = key.curve.n.bits().div_ceil(2);
    key.point.x.split_at(half).0 + Uint::power_of_two(half)
}
