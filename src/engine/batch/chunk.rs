//! One curve's share of a chunk of input, reduced to equations over decoded keys.

use foldhash::HashMap;
use rand_chacha::ChaCha20Rng;
use rayon::prelude::*;

use super::tables::Tables;
use super::{Attempt, Batch, Item, Test, lockstep, n_prime, single};
use crate::engine::mul::Multiples;
use crate::engine::scheme::{Affine, Equation, Reason, Scheme, Signed, Verdict};

/// The records or keys that one thread prepares together, sharing an inversion.
pub const PIECE: usize = 256;

/// Applies a bulk operation to pieces of `inputs`, on all threads.
pub fn in_pieces<T: Sync, U: Copy + Send>(
    inputs: &[T],
    piece: usize,
    operation: &(dyn Fn(&[T]) -> Vec<U> + Sync),
) -> Vec<U> {
    inputs.par_chunks(piece).map(operation).collect::<Vec<_>>().concat()
}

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
        let decode_keys = || {
            let signers = Signers::of(records);
            let keys = in_pieces(&signers.encoded, PIECE, &|encoded| scheme.keys(encoded));
            (signers, keys)
        };
        let reduce: &(dyn Fn(&[Signed<'a>]) -> _ + Sync) = &|records| scheme.equations(records);
        let ((signers, keys), equations) =
            rayon::join(decode_keys, || records.par_chunks(PIECE).map(reduce).collect());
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

    fn single(&self, items: &[Item]) -> Vec<Verdict> {
        single::verify(&self.chunk, items)
    }

    fn lockstep(&mut self, items: &[Item]) -> Vec<Verdict> {
        lockstep::verify(&self.chunk, self.tables, items)
    }

    fn attempt(
        &self,
        test: &Test,
        items: &[Item],
        rng: &mut ChaCha20Rng,
    ) -> Box<dyn Attempt<'_> + '_> {
        n_prime::attempt(&self.chunk, test, items, rng)
    }
}
