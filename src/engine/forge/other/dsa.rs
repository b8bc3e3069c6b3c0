//! Signing in `dsa`, and signing and forging in `dsa-star` and `harn-dsa`.

use std::sync::LazyLock;

use num_bigint::BigUint;
use rand_chacha::ChaCha8Rng;

use super::attacker::OtherAttacker;
use super::{Draft, Signer, random_unit, to_bytes};
use crate::engine::other_schemes::OtherScheme;
use crate::engine::other_schemes::dsa::{self, BYTES, SCALAR_BYTES};

static P: LazyLock<BigUint> = LazyLock::new(|| from_hex(dsa::P));
static G: LazyLock<BigUint> = LazyLock::new(|| from_hex(dsa::G));
static Q: LazyLock<BigUint> = LazyLock::new(|| dsa::Q.into());

fn from_hex(hex: &str) -> BigUint {
    BigUint::parse_bytes(hex.as_bytes(), 16).expect("it is hex")
}

fn scalar(digest: &[u8]) -> BigUint {
    BigUint::from_bytes_be(&digest[..digest.len().min(SCALAR_BYTES)]) % &*Q
}

/// a/b mod q.
fn ratio(a: BigUint, b: &BigUint) -> BigUint {
    a * b.modinv(&Q).expect("a random number is no multiple of q") % &*Q
}

/// a − b mod q.
fn difference(a: BigUint, b: BigUint) -> BigUint {
    (a + &*Q - b % &*Q) % &*Q
}

fn encode(lambda: &BigUint, s: &BigUint) -> Vec<u8> {
    [to_bytes(lambda, BYTES), to_bytes(s, SCALAR_BYTES)].concat()
}

pub struct Key {
    scheme: OtherScheme,
    x: BigUint,
    y: BigUint,
}

impl Key {
    pub fn new(scheme: OtherScheme, rng: &mut ChaCha8Rng) -> Self {
        let x = random_unit(&Q, rng);
        Self { scheme, y: G.modpow(&x, &P), x }
    }

    fn of_victim(attacker: &OtherAttacker) -> Self {
        Self::new(attacker.keyring.scheme, &mut attacker.victim_source())
    }

    /// Signs with λ = g^k·`error`, and the s that would be right for it if `error` were 1.
    fn sign_with(&self, error: &BigUint, digest: &[u8], rng: &mut ChaCha8Rng) -> Vec<u8> {
        let (k, h) = (random_unit(&Q, rng), scalar(digest));
        let lambda = G.modpow(&k, &P) * error % &*P;
        let s = match self.scheme {
            OtherScheme::HarnDsa => difference(&lambda * k, h * &self.x),
            _ => ratio(h + &self.x * &lambda, &k),
        };
        match self.scheme {
            OtherScheme::Dsa => [lambda % &*Q, s].map(|x| to_bytes(&x, SCALAR_BYTES)).concat(),
            _ => encode(&lambda, &s),
        }
    }

    fn draft_with(&self, error: &BigUint, attacker: &mut OtherAttacker) -> Draft {
        let (message, digest) = attacker.message();
        Draft {
            key: self.key(),
            message,
            signature: self.sign_with(error, &digest, &mut attacker.rng),
        }
    }
}

impl Signer for Key {
    fn key(&self) -> Vec<u8> {
        to_bytes(&self.y, BYTES)
    }

    fn sign(&self, digest: &[u8], rng: &mut ChaCha8Rng) -> Vec<u8> {
        self.sign_with(&1_u8.into(), digest, rng)
    }
}

/// Karati (2014, §2.3.3). Take any λ₁·λ₂ = g^w·y^v. The product of the two equations then needs
/// h₁/s₁ + h₂/s₂ = w and λ₁/s₁ + λ₂/s₂ = v, which are linear in the 1/sᵢ.
pub fn naccache(attacker: &mut OtherAttacker) -> Vec<Draft> {
    let key = attacker.victim_key();
    let y = BigUint::from_bytes_be(&key);
    let [w, v, k] = [(); 3].map(|()| random_unit(&Q, &mut attacker.rng));
    let first = G.modpow(&k, &P);
    let second = G.modpow(&difference(w.clone(), k), &P) * y.modpow(&v, &P) % &*P;
    let [(m1, h1), (m2, h2)] = [(); 2].map(|()| attacker.message()).map(|(m, d)| (m, scalar(&d)));

    // Cramer's rule.
    let determinant = difference(&h1 * &second, &h2 * &first);
    let s1 = ratio(determinant.clone(), &difference(&w * &second, h2 * &v));
    let s2 = ratio(determinant, &difference(h1 * v, w * &first));
    vec![
        Draft { key: key.clone(), message: m1, signature: encode(&first, &s1) },
        Draft { key, message: m2, signature: encode(&second, &s2) },
    ]
}

/// Karati (2014, §2.3.3). s + a·r adds a to the exponent of g, and the two a's sum to 0.
pub fn harn(attacker: &mut OtherAttacker) -> Vec<Draft> {
    let a = random_unit(&Q, &mut attacker.rng);
    let shift = |(draft, a): (Draft, BigUint)| {
        let (lambda, s) = draft.signature.split_at(BYTES);
        let [lambda, s] = [lambda, s].map(BigUint::from_bytes_be);
        Draft { signature: encode(&lambda, &((s + a * &lambda) % &*Q)), ..draft }
    };
    attacker.honest::<2>().into_iter().zip([&*Q - &a, a]).map(shift).collect()
}

/// A q-th power has no part in the subgroup of order q.
pub fn cancelling_pair(attacker: &mut OtherAttacker) -> Vec<Draft> {
    let (key, t) = (Key::of_victim(attacker), random_unit(&P, &mut attacker.rng).modpow(&Q, &P));
    let inverse = t.modinv(&P).expect("p is prime");
    vec![key.draft_with(&t, attacker), key.draft_with(&inverse, attacker)]
}

pub fn boyd_pavlovski(attacker: &mut OtherAttacker) -> Vec<Draft> {
    vec![Key::of_victim(attacker).draft_with(&(&*P - 1_u8), attacker)]
}

pub fn torsion_key(attacker: &mut OtherAttacker) -> Vec<Draft> {
    let [draft] = attacker.honest();
    vec![Draft { key: to_bytes(&(&*P - BigUint::from_bytes_be(&draft.key)), BYTES), ..draft }]
}
