//! One curve's share of a chunk of input, reduced to equations over decoded keys.

mod equations;
mod lone_keys;
mod reduced;
mod shelf;
mod tables;

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use lone_keys::LoneKeys;
use reduced::Reducer;
pub use reduced::{Multiple, PIECE, Reduced};
pub use tables::Demand;
use tables::Tables;

use super::planner::{CostModel, History, SignerCounts};
use super::shared::{Item, Log};
use crate::engine::collect::{CollectVec, MapVec};
use crate::engine::field::Uint;
use crate::engine::mul::{Coefficient, FixedBase, Multiples, Term};
use crate::engine::parallel;
use crate::engine::scheme::{Affine, Claim, CurveScheme, Equation, Reason, Signed, Verdict};

/// It dereferences to the part that is the same on every curve.
pub struct Chunk<'a, S: CurveScheme> {
    pub scheme: &'a S,
    pub multiples: &'a Multiples<S::Curve>,
    keys: Vec<Option<Affine<S>>>,
    reduced: Reduced<'a>,
    tables: &'a Tables,
}

/// What the chunks of a curve share, also those that run at once. It must stay with one scheme under
/// one set of rules, since a key that it knows is not checked again.
#[derive(Default)]
pub struct Memory {
    pub tables: Tables,
    history: Mutex<History>,
    lone_keys: LoneKeys,
}

impl Memory {
    /// In the last chunk, no plan may count on a table that is yet to be earned.
    pub fn expect_end(&self) {
        let (mut history, shelf) = (parallel::lock(&self.history), self.tables.shelf());
        history.is_ending = true;
        history.keep_tabled(&|key| shelf.has_key(key), shelf.has_generator());
    }
}

/// Takes records to the equation of each.
pub type Reduce<'r> =
    &'r (dyn for<'a> Fn(&[Signed<'a>]) -> Vec<Result<Equation<'a>, Reason>> + Sync);

/// The table of each key that has one, and last G's.
pub type Bases<A> = Vec<Option<Arc<FixedBase<A>>>>;

impl<'a, S: CurveScheme> Chunk<'a, S> {
    /// Records with a bad key, encoding or range are rejected here. Only the others are items.
    pub fn new(
        scheme: &'a S,
        multiples: &'a Multiples<S::Curve>,
        records: &[Signed<'a>],
        memory: &'a Memory,
    ) -> Self {
        Self::reduced_by(&|records| scheme.equations(records), scheme, multiples, records, memory)
    }

    /// [`Self::new`], with other equations than the scheme's own.
    pub fn reduced_by(
        reduce: Reduce,
        scheme: &'a S,
        multiples: &'a Multiples<S::Curve>,
        records: &[Signed<'a>],
        memory: &'a Memory,
    ) -> Self {
        let signers = SignerCounts::of(records);
        let keys = match signers.encoded[..] {
            [only] => vec![memory.lone_keys.decode(scheme, only)],
            _ => parallel::in_pieces(&signers.encoded, PIECE, |encoded| scheme.keys(encoded)),
        };
        let reducer = WithKeys { scheme, reduce, keys: &keys };
        let model = CostModel::of(scheme, multiples).within(memory.tables.shelf().budget());
        let reduced = Reduced::new(records, signers, &reducer, model, &memory.history);
        Self { scheme, multiples, keys, reduced, tables: &memory.tables }
    }

    /// The verdicts, given each item's u·G + v·Q.
    pub fn judge(&self, items: &[Item], sums: &[Affine<S>]) -> Vec<Verdict> {
        self.scheme.judge(&self.claims(items), sums)
    }

    /// Σ z·u, and Σ z·v·Q with one term for each signer.
    pub fn combine(
        &self,
        items: &[Item],
        coefficients: &[Coefficient],
    ) -> (Uint, Vec<Term<'_, Affine<S>>>) {
        self.combine_less(items, coefficients, &[])
    }

    /// [`Self::combine`] with v − m in place of v, for each item that has an offset m ≤ v.
    pub fn combine_less(
        &self,
        items: &[Item],
        coefficients: &[Coefficient],
        offsets: &[i8],
    ) -> (Uint, Vec<Term<'_, Affine<S>>>) {
        let order = &self.scheme.domain().order;
        let (u, multiples) = self.reduced.combine(order, items, coefficients, offsets);
        // There is room for the terms that the caller adds.
        let mut terms = Vec::with_capacity(multiples.len() + items.len() + 1);
        for multiple in &multiples {
            terms.push(self.term(multiple));
        }
        (u, terms)
    }

    pub fn term(&self, multiple: &Multiple) -> Term<'_, Affine<S>> {
        Term { scalar: multiple.scalar, point: self.point(multiple.base) }
    }

    /// The item's v·Q.
    pub fn key_term(&self, item: Item) -> Term<'_, Affine<S>> {
        self.term(&Multiple { base: self.census.signer(item), scalar: self.v(item) })
    }

    /// The Q of the signer with this index, or G for the index after the last.
    pub fn point(&self, base: usize) -> &Affine<S> {
        match self.keys.get(base) {
            Some(key) => key.as_ref().expect("an item has a valid key"),
            None => &self.scheme.domain().generator,
        }
    }

    /// Builds the tables that the demand pays for, and gives those that it should use.
    pub fn provide(&self, demand: &Demand, log: &mut Log) -> Bases<Affine<S>> {
        let build = |bases: &[usize], shape| {
            let points = bases.map_vec(|&base| self.point(base));
            let built = FixedBase::many(&self.scheme.domain().curve, &points, shape);
            built.into_iter().map(|table| Arc::new(table) as _).collect_vec()
        };
        let mut bases = vec![None; self.census.generator() + 1];
        for (base, table) in self.tables.provide(&self.census, demand, &build, log) {
            bases[base] = Some(table.downcast().expect("a table of this curve"));
        }
        bases
    }
}

impl<'a, S: CurveScheme> Deref for Chunk<'a, S> {
    type Target = Reduced<'a>;

    fn deref(&self) -> &Reduced<'a> {
        &self.reduced
    }
}

struct WithKeys<'a, S: CurveScheme> {
    scheme: &'a S,
    reduce: Reduce<'a>,
    keys: &'a [Option<Affine<S>>],
}

impl<S: CurveScheme> Reducer for WithKeys<'_, S> {
    fn equations<'a>(&self, records: &[Signed<'a>]) -> Vec<Result<Equation<'a>, Reason>> {
        (self.reduce)(records)
    }

    fn claims_commitment(&self, claim: &Claim) -> bool {
        self.scheme.claims_commitment(claim)
    }

    fn is_valid_key(&self, signer: usize) -> bool {
        self.keys[signer].is_some()
    }
}
