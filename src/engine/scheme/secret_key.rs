//! Private keys, made and used with no branch and no address that depends on a secret.
//!
//! Every value that leaves the secret side passes through [`declassify`]: public keys, signatures,
//! and whether a candidate was in range. Heap copies of secrets wipe themselves, and the stack is
//! wiped on the way out.

use zeroize::Zeroizing;

use super::{Hash, Hasher, Points, PublicKey, Scheme};
use crate::engine::arch::limbs;
use crate::engine::arch::valgrind::{classify, declassify};
use crate::engine::curve::CurveId;
use crate::engine::field::{Order, Uint};

pub struct SecretKey {
    /// The EdDSA seed; or else the scalar, big-endian and as wide as n.
    pub(super) secret: Zeroizing<Vec<u8>>,
    public: PublicKey,
    pub(super) points: Box<dyn Points>,
}

/// Runs `work`, then clears the stack that it used.
pub fn wiping<T>(work: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn below<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    let result = below(work);
    zeroize::zeroize_stack::<{ 32 << 10 }>();
    result
}

/// Whether 0 < x < n. That is all it reveals.
pub(super) fn is_unit_ct(x: &Uint, order: &Order) -> bool {
    declassify(!limbs::is_zero(&x.0) & limbs::sub(&x.0, &order.n().0).1)
}

/// The scalar and the nonce prefix of an EdDSA seed (RFC 8032, §5.1.5).
pub(super) fn expand(seed: &[u8], order: &Order) -> (Uint, Zeroizing<Vec<u8>>) {
    let mut digest = Zeroizing::new(Hasher::new(Hash::Sha512).chain(seed).finish());
    digest[0] &= 0xf8;
    digest[31] = digest[31] & 0x7f | 0x40;
    let scalar = order.reduce_ct(&Uint::from_le_bytes(&digest[..32]), 256);
    (scalar, Zeroizing::new(digest[32..].to_vec()))
}

impl SecretKey {
    /// A fresh key from the operating system's generator.
    pub fn generate(curve: CurveId) -> Result<Self, getrandom::Error> {
        let bits = match Scheme::of(curve) {
            Scheme::Ecdsa | Scheme::Bip340 | Scheme::Ethereum => curve.n.bits(),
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

    /// The key with this EdDSA seed, or else this big-endian scalar if it is from 1 to n − 1.
    pub fn new(curve: CurveId, bytes: &[u8]) -> Option<Self> {
        let points = <dyn Points>::of(curve);
        let (order, len) = (points.order(), points.order().bytes());
        let has_length = match Scheme::of(curve) {
            Scheme::Ecdsa | Scheme::Bip340 | Scheme::Ethereum => bytes.len() <= Uint::BYTES,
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
                Scheme::Ecdsa | Scheme::Bip340 | Scheme::Ethereum => Uint::from_be_bytes(&padded),
                Scheme::Eddsa => expand(&secret, order).0,
            };
            is_unit_ct(&scalar, order).then(|| (secret, points.times_base_ct(&[scalar])[0]))
        })?;
        Some(Self { secret, public: PublicKey { curve, point }, points })
    }

    /// The same key for another scheme, if that is on the key's curve.
    pub fn for_use_on(mut self, curve: CurveId) -> Option<Self> {
        let former = std::mem::replace(&mut self.public.curve, curve);
        (former.usual() == curve.usual()).then_some(self)
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    /// The private key d of a Weierstrass curve. The caller runs under [`wiping`].
    pub fn scalar(&self) -> Uint {
        Uint::from_be_bytes(&self.secret)
    }

    pub fn order(&self) -> &Order {
        self.points.order()
    }

    /// The bytes that [`Self::new`] takes, to be saved.
    pub fn reveal(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new(self.secret.iter().copied().map(declassify).collect())
    }
}
