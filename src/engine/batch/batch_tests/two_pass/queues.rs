//! The order in which the first pass takes its records, and when it gives up on them.
//!
//! The records of busy keys form one queue, in which each key's are kept together so that their
//! terms merge. The others form a second. Both are shuffled: then a forger cannot choose who shares
//! a block, and neither cancelling forgeries nor opposite R's, which make the search ambiguous,
//! often do.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand::seq::SliceRandom;
use rand_chacha::ChaCha20Rng;

use crate::engine::batch::chunk::Demand;
use crate::engine::batch::planner::{Census, CostModel, Load};
use crate::engine::batch::shared::{Algorithm, Item, Log, Step};
use crate::engine::collect::MapVec;
use crate::engine::parallel;

/// The blocks that a thread takes at once. Fewer feel their inversions; more outgrow the cache.
const BLOCKS: RangeInclusive<usize> = 48..=640;
/// Two queues take two sets of lanes, which so few records cannot fill.
const WORTH_TWO_QUEUES: usize = 256;

#[derive(Clone, Copy)]
pub struct Member {
    /// The index of its batch. No block spans two.
    pub batch: u32,
    pub item: Item,
}

pub fn items_of(members: &[Member]) -> Vec<Item> {
    members.map_vec(|member| member.item)
}

pub struct Queues {
    of_busy_keys: Queue,
    of_others: Queue,
    /// How many of the records each key signed.
    uses: Vec<usize>,
}

/// Records in the order in which they are cut into blocks.
struct Queue {
    members: Vec<Member>,
    /// A block has about 2^this choices of signs and candidates.
    block_bits: usize,
    /// The records in a block, on average.
    block_size: usize,
    /// The records that have been searched so far.
    tried: AtomicUsize,
    /// Those of them whose signs were not found.
    failed: AtomicUsize,
}

/// The part of a queue that one thread searches.
pub struct Task<'a> {
    pub members: &'a [Member],
    pub block_bits: usize,
    queue: &'a Queue,
}

fn is_busy(uses: usize) -> bool {
    uses >= CostModel::GROUPED_FROM
}

impl Queues {
    pub fn arrange(census: &Census, batches: &[&[Item]], rng: &mut ChaCha20Rng) -> Self {
        let mut members = Vec::new();
        for (batch, items) in (0..).zip(batches) {
            members.extend(items.iter().map(|&item| Member { batch, item }));
        }
        members.shuffle(rng);

        let uses = census.uses(&batches.concat());
        let busy_signer =
            |member: &Member| Some(census.signer(member.item)).filter(|&key| is_busy(uses[key]));
        members.sort_by_key(|member| (member.batch, busy_signer(member)));
        let is_one_queue = members.len() < WORTH_TWO_QUEUES;
        let (busy, others) =
            members.iter().partition(|member| is_one_queue || busy_signer(member).is_some());
        Self { of_busy_keys: Queue::new(census, busy), of_others: Queue::new(census, others), uses }
    }

    fn both(&self) -> [&Queue; 2] {
        [&self.of_busy_keys, &self.of_others]
    }

    /// Each block is one sum, and names a busy key once however many of its records it has.
    pub fn demand(&self) -> Demand {
        let block_size = self.of_busy_keys.block_size;
        let blocks_of_key =
            |&uses: &usize| if is_busy(uses) { uses.div_ceil(block_size) } else { 0 };
        let blocks = self.both().map(|queue| queue.members.len().div_ceil(queue.block_size));
        Demand { sums: blocks.iter().sum(), of_key: self.uses.map_vec(blocks_of_key) }
    }

    pub fn tasks(&self) -> Vec<Task<'_>> {
        let mut tasks = Vec::new();
        for queue in self.both() {
            let block_bits = queue.block_bits;
            let sizes = BLOCKS.start() * block_bits..=BLOCKS.end() * block_bits;
            let pieces = queue.members.chunks(parallel::even_piece(queue.members.len(), sizes));
            tasks.extend(pieces.map(|members| Task { members, block_bits, queue }));
        }
        tasks
    }

    pub fn report(&self, log: &mut Log) {
        for queue in self.both() {
            let tried = queue.tried.load(Relaxed);
            log.note(Step::Blocks(queue.block_size), tried);
            log.note(Step::Unmatched, queue.failed.load(Relaxed));
            log.note(Step::Abandoned(Algorithm::TwoPass), queue.members.len() - tried);
        }
    }
}

impl Queue {
    fn new(census: &Census, members: Vec<Member>) -> Self {
        let same_key = |a: &Member, b: &Member| census.signer(a.item) == census.signer(b.item);
        let (records, keys) = (members.len() as f64, members.chunk_by(same_key).count() as f64);
        let block_bits = match members.len() {
            0 => 1,
            _ => census.model.sign_search(Load::fresh(records, records / keys)).block_bits,
        };
        let block_size = (block_bits as f64 / census.model.choice_bits()).round() as usize;
        let block_size = block_size.min(members.len()).max(1);
        Self { members, block_bits, block_size, tried: 0.into(), failed: 0.into() }
    }
}

impl Task<'_> {
    /// With half of a queue's blocks failing, the rest of it is cheaper to verify exactly.
    pub fn is_hopeless(&self) -> bool {
        2 * self.queue.failed.load(Relaxed) > self.queue.tried.load(Relaxed)
    }

    /// Notes that the search has `found` the signs of so many of its records.
    pub fn tally(&self, found: usize) {
        self.queue.tried.fetch_add(self.members.len(), Relaxed);
        self.queue.failed.fetch_add(self.members.len() - found, Relaxed);
    }
}
