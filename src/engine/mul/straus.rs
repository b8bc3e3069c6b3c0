//! Multiplication from the top digit down, with a table of odd multiples for each point.
//!
//! The terms of a sum share their doublings (Straus 1964). Separate products share each step's
//! inversion instead, in [`Lanes`](crate::engine::curve::Lanes). Sums that are too few for that can
//! still give a lane to each of their positions.

use std::ops::Range;

use super::recode::{Base, Digit};
use super::sums::{Bins, Pick, sum_bins};
use crate::engine::curve::{Addend, Group, LANES, Lanes, lanes_of};

/// The width that minimizes the table's additions plus the digits'.
pub fn best_width(bits: usize) -> usize {
    // A table entry must also be normalized, so it weighs about one and a half additions.
    best_width_at(bits, 1.5)
}

/// [`best_width`], where a table entry costs so many additions.
pub fn best_width_at(bits: usize, entry: f64) -> usize {
    let halves = (2.0 * entry).round() as usize;
    (2..=7).min_by_key(|width| (halves << (width - 2)) + 2 * bits / (width + 1)).unwrap_or(2)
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

    /// One long row, whose length is a multiple of 16. Its first 16 entries and every 32nd multiple
    /// are found in turn. Each other entry is a sum of two of those, and all these share an inversion.
    #[inline(never)]
    pub fn long<G: Group<Affine = A>>(group: &G, point: &A, row_len: usize) -> Self {
        const STRIDE: usize = 16;

        let mut seeds = Vec::new();
        push_odd_multiples(group, point, STRIDE, &mut seeds);
        let stride = group.add_affine(&seeds[STRIDE - 1], point);
        seeds.push(stride);
        for _ in 2..row_len / STRIDE {
            seeds.push(group.add(&seeds[seeds.len() - 1], &stride));
        }
        let mut entries = group.normalize(&seeds);
        let strides = entries.split_off(STRIDE);
        let (mut starts, mut steps) = (Vec::new(), Vec::new());
        for place in 0..row_len - STRIDE {
            starts.push(&entries[place % STRIDE]);
            steps.push(&strides[place / STRIDE]);
        }
        let mut lanes = lanes_of(group, starts.into_iter());
        lanes.add(&Addend::each(steps.into_iter()));
        entries.append(&mut lanes.sums());
        Self { entries, row_len }
    }

    /// For points of one curve, in lanes if there are enough of them.
    pub fn in_lanes<G: Group<Affine = A>>(group: &G, points: &[&A], row_len: usize) -> Self {
        /// Every entry of a row takes a step, and then its share of that step's inversion.
        const WORTH_LANES: usize = 16;

        if points.len() < WORTH_LANES {
            return Self::of(points.iter().map(|&point| (group, point)), row_len);
        }
        let mut entries = Vec::with_capacity(points.len() * row_len);
        for points in points.chunks(points.len().div_ceil(points.len().div_ceil(LANES))) {
            let first = entries.len();
            for &&point in points {
                entries.resize(entries.len() + row_len, point);
            }
            let mut lanes = lanes_of(group, points.iter().copied());
            lanes.double(1);
            let doubles = lanes.sums();
            let (ones, twos) = (Addend::each(points.iter().copied()), Addend::each(doubles.iter()));
            for i in 1..row_len {
                lanes.add(if i == 1 { &ones } else { &twos });
                for (row, &sum) in lanes.sums().iter().enumerate() {
                    entries[first + row * row_len + i] = sum;
                }
            }
        }
        Self { entries, row_len }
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
    out.reserve(count);
    let first = group.project(point);
    let twice = group.double(&first, usize::from(count > 1));
    out.push(first);
    for _ in 1..count {
        out.push(group.add(&out[out.len() - 1], &twice));
    }
}

/// A scalar's digits, lowest first, and the odd multiples of its point.
pub type Row<'a, A> = (&'a [Digit], &'a [A]);

/// How many digits the rows have, and how many positions those span.
pub fn extent<A>(rows: &[Row<A>]) -> (usize, usize) {
    let (mut count, mut positions) = (0, 0);
    for (digits, _) in rows {
        count += digits.len();
        if let Some(top) = digits.last() {
            positions = positions.max(usize::from(top.position) + 1);
        }
    }
    (count, positions)
}

/// The addends of sums that take the next `sizes[i]` rows each. Every position has `turns` rounds,
/// so that no round names a lane twice; or one round, for a single sum that needs no lanes.
fn schedule<'a, A>(rows: &[Row<'a, A>], sizes: &[usize], turns: usize) -> Bins<Addend<'a, A>> {
    let (_, positions) = extent(rows);
    let mut taken = vec![0; positions];
    Bins::new(positions * turns, |rounds| {
        let mut rest = rows;
        for (lane, &size) in (0..).zip(sizes) {
            taken.fill(0_u16);
            for &(digits, row) in rest.split_off(..size).expect("as many rows as the sizes say") {
                for digit in digits {
                    let position = usize::from(digit.position);
                    let point = &row[usize::from(digit.value.unsigned_abs() / 2)];
                    let round = position * turns + usize::from(taken[position]);
                    rounds.put(round, Addend { point, lane, negate: digit.value < 0 });
                    taken[position] += u16::from(turns > 1);
                }
            }
        }
    })
}

/// Where each non-empty round is among the items, from the top, with the positions from it to the
/// next one or to 0.
pub fn descend(bounds: &[u32], turns: usize) -> Vec<(Range<usize>, usize)> {
    let (mut steps, mut below) = (Vec::with_capacity(bounds.len()), 0);
    for (round, bounds) in bounds.windows(2).enumerate().filter(|(_, ends)| ends[0] < ends[1]) {
        steps.push((bounds[0] as usize..bounds[1] as usize, round / turns - below));
        below = round / turns;
    }
    steps.reverse();
    steps
}

/// The sum of the rows' products.
pub fn sum<G: Group>(group: &G, base: Base, rows: &[Row<G::Affine>]) -> G::Point {
    let mut sum = group.zero();
    let (addends, bounds) = schedule(rows, &[rows.len()], 1).into_parts();
    for (round, gap) in descend(&bounds, 1) {
        for addend in &addends[round] {
            sum = group.add_affine(&sum, &group.signed(addend.point, addend.negate));
        }
        sum = base.apply(group, &sum, gap);
    }
    sum
}

/// A few sums of many rows each. Sum i is of the products of the next `sizes[i]` rows.
///
/// The addends of each position are added up in a lane, so a sum itself takes one addition there.
#[inline(never)]
pub fn gathered<G: Group>(
    group: &G,
    base: Base,
    rows: &[Row<G::Affine>],
    sizes: &[usize],
) -> Vec<G::Point> {
    let (mut entries, mut places) = (Vec::new(), Vec::with_capacity(rows.len()));
    for &(digits, row) in rows {
        places.push((digits, entries.len()));
        entries.extend_from_slice(row);
    }
    let (_, positions) = extent(rows);
    let of_positions = sum_bins(group, &entries, &by_position(&places, sizes, positions));
    let mut sums = Vec::with_capacity(sizes.len());
    for i in 0..sizes.len() {
        sums.push(join(group, base, &of_positions[i * positions..][..positions]));
    }
    sums
}

/// A bin for each position of each sum, given each row's digits and the index of its first entry.
fn by_position(rows: &[(&[Digit], usize)], sizes: &[usize], positions: usize) -> Bins<Pick> {
    Bins::new(sizes.len() * positions, |bins| {
        let mut rest = rows;
        for (sum, &size) in sizes.iter().enumerate() {
            for &(digits, first) in rest.split_off(..size).expect("as many rows as the sizes say") {
                for &Digit { position, value } in digits {
                    let pick = Pick::new(first + usize::from(value.unsigned_abs() / 2), value < 0);
                    bins.put(sum * positions + usize::from(position), pick);
                }
            }
        }
    })
}

/// Σ base^k·`points[k]`.
#[inline(never)]
pub fn join<G: Group>(group: &G, base: Base, points: &[G::Affine]) -> G::Point {
    let (mut sum, neutral, mut above) = (group.zero(), group.identity(), None);
    for (position, point) in points.iter().enumerate().rev().filter(|(_, point)| **point != neutral)
    {
        let gap = above.replace(position).map_or(0, |above| above - position);
        sum = group.add_affine(&base.apply(group, &sum, gap), point);
    }
    base.apply(group, &sum, above.unwrap_or(0))
}

/// Many sums in lockstep. Sum i is of the products of the next `sizes[i]` rows.
pub fn each<G: Group>(
    group: &G,
    base: Base,
    rows: &[Row<G::Affine>],
    sizes: &[usize],
) -> Vec<G::Affine> {
    let turns = sizes.iter().copied().max().unwrap_or(0).max(1);
    let (addends, bounds) = schedule(rows, sizes, turns).into_parts();
    let mut lanes = group.lanes(sizes.len());
    let shift = |lanes: &mut dyn Lanes<_>, gap| match base {
        Base::Two => lanes.double(gap),
        Base::Tau => lanes.frobenius(gap),
    };
    let mut gap = 0;
    for (round, next_gap) in descend(&bounds, turns) {
        // Where every lane adds, the last doubling can join the addition.
        if !G::DOUBLES_IN_RUNS && base == Base::Two && gap > 0 && round.len() == sizes.len() {
            lanes.double(gap - 1);
            lanes.double_and_add(&addends[round]);
        } else {
            shift(&mut *lanes, gap);
            lanes.add(&addends[round]);
        }
        gap = next_gap;
    }
    shift(&mut *lanes, gap);
    lanes.sums()
}
