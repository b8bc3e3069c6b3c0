//! What the user asked for, checked, and turned into a plan for each curve.

use std::num::NonZeroUsize;

use super::locate::REPEATED_TEST_BITS;
use super::{Algorithm, Randomizer, RandomizerSpec};
use crate::engine::curve::CurveId;
use crate::engine::mul::{Coefficients, Msm};
use crate::engine::scheme::{EddsaRules, Rules};

/// The least soundness that counts as safe.
const SAFE_BITS: usize = 80;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub algorithm: Algorithm,
    pub randomizer: RandomizerSpec,
    /// An invalid record may be accepted with probability 2^−`bits`.
    pub bits: Option<usize>,
    pub batch_size: Option<NonZeroUsize>,
    pub msm: Msm,
    /// Makes the coefficients predictable.
    pub seed: Option<u64>,
    pub rules: Rules,
}

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error(
        "{0} is exact, and takes no randomizer\n\
         hint: drop --randomizer, or see `ecbv list combinations`"
    )]
    Exact(Algorithm),
    #[error(
        "{asked} bits of soundness are out of reach on {curve}, where the most is {most}\n\
         hint: lower --bits, or use an exact algorithm such as lockstep"
    )]
    OutOfReach { curve: CurveId, asked: usize, most: usize },
    #[error(
        "coefficients of {length} bits give at most {most} bits of soundness, not {asked}\n\
         hint: give either --bits or the randomizer's length"
    )]
    TooShort { length: usize, asked: usize, most: usize },
    #[error(
        "no sum can match the cofactorless rules, so {0} cannot verify Ed25519 under them\n\
         hint: use --algorithm auto, single or lockstep"
    )]
    Cofactorless(Algorithm),
}

/// A batch test, ready to run.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub coefficients: Coefficients,
    pub msm: Msm,
}

impl Test {
    pub fn soundness_bits(&self) -> usize {
        self.coefficients.bits().saturating_sub(REPEATED_TEST_BITS)
    }
}

impl Settings {
    const DEFAULT_BITS: usize = 128;

    /// Finds the mistakes that do not depend on the curve.
    pub fn check(&self) -> Result<(), SettingsError> {
        let randomizes = !matches!(self.randomizer.kind, Randomizer::Auto | Randomizer::None);
        if self.algorithm.is_exact() && randomizes {
            return Err(SettingsError::Exact(self.algorithm));
        }
        let most = self.wanted_test().soundness_bits();
        match (self.randomizer.length, self.bits) {
            (Some(length), Some(asked)) if asked > most => {
                Err(SettingsError::TooShort { length, asked, most })
            }
            _ => Ok(()),
        }
    }

    /// Why these settings can accept an invalid record, if they can.
    pub fn hazard(&self) -> Option<String> {
        let bits = self.wanted_test().soundness_bits();
        if self.algorithm.is_exact() {
            None
        } else if self.randomizer.kind == Randomizer::None {
            Some("with --randomizer none, forged records can cancel each other".into())
        } else if self.seed.is_some() {
            Some("with --seed, a forger can predict the coefficients".into())
        } else {
            (bits < SAFE_BITS).then(|| format!("a soundness of {bits} bits is under {SAFE_BITS}"))
        }
    }

    pub(super) fn wanted_test(&self) -> Test {
        let needed = self.bits.unwrap_or(Self::DEFAULT_BITS).saturating_add(REPEATED_TEST_BITS);
        let coefficients = match self.randomizer.kind {
            Randomizer::None => Coefficients::Ones,
            _ => Coefficients::Uniform { bits: self.randomizer.length.unwrap_or(needed) },
        };
        Test { coefficients, msm: self.msm }
    }

    /// The batch test to use on this curve, or `None` if only exact algorithms may run.
    pub(super) fn test_on(&self, curve: CurveId) -> Result<Option<Test>, SettingsError> {
        if self.algorithm.is_exact() {
            return Ok(None);
        }
        if curve.is_edwards() && self.rules.eddsa == EddsaRules::Cofactorless {
            let is_auto = self.algorithm == Algorithm::Auto;
            return if is_auto {
                Ok(None)
            } else {
                Err(SettingsError::Cofactorless(self.algorithm))
            };
        }
        let (test, most) = (self.wanted_test(), Coefficients::most_bits(&curve.n));
        if test.coefficients.bits() > most {
            let (asked, most) = (test.soundness_bits(), most - REPEATED_TEST_BITS);
            return Err(SettingsError::OutOfReach { curve, asked, most });
        }
        Ok(Some(test))
    }
}
