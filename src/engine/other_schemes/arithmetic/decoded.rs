//! Records as values, with each distinct key decoded and checked once.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::engine::mul::Coefficient;
use crate::engine::parallel;
use crate::engine::scheme::{Reason, Signed};

pub struct Decoded<K, S> {
    keys: Vec<Option<K>>,
    /// How many records each key has.
    uses: Vec<usize>,
    /// Each with the index of its key.
    signatures: Vec<Result<(usize, S), Reason>>,
}

/// The signatures that one key has in a batch, each with its coefficient.
pub struct Share<'a, K, S> {
    pub key: &'a K,
    pub rows: Vec<(&'a Coefficient, &'a S)>,
}

impl<K: Send + Sync, S: Send> Decoded<K, S> {
    /// Records have the same key if `key_bytes` gives the same for them.
    pub fn new<'a>(
        records: &[Signed<'a>],
        key_bytes: fn(&Signed<'a>) -> &'a [u8],
        key: impl Fn(&[u8]) -> Option<K> + Sync,
        signature: impl Fn(&K, &Signed) -> Result<S, Reason> + Sync,
    ) -> Self {
        let (mut distinct, mut indices) = (Vec::new(), HashMap::default());
        let index_of = |bytes| {
            *indices.entry(bytes).or_insert_with(|| {
                distinct.push(bytes);
                distinct.len() - 1
            })
        };
        let signers: Vec<_> = records.iter().map(key_bytes).map(index_of).collect();
        let (mut uses, keys) =
            (vec![0; distinct.len()], parallel::map(&distinct, |bytes| key(bytes)));
        signers.iter().for_each(|&signer| uses[signer] += 1);
        let with_signers: Vec<_> = signers.into_iter().zip(records).collect();
        let signatures = parallel::map(&with_signers, |&(signer, record)| {
            Ok((signer, signature(keys[signer].as_ref().ok_or(Reason::Key)?, record)?))
        });
        Self { keys, uses, signatures }
    }

    pub fn rejections(&self) -> Vec<Option<Reason>> {
        self.signatures.iter().map(|found| found.as_ref().err().copied()).collect()
    }

    /// Needs an item that is not rejected.
    pub fn get(&self, item: u32) -> (&K, &S) {
        let (signer, signature) = self.entry(item);
        (self.key(*signer), signature)
    }

    /// How many records have the item's key.
    pub fn uses_of_key(&self, item: u32) -> usize {
        self.uses[self.entry(item).0]
    }

    pub fn by_key<'a>(
        &'a self,
        items: &[u32],
        coefficients: &'a [Coefficient],
    ) -> Vec<Share<'a, K, S>> {
        let mut shares = BTreeMap::<_, Vec<_>>::new();
        for (&item, z) in items.iter().zip(coefficients) {
            let (signer, signature) = self.entry(item);
            shares.entry(*signer).or_default().push((z, signature));
        }
        shares.into_iter().map(|(signer, rows)| Share { key: self.key(signer), rows }).collect()
    }

    fn entry(&self, item: u32) -> &(usize, S) {
        self.signatures[item as usize].as_ref().expect("it passed the preliminary checks")
    }

    fn key(&self, signer: usize) -> &K {
        self.keys[signer].as_ref().expect("a signature is kept only under a valid key")
    }
}

impl<'a, K, S> Share<'a, K, S> {
    /// One part of each signature, with its coefficient.
    pub fn terms<T>(&self, part: impl Fn(&'a S) -> &'a T) -> Vec<(&'a Coefficient, &'a T)> {
        self.rows.iter().map(|&(z, signature)| (z, part(signature))).collect()
    }
}
