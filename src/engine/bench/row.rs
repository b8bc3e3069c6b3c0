//! One measured case, as it is saved among the [results](super::results).

use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::statistics::{Confidence, Interval};
use crate::engine::arch::ops;
use crate::engine::batch::{BatchTest, Settings};
use crate::engine::choice::Choice;
use crate::engine::suite::Suite;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    pub name: String,
    /// Or the scheme.
    pub curve: String,
    pub algorithm: String,
    pub randomizer: String,
    pub count: u64,
    pub signers: u64,
    pub hint: String,
    pub invalid: u64,
    pub threads: usize,
    /// Unknown for a peer.
    pub safe: Option<bool>,
    pub coefficient_bits: Option<usize>,
    pub soundness_bits: Option<usize>,
    pub fallbacks: u64,
    /// `cpu` or `wall`. A file that does not say was timed by the wall clock.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub clock: String,
    pub rounds: usize,
    pub ns_per_signature: Option<Interval>,
    pub baseline: Option<String>,
    pub baseline_ns_per_signature: Option<Interval>,
    pub speedup: Option<Interval>,
    /// How many times as many field products and squares the baseline takes, where that is counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speedup_by_count: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ops: Option<ops::Counts>,
    /// Only where the row is about what it adds to its baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_ops: Option<ops::Counts>,
}

impl Row {
    pub(super) fn state_soundness(
        &mut self,
        settings: &Settings,
        suite: Suite,
        test: Option<&BatchTest>,
    ) {
        let hazard = settings.hazard().or(test.and_then(|test| settings.hazard_on(suite, test)));
        self.safe = Some(hazard.is_none());
        self.coefficient_bits = test.map(|test| test.randomization.coefficients.bits());
        self.soundness_bits = test.map(|test| test.soundness_bits);
    }

    pub fn is_on_cpu_clock(&self) -> bool {
        self.clock == Clock::Cpu.name()
    }

    pub fn is_unsafe(&self) -> bool {
        self.safe == Some(false)
    }

    /// Whether it was interrupted so early that its intervals are only the range of a few rounds.
    pub fn is_cut_short(&self) -> bool {
        (1..Confidence::USUAL.fewest_samples()).contains(&self.rounds)
    }
}
