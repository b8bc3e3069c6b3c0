//! The part of a chunk that is the same on every curve: its equations, as integers.

use std::sync::Mutex;

use foldhash::HashMap;

use super::equations::Equations;
use crate::engine::batch::planner::{Census, CostModel, Form, History, SignerCounts};
use crate::engine::batch::shared::Item;
use crate::engine::field::{Order, Uint};
use crate::engine::mul::Coefficient;
use crate::engine::parallel;
use crate::engine::scheme::{Claim, Equation, Reason, Signed};

/// The records or keys that one thread prepares together, sharing an inversion.
pub const PIECE: usize = 256;

/// What reducing needs from a scheme and its decoded keys.
pub trait Reducer: Sync {
    fn equations<'a>(&self, records: &[Signed<'a>]) -> Vec<Result<Equation<'a>, Reason>>;
    fn claims_commitment(&self, claim: &Claim) -> bool;
    fn is_valid_key(&self, signer: usize) -> bool;
}

pub struct Reduced<'a> {
    pub census: Census<'a>,
    /// In pieces of [`PIECE`].
    pieces: Vec<Equations<'a>>,
}

/// A multiple of a signer's key, or of G.
#[derive(Clone, Copy)]
pub struct Multiple {
    /// The index of the signer, or [`Census::generator`].
    pub base: usize,
    pub scalar: Uint,
}

impl<'a> Reduced<'a> {
    pub fn new(
        records: &[Signed<'a>],
        signers: SignerCounts<'a>,
        reducer: &dyn Reducer,
        model: CostModel,
        history: &Mutex<History>,
    ) -> Self {
        let reduce_piece = |&first: &usize| {
            let equations = reducer.equations(&records[first..records.len().min(first + PIECE)]);
            let mut forms = Vec::with_capacity(equations.len());
            for (item, equation) in (first as Item..).zip(&equations) {
                forms.push(match equation {
                    _ if !reducer.is_valid_key(signers.index(item)) => Err(Reason::Key),
                    Ok(equation) => Ok(Form::of(
                        equation,
                        model.bits,
                        reducer.claims_commitment(&equation.claim),
                    )),
                    Err(reason) => Err(*reason),
                });
            }
            (Equations::new(&equations), forms)
        };
        let firsts: Vec<_> = (0..records.len()).step_by(PIECE).collect();
        let (pieces, forms): (Vec<_>, Vec<_>) =
            parallel::map(&firsts, reduce_piece).into_iter().unzip();
        Self { census: Census::new(model, signers, forms.concat(), history), pieces }
    }

    /// The piece that has the item's equation, and its index there.
    #[inline(always)]
    fn place(&self, item: Item) -> (&Equations<'a>, usize) {
        assert!(self.census.is_item(item), "a rejected record has no equation");
        (&self.pieces[item as usize / PIECE], item as usize % PIECE)
    }

    pub fn u(&self, item: Item) -> Uint {
        let (piece, index) = self.place(item);
        piece.u(index)
    }

    pub fn v(&self, item: Item) -> Uint {
        let (piece, index) = self.place(item);
        piece.v(index)
    }

    pub fn claim(&self, item: Item) -> Claim<'a> {
        let (piece, index) = self.place(item);
        piece.claim(index)
    }

    pub fn us(&self, items: &[Item]) -> Vec<Uint> {
        items.iter().map(|&item| self.u(item)).collect()
    }

    pub fn claims(&self, items: &[Item]) -> Vec<Claim<'a>> {
        items.iter().map(|&item| self.claim(item)).collect()
    }

    /// Σ z·u, and Σ z·(v − m) for each signer. An item past the last of the `offsets` has m = 0.
    pub fn combine(
        &self,
        order: &Order,
        items: &[Item],
        coefficients: &[Coefficient],
        offsets: &[i8],
    ) -> (Uint, Vec<Multiple>) {
        /// The items that one thread scales and adds up.
        const TASK_SIZE: usize = 2048;

        let scale = |&first: &usize| {
            let items = &items[first..items.len().min(first + TASK_SIZE)];
            let mut totals = Totals::new(&self.census, items.len());
            for (place, (&item, z)) in (first..).zip(items.iter().zip(&coefficients[first..])) {
                let mut v = self.v(item);
                if let Some(&offset) = offsets.get(place) {
                    v = v - Uint::ONE.times(offset.into());
                }
                order.add_lazily(&mut totals.u, &self.u(item), &z.value);
                order.add_lazily(totals.of(self.census.signer(item)), &v, &z.value);
            }
            totals
        };
        let firsts: Vec<_> = (0..items.len()).step_by(TASK_SIZE).collect();
        let mut parts = parallel::map(&firsts, scale).into_iter();
        let mut totals = parts.next().unwrap_or_else(|| Totals::new(&self.census, 0));
        parts.for_each(|part| totals.add(order, &part));
        for multiple in &mut totals.multiples {
            multiple.scalar = order.restore(&multiple.scalar);
        }
        (order.restore(&totals.u), totals.multiples)
    }

    /// Sets `multiples` to (Σ u)·G and to (Σ v)·Q for each signer of a small block.
    pub fn add_up(&self, order: &Order, block: &[Item], multiples: &mut Vec<Multiple>) {
        multiples.clear();
        let mut add =
            |base, scalar: &Uint| match multiples.iter_mut().find(|multiple| multiple.base == base)
            {
                Some(multiple) => multiple.scalar = order.add(&multiple.scalar, scalar),
                None => multiples.push(Multiple { base, scalar: *scalar }),
            };
        for &item in block {
            add(self.census.generator(), &self.u(item));
            add(self.census.signer(item), &self.v(item));
        }
    }
}

/// A sum of scalars for G, and one for each signer.
struct Totals<'a> {
    census: &'a Census<'a>,
    u: Uint,
    multiples: Vec<Multiple>,
    place_of_signer: HashMap<usize, usize>,
    /// The place of the last signer.
    place: usize,
}

impl<'a> Totals<'a> {
    /// With room for the signers of so many items.
    fn new(census: &'a Census, items: usize) -> Self {
        let multiples = Vec::with_capacity(items.min(census.generator()));
        Self { census, u: Uint::ZERO, multiples, place_of_signer: HashMap::default(), place: 0 }
    }

    /// The signer's sum, which starts at zero.
    #[inline]
    fn of(&mut self, signer: usize) -> &mut Uint {
        let Self { census, multiples, place_of_signer, place, .. } = self;
        // A key's only record needs no look-up, nor does a run of records by one signer.
        if !census.repeats(signer) {
            *place = multiples.len();
        } else if multiples.get(*place).is_none_or(|multiple| multiple.base != signer) {
            *place = *place_of_signer.entry(signer).or_insert(multiples.len());
        }
        if *place == multiples.len() {
            multiples.push(Multiple { base: signer, scalar: Uint::ZERO });
        }
        &mut multiples[*place].scalar
    }

    fn add(&mut self, order: &Order, more: &Self) {
        self.u = order.add(&self.u, &more.u);
        for multiple in &more.multiples {
            let sum = self.of(multiple.base);
            *sum = order.add(sum, &multiple.scalar);
        }
    }
}
