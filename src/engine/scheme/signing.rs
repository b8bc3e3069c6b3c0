//! Deterministic signing, in constant time. Messages that are signed together share a table of G and
//! their inversions, and get the signatures that they would get alone.

use std::fs::File;
use std::io::{self, Seek};

use zeroize::Zeroizing;

use super::nonce::Nonces;
use super::preimage::tagged;
use super::secret_key::{expand, is_unit_ct};
use super::{
    Context, Hash, Hasher, Preimage, PublicKey, Scheme, SecretKey, Signature, digest_to_scalar,
    wiping,
};
use crate::engine::arch::limbs;
use crate::engine::arch::valgrind::declassify;
use crate::engine::field::{Secrecy, Uint};

/// A message to sign. EdDSA and BIP-340 read it twice, so it cannot be a pipe.
#[derive(Clone, Copy)]
pub enum Message<'a> {
    Bytes(&'a [u8]),
    File(&'a File),
}

impl Message<'_> {
    pub const CHANGED: &'static str =
        "the file changed while it was being signed\nhint: sign it once nothing writes to it";

    /// Reads the message once, however many hashers there are.
    fn digests<const N: usize>(self, mut hashers: [Hasher; N]) -> io::Result<[Digest; N]> {
        match self {
            Self::Bytes(bytes) => hashers.iter_mut().for_each(|hasher| hasher.update(bytes)),
            Self::File(mut file) => {
                file.rewind().and_then(|()| Hasher::drain(&mut hashers, file))?
            }
        }
        Ok(hashers.map(|hasher| Zeroizing::new(hasher.finish())))
    }
}

type Digest = Zeroizing<Vec<u8>>;

/// The signer's choices. Each scheme reads only those that it has.
#[derive(Clone, Copy)]
pub struct SigningRules<'a> {
    pub hash: Hash,
    pub context: Context<'a>,
    pub low_s: bool,
}

impl SigningRules<'_> {
    pub fn with_hash(hash: Hash) -> Self {
        Self { hash, context: Context::default(), low_s: false }
    }
}

/// What EdDSA and BIP-340 derive from a key before they see a message.
struct SchnorrKey {
    /// The logarithm of the point that the public key stands for.
    scalar: Uint,
    /// It gives the nonce, once it has had the message.
    nonce_hasher: Hasher,
    read_integer: fn(&[u8]) -> Uint,
    /// Whether R must have an even y.
    wants_even_y: bool,
}

impl SecretKey {
    pub fn sign(&self, hash: Hash, message: Message) -> io::Result<Signature> {
        Ok(self.sign_all(SigningRules::with_hash(hash), &[message])?[0])
    }

    /// Only a file can cause an error.
    pub fn sign_all(
        &self,
        rules: SigningRules,
        messages: &[Message],
    ) -> io::Result<Vec<Signature>> {
        wiping(|| match Scheme::of(self.public().curve) {
            Scheme::Ecdsa => self.sign_ecdsa(rules, messages),
            // Wallets draw their nonces with SHA-256, and a transaction needs a low s (EIP-2).
            Scheme::Ethereum => {
                self.sign_ecdsa(SigningRules { hash: Hash::Sha256, low_s: true, ..rules }, messages)
            }
            Scheme::Eddsa => self.sign_schnorr(&self.for_eddsa(rules.context), rules, messages),
            Scheme::Bip340 => self.sign_schnorr(&self.for_bip340(), rules, messages),
        })
    }

    /// The hash of the rules draws the nonces. It hashes the messages too, unless the scheme has its own.
    fn sign_ecdsa(&self, rules: SigningRules, messages: &[Message]) -> io::Result<Vec<Signature>> {
        let preimage = Preimage::new(self.public().curve, rules.hash, &[], &[]);
        let mut es = Vec::with_capacity(messages.len());
        for message in messages {
            let [digest] = message.digests([preimage.hasher()])?;
            es.push(digest_to_scalar(self.order(), &digest));
        }
        let mut signatures = self.sign_scalars(rules.hash, &es, 0);
        for signature in signatures.iter_mut().filter(|_| rules.low_s) {
            *signature = signature.with_low_s(&*self.points);
        }
        Ok(signatures)
    }

    /// R = k·G and s = (e + r·d)/k, for the nonce k that comes after so many `failures`.
    fn sign_scalars(&self, hash: Hash, es: &[Uint], failures: usize) -> Vec<Signature> {
        let order = self.order();
        let mut nonces = Zeroizing::new(Vec::with_capacity(es.len()));
        nonces.extend(es.iter().map(|e| self.nonce(hash, e, failures)));
        let commitments = self.points.times_base_ct(&nonces);
        let mut inverses = order.inverses(nonces.iter(), Secrecy::Secret);

        let d = order.factor(&self.scalar());
        let mut signatures = Vec::with_capacity(es.len());
        for ((e, commitment), inverse) in es.iter().zip(commitments).zip(&inverses) {
            let r = order.reduce(commitment.x);
            let s = declassify(order.scale(&order.add(e, &order.scale(&r, &d)), inverse));
            signatures.push(match r.is_zero() || s.is_zero() {
                true => self.sign_scalars(hash, &[*e], failures + 1)[0],
                false => Signature { commitment, s },
            });
        }
        Secrecy::Secret.discard(&mut inverses);
        signatures
    }

    /// RFC 6979's candidates that are in range, less the first `failures`.
    fn nonce(&self, hash: Hash, e: &Uint, failures: usize) -> Uint {
        let (order, len) = (self.order(), self.order().bytes());
        let mut nonces = Nonces::new(hash, &self.secret, &e.to_be_bytes(len));
        let candidates = std::iter::repeat_with(|| {
            let candidate = &mut [0; Uint::BYTES][..len];
            nonces.fill(candidate);
            Uint::from_be_bytes(candidate) >> (8 * len - order.bits())
        });
        candidates.filter(|k| is_unit_ct(k, order)).nth(failures).expect("they never end")
    }

    /// RFC 8032, §5.1.6.
    fn for_eddsa(&self, context: Context) -> SchnorrKey {
        let (scalar, prefix) = expand(&self.secret, self.order());
        let preimage = Preimage::after(self.public().curve, [&prefix, &[]]).in_context(context);
        SchnorrKey {
            scalar,
            nonce_hasher: preimage.hasher(),
            read_integer: Uint::from_le_bytes,
            wants_even_y: false,
        }
    }

    /// BIP-340's default signing, with 32 zero bytes as its auxiliary data.
    fn for_bip340(&self) -> SchnorrKey {
        let scalar = self.order().signed_ct(&self.scalar(), self.public().point.sign);
        let mut masked = Zeroizing::new(scalar.to_be_bytes(32));
        let mask = tagged("BIP0340/aux").chain(&[0; 32]).finish();
        masked.iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
        SchnorrKey {
            scalar,
            nonce_hasher: tagged("BIP0340/nonce").chain(&masked).chain(&self.public().encode()),
            read_integer: Uint::from_be_bytes,
            wants_even_y: true,
        }
    }

    /// R = k·G and s = k + h·d, where k is a hash of the message, and h one of R, the key and the message.
    fn sign_schnorr(
        &self,
        key: &SchnorrKey,
        rules: SigningRules,
        messages: &[Message],
    ) -> io::Result<Vec<Signature>> {
        let (order, curve, public) = (self.order(), self.public().curve, self.public().encode());
        let to_scalar =
            |digest: Digest| order.reduce_ct(&(key.read_integer)(&digest), 8 * digest.len());
        let mut nonces = Zeroizing::new(Vec::with_capacity(messages.len()));
        for message in messages {
            nonces.extend(message.digests([key.nonce_hasher.clone()])?.map(to_scalar));
        }
        let commitments = self.points.times_base_ct(&nonces);

        let d = order.factor(&key.scalar);
        let mut signatures = Vec::with_capacity(messages.len());
        for ((message, k), mut commitment) in messages.iter().zip(&*nonces).zip(commitments) {
            let encoded = PublicKey { curve, point: commitment }.encode();
            let preimage = Preimage::new(curve, rules.hash, &public, &encoded);
            let challenge_hasher = preimage.in_context(rules.context).hasher();
            let h = match message {
                Message::Bytes(_) => message.digests([challenge_hasher])?.map(to_scalar)[0],
                Message::File(_) => {
                    let hashers = [challenge_hasher, key.nonce_hasher.clone()];
                    let [h, k_again] = message.digests(hashers)?.map(to_scalar);
                    // One nonce with two challenges would give away the key.
                    if !declassify(limbs::is_zero(&(*k - k_again).0)) {
                        return Err(io::Error::other(Message::CHANGED));
                    }
                    h
                }
            };
            let negate = key.wants_even_y && commitment.sign;
            if negate {
                commitment = self.points.negated(&commitment);
            }
            let s = declassify(order.add(&order.signed_ct(k, negate), &order.scale(&h, &d)));
            signatures.push(Signature { commitment, s });
        }
        Ok(signatures)
    }
}
