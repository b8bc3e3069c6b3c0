//! The catalogue. An attack is one constant: its name, its curves, its construction and the fault
//! that it exposes. A new one is a new constant, and a line in [`ALL`].

mod bip340;
mod caches;
mod cancelling;
mod degenerate;
mod edwards;
mod encodings;
mod hints;
mod messages;
mod plain;
pub mod probes;
mod ranges;
mod small_points;

pub use caches::STALE_STATE;
pub use cancelling::CANCELLING_PAIR;
pub use degenerate::OPPOSITE_KEYS;
pub use plain::{ALL_BAD, HONEST, ONE_BAD};

use super::Fault;
use super::attacker::Attacker;
use super::draft::Draft;
use crate::engine::curve::CurveId;
use crate::engine::scheme::Scheme;

pub static ALL: &[Attack] = &[
    plain::HONEST,
    plain::HONEST_ONE_KEY,
    hints::HONEST_RECID,
    hints::HONEST_POINT,
    encodings::HONEST_ENCODINGS,
    messages::HONEST_MESSAGES,
    plain::ONE_BAD,
    messages::MESSAGE_SUFFIX,
    caches::ALTERED_COPY,
    caches::SIMILAR_KEY,
    caches::ODD_KEY_OUT,
    caches::SWAPPED_FIELDS,
    plain::NO_POINT,
    hints::WRONG_HINT,
    hints::WRONG_HINT_POINT,
    plain::LARGE_X,
    cancelling::BERNSTEIN_1,
    cancelling::BERNSTEIN_2,
    cancelling::CANCELLING_PAIR,
    cancelling::KNOWN_COEFFICIENTS,
    small_points::TWIST,
    small_points::TWIST_SINGLE,
    small_points::TORSION_R2,
    small_points::TORSION_R2_SINGLE,
    small_points::TORSION_R4,
    small_points::TORSION_R4_SINGLE,
    small_points::TORSION_KEY,
    hints::HINT_FORGERY,
    edwards::SIGN_FLIP,
    edwards::TORSION_R,
    edwards::TORSION_R_PAIR,
    edwards::TORSION_PAIRS,
    edwards::TORSION_BALANCED,
    degenerate::DUPLICATE,
    degenerate::SHARED_NONCE,
    degenerate::OPPOSITE_KEYS,
    degenerate::KEY_G,
    degenerate::KEY_MINUS_G,
    degenerate::SUM_ZERO,
    degenerate::NEGATED_S,
    degenerate::DOUBLING,
    degenerate::DIGEST_ZERO,
    degenerate::DIGEST_LARGE,
    degenerate::TINY,
    degenerate::X_ZERO,
    ranges::RANGE_SCALAR,
    ranges::RANGE_INFINITY,
    encodings::RANGE_KEY,
    encodings::RANGE_DER,
    edwards::RANGE_POINT,
    edwards::SMALL_ORDER_A,
    edwards::SMALL_ORDER_R,
    edwards::NONCANONICAL_A,
    edwards::NONCANONICAL_R,
    edwards::ZIP215,
];

/// The name and meaning of the parameter that places an attack's records.
pub const AT: (&str, &str) = ("at", "the positions of its records, from 0, as in 1+3");

pub struct Attack {
    pub name: &'static str,
    pub summary: &'static str,
    /// What is wrong with a verifier that fails it, unless a control says otherwise.
    pub fault: Fault,
    pub curves: fn(CurveId) -> Exists,
    pub needs: Option<Need>,
    pub shape: Shape,
    /// The names and meanings of its parameters, besides `at`.
    own_parameters: &'static [(&'static str, &'static str)],
    /// Makes its records, each with its role. They are placed, padded and judged elsewhere.
    pub(super) build: fn(&mut Attacker) -> Vec<Draft>,
    /// The fault may show in only one batch of so many.
    pub odds: u32,
    /// The check that a verifier lacks if it gets these batches wrong.
    pub advice: &'static str,
    /// What it means instead, if the verifier accepts only some of them.
    pub advice_if_rare: Option<&'static str>,
}

/// Whether an attack exists on a curve, or why not.
type Exists = Result<(), &'static str>;

/// A form of record that not every verifier reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Recid,
    Point,
    Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// So many records, which work only together.
    Together(usize),
    /// Every record of the batch, and at least so many.
    Whole(usize),
    /// A list of records, each of which makes its point alone.
    Cases,
    /// A list of pairs of records, each of which makes its point alone and in its order.
    Pairs,
}

impl Need {
    /// The record's field.
    pub fn field(self) -> &'static str {
        match self {
            Self::Recid => "recid",
            Self::Point => "R",
            Self::Digest => "digest",
        }
    }
}

impl Shape {
    /// The size of the smallest batch that makes the attack's point.
    pub fn least(self) -> usize {
        match self {
            Self::Together(records) | Self::Whole(records) => records,
            Self::Cases => 1,
            Self::Pairs => 2,
        }
    }

    /// Whether it is a list of cases, with [`Self::least`] records in each.
    pub fn is_list(self) -> bool {
        matches!(self, Self::Cases | Self::Pairs)
    }
}

/// Names are unique.
impl PartialEq for Attack {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Attack {
    /// Whether there is such an attack on the curve or its variant, or else why not.
    pub fn exists_on(&self, curve: CurveId) -> Result<(), &'static str> {
        let reason = "ecbv has no attacks on Ethereum's schemes; try --curve secp256k1";
        only_if(!Scheme::of(curve).has_addresses(), reason).and((self.curves)(curve))
    }

    /// What most attacks have in common.
    const USUAL: Self = Self {
        name: "",
        summary: "",
        fault: Fault::SingleRecord,
        curves: |_| Ok(()),
        needs: None,
        shape: Shape::Cases,
        own_parameters: &[],
        build: |_| Vec::new(),
        odds: 1,
        advice: "",
        advice_if_rare: None,
    };

    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|attack| attack.name == name)
    }

    /// The names and meanings of its parameters.
    pub fn parameters(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let is_placed = !matches!(self.shape, Shape::Whole(_));
        is_placed.then_some(AT).into_iter().chain(self.own_parameters.iter().copied())
    }
}

fn only_if(condition: bool, otherwise: &'static str) -> Exists {
    if condition { Ok(()) } else { Err(otherwise) }
}

fn ecdsa(curve: CurveId) -> Exists {
    only_if(Scheme::of(curve) == Scheme::Ecdsa, "it concerns ECDSA only")
}

fn eddsa(curve: CurveId) -> Exists {
    only_if(Scheme::of(curve) == Scheme::Eddsa, "it concerns Ed25519 only")
}

fn schnorr(curve: CurveId) -> Exists {
    only_if(Scheme::of(curve).fixes_sign_of_r(), "it concerns Ed25519 and BIP-340 only")
}

fn has_opposite_points(curve: CurveId) -> Exists {
    only_if(Scheme::of(curve) != Scheme::Bip340, "of P and −P, only one can be a key or an R")
}
