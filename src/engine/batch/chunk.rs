//! One curve's share of a chunk of input, reduced to equations over decoded keys.

use foldhash::{HashMap, HashMapExt};
use rand_chacha::ChaCha20Rng;

use super::census::{Census, Form, History, Signers};
use super::log::Log;
use super::model::Model;
use super::tables::{Bases, Demand, Tables};
use super::{
    Algorithm, Attempt, Batch, Item, Test, antipa, lockstep, n_prime, signless, single, single_y,
    two_pass,
};
use crate::engine::field::Uint;
use crate::engine::mul::{Coefficient, Multiples, Term};
use crate::engine::parallel;
use crate::engine::scheme::{Affine, Equation, Reason, Scheme, Signed, Verdict};

/// The records or keys that one thread prepares together, sharing an inversion.
pub const PIECE: usize = 256;

pub struct Chunk<'a, S: Scheme> {
    pub scheme: &'a S,
    pub multiples: &'a Multiples<S::Curve>,
    pub census: Census<'a>,
    keys: Vec<Option<Affine<S>>>,
    /// In pieces of [`PIECE`].
    equations: Vec<Vec<Result<Equation<'a>, Reason>>>,
}

impl<'a, S: Scheme> Chunk<'a, S> {
    /// With the verdicts that need no curve arithmetic. Only records that are `Ok` there are items.
    pub fn new(
        scheme: &'a S,
        multiples: &'a Multiples<S::Curve>,
        records: &[Signed<'a>],
        history: &mut History,
    ) -> (Self, Vec<Verdict>) {
        let (signers, model) = (Signers::of(records), Model::of(scheme));
        let keys = parallel::in_pieces(&signers.encoded, PIECE, |encoded| scheme.keys(encoded));
        let reduce = |(records, first): (&[Signed<'a>], Item)| {
            let equations = scheme.equations(records);
            let form = |(equation, item): (&Result<Equation, Reason>, Item)| {
                keys[signers.index(item)].as_ref().ok_or(Reason::Key)?;
                let equation = equation.as_ref().map_err(|reason| *reason)?;
                Ok(Form::of(equation, model.bits, scheme.claims_commitment(equation)))
            };
            let forms: Vec<_> = equations.iter().zip(first..).map(form).collect();
            (equations, forms)
        };
        let (equations, forms): (Vec<_>, Vec<_>) =
            parallel::map(records.chunks(PIECE).zip((0..).step_by(PIECE)), reduce)
                .into_iter()
                .unzip();
        let forms = forms.concat();
        let verdicts = forms.iter().map(|form| form.map(drop)).collect();
        let census = Census::new(model, signers, forms, history);
        (Self { scheme, multiples, census, keys, equations }, verdicts)
    }

    pub fn equation(&self, item: Item) -> &Equation<'a> {
        let equation = &self.equations[item as usize / PIECE][item as usize % PIECE];
        equation.as_ref().expect("an item has an equation")
    }

    pub fn equations(&self, items: &[Item]) -> Vec<&Equation<'a>> {
        items.iter().map(|&item| self.equation(item)).collect()
    }

    /// The verdicts, given each item's u·G + v·Q.
    pub fn judge(&self, items: &[Item], sums: &[Affine<S>]) -> Vec<Verdict> {
        self.scheme.judge(&self.equations(items), sums)
    }

    /// Σ z·u, and Σ z·v·Q with one term for each signer.
    pub fn combine(
        &self,
        items: &[Item],
        coefficients: &[Coefficient],
    ) -> (Uint, Vec<Term<'_, Affine<S>>>) {
        let order = &self.scheme.domain().order;
        let most = items.len().min(self.keys.len());
        let mut place_of_signer = HashMap::with_capacity(most);
        // There is room for the terms that the caller adds.
        let (mut u, mut terms) = (Uint::ZERO, Vec::with_capacity(most + items.len() + 1));
        let mut last = None;
        for (&item, z) in items.iter().zip(coefficients) {
            let (equation, signer, z) = (self.equation(item), self.census.signer(item), &z.value);
            let known = last.filter(|&(last, _)| last == signer).map(|(_, place)| place);
            let place =
                known.unwrap_or_else(|| *place_of_signer.entry(signer).or_insert(terms.len()));
            if place == terms.len() {
                terms.push(Term { scalar: Uint::ZERO, point: self.point(signer) });
            }
            last = Some((signer, place));
            order.add_lazily(&mut u, &equation.u, z);
            order.add_lazily(&mut terms[place].scalar, &equation.v, z);
        }
        terms.iter_mut().for_each(|term| term.scalar = order.restore(&term.scalar));
        (order.restore(&u), terms)
    }

    /// The Q of the signer with this index, or G for the index after the last.
    pub fn point(&self, index: usize) -> &Affine<S> {
        match self.keys.get(index) {
            Some(key) => key.as_ref().expect("an item has a valid key"),
            None => &self.scheme.domain().generator,
        }
    }

    /// The tables that a demand should use.
    pub fn provide<'t>(
        &'t self,
        tables: &'t mut Tables<Affine<S>>,
        demand: &Demand,
        log: &mut Log,
    ) -> Bases<'t, Affine<S>> {
        tables.provide(&self.scheme.domain().curve, &self.census, &|i| self.point(i), demand, log)
    }
}

/// A chunk, with the tables that outlive it.
pub struct Prepared<'a, S: Scheme> {
    pub chunk: Chunk<'a, S>,
    pub tables: &'a mut Tables<Affine<S>>,
    /// By item, the R's that the first pass of `two-pass` has found.
    pub proposed: Vec<Option<Affine<S>>>,
}

impl<S: Scheme> Batch for Prepared<'_, S> {
    fn census(&self) -> Option<&Census<'_>> {
        Some(&self.chunk.census)
    }

    fn lacks_signs(&self) -> bool {
        !S::SIGNS_COMMITMENT
    }

    fn propose(&mut self, batches: &[&[Item]], rng: &mut ChaCha20Rng, log: &mut Log) -> Vec<Item> {
        if const { !S::SIGNS_COMMITMENT } {
            self.proposed = two_pass::propose(&self.chunk, self.tables, batches, rng, log);
        }
        (0..).zip(&self.proposed).filter_map(|(item, point)| point.as_ref().map(|_| item)).collect()
    }

    fn exact(&mut self, algorithm: Algorithm, items: &[Item], log: &mut Log) -> Vec<Verdict> {
        let chunk = &self.chunk;
        match algorithm {
            Algorithm::Single => single::verify(chunk, items),
            Algorithm::Antipa => antipa::verify(chunk, items),
            Algorithm::SingleY => single_y::verify(chunk, items),
            _ => lockstep::map_sums(chunk, self.tables, items, log, &|items, sums| {
                chunk.judge(items, sums)
            }),
        }
    }

    fn attempts(
        &self,
        test: &Test,
        batches: &[&[Item]],
        rng: &mut ChaCha20Rng,
    ) -> Vec<Box<dyn Attempt<'_> + '_>> {
        let chunk = &self.chunk;
        if test.algorithm.is_signless() {
            return signless::attempts(chunk, test, batches, rng);
        }
        let attempt = |items: &&[Item]| {
            let commitments = if test.algorithm == Algorithm::TwoPass && self.lacks_signs() {
                items.iter().map(|&item| self.proposed[item as usize]).collect()
            } else {
                parallel::in_pieces(items, PIECE, |items| {
                    chunk.scheme.commitments(&chunk.equations(items))
                })
            };
            n_prime::attempt(chunk, test, items, commitments, rng)
        };
        batches.iter().map(attempt).collect()
    }
}
