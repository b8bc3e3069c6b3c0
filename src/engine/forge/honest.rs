//! Batches of honest signatures. A record depends only on the seed and its index.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::ops::Range;
use std::str::FromStr;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use rayon::prelude::*;

use crate::engine::curve::CurveId;
use crate::engine::field::{Order, Uint};
use crate::engine::format::record::{Content, NewRecord};
use crate::engine::scheme::{
    BaseTable, Hash, Points, Preimage, PublicKey, Signature, Style, digest_to_scalar,
};

const MESSAGE_LEN: usize = 32;
/// The records that one thread makes together.
const PIECE: u64 = 512;

/// How many keys sign. They take turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signers {
    Count(NonZeroU64),
    /// A key for each record.
    All,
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
    pub curve: CurveId,
    pub hash: Hash,
    pub count: u64,
    pub signers: Signers,
    pub style: Style,
    /// The indices of the records whose message is changed after signing.
    pub corrupt: BTreeSet<u64>,
    pub seed: u64,
}

pub struct Generator {
    workload: Workload,
    order: Order,
    times_base: BaseTable,
}

/// What a stream of random numbers is for.
#[derive(Clone, Copy)]
enum Purpose {
    Key,
    Record,
}

impl Generator {
    pub fn new(workload: Workload) -> Self {
        let points = <dyn Points>::of(workload.curve);
        let times_base = points.base_table(workload.count.min(1 << 20) as usize);
        Self { workload, order: points.order().clone(), times_base }
    }

    /// Turns to another batch of the same shape, and keeps the table.
    pub fn vary(&mut self, seed: u64, corrupt: BTreeSet<u64>) {
        (self.workload.seed, self.workload.corrupt) = (seed, corrupt);
    }

    /// The lines of the records with these indices.
    pub fn lines(&self, indices: Range<u64>) -> Vec<u8> {
        let starts: Vec<_> = indices.clone().step_by(PIECE as usize).collect();
        let piece = |&start: &u64| self.piece(start..indices.end.min(start.saturating_add(PIECE)));
        starts.par_iter().map(piece).collect::<Vec<_>>().concat()
    }

    fn rng(&self, purpose: Purpose, index: u64) -> ChaCha8Rng {
        let key = [self.workload.seed, purpose as u64, index, 0].map(u64::to_le_bytes);
        ChaCha8Rng::from_seed(key.as_flattened().try_into().expect("32 bytes"))
    }

    fn piece(&self, indices: Range<u64>) -> Vec<u8> {
        let (&Workload { curve, hash, style, .. }, order) = (&self.workload, &self.order);
        let signer_count = match self.workload.signers {
            Signers::Count(count) => count.get(),
            Signers::All => u64::MAX,
        };
        // The signers repeat in a cycle, so one turn of it has all the keys of the piece.
        let secrets: Vec<_> = (indices.clone().take(signer_count.min(PIECE) as usize))
            .map(|index| order.random(&mut self.rng(Purpose::Key, index % signer_count)))
            .collect();
        let encode = |point| PublicKey { curve, point }.encode();
        let keys: Vec<_> = (self.times_base)(&secrets).into_iter().map(encode).collect();

        let draw = |index| {
            let (mut rng, mut message) = (self.rng(Purpose::Record, index), [0; MESSAGE_LEN]);
            rng.fill_bytes(&mut message);
            (message, order.random(&mut rng))
        };
        let (messages, nonces): (Vec<_>, Vec<_>) = indices.clone().map(draw).unzip();
        let (commitments, inverses) = ((self.times_base)(&nonces), order.inverses(nonces.iter()));

        let mut lines = Vec::new();
        for (i, index) in indices.enumerate() {
            let (secret, key) = (&secrets[i % secrets.len()], &keys[i % keys.len()]);
            let (commitment, mut message) = (commitments[i], messages[i]);
            let mut hasher = Preimage::new(curve, hash, key, &encode(commitment)).hasher();
            hasher.update(&message);
            let digest = hasher.finish();
            let s = if curve.is_edwards() {
                order.add(
                    &nonces[i],
                    &order.mul(&order.reduce(Uint::from_le_bytes(&digest)), secret),
                )
            } else {
                let rd = order.mul(&order.reduce(commitment.x), secret);
                order.scale(&order.add(&digest_to_scalar(order, &digest), &rd), &inverses[i])
            };
            message[0] ^= u8::from(self.workload.corrupt.contains(&index));
            let signature = &Signature { commitment, s }.encode(curve, style);
            let (id, content) = (index.to_string(), Content::Bytes(&message));
            NewRecord { id: Some(&id), curve, hash, key, content, signature }.write(&mut lines);
        }
        lines
    }
}
