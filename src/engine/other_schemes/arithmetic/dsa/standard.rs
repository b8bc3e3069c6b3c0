//! Standard DSA (FIPS 186-4, §4.7): (r, s) is valid if r = (g^(h/s)·y^(r/s) mod p) mod q.
//!
//! It has no batch test, and is what the variants that have one are measured against.

use rand_chacha::ChaCha20Rng;

use super::super::decoded::Decoded;
use super::{Arithmetic, Equations, Fraction, SCALAR_BYTES, Summation, reduced};
use crate::engine::field::{Order, Secrecy, Uint};
use crate::engine::mul::{Coefficient, Coefficients};
use crate::engine::scheme::{Reason, Signed, decode_ecdsa, digest_to_scalar};

/// r = (g^u·y^v mod p) mod q.
struct Equation {
    u: Uint,
    v: Uint,
    r: Uint,
}

/// r and s are written as in ECDSA.
fn equation(order: &Order, record: &Signed) -> Result<Equation, Reason> {
    let [r, s] = decode_ecdsa(record.signature, SCALAR_BYTES, None)?;
    if !order.is_unit(&r) || !order.is_unit(&s) {
        return Err(Reason::Range);
    }
    let inverse = order.inverses([&s].into_iter(), Secrecy::Public)[0];
    let [u, v] = [digest_to_scalar(order, record.digest), r].map(|x| order.scale(&x, &inverse));
    Ok(Equation { u, v, r })
}

pub struct StandardEquations {
    arithmetic: Arithmetic,
    records: Decoded<Fraction, Equation>,
}

impl StandardEquations {
    pub fn new(records: &[Signed]) -> Self {
        let arithmetic = Arithmetic::new();
        let records = Decoded::new(
            records,
            |record| record.key,
            |bytes| arithmetic.key(bytes),
            |_, record| equation(&arithmetic.domain.order, record),
        );
        Self { arithmetic, records }
    }
}

impl Equations for StandardEquations {
    fn rejections(&self) -> Vec<Option<Reason>> {
        self.records.rejections()
    }

    fn holds(&self, item: u32) -> bool {
        let ((y, Equation { u, v, r }), domain) = (self.records.get(item), &self.arithmetic.domain);
        let product = self.arithmetic.product([(*u, &domain.generator), (*v, y)]);
        reduced(&domain.order, &product.encode().expect("its digits are unsigned")) == *r
    }

    fn can_be_batched(&self, _: u32) -> bool {
        false
    }

    fn gains_from_batching(&self, _: u32) -> bool {
        false
    }

    fn draw(&self, set: &Coefficients, rng: &mut ChaCha20Rng) -> Coefficient {
        self.arithmetic.powers.draw(set, rng)
    }

    /// The equations cannot be multiplied, so they hold together only if each one does.
    fn hold_together(&self, items: &[u32], _: &[Coefficient], _: Summation) -> bool {
        items.iter().all(|&item| self.holds(item))
    }
}
