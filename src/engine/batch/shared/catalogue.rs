//! The algorithms and randomizers, and which go together. The flags, `ecbv list` and the tests all
//! read this one table.

use crate::engine::choice::{Choice, choices};
use crate::engine::curve::Family;
use crate::engine::scheme::Scheme;
use crate::engine::suite::Suite;

choices! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
    pub enum Algorithm {
        /// The fastest safe plan for the input
        Auto = "auto" as default,
        /// One at a time; the baseline of every speed-up
        Single = "single",
        /// One at a time with no square root, by comparing encodings (Ed25519)
        SingleY = "single-y",
        /// One at a time with half-length scalars; fastest with hints
        Antipa = "antipa",
        /// Many at a time, with shared inversions and tables for keys that repeat
        Lockstep = "lockstep",
        /// Finds the sign of every R in small blocks, and then tests one random sum
        TwoPass = "two-pass",
        /// Finds two R's from one multiplication, and then tests one random sum; for busy keys
        Pairs = "pairs",
        /// Takes the square roots, and searches for the signs
        N = "n",
        /// One random sum over known R's (hinted ECDSA, Ed25519, BIP-340); also the other schemes' batch test
        NPrime = "n-prime",
        /// Adds the R's symbolically, and solves a linearized system
        S1 = "s1",
        /// s1 on two halves
        S1Prime = "s1-prime",
        /// Adds the R's symbolically, and eliminates the symbols
        S2 = "s2",
        /// s2 on two halves
        S2Prime = "s2-prime",
        /// Summation polynomials by elimination, and their resultant
        S3 = "s3",
        /// s3 with a gcd for the resultant
        S3Gcd = "s3-gcd",
        /// Summation polynomials by resultants
        Sp = "sp",
        /// sp with a gcd for the last resultant
        SpGcd = "sp-gcd",
    }
}

impl Algorithm {
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Single | Self::SingleY | Self::Antipa | Self::Lockstep)
    }

    /// Whether it works from one coordinate of each R, and so accepts any pattern of signs.
    pub fn is_signless(self) -> bool {
        self.batch_sizes().is_some()
    }

    /// Whether it can tell which pattern that was, as a scheme that fixes R's sign requires.
    pub fn learns_signs(self) -> bool {
        !matches!(self, Self::S3 | Self::S3Gcd | Self::Sp | Self::SpGcd)
    }

    /// The default batch size and the largest, where the cost grows exponentially with it.
    /// The default is the fastest on P-256 for one signer.
    pub fn batch_sizes(self) -> Option<[usize; 2]> {
        match self {
            Self::Single | Self::SingleY | Self::Antipa | Self::Lockstep => None,
            Self::Auto | Self::TwoPass | Self::Pairs | Self::NPrime => None,
            Self::N => Some([8, 16]),
            Self::S1 | Self::S2 => Some([3, 8]),
            Self::S1Prime | Self::S2Prime => Some([4, 8]),
            Self::S3 | Self::S3Gcd => Some([5, 12]),
            Self::Sp | Self::SpGcd => Some([6, 12]),
        }
    }

    pub fn max_batch_size(self) -> Option<usize> {
        self.batch_sizes().map(|[_, limit]| limit)
    }

    pub fn runs_on(self, suite: Suite) -> bool {
        match self {
            Self::Auto | Self::Single => true,
            Self::NPrime => suite.has_batch_test(),
            Self::SingleY => suite.scheme() == Some(Scheme::Eddsa),
            Self::Antipa | Self::Lockstep | Self::TwoPass | Self::Pairs => suite.curve().is_some(),
            Self::N | Self::S1 | Self::S1Prime | Self::S2 | Self::S2Prime => {
                suite.curve().is_some()
            }
            Self::S3 | Self::S3Gcd | Self::Sp | Self::SpGcd => suite.curve().is_some(),
        }
    }

    /// The names and meanings of its parameters.
    pub fn parameters(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::S2 | Self::S2Prime => {
                &[("reconstruct", "yes or no: find the y's too; always on Ed25519 and BIP-340")]
            }
            _ => &[],
        }
    }
}

choices! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum Randomizer {
        /// A fast and safe one for the algorithm and curve
        Auto = "auto" as default,
        /// No coefficients: forgeries can cancel, so a batch test needs --unsafe
        None = "none",
        /// Multiplies whole points, after a square root if need be
        Numeric = "numeric",
        /// Multiplies points whose second coordinate stays a symbol
        Seminumeric = "seminumeric",
        /// Montgomery's ladder, on one coordinate
        Ladder = "ladder",
        /// Cheon and Lee's w-NAFs of fixed weight
        Sparse = "sparse",
        /// Cheon and Lee's tau-adic w-NAFs of fixed weight (K- curves)
        SparseTau = "sparse-tau",
    }
}

impl Randomizer {
    pub fn runs_on(self, suite: Suite) -> bool {
        match self {
            Self::Auto | Self::None | Self::Numeric | Self::Sparse => true,
            Self::Seminumeric | Self::Ladder => suite.curve().is_some(),
            Self::SparseTau => suite.family() == Some(Family::Koblitz),
        }
    }

    /// The names and meanings of its parameters.
    pub fn parameters(self) -> &'static [(&'static str, &'static str)] {
        const LENGTH: (&str, &str) = ("l", "bits in a coefficient");
        const WIDTH: (&str, &str) = ("w", "window width");
        match self {
            Self::Auto | Self::None => &[],
            Self::Numeric | Self::Seminumeric => &[
                LENGTH,
                ("recode", "window, wnaf, frac or tnaf"),
                WIDTH,
                ("m", "with frac, how far the digits pass 2^(w-1)"),
                ("draw", "scalars or digits"),
            ],
            Self::Ladder => &[LENGTH],
            Self::Sparse | Self::SparseTau => &[WIDTH, ("m", "length"), ("t", "weight")],
        }
    }
}

/// An algorithm with a randomizer, on a curve or in another scheme.
#[derive(Clone, Copy, Debug)]
pub struct Combination {
    pub suite: Suite,
    pub algorithm: Algorithm,
    pub randomizer: Randomizer,
}

impl Combination {
    /// All those that exist there, apart from `auto`.
    pub fn all_on(suite: Suite) -> impl Iterator<Item = Self> {
        let with = move |&algorithm| {
            Randomizer::ALL[1..].iter().map(move |&randomizer| Self {
                suite,
                algorithm,
                randomizer,
            })
        };
        Algorithm::ALL[1..].iter().flat_map(with).filter(Self::exists)
    }

    pub fn exists(&self) -> bool {
        let Self { suite, algorithm, randomizer } = *self;
        let randomizes = !matches!(randomizer, Randomizer::Auto | Randomizer::None);
        algorithm.runs_on(suite)
            && randomizer.runs_on(suite)
            && !(algorithm.is_exact() && randomizes)
    }

    pub fn overlooks_signs(&self) -> bool {
        self.suite.fixes_sign_of_r() && !self.algorithm.learns_signs()
    }

    pub fn is_safe(&self) -> bool {
        self.algorithm.is_exact()
            || (self.randomizer != Randomizer::None
                && !self.overlooks_signs()
                && !self.suite.only_screens())
    }
}
