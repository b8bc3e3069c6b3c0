//! Predicts what each algorithm costs for one record, in field products.
//!
//! The formulas count the point operations that the algorithms really make, and price them by
//! [`Costs`]. Work that every algorithm does alike, such as parsing, is left out.

use crate::engine::curve::{Costs, Curve, Group, LANES};
use crate::engine::mul::{Multiples, Shape, best_width, joint};
use crate::engine::scheme::{Affine, CurveScheme};

#[derive(Clone, Copy, Debug)]
pub struct CostModel {
    costs: Costs,
    /// The length of a scalar.
    pub bits: usize,
    /// Whether Frobenius maps stand in for the doublings of a variable base.
    is_tau_adic: bool,
    /// Whether an endomorphism splits scalars, and so halves those doublings.
    is_split: bool,
    /// Whether R is part of a signature, so that `single` can halve its scalars.
    fixes_sign_of_r: bool,
    /// Whether small components count, so that a sum needs a subgroup test and `single` whole scalars.
    is_cofactorless: bool,
    buckets_from: f64,
    /// How many values x(R) can have for one r, before the sanity check.
    abscissas: f64,
    /// The bytes in a table entry.
    pub entry_size: usize,
    budget: TableBudget,
}

/// The most bytes that one curve's tables take.
#[derive(Clone, Copy, Debug)]
pub struct TableBudget {
    pub keys: usize,
    pub generator: usize,
}

impl TableBudget {
    pub fn in_all(bytes: usize) -> Self {
        Self { keys: bytes - bytes / 4, generator: bytes / 4 }
    }
}

impl Default for TableBudget {
    fn default() -> Self {
        Self { keys: 64 << 20, generator: usize::MAX }
    }
}

/// Some records that are verified alike, by keys that each have `uses` of them.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// All the records of the algorithm, which share its fixed costs.
    pub records: f64,
    pub uses: f64,
    /// How many times the present records those keys have had so far: at least 1. A table is built
    /// on the guess that as many are still to come.
    pub history: f64,
    /// The most entries that a key's table may have.
    pub room: usize,
}

impl Load {
    /// With no earlier chunk, and room for any table.
    pub fn fresh(records: f64, uses: f64) -> Self {
        Self { records, uses, history: 1.0, room: usize::MAX }
    }
}

impl CostModel {
    /// From this many records up, a key's records share blocks in `two-pass`.
    pub const GROUPED_FROM: usize = 8;
    /// A block has at most 2^this choices of signs and candidates.
    const MOST_BLOCK_BITS: usize = 15;
    /// A default coefficient.
    const COEFFICIENT_BITS: usize = 131;
    /// Moving only some of the lanes costs this much more for each.
    const SCATTERED: f64 = 1.35;
    /// So few digits fill their lanes unevenly, and get only half of what gathering them could save.
    const FEW_DIGITS: f64 = 1500.0;
    /// Tables that take more than this together do not stay in the cache.
    const CACHE_BYTES: f64 = (8 << 20) as f64;
    /// Reading an entry of such tables.
    const CACHE_MISS: f64 = 1.5;

    pub fn of<S: CurveScheme>(scheme: &S, multiples: &Multiples<S::Curve>) -> Self {
        let domain = scheme.domain();
        let bits = domain.order.bits();
        Self {
            costs: domain.curve.costs(),
            bits,
            is_tau_adic: domain.curve.frobenius_trace().is_some(),
            is_split: multiples.splits_scalars(),
            fixes_sign_of_r: S::FIXES_SIGN_OF_R,
            is_cofactorless: scheme.subgroup_test().is_some(),
            abscissas: domain.cofactor.into(),
            buckets_from: S::Curve::BUCKETS_FROM as f64,
            entry_size: size_of::<Affine<S>>(),
            budget: TableBudget::default(),
        }
    }

    pub fn within(self, budget: TableBudget) -> Self {
        Self { budget, ..self }
    }

    /// The most entries that the signers' tables may have together.
    pub fn room_for_keys(&self) -> usize {
        self.budget.keys / self.entry_size
    }

    /// The most entries that G's table may have.
    pub fn room_for_generator(&self) -> usize {
        self.budget.generator / self.entry_size
    }

    fn has_lanes(&self, lanes: f64) -> bool {
        lanes >= self.costs.fewest_lanes() as f64
    }

    /// An addition in one of so many lanes.
    fn addition(&self, lanes: f64) -> f64 {
        let Costs { alone, in_lanes, shared, .. } = self.costs;
        if self.has_lanes(lanes) {
            in_lanes.add + shared / lanes.min(LANES as f64)
        } else {
            alone.add
        }
    }

    /// The doublings, or Frobenius maps, of one sum among so many.
    fn shifts(&self, lanes: f64, is_tau_adic: bool) -> f64 {
        self.all_shifts(lanes, is_tau_adic) / if self.is_split { 2.0 } else { 1.0 }
    }

    /// One for each bit of a scalar.
    fn all_shifts(&self, lanes: f64, is_tau_adic: bool) -> f64 {
        let steps = if self.has_lanes(lanes) { self.costs.in_lanes } else { self.costs.alone };
        let doubling = steps.double + self.addition(lanes) - steps.add;
        self.bits as f64 * if is_tau_adic { steps.frobenius } else { doubling }
    }

    /// A term of one of so many sums: recoding it, its odd multiples, and its digits.
    fn term(&self, bits: usize, lanes: f64, terms: f64) -> f64 {
        let (width, all) = (best_width(bits), lanes * terms);
        let (digits, entries) = (bits as f64 / (width + 1) as f64, f64::from(1 << (width - 2)));
        let recoding = bits as f64 * if self.is_tau_adic { 0.3 } else { 0.1 };
        let table = entries * 1.4 * self.addition(all) + self.costs.inversion / all;
        if !self.has_lanes(lanes) {
            let positions = lanes * bits.min(self.bits >> u8::from(self.is_split)) as f64;
            let saved = self.costs.saved_by_gathering(digits * all, positions).max(0.0);
            let share = digits * all / (digits * all + Self::FEW_DIGITS);
            return recoding + table + digits * self.costs.alone.add - share * saved / all;
        }
        // A position takes as many rounds as its busiest lane has digits there.
        let rounds = bits as f64 * terms.min(2.0 + terms / 2.0);
        let shared = rounds * self.costs.shared / (lanes.min(LANES as f64) * terms);
        recoding + table + digits * Self::SCATTERED * self.costs.in_lanes.add + shared
    }

    /// One of `uses` multiplications by a table, with its share of the building. `tables` are built
    /// side by side.
    fn tabled(&self, uses: f64, tables: f64, lanes: f64, room: usize) -> f64 {
        if uses < 2.0 {
            return f64::INFINITY;
        }
        let shape = Shape::best(self.bits, uses as usize, room);
        let teeth = shape.teeth() as f64 * self.costs.inversion / tables;
        let entries = shape.cost_to_build() * self.addition(tables * shape.entries() as f64 / 8.0);
        let building = self.all_shifts(tables, false) + teeth + entries;
        let bytes = tables * (shape.entries() * self.entry_size) as f64;
        let look_up = if bytes > Self::CACHE_BYTES { Self::CACHE_MISS } else { 0.0 };
        building / uses + shape.cost_to_use() * (self.addition(lanes) + look_up)
    }

    /// Whether a point that `uses` of so many sums name should have a table. Without one it takes
    /// a term, and doublings unless the sums have them anyway.
    pub fn deserves_table(
        &self,
        uses: usize,
        tables: usize,
        lanes: usize,
        has_doublings: bool,
    ) -> bool {
        let (tables, lanes) = (tables.max(1) as f64, lanes.max(1) as f64);
        let shifts = if has_doublings { 0.0 } else { self.shifts(lanes, self.is_tau_adic) };
        self.tabled(uses as f64, tables, lanes, usize::MAX)
            < self.term(self.bits, lanes, 1.0) + shifts
    }

    /// u·G + v·Q, as one of `lanes` sums of which `uses` name Q.
    fn right_side(&self, lanes: f64, uses: f64, load: Load) -> f64 {
        let term = self.term(self.bits, lanes, 1.0);
        let loose = term + self.shifts(lanes, self.is_tau_adic);
        let base = self.tabled(lanes * load.history, 1.0, lanes, self.room_for_generator());
        let key =
            self.tabled((uses * load.history).max(1.0), (lanes / uses).max(1.0), lanes, load.room);
        (base + key).min(loose + base.min(term)) + self.costs.inversion / lanes
    }

    /// One of so many lifts of a coordinate to a point.
    pub fn lift(&self, records: f64) -> f64 {
        let [alone, among_many] = self.costs.lift;
        let setup = self.costs.lift_setup / records;
        if records < 3.0 { alone } else { (among_many + setup).min(alone) }
    }

    pub fn single(&self) -> f64 {
        let of_base = self.bits as f64 / 10.0 * self.costs.alone.add;
        let shifts = self.shifts(1.0, self.is_tau_adic);
        if self.fixes_sign_of_r && !self.is_split && !self.is_cofactorless {
            /// Writing v as a ratio.
            const RATIO: f64 = 150.0;
            return of_base
                + shifts / 2.0
                + 2.0 * self.term(self.bits / 2, 1.0, 2.0)
                + self.lift(8.0)
                + RATIO;
        }
        of_base + shifts + self.term(self.bits, 1.0, 1.0)
    }

    pub fn lockstep(&self, load: Load) -> f64 {
        self.right_side(load.records, load.uses, load)
    }

    /// A whole randomized sum over known R's.
    pub fn sum(&self, records: f64, keys: f64) -> f64 {
        /// Drawing a coefficient, and scaling u and v by it.
        const SCALARS: f64 = 8.0;

        let short = Self::COEFFICIENT_BITS.min(self.bits);
        let all = records + keys + 1.0;
        let terms = if all < self.buckets_from {
            let term = |bits| self.term(bits, 1.0, all);
            let is_tau_adic = self.is_tau_adic && all < 8.0;
            let of_points = term(if is_tau_adic { self.bits } else { short });
            records * of_points + (keys + 1.0) * term(self.bits) + self.shifts(1.0, is_tau_adic)
        } else {
            self.buckets(all, short)
                + self.buckets(keys + 1.0, self.bits - short)
                + self.shifts(1.0, false)
        };
        records * SCALARS + terms
    }

    /// So many bits of so many terms, by Pippenger's method.
    fn buckets(&self, terms: f64, bits: usize) -> f64 {
        let by_width = (1..=16).map(|width| {
            let buckets = f64::from(1 << (width - 1));
            let additions = 1.25 * terms + 2.0 * buckets + f64::from(width) * buckets.sqrt();
            let in_lanes = additions * self.addition(LANES as f64 / 2.0);
            bits as f64 * (in_lanes / f64::from(width) + self.costs.alone.add)
        });
        by_width.fold(f64::MAX, f64::min)
    }

    /// With the R's in hand, and in sums of at most `batch_size` records.
    pub fn n_prime(&self, load: Load, batch_size: f64) -> f64 {
        let size = load.records / (load.records / batch_size).ceil();
        (self.sum(size, (size / load.uses).max(1.0)) + self.sieve(size)) / size
    }

    /// Keeping small components out of a sum of so many records.
    pub fn sieve(&self, records: f64) -> f64 {
        /// The additions that make a witness, and that its bit sums take beyond a plain sum's.
        const ADDITIONS: f64 = 8.0;

        let additions = if self.is_cofactorless { ADDITIONS * self.addition(records) } else { 0.0 };
        // The bit sums take over where they cost as much as a test for each record.
        records * additions + self.subgroup_tests(records.min(2.0 * Self::COEFFICIENT_BITS as f64))
    }

    /// Testing so many points for a small component, if the rules ask for that.
    fn subgroup_tests(&self, points: f64) -> f64 {
        if self.is_cofactorless { 2.0 * points * self.lift(points) } else { 0.0 }
    }

    /// Two records share a right side and a term of the sum, which has at most `batch_size` terms.
    pub fn pairs(&self, load: Load, batch_size: f64) -> f64 {
        /// With fewer records for a key, no table pays.
        const LEAST_USES: f64 = 4.0;
        /// Fewer records leave too few lanes, and too short a sum, to gain on `lockstep`.
        const LEAST_RECORDS: f64 = 256.0;

        if load.uses < LEAST_USES || load.records < LEAST_RECORDS {
            return f64::INFINITY;
        }
        let pairs = Load { records: load.records / 2.0, uses: load.uses / 2.0, ..load };
        // About every other key begins inside a pair, which then takes half as much again.
        let further_keys = (load.records / load.uses - 1.0).max(0.0);
        let right_side = self.lockstep(pairs) * (1.0 + 0.5 * further_keys / load.records);
        let of_keys = self.subgroup_tests(further_keys + 1.0) / load.records;
        (right_side + self.costs.unpairing + self.n_prime(pairs, batch_size)) / 2.0 + of_keys
    }

    /// log₂ of the choices for one R, on average. Few of the further abscissas are those of points.
    pub fn choice_bits(&self) -> f64 {
        1.0 + 0.1 * (self.abscissas - 1.0)
    }

    /// The first pass of `two-pass`, with its best size of blocks.
    pub fn sign_search(&self, load: Load) -> SignSearch {
        /// Shuffling a record, and carrying its points from step to step.
        const HANDLING: f64 = 40.0;

        let lifts = (self.abscissas / 2.0).max(1.0) * self.lift(load.records);
        let most_bits = Self::MOST_BLOCK_BITS.min((load.records * self.choice_bits()) as usize + 2);
        let option = |block_bits| SignSearch {
            cost: HANDLING + lifts + self.in_blocks(load, block_bits),
            block_bits,
        };
        let options = (3..=most_bits).step_by(2).map(option);
        options.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("there are sizes")
    }

    /// What one of so many sums pays for having `terms` terms and not just one.
    fn further_terms(&self, terms: f64, sums: f64) -> f64 {
        if self.is_tau_adic || !joint::pays((terms * sums) as usize, sums as usize) {
            return (terms - 1.0) * self.term(self.bits, sums, terms);
        }
        let halves = 1 + usize::from(self.is_split);
        let grouping = joint::Grouping::best(halves * terms.round() as usize, self.bits / halves);
        grouping.additions * self.addition(sums) - self.term(self.bits, sums, 1.0)
    }

    /// A record's share of its block: of the search for the signs, and of the sum that they must hit.
    fn in_blocks(&self, load: Load, block_bits: usize) -> f64 {
        let blocks = (load.records * self.choice_bits() / block_bits as f64).ceil();
        let size = load.records / blocks;
        let sums = 3.2 * ((size * self.choice_bits() - 1.0) / 2.0).exp2();
        let search =
            sums * 1.4 * self.addition(blocks * sums / 8.0) + 8.0 * self.costs.inversion / blocks;

        let is_grouped = load.uses >= Self::GROUPED_FROM as f64 || load.records <= size;
        // Each key after the first begins inside some block.
        let further_keys = (load.records / load.uses - 1.0).max(0.0);
        let keys = if is_grouped { 1.0 + further_keys / blocks } else { size };
        let further_terms = self.further_terms(keys, blocks);
        let uses = if is_grouped { (load.uses / size).max(1.0) } else { 1.0 / load.history };
        (search + further_terms + self.right_side(blocks, uses, load)) / size
    }
}

pub struct SignSearch {
    /// For each record.
    pub cost: f64,
    /// A block has 2^this choices of signs and candidates.
    pub block_bits: usize,
}
