//! Batches of honest signatures. A record depends only on the seed and its index.

use std::collections::BTreeSet;
use std::ops::Range;

use rand_chacha::rand_core::Rng;

use super::other::Keyring;
use super::workload::{MESSAGE_LEN, RandomStream, Workload};
use crate::engine::curve::CurveId;
use crate::engine::field::{Order, Secrecy, Uint};
use crate::engine::format::record::{Content, NewRecord, SignedBy};
use crate::engine::parallel;
use crate::engine::scheme::{
    BaseTable, Points, Preimage, PublicKey, Scheme, Signature, digest_to_scalar,
};
use crate::engine::suite::Suite;

/// The records that one thread makes together.
const PIECE: u64 = 512;

pub struct Generator {
    workload: Workload,
    source: Source,
    /// For negating R, if only ECDSA signatures with a low s are wanted.
    low_s: Option<Box<dyn Points>>,
}

enum Source {
    Curve { curve: CurveId, order: Box<Order>, times_base: BaseTable },
    Other(Box<Keyring>),
}

impl Generator {
    pub fn new(workload: Workload) -> Self {
        let source = match workload.suite {
            Suite::Curve(curve) => {
                let points = <dyn Points>::of(curve);
                let times_base = points.base_table(workload.count.min(1 << 20) as usize);
                Source::Curve { curve, order: points.order().clone().into(), times_base }
            }
            Suite::Other(scheme) => Source::Other(Keyring::new(scheme, workload.seed).into()),
        };
        Self { workload, source, low_s: None }.with_low_s(false)
    }

    /// Whether to make only ECDSA signatures whose s is at most n/2. Ethereum's always are.
    pub fn with_low_s(self, is_wanted: bool) -> Self {
        let is_wanted = is_wanted || self.workload.suite.has_addresses();
        let applies = |curve: &CurveId| is_wanted && Scheme::of(*curve).has_two_values_of_s();
        Self { low_s: self.workload.suite.curve().filter(applies).map(<dyn Points>::of), ..self }
    }

    /// Turns to another batch of the same shape, and keeps the table.
    pub fn vary(&mut self, seed: u64, corrupt: BTreeSet<u64>) {
        (self.workload.seed, self.workload.corrupt) = (seed, corrupt);
        if let Source::Other(keyring) = &mut self.source {
            **keyring = Keyring::new(keyring.scheme, seed);
        }
    }

    /// The lines of the records with these indices.
    pub fn lines(&self, indices: Range<u64>) -> Vec<u8> {
        let (curve, order, times_base) = match &self.source {
            Source::Curve { curve, order, times_base } => (*curve, order, times_base),
            Source::Other(keyring) => return keyring.lines(&self.workload, indices),
        };
        let starts: Vec<_> = indices.clone().step_by(PIECE as usize).collect();
        let piece = |&start: &u64| {
            self.piece(
                curve,
                order,
                times_base,
                start..indices.end.min(start.saturating_add(PIECE)),
            )
        };
        parallel::map(&starts, piece).concat()
    }

    fn piece(
        &self,
        curve: CurveId,
        order: &Order,
        times_base: &BaseTable,
        indices: Range<u64>,
    ) -> Vec<u8> {
        let Workload { suite, hash, style, seed, .. } = self.workload;
        let signer_count = self.workload.signers.cycle();
        // The signers repeat in a cycle, so one turn of it has all the keys of the piece.
        let secrets: Vec<_> = (indices.clone().take(signer_count.min(PIECE) as usize))
            .map(|index| order.random(&mut RandomStream::Key.rng(seed, index % signer_count)))
            .collect();
        let encode = |point| PublicKey { curve, point }.encode();
        let key_points = times_base(&secrets);
        let keys: Vec<_> = key_points.iter().copied().map(encode).collect();

        let draw = |index| {
            let (mut rng, mut message) = (RandomStream::Record.rng(seed, index), [0; MESSAGE_LEN]);
            rng.fill_bytes(&mut message);
            (message, order.random(&mut rng))
        };
        let (messages, nonces): (Vec<_>, Vec<_>) = indices.clone().map(draw).unzip();
        let (commitments, inverses) =
            (times_base(&nonces), order.inverses(nonces.iter(), Secrecy::Public));

        let mut lines = Vec::new();
        for (i, index) in indices.enumerate() {
            let (secret, key) = (&secrets[i % secrets.len()], &keys[i % keys.len()]);
            let (commitment, mut message) = (commitments[i], messages[i]);
            let mut hasher = Preimage::new(curve, hash, key, &encode(commitment)).hasher();
            hasher.update(&message);
            let digest = hasher.finish();
            let s = match Scheme::of(curve) {
                Scheme::Ecdsa | Scheme::Ethereum => {
                    let rd = order.mul(&order.reduce(commitment.x), secret);
                    order.scale(&order.add(&digest_to_scalar(order, &digest), &rd), &inverses[i])
                }
                Scheme::Eddsa => {
                    let h = order.reduce(Uint::from_le_bytes(&digest));
                    order.add(&nonces[i], &order.mul(&h, secret))
                }
                // The key and R each stand for the point whose y is even.
                Scheme::Bip340 => {
                    let d = order.signed_ct(secret, key_points[i % keys.len()].sign);
                    let ed = order.mul(&order.reduce(Uint::from_be_bytes(&digest)), &d);
                    order.add(&order.signed_ct(&nonces[i], commitment.sign), &ed)
                }
            };
            message[0] ^= u8::from(self.workload.corrupt.contains(&index));
            let mut signature = Signature { commitment, s };
            if let Some(points) = &self.low_s {
                signature = signature.with_low_s(&**points);
            }
            let signature = &signature.encode(curve, style);
            let (id, content) = (index.to_string(), Content::Bytes(&message));
            NewRecord {
                id: Some(&id),
                suite,
                hash,
                signed_by: SignedBy::Key(key),
                content,
                signature,
            }
            .write(&mut lines);
        }
        lines
    }
}
