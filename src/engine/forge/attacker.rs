//! What an attack works with: a curve, seeded randomness, and ways to sign, honestly or not.
//!
//! Every random nonce has x(R) < n, so that a verifier which takes r for x(R) gets as far as its sum.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::draft::{Draft, Message, Pair};
use super::notation::{Number, Point, View};
use super::{Forms, Layout, Parameters, Signers};
use crate::engine::field::Uint;
use crate::engine::scheme::{Hash, Hasher, Scheme, Signature, Style, digest_to_scalar};

pub struct Attacker {
    pub curve: &'static View,
    pub style: Style,
    pub forms: Forms,
    pub parameters: Parameters,
    /// The batch being built. A list of cases is built first and laid out afterwards.
    pub layout: Layout,
    pub rng: ChaCha8Rng,
    /// A result that is slow to find, and the same for every batch.
    pub twist_abscissa: Option<Uint>,
    signers: Signers,
    keys: Vec<Pair>,
    turn: u64,
}

impl Attacker {
    /// The same seed and label give the same data.
    pub fn new(curve: &'static View, style: Style, seed: u64, label: &str) -> Self {
        let mut hasher = Hasher::new(Hash::Sha256);
        hasher.update(&seed.to_le_bytes());
        hasher.update(label.as_bytes());
        Self {
            curve,
            style,
            forms: Forms::default(),
            parameters: Parameters::default(),
            layout: Layout::default(),
            rng: ChaCha8Rng::from_seed(hasher.finish().try_into().expect("32 bytes")),
            twist_abscissa: None,
            signers: Signers::All,
            keys: Vec::new(),
            turn: 0,
        }
    }

    /// Repeats a random construction until it succeeds.
    pub fn retry<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Option<T>) -> T {
        loop {
            if let Some(success) = attempt(self) {
                return success;
            }
        }
    }

    /// Uniform from 1 to n − 1.
    pub fn scalar(&mut self) -> Number {
        self.curve.scalar(self.curve.order().random(&mut self.rng))
    }

    pub fn small(&self, value: u64) -> Number {
        self.curve.scalar(Uint::new(value))
    }

    pub fn message(&mut self) -> Message {
        let mut bytes = vec![0; 32];
        self.rng.fill_bytes(&mut bytes);
        Message::Bytes(bytes)
    }

    pub fn zero_digest(&self) -> Message {
        let hash = Hash::default_for(self.curve.id);
        Message::Digest(hash, vec![0; hash.bytes()])
    }

    pub fn pair(&self, secret: Number) -> Pair {
        Pair::new(secret, secret * self.curve.generator())
    }

    /// A point whose logarithm is taken to be 0: rightly, if its order is small.
    pub fn bare(&self, point: Point) -> Pair {
        Pair::new(self.small(0), point)
    }

    pub fn fresh_key(&mut self) -> Pair {
        let secret = self.scalar();
        self.pair(secret)
    }

    /// Starts over with new signers.
    pub fn hire(&mut self, signers: Signers) {
        (self.signers, self.keys, self.turn) = (signers, Vec::new(), 0);
    }

    /// The key of the signer whose turn it is.
    pub fn signer(&mut self) -> Pair {
        let Signers::Count(count) = self.signers else { return self.fresh_key() };
        let index = (self.turn % count) as usize;
        self.turn += 1;
        if index == self.keys.len() {
            let key = self.fresh_key();
            self.keys.push(key);
        }
        self.keys[index].clone()
    }

    /// Whether a signature with this R gives its known coordinate in full.
    pub fn is_plain(&self, commitment: Point) -> bool {
        match self.curve.scheme {
            Scheme::Ecdsa => self.curve.order().is_unit(&commitment.x),
            Scheme::Eddsa | Scheme::Bip340 => true,
        }
    }

    pub fn nonce(&mut self) -> Pair {
        self.retry(|attacker| {
            Some(attacker.fresh_key()).filter(|nonce| attacker.is_plain(nonce.point))
        })
    }

    /// R = k·G + T, with k for its secret.
    pub fn shifted_nonce(&mut self, torsion: Point) -> Pair {
        self.retry(|attacker| {
            Some(attacker.fresh_key().shifted(torsion)).filter(|r| attacker.is_plain(r.point))
        })
    }

    /// ECDSA's r.
    pub fn r(&self, commitment: Point) -> Number {
        self.curve.scalar(commitment.x)
    }

    /// ECDSA's e.
    pub fn e(&self, message: &Message) -> Number {
        let digest = message.digest(self.curve.id, &[], &[]);
        self.curve.scalar(digest_to_scalar(self.curve.order(), &digest))
    }

    /// EdDSA's h.
    fn h(&self, key: &[u8], commitment: &[u8], message: &Message) -> Number {
        self.curve.scalar(Uint::from_le_bytes(&message.digest(self.curve.id, key, commitment)))
    }

    /// The u and v of R = u·G + v·Q. In EdDSA, Q = −A.
    pub fn equation(&self, draft: &Draft) -> [Number; 2] {
        match self.curve.scheme {
            Scheme::Ecdsa => [self.e(&draft.message) / draft.s, self.r(draft.commitment) / draft.s],
            Scheme::Eddsa | Scheme::Bip340 => {
                [draft.s, self.h(&draft.key, &draft.encoded.signature, &draft.message)]
            }
        }
    }

    /// The record with these parts. No secret is used.
    pub fn assemble(&self, key: &Pair, nonce: &Pair, message: Message, s: Number) -> Draft {
        let (curve, commitment) = (self.curve.id, nonce.point);
        let mut encoded =
            Signature { commitment: *commitment, s: s.value }.encode(curve, self.style);
        if self.curve.scheme.fixes_sign_of_r() {
            encoded.signature[..nonce.bytes.len()].copy_from_slice(&nonce.bytes);
        }
        encoded.point = encoded.point.map(|_| nonce.bytes.clone());
        let (note, key) = ("honest".into(), key.bytes.clone());
        Draft { note, key, message, encoded, order: None, commitment, s }
    }

    /// s = (e + r·d)/k, or S = k + h·d.
    pub fn sign_message(&self, key: &Pair, nonce: &Pair, message: Message) -> Draft {
        let (d, k) = (key.secret, nonce.secret);
        let s = match self.curve.scheme {
            Scheme::Ecdsa => (self.e(&message) + self.r(nonce.point) * d) / k,
            Scheme::Eddsa | Scheme::Bip340 => k + self.h(&key.bytes, &nonce.bytes, &message) * d,
        };
        self.assemble(key, nonce, message, s)
    }

    /// Signs a random message.
    pub fn sign(&mut self, key: &Pair, nonce: &Pair) -> Draft {
        let message = self.message();
        self.sign_message(key, nonce, message)
    }

    /// Signs a random message with a random nonce.
    pub fn sign_as(&mut self, key: &Pair) -> Draft {
        let nonce = self.nonce();
        self.sign(key, &nonce)
    }

    /// Has the next signer sign a random message.
    pub fn sign_with(&mut self, nonce: &Pair) -> Draft {
        let key = self.signer();
        self.sign(&key, nonce)
    }

    pub fn honest(&mut self) -> Draft {
        let key = self.signer();
        self.sign_as(&key)
    }

    /// An ECDSA record that states `stated` for R, and has u·G + v·Q = `sum` by the choice of its
    /// key: Q = (s·`sum` − e·G)/r.
    pub fn solve_for_key(&mut self, stated: Point, s: Number, sum: Point) -> Draft {
        let (message, r) = (self.message(), self.r(stated));
        let key = s / r * sum - self.e(&message) / r * self.curve.generator();
        self.assemble(&self.bare(key), &self.bare(stated), message, s)
    }

    /// A valid ECDSA record with any R of order n, and any s.
    pub fn valid_with(&mut self, commitment: Point, s: Number) -> Draft {
        self.solve_for_key(commitment, s, commitment)
    }

    /// A valid ECDSA record under a key whose secret nobody knows: with e = 0, R = v·Q and s = r/v.
    pub fn valid_under(&mut self, key: Point) -> Draft {
        let v = self.scalar();
        let commitment = v * key;
        let s = self.r(commitment) / v;
        self.assemble(&self.bare(key), &self.bare(commitment), self.zero_digest(), s)
    }
}
