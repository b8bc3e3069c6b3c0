//! Fixed-base tables for the generator and for busy signers, kept from chunk to chunk.
//!
//! A *base* is the index of a signer in the chunk, or [`Census::generator`].
//!
//! Chunks on several threads share the tables, which never change once they are built. None waits for
//! another's table: it uses the one that is being replaced, or builds its own.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use super::shelf::{Shelf, Table};
use crate::engine::batch::planner::Census;
use crate::engine::batch::shared::{Log, Step};
use crate::engine::curve::LANES;
use crate::engine::mul::Shape;
use crate::engine::parallel;

/// Builds a table of one shape for each of some bases.
type Build<'a> = &'a (dyn Fn(&[usize], Shape) -> Vec<Arc<Table>> + Sync);

/// The tables of one curve.
#[derive(Default)]
pub struct Tables(Mutex<Shelf>);

/// The multiplications of some sums that will run in lockstep.
pub struct Demand {
    /// Each has one multiple of G.
    pub sums: usize,
    /// For each key, those that might do without doublings if it had a table.
    pub of_key: Vec<usize>,
}

/// A base that should have a table.
struct Wanted {
    base: usize,
    shape: Shape,
}

/// A key, and the multiplications that a table of it would serve.
struct BusyKey {
    base: usize,
    forecast: usize,
}

fn name<'a>(census: &Census<'a>, base: usize) -> &'a [u8] {
    census.signers.encoded.get(base).copied().unwrap_or_default()
}

impl Tables {
    pub fn shelf(&self) -> MutexGuard<'_, Shelf> {
        parallel::lock(&self.0)
    }

    /// Builds the tables that the demand pays for. Gives those that it should use, with their bases.
    pub fn provide(
        &self,
        census: &Census,
        demand: &Demand,
        build: Build,
        log: &mut Log,
    ) -> Vec<(usize, Arc<Table>)> {
        let busy = busy_keys(census, demand);
        let bytes = |shape: Shape| shape.entries() * census.model.entry_size;
        let (mut provided, mut missing) = (Vec::new(), BTreeMap::<Shape, Vec<usize>>::new());

        let mut shelf = self.shelf();
        let wishes = Wishes { shelf: &shelf, census, demand };
        let mut wanted = wishes.for_keys(&busy, log);
        wanted.extend(wishes.for_generator(!wanted.is_empty(), log));
        let mut coming = Vec::new();
        for Wanted { base, shape } in wanted {
            match shelf.borrow(name(census, base), shape) {
                Some(table) => provided.push((base, table)),
                None => {
                    missing.entry(shape).or_default().push(base);
                    coming.push((name(census, base), bytes(shape)));
                }
            }
        }
        if coming.is_empty() {
            return provided;
        }
        shelf.make_room(&coming);
        drop(shelf);

        let mut tasks = Vec::new();
        for (&shape, bases) in &missing {
            tasks.extend(bases.chunks(LANES).map(|bases| (shape, bases)));
        }
        let built = parallel::map(&tasks, |&(shape, bases)| build(bases, shape));

        let mut shelf = self.shelf();
        for ((shape, bases), tables) in tasks.into_iter().zip(built) {
            for (&base, table) in bases.iter().zip(tables) {
                shelf.put(name(census, base), shape, bytes(shape), Arc::clone(&table));
                provided.push((base, table));
            }
        }
        shelf.make_room(&[]);
        provided
    }
}

/// Chooses the tables for a demand, given those that are kept.
struct Wishes<'a> {
    shelf: &'a Shelf,
    census: &'a Census<'a>,
    demand: &'a Demand,
}

impl Wishes<'_> {
    /// The keys' tables, the busiest first, as far as they fit the budget.
    fn for_keys(&self, busy: &[BusyKey], log: &mut Log) -> Vec<Wanted> {
        let Self { census, demand, .. } = self;
        let total = busy.iter().map(|key| key.forecast).sum();
        let (mut wanted, mut room) = (Vec::new(), census.model.room_for_keys());
        // Keys that are about equally busy get one shape, so that their tables are built together.
        for alike in busy.chunk_by(|a, b| a.forecast.ilog2() == b.forecast.ilog2()) {
            let (middle, least) =
                (alike[alike.len() / 2].forecast, alike[alike.len() - 1].forecast);
            let best = Shape::best(census.model.bits, middle, census.room(least, total));
            for &BusyKey { base, .. } in alike {
                let uses = census.still_to_come(base, demand.of_key[base]);
                let shape = self.kept_or(best, name(census, base), uses);
                if shape.entries() <= room {
                    room -= shape.entries();
                    wanted.push(Wanted { base, shape });
                    log.note(Step::KeyTable(shape), demand.of_key[base]);
                }
            }
        }
        wanted
    }

    /// If keys have tables, G needs one too: without it their sums would still take doublings.
    fn for_generator(&self, keys_have_tables: bool, log: &mut Log) -> Option<Wanted> {
        let Self { census, demand, .. } = self;
        let (model, base) = (&census.model, census.generator());
        let forecast = census.forecast(base, demand.sums);
        let is_kept = self.shelf.has_generator();
        if !is_kept && !keys_have_tables && !model.deserves_table(forecast, 1, demand.sums, true) {
            return None;
        }
        let best = Shape::best(model.bits, forecast, model.room_for_generator());
        let shape = self.kept_or(best, name(census, base), census.still_to_come(base, demand.sums));
        if shape.entries() > model.room_for_generator() {
            return None;
        }
        log.note(Step::GeneratorTable(shape), demand.sums);
        Some(Wanted { base, shape })
    }

    /// A kept table is replaced only by one that pays for itself in so many uses, and by one thread.
    fn kept_or(&self, best: Shape, name: &[u8], uses: usize) -> Shape {
        let cost_of_best = best.cost_to_build() + uses as f64 * best.cost_to_use();
        match self.shelf.shape_of(name) {
            Some((kept, is_being_replaced))
                if is_being_replaced || uses as f64 * kept.cost_to_use() <= cost_of_best =>
            {
                kept
            }
            _ => best,
        }
    }
}

/// The keys that deserve a table, the busiest first.
fn busy_keys(census: &Census, demand: &Demand) -> Vec<BusyKey> {
    let mut keys = Vec::new();
    for (base, &uses) in demand.of_key.iter().enumerate() {
        let forecast = census.forecast(base, uses);
        if forecast > 1 {
            keys.push(BusyKey { base, forecast });
        }
    }
    keys.sort_by_key(|key| Reverse(key.forecast));
    let repeating = keys.len();
    let deserves =
        |key: &BusyKey| census.model.deserves_table(key.forecast, repeating, demand.sums, false);
    keys.truncate(keys.partition_point(deserves));
    keys
}
