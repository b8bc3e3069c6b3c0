//! Key generation and signing, with no branch and no address that depends on a secret.
//!
//! Every value that leaves the secret side passes through [`declassify`]: public keys, signatures,
//! and whether a candidate was in range. Heap copies of secrets wipe themselves, and the stack is
//! wiped on the way out.

use std::io;

use zeroize::Zeroizing;

use super::nonce::Nonces;
use super::secret_scalars::{Scalar, Scalars, wiping};
use super::{
    Hash, Hasher, Message, Points, Preimage, PublicKey, Scheme, Signature, digest_to_scalar,
};
use crate::engine::arch::limbs;
use crate::engine::arch::valgrind::{classify, declassify};
use crate::engine::collect::CollectVec;
use crate::engine::curve::CurveId;
use crate::engine::field::{Order, Uint};

pub struct SecretKey {
    /// The ECDSA scalar, big-endian and as wide as n; or the EdDSA seed.
    secret: Zeroizing<Vec<u8>>,
    public: PublicKey,
    points: Box<dyn Points>,
    scalars: Scalars,
}

/// Whether 0 < x < n. That is all it reveals.
fn is_unit_ct(x: &Uint, order: &Order) -> bool {
    declassify(!limbs::is_zero(&x.0) & limbs::sub(&x.0, &order.n().0).1)
}

/// The scalar and the nonce prefix of an EdDSA seed (RFC 8032, §5.1.5).
fn expand(seed: &[u8]) -> (Uint, Zeroizing<Vec<u8>>) {
    let mut hasher = Hasher::new(Hash::Sha512);
    hasher.update(seed);
    let mut digest = Zeroizing::new(hasher.finish());
    digest[0] &= 0xf8;
    digest[31] = digest[31] & 0x7f | 0x40;
    (Uint::from_le_bytes(&digest[..32]), Zeroizing::new(digest[32..].to_vec()))
}

impl SecretKey {
    /// A fresh key from the operating system's generator.
    pub fn generate(curve: CurveId) -> Result<Self, getrandom::Error> {
        let bits = match Scheme::of(curve) {
            Scheme::Ecdsa => curve.n.bits(),
            Scheme::Eddsa => 256,
        };
        let mut secret = Zeroizing::new(vec![0; bits.div_ceil(8)]);
        loop {
            getrandom::fill(&mut secret)?;
            classify(&mut secret);
            secret[0] &= 0xff >> (8 * secret.len() - bits);
            if let Some(key) = Self::new(curve, &secret) {
                return Ok(key);
            }
        }
    }

    /// The key with this EdDSA seed, or this big-endian ECDSA scalar if it is from 1 to n − 1.
    pub fn new(curve: CurveId, bytes: &[u8]) -> Option<Self> {
        let points = <dyn Points>::of(curve);
        let (scalars, len) = (Scalars::new(&curve.n), points.order().bytes());
        let has_length = match Scheme::of(curve) {
            Scheme::Ecdsa => bytes.len() <= Uint::BYTES,
            Scheme::Eddsa => bytes.len() == len,
        };
        if !has_length {
            return None;
        }
        let (secret, point) = wiping(|| {
            let mut padded = [0; Uint::BYTES];
            padded[Uint::BYTES - bytes.len()..].copy_from_slice(bytes);
            classify(&mut padded[Uint::BYTES - bytes.len()..]);
            let secret = Zeroizing::new(padded[Uint::BYTES - len..].to_vec());
            let scalar = match Scheme::of(curve) {
                Scheme::Ecdsa => Uint::from_be_bytes(&padded),
                Scheme::Eddsa => Scalars::plain(&scalars.get(&expand(&secret).0)),
            };
            is_unit_ct(&scalar, points.order()).then(|| (secret, points.times_base_ct(&scalar)))
        })?;
        Some(Self { secret, public: PublicKey { curve, point }, points, scalars })
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    /// The private key d of a Weierstrass curve. The caller runs under [`wiping`].
    pub fn scalar(&self) -> Scalar {
        self.scalars.get(&Uint::from_be_bytes(&self.secret))
    }

    /// The bytes that [`Self::new`] takes, to be saved.
    pub fn reveal(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new(self.secret.iter().copied().map(declassify).collect_vec())
    }

    /// Signs deterministically. EdDSA has its own hash, and does not look at `hash`.
    pub fn sign(&self, hash: Hash, message: Message) -> io::Result<Signature> {
        wiping(|| match Scheme::of(self.public.curve) {
            Scheme::Ecdsa => self.sign_ecdsa(hash, message),
            Scheme::Eddsa => self.sign_eddsa(message),
        })
    }

    /// R = k·G and s = (e + r·d)/k.
    fn sign_ecdsa(&self, hash: Hash, message: Message) -> io::Result<Signature> {
        let (order, scalars) = (self.points.order(), &self.scalars);
        let mut hashers = [Hasher::new(hash)];
        message.feed(&mut hashers)?;
        let [e] = hashers.map(|hasher| digest_to_scalar(order, &hasher.finish()));

        let d = self.scalar();
        let mut nonces = Nonces::new(hash, &self.secret, &e.to_be_bytes(order.bytes()));
        let mut candidate = Zeroizing::new(vec![0; order.bytes()]);
        loop {
            nonces.fill(&mut candidate);
            let k = Uint::from_be_bytes(&candidate) >> (8 * order.bytes() - order.bits());
            if !is_unit_ct(&k, order) {
                continue;
            }
            let commitment = self.points.times_base_ct(&k);
            let r = order.reduce(commitment.x);
            let inverse = scalars.get(&k).invert().unwrap_or(scalars.get(&Uint::ZERO));
            let s =
                declassify(Scalars::plain(&((scalars.get(&e) + scalars.get(&r) * d) * inverse)));
            if !r.is_zero() && !s.is_zero() {
                return Ok(Signature { commitment, s });
            }
        }
    }

    /// R = r·B and S = r + h·a (RFC 8032, §5.1.6).
    fn sign_eddsa(&self, message: Message) -> io::Result<Signature> {
        let (curve, scalars) = (self.public.curve, &self.scalars);
        let to_scalar =
            |hasher: Hasher| scalars.get(&Uint::from_le_bytes(&Zeroizing::new(hasher.finish())));
        let (a, prefix) = expand(&self.secret);
        let mut nonce_hasher = Hasher::new(Hash::Sha512);
        nonce_hasher.update(&prefix);

        let mut first_pass = [nonce_hasher.clone()];
        message.feed(&mut first_pass)?;
        let [r] = first_pass.map(to_scalar);
        let commitment = self.points.times_base_ct(&Scalars::plain(&r));

        let (key, encoded) =
            (self.public.encode(), PublicKey { curve, point: commitment }.encode());
        let challenge_hasher = Preimage::new(curve, Hash::Sha512, &key, &encoded).hasher();
        let mut second_pass = [challenge_hasher, nonce_hasher];
        message.feed(&mut second_pass)?;
        let [h, r_again] = second_pass.map(to_scalar);
        // One nonce with two challenges would give away the key.
        if !declassify(limbs::is_zero(&Scalars::plain(&(r - r_again)).0)) {
            return Err(io::Error::other(Message::CHANGED));
        }
        Ok(Signature { commitment, s: declassify(Scalars::plain(&(r + h * scalars.get(&a)))) })
    }
}
