//! The named curves: finding one by name, and the one `match` that gives it a field type.

mod table;

use std::fmt;

use der::asn1::ObjectIdentifier;

use super::{BinaryCurve, Curve, Domain, Edwards, PrimeCurve, Weierstrass};
use crate::engine::field::named::*;
use crate::engine::field::{BinaryField, Field, Order, PrimeField, Uint};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Prime,
    /// A binary curve with b = 1, on which the Frobenius map can replace doubling.
    Koblitz,
    Binary,
    Edwards,
}

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Self::Prime => "prime",
            Self::Koblitz => "Koblitz",
            Self::Binary => "binary",
            Self::Edwards => "Edwards",
        }
    }
}

#[derive(Clone, Copy)]
enum BaseField {
    Fp192,
    Fp224,
    Fp256,
    Fp384,
    Fp521,
    Fp25519,
    Fbp256,
    Fbp384,
    Fbp512,
    Fp256k1,
    F2m163,
    F2m233,
    F2m283,
    F2m409,
    F2m571,
}

/// A row of the table.
pub struct Named {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub oid: ObjectIdentifier,
    pub family: Family,
    field: BaseField,
    /// The length of a coordinate.
    pub bits: usize,
    pub a: Uint,
    /// On an Edwards curve, d.
    pub b: Uint,
    generator: [Uint; 2],
    pub n: Uint,
    pub cofactor: u32,
}

/// A named curve. It dereferences to its row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CurveId(u8);

/// Code that is generic over the curve, to be run on a named one.
pub trait Visitor {
    type Output;

    fn weierstrass<C: Weierstrass>(self, domain: Domain<C>) -> Self::Output;
    fn edwards<F: PrimeField>(self, domain: Domain<Edwards<F>>) -> Self::Output;
}

impl CurveId {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..table::CURVES.len() as u8).map(Self)
    }

    /// Takes names and aliases in any letter case, with or without their hyphens.
    pub fn from_name(name: &str) -> Option<Self> {
        let spells = |known: &str| squeeze(known).eq(squeeze(name));
        Self::all().find(|id| id.name == name).or_else(|| {
            Self::all().find(|id| spells(id.name) || id.aliases.iter().copied().any(spells))
        })
    }

    pub fn from_oid(oid: ObjectIdentifier) -> Option<Self> {
        Self::all().find(|id| id.oid == oid)
    }

    pub fn is_edwards(self) -> bool {
        self.family == Family::Edwards
    }

    pub fn is_binary(self) -> bool {
        matches!(self.family, Family::Koblitz | Family::Binary)
    }

    pub fn visit<V: Visitor>(self, visitor: V) -> V::Output {
        match self.field {
            BaseField::Fp192 => visitor.weierstrass(self.prime::<Fp192>()),
            BaseField::Fp224 => visitor.weierstrass(self.prime::<Fp224>()),
            BaseField::Fp256 => visitor.weierstrass(self.prime::<Fp256>()),
            BaseField::Fp384 => visitor.weierstrass(self.prime::<Fp384>()),
            BaseField::Fp521 => visitor.weierstrass(self.prime::<Fp521>()),
            BaseField::Fbp256 => visitor.weierstrass(self.prime::<Fbp256>()),
            BaseField::Fbp384 => visitor.weierstrass(self.prime::<Fbp384>()),
            BaseField::Fbp512 => visitor.weierstrass(self.prime::<Fbp512>()),
            BaseField::Fp256k1 => visitor.weierstrass(self.prime::<Fp256k1>()),
            BaseField::F2m163 => visitor.weierstrass(self.binary::<F2m163>()),
            BaseField::F2m233 => visitor.weierstrass(self.binary::<F2m233>()),
            BaseField::F2m283 => visitor.weierstrass(self.binary::<F2m283>()),
            BaseField::F2m409 => visitor.weierstrass(self.binary::<F2m409>()),
            BaseField::F2m571 => visitor.weierstrass(self.binary::<F2m571>()),
            BaseField::Fp25519 => {
                visitor.edwards(self.domain(Edwards::<Fp25519>::new(element(&self.b))))
            }
        }
    }

    fn prime<F: PrimeField>(self) -> Domain<PrimeCurve<F>> {
        self.domain(PrimeCurve::new(element(&self.a), element(&self.b)))
    }

    fn binary<F: BinaryField>(self) -> Domain<BinaryCurve<F>> {
        self.domain(BinaryCurve::new(element(&self.a), element(&self.b)))
    }

    fn domain<C: Curve>(self, curve: C) -> Domain<C> {
        let [x, y] = self.generator.each_ref().map(element);
        let generator = curve.point(x, y).expect("the base point is on its curve");
        Domain { curve, generator, order: Order::new(self.n), cofactor: self.cofactor }
    }
}

fn element<F: Field>(constant: &Uint) -> F {
    F::from_uint(constant).expect("curve constants are reduced")
}

fn squeeze(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|byte| !b"-_ ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}

impl std::ops::Deref for CurveId {
    type Target = Named;

    fn deref(&self) -> &'static Named {
        &table::CURVES[usize::from(self.0)]
    }
}

impl fmt::Display for CurveId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Debug for CurveId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}
