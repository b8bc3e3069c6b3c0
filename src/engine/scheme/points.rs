//! A named curve with its field type erased, for code that makes keys and signatures.

use std::sync::OnceLock;

use super::{Coordinates, Eddsa, Rules, Scheme, bip340, eddsa, ethereum, sec1};
use crate::engine::arch::valgrind::declassify;
use crate::engine::collect::{CollectVec, MapVec, present};
use crate::engine::curve::{
    Curve, CurveId, Domain, Edwards, EdwardsSubgroup, Group, PrimeCurve, SubgroupTest, Visitor,
    Weierstrass,
};
use crate::engine::field::{Field, Order, PrimeField, Uint};
use crate::engine::mul::{FixedBase, Product, SecretTable, Shape};
use crate::engine::parallel;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey {
    pub curve: CurveId,
    pub point: Coordinates,
}

impl PublicKey {
    /// The key with this encoding, if it is a valid one.
    pub fn decode(curve: CurveId, bytes: &[u8]) -> Option<Self> {
        Self::decode_all(curve, &[bytes])[0]
    }

    /// [`Self::decode`] for many encodings, in much less time for each.
    pub fn decode_all(curve: CurveId, encoded: &[&[u8]]) -> Vec<Option<Self>> {
        let points = <dyn Points>::of(curve).decode(encoded);
        points.into_iter().map(|point| Some(Self { curve, point: point? })).collect()
    }

    /// The usual encoding: uncompressed for ECDSA, and the address for Ethereum.
    pub fn encode(&self) -> Vec<u8> {
        match Scheme::of(self.curve) {
            Scheme::Ecdsa => sec1::uncompressed(&self.point, self.curve.bits),
            Scheme::Ethereum => {
                ethereum::address_of(&sec1::uncompressed(&self.point, self.curve.bits)).into()
            }
            Scheme::Eddsa => eddsa::encode(&self.point, self.curve.bits),
            Scheme::Bip340 => self.point.x.to_be_bytes(self.curve.bits.div_ceil(8)),
        }
    }

    pub fn compress(&self) -> Vec<u8> {
        match Scheme::of(self.curve) {
            Scheme::Ecdsa | Scheme::Ethereum => sec1::compressed(&self.point, self.curve.bits),
            Scheme::Eddsa => eddsa::encode(&self.point, self.curve.bits),
            Scheme::Bip340 => self.point.x.to_be_bytes(self.curve.bits.div_ceil(8)),
        }
    }
}

/// Whether the bytes are the canonical encoding of a point of order n.
pub fn has_prime_order(curve: CurveId, bytes: &[u8]) -> bool {
    struct Check<'a>(CurveId, &'a [u8]);

    impl Visitor for Check<'_> {
        type Output = bool;

        /// No other point is a valid key there.
        fn weierstrass<C: Weierstrass>(self, _: Domain<C>) -> bool {
            PublicKey::decode(self.0, self.1).is_some()
        }

        fn edwards<F: PrimeField>(self, domain: Domain<Edwards<F>>) -> bool {
            let decoded = Eddsa::new(domain.clone(), Rules::default()).decode(&[self.1])[0];
            let is_in_subgroup = |point| EdwardsSubgroup::new(&domain).contains(&[point])[0];
            decoded.is_some_and(|point| !point.has_small_order() && is_in_subgroup(point))
        }
    }

    curve.visit(Check(curve, bytes))
}

/// Takes non-zero public scalars k to k·G.
pub type BaseTable = Box<dyn Fn(&[Uint]) -> Vec<Coordinates> + Send + Sync>;

pub trait Points: Send + Sync {
    fn order(&self) -> &Order;

    /// The point of each encoding that is a valid public key's canonical one.
    fn decode(&self, encoded: &[&[u8]]) -> Vec<Option<Coordinates>>;

    /// k·G for each secret k below n. The products are public: keys, or signatures' R's.
    fn times_base_ct(&self, scalars: &[Uint]) -> Vec<Coordinates>;

    fn negated(&self, point: &Coordinates) -> Coordinates;

    /// A table sized for this many multiplications.
    fn base_table(&self, uses: usize) -> BaseTable;
}

impl dyn Points {
    pub fn of(curve: CurveId) -> Box<dyn Points> {
        curve.visit(Erase)
    }
}

type Decode<C> = fn(&Domain<C>, &[&[u8]]) -> Vec<Option<<C as Group>::Affine>>;

struct Erased<C: Curve> {
    domain: Domain<C>,
    decode: Decode<C>,
    secret_table: OnceLock<SecretTable<C>>,
}

impl<C: Curve> Erased<C> {
    fn boxed(domain: Domain<C>, decode: Decode<C>) -> Box<dyn Points> {
        Box::new(Self { domain, decode, secret_table: OnceLock::new() })
    }

    /// With complete formulas and no table.
    fn one_times_base_ct(&self, k: &Uint) -> C::Affine {
        let Domain { curve, generator, order, .. } = &self.domain;
        let [x, y] = declassify(curve.mul_ct(generator, k, order.bits()));
        curve.point(x, y).expect("a multiple of G is on the curve")
    }
}

struct Erase;

impl Visitor for Erase {
    type Output = Box<dyn Points>;

    fn weierstrass<C: Weierstrass>(self, domain: Domain<C>) -> Box<dyn Points> {
        Erased::boxed(domain, |domain, encoded| sec1::decode(&domain.curve, encoded))
    }

    fn edwards<F: PrimeField>(self, domain: Domain<Edwards<F>>) -> Box<dyn Points> {
        Erased::boxed(domain, |domain, encoded| {
            Eddsa::new(domain.clone(), Rules::default()).decode(encoded)
        })
    }

    fn x_only<F: PrimeField>(self, domain: Domain<PrimeCurve<F>>) -> Box<dyn Points> {
        Erased::boxed(domain, |domain, encoded| bip340::keys(&domain.curve, encoded, false))
    }
}

impl<C: Curve> Points for Erased<C> {
    fn order(&self) -> &Order {
        &self.domain.order
    }

    fn decode(&self, encoded: &[&[u8]]) -> Vec<Option<Coordinates>> {
        let points = (self.decode)(&self.domain, encoded);
        let mut valid = Coordinates::of(&self.domain.curve, &present(&points)).into_iter();
        points.map_vec(|point| point.and_then(|_| valid.next()))
    }

    fn times_base_ct(&self, scalars: &[Uint]) -> Vec<Coordinates> {
        /// Fewer scalars do not pay for the table, and for an inversion at each of its rows.
        const WORTH_A_TABLE: usize = 8;

        let table = || self.secret_table.get_or_init(|| SecretTable::new(&self.domain));
        let tabled = (scalars.len() >= WORTH_A_TABLE).then(|| table().products(scalars)).flatten();
        let one_by_one = || scalars.map_vec(|k| self.one_times_base_ct(k));
        Coordinates::of(&self.domain.curve, &tabled.unwrap_or_else(one_by_one))
    }

    fn negated(&self, point: &Coordinates) -> Coordinates {
        let curve = &self.domain.curve;
        let [x, y] = [point.x, point.y]
            .map(|coordinate| C::F::from_uint(&coordinate).expect("it is reduced"));
        let negated = curve.signed(&curve.point(x, y).expect("it is on the curve"), true);
        Coordinates::of(curve, &[negated])[0]
    }

    fn base_table(&self, uses: usize) -> BaseTable {
        let Domain { curve, generator, ref order, .. } = self.domain;
        let table = FixedBase::new(&curve, &generator, Shape::best(order.bits(), uses, usize::MAX));
        Box::new(move |scalars| {
            let multiply = |scalars: &[Uint]| {
                let product =
                    |(lane, &scalar)| Product { lane, scalar, negate: false, table: &table };
                let products = (0..).zip(scalars).map(product).collect_vec();
                let mut lanes = FixedBase::sums(&curve, scalars.len(), &[products]);
                Coordinates::of(&curve, &lanes.sums())
            };
            parallel::in_pieces(scalars, 512, multiply)
        })
    }
}
