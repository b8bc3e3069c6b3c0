//! What Edwards points and lanes share: the curve's constants, a point's forms, and the formulas.

use crate::engine::field::{PrimeField, Ring};

#[derive(Clone, Copy, Debug)]
pub struct Edwards<F> {
    pub(super) d: F,
    pub(super) half: F,
    /// 1/d.
    pub(super) inverse_d: F,
    /// A/3, for the Montgomery form B·v² = u³ + A·u² + u, where u = (1 + y)/(1 − y) and v = u/x.
    pub(super) third_of_a: F,
}

impl<F: PrimeField> Edwards<F> {
    pub fn new(d: F) -> Self {
        let third_of_a = (F::ONE - d).double() * ((F::ONE + d).double() + F::ONE + d).invert();
        Self { d, half: F::ONE.double().invert(), inverse_d: d.invert(), third_of_a }
    }
}

/// An affine point with the first steps of an addition done: (y + x)/2, (y − x)/2 and dxy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Niels<F> {
    pub(super) sum: F,
    pub(super) difference: F,
    pub(super) dxy: F,
}

/// (x, y) = (X/Z, Y/Z), with T = XY/Z.
#[derive(Clone, Copy, Debug)]
pub struct Extended<F> {
    pub(super) x: F,
    pub(super) y: F,
    pub(super) z: F,
    pub(super) t: F,
}

/// The formulas. They work in place on X, Y, Z and T, which may be elements or packs of them.
impl<R: Ring> Extended<R> {
    /// Adds Q. Cost: 7M.
    #[inline(always)]
    pub(super) fn advance([x, y, z, t]: [&mut R; 4], q: &Niels<R>) {
        let differences = (*y - *x).times(&q.difference);
        let sums = (*y + *x).trim().times(&q.sum);
        let (e, h) = (sums - differences, (sums + differences).tidy());
        let c = t.times(&q.dxy);
        let (f, g) = (*z - c, (*z + c).trim());
        // The sum is (e/g, h/f).
        *x = e.times(&f);
        *y = g.times(&h);
        *z = g.times(&f);
        *t = e.times(&h);
    }

    /// Cost: 3M + 4S each, and 1M for the last T: a doubling reads none.
    #[inline(always)]
    pub(super) fn double([x, y, z, t]: [&mut R; 4], times: usize) {
        for left in (0..times).rev() {
            let (x2, y2) = (x.square(), y.square());
            let (g, h) = (y2 - x2, (y2 + x2).trim());
            let (e, f) = ((h - (*x - *y).square()).trim(), (z.square().double() - g).tidy());
            *x = e.times(&f);
            *y = h.times(&g);
            *z = f.times(&g);
            if left == 0 {
                *t = e.times(&h.tidy());
            }
        }
    }

    #[inline(always)]
    pub(super) fn changed(mut self, change: impl FnOnce([&mut R; 4])) -> Self {
        change([&mut self.x, &mut self.y, &mut self.z, &mut self.t]);
        self
    }
}
