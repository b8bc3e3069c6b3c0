//! The part of a chunk that is the same on every curve: its equations, as integers.

use foldhash::{HashMap, HashMapExt};

use super::equations::Equations;
use crate::engine::batch::planner::{Census, CostModel, Form, History, SignerCounts};
use crate::engine::batch::shared::Item;
use crate::engine::collect::CollectVec;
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
        history: &mut History,
    ) -> Self {
        let reduce_piece = |&first: &usize| {
            let equations = reducer.equations(&records[first..records.len().min(first + PIECE)]);
            let mut forms = Vec::with_capacity(equations.len());
            for (item, equation) in (first as Item..).zip(&equations) {
                forms.push(match equation {
                    _ if !reducer.is_valid_key(signers.index(item)) => Err(Reason::Key),
                    Ok(own) => Ok(Form::of(own, model.bits, reducer.claims_commitment(&own.claim))),
                    Err(reason) => Err(*reason),
                });
            }
            (Equations::new(&equations), forms)
        };
        let firsts = (0..records.len()).step_by(PIECE).collect_vec();
        let (pieces, forms): (Vec<_>, Vec<_>) =
            parallel::map(&firsts, reduce_piece).into_iter().unzip();
        Self { census: Census::new(model, signers, forms.concat(), history), pieces }
    }

    #[inline]
    fn equation(&self, item: Item) -> Equation<'a> {
        assert!(self.census.is_item(item), "a rejected record has no equation");
        self.pieces[item as usize / PIECE].get(item as usize % PIECE)
    }

    pub fn u(&self, item: Item) -> Uint {
        self.equation(item).u
    }

    pub fn v(&self, item: Item) -> Uint {
        self.equation(item).v
    }

    pub fn claim(&self, item: Item) -> Claim<'a> {
        self.equation(item).claim
    }

    pub fn us(&self, items: &[Item]) -> Vec<Uint> {
        items.iter().map(|&item| self.u(item)).collect()
    }

    pub fn claims(&self, items: &[Item]) -> Vec<Claim<'a>> {
        items.iter().map(|&item| self.equation(item).claim).collect()
    }

    /// Σ z·u, and Σ z·v for each signer.
    pub fn combine(
        &self,
        order: &Order,
        items: &[Item],
        coefficients: &[Coefficient],
    ) -> (Uint, Vec<Multiple>) {
        let most = items.len().min(self.census.generator());
        let mut place_of_signer = HashMap::with_capacity(most);
        let (mut u, mut multiples) = (Uint::ZERO, Vec::<Multiple>::with_capacity(most));
        let mut place = 0;
        for (&item, z) in items.iter().zip(coefficients) {
            let (equation, signer) = (self.equation(item), self.census.signer(item));
            // A run of records by one signer needs no look-up.
            if multiples.get(place).is_none_or(|multiple| multiple.base != signer) {
                place = *place_of_signer.entry(signer).or_insert(multiples.len());
            }
            if place == multiples.len() {
                multiples.push(Multiple { base: signer, scalar: Uint::ZERO });
            }
            order.add_lazily(&mut u, &equation.u, &z.value);
            order.add_lazily(&mut multiples[place].scalar, &equation.v, &z.value);
        }
        for multiple in &mut multiples {
            multiple.scalar = order.restore(&multiple.scalar);
        }
        (order.restore(&u), multiples)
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
            let equation = self.equation(item);
            add(self.census.generator(), &equation.u);
            add(self.census.signer(item), &equation.v);
        }
    }
}
