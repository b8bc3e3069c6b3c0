//! Fixed-base tables for the generator and for busy signers, kept from chunk to chunk.

use foldhash::HashMap;

use crate::engine::curve::{Domain, Group};
use crate::engine::mul::{FixedBase, Shape};
use crate::engine::parallel;

/// The most memory that the signers' tables take.
pub const BUDGET: usize = 64 << 20;

/// From this many signatures, a key's table saves more doublings than it costs.
const WORTH_A_TABLE: usize = 5;

struct Entry<A> {
    table: FixedBase<A>,
    /// How often it has been used: the best guess at how often it will be.
    uses: usize,
}

pub struct Tables<A> {
    generator: Option<Entry<A>>,
    signers: HashMap<Vec<u8>, Entry<A>>,
}

impl<A> Default for Tables<A> {
    fn default() -> Self {
        Self { generator: None, signers: HashMap::default() }
    }
}

/// A table wanted for a chunk, and the one kept from earlier chunks.
struct Need<'a, A> {
    point: &'a A,
    uses: usize,
    shape: Shape,
    kept: Option<FixedBase<A>>,
}

impl<'a, A: Copy + Send + Sync> Need<'a, A> {
    /// Widens a kept table only if that would have paid for itself by now.
    fn new(point: &'a A, bits: usize, new_uses: usize, kept: Option<Entry<A>>) -> Self {
        let uses = new_uses + kept.as_ref().map_or(0, |entry| entry.uses);
        let best = Shape::best(bits, uses);
        let cost_of_best = best.cost_to_build() + uses * best.windows();
        let kept = kept.map(|entry| entry.table);
        let kept = kept.filter(|table| uses * table.shape().windows() <= cost_of_best);
        Self { point, uses, shape: kept.as_ref().map_or(best, FixedBase::shape), kept }
    }

    fn meet<G: Group<Affine = A>>(self, group: &G) -> Entry<A> {
        let table = self.kept.unwrap_or_else(|| FixedBase::new(group, self.point, self.shape));
        Entry { table, uses: self.uses }
    }
}

impl<A: Copy + Send + Sync> Tables<A> {
    pub fn bytes(&self) -> usize {
        let entries = self.generator.iter().chain(self.signers.values());
        entries.map(|entry| entry.table.shape().entries() * size_of::<A>()).sum()
    }

    /// The generator's table, and one for each signer that earns it, the busiest first while the
    /// budget lasts. Signer i has the key `encoded[i]`, and `uses[i]` records to verify.
    pub fn provide<'a, G: Group<Affine = A>>(
        &'a mut self,
        domain: &Domain<G>,
        encoded: &[&[u8]],
        uses: &[usize],
        point: impl Fn(usize) -> &'a A,
    ) -> (&'a FixedBase<A>, Vec<Option<&'a FixedBase<A>>>) {
        let bits = domain.order.bits();
        let earns_one = |&i: &usize| {
            uses[i] >= WORTH_A_TABLE || (uses[i] > 0 && self.signers.contains_key(encoded[i]))
        };
        let mut busy: Vec<_> = (0..uses.len()).filter(earns_one).collect();
        busy.sort_by_key(|&i| std::cmp::Reverse(uses[i]));

        let mut needs = Vec::new();
        let mut room = BUDGET;
        busy.retain(|&i| {
            let need = Need::new(point(i), bits, uses[i], self.signers.remove(encoded[i]));
            let left = room.checked_sub(need.shape.entries() * size_of::<A>());
            room = left.unwrap_or(room);
            left.map(|_| needs.push(need)).is_some()
        });
        // Tables of signers who are absent from this chunk stay, as far as there is room.
        self.signers.retain(|_, entry| {
            let left = room.checked_sub(entry.table.shape().entries() * size_of::<A>());
            room = left.unwrap_or(room);
            left.is_some()
        });

        needs.push(Need::new(&domain.generator, bits, uses.iter().sum(), self.generator.take()));
        let mut entries = parallel::map(needs, |need| need.meet(&domain.curve));
        let generator = self.generator.insert(entries.pop().expect("the generator's is last"));
        self.signers.extend(busy.iter().map(|&i| encoded[i].to_vec()).zip(entries));

        let mut of_signer = vec![None; uses.len()];
        busy.iter().for_each(|&i| of_signer[i] = Some(&self.signers[encoded[i]].table));
        (&generator.table, of_signer)
    }
}
