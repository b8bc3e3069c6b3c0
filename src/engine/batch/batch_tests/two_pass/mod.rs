//! Batches plain ECDSA signatures of any signers. This is the first pass, which *proposes* each R.
//!
//! Finding signs needs no coefficients. Each r is lifted to ±R, and for each small block of records
//! a [search](super::search) looks for the signs with Σ ±Rᵢ = (Σ uᵢ)·G + Σ vᵢ·Qᵢ. The second pass
//! is [`n_prime`](super::n_prime) over the proposed points.
//!
//! Forgeries that cancel do get through this pass, so it accepts nothing, and it rejects nothing.
//! It promises only what a checked hint does: every point it proposes has order n, and x(R) ≡ r.

mod blocks;
mod queues;

use blocks::Lifted;
use queues::{Member, Queues, Task};
use rand_chacha::ChaCha20Rng;

use super::search::{self, Puzzle, Solutions};
use crate::engine::batch::chunk::{Bases, Chunk, PIECE};
use crate::engine::batch::exact::lockstep;
use crate::engine::batch::shared::{Item, Log};
use crate::engine::collect::MapVec;
use crate::engine::parallel;
use crate::engine::scheme::{Affine, CurveScheme};

/// A record, and the R that the search found for it.
struct Proposal<A> {
    item: Item,
    point: A,
}

/// For each record of the chunk, its proposed R if it is in a batch and one was found.
#[inline(never)]
pub fn propose<S: CurveScheme>(
    chunk: &Chunk<S>,
    batches: &[&[Item]],
    rng: &mut ChaCha20Rng,
    log: &mut Log,
) -> Vec<Option<Affine<S>>> {
    let queues = Queues::arrange(&chunk.census, batches, rng);
    let bases = chunk.provide(&queues.demand(), log);
    let found = parallel::map(&queues.tasks(), |task| {
        if task.is_hopeless() {
            return Vec::new();
        }
        let proposals = search_blocks(chunk, &bases, task);
        task.tally(proposals.len());
        proposals
    });
    queues.report(log);

    let mut proposed = vec![None; chunk.census.records()];
    for proposals in &found {
        for proposal in proposals {
            proposed[proposal.item as usize] = Some(proposal.point);
        }
    }
    proposed
}

/// Cuts the task into blocks, and gives the R's of those that have exactly one solution.
#[inline(never)]
fn search_blocks<S: CurveScheme>(
    chunk: &Chunk<S>,
    bases: &Bases<Affine<S>>,
    task: &Task,
) -> Vec<Proposal<Affine<S>>> {
    let (lifted, points) = lift(chunk, task.members);
    let blocks = blocks::cut(&lifted, task.block_bits);
    let targets = lockstep::sums(chunk, bases, &mut blocks.items());

    let mut puzzles = Vec::with_capacity(targets.len());
    for (block, &target) in blocks.records().zip(&targets) {
        let lists = block.map_vec(|record| &points[record.candidates.clone()]);
        puzzles.push(Puzzle { lists, target });
    }
    let solutions = search::solve(&chunk.scheme.domain().curve, &puzzles, true);

    let mut proposals = Vec::with_capacity(lifted.len());
    for (block, solutions) in blocks.records().zip(&solutions) {
        if let Solutions::One(points) = solutions {
            for (record, &point) in block.iter().zip(points) {
                proposals.push(Proposal { item: record.member.item, point });
            }
        }
    }
    proposals
}

/// The records that have candidates for their R, and all those candidates, up to their signs.
#[inline(never)]
fn lift<S: CurveScheme>(chunk: &Chunk<S>, members: &[Member]) -> (Vec<Lifted>, Vec<Affine<S>>) {
    let mut lifted = Vec::<Lifted>::with_capacity(members.len());
    let mut points = Vec::with_capacity(members.len());
    for members in members.chunks(PIECE) {
        let claims = chunk.claims(&queues::items_of(members));
        for &(owner, point) in &chunk.scheme.lifts(&claims) {
            let member = members[owner];
            match lifted.last_mut() {
                Some(last) if last.member.item == member.item => last.candidates.end += 1,
                _ => lifted.push(Lifted { member, candidates: points.len()..points.len() + 1 }),
            }
            points.push(point);
        }
    }
    (lifted, points)
}
