//! RSA's public operation at any length, as Struik (2011, Figure 4) times a certificate.
//!
//! Its cost depends only on the modulus's length, and the longest keys take minutes to make. So the
//! modulus is a random odd number, and big integers check the power.

use num_bigint::BigUint;
use rand_chacha::rand_core::Rng;

use super::{require, rng};
use crate::engine::bench::BenchError;
use crate::engine::bench::sampler::{Benchmark, Side};
use crate::engine::other_schemes::rsa::PublicKey;

/// 2¹⁶ + 1.
const EXPONENT: [u8; 3] = [1, 0, 1];

pub struct RsaPower {
    seed: u64,
    modulus: BigUint,
    key: PublicKey,
    signature: Vec<u8>,
    power: Option<Box<[u8]>>,
}

impl RsaPower {
    /// Needs a whole number of bytes, and a length that a key may have.
    pub fn new(bits: usize, seed: u64) -> Self {
        let mut modulus = vec![0; bits / 8];
        rng(seed, u64::MAX).fill_bytes(&mut modulus);
        modulus[0] |= 0x80;
        modulus[bits / 8 - 1] |= 1;
        let key = PublicKey::new(&modulus, &EXPONENT).expect("a length that a key may have");
        Self {
            seed,
            modulus: BigUint::from_bytes_be(&modulus),
            key,
            signature: modulus,
            power: None,
        }
    }
}

impl Benchmark for RsaPower {
    fn has_baseline(&self) -> bool {
        false
    }

    fn size(&self) -> u64 {
        1
    }

    fn prepare(&mut self, round: u64) -> Result<(), BenchError> {
        rng(self.seed, round).fill_bytes(&mut self.signature);
        self.signature[0] &= 0x7f;
        Ok(())
    }

    fn run(&mut self, _: Side) -> Result<(), BenchError> {
        self.power = self.key.raise(&self.signature);
        Ok(())
    }

    fn check(&mut self) -> Result<(), BenchError> {
        let (s, n) = (BigUint::from_bytes_be(&self.signature), &self.modulus);
        let expected = (0..16).fold(s.clone(), |x, _| &x * &x % n) * s % n;
        require(self.power.take().is_some_and(|power| BigUint::from_bytes_be(&power) == expected))
    }
}
