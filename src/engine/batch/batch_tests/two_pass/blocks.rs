//! Cuts records into the blocks whose signs are searched for together.

use std::ops::Range;

use super::queues::Member;
use crate::engine::batch::shared::Item;
use crate::engine::collect::MapVec;

/// A record whose r is the x of at least one point.
pub struct Lifted {
    pub member: Member,
    /// Where those points are, among the points of all the records.
    pub candidates: Range<usize>,
}

impl Lifted {
    /// log₂ of the choices for its R: each candidate has two signs.
    fn choice_bits(&self) -> f64 {
        match self.candidates.len() {
            1 => 1.0,
            candidates => (2.0 * candidates as f64).log2(),
        }
    }
}

pub struct Blocks<'a> {
    records: &'a [Lifted],
    /// In step with `records`.
    items: Vec<Item>,
    ranges: Vec<Range<usize>>,
}

impl Blocks<'_> {
    pub fn records(&self) -> impl Iterator<Item = &[Lifted]> {
        self.ranges.iter().map(|range| &self.records[range.clone()])
    }

    pub fn items(&self) -> impl Iterator<Item = &[Item]> {
        self.ranges.iter().map(|range| &self.items[range.clone()])
    }
}

/// Cuts each batch into blocks with about equally many choices, and about 2^`block_bits` at most.
pub fn cut(records: &[Lifted], block_bits: usize) -> Blocks<'_> {
    let (mut ranges, mut open) = (Vec::new(), 0..0);
    for batch in records.chunk_by(|a, b| a.member.batch == b.member.batch) {
        let total_bits: f64 = batch.iter().map(Lifted::choice_bits).sum();
        let bits_of_block = total_bits / (total_bits / block_bits as f64).ceil();
        let mut filled = 0.0;
        for (i, record) in batch.iter().enumerate() {
            open.end += 1;
            filled += record.choice_bits();
            if filled + 0.5 > bits_of_block || i + 1 == batch.len() {
                ranges.push(open.clone());
                open.start = open.end;
                filled -= bits_of_block;
            }
        }
    }
    Blocks { records, items: records.map_vec(|record| record.member.item), ranges }
}
