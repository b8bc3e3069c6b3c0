//! A sum of multiples whose scalars are τ-adic digit strings (Cheon and Lee 2015, Algorithm 4).
//!
//! No point needs a table. There is an accumulator for each size of digit, τ is applied to the
//! accumulators only, and at the end each is multiplied by its digit.

use super::recode::Digit;
use super::straus::descend;
use super::sums::Bins;
use crate::engine::collect::CollectVec;
use crate::engine::curve::{Addend, Group};

/// Each step of Horner's rule costs an inversion or several. So a string is cut into segments of
/// this many positions, which advance side by side; their sums are joined in the same way. The last
/// length covers every position that a digit can have.
const SEGMENTS: [usize; 3] = [4, 32, 1 << u16::BITS];

/// For digits below 2·`sizes` in size.
pub fn sum<'a, G: Group>(
    group: &G,
    sizes: usize,
    terms: impl Iterator<Item = (&'a [Digit], &'a G::Affine)>,
) -> G::Point {
    let mut addends = Vec::with_capacity(16 * terms.size_hint().0);
    for (digits, point) in terms {
        let size = |digit: &Digit| usize::from(digit.value.unsigned_abs() / 2);
        addends.extend(
            digits
                .iter()
                .map(|d| place(sizes, SEGMENTS[0], d.position.into(), size(d), point, d.value < 0)),
        );
    }
    let mut by_size = horner(group, &addends);
    for pair in SEGMENTS.windows(2) {
        let sums = by_size.iter().enumerate();
        let addends = sums
            .map(|(i, sum)| place(sizes, pair[1], i / sizes * pair[0], i % sizes, sum, false))
            .collect_vec();
        by_size = horner(group, &addends);
    }

    debug_assert!(by_size.len() <= sizes);
    // Σ (2k + 1)·Rₖ = 2·Σ k·Rₖ + Σ Rₖ.
    let (mut running, mut weighted) = (group.zero(), group.zero());
    for point in by_size.iter().rev() {
        weighted = group.add(&weighted, &running);
        running = group.add_affine(&running, point);
    }
    group.add(&group.double(&weighted, 1), &running)
}

/// ±point at this position: its place within its segment, and its segment's lane for this size.
#[inline]
fn place<A>(
    sizes: usize,
    segment: usize,
    position: usize,
    size: usize,
    point: &A,
    negate: bool,
) -> (usize, Addend<'_, A>) {
    let lane = (position / segment * sizes + size) as u32;
    (position % segment, Addend { point, lane, negate })
}

fn binned<T: Copy>(numbered: &[(usize, T)]) -> Bins<T> {
    let count = numbered.iter().map(|&(bin, _)| bin + 1).max().unwrap_or(0);
    Bins::new(count, |bins| numbered.iter().for_each(|&(bin, item)| bins.put(bin, item)))
}

/// For each lane, Σ τ^position(point) over its addends.
fn horner<G: Group>(group: &G, addends: &[(usize, Addend<G::Affine>)]) -> Vec<G::Affine> {
    let count = addends.iter().map(|(_, addend)| addend.lane as usize + 1).max().unwrap_or(0);
    let (mut lanes, mut turns) = (group.lanes(count), vec![0; count]);
    let (addends, bounds) = binned(addends).into_parts();
    for (position, gap) in descend(&bounds, 1) {
        // Addends that name the same lane take turns.
        turns.fill(0);
        let mut numbered = Vec::with_capacity(position.len());
        for &addend in &addends[position] {
            numbered.push((turns[addend.lane as usize], addend));
            turns[addend.lane as usize] += 1;
        }
        binned(&numbered).iter().for_each(|round| lanes.add(round));
        lanes.frobenius(gap);
    }
    lanes.sums()
}
