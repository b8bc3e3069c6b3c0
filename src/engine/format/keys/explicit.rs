//! Curve parameters that are spelled out (SEC 1, §C.2).
//!
//! They stand for a named curve only if every one of them is that curve's. The generator matters
//! most: whoever may choose it knows the private key of any point.

use der::Tagged;
use der::asn1::{AnyRef, ObjectIdentifier, OctetStringRef, UintRef};

use super::sequence::fields;
use crate::engine::curve::{Curve, CurveId, Domain, Edwards, Family, Visitor, Weierstrass};
use crate::engine::features::LeftOut;
use crate::engine::field::{Field, PrimeField, Uint};
use crate::engine::scheme::{Coordinates, PublicKey};

const PRIME_FIELD: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.1.1");
const BINARY_FIELD: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.1.2");
const TRINOMIAL: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.1.2.3.2");
const PENTANOMIAL: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.1.2.3.3");

pub fn curve(parameters: AnyRef) -> Result<Option<CurveId>, LeftOut> {
    let Some(constants) = constants(parameters) else { return Ok(None) };
    let curve =
        CurveId::find(|row| row.family != Family::Edwards && [row.a, row.b, row.n] == constants)?;
    Ok(curve.filter(|&curve| has_the_rest(parameters, curve) == Some(true)))
}

/// a, b and n, which tell the named curves apart.
fn constants(parameters: AnyRef) -> Option<[Uint; 3]> {
    let [_version, _, equation, _, order, ..] = fields(parameters).ok()?[..] else { return None };
    let [a, b, ..] = fields(equation).ok()?[..] else { return None };
    Some([number(octets(a)?)?, number(octets(b)?)?, integer(order)?])
}

/// Whether the field, the generator and the cofactor are the curve's too.
fn has_the_rest(parameters: AnyRef, curve: CurveId) -> Option<bool> {
    let [_version, field, _, base, _, ref rest @ ..] = fields(parameters).ok()?[..] else {
        return None;
    };
    let (own_modulus, point) = curve.visit(Constants(curve));

    let (generator, base) = (PublicKey { curve, point }, octets(base)?);
    let hybrid = [&[6 + u8::from(point.sign)], &generator.encode()[1..]].concat();
    let is_generator = [generator.encode(), generator.compress(), hybrid].contains(&base.into());
    let cofactor = rest.first().filter(|field| field.tag() == der::Tag::Integer);
    let is_cofactor = cofactor.is_none_or(|h| h.decode_as() == Ok(curve.cofactor));
    Some(modulus(field)? == (curve.is_binary(), own_modulus) && is_generator && is_cofactor)
}

fn octets(field: AnyRef<'_>) -> Option<&[u8]> {
    Some(field.decode_as::<&OctetStringRef>().ok()?.as_bytes())
}

fn number(bytes: &[u8]) -> Option<Uint> {
    (bytes.len() <= Uint::BYTES).then(|| Uint::from_be_bytes(bytes))
}

fn integer(field: AnyRef) -> Option<Uint> {
    number(field.decode_as::<UintRef>().ok()?.as_bytes())
}

/// Whether the field is binary, and its p or the bits of its polynomial.
fn modulus(field: AnyRef) -> Option<(bool, Uint)> {
    let [kind, parameters] = fields(field).ok()?[..] else { return None };
    match kind.decode_as().ok()? {
        PRIME_FIELD => Some((false, integer(parameters)?)),
        BINARY_FIELD => {
            let [degree, basis, middle] = fields(parameters).ok()?[..] else { return None };
            let middle = match basis.decode_as().ok()? {
                TRINOMIAL => vec![middle],
                PENTANOMIAL => fields(middle).ok()?,
                _ => return None,
            };
            let add_term = |sum: Uint, exponent: &AnyRef| {
                let exponent = usize::from(exponent.decode_as::<u16>().ok()?);
                (sum.bits()..Uint::BITS)
                    .contains(&exponent)
                    .then(|| sum + Uint::power_of_two(exponent))
            };
            Some((true, middle.iter().chain([&degree]).try_fold(Uint::ONE, add_term)?))
        }
        _ => None,
    }
}

/// Finds a curve's modulus and generator.
struct Constants(CurveId);

impl Constants {
    fn of<C: Curve>(self, domain: Domain<C>) -> (Uint, Coordinates) {
        // In a binary field, t·t^(m−1) is the polynomial less its leading term.
        let monomial = |exponent| C::F::from_uint(&Uint::power_of_two(exponent)).expect("reduced");
        let tail = match self.0.is_binary() {
            true => (monomial(1) * monomial(C::F::BITS - 1)).to_uint(),
            false => Uint::ZERO,
        };
        (C::F::SIZE + tail, Coordinates::of(&domain.curve, &[domain.generator])[0])
    }
}

impl Visitor for Constants {
    type Output = (Uint, Coordinates);

    fn weierstrass<C: Weierstrass>(self, domain: Domain<C>) -> Self::Output {
        self.of(domain)
    }

    fn edwards<F: PrimeField>(self, domain: Domain<Edwards<F>>) -> Self::Output {
        self.of(domain)
    }
}
