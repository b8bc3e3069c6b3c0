//! Schoolbook products of up to nine limbs, written once over the one step that a CPU can speed up.

use super::limbs::adc;
use super::unroll;

/// A double-width integer: its low half, then its high half.
pub type Wide<const N: usize> = [[u64; N]; 2];

pub trait Multiplier: Copy {
    /// The low and high words of a·b.
    fn word(self, a: u64, b: u64) -> [u64; 2];

    /// Adds b·`a[FROM..]` to the first N − `FROM` limbs of `sum`, and returns the limb above them.
    fn row<const N: usize, const FROM: usize>(self, sum: &mut [u64], a: &[u64; N], b: u64) -> u64;

    /// [`Self::row`] for a sum that is still zero.
    #[inline(always)]
    fn first_row<const N: usize, const FROM: usize>(
        self,
        sum: &mut [u64],
        a: &[u64; N],
        b: u64,
    ) -> u64 {
        self.row::<N, FROM>(sum, a, b)
    }

    /// Cost: N² word products.
    #[inline(always)]
    fn mul<const N: usize>(self, a: &[u64; N], b: &[u64; N]) -> Wide<N> {
        let mut wide = [[0; N]; 2];
        let t = wide.as_flattened_mut();
        unroll!(I in 0..N => {
            t[N + I] = match I {
                0 => self.first_row::<N, 0>(t, a, b[0]),
                _ => self.row::<N, 0>(&mut t[I..], a, b[I]),
            };
        });
        wide
    }

    /// The products aᵢ·aⱼ with i < j, doubled, plus the squares. Cost: N(N + 1)/2 word products.
    #[inline(always)]
    fn square<const N: usize>(self, a: &[u64; N]) -> Wide<N> {
        let mut wide = [[0; N]; 2];
        let t = wide.as_flattened_mut();
        unroll!(I in 0..N - 1 => {
            t[N + I] = match I {
                0 => self.first_row::<N, 1>(&mut t[1..], a, a[0]),
                _ => self.row::<N, { I + 1 }>(&mut t[2 * I + 1..], a, a[I]),
            };
        });
        let mut carry = false;
        unroll!(I in 0..2 * N - 1, long => {
            (t[I + 1], carry) = adc(t[I + 1], t[I + 1], carry);
        });
        let mut squares = [[0; 2]; N];
        unroll!(I in 0..N => {
            squares[I] = self.word(a[I], a[I]);
        });
        let mut carry = false;
        unroll!(I in 0..2 * N, long => {
            (t[I], carry) = adc(t[I], squares[I / 2][I % 2], carry);
        });
        wide
    }
}

#[derive(Clone, Copy)]
pub struct Portable;

impl Multiplier for Portable {
    #[inline(always)]
    fn word(self, a: u64, b: u64) -> [u64; 2] {
        a.carrying_mul(b, 0).into()
    }

    #[inline(always)]
    fn row<const N: usize, const FROM: usize>(self, sum: &mut [u64], a: &[u64; N], b: u64) -> u64 {
        let mut carry = 0;
        for i in FROM..N {
            (sum[i - FROM], carry) = a[i].carrying_mul_add(b, sum[i - FROM], carry);
        }
        carry
    }
}
