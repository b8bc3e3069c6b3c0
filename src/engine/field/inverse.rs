//! Inverses and Legendre symbols by division steps (Bernstein and Yang 2019), in variable time.
//!
//! Every shared inversion in a batch ends here, and this is several times as fast as Fermat's
//! power or a general big-integer library.
//!
//! The pair (f, g) starts at (p, x) and ends at (±1, 0), while d·x ≡ f and e·x ≡ g throughout.
//! The next 62 steps depend only on the lowest 62 bits, so they are run on single words and then
//! applied to the long numbers as one matrix.

use super::Uint;
use super::reduction::negated_inverse;

const STEPS: usize = 62;
const LIMB: i64 = (1 << STEPS) - 1;

/// Limbs of 62 bits. The highest one in use is signed.
type SignedLimbs = [i64; Uint::BITS / STEPS + 1];

fn split(x: &Uint) -> SignedLimbs {
    std::array::from_fn(|i| x.word_at(STEPS * i) as i64 & LIMB)
}

/// 1/x mod p, for x < p. Gives 0 for 0, and needs any other x to be prime to p.
pub fn invert(x: &Uint, p: &Uint) -> Uint {
    let len = p.bits() / STEPS + 1;
    let (modulus, inverse) = (split(p), negated_inverse(p.0[0]) as i64);
    let (mut f, mut g) = (modulus, split(x));
    let (mut d, mut e) = (SignedLimbs::default(), split(&Uint::ONE));

    let mut eta = -1;
    while g.iter().any(|&limb| limb != 0) {
        let matrix = division_steps(&mut eta, f[0], g[0]);
        transform(matrix, &mut f[..len], &mut g[..len], [0; 2], &modulus);
        // Multiples of p that make d and e divisible by 2^62, and keep them between −2p and p.
        let multiples = matrix.map(|[a, b]| {
            let lift = (a & d[len - 1] >> 63) + (b & e[len - 1] >> 63);
            let low = a.wrapping_mul(d[0]).wrapping_add(b.wrapping_mul(e[0]));
            lift - (lift.wrapping_sub(low.wrapping_mul(inverse)) & LIMB)
        });
        transform(matrix, &mut d[..len], &mut e[..len], multiples, &modulus);
    }

    let join = |sum: Uint, &limb: &i64| sum.times(1 << STEPS) + Uint::ONE.times(limb);
    let d = d[..len].iter().rev().fold(Uint::ZERO, join);
    let mut inverse = if f[len - 1] < 0 { *p + *p - d } else { *p + *p + d };
    while inverse >= *p {
        inverse = inverse - *p;
    }
    inverse
}

/// Whether x is a square modulo the prime p, for 0 < x < p.
///
/// The same steps track the Jacobi symbol (g | f), if they keep f and g positive. Those are not
/// known to end, so after a generous number this gives up with `None`.
pub fn is_square(x: &Uint, p: &Uint) -> Option<bool> {
    let mut len = p.bits() / STEPS + 1;
    let (mut f, mut g, mut eta, mut negated) = (split(p), split(x), -1, false);
    for _ in 0..8 * len + 8 {
        let low = |x: &SignedLimbs| x[0] as u64 | (x[1] as u64) << STEPS;
        let matrix = positive_steps(&mut eta, low(&f), low(&g), &mut negated);
        transform(matrix, &mut f[..len], &mut g[..len], [0; 2], &SignedLimbs::default());
        if f[0] == 1 && f[1..].iter().all(|&limb| limb == 0) {
            return Some(!negated);
        }
        len -= usize::from(len > 1 && f[len - 1] | g[len - 1] == 0);
    }
    None
}

/// [`division_steps`] that swap without negating, and flip `negated` with the Jacobi symbol.
fn positive_steps(eta: &mut i64, mut f: u64, mut g: u64, negated: &mut bool) -> [[i64; 2]; 2] {
    let (mut top, mut bottom) = ([1_i64, 0], [0_i64, 1]);
    let mut left = STEPS as i64;
    loop {
        let zeros = i64::from((g | 1 << left).trailing_zeros());
        g >>= zeros;
        top = [top[0] << zeros, top[1] << zeros];
        *eta -= zeros;
        left -= zeros;
        // (2 | f) is −1 for f ≡ 3 or 5 mod 8.
        *negated ^= zeros as u64 & (f >> 1 ^ f >> 2) & 1 == 1;
        if left == 0 {
            return [top, bottom];
        }
        if *eta < 0 {
            (*eta, f, g, top, bottom) = (-*eta, g, f, bottom, top);
            *negated ^= f & g & 2 != 0;
        }
        let w = clearing_multiple(f as i64, g as i64, (*eta + 1).min(left));
        g = g.wrapping_add((w as u64).wrapping_mul(f));
        bottom = [bottom[0] + w * top[0], bottom[1] + w * top[1]];
    }
}

/// The multiple of f that clears up to six of g's lowest `bits`: f·(f² − 2) is −1/f mod 64.
#[inline(always)]
fn clearing_multiple(f: i64, g: i64, bits: i64) -> i64 {
    g.wrapping_mul(f).wrapping_mul(f.wrapping_mul(f).wrapping_sub(2)) & ((1 << bits.min(6)) - 1)
}

/// The matrix that takes (f, g) to 2^62 times their values 62 steps later.
fn division_steps(eta: &mut i64, mut f: i64, mut g: i64) -> [[i64; 2]; 2] {
    let (mut top, mut bottom) = ([1_i64, 0], [0_i64, 1]);
    let mut left = STEPS as i64;
    loop {
        let zeros = i64::from((g | 1 << left).trailing_zeros());
        g >>= zeros;
        top = [top[0] << zeros, top[1] << zeros];
        *eta -= zeros;
        left -= zeros;
        if left == 0 {
            return [top, bottom];
        }
        if *eta < 0 {
            (*eta, f, g) = (-*eta, g, f.wrapping_neg());
            (top, bottom) = (bottom, [-top[0], -top[1]]);
        }
        let w = clearing_multiple(f, g, (*eta + 1).min(left));
        g = g.wrapping_add(w.wrapping_mul(f));
        bottom = [bottom[0] + w * top[0], bottom[1] + w * top[1]];
    }
}

/// (x, y) ↦ (matrix·(x, y) + multiples·p)/2^62, where the division is exact.
#[inline(always)]
fn transform(matrix: [[i64; 2]; 2], x: &mut [i64], y: &mut [i64], multiples: [i64; 2], p: &[i64]) {
    let mul = |a: i64, b: i64| i128::from(a) * i128::from(b);
    let mut sums = [0; 2];
    for i in 0..x.len() {
        for (sum, ([a, b], m)) in sums.iter_mut().zip(matrix.into_iter().zip(multiples)) {
            *sum = (*sum >> STEPS) + mul(a, x[i]) + mul(b, y[i]) + mul(m, p[i]);
        }
        if i > 0 {
            (x[i - 1], y[i - 1]) = (sums[0] as i64 & LIMB, sums[1] as i64 & LIMB);
        }
    }
    let top = x.len() - 1;
    (x[top], y[top]) = ((sums[0] >> STEPS) as i64, (sums[1] >> STEPS) as i64);
}
