//! Fixed-base tables, as signed combs (Lim and Lee 1994; Hamburg 2012, §3.3).
//!
//! An odd k below 2^L is Σ ±2^i over i < L, with the signs read from the bits of (k + 2^L)/2. Cut
//! the positions into *teeth* of d bits, and group the teeth into *blocks*. A block's table holds
//! every sum of ±2^(d·j)·P over its teeth j. So a multiplication takes d steps of Horner's rule,
//! each with one addition for each block, and none of them is ever skipped: lanes stay full.

use std::fmt;
use std::ops::Range;

use crate::engine::curve::{Addend, Group, LANES, Lanes, lanes_of};
use crate::engine::field::Uint;
use crate::engine::parallel;

pub struct FixedBase<A> {
    shape: Shape,
    point: A,
    /// The sums in which the top tooth is positive. Bit j of an index is the sign of tooth j.
    blocks: Vec<Vec<A>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    /// d.
    spacing: usize,
    teeth: usize,
    blocks: usize,
}

impl Shape {
    /// The signs of a block's teeth must fit 16 bits.
    const MOST_TEETH: usize = 16;
    /// Larger tables outgrow the caches faster than they save additions.
    pub const MOST_ENTRIES: usize = 1 << 16;

    /// For scalars of `bits` bits, with up to `width` teeth in a block.
    pub fn new(bits: usize, width: usize, blocks: usize) -> Self {
        let spacing = bits.div_ceil(width * blocks);
        let teeth = bits.div_ceil(spacing);
        Self { spacing, teeth, blocks: blocks.min(teeth) }
    }

    /// The shape that does `uses` multiplications for the least work, building included.
    pub fn best(bits: usize, uses: usize, most_entries: usize) -> Self {
        // No block is worth many more entries than it is read.
        let widths = 1..=(uses.max(1).ilog2() as usize + 6).min(Self::MOST_TEETH);
        let shapes = widths.flat_map(|w| [1, 2, 3, 4, 5, 6, 8].map(|n| Self::new(bits, w, n)));
        let cost = |shape: &Self| shape.cost_to_build() + uses as f64 * shape.cost_to_use();
        let small =
            shapes.filter(|shape| shape.entries() <= most_entries.clamp(1, Self::MOST_ENTRIES));
        small
            .map(|shape| (cost(&shape) as u64, shape))
            .min_by_key(|&(cost, _)| cost)
            .expect("one entry fits")
            .1
    }

    pub fn teeth(self) -> usize {
        self.teeth
    }

    pub fn entries(self) -> usize {
        (self.blocks + self.teeth % self.blocks) << (self.teeth / self.blocks - 1)
    }

    /// In additions. An entry takes one, and fresh memory; the doublings are not counted.
    pub fn cost_to_build(self) -> f64 {
        1.8 * self.entries() as f64 + 2.0 * self.teeth as f64
    }

    /// In additions. Part of the doublings is shared with the other tables of a sum.
    pub fn cost_to_use(self) -> f64 {
        (self.blocks * self.spacing) as f64 + 0.8 * (self.spacing - 1) as f64
    }

    /// The first blocks have one tooth more.
    fn teeth_of(self, block: usize) -> Range<usize> {
        let start =
            |block: usize| block * (self.teeth / self.blocks) + block.min(self.teeth % self.blocks);
        start(block)..start(block + 1)
    }

    /// Gives `put` the signs of each block's teeth at each step, for the scalar k | 1.
    #[inline]
    fn comb(self, k: &Uint, mut put: impl FnMut(usize, usize, u16)) {
        /// Multiplying four bits by this puts one at the bottom of each 16-bit field.
        const SPREAD: u64 = 1 | 1 << 15 | 1 << 30 | 1 << 45;
        const FIELDS: u64 = 1 | 1 << 16 | 1 << 32 | 1 << 48;

        // The teeth can reach past the top of k.
        let mut words = [[0; 8]; 17];
        words.iter_mut().zip(k.0).for_each(|(bytes, limb)| *bytes = limb.to_le_bytes());
        let bytes = words.as_flattened();
        let four_bits = |position: usize| {
            let pair = bytes[position / 8 % 128..].first_chunk().expect("a word to spare");
            u64::from(u16::from_le_bytes(*pair) >> (position % 8) & 15)
        };
        for block in 0..self.blocks {
            let teeth = self.teeth_of(block);
            for first in (0..self.spacing).step_by(4) {
                let spread =
                    |tooth| (four_bits(tooth * self.spacing + first + 1) * SPREAD) & FIELDS;
                let fields =
                    teeth.clone().rev().fold(0, |fields, tooth| 2 * fields + spread(tooth));
                for step in first..self.spacing.min(first + 4) {
                    let is_top = teeth.end == self.teeth && step + 1 == self.spacing;
                    let top = u16::from(is_top) << (teeth.len() - 1);
                    put(block, step, (fields >> (16 * (step - first))) as u16 | top);
                }
            }
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (entries, window) = (self.entries(), self.teeth.div_ceil(self.blocks));
        write!(f, "a table of {entries} points, in windows of {window} bits")
    }
}

/// `scalar` times the point of a table, for a lane.
pub struct Product<'a, A> {
    pub lane: u32,
    pub scalar: Uint,
    pub table: &'a FixedBase<A>,
}

impl<A: Copy + Send + Sync> FixedBase<A> {
    pub fn new<G: Group<Affine = A>>(group: &G, point: &A, shape: Shape) -> Self {
        Self::many(group, &[point], shape).pop().expect("one for each point")
    }

    /// Builds tables of one shape side by side.
    pub fn many<G: Group<Affine = A>>(group: &G, points: &[&A], shape: Shape) -> Vec<Self> {
        /// The entries that one thread builds together, sharing inversions.
        const TASK_SIZE: usize = 8192;

        // Tooth j of point i, and twice that, are at j·(number of points) + i.
        let mut lanes = lanes_of(group, points.iter().copied());
        let mut teeth = lanes.sums();
        for _ in 1..shape.teeth {
            lanes.double(shape.spacing);
            teeth.extend(lanes.sums());
        }
        let mut lanes = lanes_of(group, teeth.iter());
        lanes.double(1);
        let doubles = lanes.sums();

        let places = |i| {
            (0..shape.blocks)
                .map(move |block| shape.teeth_of(block).map(move |j| j * points.len() + i))
        };
        let blocks: Vec<Vec<_>> = (0..points.len()).flat_map(places).map(Vec::from_iter).collect();
        let together = TASK_SIZE.div_ceil(shape.entries() / shape.blocks);
        let blocks = parallel::map(blocks.chunks(together), |blocks| {
            tabulate(group, &teeth, &doubles, blocks)
        });
        let mut blocks = blocks.into_iter().flatten();
        let table =
            |&&point| Self { shape, point, blocks: blocks.by_ref().take(shape.blocks).collect() };
        points.iter().map(table).collect()
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The entry for these signs, and whether to negate it.
    #[inline]
    fn look_up(&self, block: usize, signs: u16) -> (&A, bool) {
        let (entries, signs) = (&self.blocks[block], usize::from(signs));
        let negate = signs < entries.len();
        (&entries[(signs ^ usize::from(negate).wrapping_neg()) & (entries.len() - 1)], negate)
    }

    /// `count` lanes, each with the sum of its products. A layer may name a lane only once.
    pub fn sums<G: Group<Affine = A>>(
        group: &G,
        count: usize,
        layers: &[Vec<Product<A>>],
    ) -> Box<dyn Lanes<A>> {
        let combed: Vec<_> = layers.iter().map(|products| Combed::new(products)).collect();
        let (mut lanes, mut addends) = (group.lanes(count), Vec::with_capacity(count));
        for step in (0..combed.iter().map(|layer| layer.steps).max().unwrap_or(0)).rev() {
            lanes.double(1);
            for layer in combed.iter().filter(|layer| step < layer.steps) {
                for block in 0..layer.blocks {
                    layer.round(block, step, &mut addends);
                    lanes.add(&addends);
                }
            }
        }
        // An even scalar was taken to be one more.
        for products in layers {
            let even = products.iter().filter(|product| !product.scalar.bit(0));
            addends.clear();
            addends.extend(even.map(|&Product { lane, table, .. }| Addend {
                point: &table.point,
                lane,
                negate: true,
            }));
            lanes.add(&addends);
        }
        lanes
    }
}

/// The signs of a layer's products, in the order in which they are used.
struct Combed<'a, A> {
    products: &'a [Product<'a, A>],
    steps: usize,
    blocks: usize,
    signs: Vec<u16>,
}

impl<'a, A: Copy + Send + Sync> Combed<'a, A> {
    fn new(products: &'a [Product<'a, A>]) -> Self {
        let most =
            |of: fn(Shape) -> usize| products.iter().map(|p| of(p.table.shape)).max().unwrap_or(0);
        let (steps, blocks) = (most(|shape| shape.spacing), most(|shape| shape.blocks));
        let mut signs = vec![0; steps * blocks * products.len()];
        for (i, Product { scalar, table, .. }) in products.iter().enumerate() {
            table.shape.comb(scalar, |block, step, own| {
                signs[(step * blocks + block) * products.len() + i] = own
            });
        }
        Self { products, steps, blocks, signs }
    }

    fn round(&self, block: usize, step: usize, addends: &mut Vec<Addend<'a, A>>) {
        let signs = &self.signs[(step * self.blocks + block) * self.products.len()..];
        let addend = |(&Product { lane, table, .. }, &signs): (&Product<'a, A>, _)| {
            (step < table.shape.spacing && block < table.shape.blocks).then(|| {
                let (point, negate) = table.look_up(block, signs);
                Addend { point, lane, negate }
            })
        };
        addends.clear();
        addends.extend(self.products.iter().zip(signs).filter_map(addend));
    }
}

/// The table of each block, which is given by the places of its teeth.
fn tabulate<G: Group>(
    group: &G,
    teeth: &[G::Affine],
    doubles: &[G::Affine],
    blocks: &[Vec<usize>],
) -> Vec<Vec<G::Affine>> {
    let widest = blocks.iter().map(Vec::len).max().unwrap_or(0);
    let mut lanes = group.lanes(blocks.len());
    for j in 0..widest {
        let addend = |(lane, own): (u32, &Vec<usize>)| {
            Some(Addend { point: &teeth[*own.get(j)?], lane, negate: j + 1 < own.len() })
        };
        lanes.add(&(0..).zip(blocks).filter_map(addend).collect::<Vec<_>>());
    }
    let start = |(first, own): (_, &Vec<_>)| {
        let mut entries = Vec::with_capacity(1 << (own.len() - 1));
        entries.push(first);
        entries
    };
    let mut tables: Vec<_> = lanes.sums().into_iter().zip(blocks).map(start).collect();

    // Turning tooth j from − to + doubles the length of a table.
    for j in 0..widest - 1 {
        let growing: Vec<_> = (0..blocks.len()).filter(|&i| j + 1 < blocks[i].len()).collect();
        let entries: Vec<_> =
            growing.iter().flat_map(|&i| (0..1 << j).map(move |m| (i, m))).collect();
        for entries in entries.chunks(LANES) {
            let mut lanes = lanes_of(group, entries.iter().map(|&(i, m)| &tables[i][m]));
            lanes.add(&Addend::each(entries.iter().map(|&(i, _)| &doubles[blocks[i][j]])));
            entries.iter().zip(lanes.sums()).for_each(|(&(i, _), sum)| tables[i].push(sum));
        }
    }
    tables
}
