//! What an attack on the other schemes works with.

use rand_chacha::ChaCha8Rng;

use super::{Draft, Keyring, Message, Signer};
use crate::engine::scheme::Hash;

pub(super) const HASH: Hash = Hash::Sha256;

/// Its victim is the keyring's first key.
pub(super) struct OtherAttacker<'a> {
    pub keyring: &'a Keyring,
    pub rng: ChaCha8Rng,
}

impl OtherAttacker<'_> {
    /// What the victim's private key is drawn from.
    pub fn victim_source(&self) -> ChaCha8Rng {
        self.keyring.key_source(0)
    }

    pub fn victim_key(&self) -> Vec<u8> {
        self.keyring.signer(0).key()
    }

    pub fn message(&mut self) -> (Message, Vec<u8>) {
        self.keyring.message(HASH, &mut self.rng)
    }

    /// Valid records by the victim.
    pub fn honest<const N: usize>(&mut self) -> [Draft; N] {
        let victim: &dyn Signer = &*self.keyring.signer(0);
        std::array::from_fn(|_| self.keyring.signed(victim, HASH, &mut self.rng))
    }
}
