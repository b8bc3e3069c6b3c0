//! S2 and S2′ (Karati 2014, §3.3 and §3.4.2): eliminate the symbols one by one.
//!
//! Let φ be the difference of the two sides in the known coordinate. Its norm in a symbol vanishes
//! when φ does for either root. After all the symbols but the first are gone, that one is gone too,
//! since negating every point changes no known coordinate. What is left is zero exactly when some
//! choice of signs satisfies the equation.

use super::symbolic::Sides;
use super::tower::Element;
use super::{Cut, Problem};
use crate::engine::field::Field;

/// φ, then its norms, down to the first symbol. `None` if one of them vanishes too early, for then
/// the signs are not determined.
fn norms<F: Field>(difference: Element<F>) -> Option<Vec<Element<F>>> {
    let mut norms = vec![difference];
    while let Some(last) = norms.last().filter(|last| last.relations().len() > 1) {
        if last.is_zero() {
            return None;
        }
        norms.push(last.norm());
    }
    Some(norms)
}

/// Whether the elimination shows that some choice of signs works.
pub fn accepts<F: Field>(problem: Problem<F>, cut: Cut) -> bool {
    let relations = problem.equation.relations(problem.known);
    let norms = Sides::new(problem, &relations, cut).and_then(|sides| {
        let [known, _] = sides.differences(&relations);
        norms(known)
    });
    norms.is_some_and(|norms| norms.last().is_some_and(Element::is_zero))
}

/// The symbols' values, if the elimination accepts and determines them (§3.3.2).
///
/// The thesis takes a square root to start the substitution. Here the difference ψ in the other
/// coordinate is carried down beside φ instead, and ends as a linear equation in the first symbol.
#[inline(never)]
pub fn reconstruct<F: Field>(problem: Problem<F>, cut: Cut) -> Option<Vec<F>> {
    let relations = problem.equation.relations(problem.known);
    let sides = Sides::new(problem, &relations, cut)?;
    let [known, mut other] = sides.differences(&relations);
    let mut equations = norms(known)?;
    equations.pop().filter(Element::is_zero)?;
    for equation in &equations {
        let ((_, [v, u]), (_, [other_v, other_u])) = (equation.split(), other.split());
        other = &(&u * &other_v) - &(&other_u * &v);
    }

    let mut symbols = Vec::new();
    for equation in [&other].into_iter().chain(equations.iter().rev()) {
        let (_, [v, u]) = equation.split();
        symbols.push(-v.evaluate(&symbols) * u.evaluate(&symbols).invert());
    }
    sides.are_met_by(&relations, &symbols).then_some(symbols)
}
