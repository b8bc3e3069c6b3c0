//! The named curves: finding one by name, and the one `match` that gives it a field type.

mod table;
mod variant;

use std::fmt;

use der::asn1::ObjectIdentifier;
pub use variant::Variant;

use super::{BinaryCurve, Curve, Domain, Edwards, PrimeCurve, Weierstrass};
use crate::engine::choice::Choice;
use crate::engine::features::{self, Feature, LeftOut};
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

impl BaseField {
    const fn feature(self) -> Feature {
        match self {
            Self::Fp256 => features::P256,
            Self::Fp192 | Self::Fp224 | Self::Fp384 | Self::Fp521 => features::NIST_PRIME,
            Self::Fbp256 | Self::Fbp384 | Self::Fbp512 => features::BRAINPOOL,
            Self::Fp256k1 => features::SECP256K1,
            Self::Fp25519 => features::ED25519,
            Self::F2m163 | Self::F2m233 | Self::F2m283 | Self::F2m409 | Self::F2m571 => {
                features::NIST_BINARY
            }
        }
    }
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

/// A named curve that this build has, for its usual scheme or for a [`Variant`]. It dereferences to
/// its row, and displays as the variant if it has one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CurveId {
    row: u8,
    variant: Option<Variant>,
}

/// Code that is generic over the curve, to be run on a named one.
pub trait Visitor: Sized {
    type Output;

    fn weierstrass<C: Weierstrass>(self, domain: Domain<C>) -> Self::Output;
    fn edwards<F: PrimeField>(self, domain: Domain<Edwards<F>>) -> Self::Output;

    /// A curve under BIP-340, where x alone names a point: the one whose y is even.
    fn x_only<F: PrimeField>(self, domain: Domain<PrimeCurve<F>>) -> Self::Output {
        self.weierstrass(domain)
    }

    /// A curve under one of Ethereum's schemes.
    fn ethereum<F: PrimeField>(self, domain: Domain<PrimeCurve<F>>, _: Variant) -> Self::Output {
        self.weierstrass(domain)
    }
}

impl CurveId {
    const fn at(row: usize) -> Self {
        Self { row: row as u8, variant: None }
    }

    /// Each curve once, for its usual scheme.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..table::CURVES.len()).map(Self::at).filter(|id| id.field.feature().is_on)
    }

    /// The curve of each variant that this build has.
    pub fn all_variants() -> impl Iterator<Item = Self> {
        Variant::ALL.iter().flat_map(|&variant| Self::of_variant(variant))
    }

    pub fn of_variant(variant: Variant) -> Result<Self, LeftOut> {
        Ok(Self { variant: Some(variant), ..Self::known(variant.curve_name())? })
    }

    pub fn variant(self) -> Option<Variant> {
        self.variant
    }

    /// The same curve for its usual scheme, which is how key files know it.
    pub fn usual(self) -> Self {
        Self { variant: None, ..self }
    }

    /// The name of its variant, or else its own.
    pub fn label(self) -> &'static str {
        self.variant.map_or(self.name, Variant::name)
    }

    /// The first curve whose row passes the test, unless this build leaves it out.
    pub fn find(test: impl Fn(&Named) -> bool) -> Result<Option<Self>, LeftOut> {
        let Some(index) = table::CURVES.iter().position(test) else { return Ok(None) };
        let row = &table::CURVES[index];
        row.field.feature().require(row.name)?;
        Ok(Some(Self::at(index)))
    }

    /// Takes names and aliases in any letter case, with or without their hyphens.
    pub fn from_name(name: &str) -> Result<Option<Self>, LeftOut> {
        let spells = |known: &str| squeeze(known).eq(squeeze(name));
        match Self::find(|row| row.name == name)? {
            None => Self::find(|row| spells(row.name) || row.aliases.iter().copied().any(spells)),
            exact => Ok(exact),
        }
    }

    /// For a name that the code itself gives.
    pub fn known(name: &str) -> Result<Self, LeftOut> {
        Ok(Self::from_name(name)?.expect("a name from the table"))
    }

    pub fn from_oid(oid: ObjectIdentifier) -> Result<Option<Self>, LeftOut> {
        Self::find(|row| row.oid == oid)
    }

    /// This decides how its points and key files are written. For anything about signatures, ask
    /// the scheme.
    pub fn is_edwards(self) -> bool {
        self.family == Family::Edwards
    }

    pub fn is_binary(self) -> bool {
        matches!(self.family, Family::Koblitz | Family::Binary)
    }

    /// Generic code is compiled for the fields of the features that are on, and for no others.
    pub fn visit<V: Visitor>(self, visitor: V) -> V::Output {
        macro_rules! by_field {
            ($($field:ident => $family:ident($domain:ident),)*) => {
                match self.field {
                    $(BaseField::$field if const { BaseField::$field.feature().is_on } => {
                        visitor.$family(self.$domain::<$field>())
                    })*
                    _ => unreachable!("{self} has no id in this build"),
                }
            };
        }
        if const { features::SECP256K1.is_on } {
            match self.variant {
                Some(Variant::Bip340) => return visitor.x_only(self.prime::<Fp256k1>()),
                Some(variant @ (Variant::Ethereum | Variant::Eip191)) => {
                    return visitor.ethereum(self.prime::<Fp256k1>(), variant);
                }
                Some(Variant::Ed25519ph | Variant::Ed25519ctx) | None => {}
            }
        }
        by_field! {
            Fp192 => weierstrass(prime),
            Fp224 => weierstrass(prime),
            Fp256 => weierstrass(prime),
            Fp384 => weierstrass(prime),
            Fp521 => weierstrass(prime),
            Fbp256 => weierstrass(prime),
            Fbp384 => weierstrass(prime),
            Fbp512 => weierstrass(prime),
            Fp256k1 => weierstrass(prime),
            F2m163 => weierstrass(binary),
            F2m233 => weierstrass(binary),
            F2m283 => weierstrass(binary),
            F2m409 => weierstrass(binary),
            F2m571 => weierstrass(binary),
            Fp25519 => edwards(edwards),
        }
    }

    fn edwards<F: PrimeField>(self) -> Domain<Edwards<F>> {
        self.domain(Edwards::new(element(&self.b)))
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
        &table::CURVES[usize::from(self.row)]
    }
}

impl fmt::Display for CurveId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.label())
    }
}

impl fmt::Debug for CurveId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.label())
    }
}
