//! What an honest batch is to hold, and the random streams that follow from its seed.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::str::FromStr;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;

use crate::engine::scheme::{Hash, Style};
use crate::engine::suite::Suite;

pub(super) const MESSAGE_LEN: usize = 32;

/// How many keys sign. They take turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signers {
    Count(NonZeroU64),
    /// A key for each record.
    All,
}

impl Signers {
    pub const ONE: Self = Self::Count(NonZeroU64::MIN);

    /// After how many records the keys repeat.
    pub(super) fn cycle(self) -> u64 {
        match self {
            Self::Count(count) => count.get(),
            Self::All => u64::MAX,
        }
    }
}

impl FromStr for Signers {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "all" => Ok(Self::All),
            _ => text.parse().map(Self::Count).map_err(|_| "expected a positive number, or `all`"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Workload {
    pub suite: Suite,
    pub hash: Hash,
    pub count: u64,
    pub signers: Signers,
    pub style: Style,
    /// The indices of the records whose message is changed after signing.
    pub corrupt: BTreeSet<u64>,
    pub seed: u64,
}

/// What a stream of random numbers is for.
#[derive(Clone, Copy)]
pub(super) enum RandomStream {
    Key,
    Record,
    /// What several keys have in common.
    Shared,
    Attack,
}

impl RandomStream {
    pub fn rng(self, seed: u64, index: u64) -> ChaCha8Rng {
        let key = [seed, self as u64, index, 0].map(u64::to_le_bytes);
        ChaCha8Rng::from_seed(key.as_flattened().try_into().expect("32 bytes"))
    }
}
