//! Takes ECDSA signatures, in the standard's forms or in Ethereum's, to the scalars of s·R = e·G + r·Q.
//!
//! Verifying solves that for R, and recovering a key solves it for Q (SEC 1, §4.1.4 and §4.1.6). None of
//! this depends on the field.

use super::signature::decode_ecdsa;
use super::{Claim, Equation, Hint, Reason, Rules, Signed, ethereum};
use crate::engine::collect::MapVec;
use crate::engine::curve::Variant;
use crate::engine::field::{Order, Secrecy, Uint};

#[derive(Clone, Copy)]
pub struct EcdsaReader<'o> {
    pub order: &'o Order,
    pub rules: Rules,
    /// Which of Ethereum's schemes the signatures are in, if any.
    pub ethereum: Option<Variant>,
}

/// e: the digest's leading bits, as many as n has, modulo n.
pub fn digest_to_scalar(order: &Order, digest: &[u8]) -> Uint {
    let leading = &digest[..digest.len().min(order.bytes())];
    let e = Uint::from_be_bytes(leading);
    let excess = (8 * leading.len()).saturating_sub(order.bits());
    order.reduce(if excess == 0 { e } else { e >> excess })
}

impl EcdsaReader<'_> {
    /// Checks the signature's form and range. Its equation has e in place of u, and s in place of v.
    #[inline]
    pub fn read<'a>(&self, record: &Signed<'a>) -> Result<Equation<'a>, Reason> {
        let Self { order, rules, ethereum } = self;
        let (signature, len) = (record.signature, order.bytes());
        let ([r, s], hint) = match *ethereum {
            None => (decode_ecdsa(signature, len, rules.signature_format)?, record.hint),
            Some(variant) => {
                let (rs, is_odd) = ethereum::decode_signature(signature, len, variant)?;
                (rs, Hint { recid: Some(is_odd.into()), point: None })
            }
        };
        if !order.is_unit(&r) || !order.is_unit(&s) {
            return Err(Reason::Range);
        }
        if rules.low_s && order.is_high(&s) {
            return Err(Reason::HighS);
        }
        if rules.strict_hints && !rules.assume_even && !hint.is_given() {
            return Err(Reason::Hint);
        }
        Ok(Equation { u: digest_to_scalar(order, record.digest), v: s, claim: Claim { r, hint } })
    }

    /// R = u·G + v·Q, with u = e/s and v = r/s.
    pub fn equations<'a>(&self, records: &[Signed<'a>]) -> Vec<Result<Equation<'a>, Reason>> {
        let (order, mut equations) = (self.order, records.map_vec(|record| self.read(record)));
        let all_s = equations.iter().flatten().map(|equation| &equation.v);
        let inverses = order.inverses(all_s, Secrecy::Public);
        for (equation, w) in equations.iter_mut().flatten().zip(&inverses) {
            equation.u = order.scale(&equation.u, w);
            equation.v = order.scale(&equation.claim.r, w);
        }
        equations
    }

    /// Q = u·G + v·R, with u = −e/r and v = s/r.
    pub fn key_equations<'a>(&self, records: &[Signed<'a>]) -> Vec<Result<Equation<'a>, Reason>> {
        let (order, mut equations) = (self.order, records.map_vec(|record| self.read(record)));
        let all_r = equations.iter().flatten().map(|equation| &equation.claim.r);
        let inverses = order.inverses(all_r, Secrecy::Public);
        for (equation, w) in equations.iter_mut().flatten().zip(&inverses) {
            equation.u = order.scale(&order.reduce(*order.n() - equation.u), w);
            equation.v = order.scale(&equation.v, w);
        }
        equations
    }
}
