//! Multiplication from the top digit down, with a table of odd multiples for each point.
//!
//! The terms of a sum share their doublings (Straus 1964). Separate products share each step's
//! inversion instead, in [`Lanes`](crate::engine::curve::Lanes).

use super::recode::Radix;
use super::sums::Rounds;
use crate::engine::curve::{Addend, Group};
use crate::engine::field::Uint;

/// The width that minimizes the table's additions plus the digits'.
pub fn best_width(bits: usize) -> usize {
    // A table entry must also be normalized, so it weighs about one and a half additions.
    (2..=7).min_by_key(|width| (3 << (width - 2)) + 2 * bits / (width + 1)).unwrap_or(2)
}

/// P, 3P, …, (2^(width − 1) − 1)·P for each of some points.
pub struct OddMultiples<A> {
    entries: Vec<A>,
    row_len: usize,
}

impl<A: Copy> OddMultiples<A> {
    pub fn of<G: Group<Affine = A>>(group: &G, points: &[&A], width: usize) -> Self {
        let row_len = 1 << (width - 2);
        let mut multiples = Vec::with_capacity(points.len() * row_len);
        for point in points {
            let mut multiple = group.project(point);
            let twice = group.double(&multiple, 1);
            multiples.push(multiple);
            for _ in 1..row_len {
                multiple = group.add(&multiple, &twice);
                multiples.push(multiple);
            }
        }
        Self { entries: group.normalize(&multiples), row_len }
    }

    pub fn row(&self, point: usize) -> &[A] {
        &self.entries[point * self.row_len..][..self.row_len]
    }
}

/// The digits of all the scalars, by position. Each row's lane is its index.
fn schedule<'a, A>(
    radix: &Radix,
    rows: impl IntoIterator<Item = (&'a Uint, &'a [A])>,
) -> Rounds<'a, A> {
    let mut addends = Vec::with_capacity(256);
    for (lane, (scalar, row)) in (0..).zip(rows) {
        radix.expand(scalar, row.len().ilog2() as usize + 2, |digit| {
            let point = &row[usize::from(digit.value.unsigned_abs() / 2)];
            addends.push((digit.position.into(), Addend { point, lane, negate: digit.value < 0 }));
        });
    }
    Rounds::new(&addends)
}

/// Each non-empty position from the top, with its distance to the next one or to position 0.
fn descend<'r, 'a, A>(
    schedule: &'r Rounds<'a, A>,
) -> impl Iterator<Item = (&'r [Addend<'a, A>], usize)> {
    let mut rounds = schedule.iter().enumerate().rev().filter(|(_, r)| !r.is_empty()).peekable();
    std::iter::from_fn(move || {
        let (position, addends) = rounds.next()?;
        Some((addends, position - rounds.peek().map_or(0, |(next, _)| *next)))
    })
}

/// Σ scalar·P, given the odd multiples of each P.
pub fn sum<'a, G: Group>(
    group: &G,
    radix: &Radix,
    rows: impl IntoIterator<Item = (&'a Uint, &'a [G::Affine])>,
) -> G::Point {
    let mut sum = group.zero();
    for (addends, gap) in descend(&schedule(radix, rows)) {
        for addend in addends {
            sum = group.add_affine(&sum, &group.signed(addend.point, addend.negate));
        }
        sum = radix.apply(group, &sum, gap);
    }
    sum
}

/// Each scalar·P, given the odd multiples of each P.
pub fn each<'a, G: Group>(
    group: &G,
    radix: &Radix,
    rows: impl ExactSizeIterator<Item = (&'a Uint, &'a [G::Affine])>,
) -> Vec<G::Affine> {
    let mut lanes = group.lanes(rows.len());
    for (addends, gap) in descend(&schedule(radix, rows)) {
        lanes.add(addends);
        match radix {
            Radix::Two => lanes.double(gap),
            Radix::Tau(_) => lanes.frobenius(gap),
        }
    }
    lanes.finish()
}
