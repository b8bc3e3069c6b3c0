//! Sums of points whose second coordinates are symbols (Karati 2014, Algorithm 3.3 and §3.4).

use super::tower::Element;
use super::{Cut, Problem};
use crate::engine::collect::CollectVec;
use crate::engine::curve::{CurveEquation, Relation};
use crate::engine::field::Field;

/// A point over a tower. Giving the symbols their values gives a point of the curve.
pub struct Point<'t, F> {
    pub known: Element<'t, F>,
    pub symbol: Element<'t, F>,
}

/// The two sides of the batch equation, each over the symbols of its own points.
pub struct Sides<'t, F> {
    pub left: Point<'t, F>,
    pub right: Point<'t, F>,
}

impl<'t, F: Field> Sides<'t, F> {
    /// `None` if some choice of signs would meet a doubling or infinity on the way.
    pub fn new(problem: Problem<F>, relations: &'t [Relation<F>], cut: Cut) -> Option<Self> {
        let Problem { equation, known, target } = problem;
        let h = cut.left(known.len());
        let leaf = |i: usize| {
            let relation = &relations[i..=i];
            Point {
                known: Element::constant(relation, known[i]),
                symbol: Element::monomial(relation, 1),
            }
        };
        let number = |value| Element::constant(&relations[h..h], value);
        let mut right = vec![Point { known: number(target[0]), symbol: number(target[1]) }];
        for i in h..relations.len() {
            right.push(leaf(i).negated(equation));
        }
        Some(Self {
            left: sum(equation, &relations[..h], (0..h).map(leaf).collect_vec())?,
            right: sum(equation, &relations[h..], right)?,
        })
    }

    /// Left minus right over all the symbols: in the known coordinate, and in the other one.
    pub fn differences(&self, relations: &'t [Relation<F>]) -> [Element<'t, F>; 2] {
        let (left, right) =
            (self.left.embed(relations, 0), self.right.embed(relations, self.left.symbols()));
        [&left.known - &right.known, &left.symbol - &right.symbol]
    }

    /// Whether these values are points' second coordinates, and make the two sides equal.
    pub fn are_met_by(&self, relations: &[Relation<F>], symbols: &[F]) -> bool {
        let at = |p: &Point<F>, symbols| [p.known.evaluate(symbols), p.symbol.evaluate(symbols)];
        relations.iter().zip(symbols).all(|(relation, &y)| relation.holds_for(y))
            && at(&self.left, symbols) == at(&self.right, &symbols[self.left.symbols()..])
    }
}

/// Adds up points by halves. `relations` are those of all their symbols, in order.
fn sum<'t, F: Field>(
    equation: &CurveEquation<F>,
    relations: &'t [Relation<F>],
    mut points: Vec<Point<'t, F>>,
) -> Option<Point<'t, F>> {
    if points.len() == 1 {
        return points.pop();
    }
    let later = points.split_off(points.len().div_ceil(2));
    let offset = points.iter().map(Point::symbols).sum();
    let (p, q) =
        (sum(equation, &relations[..offset], points)?, sum(equation, &relations[offset..], later)?);
    p.embed(relations, 0).plus(equation, &q.embed(relations, offset))
}

impl<'t, F: Field> Point<'t, F> {
    pub fn symbols(&self) -> usize {
        self.known.relations().len()
    }

    fn embed(&self, relations: &'t [Relation<F>], offset: usize) -> Self {
        Self {
            known: self.known.embed(relations, offset),
            symbol: self.symbol.embed(relations, offset),
        }
    }

    fn negated(self, equation: &CurveEquation<F>) -> Self {
        let symbol = match *equation {
            CurveEquation::Weierstrass { a1, .. } => &-&self.symbol - &self.known.scale(a1),
            CurveEquation::Edwards { .. } => -&self.symbol,
        };
        Self { symbol, ..self }
    }

    fn plus(&self, equation: &CurveEquation<F>, other: &Self) -> Option<Self> {
        let constant = |value| Element::constant(self.known.relations(), value);
        match *equation {
            CurveEquation::Weierstrass { a1, a2, .. } => {
                let ((x1, y1), (x2, y2)) =
                    ((&self.known, &self.symbol), (&other.known, &other.symbol));
                let slope = &(y2 - y1) * &(x2 - x1).invert()?;
                let x = &(&(&slope * &(&slope + &constant(a1))) - &constant(a2)) - &(x1 + x2);
                let y = &(&(&slope * &(x1 - &x)) - y1) - &x.scale(a1);
                Some(Self { known: x, symbol: y })
            }
            CurveEquation::Edwards { d } => {
                let ((y1, x1), (y2, x2)) =
                    ((&self.known, &self.symbol), (&other.known, &other.symbol));
                let (xx, yy, one) = (x1 * x2, y1 * y2, constant(F::ONE));
                let dxy = (&xx * &yy).scale(d);
                let (plus, minus) = (&one + &dxy, &one - &dxy);
                let inverse = (&plus * &minus).invert()?;
                let x = &(&(&(x1 * y2) + &(y1 * x2)) * &minus) * &inverse;
                Some(Self { known: &(&(&yy + &xx) * &plus) * &inverse, symbol: x })
            }
        }
    }
}
