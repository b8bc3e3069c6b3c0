//! The algorithms and randomizers, and which go together. The flags, `ecbv list` and the tests all
//! read this one table.

use std::fmt;
use std::str::FromStr;

use clap::ValueEnum;

use crate::engine::curve::CurveId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Algorithm {
    /// The fastest safe plan for the input
    #[default]
    Auto,
    /// One at a time; the baseline of every speed-up
    Single,
    /// Many at a time, with shared inversions and tables for keys that repeat
    Lockstep,
    /// One random sum over known R's: hinted ECDSA, or Ed25519
    NPrime,
}

impl Algorithm {
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Single | Self::Lockstep)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Randomizer {
    /// The fastest safe one for the algorithm
    #[default]
    Auto,
    /// No coefficients: forgeries can cancel, so a batch test needs --unsafe
    None,
    /// Uniform integers, applied to whole points
    Numeric,
}

impl Randomizer {
    /// The names and meanings of its parameters.
    pub fn parameters(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Auto | Self::None => &[],
            Self::Numeric => &[("l", "bits in a coefficient")],
        }
    }
}

macro_rules! display_as_flag_value {
    ($($type:ty),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(self.to_possible_value().expect("no value is hidden").get_name())
            }
        }
    )*};
}
display_as_flag_value!(Algorithm, Randomizer);

/// A randomizer with its parameters, written `numeric:l=96`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RandomizerSpec {
    pub kind: Randomizer,
    pub length: Option<usize>,
}

impl From<Randomizer> for RandomizerSpec {
    fn from(kind: Randomizer) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl FromStr for RandomizerSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const SEE_LIST: &str = "`ecbv list randomizers` shows them all";
        let mut parts = text.split(':');
        let name = parts.next().unwrap_or_default();
        let kind = Randomizer::from_str(name, true)
            .map_err(|_| format!("unknown randomizer {name:?}; {SEE_LIST}"))?;
        let mut spec = Self::from(kind);
        for part in parts {
            let (name, value) = part.split_once('=').unwrap_or((part, ""));
            if !kind.parameters().iter().any(|(known, _)| *known == name) {
                return Err(format!("{kind} has no parameter {name:?}; {SEE_LIST}"));
            }
            let length =
                value.parse().map_err(|_| format!("{name} needs a number, as in {name}=96"))?;
            if spec.length.replace(length).is_some() {
                return Err(format!("{name} is given twice"));
            }
        }
        Ok(spec)
    }
}

/// An algorithm with a randomizer that it takes, on a curve.
#[derive(Clone, Copy, Debug)]
pub struct Combination {
    pub curve: CurveId,
    pub algorithm: Algorithm,
    pub randomizer: Randomizer,
}

impl Combination {
    /// All those on the curve, apart from `auto`.
    pub fn all_on(curve: CurveId) -> impl Iterator<Item = Self> {
        let algorithms = Algorithm::value_variants().iter().filter(|&&a| a != Algorithm::Auto);
        algorithms.flat_map(move |&algorithm| {
            let randomizers: &[_] = match algorithm.is_exact() {
                true => &[Randomizer::None],
                false => &[Randomizer::None, Randomizer::Numeric],
            };
            randomizers.iter().map(move |&randomizer| Self { curve, algorithm, randomizer })
        })
    }

    pub fn is_safe(&self) -> bool {
        self.algorithm.is_exact() || self.randomizer != Randomizer::None
    }
}
