//! The arithmetic under ark-ff's `Fp`. It runs on our kernels and, unlike ark-ff's own backend, never
//! branches on its data and lets each prime choose its reduction.

use std::marker::PhantomData;

use ark_ff::{BigInt, Fp, FpConfig, SqrtPrecomputation, Zero};

use super::Uint;
use super::inverse::invert;
use super::modulus::Modulus;
use super::reduction::{Reduction, negated_inverse};
use crate::engine::arch::ops::{self, Op};
use crate::engine::arch::product::{Multiplier, Portable};
use crate::engine::arch::{cpu, limbs};

pub type Ark<M, const N: usize> = Fp<Backend<M>, N>;

/// p − 1, for an odd p.
pub const fn less_one(mut p: Uint) -> Uint {
    p.0[0] -= 1;
    p
}

/// x·2^`shift` mod p, by doubling: for constants.
const fn shifted<const N: usize>(x: Uint, shift: usize, p: Uint) -> [u64; N] {
    let (mut x, mut done) = (x.low::<N>(), 0);
    while done < shift {
        let (mut less_p, mut carry, mut borrow, mut i) = ([0; N], 0, 0, 0);
        while i < N {
            (x[i], carry) = (x[i] << 1 | carry, x[i] >> 63);
            let difference = x[i] as i128 - p.0[i] as i128 - borrow;
            (less_p[i], borrow) = (difference as u64, (difference < 0) as i128);
            i += 1;
        }
        if carry == 1 || borrow == 0 {
            x = less_p;
        }
        done += 1;
    }
    x
}

pub struct Backend<M>(PhantomData<M>);

/// The arithmetic on limbs behind [`Backend`].
pub struct Limbs<M, const N: usize>(PhantomData<M>);

impl<M: Modulus<N>, const N: usize> Limbs<M, N> {
    const P: [u64; N] = M::P.low();
    const INVERSE: u64 = negated_inverse(M::P.0[0]);
    pub const SHIFT: usize = <M::Reduction as Reduction<N>>::SHIFT;
    const R2: [u64; N] = shifted(Uint::ONE, 2 * Self::SHIFT, M::P);

    const fn constant(x: Uint) -> Ark<M, N> {
        Self::element(shifted(x, Self::SHIFT, M::P))
    }

    #[inline(always)]
    pub const fn element(limbs: [u64; N]) -> Ark<M, N> {
        Fp(BigInt(limbs), PhantomData)
    }

    #[inline(always)]
    pub fn mul_on(cpu: impl Multiplier, a: &[u64; N], b: &[u64; N]) -> [u64; N] {
        M::Reduction::reduce(cpu, cpu.mul(a, b), &Self::P, Self::INVERSE)
    }

    #[inline(always)]
    pub fn square_on(cpu: impl Multiplier, a: &[u64; N]) -> [u64; N] {
        M::Reduction::reduce(cpu, cpu.square(a), &Self::P, Self::INVERSE)
    }

    /// Inlined, a product of up to four limbs stays in registers. Longer ones are worth a call.
    const INLINE: bool = <M::Reduction as Reduction<N>>::IS_SHORT && !cfg!(debug_assertions);

    #[inline(always)]
    fn mul(a: [u64; N], b: [u64; N]) -> [u64; N] {
        if const { Self::INLINE } { Self::dispatch_mul(a, b) } else { Self::call_mul(a, b) }
    }

    #[inline(always)]
    fn square(a: [u64; N]) -> [u64; N] {
        if const { Self::INLINE } { Self::dispatch_square(a) } else { Self::call_square(a) }
    }

    #[inline(never)]
    fn call_mul(a: [u64; N], b: [u64; N]) -> [u64; N] {
        Self::dispatch_mul(a, b)
    }

    #[inline(never)]
    fn call_square(a: [u64; N]) -> [u64; N] {
        Self::dispatch_square(a)
    }

    #[inline(always)]
    fn dispatch_mul(a: [u64; N], b: [u64; N]) -> [u64; N] {
        #[cfg(target_arch = "x86_64")]
        if let Some(adx) = crate::engine::arch::Adx::active() {
            return Self::mul_on(adx, &a, &b);
        }
        limbs::apart(Self::portable_mul(limbs::apart(a), limbs::apart(b)))
    }

    #[inline(always)]
    fn dispatch_square(a: [u64; N]) -> [u64; N] {
        #[cfg(target_arch = "x86_64")]
        if let Some(adx) = crate::engine::arch::Adx::active() {
            return Self::square_on(adx, &a);
        }
        limbs::apart(Self::portable_square(limbs::apart(a)))
    }

    #[cfg_attr(target_arch = "x86_64", cold)]
    #[inline(never)]
    fn portable_mul(a: [u64; N], b: [u64; N]) -> [u64; N] {
        cpu::wake();
        ops::count(Op::Mul, 1);
        Self::mul_on(Portable, &a, &b)
    }

    #[cfg_attr(target_arch = "x86_64", cold)]
    #[inline(never)]
    fn portable_square(a: [u64; N]) -> [u64; N] {
        cpu::wake();
        ops::count(Op::Square, 1);
        Self::square_on(Portable, &a)
    }
}

impl<M: Modulus<N>, const N: usize> FpConfig<N> for Backend<M> {
    const MODULUS: BigInt<N> = BigInt(M::P.low());
    const GENERATOR: Ark<M, N> = Limbs::constant(Uint::new(M::GENERATOR));
    const ZERO: Ark<M, N> = Limbs::element([0; N]);
    const ONE: Ark<M, N> = Limbs::constant(Uint::ONE);
    const NEG_ONE: Ark<M, N> = Limbs::constant(less_one(M::P));
    const TWO_ADICITY: u32 = Self::MODULUS.two_adic_valuation();
    const TWO_ADIC_ROOT_OF_UNITY: Ark<M, N> = Limbs::constant(M::ROOT_OF_UNITY);
    const SQRT_PRECOMP: Option<SqrtPrecomputation<Ark<M, N>>> =
        Some(SqrtPrecomputation::TonelliShanks {
            two_adicity: Self::TWO_ADICITY,
            quadratic_nonresidue_to_trace: Self::TWO_ADIC_ROOT_OF_UNITY,
            trace_of_modulus_minus_one_div_two:
                &<Ark<M, N> as ark_ff::PrimeField>::TRACE_MINUS_ONE_DIV_TWO.0,
        });

    #[inline(always)]
    fn add_assign(a: &mut Ark<M, N>, b: &Ark<M, N>) {
        a.0.0 = limbs::add_mod(&a.0.0, &b.0.0, &Limbs::<M, N>::P);
    }

    #[inline(always)]
    fn sub_assign(a: &mut Ark<M, N>, b: &Ark<M, N>) {
        a.0.0 = limbs::sub_mod(&a.0.0, &b.0.0, &Limbs::<M, N>::P);
    }

    #[inline(always)]
    fn double_in_place(a: &mut Ark<M, N>) {
        *a = *a + *a;
    }

    #[inline(always)]
    fn neg_in_place(a: &mut Ark<M, N>) {
        *a = Self::ZERO - *a;
    }

    #[inline(always)]
    fn mul_assign(a: &mut Ark<M, N>, b: &Ark<M, N>) {
        a.0.0 = Limbs::<M, N>::mul(a.0.0, b.0.0);
    }

    #[inline(always)]
    fn square_in_place(a: &mut Ark<M, N>) {
        a.0.0 = Limbs::<M, N>::square(a.0.0);
    }

    fn sum_of_products<const T: usize>(a: &[Ark<M, N>; T], b: &[Ark<M, N>; T]) -> Ark<M, N> {
        a.iter().zip(b).map(|(a, b)| *a * b).sum()
    }

    fn inverse(a: &Ark<M, N>) -> Option<Ark<M, N>> {
        let plain = || Uint::from_limbs(&Self::into_bigint(*a).0);
        let inverse = || Self::from_bigint(BigInt(invert(&plain(), &M::P).low()));
        ops::count_as(Op::Invert, 1, inverse).filter(|inverse| !inverse.is_zero())
    }

    #[inline]
    fn from_bigint(x: BigInt<N>) -> Option<Ark<M, N>> {
        let plain = (x < Self::MODULUS).then(|| Limbs::element(x.0))?;
        Some(match Limbs::<M, N>::SHIFT {
            0 => plain,
            _ => plain * Limbs::element(Limbs::<M, N>::R2),
        })
    }

    #[inline]
    fn into_bigint(a: Ark<M, N>) -> BigInt<N> {
        let (p, inverse) = (&Limbs::<M, N>::P, Limbs::<M, N>::INVERSE);
        BigInt(M::Reduction::reduce(Portable, [a.0.0, [0; N]], p, inverse))
    }
}
