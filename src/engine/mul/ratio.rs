//! Writes a scalar as a ratio of two half-length ones (Antipa et al. 2005).

use crate::engine::field::Uint;

/// A signed integer.
#[derive(Clone, Copy, Debug)]
pub struct SignedInteger {
    pub size: Uint,
    pub negative: bool,
}

impl SignedInteger {
    pub fn from_twos_complement(x: Uint) -> Self {
        let negative = x.bit(Uint::BITS - 1);
        Self { size: if negative { Uint::ZERO - x } else { x }, negative }
    }
}

/// A numerator r ≥ 0 and a denominator t with r ≡ t·v (mod n) and 0 < |t| < n. For nearly every v
/// both are about √n; a crafted v only makes them longer.
///
/// This is Euclid's algorithm on (n, v), stopped half-way. Quotients are guessed from the leading
/// words, as Lehmer does. A wrong guess is harmless, since every step keeps the congruence.
pub fn as_ratio(v: &Uint, n: &Uint) -> (Uint, SignedInteger) {
    let half = n.bits().div_ceil(2);
    let [mut a, mut b] = [[*n, Uint::ZERO], [*v, Uint::ONE]];
    for _ in 0..=half / 16 {
        let shift = a[0].bits().saturating_sub(62);
        // Below 31 bits, the leading words say nothing more about the quotients.
        let floor = 1 << half.saturating_sub(shift).clamp(if shift == 0 { 0 } else { 31 }, 62);
        let [mut x, mut y] =
            [[a[0].word_at(shift) as i64, 1, 0], [b[0].word_at(shift) as i64, 0, 1]];
        if y[0] < floor {
            break;
        }
        while y[0] >= floor {
            let quotient = x[0] / y[0];
            (x, y) = (y, [0, 1, 2].map(|i| x[i] - quotient * y[i]));
        }
        [a, b] = [x, y].map(|[_, of_a, of_b]| {
            let sign =
                if (a[0].times(of_a) + b[0].times(of_b)).bit(Uint::BITS - 1) { -1 } else { 1 };
            [0, 1].map(|i| a[i].times(sign * of_a) + b[i].times(sign * of_b))
        });
        if a[0] < b[0] {
            (a, b) = (b, a);
        }
    }
    match SignedInteger::from_twos_complement(b[1]) {
        t if !t.size.is_zero() && t.size < *n => (b[0], t),
        _ => (*v, SignedInteger::from_twos_complement(Uint::ONE)),
    }
}
