//! BLS signatures: e(σ, P₂) = e(H(M), Q).
//!
//! A batch checks e(Σ z·σ, P₂) = Π e(Σ z·H(M), Q), with a pairing for each key. For one key that is
//! equation (10) of Cheon and Lee (2015, §6.1).

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ark_bls12_381::{G1Affine, G2Affine};
use ark_ec::AffineRepr;
use ark_ff::Zero;
use rand_chacha::ChaCha20Rng;

use super::{Column, G1, Lines, decode, decode_finite, hash, product, product_of_columns};
use crate::engine::mul::{Coefficient, Coefficients, Multiples};
use crate::engine::other_schemes::arithmetic::decoded::Decoded;
use crate::engine::other_schemes::{Equations, Summation};
use crate::engine::scheme::{Reason, Signed};

/// So many keys keep their lines between single verifications, at 20 KB each.
const KEPT_LINES: usize = 1024;

struct Key {
    point: G2Affine,
    lines: OnceLock<Option<Lines>>,
}

struct Signature {
    sigma: G1Affine,
    hashed: G1Affine,
}

pub struct BlsEquations {
    multiples: Multiples<G1>,
    records: Decoded<Key, Signature>,
    /// Those of −P₂.
    base_lines: Lines,
    keys_with_lines: AtomicUsize,
}

impl BlsEquations {
    pub fn new(records: &[Signed]) -> Self {
        let key = |bytes: &[u8]| Some(Key { point: decode_finite(bytes)?, lines: OnceLock::new() });
        let signature = |_: &Key, record: &Signed| {
            let sigma = decode(record.signature).ok_or(Reason::Signature)?;
            Ok(Signature { sigma, hashed: hash::to_curve(record.digest) })
        };
        Self {
            multiples: G1::multiples(),
            records: Decoded::new(records, |record| record.key, key, signature),
            base_lines: Lines::from(-G2Affine::generator()),
            keys_with_lines: AtomicUsize::new(0),
        }
    }

    fn lines(&self, key: &Key) -> Lines {
        let has_room = || self.keys_with_lines.fetch_add(1, Relaxed) < KEPT_LINES;
        let kept = key.lines.get_or_init(|| has_room().then(|| key.point.into()));
        kept.clone().unwrap_or_else(|| key.point.into())
    }
}

impl Equations for BlsEquations {
    fn rejections(&self) -> Vec<Option<Reason>> {
        self.records.rejections()
    }

    fn holds(&self, item: u32) -> bool {
        let (key, &Signature { sigma, hashed }) = self.records.get(item);
        product(vec![(sigma, self.base_lines.clone()), (hashed, self.lines(key))]).is_zero()
    }

    fn draw(&self, set: &Coefficients, rng: &mut ChaCha20Rng) -> Coefficient {
        self.multiples.draw(set, rng)
    }

    fn hold_together(&self, items: &[u32], coefficients: &[Coefficient], how: Summation) -> bool {
        let mut columns = vec![Column { base: -G2Affine::generator(), terms: Vec::new() }];
        for share in self.records.by_key(items, coefficients) {
            columns[0].terms.extend(share.terms(|signature| &signature.sigma));
            let terms = share.terms(|signature| &signature.hashed);
            columns.push(Column { base: share.key.point, terms });
        }
        product_of_columns(&self.multiples, &columns, how).is_zero()
    }
}
