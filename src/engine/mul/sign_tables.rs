//! Tables of every sum ±P₁ ± … ± Pₘ of a few points, which are called teeth.
//!
//! A table holds the sums in which the last tooth is positive; the others are their negatives. Bit j
//! of an index is set if tooth j is positive.

use crate::engine::collect::CollectVec;
use crate::engine::curve::{Addend, Group, LANES, lanes_of};

/// A table's entry for these signs, or its negative.
#[inline]
pub fn look_up<A>(entries: &[A], signs: u16, lane: u32) -> Addend<'_, A> {
    let signs = usize::from(signs);
    let negate = signs < entries.len();
    let point = &entries[(signs ^ usize::from(negate).wrapping_neg()) & (entries.len() - 1)];
    Addend { point, lane, negate }
}

/// Twice each point.
pub fn doubled<G: Group>(group: &G, points: &[G::Affine]) -> Vec<G::Affine> {
    let mut lanes = lanes_of(group, points.iter());
    lanes.double(1);
    lanes.sums()
}

/// The table of each block, which is given by the places of its teeth in `teeth` and `doubles`.
pub fn tabulate<G: Group>(
    group: &G,
    teeth: &[G::Affine],
    doubles: &[G::Affine],
    blocks: &[Vec<usize>],
) -> Vec<Vec<G::Affine>> {
    let widest = blocks.iter().map(Vec::len).max().unwrap_or(0);
    let mut lanes = group.lanes(blocks.len());
    for j in 0..widest {
        let addend = |(lane, own): (u32, &Vec<usize>)| {
            Some(Addend { point: &teeth[*own.get(j)?], lane, negate: j + 1 < own.len() })
        };
        lanes.add(&(0..).zip(blocks).filter_map(addend).collect_vec());
    }
    let start = |(first, own): (_, &Vec<_>)| {
        let mut entries = Vec::with_capacity(1 << (own.len() - 1));
        entries.push(first);
        entries
    };
    let mut tables = lanes.sums().into_iter().zip(blocks).map(start).collect_vec();

    // Turning tooth j from − to + doubles the length of a table.
    for j in 0..widest - 1 {
        for entries in entries_below(blocks, j).chunks(LANES) {
            let mut lanes = lanes_of(group, entries.iter().map(|&(i, m)| &tables[i][m]));
            lanes.add(&Addend::each(entries.iter().map(|&(i, _)| &doubles[blocks[i][j]])));
            for (lane, &sum) in lanes.sums().iter().enumerate() {
                tables[entries[lane].0].push(sum);
            }
        }
    }
    tables
}

/// The table and the index of each entry that yields another when tooth j is turned.
fn entries_below(blocks: &[Vec<usize>], j: usize) -> Vec<(usize, usize)> {
    let mut entries = Vec::new();
    for i in (0..blocks.len()).filter(|&i| j + 1 < blocks[i].len()) {
        entries.extend((0..1 << j).map(|m| (i, m)));
    }
    entries
}
