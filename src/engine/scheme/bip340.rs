//! BIP-340 verification: R = s·G − e·P, so u = s, v = e and Q = −P.
//!
//! The key and the signature give only the x of P and of R. Each stands for the point whose y is
//! even, so the signature fixes R's sign.

use super::{Claim, Equation, Hint, Reason, Signed};
use crate::engine::collect::{MapVec, present};
use crate::engine::curve::{Curve, PrimeCurve, Xy};
use crate::engine::field::{Order, PrimeField, Uint};

/// The point with each x and sign, where there is one.
pub(super) fn lift<F: PrimeField>(
    curve: &PrimeCurve<F>,
    compressed: &[Option<(F, bool)>],
) -> Vec<Option<Xy<F>>> {
    let mut points = curve.lift(&present(compressed)).into_iter();
    compressed.map_vec(|given| given.and_then(|_| points.next()?))
}

/// The P of each encoded key that is valid, or with `negate` its −P, whose y is odd.
pub fn keys<F: PrimeField>(
    curve: &PrimeCurve<F>,
    encoded: &[&[u8]],
    negate: bool,
) -> Vec<Option<Xy<F>>> {
    let abscissa = |key: &[u8]| {
        (key.len() == F::BITS.div_ceil(8)).then(|| F::from_uint(&Uint::from_be_bytes(key)))?
    };
    lift(curve, &encoded.map_vec(|key| Some((abscissa(key)?, negate))))
}

pub fn equations<'a, F: PrimeField>(
    order: &Order,
    records: &[Signed<'a>],
) -> Vec<Result<Equation<'a>, Reason>> {
    let len = F::BITS.div_ceil(8);
    let read = |record: &Signed<'a>| {
        if record.signature.len() != 2 * len {
            return Err(Reason::Signature);
        }
        let (r, s) = record.signature.split_at(len);
        let (r, s) = (Uint::from_be_bytes(r), Uint::from_be_bytes(s));
        if r >= F::SIZE || s >= *order.n() {
            return Err(Reason::Range);
        }
        let e = order.reduce(Uint::from_be_bytes(record.digest));
        Ok(Equation { u: s, v: e, claim: Claim { r, hint: Hint::default() } })
    };
    records.map_vec(read)
}
