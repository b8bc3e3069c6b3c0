//! Points of which only one coordinate is known. The other is a *symbol*: a root of a quadratic.

use super::{Curve, Weierstrass, Xy};
use crate::engine::collect::MapVec;
use crate::engine::field::{Called, Field, Mask, Ring, Uint, invert_all};

/// A curve's equation, as data.
#[derive(Clone, Copy, Debug)]
pub enum CurveEquation<F> {
    /// y² + a₁xy = x³ + a₂x² + a₄x + a₆, with a₁ = 0 or 1. The symbol is y.
    Weierstrass { a1: F, a2: F, a4: F, a6: F },
    /// −x² + y² = 1 + dx²y². The symbol is x.
    Edwards { d: F },
}

/// y² = c·y + d. The two roots belong to a point and its negative.
#[derive(Clone, Copy, Debug)]
pub struct Relation<F> {
    pub c: F,
    pub d: F,
}

impl<F: Field> Relation<F> {
    pub fn holds_for(&self, y: F) -> bool {
        (y - self.c) * y == self.d
    }
}

impl<F: Field> CurveEquation<F> {
    /// Whether negating a point just negates its symbol, so that c = 0.
    pub fn negates_symbol(&self) -> bool {
        !matches!(self, Self::Weierstrass { a1, .. } if !a1.is_zero())
    }

    /// The relation of the symbol that goes with each known coordinate.
    pub fn relations(&self, known: &[F]) -> Vec<Relation<F>> {
        let mut relations = Vec::with_capacity(known.len());
        match *self {
            Self::Weierstrass { a1, a2, a4, a6 } => {
                let (a1, a2, a4, a6) = (Called(a1), Called(a2), Called(a4), Called(a6));
                for &x in known {
                    let x = Called(x);
                    let (Called(c), Called(d)) = (-a1 * x, ((x + a2) * x + a4) * x + a6);
                    relations.push(Relation { c, d });
                }
            }
            Self::Edwards { d } => {
                let (d, one) = (Called(d), Called(F::ONE));
                let mut inverses = known.map_vec(|&y| (d * Called(y).square() + one).0);
                invert_all(&mut inverses);
                for (&y, &w) in known.iter().zip(&inverses) {
                    let Called(d) = (Called(y).square() - one) * Called(w);
                    relations.push(Relation { c: F::ZERO, d });
                }
            }
        }
        relations
    }

    /// The symbol of P as a numerator and a denominator, given both coordinates of P + Q, the known
    /// one first, and the known coordinates of P and Q. This is the addition law for (P + Q) − P,
    /// with the squares of the symbols replaced. The denominator is zero if P + Q is its own
    /// negative. Cost: 4M, or 5M with a₁ = 1.
    #[inline(never)]
    pub fn symbol_of_summand(&self, sum: [F; 2], summands: [F; 2]) -> [F; 2] {
        let ([known, symbol], [p, q]) = (sum, summands);
        match *self {
            // 2a₂ is zero on both families.
            Self::Weierstrass { a1, a4, a6, .. } => {
                let chord = (known * p + a4) * (known + p) + a6.double();
                let numerator = q * (known - p).square() - chord;
                match a1.is_zero() {
                    true => [numerator, symbol.double()],
                    false => [numerator + p * (symbol + known), known],
                }
            }
            Self::Edwards { d } => {
                let product = known * p;
                [product - q, symbol * (F::ONE + d * product * q)]
            }
        }
    }
}

/// A multiple of a point whose symbol is s: it has the symbol `scale`·s + `shift`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image<F> {
    pub known: F,
    pub scale: F,
    pub shift: F,
}

/// An image, with a denominator that divides all its parts. It is zero if a formula broke down.
pub type Fraction<F> = (Image<F>, F);

impl<F: Field> Image<F> {
    /// Divides, with one inversion for all.
    pub fn from_fractions(fractions: &[Fraction<F>]) -> Vec<Option<Self>> {
        let mut inverses = fractions.map_vec(|&(_, denominator)| denominator);
        invert_all(&mut inverses);
        let mut images = Vec::with_capacity(fractions.len());
        for ((image, _), &w) in fractions.iter().zip(&inverses) {
            let divided = |x| (Called(x) * Called(w)).0;
            let (known, scale, shift) =
                (divided(image.known), divided(image.scale), divided(image.shift));
            images.push((!w.is_zero()).then_some(Self { known, scale, shift }));
        }
        images
    }
}

/// A known coordinate as a fraction [X, Z].
pub type Ratio<F> = [F; 2];

/// Arithmetic that never looks at the symbol.
pub trait Symbolic: Curve {
    type Twist: Weierstrass<F = Self::F>;

    /// The known coordinate of the neutral element.
    const NEUTRAL_RATIO: Ratio<Self::F> = [Field::ONE, Field::ZERO];

    fn equation(&self) -> CurveEquation<Self::F>;

    /// Puts (x, y) in the order (known, symbol), or back.
    fn known_first<T>(xy: [T; 2]) -> [T; 2] {
        xy
    }

    /// A finite point's known coordinate and symbol.
    fn split(&self, p: &Self::Affine) -> [Self::F; 2] {
        Self::known_first(self.coordinates(p))
    }

    /// The point with this known coordinate and symbol, if it is on the curve.
    fn join(&self, known: Self::F, symbol: Self::F) -> Option<Self::Affine> {
        let [x, y] = Self::known_first([known, symbol]);
        self.point(x, y)
    }

    /// The sanity check: whether each value is the known coordinate of a point on the curve, and on
    /// a Weierstrass curve of one of order n. It takes no square root.
    fn admits(&self, known: &[Self::F]) -> Vec<bool>;

    /// For each known coordinate, a curve isomorphic to this one over which that point needs no
    /// symbol, and the point. Multiplying it there is *seminumeric* (Karati 2014, §5.2.3).
    fn twists(&self, known: &[Self::F]) -> Vec<(Self::Twist, Xy<Self::F>)>;

    /// The way back, for a multiple of the point that [`Self::twists`] gave.
    fn untwist(&self, known: Self::F, multiple: &Xy<Self::F>) -> Fraction<Self::F>;

    /// P + Q, where P − Q has the known coordinate `difference`. In constant time.
    fn ladder_add(
        &self,
        p: Ratio<Self::F>,
        q: Ratio<Self::F>,
        difference: Self::F,
    ) -> Ratio<Self::F>;

    /// In constant time.
    fn ladder_double(&self, p: Ratio<Self::F>) -> Ratio<Self::F>;

    /// k·P, from the known coordinates of P, k·P and (k + 1)·P.
    fn recover(&self, known: Self::F, ends: [Ratio<Self::F>; 2]) -> Fraction<Self::F>;

    /// k·P and (k + 1)·P by Montgomery's ladder, for k < 2^`bits`, in time that depends only on
    /// `bits`: it starts from the neutral element, so leading zeros take the usual steps.
    #[inline(never)]
    fn ladder(&self, known: Self::F, k: &Uint, bits: usize) -> [Ratio<Self::F>; 2] {
        let select = |mask, yes: Ratio<Self::F>, no: Ratio<Self::F>| {
            [Field::select_ct(mask, &yes[0], &no[0]), Field::select_ct(mask, &yes[1], &no[1])]
        };
        let (mut low, mut high) = (Self::NEUTRAL_RATIO, [known, Field::ONE]);
        for position in (0..bits).rev() {
            let bit = Mask::new(k.bit(position));
            let (sum, twice) =
                (self.ladder_add(low, high, known), self.ladder_double(select(bit, high, low)));
            (low, high) = (select(bit, sum, twice), select(bit, twice, sum));
        }
        [low, high]
    }
}
