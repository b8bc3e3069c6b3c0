//! Keeps one curve's tables within a budget. Those that have gone unused the longest make way.

use std::any::Any;
use std::sync::Arc;

use foldhash::HashMap;

use crate::engine::batch::planner::TableBudget;
use crate::engine::mul::Shape;

/// A `FixedBase` with its type of point erased, so that this file is compiled once for all curves.
pub type Table = dyn Any + Send + Sync;

/// The name of G's table. That of a key's table is the key's encoding.
const GENERATOR: &[u8] = &[];

#[derive(Default)]
pub struct Shelf {
    tables: HashMap<Vec<u8>, Kept>,
    budget: TableBudget,
    /// The size of all the tables.
    bytes: usize,
    /// How often a table has been used or put here.
    clock: u64,
}

struct Kept {
    shape: Shape,
    bytes: usize,
    table: Arc<Table>,
    last_use: u64,
    /// Whether some thread is building a table to take its place.
    is_being_replaced: bool,
}

impl Shelf {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn budget(&self) -> TableBudget {
        self.budget
    }

    /// Drops every table, and keeps to this budget from now on.
    pub fn reset(&mut self, budget: TableBudget) {
        *self = Self { budget, ..Self::default() };
    }

    pub fn has_key(&self, key: &[u8]) -> bool {
        self.tables.contains_key(key)
    }

    pub fn has_generator(&self) -> bool {
        self.has_key(GENERATOR)
    }

    /// The shape of a kept table, and whether it is being replaced.
    pub fn shape_of(&self, name: &[u8]) -> Option<(Shape, bool)> {
        self.tables.get(name).map(|kept| (kept.shape, kept.is_being_replaced))
    }

    /// The kept table, if it has this shape. Otherwise the caller must [put](Self::put) one that has.
    pub fn borrow(&mut self, name: &[u8], shape: Shape) -> Option<Arc<Table>> {
        let kept = self.tables.get_mut(name)?;
        if kept.shape != shape {
            kept.is_being_replaced = true;
            return None;
        }
        self.clock += 1;
        kept.last_use = self.clock;
        Some(Arc::clone(&kept.table))
    }

    pub fn put(&mut self, name: &[u8], shape: Shape, bytes: usize, table: Arc<Table>) {
        self.remove(name);
        (self.bytes, self.clock) = (self.bytes + bytes, self.clock + 1);
        let kept = Kept { shape, bytes, table, last_use: self.clock, is_being_replaced: false };
        self.tables.insert(name.to_vec(), kept);
    }

    /// Drops tables until the budget has room for some that are `coming`, given by name and size.
    pub fn make_room(&mut self, coming: &[(&[u8], usize)]) {
        let (mut for_generator, mut for_keys) = (0, 0);
        for &(name, bytes) in coming {
            *if name == GENERATOR { &mut for_generator } else { &mut for_keys } += bytes;
        }
        if self.generator_bytes() + for_generator > self.budget.generator {
            self.remove(GENERATOR);
        }
        let of_keys = self.bytes - self.generator_bytes();
        let mut excess = (of_keys + for_keys).saturating_sub(self.budget.keys);
        if excess == 0 {
            return;
        }
        let keys = self.tables.iter().filter(|(name, _)| name[..] != *GENERATOR);
        let mut by_age: Vec<_> = keys.map(|(_, kept)| (kept.last_use, kept.bytes)).collect();
        by_age.sort_unstable();
        let mut last_dropped = 0;
        for (last_use, bytes) in by_age {
            if excess == 0 {
                break;
            }
            (last_dropped, excess) = (last_use, excess.saturating_sub(bytes));
            self.bytes -= bytes;
        }
        self.tables.retain(|name, kept| name == GENERATOR || kept.last_use > last_dropped);
    }

    fn generator_bytes(&self) -> usize {
        self.tables.get(GENERATOR).map_or(0, |kept| kept.bytes)
    }

    fn remove(&mut self, name: &[u8]) {
        self.bytes -= self.tables.remove(name).map_or(0, |kept| kept.bytes);
    }
}
