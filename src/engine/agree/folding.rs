//! Draws the λ's, and writes Σ λᵢ·Δᵢ as a sum of multiples (Struik 2011, equations 4 and 5).
//!
//! The work on a λ takes variable time. Each is used once, and drawn after the peer's tag is
//! fixed, so what its timing might tell comes too late.

use num_bigint::BigUint;
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::Rng;
use zeroize::Zeroizing;

use super::terms::{Certified, Place, Product};
use crate::engine::field::{Order, Uint};
use crate::engine::mul::naf;

/// A forger may aim at K or −K, which have the same x. This many bits leave 128 after that.
const FEWEST_BITS: usize = 130;

/// u·G + Σ ±scalar·point.
#[derive(Default)]
pub struct Folded {
    pub u: Uint,
    pub terms: Vec<Multiple>,
}

pub struct Multiple {
    pub scalar: Uint,
    pub point: Place,
    pub negate: bool,
}

/// a·`key` − λ·`commitment`, where λ has digits only where a has.
pub struct Joint {
    pub key: Place,
    pub commitment: Option<Place>,
    /// Positions, each with the digit of a, which is ±1, and that of λ, which may also be 0.
    pub digits: Zeroizing<Vec<(usize, [i16; 2])>>,
}

impl Folded {
    /// Adds λ·(Δ + R).
    fn add_right_side(&mut self, order: &Order, claim: &Certified, lambda: &Uint) {
        self.u = order.add(&self.u, &order.mul(lambda, &claim.u));
        let scalar = order.mul(lambda, &claim.v);
        self.terms.push(Multiple { scalar, point: claim.issuer, negate: false });
    }
}

/// Equation 4: each λ is uniform, not zero, and half as long as n.
pub fn uniformly(order: &Order, claims: &[Certified], rng: &mut ChaCha20Rng) -> Folded {
    let (bits, mut folded) = (order.bits().div_ceil(2).max(FEWEST_BITS), Folded::default());
    for claim in claims {
        let lambda = Uint::random(rng, bits) + Uint::ONE;
        folded.add_right_side(order, claim, &lambda);
        folded.terms.push(Multiple { scalar: lambda, point: claim.commitment, negate: true });
    }
    folded
}

/// Equation 5: λ·R costs no additions, since λ's digits stand where the secret's NAF has its own.
///
/// With w such places there are 3^w − 1 values of λ. `None` unless that is more than √n, as it is
/// for about nine keys in ten.
pub fn along_naf(
    order: &Order,
    product: &Product,
    claim: Option<&Certified>,
    rng: &mut ChaCha20Rng,
) -> Option<(Joint, Folded)> {
    let digits = naf(&product.scalar).into_iter().map(|a| (a.position.into(), [a.value, 0]));
    let mut joint = Joint {
        key: product.point,
        commitment: claim.map(|claim| claim.commitment),
        digits: Zeroizing::new(digits.collect()),
    };
    let mut folded = Folded::default();
    if let Some(claim) = claim {
        if !has_enough_digits(order, joint.digits.len()) {
            return None;
        }
        let lambda = std::iter::repeat_with(|| draw_digits(order, &mut joint.digits, rng))
            .find(|lambda| !lambda.is_zero())?;
        folded.add_right_side(order, claim, &lambda);
    }
    Some((joint, folded))
}

pub fn has_enough_digits(order: &Order, weight: usize) -> bool {
    (BigUint::from(3_u8).pow(weight as u32) - 1_u8).pow(2) > BigUint::from(*order.n())
}

/// Draws λ's digits, and gives λ mod n.
fn draw_digits(order: &Order, digits: &mut [(usize, [i16; 2])], rng: &mut ChaCha20Rng) -> Uint {
    // A NAF of a number below n is less than 4n in size, whatever its digits become.
    let mut lambda = order.n().times(4);
    for (position, [_, digit]) in digits {
        *digit = (rng.next_u64() % 3) as i16 - 1;
        lambda = lambda + Uint::power_of_two(*position).times((*digit).into());
    }
    order.reduce(lambda)
}
