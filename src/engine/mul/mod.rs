//! Scalar multiplication: recodings, tables, and sums of many multiples.

pub mod bos_coster;
mod coefficients;
mod eisenstein;
mod fixed;
mod glv;
pub mod joint;
mod lattice;
mod pippenger;
mod radix;
pub mod ratio;
pub mod recode;
mod secret_table;
mod sign_tables;
mod spread;
mod straus;
pub mod strings;
pub mod sums;
mod tau;
mod tau_sum;

use std::sync::OnceLock;

use coefficients::BasePowers;
pub use coefficients::{Coefficient, Coefficients, Method, Randomization};
pub use fixed::{FixedBase, Product, Shape};
use glv::Glv;
use joint::Grouping;
pub use pippenger::bit_sums;
use radix::Radix;
use recode::regular_form;
pub use recode::{Base, DigitSet};
pub use secret_table::SecretTable;
pub use spread::naf;
use straus::{OddMultiples, Row, best_width_at};
pub use straus::{best_width, join};
pub use strings::Strings;

use super::curve::{Costs, Curve, Domain, Group};
use super::field::{Field, Uint};
use crate::engine::choice::choices;
use crate::engine::collect::{CollectVec, MapVec};

/// `scalar`·`point`, as one term of a sum. The scalar is an integer below 2^575.
pub struct Term<'a, A> {
    pub scalar: Uint,
    pub point: &'a A,
}

choices! {
    /// How to compute a sum of many multiples.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum Msm {
        /// Whichever is faster for the number of terms
        Auto = "auto" as default,
        /// Shared doublings, and a small table for each point
        Straus = "straus",
        /// Buckets shared by all the points
        Pippenger = "pippenger",
        /// Subtracts the second largest scalar from the largest, again and again
        BosCoster = "bos-coster",
    }
}

/// Multiplies points of a domain, with the endomorphism that its curve has, if any.
///
/// On a Koblitz curve every point must have order n. Elsewhere scalars act as integers, on any
/// point of the curve.
pub struct Multiples<C: Group> {
    domain: Domain<C>,
    pub radix: Radix,
    glv: Option<Glv<C::Affine>>,
    /// `None` for a group whose lanes are no faster than single points.
    costs: Option<Costs>,
    generator_table: OnceLock<OddMultiples<C::Affine>>,
    /// For 2^h·G, where h is half the length of n.
    shifted_table: OnceLock<OddMultiples<C::Affine>>,
    powers: BasePowers,
}

impl<C: Curve> Multiples<C> {
    pub fn new(domain: &Domain<C>) -> Self {
        let tau = domain
            .curve
            .frobenius_trace()
            .map(|mu| tau::Tau::new(mu, C::F::BITS, domain.order.n()));
        let mut glv = None;
        if const { C::MAY_ROTATE }
            && let Some(rotation) = domain.curve.rotation()
        {
            glv = Glv::new(rotation, &C::F::SIZE, &domain.order);
        }
        Self {
            radix: Radix(tau),
            glv,
            costs: Some(domain.curve.costs()),
            ..Self::by_doubling(domain)
        }
    }
}

impl<C: Group> Multiples<C> {
    /// The generator's table is built once, so it can be far longer than a key's.
    const GENERATOR_ROW: usize = 128;

    /// For any group, with no endomorphism.
    pub fn by_doubling(domain: &Domain<C>) -> Self {
        Self {
            domain: domain.clone(),
            radix: Radix(None),
            glv: None,
            costs: None,
            generator_table: OnceLock::new(),
            shifted_table: OnceLock::new(),
            powers: BasePowers::default(),
        }
    }

    /// Whether an endomorphism halves the length of every scalar.
    pub fn splits_scalars(&self) -> bool {
        self.glv.is_some()
    }

    /// u·G.
    pub fn single_base(&self, u: &Uint) -> C::Point {
        self.sum_of_rows(self.radix.fastest(), &[(u, self.generator_row())])
    }

    /// u·G + v·Q.
    pub fn double_base(&self, u: &Uint, v: &Term<C::Affine>) -> C::Point {
        self.double_bases(&[*u], std::slice::from_ref(v))[0]
    }

    /// Each u·G + v·Q in turn. The tables of the Q's share an inversion.
    pub fn double_bases(&self, us: &[Uint], vs: &[Term<C::Affine>]) -> Vec<C::Point> {
        let table = self.tabulate(vs);
        let sum = |i: usize| {
            let products = [(&us[i], self.generator_row()), (&vs[i].scalar, table.row(i))];
            self.sum_of_rows(self.radix.fastest(), &products)
        };
        (0..us.len()).map(sum).collect_vec()
    }

    /// t·(u·G + v·Q − R), up to a point of small order, for some t ≢ 0 mod n.
    ///
    /// t is chosen so that t and t·v are short, which halves the doublings.
    pub fn scaled_difference(&self, u: &Uint, v: &Term<C::Affine>, r: &C::Affine) -> C::Point {
        let Domain { curve, generator, order, .. } = &self.domain;
        let half = order.bits().div_ceil(2);
        let shifted = self.shifted_table.get_or_init(|| {
            let point = curve.normalize(&[curve.double(&curve.project(generator), half)])[0];
            OddMultiples::long(curve, &point, Self::GENERATOR_ROW)
        });
        let (tv, t) = ratio::as_ratio(&v.scalar, order.n());
        let (q, r) = (curve.signed(v.point, t.negative), curve.signed(r, true));
        let table =
            self.tabulate(&[Term { scalar: tv, point: &q }, Term { scalar: t.size, point: &r }]);
        let (low, high) = order.mul(u, &t.size).split_at(half);
        let products = [
            (&low, self.generator_row()),
            (&high, shifted.row(0)),
            (&tv, table.row(0)),
            (&t.size, table.row(1)),
        ];
        self.sum_of_rows(Base::Two, &products)
    }

    /// u·G + Σ scalar·point.
    pub fn sum_with_base<'a>(
        &'a self,
        u: &Uint,
        mut terms: Vec<Term<'a, C::Affine>>,
        msm: Msm,
    ) -> C::Point {
        if let (Msm::Auto, [only]) = (msm, &terms[..]) {
            return self.double_base(u, only);
        }
        terms.push(Term { scalar: *u, point: &self.domain.generator });
        self.sum(&terms, msm)
    }

    /// 2^`doublings`·(u·G + Σ scalar·point), for each of many sums.
    pub fn each_sum_with_base<'a>(
        &'a self,
        sums: Vec<(Uint, Vec<Term<'a, C::Affine>>)>,
        msm: Msm,
        doublings: usize,
    ) -> Vec<C::Affine> {
        /// So many sums can pay for an inversion at every doubling.
        const LOCKSTEP_FROM: usize = 128;

        let curve = &self.domain.curve;
        let is_uniform = msm == Msm::Auto && sums.iter().all(|(_, terms)| terms.len() == 1);
        if is_uniform && doublings == 0 && sums.len() >= LOCKSTEP_FROM {
            let terms = sums.map_vec(|(_, of_sum)| Term { ..of_sum[0] });
            let (table, mut products) = (self.tabulate(&terms), Vec::new());
            for (i, (u, of_sum)) in sums.iter().enumerate() {
                products.push((u, self.generator_row()));
                products.push((&of_sum[0].scalar, table.row(i)));
            }
            return self.each_of_rows(&products, &vec![2; sums.len()]);
        }
        let sum = |(u, terms)| curve.double(&self.sum_with_base(&u, terms, msm), doublings);
        curve.normalize(&sums.into_iter().map(sum).collect_vec())
    }

    /// Σ scalar·point.
    pub fn sum(&self, terms: &[Term<C::Affine>], msm: Msm) -> C::Point {
        /// Straus's tables take memory for every term, so a long sum is cut into pieces.
        const STRAUS_PIECE: usize = 256;

        let curve = &self.domain.curve;
        match msm {
            Msm::BosCoster => bos_coster::sum(curve, terms),
            Msm::Pippenger => self.by_buckets(terms),
            Msm::Auto if terms.len() >= C::BUCKETS_FROM => self.by_buckets(terms),
            Msm::Auto | Msm::Straus => {
                // A table entry takes an addition, and must then be read from its lane.
                let entry =
                    self.costs.map_or(1.5, |costs| 1.0 + costs.handling / costs.in_lanes.add);
                terms.chunks(STRAUS_PIECE).fold(curve.zero(), |sum, terms| {
                    let table = self.tabulate_at(terms, &|bits| best_width_at(bits, entry));
                    let products = with_rows(terms, &table);
                    let base = self.radix.best_for(&lengths(terms));
                    curve.add(&sum, &self.sum_of_rows(base, &products))
                })
            }
        }
    }

    /// Many sums, all advancing in lockstep. Sum i is of the next `sizes[i]` terms.
    pub fn each(&self, terms: &[Term<C::Affine>], sizes: &[usize]) -> Vec<C::Affine> {
        let (curve, bits) = (&self.domain.curve, self.domain.order.bits());
        let largest = sizes.iter().copied().max().unwrap_or(0);
        let are_joint = self.radix.fastest() != Base::Tau && joint::pays(terms.len(), sizes.len());
        if const { C::MAY_ROTATE }
            && let Some(glv) = &self.glv
            && self.costs.is_some_and(|costs| are_joint || sizes.len() >= costs.fewest_lanes())
        {
            if !are_joint {
                return glv.each(curve, terms, sizes);
            }
            let halves = glv.halves(curve, terms);
            let terms = halves.map_vec(|(k, point)| Term { scalar: *k, point });
            let sizes = sizes.map_vec(|size| 2 * size);
            return joint::each(curve, &terms, &sizes, Grouping::best(2 * largest, bits / 2));
        }
        match are_joint {
            true => joint::each(curve, terms, sizes, Grouping::best(largest, bits)),
            false => self.each_of_rows(&with_rows(terms, &self.tabulate(terms)), sizes),
        }
    }

    /// Twice the terms at half the length take as many additions, but only half the buckets.
    fn by_buckets(&self, terms: &[Term<C::Affine>]) -> C::Point {
        /// From this many terms up, the buckets are too small a part to pay for the splitting.
        const WHOLE_FROM: usize = 4000;

        let curve = &self.domain.curve;
        if const { C::MAY_ROTATE }
            && terms.len() < WHOLE_FROM
            && let Some(glv) = &self.glv
        {
            let halves = glv.halves(curve, terms);
            let terms = halves
                .iter()
                .filter(|(k, _)| !k.is_zero())
                .map(|(k, point)| Term { scalar: *k, point })
                .collect_vec();
            return pippenger::sum(curve, &terms);
        }
        pippenger::sum(curve, terms)
    }

    fn generator_row(&self) -> &[C::Affine] {
        let Domain { curve, generator, .. } = &self.domain;
        let build = || OddMultiples::long(curve, generator, Self::GENERATOR_ROW);
        self.generator_table.get_or_init(build).row(0)
    }

    fn tabulate(&self, terms: &[Term<C::Affine>]) -> OddMultiples<C::Affine> {
        self.tabulate_at(terms, &best_width)
    }

    /// `width` takes the scalars' average length to the width of their digits.
    fn tabulate_at(
        &self,
        terms: &[Term<C::Affine>],
        width: &dyn Fn(usize) -> usize,
    ) -> OddMultiples<C::Affine> {
        let bits = lengths(terms).iter().sum::<usize>() / terms.len().max(1);
        let points = terms.map_vec(|term| term.point);
        OddMultiples::in_lanes(&self.domain.curve, &points, 1 << (width(bits) - 2))
    }

    fn sum_of_rows(&self, base: Base, products: &[(&Uint, &[C::Affine])]) -> C::Point {
        let curve = &self.domain.curve;
        self.with_digits(base, products, &|base, rows| match self.gathering_pays(rows, 1) {
            true => straus::gathered(curve, base, rows, &[rows.len()])[0],
            false => straus::sum(curve, base, rows),
        })
    }

    /// Whether so many sums, which have these rows among them, should give a lane to each position.
    fn gathering_pays(&self, rows: &[Row<C::Affine>], sums: usize) -> bool {
        let (digits, positions) = straus::extent(rows);
        self.costs.is_some_and(|costs| {
            sums < costs.fewest_lanes()
                && costs.saved_by_gathering(digits as f64, (sums * positions) as f64) > 0.0
        })
    }

    fn each_of_rows(&self, products: &[(&Uint, &[C::Affine])], sizes: &[usize]) -> Vec<C::Affine> {
        let is_one_each = sizes.iter().all(|&size| size == 1);
        if const { C::DOUBLES_IN_RUNS } && is_one_each {
            let digits = products.map_vec(|(k, row)| regular_form(k, row.len()));
            let rows = digits
                .iter()
                .zip(products)
                .flat_map(|(parts, &(_, row))| parts.each_ref().map(|part| (&part[..], row)));
            return straus::each(
                &self.domain.curve,
                Base::Two,
                &rows.collect_vec(),
                &vec![2; sizes.len()],
            );
        }
        let sizes = sizes.map_vec(|size| size << u8::from(self.glv.is_some()));
        let curve = &self.domain.curve;
        let each = |base, rows: &[Row<_>]| match self.gathering_pays(rows, sizes.len()) {
            true => curve.normalize(&straus::gathered(curve, base, rows, &sizes)),
            false => straus::each(curve, base, rows, &sizes),
        };
        self.with_digits(self.radix.fastest(), products, &each)
    }

    /// Recodes each scalar to suit its point's row of odd multiples. With [`Glv`] it takes two rows.
    fn with_digits<T>(
        &self,
        base: Base,
        products: &[(&Uint, &[C::Affine])],
        evaluate: Evaluate<C::Affine, T>,
    ) -> T {
        let expand =
            |k: &Uint, row_len| self.radix.expand_in(DigitSet { base, signed: true, row_len }, k);
        if const { C::MAY_ROTATE }
            && let Some(glv) = &self.glv
        {
            let split = |&(k, row): &(_, &[_])| glv.split(k, row, &|half| expand(half, row.len()));
            let halves = products.map_vec(split);
            let rows = halves.iter().zip(products).flat_map(|(halves, (_, row))| halves.rows(row));
            return evaluate(base, &rows.collect_vec());
        }
        let digits = products.map_vec(|(k, row)| expand(k, row.len()));
        let rows =
            digits.iter().zip(products).map(|(digits, &(_, row))| (&digits[..], row)).collect_vec();
        evaluate(base, &rows)
    }
}

type Evaluate<'a, A, T> = &'a dyn Fn(Base, &[Row<A>]) -> T;

/// The bits in each term's scalar.
fn lengths<A>(terms: &[Term<A>]) -> Vec<usize> {
    terms.map_vec(|term| term.scalar.bits())
}

/// Each term's scalar, with its point's row of the table.
fn with_rows<'a, A: Copy>(
    terms: &'a [Term<A>],
    table: &'a OddMultiples<A>,
) -> Vec<(&'a Uint, &'a [A])> {
    terms.iter().enumerate().map(|(i, term)| (&term.scalar, table.row(i))).collect_vec()
}
