//! Signing and forging in `bls` and `ibs`.

use std::sync::OnceLock;

use ark_bls12_381::{Fq, Fr, G1Affine, G2Affine};
use ark_ec::{AdditiveGroup, AffineRepr, CurveGroup};
use ark_ff::PrimeField;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::Rng;

use super::attacker::OtherAttacker;
use super::{Draft, Signer};
use crate::engine::forge::workload::RandomStream;
use crate::engine::other_schemes::pairing::ibs::{self, BLOCKS, Blocks};
use crate::engine::other_schemes::pairing::{G1_BYTES, decode, encode, hash, product};

fn random(rng: &mut ChaCha8Rng) -> Fr {
    let mut bytes = [0; 48];
    rng.fill_bytes(&mut bytes);
    Fr::from_le_bytes_mod_order(&bytes)
}

fn times_p1(k: Fr) -> G1Affine {
    (G1Affine::generator() * k).into_affine()
}

fn times_p2(k: Fr) -> G2Affine {
    (G2Affine::generator() * k).into_affine()
}

pub struct BlsKey {
    secret: Fr,
    public: G2Affine,
}

impl BlsKey {
    pub fn new(rng: &mut ChaCha8Rng) -> Self {
        let secret = random(rng);
        Self { secret, public: times_p2(secret) }
    }
}

impl Signer for BlsKey {
    fn key(&self) -> Vec<u8> {
        encode(&self.public)
    }

    fn sign(&self, digest: &[u8], _: &mut ChaCha8Rng) -> Vec<u8> {
        encode(&(hash::to_curve(digest) * self.secret).into_affine())
    }
}

/// The authority of `ibs`. It keeps the logarithms of its points, and so do its signers here: each
/// point of a signature is then one multiple of P₁, and is the same point that a real signer gets.
pub struct Authority {
    /// A = e(α·P₁, P₂).
    alpha: Fr,
    logarithms: [Fr; 2 + BLOCKS],
    encoded: OnceLock<Vec<u8>>,
}

impl Authority {
    pub fn new(seed: u64) -> Self {
        let rng = &mut RandomStream::Shared.rng(seed, 0);
        let logarithms = std::array::from_fn(|_| random(rng));
        Self { alpha: random(rng), logarithms, encoded: OnceLock::new() }
    }

    pub fn extract(&self, number: u64, rng: &mut ChaCha8Rng) -> IbsKey<'_> {
        let (identity, r) = (format!("signer-{number}"), random(rng));
        let k1 = self.alpha + r * self.logarithm(0, ibs::identity_blocks(identity.as_bytes()));
        IbsKey { authority: self, identity, k1, k2: times_p1(-r) }
    }

    /// That of Û′ + Σ kᵢ·Ûᵢ for `which` = 0, and of Û″ + Σ mᵢ·Ûᵢ for 1.
    fn logarithm(&self, which: usize, blocks: Blocks) -> Fr {
        let terms = blocks.into_iter().zip(&self.logarithms[2..]).map(|(k, u)| Fr::from(k) * u);
        self.logarithms[which] + terms.sum::<Fr>()
    }

    fn encoded(&self) -> &[u8] {
        self.encoded.get_or_init(|| {
            let target = product(vec![(times_p1(self.alpha), G2Affine::generator().into())]);
            ibs::Authority { target, points: self.logarithms.map(times_p2).into() }.encode()
        })
    }
}

pub struct IbsKey<'a> {
    authority: &'a Authority,
    identity: String,
    /// The private key is (k₁·P₁, K₂).
    k1: Fr,
    k2: G1Affine,
}

impl Signer for IbsKey<'_> {
    fn key(&self) -> Vec<u8> {
        [self.authority.encoded(), self.identity.as_bytes()].concat()
    }

    fn sign(&self, digest: &[u8], rng: &mut ChaCha8Rng) -> Vec<u8> {
        let s = random(rng);
        let s1 = times_p1(self.k1 + s * self.authority.logarithm(1, ibs::blocks(digest)));
        [s1, self.k2, times_p1(-s)].iter().flat_map(encode).collect()
    }
}

/// Adds to the first point of the signature, which both schemes pair with P₂.
fn shifted(mut draft: Draft, shift: G1Affine) -> Draft {
    let first = &mut draft.signature[..G1_BYTES];
    let point: G1Affine = decode(first).expect("it is a valid signature");
    first.copy_from_slice(&encode(&(point + shift).into_affine()));
    draft
}

pub fn cancelling_pair(attacker: &mut OtherAttacker) -> Vec<Draft> {
    let ([a, b], shift) = (attacker.honest(), times_p1(random(&mut attacker.rng)));
    vec![shifted(a, shift), shifted(b, -shift)]
}

/// On y² = x³ + 4, the tangent at (0, 2) is level, so twice that point is its negative.
pub fn torsion_signature(attacker: &mut OtherAttacker) -> Vec<Draft> {
    let [draft] = attacker.honest();
    vec![shifted(draft, G1Affine::new_unchecked(Fq::ZERO, Fq::from(2)))]
}

/// The two keys sum to a·P₂, so it is enough that the two signatures sum to a·H(M).
pub fn rogue_key(attacker: &mut OtherAttacker) -> Vec<Draft> {
    let (key, (message, digest)) = (attacker.victim_key(), attacker.message());
    let victim: G2Affine = decode(&key).expect("it is a valid key");
    let (sum, any) = (BlsKey::new(&mut attacker.rng), times_p1(random(&mut attacker.rng)));
    let rogue = encode(&(sum.public - victim).into_affine());
    let rest = Draft { key: rogue, message, signature: sum.sign(&digest, &mut attacker.rng) };
    vec![Draft { key, message, signature: encode(&any) }, shifted(rest, -any)]
}

pub fn identity_key(attacker: &mut OtherAttacker) -> Vec<Draft> {
    let (key, signature) = (encode(&G2Affine::zero()), encode(&G1Affine::zero()));
    vec![Draft { key, message: attacker.message().0, signature }]
}
