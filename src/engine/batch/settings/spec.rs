//! An algorithm or a randomizer with its parameters, written as in `seminumeric:l=96:w=4`.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::engine::batch::shared::{Algorithm, Randomizer};
use crate::engine::choice::{Choice, choices};
use crate::engine::field::Uint;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AlgorithmSpec {
    pub kind: Algorithm,
    pub reconstruct: bool,
}

choices! {
    /// How a coefficient becomes digits.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Recoding {
        /// Sliding windows, with no negative digit.
        Window = "window",
        Wnaf = "wnaf",
        /// Möller's fractional windows.
        Frac = "frac",
        Tnaf = "tnaf",
    }
}

choices! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Draw {
        Scalars = "scalars",
        /// Digit strings, which need no recoding.
        Digits = "digits",
    }
}

/// What is left out is chosen for the curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RandomizerSpec {
    pub kind: Randomizer,
    pub l: Option<usize>,
    pub recode: Option<Recoding>,
    pub draw: Option<Draw>,
    pub w: Option<usize>,
    pub m: Option<usize>,
    pub t: Option<usize>,
}

impl From<Randomizer> for RandomizerSpec {
    fn from(kind: Randomizer) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl RandomizerSpec {
    pub const WIDTHS: RangeInclusive<usize> = 2..=12;

    /// Whether the parameters say how many coefficients there are to draw from.
    pub fn fixes_size(&self) -> bool {
        self.l.is_some() || self.t.is_some()
    }
}

/// The name and the `key=value` pairs of a spec.
struct Parts<'a, K> {
    kind: K,
    pairs: Vec<(&'a str, &'a str)>,
}

impl<'a, K: Choice + Display> Parts<'a, K> {
    fn new(
        text: &'a str,
        noun: &str,
        known: fn(K) -> &'static [(&'static str, &'static str)],
    ) -> Result<Self, String> {
        let see = format!("`ecbv list {noun}s` shows them all");
        let mut parts = text.split(':');
        let name = parts.next().unwrap_or_default();
        let kind = K::named(name).ok_or_else(|| format!("unknown {noun} {name:?}; {see}"))?;
        let mut pairs = Vec::new();
        for (key, value) in parts.map(|part| part.split_once('=').unwrap_or((part, ""))) {
            if !known(kind).iter().any(|(name, _)| *name == key) {
                return Err(format!("{kind} has no parameter {key:?}; {see}"));
            }
            if pairs.iter().any(|&(earlier, _)| earlier == key) {
                return Err(format!("{key} is given twice"));
            }
            pairs.push((key, value));
        }
        Ok(Self { kind, pairs })
    }

    fn get<T>(
        &self,
        key: &str,
        expected: impl Display,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let pair = self.pairs.iter().find(|(name, _)| *name == key);
        pair.map(|(_, value)| parse(value).ok_or_else(|| format!("{key} must be {expected}")))
            .transpose()
    }

    fn number(&self, key: &str, range: RangeInclusive<usize>) -> Result<Option<usize>, String> {
        let expected = format!("a number from {} to {}", range.start(), range.end());
        self.get(key, expected, |value| value.parse().ok().filter(|number| range.contains(number)))
    }
}

impl FromStr for AlgorithmSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = Parts::new(text, "algorithm", Algorithm::parameters)?;
        let answer = |value: &str| ["no", "yes"].iter().position(|&known| known == value);
        Ok(Self {
            kind: parts.kind,
            reconstruct: parts.get("reconstruct", "yes or no", answer)? == Some(1),
        })
    }
}

impl FromStr for RandomizerSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = Parts::new(text, "randomizer", Randomizer::parameters)?;
        let recode = parts.get("recode", "window, wnaf, frac or tnaf", Recoding::named)?;
        // Plain binary strings, the method that Cheon and Lee's generalizes.
        let narrowest = if parts.kind == Randomizer::Sparse { 1 } else { *Self::WIDTHS.start() };
        let spec = Self {
            kind: parts.kind,
            l: parts.number("l", 1..=Uint::BITS)?,
            recode,
            draw: parts.get("draw", "scalars or digits", Draw::named)?,
            w: parts.number("w", narrowest..=*Self::WIDTHS.end())?,
            m: parts.number("m", 1..=2048)?,
            t: parts.number("t", 1..=Uint::BITS)?,
        };
        let is_sparse = matches!(spec.kind, Randomizer::Sparse | Randomizer::SparseTau);
        match (recode, spec.w, spec.m) {
            (Some(Recoding::Frac), Some(w), Some(m)) if m % 2 == 1 && m + 3 <= 1 << (w - 1) => {
                Ok(spec)
            }
            (Some(Recoding::Frac), None | Some(3..), None) => Ok(spec),
            (Some(Recoding::Frac), ..) => {
                Err("frac needs w ≥ 3, and an odd m up to 2^(w-1) - 3".into())
            }
            (_, _, Some(_)) if !is_sparse => Err("m goes with recode=frac".into()),
            _ => Ok(spec),
        }
    }
}
