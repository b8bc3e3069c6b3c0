//! Arithmetic on scalars, modulo a group order known only at run time.
//!
//! Sums, products and the methods that end in `_ct` take constant time.

use num_bigint::BigUint;
use rand_chacha::rand_core::Rng;

use super::inverse::invert;
use super::reduction::{Generic, Reduction, negated_inverse};
use super::{Mask, Secrecy, Uint};
use crate::engine::arch::limbs;
use crate::engine::arch::product::{Multiplier, Portable};

/// An odd prime n. Scalars are plain [`Uint`]s below it.
#[derive(Clone, Debug)]
pub struct Order {
    n: Uint,
    bits: usize,
    /// The width of the Montgomery product: R = 2^(64·`limbs`).
    limbs: usize,
    /// −1/n mod 2^64.
    inverse: u64,
    /// R, R² and R³ mod n. A [`Uint`] has at most three digits in base R.
    powers: [Uint; 3],
}

/// A scalar times R, so that multiplying by it takes one Montgomery product and not two.
#[derive(Clone, Copy)]
pub struct Factor(Uint);

impl Order {
    pub fn new(n: Uint) -> Self {
        let bits = n.bits();
        let limbs = [3, 4, 6].into_iter().find(|limbs| 64 * limbs >= bits).unwrap_or(Uint::LIMBS);
        let power = |i| Uint::from(&((BigUint::from(1_u8) << (64 * limbs * i)) % BigUint::from(n)));
        Self { n, bits, limbs, inverse: negated_inverse(n.0[0]), powers: [1, 2, 3].map(power) }
    }

    pub fn n(&self) -> &Uint {
        &self.n
    }

    pub fn bits(&self) -> usize {
        self.bits
    }

    pub fn bytes(&self) -> usize {
        self.bits.div_ceil(8)
    }

    /// Whether 0 < x < n.
    pub fn is_unit(&self, x: &Uint) -> bool {
        !x.is_zero() && *x < self.n
    }

    /// Uniform from 1 to n − 1.
    pub fn random(&self, rng: &mut impl Rng) -> Uint {
        loop {
            let x = Uint::random(rng, self.bits);
            if self.is_unit(&x) {
                return x;
            }
        }
    }

    /// x mod n, for any x.
    pub fn reduce(&self, mut x: Uint) -> Uint {
        if x < self.n {
            return x;
        }
        if x.bits() <= self.bits + 2 {
            while x >= self.n {
                x = x - self.n;
            }
            return x;
        }
        self.reduce_ct(&x, x.bits())
    }

    /// x mod n, for an x below 2^`bits`.
    pub fn reduce_ct(&self, x: &Uint, bits: usize) -> Uint {
        let mut sum = Uint::ZERO;
        for (digit, weight) in x.0[..bits.div_ceil(64)].chunks(self.limbs).zip(&self.powers) {
            sum = self.add(&sum, &self.product(&Uint::from_limbs(digit), weight));
        }
        sum
    }

    #[inline]
    pub fn add(&self, a: &Uint, b: &Uint) -> Uint {
        match self.limbs {
            ..=4 => Uint::from_limbs(&limbs::add_mod::<4>(&a.low(), &b.low(), &self.n.low())),
            _ => Uint(limbs::add_mod(&a.0, &b.0, &self.n.0)),
        }
    }

    /// n − x if `negate`, and else x.
    pub fn signed_ct(&self, x: &Uint, negate: bool) -> Uint {
        Uint(Mask::new(negate).select(&(self.n - *x).0, &x.0))
    }

    /// Whether s > n/2.
    pub fn is_high(&self, s: &Uint) -> bool {
        *s > self.n >> 1
    }

    pub fn mul(&self, a: &Uint, b: &Uint) -> Uint {
        self.scale(a, &self.factor(b))
    }

    pub fn factor(&self, x: &Uint) -> Factor {
        Factor(self.product(x, &self.powers[1]))
    }

    pub fn scale(&self, x: &Uint, factor: &Factor) -> Uint {
        self.product(x, &factor.0)
    }

    /// Adds a·b/R to a sum. It takes a single [`Self::restore`], and so half the products of `mul`.
    pub fn add_lazily(&self, sum: &mut Uint, a: &Uint, b: &Uint) {
        *sum = self.add(sum, &self.product(a, b));
    }

    pub fn restore(&self, lazy: &Uint) -> Uint {
        self.factor(lazy).0
    }

    /// Σ k·factor, for a few hundred k of at most 16 bits.
    pub fn combination<'a>(&self, terms: impl Iterator<Item = (i64, &'a Factor)>) -> Uint {
        let mut columns = [0_i128; Uint::LIMBS];
        let mut weight = 0;
        for (k, factor) in terms {
            weight += k.abs();
            for (column, &limb) in columns[..self.limbs].iter_mut().zip(&factor.0.0) {
                *column += i128::from(k) * i128::from(limb);
            }
        }
        // Adding weight·n makes the sum positive. It is low + carry·R, and carries a factor R.
        let (mut low, mut carry) = (Uint::ZERO, 0);
        for ((limb, column), &n) in low.0[..self.limbs].iter_mut().zip(columns).zip(&self.n.0) {
            carry += column + i128::from(weight) * i128::from(n);
            (*limb, carry) = (carry as u64, carry >> 64);
        }
        self.add(&self.product(&low, &Uint::ONE), &self.reduce(Uint::new(carry as u64)))
    }

    /// The inverses of non-zero scalars, for one inversion and three products each.
    pub fn inverses<'a>(
        &self,
        values: impl DoubleEndedIterator<Item = &'a Uint> + Clone,
        secrecy: Secrecy,
    ) -> Vec<Factor> {
        let mut inverses = Vec::with_capacity(values.size_hint().1.unwrap_or(0));
        let mut product = Uint::ONE;
        for value in values.clone() {
            inverses.push(Factor(product));
            product = self.product(&product, value);
        }
        // The stray powers of R cancel on the way back, and leave the one that a `Factor` has.
        let mut inverse = match secrecy {
            Secrecy::Public => self.factor(&invert(&product, &self.n)).0,
            Secrecy::Secret => self.invert_ct(&self.factor(&product)).0,
        };
        for (prefix, value) in inverses.iter_mut().rev().zip(values.rev()) {
            prefix.0 = self.product(&prefix.0, &inverse);
            inverse = self.product(&inverse, value);
        }
        inverses
    }

    /// x^(n − 2), by squaring and multiplying.
    fn invert_ct(&self, x: &Factor) -> Factor {
        let (exponent, mut power) = (self.n - Uint::new(2), x.0);
        for position in (0..exponent.bits() - 1).rev() {
            power = self.product(&power, &power);
            if exponent.bit(position) {
                power = self.product(&power, &x.0);
            }
        }
        Factor(power)
    }

    /// a·b/R mod n, for a < R and b < n.
    fn product(&self, a: &Uint, b: &Uint) -> Uint {
        #[cfg(target_arch = "x86_64")]
        if let Some(adx) = crate::engine::arch::Adx::active() {
            return self.product_on(adx, a, b);
        }
        self.product_on(Portable, a, b)
    }

    fn product_on(&self, cpu: impl Multiplier, a: &Uint, b: &Uint) -> Uint {
        match self.limbs {
            3 => self.product_of::<3>(cpu, a, b),
            4 => self.product_of::<4>(cpu, a, b),
            6 => self.product_of::<6>(cpu, a, b),
            _ => self.product_of::<{ Uint::LIMBS }>(cpu, a, b),
        }
    }

    #[inline(never)]
    fn product_of<const N: usize>(&self, cpu: impl Multiplier, a: &Uint, b: &Uint) -> Uint {
        let wide = cpu.mul::<N>(&a.low(), &b.low());
        Uint::from_limbs(&Generic::reduce(cpu, wide, &self.n.low(), self.inverse))
    }
}
