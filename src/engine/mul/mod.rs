//! Scalar multiplication: recodings, tables, and sums of many multiples.

mod coefficients;
mod fixed;
mod pippenger;
mod ratio;
mod recode;
mod straus;
mod sums;
mod tau;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

pub use coefficients::Coefficients;
pub use fixed::{FixedBase, Shape};
use recode::Radix;
use straus::OddMultiples;

use super::curve::{Curve, Domain, Group};
use super::field::{Field, Uint};

/// `scalar`·`point`, as one term of a sum. The scalar is an integer below 2^575.
pub struct Term<'a, A> {
    pub scalar: Uint,
    pub point: &'a A,
}

/// How to compute a sum of many multiples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Msm {
    /// Whichever is faster for the number of terms
    #[default]
    Auto,
    /// Shared doublings, and a small table for each point
    Straus,
    /// Buckets shared by all the points
    Pippenger,
}

/// Multiplies points of a domain, with the fastest radix that its curve allows.
///
/// On a Koblitz curve every point must have order n. Elsewhere scalars act as integers, on any
/// point of the curve.
pub struct Multiples<C: Group> {
    domain: Domain<C>,
    radix: Radix,
    generator_table: OnceLock<OddMultiples<C::Affine>>,
    /// For 2^h·G, where h is half the length of n.
    shifted_table: OnceLock<OddMultiples<C::Affine>>,
}

impl<C: Curve> Multiples<C> {
    /// The generator's table is built once, so it can be far wider than a key's.
    const GENERATOR_WIDTH: usize = 9;

    pub fn new(domain: &Domain<C>) -> Self {
        let radix = match domain.curve.frobenius_trace() {
            Some(mu) => Radix::Tau(Box::new(tau::Tau::new(mu, C::F::BITS, domain.order.n()))),
            None => Radix::Two,
        };
        Self {
            domain: domain.clone(),
            radix,
            generator_table: OnceLock::new(),
            shifted_table: OnceLock::new(),
        }
    }

    /// u·G + v·Q.
    pub fn double_base(&self, u: &Uint, v: &Term<C::Affine>) -> C::Point {
        let curve = &self.domain.curve;
        let table = OddMultiples::of(curve, &[v.point], straus::best_width(v.scalar.bits()));
        straus::sum(curve, &self.radix, [(u, self.generator_row()), (&v.scalar, table.row(0))])
    }

    /// t·(u·G + v·Q − R), up to a point of small order, for some t ≢ 0 mod n.
    ///
    /// t is chosen so that t and t·v are short, which halves the doublings.
    pub fn scaled_difference(&self, u: &Uint, v: &Term<C::Affine>, r: &C::Affine) -> C::Point {
        let Domain { curve, generator, order, .. } = &self.domain;
        let half = order.bits().div_ceil(2);
        let shifted = self.shifted_table.get_or_init(|| {
            let point = curve.normalize(&[curve.double(&curve.project(generator), half)])[0];
            OddMultiples::of(curve, &[&point], Self::GENERATOR_WIDTH)
        });
        let (tv, t) = ratio::as_ratio(&v.scalar, order.n());
        let points = [&curve.signed(v.point, t.negative), &curve.signed(r, true)];
        let table = OddMultiples::of(curve, &points, straus::best_width(half));
        let (low, high) = order.mul(u, &t.size).split_at(half);
        let rows = [
            (&low, self.generator_row()),
            (&high, shifted.row(0)),
            (&tv, table.row(0)),
            (&t.size, table.row(1)),
        ];
        straus::sum(curve, &Radix::Two, rows)
    }

    fn generator_row(&self) -> &[C::Affine] {
        let Domain { curve, generator, .. } = &self.domain;
        let build = || OddMultiples::of(curve, &[generator], Self::GENERATOR_WIDTH);
        self.generator_table.get_or_init(build).row(0)
    }

    /// Σ scalar·point.
    pub fn sum(&self, terms: &[Term<C::Affine>], msm: Msm) -> C::Point {
        /// Below this many terms, summing the buckets costs more than tables would.
        const PIPPENGER_FROM: usize = 64;
        /// Straus's tables take memory for every term, so a long sum is cut into pieces.
        const STRAUS_PIECE: usize = 256;

        let curve = &self.domain.curve;
        if msm == Msm::Pippenger || (msm == Msm::Auto && terms.len() >= PIPPENGER_FROM) {
            return pippenger::sum(curve, terms);
        }
        terms.chunks(STRAUS_PIECE).fold(curve.zero(), |sum, terms| {
            let table = self.tabulate(terms);
            let rows = terms.iter().enumerate().map(|(i, term)| (&term.scalar, table.row(i)));
            curve.add(&sum, &straus::sum(curve, self.radix.best_for(terms), rows))
        })
    }

    /// Each scalar·point by itself, all advancing in lockstep.
    pub fn each(&self, terms: &[Term<C::Affine>]) -> Vec<C::Affine> {
        let table = self.tabulate(terms);
        let rows = terms.iter().enumerate().map(|(i, term)| (&term.scalar, table.row(i)));
        straus::each(&self.domain.curve, &self.radix, rows)
    }

    fn tabulate(&self, terms: &[Term<C::Affine>]) -> OddMultiples<C::Affine> {
        let bits = terms.iter().map(|term| term.scalar.bits()).sum::<usize>() / terms.len().max(1);
        let points: Vec<_> = terms.iter().map(|term| term.point).collect();
        OddMultiples::of(&self.domain.curve, &points, straus::best_width(bits))
    }
}
