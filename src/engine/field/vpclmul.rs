//! Two elements of GF(2^m) on VPCLMULQDQ, one in each half of the registers.

use std::marker::PhantomData;
use std::ops::{Add, Mul, Neg, Sub};

use super::binary::Gf2;
use super::pack::{Packer, Ring};
use super::polynomial::{Polynomial, Products};
use crate::engine::arch::avx2::I64x4;
use crate::engine::arch::vpclmul::Vpclmul;

#[derive(Clone, Copy)]
pub struct VpclmulPack<P, const H: usize> {
    cpu: Vpclmul,
    pairs: [I64x4; H],
    field: PhantomData<P>,
}

impl<P: Polynomial<H>, const H: usize> Ring for VpclmulPack<P, H> {
    #[inline(always)]
    fn square(self) -> Self {
        let (cpu, a) = (self.cpu, &self.pairs);
        Self {
            pairs: cpu.run(
                #[inline(always)]
                move || Products::<P, H>::square(cpu, a),
            ),
            ..self
        }
    }
}

impl<P: Polynomial<H>, const H: usize> Mul for VpclmulPack<P, H> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let (cpu, a, b) = (self.cpu, &self.pairs, &other.pairs);
        Self {
            pairs: cpu.run(
                #[inline(always)]
                move || Products::<P, H>::mul(cpu, a, b),
            ),
            ..self
        }
    }
}

impl<P: Polynomial<H>, const H: usize> Add for VpclmulPack<P, H> {
    type Output = Self;

    #[expect(clippy::suspicious_arithmetic_impl, reason = "the characteristic is 2")]
    #[inline(always)]
    fn add(mut self, other: Self) -> Self {
        for i in 0..H {
            self.pairs[i] = self.pairs[i] ^ other.pairs[i];
        }
        self
    }
}

impl<P: Polynomial<H>, const H: usize> Sub for VpclmulPack<P, H> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.add(other)
    }
}

impl<P: Polynomial<H>, const H: usize> Neg for VpclmulPack<P, H> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self
    }
}

impl<P: Polynomial<H>, const H: usize> Packer<Gf2<P, H>> for Vpclmul {
    type Pack = VpclmulPack<P, H>;
    const WIDTH: usize = 2;

    #[inline(always)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.run(work)
    }

    #[inline(always)]
    fn load<'a>(self, element: impl Fn(usize) -> &'a Gf2<P, H>) -> VpclmulPack<P, H> {
        let (first, second) = (&element(0).0, &element(1).0);
        let mut pairs = [self.avx2().splat(0); H];
        for i in 0..H {
            pairs[i] = self.avx2().load([first[i][0], first[i][1], second[i][0], second[i][1]]);
        }
        VpclmulPack { cpu: self, pairs, field: PhantomData }
    }

    #[inline(always)]
    fn store(self, pack: VpclmulPack<P, H>, mut put: impl FnMut(usize, Gf2<P, H>)) {
        let (mut first, mut second) = ([[0; 2]; H], [[0; 2]; H]);
        for i in 0..H {
            let [a, b, c, d] = pack.pairs[i].store();
            (first[i], second[i]) = ([a, b], [c, d]);
        }
        put(0, Gf2::new(first));
        put(1, Gf2::new(second));
    }

    #[inline(always)]
    fn copy_place(
        (to, i): (&mut VpclmulPack<P, H>, usize),
        (from, j): (&VpclmulPack<P, H>, usize),
    ) {
        for (to, from) in to.pairs.iter_mut().zip(&from.pairs) {
            to.copy_lane(2 * i, from, 2 * j);
            to.copy_lane(2 * i + 1, from, 2 * j + 1);
        }
    }

    #[inline(always)]
    fn select(
        self,
        condition: impl Fn(usize) -> bool,
        yes: VpclmulPack<P, H>,
        mut no: VpclmulPack<P, H>,
    ) -> VpclmulPack<P, H> {
        let mask = |place| u64::from(condition(place)).wrapping_neg();
        let mask = self.avx2().load([mask(0), mask(0), mask(1), mask(1)]);
        for i in 0..H {
            no.pairs[i] = mask.select(yes.pairs[i], no.pairs[i]);
        }
        no
    }
}
