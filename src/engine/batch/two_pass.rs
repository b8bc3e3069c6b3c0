//! Batches plain ECDSA signatures of any signers. This is the first pass, which *proposes* each R.
//!
//! Finding signs needs no coefficients. Each r is lifted to ±R, and for each small block of records
//! a [search](super::search) looks for the signs with Σ ±Rᵢ = (Σ uᵢ)·G + Σ vᵢ·Qᵢ. The second pass
//! is [`n_prime`](super::n_prime) over the proposed points.
//!
//! Forgeries that cancel do get through this pass, so it accepts nothing, and it rejects nothing.
//! It promises only what a checked hint does: every point it proposes has order n, and x(R) ≡ r.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::Rng;

use super::census::Census;
use super::chunk::{Chunk, PIECE};
use super::log::{Log, Step};
use super::model::{Load, Model};
use super::search::{self, Puzzle, Solutions};
use super::tables::{Bases, Demand, Tables};
use super::{Algorithm, Item, lockstep};
use crate::engine::parallel;
use crate::engine::scheme::{Affine, Scheme};

/// The blocks that a thread takes at once. Fewer feel their inversions; more outgrow the cache.
const BLOCKS: std::ops::RangeInclusive<usize> = 48..=640;

/// Records in the order in which they are cut into blocks.
struct Queue {
    /// Each with the index of its batch. No block spans two.
    members: Vec<(u32, Item)>,
    /// A block has about 2^this choices of signs and candidates.
    block_bits: usize,
}

/// The records of a queue that have been searched so far, and those whose signs were not found.
#[derive(Default)]
struct Tally {
    tried: AtomicUsize,
    failed: AtomicUsize,
}

/// For each record of the chunk, its proposed R if it is in a batch and one was found.
pub fn propose<S: Scheme>(
    chunk: &Chunk<S>,
    tables: &mut Tables<Affine<S>>,
    batches: &[&[Item]],
    rng: &mut ChaCha20Rng,
    log: &mut Log,
) -> Vec<Option<Affine<S>>> {
    let (queues, demand) = arrange(&chunk.census, batches, rng);
    let bases = chunk.provide(tables, &demand, log);

    let mut proposed = vec![None; chunk.census.records()];
    let tallies = [Tally::default(), Tally::default()];
    let tasks = queues
        .iter()
        .zip(&tallies)
        .flat_map(|(queue, tally)| queue.tasks().map(move |task| (task, tally)));
    let run = |((members, block_bits), tally): ((&[_], usize), &Tally)| {
        // With half of a queue's blocks failing, the rest of it is cheaper to verify exactly.
        if 2 * tally.failed.load(Relaxed) > tally.tried.load(Relaxed) {
            return Vec::new();
        }
        let found = search_blocks(chunk, &bases, members, block_bits);
        tally.tried.fetch_add(members.len(), Relaxed);
        tally.failed.fetch_add(members.len() - found.len(), Relaxed);
        found
    };
    for (item, point) in parallel::map(tasks, run).into_iter().flatten() {
        proposed[item as usize] = Some(point);
    }
    for (queue, Tally { tried, failed }) in queues.iter().zip(tallies) {
        let tried = tried.into_inner();
        log.note(Step::Blocks(queue.block_size(&chunk.census.model)), tried);
        log.note(Step::Unmatched, failed.into_inner());
        log.note(Step::Abandoned(Algorithm::TwoPass), queue.members.len() - tried);
    }
    proposed
}

/// A queue for the records of busy keys, which are kept together so that their terms merge, and one
/// for the others. Both are shuffled: then a forger cannot choose who shares a block, and neither
/// cancelling forgeries nor opposite R's, which make the search ambiguous, often do.
fn arrange(census: &Census, batches: &[&[Item]], rng: &mut ChaCha20Rng) -> ([Queue; 2], Demand) {
    /// Two queues take two sets of lanes, which so few records cannot fill.
    const WORTH_TWO: usize = 256;

    let mut members: Vec<_> = (0..)
        .zip(batches)
        .flat_map(|(i, batch)| batch.iter().map(move |&item| (i, item)))
        .collect();
    for i in 1..members.len() {
        members.swap(i, ((u64::from(rng.next_u32()) * (i as u64 + 1)) >> 32) as usize);
    }
    let uses = census.uses(&batches.concat());
    let is_busy = |signer: usize| uses[signer] >= Model::GROUPED_FROM;
    members.sort_by_key(|&(batch, item)| {
        (batch, Some(census.signer(item)).filter(|&signer| is_busy(signer)))
    });
    let is_small = members.len() < WORTH_TWO;
    let halves: [Vec<_>; 2] =
        members.iter().partition(|&&(_, item)| is_small || is_busy(census.signer(item))).into();

    let queues = halves.map(|members| {
        let mut keys: Vec<_> = members.iter().map(|&(_, item)| census.signer(item)).collect();
        keys.dedup();
        let (records, keys) = (members.len().max(1) as f64, keys.len().max(1) as f64);
        let load = Load::fresh(records, records / keys);
        let block_bits = if members.is_empty() { 1 } else { census.model.sign_search(load).1 };
        Queue { members, block_bits }
    });
    let size = queues[0].block_size(&census.model);
    let of_key = (0..uses.len()).map(|key| if is_busy(key) { uses[key].div_ceil(size) } else { 0 });
    let sums = queues
        .iter()
        .map(|queue| queue.members.len().div_ceil(queue.block_size(&census.model)))
        .sum();
    let demand = Demand { sums, of_key: of_key.collect() };
    (queues, demand)
}

impl Queue {
    fn block_size(&self, model: &Model) -> usize {
        ((self.block_bits as f64 / model.choice_bits()).round() as usize)
            .min(self.members.len())
            .max(1)
    }

    fn tasks(&self) -> impl Iterator<Item = (&[(u32, Item)], usize)> {
        let sizes = BLOCKS.start() * self.block_bits..=BLOCKS.end() * self.block_bits;
        let piece = parallel::even_piece(self.members.len(), sizes);
        self.members.chunks(piece).map(|members| (members, self.block_bits))
    }
}

fn search_blocks<S: Scheme>(
    chunk: &Chunk<S>,
    bases: &Bases<Affine<S>>,
    members: &[(u32, Item)],
    block_bits: usize,
) -> Vec<(Item, Affine<S>)> {
    // Each record that has candidates for its R, with how many.
    let (mut lifted, mut points) =
        (Vec::with_capacity(members.len()), Vec::with_capacity(members.len()));
    for members in members.chunks(PIECE) {
        let equations: Vec<_> = members.iter().map(|&(_, item)| chunk.equation(item)).collect();
        for own in chunk.scheme.lifts(&equations).chunk_by(|a, b| a.0 == b.0) {
            lifted.push((members[own[0].0], own.len()));
            points.extend(own.iter().map(|&(_, point)| point));
        }
    }
    let items: Vec<_> = lifted.iter().map(|&((_, item), _)| item).collect();
    let blocks = cut(&lifted, block_bits);

    let targets =
        lockstep::sums(chunk, bases, &mut blocks.iter().map(|block| &items[block.clone()]));
    let mut rest = &points[..];
    let mut list =
        |&(_, count): &(_, usize)| rest.split_off(..count).expect("as many as were counted");
    let puzzle = |(block, target): (&std::ops::Range<usize>, _)| Puzzle {
        lists: lifted[block.clone()].iter().map(&mut list).collect(),
        target,
    };
    let puzzles: Vec<_> = blocks.iter().zip(targets).map(puzzle).collect();

    let mut found = Vec::with_capacity(items.len());
    for (block, solutions) in
        blocks.into_iter().zip(search::solve(&chunk.scheme.domain().curve, &puzzles, true))
    {
        if let Solutions::One(points) = solutions {
            found.extend(items[block].iter().copied().zip(points));
        }
    }
    found
}

/// Cuts each batch into blocks with about equally many choices, and about 2^`block_bits` at most.
fn cut(lifted: &[((u32, Item), usize)], block_bits: usize) -> Vec<std::ops::Range<usize>> {
    let bits = |&(_, candidates): &(_, usize)| {
        if candidates == 1 { 1.0 } else { (2.0 * candidates as f64).log2() }
    };
    let (mut blocks, mut start, mut end) = (Vec::new(), 0, 0);
    for batch in lifted.chunk_by(|a, b| a.0.0 == b.0.0) {
        let total: f64 = batch.iter().map(bits).sum();
        let (share, mut filled) = (total / (total / block_bits as f64).ceil(), 0.0);
        for (i, record) in batch.iter().enumerate() {
            (filled, end) = (filled + bits(record), end + 1);
            if filled + 0.5 > share || i + 1 == batch.len() {
                blocks.push(start..end);
                (start, filled) = (end, filled - share);
            }
        }
    }
    blocks
}
