//! Two variants of DSA whose signature (λ, s) has λ = g^k mod p whole. Standard DSA sends only
//! r = λ mod q, and that reduction does not respect products, so it cannot be batched.
//!
//! A signature is valid if λ = ±g^u·y^v, and a batch passes if g^Σzu · Π y^Σzv = ±Π λ^z (Cheon and
//! Lee 2015, §2.3 and §4). Each y must have order q, but no λ is checked: that would cost as much as
//! verifying it. Boyd and Pavlovski's forgery is a λ off by a factor of small order. The only such
//! factor here is −1, and both equations allow it. So a bad batch passes with probability at most
//! 2^−l, if the z are drawn from 2^l integers that are distinct mod q.

mod group;
mod standard;

use group::Fraction;
pub use group::{BYTES, G, P, Q, Residues};
use rand_chacha::ChaCha20Rng;
pub use standard::StandardEquations;

use super::decoded::Decoded;
use super::{Equations, Summation};
use crate::engine::curve::{Domain, Group};
use crate::engine::field::Secrecy;
use crate::engine::field::{Order, Uint};
use crate::engine::mul::{Coefficient, Coefficients, DigitSet, Multiples, Term};
use crate::engine::scheme::{Reason, Signed, digest_to_scalar};

/// The length of s, which follows λ.
pub const SCALAR_BYTES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    /// s = (h + x·r)/k, as in DSA. So u = h/s and v = r/s.
    Naccache,
    /// s = r·k − h·x (Karati 2014, §2.3.3). So u = s/r and v = h/r.
    Harn,
}

/// g^u·y^v/λ = ±1.
struct Equation {
    u: Uint,
    v: Uint,
    inverse_of_lambda: Fraction,
}

struct Arithmetic {
    domain: Domain<Residues>,
    powers: Multiples<Residues>,
}

impl Arithmetic {
    fn new() -> Self {
        let domain = Residues::domain();
        Self { powers: Multiples::by_doubling(&domain), domain }
    }

    /// Π x^k, by sliding windows. Signed digits would bring in a denominator to square as well.
    fn product<const N: usize>(&self, terms: [(Uint, &Fraction); N]) -> Fraction {
        let digits = DigitSet::unsigned(5);
        let recoded = terms.map(|(k, x)| (Coefficient::recoded(k, digits), x));
        self.powers.sum_by_digits(digits, &recoded.each_ref().map(|(k, x)| (k, *x)))
    }

    /// A y of order q.
    fn key(&self, bytes: &[u8]) -> Option<Fraction> {
        let y = Fraction::decode(bytes.try_into().ok()?)?;
        (!y.is_one() && self.product([(Q, &y)]).is_one()).then_some(y)
    }
}

pub fn is_key(bytes: &[u8]) -> bool {
    Arithmetic::new().key(bytes).is_some()
}

/// A residue modulo p, taken modulo q: by Horner's rule, on digits that are as long as s.
fn reduced(order: &Order, residue: &[u8; BYTES]) -> Uint {
    let base = order.factor(&order.reduce(Uint::power_of_two(8 * SCALAR_BYTES)));
    residue.chunks(SCALAR_BYTES).fold(Uint::ZERO, |r, digit| {
        order.add(&order.scale(&r, &base), &order.reduce(Uint::from_be_bytes(digit)))
    })
}

fn equation(variant: Variant, order: &Order, record: &Signed) -> Result<Equation, Reason> {
    let parts = record.signature.split_first_chunk::<BYTES>();
    let (lambda, s) = parts.filter(|(_, s)| s.len() == SCALAR_BYTES).ok_or(Reason::Signature)?;
    let r = reduced(order, lambda);
    let (s, h) = (Uint::from_be_bytes(s), digest_to_scalar(order, record.digest));
    let lambda = Fraction::decode(lambda).filter(|_| order.is_unit(&r) && order.is_unit(&s));
    let inverse_of_lambda = Residues.neg(&lambda.ok_or(Reason::Range)?);

    let (numerators, denominator) = match variant {
        Variant::Naccache => ([h, r], s),
        Variant::Harn => ([s, h], r),
    };
    let inverse = order.inverses([&denominator].into_iter(), Secrecy::Public)[0];
    let [u, v] = numerators.map(|x| order.scale(&x, &inverse));
    Ok(Equation { u, v, inverse_of_lambda })
}

pub struct DsaEquations {
    arithmetic: Arithmetic,
    records: Decoded<Fraction, Equation>,
}

impl DsaEquations {
    pub fn new(variant: Variant, records: &[Signed]) -> Self {
        let arithmetic = Arithmetic::new();
        let records = Decoded::new(
            records,
            |record| record.key,
            |bytes| arithmetic.key(bytes),
            |_, record| equation(variant, &arithmetic.domain.order, record),
        );
        Self { arithmetic, records }
    }
}

impl Equations for DsaEquations {
    fn rejections(&self) -> Vec<Option<Reason>> {
        self.records.rejections()
    }

    fn holds(&self, item: u32) -> bool {
        let (y, Equation { u, v, inverse_of_lambda }) = self.records.get(item);
        let product = self.arithmetic.product([(*u, &self.arithmetic.domain.generator), (*v, y)]);
        Residues.is_identity(&Residues.add(&product, inverse_of_lambda))
    }

    fn draw(&self, set: &Coefficients, rng: &mut ChaCha20Rng) -> Coefficient {
        self.arithmetic.powers.draw(set, rng)
    }

    fn hold_together(&self, items: &[u32], coefficients: &[Coefficient], how: Summation) -> bool {
        let Arithmetic { domain: Domain { order, .. }, powers } = &self.arithmetic;
        let (mut u, mut keys, mut lambdas) = (Uint::ZERO, Vec::new(), Vec::new());
        for share in self.records.by_key(items, coefficients) {
            let mut v = Uint::ZERO;
            for (z, equation) in &share.rows {
                let z = order.factor(&z.value);
                u = order.add(&u, &order.scale(&equation.u, &z));
                v = order.add(&v, &order.scale(&equation.v, &z));
            }
            keys.push(Term { scalar: v, point: share.key });
            lambdas.extend(share.terms(|equation| &equation.inverse_of_lambda));
        }
        let of_keys = powers.sum_with_base(&u, keys, how.msm);
        Residues.is_identity(&Residues.add(&of_keys, &how.sum(powers, &lambdas)))
    }
}
