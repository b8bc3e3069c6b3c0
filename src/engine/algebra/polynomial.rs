//! Polynomials in one variable, held at a *formal* degree: the leading coefficient may be zero,
//! and each such zero counts as a root at infinity.

use crate::engine::field::{Called, Field};

/// Coefficients from the constant one up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Polynomial<F>(pub Vec<F>);

/// How to tell whether two polynomials share a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootTest {
    Resultant,
    Gcd,
}

/// sum += a·b, for a sum that is long enough.
#[inline(never)]
pub fn add_product<F: Field>(sum: &mut [F], a: &[F], b: &[F]) {
    for (i, &a) in a.iter().enumerate().filter(|(_, a)| !a.is_zero()) {
        let terms = sum[i..i + b.len()].iter_mut().zip(b);
        if (a - F::ONE).is_zero() {
            terms.for_each(|(sum, &b)| *sum = *sum + b);
        } else {
            terms.for_each(|(sum, &b)| *sum = *sum + a * b);
        }
    }
}

impl<F: Field> Polynomial<F> {
    pub fn times(mut self, other: &[F]) -> Self {
        self.multiply(other, &mut Vec::new());
        self
    }

    /// [`Self::times`] in place. `spare` is any vector, whose memory is traded for this one's.
    #[inline(never)]
    pub fn multiply(&mut self, other: &[F], spare: &mut Vec<F>) {
        spare.clear();
        spare.resize(self.0.len() + other.len() - 1, F::ZERO);
        add_product(spare, other, &self.0);
        std::mem::swap(&mut self.0, spare);
    }

    /// Replaces f(X) by f(X + `step`), by Horner's rule. Cost: about D²/2 products.
    #[inline(never)]
    pub fn shift(&mut self, step: F) {
        let degree = if step.is_zero() { 0 } else { self.0.len() - 1 };
        for lowest in 0..degree {
            for i in (lowest..degree).rev() {
                self.0[i] = self.0[i] + step * self.0[i + 1];
            }
        }
    }

    /// Whether the two have a common root in the algebraic closure, or at infinity.
    pub fn shares_a_root(&self, other: &Self, test: RootTest) -> bool {
        let vanishes_at_infinity = |p: &Self| p.0.last().is_some_and(|leading| leading.is_zero());
        if vanishes_at_infinity(self) && vanishes_at_infinity(other) {
            return true;
        }
        match test {
            RootTest::Resultant => self.resultant(other).is_zero(),
            RootTest::Gcd => self.euclid(other, |_| {}).len() > 1,
        }
    }

    /// The resultant at the actual degrees, from Euclid's remainders.
    #[inline(never)]
    pub fn resultant(&self, other: &Self) -> F {
        let times_power = |x, base: F, exponent| (0..exponent).fold(x, |x, _| x * Called(base));
        let (mut numerator, mut denominator) = (Called(F::ONE), Called(F::ONE));
        // Res(a, b) = ±Res(b, a), and Res(b, a) = l^(deg a − deg r)·Res(b, r) for the true remainder.
        let gcd = self.euclid(other, |Division { degrees: [a, b, r], leading, scalings }| {
            let (gained, lost) = (a.saturating_sub(r), scalings * b);
            numerator = times_power(numerator, leading, gained.saturating_sub(lost));
            denominator = times_power(denominator, leading, lost.saturating_sub(gained));
            if a * b % 2 == 1 {
                numerator = -numerator;
            }
        });
        if gcd.len() > 1 { F::ZERO } else { (numerator * Called(denominator.0.invert())).0 }
    }

    /// A greatest common divisor, by pseudo-division, so with no inversion.
    #[inline(never)]
    fn euclid(&self, other: &Self, mut observe: impl FnMut(Division<F>)) -> Vec<F> {
        let trim = |p: &mut Vec<F>| while p.pop_if(|leading| leading.is_zero()).is_some() {};
        let (mut a, mut b) = (self.0.clone(), other.0.clone());
        trim(&mut a);
        trim(&mut b);
        while let Some((&leading, lower)) = b.split_last() {
            let (degree, mut scalings) = (a.len().saturating_sub(1), 0);
            while a.len() >= b.len() {
                let top = a.pop().expect("b is not empty");
                let shift = a.len() - lower.len();
                a.iter_mut().for_each(|coefficient| *coefficient = *coefficient * leading);
                add_product(&mut a[shift..], &[-top], lower);
                scalings += 1;
                trim(&mut a);
            }
            observe(Division {
                degrees: [degree, lower.len(), a.len().saturating_sub(1)],
                leading,
                scalings,
            });
            (a, b) = (b, a);
        }
        a
    }
}

/// A step of Euclid's algorithm: `leading`^`scalings`·a = q·b + r, where `leading` leads b.
struct Division<F> {
    /// Of a, b and r.
    degrees: [usize; 3],
    leading: F,
    scalings: usize,
}
