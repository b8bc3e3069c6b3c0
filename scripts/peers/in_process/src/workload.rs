//! Signatures on random 32-byte messages, made by the peers. None has a hint.

use anyhow::{Result, bail};
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, Ed25519KeyPair, KeyPair};
use ecbv::Scheme;
use secp256k1::{Message, PublicKey, SecretKey, ecdsa};
use sha2::{Digest, Sha256};

const WARM_SIGNERS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keys {
    /// Each signature has a key of its own, which every library gets as bytes.
    Cold,
    /// Each is by one of a few signers, drawn at random. The peers have parsed those keys already.
    Warm,
}

pub struct Signed {
    /// Its place in [`Workload::public_keys`].
    pub signer: usize,
    pub key: Vec<u8>,
    pub message: [u8; 32],
    pub signature: Vec<u8>,
}

pub struct Workload {
    pub scheme: Scheme,
    pub keys: Keys,
    pub public_keys: Vec<Vec<u8>>,
    pub signatures: Vec<Signed>,
}

impl Workload {
    pub fn new(scheme: Scheme, keys: Keys, count: usize) -> Result<Self> {
        let signer_count = if keys == Keys::Cold { count } else { WARM_SIGNERS };
        let signers = (0..signer_count).map(|_| Signer::new(scheme)).collect::<Result<Vec<_>>>()?;
        let public_keys: Vec<_> = signers.iter().map(Signer::public_key).collect();
        let mut signatures = Vec::new();
        for index in 0..count {
            let signer =
                if keys == Keys::Cold { index } else { rand::random_range(..signer_count) };
            let (key, message) = (public_keys[signer].clone(), rand::random::<[u8; 32]>());
            let signature = signers[signer].sign(&message)?;
            signatures.push(Signed { signer, key, message, signature });
        }
        Ok(Self { scheme, keys, public_keys, signatures })
    }
}

enum Signer {
    P256(EcdsaKeyPair),
    Secp256k1(SecretKey),
    Ed25519(Ed25519KeyPair),
}

impl Signer {
    fn new(scheme: Scheme) -> Result<Self> {
        Ok(match scheme {
            Scheme::P256 => Self::P256(EcdsaKeyPair::generate(&ECDSA_P256_SHA256_ASN1_SIGNING)?),
            Scheme::Secp256k1 => Self::Secp256k1(SecretKey::from_secret_bytes(rand::random())?),
            Scheme::Ed25519 => Self::Ed25519(Ed25519KeyPair::generate()?),
            _ => bail!("no signer for {scheme}"),
        })
    }

    /// Uncompressed, for ECDSA.
    fn public_key(&self) -> Vec<u8> {
        match self {
            Self::P256(key) => key.public_key().as_ref().into(),
            Self::Secp256k1(key) => PublicKey::from_secret_key(key).serialize_uncompressed().into(),
            Self::Ed25519(key) => key.public_key().as_ref().into(),
        }
    }

    /// In DER, for ECDSA.
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        Ok(match self {
            Self::P256(key) => key.sign(&SystemRandom::new(), message)?.as_ref().into(),
            Self::Secp256k1(key) => ecdsa::sign(sha256(message), key).serialize_der().to_vec(),
            Self::Ed25519(key) => key.sign(message).as_ref().into(),
        })
    }
}

pub fn sha256(message: &[u8]) -> Message {
    Message::from_digest(Sha256::digest(message).into())
}
