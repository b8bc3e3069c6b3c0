//! A sum of multiples whose scalars are τ-adic digit strings (Cheon and Lee 2015, Algorithm 4).
//!
//! No point needs a table. There is an accumulator for each size of digit, τ is applied to the
//! accumulators only, and at the end each is multiplied by its digit.

use super::recode::Digit;
use super::straus::descend;
use super::sums::Rounds;
use crate::engine::curve::{Addend, Group};

/// The strings are cut into segments of this many positions, which advance side by side. That gives
/// each shared inversion a dozen times as many additions.
const SEGMENT: usize = 8;

/// For digits below 2·`sizes` in size.
pub fn sum<'a, G: Group>(
    group: &G,
    sizes: usize,
    terms: impl Iterator<Item = (&'a [Digit], &'a G::Affine)>,
) -> G::Point {
    let (mut addends, mut segments) = (Vec::new(), 1);
    for (digits, point) in terms {
        for digit in digits {
            let position = usize::from(digit.position);
            let lane = position / SEGMENT * sizes + usize::from(digit.value.unsigned_abs() / 2);
            segments = segments.max(position / SEGMENT + 1);
            addends.push((
                (position % SEGMENT) as u32,
                Addend { point, lane: lane as u32, negate: digit.value < 0 },
            ));
        }
    }
    let by_segment = horner(group, segments * sizes, &addends);
    let placed = |(i, point)| {
        ((i / sizes * SEGMENT) as u32, Addend { point, lane: (i % sizes) as u32, negate: false })
    };
    let by_size =
        horner(group, sizes, &by_segment.iter().enumerate().map(placed).collect::<Vec<_>>());

    // Σ (2k + 1)·Rₖ = 2·Σ k·Rₖ + Σ Rₖ.
    let (mut running, mut weighted) = (group.zero(), group.zero());
    for point in by_size.iter().rev() {
        weighted = group.add(&weighted, &running);
        running = group.add_affine(&running, point);
    }
    group.add(&group.double(&weighted, 1), &running)
}

/// For each lane, Σ τ^position(point) over its addends.
fn horner<G: Group>(
    group: &G,
    count: usize,
    addends: &[(u32, Addend<G::Affine>)],
) -> Vec<G::Affine> {
    let (mut lanes, mut turns) = (group.lanes(count), vec![0; count]);
    for (addends, gap) in descend(&Rounds::new(addends)) {
        // Addends that name the same lane take turns.
        turns.fill(0);
        let mut numbered = Vec::with_capacity(addends.len());
        for &addend in addends {
            numbered.push((turns[addend.lane as usize], addend));
            turns[addend.lane as usize] += 1;
        }
        Rounds::new(&numbered).iter().for_each(|round| lanes.add(round));
        lanes.frobenius(gap);
    }
    lanes.finish()
}
