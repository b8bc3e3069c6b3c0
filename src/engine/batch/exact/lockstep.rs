//! Computes every u·G + v·Q, a thousand at a time, one lane each. Exact.
//!
//! On a Weierstrass curve the lanes share an inversion at each step, so they can stay affine.
//! G, and each key that signs often enough, has a fixed-base table and needs few doublings.

use crate::engine::batch::chunk::{Bases, Chunk, Demand};
use crate::engine::batch::shared::{Item, Log};
use crate::engine::collect::MapVec;
use crate::engine::curve::{Addend, LANES};
use crate::engine::mul::{FixedBase, Product};
use crate::engine::parallel;
use crate::engine::scheme::{Affine, CurveScheme};

/// Takes some items and their u·G + v·Q to a result for each.
type Finish<'a, A, T> = &'a (dyn Fn(&[Item], &[A]) -> Vec<T> + Sync);

/// The results of `finish`, in the items' order.
pub fn map_sums<S: CurveScheme, T: Send>(
    chunk: &Chunk<S>,
    items: &[Item],
    log: &mut Log,
    finish: Finish<Affine<S>, T>,
) -> Vec<T> {
    let demand = Demand { sums: items.len(), of_key: chunk.census.uses(items) };
    let bases = chunk.provide(&demand, log);
    let has_table = |item| bases[chunk.census.signer(item)].is_some();
    in_two_groups(items, &has_table, &|items| {
        finish(items, &sums(chunk, &bases, &mut items.chunks(1)))
    })
}

/// Records whose keys have no table take far more steps, so they get lanes of their own.
fn in_two_groups<T: Send>(
    items: &[Item],
    has_table: &dyn Fn(Item) -> bool,
    run: &(dyn Fn(&[Item]) -> Vec<T> + Sync),
) -> Vec<T> {
    let run_all = |items: Vec<Item>| {
        let piece = parallel::even_piece(items.len(), LANES / 8..=LANES);
        parallel::in_pieces(&items, piece, run).into_iter()
    };
    let (tabled, loose) = items.iter().partition(|&&item| has_table(item));
    let (mut tabled, mut loose) = (run_all(tabled), run_all(loose));
    let next = |&item: &Item| {
        let group = if has_table(item) { &mut tabled } else { &mut loose };
        group.next().expect("a result for each item")
    };
    items.map_vec(next)
}

/// For each block of items, (Σ u)·G + Σ v·Q, with one term for each key.
pub fn sums<S: CurveScheme>(
    chunk: &Chunk<S>,
    bases: &Bases<Affine<S>>,
    blocks: &mut dyn Iterator<Item = &[Item]>,
) -> Vec<Affine<S>> {
    let domain = chunk.scheme.domain();
    // A block has one lane, and its n-th multiple with a table goes in the n-th layer.
    let mut layers = Vec::<Vec<_>>::new();
    // The multiples without a table, and how many of them each block has.
    let (mut loose, mut loose_counts) = (Vec::new(), Vec::new());
    let mut multiples = Vec::new();
    for (lane, block) in (0..).zip(blocks) {
        chunk.add_up(&domain.order, block, &mut multiples);
        let mut layer = 0;
        for multiple in &multiples {
            let Some(table) = &bases[multiple.base] else {
                loose.push(chunk.term(multiple));
                continue;
            };
            if layer == layers.len() {
                layers.push(Vec::with_capacity(LANES));
            }
            // A table takes an addition more for an even k. Where k·P = −(n − k)·P, that is saved.
            let has_order_n = S::KEYS_HAVE_ORDER_N || multiple.base == chunk.census.generator();
            let negate = has_order_n && !multiple.scalar.bit(0);
            let scalar = domain.order.signed_ct(&multiple.scalar, negate);
            layers[layer].push(Product { lane, scalar, negate, table });
            layer += 1;
        }
        loose_counts.push(multiples.len() - layer);
    }

    if layers.is_empty() {
        return chunk.multiples.each(&loose, &loose_counts);
    }
    let mut lanes = FixedBase::sums(&domain.curve, loose_counts.len(), &layers);
    if !loose.is_empty() {
        lanes.add(&Addend::each(chunk.multiples.each(&loose, &loose_counts).iter()));
    }
    lanes.sums()
}
