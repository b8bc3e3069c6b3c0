//! Each kernel against the portable code, and that against big integers.

use num_bigint::BigUint;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::backend::Limbs;
use super::binary::{Gf2, Gf2Config};
use super::modulus::Modulus;
use super::named::*;
use super::pack::{Alone, Packer};
use super::polynomial::Polynomial;
use super::prime::{Gf, GfConfig};
use super::toy::{P61, T7};
use super::*;
use crate::engine::arch::carryless::OnePair;
use crate::engine::arch::product::{Multiplier, Portable};
use crate::engine::curve::CurveId;

/// The kernel, or else a note that this CPU cannot test it.
#[cfg(target_arch = "x86_64")]
pub(super) fn or_note<T>(kernel: Option<T>, name: &str) -> Option<T> {
    use std::io::Write;

    if kernel.is_none() {
        writeln!(std::io::stderr(), "not tested: this CPU has no {name}").unwrap();
    }
    kernel
}

/// Numbers below `bound`: both ends, runs of ones and zeros, limbs that stress carries, and noise.
fn edgy(bound: &Uint, count: usize) -> Vec<Uint> {
    let (rng, big_bound) = (&mut ChaCha8Rng::seed_from_u64(1), BigUint::from(*bound));
    let ends = (0..3).flat_map(|i| [Uint::new(i), *bound - Uint::new(i + 1)]);
    let draw = |i: usize| {
        let mut power = || Uint::power_of_two(rng.next_u32() as usize % bound.bits());
        let x = match i % 4 {
            0 => *bound + power() - power() - power(),
            1 => power() + power() - Uint::ONE,
            2 => {
                Uint(std::array::from_fn(|_| {
                    [0, 1, !0, !1, 1 << 63, !0 >> 32, !0 << 32, 1 << 32]
                        [rng.next_u32() as usize % 8]
                }))
                .split_at(bound.bits())
                .0
            }
            _ => Uint::random(rng, bound.bits()),
        };
        Uint::from(&(BigUint::from(x) % &big_bound))
    };
    ends.chain((0..count).map(draw)).collect()
}

fn pairs<T: Copy>(values: &[T]) -> impl Iterator<Item = (T, T)> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b)))
}

fn big<F: Field>(x: F) -> BigUint {
    x.to_uint().into()
}

fn check_inverses<F: Field>(values: &[F]) {
    let mut inverses = values.to_vec();
    invert_all(&mut inverses);
    for (&x, inverse) in values.iter().zip(inverses) {
        assert_eq!(x * inverse, if x.is_zero() { F::ZERO } else { F::ONE });
        assert_eq!((x.invert(), x.invert_ct()), (inverse, inverse));
        assert_eq!(F::from_uint(&x.to_uint()), Some(x));
    }
    let nonzero: Vec<_> = values.iter().copied().filter(|x| !x.is_zero()).collect();
    for len in (0..10).chain([nonzero.len()]) {
        let expected: Vec<_> = (0..len).map(|i| values[i] * nonzero[i].invert()).collect();
        assert_eq!(quotients(&values[..len], &nonzero[..len]), expected);
    }
    assert_eq!(F::from_uint(&F::SIZE), None);
    assert_eq!(F::from_uint(&Uint::power_of_two(575)), None);
}

#[inline(never)]
fn elements_of<F: Field, P: Packer<F>>(packer: P, pack: &P::Pack) -> Vec<F> {
    pack::unpack(packer, pack)[..P::WIDTH].to_vec()
}

/// Packs against single elements, on sums as lazy as their contract allows.
fn check_packs<F: Field, P: Packer<F>>(packer: P, values: &[F]) {
    fn formulas<R: Ring>(a: R, b: R) -> [R; 11] {
        let (a, b) = (Called(a), Called(b));
        let chain = (0..20).fold(a, |x, _| (-a - b).trim() * (x.square() - b));
        let (differences, sum) = ((a - b) * (b - a), (-a - b).tidy() * a - b - b);
        let fused = (0..9).fold(a, |x, _| (b - x).times_less(&x.square_less(&(a + b + x)), &x));
        let (four, two) = ((a.square().double() + a.square() + b).tidy() * a, (a + b).trim() * b);
        let power = (0..9).fold((-a - b).tidy(), |x, _| x.square_unsigned().square_unsigned() * b);
        [a, a * b, a.square(), (a - b).square(), differences, sum, chain, fused, four, two, power]
            .map(|x| x.0)
    }
    let load = |elements: &[F]| {
        packer.run(
            #[inline(always)]
            || packer.load(|i| &elements[i]),
        )
    };
    let (firsts, seconds): (Vec<_>, Vec<_>) = pairs(values).unzip();
    for (xs, ys) in firsts.chunks_exact(P::WIDTH).zip(seconds.chunks_exact(P::WIDTH)) {
        let (a, b) = (load(xs), load(ys));
        let expected: Vec<_> = xs.iter().zip(ys).map(|(&x, &y)| formulas(x, y)).collect();
        for (j, result) in formulas(a, b).iter().enumerate() {
            let expected: Vec<_> = expected.iter().map(|results| results[j]).collect();
            assert_eq!(elements_of(packer, result), expected, "{j}: {xs:?}, {ys:?}");
        }
        let mut mixed = a;
        P::copy_place((&mut mixed, 0), (&b, P::WIDTH - 1));
        assert_eq!(elements_of(packer, &mixed), [&ys[P::WIDTH - 1..], &xs[1..]].concat());
        let chosen: Vec<_> =
            (0..P::WIDTH).map(|i| if i % 3 == 0 { xs[i] } else { ys[i] }).collect();
        assert_eq!(elements_of(packer, &packer.select(|i| i % 3 == 0, a, b)), chosen);
    }
}

fn check_products<M: Modulus<N>, const N: usize>(cpu: impl Multiplier, stored: &[Uint]) {
    let (p, shift) = (BigUint::from(M::P), Limbs::<M, N>::SHIFT);
    for (a, b) in pairs(stored) {
        let product = Limbs::<M, N>::mul_on(cpu, &a.low(), &b.low());
        assert_eq!(product, Limbs::<M, N>::mul_on(Portable, &a.low(), &b.low()));
        let product = BigUint::from(Uint::from_limbs(&product));
        assert!(product < p);
        assert_eq!((product << shift) % &p, BigUint::from(a) * BigUint::from(b) % &p);
    }
    for a in stored.iter().map(Uint::low) {
        assert_eq!(Limbs::<M, N>::square_on(cpu, &a), Limbs::<M, N>::mul_on(Portable, &a, &a));
    }
}

fn check_prime<M: GfConfig<N>, const N: usize>() -> Vec<Gf<M, N>> {
    let (stored, p) = (edgy(&M::P, 120), BigUint::from(M::P));
    check_products::<M, N>(Portable, &stored);
    #[cfg(target_arch = "x86_64")]
    if let Some(adx) = or_note(crate::engine::arch::Adx::supported(), "ADX") {
        check_products::<M, N>(adx, &stored);
    }

    let values: Vec<_> = stored.iter().map(|x| Gf::<M, N>::from_limbs(x.low())).collect();
    for (a, b) in pairs(&values) {
        assert_eq!(big(a + b), (big(a) + big(b)) % &p);
        assert_eq!(big(a + -b), (big(a) + &p - big(b)) % &p);
        assert_eq!(a - b, a + -b);
        assert_eq!(big(a * b), big(a) * big(b) % &p);
    }
    check_inverses(&values);

    let odd_part = &p >> (&p - 1_u8).trailing_zeros().unwrap();
    assert_eq!(BigUint::from(M::GENERATOR).modpow(&odd_part, &p), M::ROOT_OF_UNITY.into());
    // Every length of the last group, and then everything.
    for values in (0..9).map(|len| &values[10..10 + len]).chain([&values[..]]) {
        let (roots, inverses) = (Gf::roots(values), Gf::inverse_roots(values));
        for (i, &x) in values.iter().enumerate() {
            let is_square = big(x).modpow(&(&p >> 1), &p) != &p - 1_u8;
            assert_eq!(roots[i].map(Ring::square), is_square.then_some(x));
            assert_eq!(inverses[i].map(|y| (x * y).square()), is_square.then_some(x));
            assert_eq!(x.is_square(), is_square);
        }
    }
    values
}

/// Shift and add, one bit at a time.
fn slow_product<P: Polynomial<H>, const H: usize>(a: &BigUint, b: &BigUint) -> BigUint {
    let f = BigUint::from(1_u8) << P::M | BigUint::from(P::TAIL);
    (0..P::M as u64).rev().fold(BigUint::ZERO, |mut sum, i| {
        sum <<= 1;
        if sum.bit(P::M as u64) {
            sum ^= &f;
        }
        if b.bit(i) { sum ^ a } else { sum }
    })
}

fn check_carryless<P: Polynomial<H>, const H: usize>(cpu: impl OnePair, values: &[Gf2<P, H>]) {
    for (a, b) in pairs(values) {
        assert_eq!(a.mul_on(cpu, b), a.mul_on(Portable, b));
        assert_eq!(a.square_on(cpu), a.mul_on(Portable, a));
    }
}

fn check_binary<P: Gf2Config<H>, const H: usize>() {
    let integers = edgy(&Gf2::<P, H>::SIZE, 50);
    let values: Vec<_> = integers.iter().map(|x| Gf2::<P, H>::from_uint(x).unwrap()).collect();
    for (a, b) in pairs(&values) {
        assert_eq!(big(a.mul_on(Portable, b)), slow_product::<P, H>(&big(a), &big(b)));
        assert_eq!(big(a + b), big(a) ^ big(b));
    }
    check_carryless(Portable, &values);
    #[cfg(target_arch = "x86_64")]
    {
        use crate::engine::arch::{Pclmul, vpclmul::Vpclmul};
        or_note(Pclmul::supported(), "PCLMULQDQ").inspect(|&cpu| check_carryless(cpu, &values));
        or_note(Vpclmul::supported(), "VPCLMULQDQ").inspect(|&cpu| check_packs(cpu, &values));
    }
    check_inverses(&values);

    let one_by_one: Vec<_> = values.iter().flat_map(|&c| Gf2::half_traces(&[c])).collect();
    assert_eq!(Gf2::half_traces(&values), one_by_one);
    for (&c, z) in values.iter().zip(one_by_one) {
        let trace = (1..P::M).fold(c, |sum, _| sum.square() + c);
        assert_eq!(trace, if c.trace() { Gf2::ONE } else { Gf2::ZERO });
        assert_eq!((z.square() + z, c.sqrt().square()), (c + trace, c));
    }
}

macro_rules! prime_tests {
    ($($name:ident: $modulus:ty, $n:literal, $l:literal $(, $k:literal)?;)*) => {$(
        #[test]
        fn $name() {
            let values = check_prime::<$modulus, $n>();
            check_packs(Alone, &values[..8]);
            #[cfg(target_arch = "x86_64")]
            if let Some(ifma) = or_note(crate::engine::arch::ifma::Ifma::supported(), "AVX-512 IFMA") {
                check_packs(ifma::IfmaPacker::<$modulus, $n, $l>(ifma, Default::default()), &values[..72]);
            }
            $(#[cfg(target_arch = "x86_64")]
            if let Some(avx2) = or_note(crate::engine::arch::avx2::Avx2::supported(), "AVX2") {
                check_packs(avx2::Avx2Packer::<$modulus, $n, $k>(avx2, Default::default()), &values[..70]);
            })?
        }
    )*};
}
prime_tests! {
    p192: P192, 3, 4, 7;
    p224: P224, 4, 5, 8;
    p256: P256, 4, 5, 9;
    p384: P384, 6, 8, 14;
    p521: P521, 9, 11, 18;
    p25519: P25519, 4, 5, 9;
    p256k1: P256k1, 4, 5, 9;
    bp256: Bp256, 4, 5;
    bp384: Bp384, 6, 8;
    bp512: Bp512, 8, 10;
}

#[test]
fn toy_fields() {
    check_prime::<P61, 1>();
    check_binary::<T7, 1>();
}

#[test]
fn binary_fields() {
    check_binary::<T163, 2>();
    check_binary::<T233, 2>();
    check_binary::<T283, 3>();
    check_binary::<T409, 4>();
    check_binary::<T571, 5>();
}

#[test]
fn scalars_match_big_integers() {
    for n in CurveId::all().map(|curve| curve.n).chain([Uint::new(7), Uint::new(73)]) {
        let (order, values, big_n) = (Order::new(n), edgy(&n, 40), BigUint::from(n));
        for (a, b) in pairs(&values) {
            let (big_a, big_b) = (BigUint::from(a), BigUint::from(b));
            assert_eq!(BigUint::from(order.mul(&a, &b)), &big_a * &big_b % &big_n);
            assert_eq!(BigUint::from(order.add(&a, &b)), (big_a + big_b) % &big_n);
        }
        let units: Vec<_> = values.into_iter().filter(|x| order.is_unit(x)).collect();
        for (x, inverse) in units.iter().zip(order.inverses(units.iter(), Secrecy::Public)) {
            assert_eq!(order.scale(x, &inverse), Uint::ONE);
        }
        for x in edgy(&(Uint::power_of_two(575) - Uint::ONE), 200).into_iter().chain([
            n,
            n + n,
            n.times(5),
        ]) {
            assert_eq!(BigUint::from(order.reduce(x)), BigUint::from(x) % &big_n);
        }
    }
}
