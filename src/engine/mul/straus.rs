//! Multiplication from the top digit down, with a table of odd multiples for each point.
//!
//! The terms of a sum share their doublings (Straus 1964). Separate products share each step's
//! inversion instead, in [`Lanes`](crate::engine::curve::Lanes).

use super::recode::{Base, Digit};
use super::sums::Rounds;
use crate::engine::curve::{Addend, Group};

/// The width that minimizes the table's additions plus the digits'.
pub fn best_width(bits: usize) -> usize {
    // A table entry must also be normalized, so it weighs about one and a half additions.
    (2..=7).min_by_key(|width| (3 << (width - 2)) + 2 * bits / (width + 1)).unwrap_or(2)
}

/// P, 3P, …, (2·`row_len` − 1)·P for each of some points.
pub struct OddMultiples<A> {
    entries: Vec<A>,
    row_len: usize,
}

impl<A: Copy> OddMultiples<A> {
    /// The points may each lie on a twist of their own.
    pub fn of<'a, G: Group<Affine = A>>(
        points: impl IntoIterator<Item = (&'a G, &'a A)>,
        row_len: usize,
    ) -> Self
    where
        A: 'a,
    {
        let (mut multiples, mut any_group) = (Vec::new(), None);
        for (group, point) in points {
            push_odd_multiples(group, point, row_len, &mut multiples);
            any_group = Some(group);
        }
        Self {
            entries: any_group.map(|group| group.normalize(&multiples)).unwrap_or_default(),
            row_len,
        }
    }

    pub fn row(&self, point: usize) -> &[A] {
        &self.entries[point * self.row_len..][..self.row_len]
    }
}

fn push_odd_multiples<G: Group>(
    group: &G,
    point: &G::Affine,
    count: usize,
    out: &mut Vec<G::Point>,
) {
    let first = group.project(point);
    let twice = group.double(&first, usize::from(count > 1));
    out.push(first);
    for _ in 1..count {
        out.push(group.add(&out[out.len() - 1], &twice));
    }
}

/// A scalar's digits, and the odd multiples of its point.
pub type Row<'a, A> = (&'a [Digit], &'a [A]);

/// The digits of all the scalars, by position. Each lane takes `per_lane` rows, which get a round
/// each at every position.
fn schedule<'a, A>(rows: &[Row<'a, A>], per_lane: u32) -> Rounds<'a, A> {
    let mut addends = Vec::with_capacity(rows.iter().map(|(digits, _)| digits.len()).sum());
    for (i, &(digits, row)) in (0..).zip(rows) {
        let (lane, turn) = (i / per_lane, i % per_lane);
        for digit in digits {
            let point = &row[usize::from(digit.value.unsigned_abs() / 2)];
            addends.push((
                u32::from(digit.position) * per_lane + turn,
                Addend { point, lane, negate: digit.value < 0 },
            ));
        }
    }
    Rounds::new(&addends)
}

/// Each non-empty round from the top, with the positions from it to the next one or to 0.
#[inline]
pub fn descend<'r, 'a, A>(
    schedule: &'r Rounds<'a, A>,
    rounds_per_position: usize,
) -> impl Iterator<Item = (&'r [Addend<'a, A>], usize)> {
    let mut rounds = schedule.iter().enumerate().rev().filter(|(_, r)| !r.is_empty()).peekable();
    std::iter::from_fn(move || {
        let (round, addends) = rounds.next()?;
        let next = rounds.peek().map_or(0, |&(next, _)| next);
        Some((addends, round / rounds_per_position - next / rounds_per_position))
    })
}

/// The sum of the rows' products.
pub fn sum<G: Group>(group: &G, base: Base, rows: &[Row<G::Affine>]) -> G::Point {
    let mut sum = group.zero();
    for (addends, gap) in descend(&schedule(rows, 1), 1) {
        for addend in addends {
            sum = group.add_affine(&sum, &group.signed(addend.point, addend.negate));
        }
        sum = base.apply(group, &sum, gap);
    }
    sum
}

/// The sum of the products of every `PER_LANE` rows.
pub fn each<G: Group, const PER_LANE: usize>(
    group: &G,
    base: Base,
    rows: &[Row<G::Affine>],
) -> Vec<G::Affine> {
    let mut lanes = group.lanes(rows.len() / PER_LANE);
    for (addends, gap) in descend(&schedule(rows, PER_LANE as u32), PER_LANE) {
        lanes.add(addends);
        match base {
            Base::Two => lanes.double(gap),
            Base::Tau => lanes.frobenius(gap),
        }
    }
    lanes.finish()
}
