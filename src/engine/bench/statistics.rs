//! Medians, with intervals that assume nothing about the shape of the noise.

use serde::{Deserialize, Serialize};

/// A median, and the bounds of its confidence interval: at 95%, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub median: f64,
    pub low: f64,
    pub high: f64,
}

/// How sure an interval is.
#[derive(Clone, Copy, Debug)]
pub struct Confidence {
    /// The chance that the truth lies beyond one given bound.
    tail: f64,
}

impl Confidence {
    /// 95%.
    pub const USUAL: Self = Self { tail: 0.025 };

    /// So that this many intervals all hold at once with 95% confidence (Bonferroni's correction).
    pub fn among(intervals: usize) -> Self {
        Self { tail: Self::USUAL.tail / intervals.max(1) as f64 }
    }

    /// With fewer samples, even the least and the greatest miss the median too often.
    pub fn fewest_samples(self) -> usize {
        (-self.tail.log2()).ceil() as usize
    }

    /// The standard deviations of a normal distribution that leave the tail outside, to within
    /// 0.0005 (Hastings's approximation).
    fn deviations(self) -> f64 {
        let t = (-2.0 * self.tail.ln()).sqrt();
        let numerator = 2.515517 + t * (0.802853 + t * 0.010328);
        t - numerator / (1.0 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
    }

    /// The largest k for which n fair coins show at most k heads no more often than the tail.
    fn outside_each_bound(self, n: usize) -> Option<usize> {
        // 2⁻ⁿ underflows, so the terms are kept as logarithms.
        let (mut log_term, mut tail) = (-(n as f64) * 2f64.ln(), 0.0);
        let in_tail = (0..n).take_while(|&k| {
            tail += log_term.exp();
            log_term += ((n - k) as f64 / (k + 1) as f64).ln();
            tail <= self.tail
        });
        in_tail.last()
    }
}

impl Interval {
    pub fn exactly(value: f64) -> Self {
        Self { median: value, low: value, high: value }
    }

    /// Each sample is below the true median with probability ½, so the number that are is binomial.
    /// The bounds are the order statistics that cut the tails off that distribution.
    ///
    /// Needs a sample. With too few for the confidence, the bounds are only their range.
    pub fn of(samples: impl IntoIterator<Item = f64>, confidence: Confidence) -> Self {
        let mut sorted: Vec<_> = samples.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let n = sorted.len();
        let outside = confidence.outside_each_bound(n).unwrap_or(0);
        Self {
            median: sorted[(n - 1) / 2].midpoint(sorted[n / 2]),
            low: sorted[outside],
            high: sorted[n - 1 - outside],
        }
    }

    /// A positive 95% interval at a higher confidence, for when its samples are gone. This does
    /// assume something: that the logarithm of the median has a normal error.
    pub fn widened(self, confidence: Confidence) -> Self {
        let factor = confidence.deviations() / Confidence::USUAL.deviations();
        let widen = |bound: f64| bound * (bound / self.median).powf(factor - 1.0);
        Self { low: widen(self.low), high: widen(self.high), ..self }
    }

    /// With bounds that take in the other's too.
    pub fn covering(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), ..self }
    }

    /// The interval of f(x), for a monotonic f.
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        let (a, b) = (f(self.low), f(self.high));
        Self { median: f(self.median), low: a.min(b), high: a.max(b) }
    }

    /// The ratio of two independent, positive estimates. Their relative errors add in quadrature.
    pub fn over(self, other: Self) -> Self {
        let below = |x: Self| (x.median / x.low).ln();
        let above = |x: Self| (x.high / x.median).ln();
        let median = self.median / other.median;
        Self {
            median,
            low: median / below(self).hypot(above(other)).exp(),
            high: median * above(self).hypot(below(other)).exp(),
        }
    }

    /// The distance from the median to the farther bound.
    pub fn margin(self) -> f64 {
        (self.median - self.low).max(self.high - self.median)
    }

    /// Whether a bound is more than a tenth away from the median, so that no second digit holds.
    pub fn is_noisy(self) -> bool {
        self.margin() > 0.1 * self.median.abs()
    }

    pub fn is_positive_and_ordered(self) -> bool {
        0.0 < self.low && self.low <= self.median && self.median <= self.high
    }
}

#[cfg(test)]
mod tests {
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_bounds_are_the_ranks_of_the_sign_test() {
        for (n, low, high) in [(6, 1, 6), (9, 2, 8), (20, 6, 15), (100, 40, 61), (2000, 956, 1045)]
        {
            let (median, low, high) = (f64::from(n + 1) / 2.0, low.into(), high.into());
            let interval = Interval::of((1..=n).rev().map(f64::from), Confidence::USUAL);
            assert_eq!(interval, Interval { median, low, high });
        }
    }

    #[test]
    fn the_interval_covers_the_median_of_heavy_tailed_noise() {
        // The inverse of a uniform number has median 2, and no mean.
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut draw = || 2f64.powi(32) / f64::from(rng.next_u32());
        let intervals = (0..2000).map(|_| Interval::of((0..40).map(|_| draw()), Confidence::USUAL));
        let covered = intervals.filter(|i| (i.low..=i.high).contains(&2.0)).count();
        assert!((1900..1960).contains(&covered), "{covered} of 2000");
    }

    #[test]
    fn more_rows_need_more_samples_and_wider_bounds() {
        assert_eq!([1, 30].map(|rows| Confidence::among(rows).fewest_samples()), [6, 11]);
        let Interval { low, high, .. } =
            Interval::of((1..=20).map(f64::from), Confidence::among(30));
        assert_eq!((low, high), (3.0, 18.0));

        // 0.25% of a normal distribution lies beyond 2.807 deviations, and 2.5% beyond 1.960.
        let usual = Interval { median: 1.0, low: (-1.96f64).exp(), high: 1.96f64.exp() };
        assert_eq!(usual.widened(Confidence::among(1)), usual);
        let Interval { low, high, .. } = usual.widened(Confidence::among(10));
        assert!((low.ln() + 2.807).abs() < 0.002 && (high.ln() - 2.807).abs() < 0.002);
    }

    #[test]
    fn the_errors_of_a_ratio_add_in_quadrature() {
        let around = |x: f64, e: f64| Interval { median: x, low: x / e.exp(), high: x * e.exp() };
        let (ratio, expected) = (around(6.0, 0.03).over(around(2.0, 0.04)), around(3.0, 0.05));
        assert_eq!(ratio.median, 3.0);
        assert!((ratio.low - expected.low).abs() + (ratio.high - expected.high).abs() < 1e-12);
    }
}
