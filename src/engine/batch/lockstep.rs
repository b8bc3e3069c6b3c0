//! Computes every u·G + v·Q, a thousand at a time, one lane each. Exact.
//!
//! On a Weierstrass curve the lanes share an inversion at each step, so they can stay affine.
//! G, and each key that signs often enough, has a fixed-base table and needs no doublings.

use super::Item;
use super::chunk::Chunk;
use super::tables::Tables;
use crate::engine::curve::{Addend, Group};
use crate::engine::mul::{FixedBase, Term};
use crate::engine::parallel::in_pieces;
use crate::engine::scheme::{Affine, Scheme};

/// Fewer lanes make the inversions felt. More only leave threads idle.
const LANES: std::ops::RangeInclusive<usize> = 256..=1024;

pub fn sums<S: Scheme>(
    chunk: &Chunk<S>,
    tables: &mut Tables<Affine<S>>,
    items: &[Item],
) -> Vec<Affine<S>> {
    let mut uses = vec![0; chunk.signers.encoded.len()];
    items.iter().for_each(|&item| uses[chunk.signers.index(item)] += 1);
    let (base, of_signer) =
        tables.provide(chunk.scheme.domain(), &chunk.signers.encoded, &uses, |i| chunk.key(i));

    // Records whose keys have no table take far more steps, so they get lanes of their own.
    let mut sums = vec![chunk.scheme.domain().curve.identity(); items.len()];
    let has_table = |&place: &u32| of_signer[chunk.signers.index(items[place as usize])].is_some();
    let groups: (Vec<_>, Vec<_>) = (0..items.len() as u32).partition(has_table);
    for places in [groups.0, groups.1] {
        let found = in_pieces(&places, lanes_for(places.len()), |places| {
            let items: Vec<_> = places.iter().map(|&place| items[place as usize]).collect();
            advance(chunk, base, &of_signer, &items)
        });
        places.iter().zip(found).for_each(|(&place, sum)| sums[place as usize] = sum);
    }
    sums
}

/// The size of equal groups that give every thread the same number.
fn lanes_for(count: usize) -> usize {
    let groups = count.div_ceil(*LANES.end()).next_multiple_of(rayon::current_num_threads());
    count.div_ceil(groups.min(count / LANES.start()).max(1)).max(1)
}

fn advance<S: Scheme>(
    chunk: &Chunk<S>,
    base: &FixedBase<Affine<S>>,
    of_signer: &[Option<&FixedBase<Affine<S>>>],
    items: &[Item],
) -> Vec<Affine<S>> {
    let equations = chunk.equations(items);
    let (mut tabled, mut loose, mut loose_lanes) = (Vec::new(), Vec::new(), Vec::new());
    for ((lane, &item), equation) in (0..).zip(items).zip(&equations) {
        let signer = chunk.signers.index(item);
        if let Some(table) = of_signer[signer] {
            tabled.push((lane, &equation.v, table));
        } else {
            loose.push(Term { scalar: equation.v, point: chunk.key(signer) });
            loose_lanes.push(lane);
        }
    }

    let mut lanes = chunk.scheme.domain().curve.lanes(items.len());
    let products = chunk.multiples.each(&loose);
    let addend = |(point, lane)| Addend { point, lane, negate: false };
    lanes.add(&products.iter().zip(loose_lanes).map(addend).collect::<Vec<_>>());
    FixedBase::add_multiples(&mut *lanes, &tabled);
    let by_base: Vec<_> = (0..).zip(&equations).map(|(lane, e)| (lane, &e.u, base)).collect();
    FixedBase::add_multiples(&mut *lanes, &by_base);
    lanes.sums()
}
