//! Parsed public keys, so that a signer who repeats is parsed once.

use foldhash::HashMap;

/// The cache starts over at this size, so a batch of distinct signers reuses warm memory.
const CAPACITY: usize = 1024;

pub struct KeyCache<K>(HashMap<Vec<u8>, K>);

impl<K> Default for KeyCache<K> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K> KeyCache<K> {
    /// The key that `bytes` encode, or `None` if `parse` rejects them.
    pub fn get(&mut self, bytes: &[u8], parse: impl FnOnce(&[u8]) -> Option<K>) -> Option<&K> {
        if !self.0.contains_key(bytes) {
            if self.0.len() == CAPACITY {
                self.0.clear();
            }
            self.0.insert(bytes.to_vec(), parse(bytes)?);
        }
        self.0.get(bytes)
    }
}
