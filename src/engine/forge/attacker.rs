//! What an attack works with: a curve, seeded randomness, and ways to sign, honestly or not.
//!
//! Every random nonce has x(R) < n, so that a verifier which takes r for x(R) gets as far as its sum.
//! Under BIP-340 every random key and nonce has an even y, as its x alone must stand for it.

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
    /// Whether the verifier refuses an ECDSA signature with s > n/2 before it looks any further.
    pub low_s: bool,
    /// Whether a false hint makes an ECDSA record invalid.
    pub strict_hints: bool,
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
            low_s: false,
            strict_hints: false,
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

    /// Whether this s gets past the rule on low s, if there is one.
    pub fn admits(&self, s: Number) -> bool {
        !(self.low_s && self.curve.order().is_high(&s.value))
    }

    /// A random s that the verifier admits.
    pub fn any_s(&mut self) -> Number {
        self.retry(|attacker| Some(attacker.scalar()).filter(|&s| attacker.admits(s)))
    }

    /// Repeats a random construction until the verifier admits its s.
    pub fn admitted(&mut self, mut attempt: impl FnMut(&mut Self) -> Draft) -> Draft {
        self.retry(|attacker| Some(attempt(attacker)).filter(|draft| attacker.admits(draft.s)))
    }

    pub fn small(&self, value: u64) -> Number {
        self.curve.scalar(Uint::new(value))
    }

    pub fn letters(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.rng.fill_bytes(&mut bytes);
        bytes.iter().map(|byte| b'a' + byte % 26).collect()
    }

    /// Plain text, so that a verifier which mishandles other bytes fails only the attacks on that.
    pub fn message(&mut self) -> Message {
        Message::Bytes(self.letters(32))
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
        let key = self.pair(secret);
        if self.curve.scheme == Scheme::Bip340 && key.point.sign { -&key } else { key }
    }

    /// Starts over with so many signers. Where they are counted, the first has the same key each time.
    pub fn hire(&mut self, signers: Signers) {
        (self.signers, self.turn) = (signers, 0);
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

    /// Whether a signature with this R stands for it, and gives its known coordinate in full.
    pub fn is_plain(&self, commitment: Point) -> bool {
        match self.curve.scheme {
            Scheme::Ecdsa | Scheme::Ethereum => self.curve.order().is_unit(&commitment.x),
            Scheme::Eddsa => true,
            Scheme::Bip340 => !commitment.sign,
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

    /// EdDSA's h, or BIP-340's e.
    fn h(&self, key: &[u8], commitment: &[u8], message: &Message) -> Number {
        let digest = message.digest(self.curve.id, key, commitment);
        self.curve.scalar(match self.curve.scheme {
            Scheme::Eddsa => Uint::from_le_bytes(&digest),
            Scheme::Ecdsa | Scheme::Ethereum | Scheme::Bip340 => Uint::from_be_bytes(&digest),
        })
    }

    /// The u and v of R = u·G + v·Q. In EdDSA and BIP-340, Q is the negated key.
    pub fn equation(&self, draft: &Draft) -> [Number; 2] {
        match self.curve.scheme {
            Scheme::Ecdsa | Scheme::Ethereum => {
                [self.e(&draft.message) / draft.s, self.r(draft.commitment) / draft.s]
            }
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
            Scheme::Ecdsa | Scheme::Ethereum => (self.e(&message) + self.r(nonce.point) * d) / k,
            Scheme::Eddsa | Scheme::Bip340 => k + self.h(&key.bytes, &nonce.bytes, &message) * d,
        };
        self.assemble(key, nonce, message, s)
    }

    /// Signs a random message.
    pub fn sign(&mut self, key: &Pair, nonce: &Pair) -> Draft {
        self.admitted(|attacker| {
            let message = attacker.message();
            attacker.sign_message(key, nonce, message)
        })
    }

    /// Signs this message with a random nonce.
    pub fn sign_chosen(&mut self, key: &Pair, message: Message) -> Draft {
        self.admitted(|attacker| {
            let nonce = attacker.nonce();
            attacker.sign_message(key, &nonce, message.clone())
        })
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
        self.admitted(|attacker| {
            let v = attacker.scalar();
            let (key, nonce) = (attacker.bare(key), attacker.bare(v * key));
            attacker.assemble(&key, &nonce, attacker.zero_digest(), attacker.r(nonce.point) / v)
        })
    }
}
