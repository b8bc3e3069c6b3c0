//! arkworks's G₁ as a [`Group`], so that the engine's sums and coefficients work in it.

use ark_bls12_381::{G1Affine, G1Projective};
use ark_ec::{AdditiveGroup, AffineRepr, CurveGroup};
use ark_ff::Zero;

use crate::engine::arch::ops::{self, Op};
use crate::engine::curve::{Domain, Group};
use crate::engine::field::Order;
use crate::engine::mul::Multiples;
use crate::engine::other_schemes::OtherScheme;

#[derive(Clone, Copy)]
pub struct G1;

impl G1 {
    pub fn multiples() -> Multiples<Self> {
        let (generator, order) = (G1Affine::generator(), Order::new(OtherScheme::Bls.order()));
        Multiples::by_doubling(&Domain { curve: Self, generator, order, cofactor: 1 })
    }
}

impl Group for G1 {
    type Affine = G1Affine;
    type Point = G1Projective;

    fn identity(&self) -> G1Affine {
        G1Affine::zero()
    }

    fn is_identity(&self, p: &G1Projective) -> bool {
        p.is_zero()
    }

    fn project(&self, p: &G1Affine) -> G1Projective {
        p.into_group()
    }

    fn normalize(&self, points: &[G1Projective]) -> Vec<G1Affine> {
        G1Projective::normalize_batch(points)
    }

    fn signed(&self, p: &G1Affine, negate: bool) -> G1Affine {
        if negate { -*p } else { *p }
    }

    fn neg(&self, p: &G1Projective) -> G1Projective {
        -*p
    }

    #[inline(never)]
    fn add(&self, p: &G1Projective, q: &G1Projective) -> G1Projective {
        ops::count(Op::PointAdd, 1);
        *p + q
    }

    #[inline(never)]
    fn add_affine(&self, p: &G1Projective, q: &G1Affine) -> G1Projective {
        ops::count(Op::PointAdd, 1);
        *p + q
    }

    #[inline(never)]
    fn double(&self, p: &G1Projective, times: usize) -> G1Projective {
        ops::count(Op::PointDouble, times);
        (0..times).fold(*p, |p, _| p.double())
    }
}
