//! S1 and S1′ (Karati 2014, §3.2 and §3.4.1): treat each monomial in the symbols as an unknown,
//! and derive enough linear equations from the batch equation to solve for them all.
//!
//! Where −y is the conjugate of y, the known coordinate of a sum has only monomials of even degree,
//! and its equation is the smaller system. On a binary curve that equation never has full rank, so
//! the other coordinate's is used.

use super::symbolic::{Point, Sides};
use super::tower::Element;
use super::{Cut, Problem};
use crate::engine::collect::CollectVec;
use crate::engine::field::Field;

/// The symbols' values, if the system determines them and they satisfy the batch equation.
#[inline(never)]
pub fn solve<F: Field>(problem: Problem<F>, cut: Cut) -> Option<Vec<F>> {
    let relations = problem.equation.relations(problem.known);
    let sides = Sides::new(problem, &relations, cut)?;
    let by_parity = problem.equation.negates_symbol();
    let (left, right) = if by_parity {
        (&sides.left.known, &sides.right.known)
    } else {
        (&sides.left.symbol, &sides.right.symbol)
    };

    // The unknowns are the left side's monomials, then the right side's.
    let monomials = unknown_monomials(sides.left.symbols(), by_parity);
    let unknowns = monomials.len() + right.coefficients().len() - 1;
    let row = |left: &Element<F>, right: &Element<F>| {
        let (left, right) = (left.coefficients(), right.coefficients());
        let mut row = Vec::with_capacity(unknowns + 1);
        for &index in &monomials {
            row.push(left[index]);
        }
        for &coefficient in &right[1..] {
            row.push(-coefficient);
        }
        row.push(right[0] - left[0]);
        row
    };
    let mut rows = Vec::new();
    match cut {
        // The right side is a number, so the equation times any monomial has the same unknowns.
        Cut::AtTarget => {
            let difference = left - &right.embed(&relations, 0);
            let zero = right.scale(F::ZERO);
            for &index in [0].iter().chain(&monomials) {
                rows.push(row(&(&difference * &Element::monomial(&relations, index)), &zero));
            }
        }
        // Each side is squared by itself, or monomials from both would mix.
        Cut::InHalf => {
            let (mut left, mut right) = (left.clone(), right.clone());
            for _ in 0..unknowns {
                rows.push(row(&left, &right));
                (left, right) = (&left * &left, &right * &right);
            }
        }
    }
    let values = gauss(rows, unknowns)?;

    let (on_left, on_right) = values.split_at(monomials.len());
    let value_of =
        |index: usize| monomials.binary_search(&index).map_or(F::ONE, |place| on_left[place]);
    let right_symbols = (0..sides.right.symbols()).map(|i| on_right[(1 << i) - 1]).collect_vec();
    let mut symbols: Vec<_> = if by_parity {
        let first =
            first_symbol(&sides.left, sides.right.symbol.evaluate(&right_symbols), value_of);
        let inverse = first.invert();
        let symbol = |i: usize| if i == 0 { first } else { value_of(1 | 1 << i) * inverse };
        (0..sides.left.symbols()).map(symbol).collect_vec()
    } else {
        (0..sides.left.symbols()).map(|i| value_of(1 << i)).collect_vec()
    };
    symbols.extend_from_slice(&right_symbols);
    sides.are_met_by(&relations, &symbols).then_some(symbols)
}

/// In ascending order, each with bit i set if it has symbol i. S1 also multiplies its equation by
/// each of them.
pub fn unknown_monomials(symbols: usize, only_even: bool) -> Vec<usize> {
    (1..1_usize << symbols).filter(|index| !only_even || index.count_ones() % 2 == 0).collect_vec()
}

/// y₁, given that the sum's other coordinate is `value`: y₁ times it has only even monomials.
#[inline(never)]
fn first_symbol<F: Field>(sum: &Point<F>, value: F, value_of: impl Fn(usize) -> F) -> F {
    let even = &sum.symbol * &Element::monomial(sum.symbol.relations(), 1);
    let terms = even.coefficients().iter().enumerate().filter(|(_, c)| !c.is_zero());
    terms.fold(F::ZERO, |total, (index, &c)| total + c * value_of(index)) * value.invert()
}

/// Solves rows of coefficients, each followed by its right side. `None` if the rank is too low.
#[inline(never)]
fn gauss<F: Field>(mut rows: Vec<Vec<F>>, unknowns: usize) -> Option<Vec<F>> {
    for column in 0..unknowns {
        let pivot = (column..rows.len()).find(|&i| !rows[i][column].is_zero())?;
        rows.swap(column, pivot);
        let (pivot, below) = rows[column..].split_first_mut()?;
        let inverse = pivot[column].invert();
        pivot[column..].iter_mut().for_each(|entry| *entry = *entry * inverse);
        for row in below.iter_mut().filter(|row| !row[column].is_zero()) {
            let factor = row[column];
            row[column..]
                .iter_mut()
                .zip(&pivot[column..])
                .for_each(|(entry, &p)| *entry = *entry - factor * p);
        }
    }
    let mut values = vec![F::ZERO; unknowns];
    for (i, row) in rows[..unknowns].iter().enumerate().rev() {
        values[i] = (i + 1..unknowns).fold(row[unknowns], |value, j| value - row[j] * values[j]);
    }
    Some(values)
}
