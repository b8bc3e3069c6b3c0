//! Computes every u·G + v·Q, a thousand at a time, one lane each. Exact.
//!
//! On a Weierstrass curve the lanes share an inversion at each step, so they can stay affine.
//! G, and each key that signs often enough, has a fixed-base table and needs few doublings.

use super::Item;
use super::chunk::Chunk;
use super::log::Log;
use super::tables::{Bases, Demand, Tables};
use crate::engine::curve::{Addend, LANES};
use crate::engine::field::Uint;
use crate::engine::mul::{FixedBase, Product, Term};
use crate::engine::parallel;
use crate::engine::scheme::{Affine, Scheme};

/// Takes some items and their u·G + v·Q to a result for each.
type Finish<'a, A, T> = &'a (dyn Fn(&[Item], &[A]) -> Vec<T> + Sync);

/// The results of `finish`, in the items' order.
pub fn map_sums<S: Scheme, T: Copy + Send>(
    chunk: &Chunk<S>,
    tables: &mut Tables<Affine<S>>,
    items: &[Item],
    log: &mut Log,
    finish: Finish<Affine<S>, T>,
) -> Vec<T> {
    let demand = Demand { sums: items.len(), of_key: chunk.census.uses(items) };
    let bases = chunk.provide(tables, &demand, log);

    // Records whose keys have no table take far more steps, so they get lanes of their own.
    let has_table = |item: &&Item| bases[chunk.census.signer(**item)].is_some();
    let groups: [Vec<_>; 2] = items.iter().partition(has_table).into();
    let [mut tabled, mut loose] = groups.map(|items| {
        let piece = parallel::even_piece(items.len(), LANES / 8..=LANES);
        parallel::in_pieces(&items, piece, |items| {
            finish(items, &sums(chunk, &bases, &mut items.chunks(1)))
        })
        .into_iter()
    });
    items
        .iter()
        .filter_map(|item| if has_table(&item) { tabled.next() } else { loose.next() })
        .collect()
}

/// For each block of items, (Σ u)·G + Σ v·Q, with one term for each key.
pub fn sums<S: Scheme>(
    chunk: &Chunk<S>,
    bases: &Bases<Affine<S>>,
    blocks: &mut dyn Iterator<Item = &[Item]>,
) -> Vec<Affine<S>> {
    let domain = chunk.scheme.domain();
    let (mut layers, mut loose, mut sizes) = (Vec::<Vec<_>>::new(), Vec::new(), Vec::new());
    let mut scalars: Vec<(usize, Uint)> = Vec::new();
    for (lane, block) in (0..).zip(blocks) {
        scalars.clear();
        for &item in block {
            let equation = chunk.equation(item);
            for (point, k) in
                [(chunk.census.generator(), &equation.u), (chunk.census.signer(item), &equation.v)]
            {
                match scalars.iter_mut().find(|(known, _)| *known == point) {
                    Some((_, sum)) => *sum = domain.order.add(sum, k),
                    None => scalars.push((point, *k)),
                }
            }
        }
        let (first_loose, mut layer) = (loose.len(), 0);
        for &(point, scalar) in &scalars {
            let Some(table) = bases[point] else {
                loose.push(Term { scalar, point: chunk.point(point) });
                continue;
            };
            if layer == layers.len() {
                layers.push(Vec::with_capacity(LANES));
            }
            layers[layer].push(Product { lane, scalar, table });
            layer += 1;
        }
        sizes.push(loose.len() - first_loose);
    }

    if layers.is_empty() {
        return chunk.multiples.each(&loose, &sizes);
    }
    let mut lanes = FixedBase::sums(&domain.curve, sizes.len(), &layers);
    if !loose.is_empty() {
        lanes.add(&Addend::each(chunk.multiples.each(&loose, &sizes).iter()));
    }
    lanes.sums()
}
