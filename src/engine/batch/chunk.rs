//! One curve's share of a chunk of input, reduced to equations over decoded keys.

use foldhash::HashMap;
use rand_chacha::ChaCha20Rng;

use super::tables::Tables;
use super::{
    Algorithm, Attempt, Batch, Item, Test, antipa, lockstep, n_prime, signless, single, single_y,
};
use crate::engine::field::Uint;
use crate::engine::mul::{Coefficient, Multiples, Term};
use crate::engine::parallel;
use crate::engine::scheme::{Affine, Equation, Reason, Scheme, Signed, Verdict};

/// The records or keys that one thread prepares together, sharing an inversion.
pub const PIECE: usize = 256;

/// The distinct keys of some records.
pub struct Signers<'a> {
    pub encoded: Vec<&'a [u8]>,
    /// For each record, the index of its key.
    of_item: Vec<u32>,
}

impl<'a> Signers<'a> {
    fn of(records: &[Signed<'a>]) -> Self {
        let (mut indices, mut encoded) = (HashMap::default(), Vec::new());
        let mut previous = None;
        let index = |record: &Signed<'a>| match previous {
            Some((key, index)) if key == record.key => index,
            _ => {
                let index = *indices.entry(record.key).or_insert_with(|| {
                    encoded.push(record.key);
                    encoded.len() as u32 - 1
                });
                previous = Some((record.key, index));
                index
            }
        };
        let of_item = records.iter().map(index).collect();
        Self { encoded, of_item }
    }

    pub fn index(&self, item: Item) -> usize {
        self.of_item[item as usize] as usize
    }
}

pub struct Chunk<'a, S: Scheme> {
    pub scheme: &'a S,
    pub multiples: &'a Multiples<S::Curve>,
    pub signers: Signers<'a>,
    keys: Vec<Option<Affine<S>>>,
    /// In pieces of [`PIECE`].
    equations: Vec<Vec<Result<Equation<'a>, Reason>>>,
}

impl<'a, S: Scheme> Chunk<'a, S> {
    pub fn new(scheme: &'a S, multiples: &'a Multiples<S::Curve>, records: &[Signed<'a>]) -> Self {
        let signers = Signers::of(records);
        let keys = parallel::in_pieces(&signers.encoded, PIECE, |encoded| scheme.keys(encoded));
        let equations = parallel::map(records.chunks(PIECE), |records| scheme.equations(records));
        Self { scheme, multiples, signers, keys, equations }
    }

    /// The verdicts that need no curve arithmetic. Only records that are `Ok` here become items.
    pub fn preliminary_verdicts(&self) -> Vec<Verdict> {
        let verdict = |(item, equation): (Item, &Result<_, Reason>)| {
            self.keys[self.signers.index(item)].as_ref().ok_or(Reason::Key)?;
            equation.as_ref().map(|_| ()).map_err(|reason| *reason)
        };
        (0..).zip(self.equations.iter().flatten()).map(verdict).collect()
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
        let pieces = items.chunks(PIECE).zip(sums.chunks(PIECE));
        parallel::map(pieces, |(items, sums)| self.scheme.judge(&self.equations(items), sums))
            .concat()
    }

    /// Σ z·u, and Σ z·v·Q with one term for each signer.
    pub fn combine(
        &self,
        items: &[Item],
        coefficients: &[Coefficient],
    ) -> (Uint, Vec<Term<'_, Affine<S>>>) {
        let order = &self.scheme.domain().order;
        let (mut u, mut terms, mut place_of_signer) = (Uint::ZERO, Vec::new(), HashMap::default());
        for (&item, z) in items.iter().zip(coefficients) {
            let (equation, signer, z) = (self.equation(item), self.signers.index(item), &z.value);
            let place = *place_of_signer.entry(signer).or_insert_with(|| {
                terms.push(Term { scalar: Uint::ZERO, point: self.key(signer) });
                terms.len() - 1
            });
            u = order.add(&u, &order.mul_lazily(&equation.u, z));
            terms[place].scalar =
                order.add(&terms[place].scalar, &order.mul_lazily(&equation.v, z));
        }
        terms.iter_mut().for_each(|term| term.scalar = order.restore(&term.scalar));
        (order.restore(&u), terms)
    }

    /// The Q of the signer with this index.
    pub fn key(&self, signer: usize) -> &Affine<S> {
        self.keys[signer].as_ref().expect("an item has a valid key")
    }
}

/// A chunk, with the tables that outlive it.
pub struct Prepared<'a, S: Scheme> {
    pub chunk: Chunk<'a, S>,
    pub tables: &'a mut Tables<Affine<S>>,
}

impl<S: Scheme> Batch for Prepared<'_, S> {
    fn claims_commitment(&self, item: Item) -> bool {
        self.chunk.scheme.claims_commitment(self.chunk.equation(item))
    }

    fn exact(&mut self, algorithm: Algorithm, items: &[Item]) -> Vec<Verdict> {
        match algorithm {
            Algorithm::Single => single::verify(&self.chunk, items),
            Algorithm::Antipa => antipa::verify(&self.chunk, items),
            Algorithm::SingleY => single_y::verify(&self.chunk, items),
            _ => self.chunk.judge(items, &lockstep::sums(&self.chunk, self.tables, items)),
        }
    }

    fn attempts(
        &self,
        test: &Test,
        batches: &[&[Item]],
        rng: &mut ChaCha20Rng,
    ) -> Vec<Box<dyn Attempt<'_> + '_>> {
        match test.algorithm {
            Algorithm::NPrime => batches
                .iter()
                .map(|items| n_prime::attempt(&self.chunk, test, items, rng))
                .collect(),
            _ => signless::attempts(&self.chunk, test, batches, rng),
        }
    }
}
