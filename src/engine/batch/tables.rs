//! Fixed-base tables for the generator and for busy signers, kept from chunk to chunk.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::census::Census;
use super::log::{Log, Step};
use crate::engine::curve::{Group, LANES};
use crate::engine::mul::{FixedBase, Shape};
use crate::engine::parallel;

/// The most memory that the signers' tables take.
pub const BUDGET: usize = 64 << 20;

/// By each key's encoding. G has the empty one.
pub struct Tables<A>(HashMap<Vec<u8>, FixedBase<A>>);

/// The table of each key that has one, and last G's.
pub type Bases<'a, A> = Vec<Option<&'a FixedBase<A>>>;

impl<A> Default for Tables<A> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

/// The multiplications of some sums that will run in lockstep.
pub struct Demand {
    /// Each has one multiple of G.
    pub sums: usize,
    /// For each key, those that might do without doublings if it had a table.
    pub of_key: Vec<usize>,
}

impl<A: Copy + Send + Sync> Tables<A> {
    pub fn bytes(&self) -> usize {
        self.0.values().map(|table| table.shape().entries() * size_of::<A>()).sum()
    }

    /// Builds the tables that the demand pays for, and gives those that it should use.
    pub fn provide<'a, G: Group<Affine = A>>(
        &'a mut self,
        group: &G,
        census: &Census,
        locate: &dyn Fn(usize) -> &'a A,
        demand: &Demand,
        log: &mut Log,
    ) -> Bases<'a, A> {
        let name = |point: usize| census.signers.encoded.get(point).copied().unwrap_or_default();
        let kept = |point: usize| self.0.get(name(point)).map(FixedBase::shape);
        let wanted = choose(census, demand, &kept, log);

        let mut to_build = BTreeMap::<_, Vec<_>>::new();
        for &(point, shape) in &wanted {
            if self.0.get(name(point)).map(FixedBase::shape) != Some(shape) {
                self.0.remove(name(point));
                to_build.entry(shape).or_default().push(point);
            }
        }
        // Tables that this chunk has no use for stay, as far as there is room.
        let names: HashSet<_> = wanted.iter().map(|&(point, _)| name(point)).collect();
        let taken: usize = wanted.iter().map(|(_, shape)| shape.entries()).sum();
        let mut room = (BUDGET / size_of::<A>()).saturating_sub(taken);
        self.0.retain(|name, table| {
            names.contains(&name[..])
                || room.checked_sub(table.shape().entries()).map(|left| room = left).is_some()
        });

        let tasks = to_build.iter().flat_map(|(&shape, all)| {
            all.chunks(LANES)
                .map(move |points| (shape, points.iter().copied().map(locate).collect::<Vec<_>>()))
        });
        let built = parallel::map(tasks, |(shape, points)| FixedBase::many(group, &points, shape));
        let names = to_build.values().flatten().map(|&point| name(point).to_vec());
        self.0.extend(names.zip(built.into_iter().flatten()));

        let mut bases = vec![None; census.generator() + 1];
        wanted.iter().for_each(|&(point, _)| bases[point] = self.0.get(name(point)));
        bases
    }
}

/// The points that should have tables, and the shapes of those. The keys' fit the budget.
fn choose(
    census: &Census,
    demand: &Demand,
    kept: &dyn Fn(usize) -> Option<Shape>,
    log: &mut Log,
) -> Vec<(usize, Shape)> {
    let model = &census.model;
    let forecasts =
        demand.of_key.iter().enumerate().map(|(key, &uses)| (key, census.forecast(key, uses)));
    let mut busy: Vec<_> = forecasts.filter(|&(_, forecast)| forecast > 1).collect();
    busy.sort_by_key(|&(_, forecast)| std::cmp::Reverse(forecast));
    let repeating = busy.len();
    busy.truncate(
        busy.partition_point(|&(_, uses)| {
            model.deserves_table(uses, repeating, demand.sums, false)
        }),
    );

    // A kept table is replaced only by one that would have paid for itself by now.
    let settle = |point, uses: usize, best: Shape| {
        let cost_of_best = best.cost_to_build() + uses as f64 * best.cost_to_use();
        kept(point).filter(|kept| uses as f64 * kept.cost_to_use() <= cost_of_best).unwrap_or(best)
    };
    let total = busy.iter().map(|(_, forecast)| forecast).sum();
    let (mut wanted, mut room) = (Vec::new(), BUDGET / model.entry_size);
    for alike in busy.chunk_by(|a, b| a.1.ilog2() == b.1.ilog2()) {
        let (middle, least) = (alike[alike.len() / 2].1, alike[alike.len() - 1].1);
        let best = Shape::best(model.bits, middle, census.room(least, total));
        for &(key, forecast) in alike {
            let shape = settle(key, forecast, best);
            if let Some(left) = room.checked_sub(shape.entries()) {
                room = left;
                wanted.push((key, shape));
                log.note(Step::KeyTable(shape), demand.of_key[key]);
            }
        }
    }

    let (generator, has_doublings) = (census.generator(), wanted.is_empty());
    let uses = census.forecast(generator, demand.sums);
    if kept(generator).is_some()
        || !has_doublings
        || model.deserves_table(uses, 1, demand.sums, true)
    {
        let shape = settle(generator, uses, Shape::best(model.bits, uses, usize::MAX));
        wanted.push((generator, shape));
        log.note(Step::GeneratorTable(shape), demand.sums);
    }
    wanted
}
