//! Tells which points of an Edwards curve lie in the subgroup of order n, by two powers in the field.
//!
//! Needs a cofactor of 4 or 8. The points of small order form a cyclic group, so P lies in the subgroup
//! exactly when it can be halved as often as the cofactor can.
//!
//! A halving goes backwards through two isogenies of degree 2 (Pornin 2022). Only the first is taken
//! here. It comes from E′: V² = U·(U + 1)·(U − d), and its kernel is K = (0, 0). P has a preimage P′
//! exactly when u = (1 + d)·(y + 1)/(y − 1) is a square w², and then
//!
//! ```text
//! U = (w² + d − 1)/2 + w/x,    V = w·U.
//! ```
//!
//! With a cofactor of 8, the points of small order on E′ form Z/2 × Z/4, and P lies in the subgroup exactly
//! when the small component of P′ is O or K. A Tate pairing of order 4 has just that kernel (Koshelev
//! 2022). It is the quartic character of (V − λ·X)²/X, where X = U + 1, and V = λ·X is the tangent at a
//! point of order 4. With a cofactor of 4 they form Z/2 × Z/2, and the quadratic character of X serves.

use super::edwards_formulas::{Edwards, Niels};
use super::{Curve, Domain, Group, SubgroupTest};
use crate::engine::collect::{CollectVec, MapVec};
use crate::engine::field::{Chain, PrimeField, powers};

pub struct EdwardsSubgroup<F> {
    curve: Edwards<F>,
    /// λ. There is none if the cofactor is 4.
    slope: Option<F>,
}

impl<F: PrimeField> EdwardsSubgroup<F> {
    pub fn new(&Domain { curve, cofactor, .. }: &Domain<Edwards<F>>) -> Self {
        let roots = F::roots(&[-F::ONE, F::ONE + curve.d]);
        let i = roots[0].expect("−1 is a square");
        // The tangents have the slopes ±i·(√(1 + d) ± 1). The character is λ's quadratic one at K, so
        // λ must be a square. The two choices multiply to −d, so exactly one of them is.
        let slope = roots[1].map(|root| {
            let [first, second] = [i * (root - F::ONE), i * (root + F::ONE)];
            if first.is_square() { first } else { second }
        });
        assert_eq!(cofactor, if slope.is_some() { 8 } else { 4 }, "no test for this cofactor");
        Self { curve, slope }
    }

    /// The value whose quartic character decides, given 1/√((1 + d)·(y² − 1)). Denominators are cleared
    /// by fourth powers. It is 0 only for some points of small order. Cost: 8M + 3S.
    fn pairing_value(&self, [x, y]: [F; 2], inverse_root: F) -> F {
        let d = self.curve.d;
        let w = (F::ONE + d) * (y + F::ONE) * inverse_root;
        // U and X, each times 2x.
        let abscissa = (w.square() + d - F::ONE) * x + w.double();
        let shifted = abscissa + x.double();
        let vertical = x.double() * shifted;
        match self.slope {
            Some(slope) => ((w * abscissa - slope * shifted) * vertical).square() * vertical,
            None => vertical.square(),
        }
    }
}

impl<F: PrimeField> SubgroupTest<Niels<F>> for EdwardsSubgroup<F> {
    fn contains(&self, points: &[Niels<F>]) -> Vec<bool> {
        let curve = &self.curve;
        let coordinates = points.map_vec(|point| curve.coordinates(point));
        let radicands = coordinates.map_vec(|[_, y]| (F::ONE + curve.d) * (y.square() - F::ONE));
        let value = |(&point, root): (_, Option<F>)| {
            root.map_or(F::ZERO, |root| self.pairing_value(point, root))
        };
        let values = coordinates.iter().zip(F::inverse_roots(&radicands)).map(value).collect_vec();
        let characters = powers(&values, &Chain::new(&(F::SIZE >> 2)));
        let passes = |(point, character)| character == F::ONE || point == curve.identity();
        points.iter().copied().zip(characters).map(passes).collect_vec()
    }
}

impl<F: PrimeField> Niels<F> {
    /// Whether 8·P = O. Those points have xy = 0, or x² + y² = 0 if their order is 8. Cost: 2S.
    pub fn has_small_order(&self) -> bool {
        self.dxy.is_zero() || (self.sum.square() + self.difference.square()).is_zero()
    }
}
