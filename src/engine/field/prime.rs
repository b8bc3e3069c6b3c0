//! GF(p): ark-ff's `Fp`, with a backend that runs on our kernels and never branches on its data.

use std::marker::PhantomData;

use ark_ff::{BigInt, Fp, FpConfig, SqrtPrecomputation};

use super::power::power_all;
use super::reduction::{Reduction, negated_inverse};
use super::roots::Roots;
use super::{Field, Mask, PrimeField, Uint};
use crate::engine::arch::ops::{self, Op};
use crate::engine::arch::product::{Multiplier, Portable};
use crate::engine::arch::{cpu, limbs};

/// A prime of N limbs. [`prime_field`] implements it.
pub trait Modulus<const N: usize>: Send + Sync + Sized + 'static {
    const P: Uint;
    /// A generator g of the multiplicative group.
    const GENERATOR: u64;
    /// g^q, where p − 1 = 2^s·q with q odd.
    const ROOT_OF_UNITY: Uint;
    type Reduction: Reduction<N>;

    fn roots() -> &'static Roots<Gf<Self, N>>;
}

pub type Gf<M, const N: usize> = Fp<Backend<M>, N>;

/// Declares a prime field. The root of unity may be left out where it is −1, as for p ≡ 3 mod 4.
macro_rules! prime_field {
    ($(#[$doc:meta])* $name:ident($modulus:ident) {
        limbs: $n:literal, reduction: $reduction:ty, generator: $generator:literal,
        p: $p:literal $(, root_of_unity: $root:literal)? $(,)?
    }) => {
        $(#[$doc])*
        pub type $name = prime::Gf<$modulus, $n>;
        pub struct $modulus;

        impl prime::Modulus<$n> for $modulus {
            const P: Uint = Uint::from_hex($p);
            const GENERATOR: u64 = $generator;
            const ROOT_OF_UNITY: Uint = [$(Uint::from_hex($root),)? prime::less_one(Self::P)][0];
            type Reduction = $reduction;

            fn roots() -> &'static roots::Roots<$name> {
                static ROOTS: std::sync::OnceLock<roots::Roots<$name>> = std::sync::OnceLock::new();
                ROOTS.get_or_init(|| roots::Roots::new(&Self::ROOT_OF_UNITY))
            }
        }
    };
}
pub(super) use prime_field;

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
    const SHIFT: usize = <M::Reduction as Reduction<N>>::SHIFT;
    const R2: [u64; N] = shifted(Uint::ONE, 2 * Self::SHIFT, M::P);

    const fn constant(x: Uint) -> Gf<M, N> {
        Self::element(shifted(x, Self::SHIFT, M::P))
    }

    #[inline(always)]
    pub const fn element(limbs: [u64; N]) -> Gf<M, N> {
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

    #[inline]
    fn mul(a: &[u64; N], b: &[u64; N]) -> [u64; N] {
        #[cfg(target_arch = "x86_64")]
        if let Some(adx) = crate::engine::arch::Adx::active() {
            return Self::mul_on(adx, a, b);
        }
        Self::portable_mul(a, b)
    }

    #[inline]
    fn square(a: &[u64; N]) -> [u64; N] {
        #[cfg(target_arch = "x86_64")]
        if let Some(adx) = crate::engine::arch::Adx::active() {
            return Self::square_on(adx, a);
        }
        Self::portable_square(a)
    }

    #[cfg_attr(target_arch = "x86_64", cold, inline(never))]
    fn portable_mul(a: &[u64; N], b: &[u64; N]) -> [u64; N] {
        cpu::wake();
        ops::count(Op::Mul, 1);
        Self::mul_on(Portable, a, b)
    }

    #[cfg_attr(target_arch = "x86_64", cold, inline(never))]
    fn portable_square(a: &[u64; N]) -> [u64; N] {
        cpu::wake();
        ops::count(Op::Square, 1);
        Self::square_on(Portable, a)
    }
}

impl<M: Modulus<N>, const N: usize> FpConfig<N> for Backend<M> {
    const MODULUS: BigInt<N> = BigInt(M::P.low());
    const GENERATOR: Gf<M, N> = Limbs::constant(Uint::new(M::GENERATOR));
    const ZERO: Gf<M, N> = Limbs::element([0; N]);
    const ONE: Gf<M, N> = Limbs::constant(Uint::ONE);
    const NEG_ONE: Gf<M, N> = Limbs::constant(less_one(M::P));
    const TWO_ADICITY: u32 = Self::MODULUS.two_adic_valuation();
    const TWO_ADIC_ROOT_OF_UNITY: Gf<M, N> = Limbs::constant(M::ROOT_OF_UNITY);
    const SQRT_PRECOMP: Option<SqrtPrecomputation<Gf<M, N>>> =
        Some(SqrtPrecomputation::TonelliShanks {
            two_adicity: Self::TWO_ADICITY,
            quadratic_nonresidue_to_trace: Self::TWO_ADIC_ROOT_OF_UNITY,
            trace_of_modulus_minus_one_div_two:
                &<Gf<M, N> as ark_ff::PrimeField>::TRACE_MINUS_ONE_DIV_TWO.0,
        });

    #[inline(always)]
    fn add_assign(a: &mut Gf<M, N>, b: &Gf<M, N>) {
        a.0.0 = limbs::add_mod(&a.0.0, &b.0.0, &Limbs::<M, N>::P);
    }

    #[inline(always)]
    fn sub_assign(a: &mut Gf<M, N>, b: &Gf<M, N>) {
        a.0.0 = limbs::sub_mod(&a.0.0, &b.0.0, &Limbs::<M, N>::P);
    }

    #[inline(always)]
    fn double_in_place(a: &mut Gf<M, N>) {
        *a = *a + *a;
    }

    #[inline(always)]
    fn neg_in_place(a: &mut Gf<M, N>) {
        *a = Self::ZERO - *a;
    }

    #[inline(always)]
    fn mul_assign(a: &mut Gf<M, N>, b: &Gf<M, N>) {
        a.0.0 = Limbs::<M, N>::mul(&a.0.0, &b.0.0);
    }

    #[inline(always)]
    fn square_in_place(a: &mut Gf<M, N>) {
        a.0.0 = Limbs::<M, N>::square(&a.0.0);
    }

    fn sum_of_products<const T: usize>(a: &[Gf<M, N>; T], b: &[Gf<M, N>; T]) -> Gf<M, N> {
        a.iter().zip(b).map(|(a, b)| *a * b).sum()
    }

    fn inverse(a: &Gf<M, N>) -> Option<Gf<M, N>> {
        let inverse = || Gf::from_uint(&super::inverse::invert(&a.to_uint(), &M::P));
        ops::count_as(Op::Invert, 1, inverse).filter(|inverse| !inverse.is_zero())
    }

    #[inline]
    fn from_bigint(x: BigInt<N>) -> Option<Gf<M, N>> {
        let plain = (x < Self::MODULUS).then(|| Limbs::element(x.0))?;
        Some(match Limbs::<M, N>::SHIFT {
            0 => plain,
            _ => plain * Limbs::element(Limbs::<M, N>::R2),
        })
    }

    #[inline]
    fn into_bigint(a: Gf<M, N>) -> BigInt<N> {
        let (p, inverse) = (&Limbs::<M, N>::P, Limbs::<M, N>::INVERSE);
        BigInt(M::Reduction::reduce(Portable, [a.0.0, [0; N]], p, inverse))
    }
}

impl<M: Modulus<N>, const N: usize> Field for Gf<M, N> {
    const ZERO: Self = Backend::<M>::ZERO;
    const ONE: Self = Backend::<M>::ONE;
    const SIZE: Uint = M::P;
    const BITS: usize = M::P.bits();

    fn from_uint(value: &Uint) -> Option<Self> {
        limbs::is_zero(&value.0[N..]).then(|| Backend::from_bigint(BigInt(value.low())))?
    }

    fn to_uint(self) -> Uint {
        Uint::from_limbs(&Backend::into_bigint(self).0)
    }

    #[inline(always)]
    fn is_zero_ct(self) -> bool {
        limbs::is_zero(&self.0.0)
    }

    #[inline(always)]
    fn select_ct(mask: Mask, yes: &Self, no: &Self) -> Self {
        Limbs::element(mask.select(&yes.0.0, &no.0.0))
    }

    #[inline(always)]
    fn square(mut self) -> Self {
        Backend::square_in_place(&mut self);
        self
    }

    fn invert(self) -> Self {
        Backend::inverse(&self).unwrap_or(Field::ZERO)
    }

    fn invert_ct(self) -> Self {
        ops::count_as(Op::Invert, 1, || power_all([self], &(M::P - Uint::new(2)))[0])
    }
}

impl<M: Modulus<N>, const N: usize> PrimeField for Gf<M, N> {
    fn inverse_roots(values: &[Self]) -> Vec<Option<Self>> {
        ops::count_as(Op::Sqrt, values.len(), || M::roots().inverse_roots(values))
    }
}
