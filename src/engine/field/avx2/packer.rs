//! Between four single elements, in whole words, and their pack, in short limbs.

use super::{Avx2Pack, Avx2Packer};
use crate::engine::arch::avx2::I64x4;
use crate::engine::arch::unroll;
use crate::engine::field::Uint;
use crate::engine::field::modulus::Modulus;
use crate::engine::field::pack::Packer;
use crate::engine::field::prime::Gf;

/// Room for the words of an element, in whole groups of four, and one to spare.
const WORDS: usize = 13;

impl<M: Modulus<N>, const N: usize, const K: usize> Packer<Gf<M, N>> for Avx2Packer<M, N, K> {
    type Pack = Avx2Pack<M, N, K>;
    const WIDTH: usize = 4;

    #[inline(always)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.run(work)
    }

    #[inline(always)]
    fn load<'a>(self, element: impl Fn(usize) -> &'a Gf<M, N>) -> Self::Pack {
        let (cpu, bits) = (self.0, Self::Pack::BITS);
        let elements = [element(0), element(1), element(2), element(3)];
        let mut words = [cpu.splat(0); WORDS];
        unroll!(GROUP in 0..N.div_ceil(4) => {
            let mut rows = [cpu.splat(0); 4];
            for (row, element) in rows.iter_mut().zip(elements) {
                *row = cpu.load(element.four_limbs(GROUP));
            }
            words[4 * GROUP..][..4].copy_from_slice(&I64x4::transpose(rows));
        });
        let mut limbs = [words[0]; K];
        unroll!(I in 0..K, long => {
            let limb = match (bits * I).checked_sub(Self::Pack::RESCALE) {
                None => words[0] << Self::Pack::RESCALE,
                Some(at) if at % 64 + bits <= 64 => words[at / 64] >> (at % 64),
                Some(at) => words[at / 64] >> (at % 64) | words[at / 64 + 1] << (64 - at % 64),
            };
            limbs[I] = limb & cpu.splat((1 << bits) - 1);
        });
        let mut pack = Avx2Pack::new(limbs);
        if const { Self::Pack::RESCALE > 0 } {
            // Take off the multiple of p that rescaling added. It is small, and needs no carries.
            let k = limbs[K - 1] >> Self::Pack::TOP_BITS;
            unroll!(I in 0..K, long => {
                pack.0[I] = Self::Pack::add_times(limbs[I], k, -Self::Pack::P[I]);
            });
        }
        pack
    }

    #[inline(always)]
    fn store(self, pack: Self::Pack, mut put: impl FnMut(usize, Gf<M, N>)) {
        let (cpu, bits, rescale) = (self.0, Self::Pack::BITS, Self::Pack::RESCALE);
        // Add the multiple of p that makes the value divisible by 2^rescale, and the result of that
        // division reduced.
        let quotient = pack.quotient();
        let k = Self::Pack::add_times(quotient, pack.0[0], -Self::Pack::P[0]);
        let Avx2Pack(limbs, _) = pack.plus_multiple((k & cpu.splat((1 << rescale) - 1)) - quotient);

        let mut words = [cpu.splat(0); WORDS];
        unroll!(I in 0..K, long => {
            match (bits * I).checked_sub(rescale) {
                None => words[0] = limbs[0] >> rescale,
                Some(at) => {
                    words[at / 64] = words[at / 64] | limbs[I] << (at % 64);
                    if at % 64 + bits > 64 {
                        words[at / 64 + 1] = limbs[I] >> (64 - at % 64);
                    }
                }
            }
        });
        let mut elements = [[0; WORDS]; 4];
        unroll!(GROUP in 0..N.div_ceil(4) => {
            let rows = I64x4::transpose(*words[4 * GROUP..].first_chunk().expect("a group"));
            for (element, row) in elements.iter_mut().zip(rows) {
                element[4 * GROUP..][..4].copy_from_slice(&row.store());
            }
        });

        // Where the quotient was one off, the top limb is negative or as large as p's.
        let limit = cpu.splat(M::P.word_at(bits * (K - 1) - rescale) as i64 - 1);
        if (limbs[K - 1] | (limit - limbs[K - 1])).any_negative() {
            settle::<M, N>(&mut elements, &limbs.map(I64x4::store), bits, rescale);
        }
        for (place, element) in elements.iter().enumerate() {
            put(place, Gf::from_limbs(*element.first_chunk().expect("at most nine limbs")));
        }
    }

    #[inline(always)]
    fn copy_place((to, i): (&mut Self::Pack, usize), (from, j): (&Self::Pack, usize)) {
        for (to, from) in to.0.iter_mut().zip(&from.0) {
            to.copy_lane(i, from, j);
        }
    }

    #[inline(always)]
    fn select(
        self,
        condition: impl Fn(usize) -> bool,
        yes: Self::Pack,
        mut no: Self::Pack,
    ) -> Self::Pack {
        let mask = |place| u64::from(condition(place)).wrapping_neg();
        let mask = self.0.load([mask(0), mask(1), mask(2), mask(3)]);
        unroll!(I in 0..K, long => {
            no.0[I] = mask.select(yes.0[I], no.0[I]);
        });
        no
    }
}

/// Recomputes four elements from their limbs, whose values are between −p and 2p once rescaled.
#[cold]
fn settle<M: Modulus<N>, const N: usize>(
    elements: &mut [[u64; WORDS]; 4],
    limbs: &[[u64; 4]],
    bits: usize,
    rescale: usize,
) {
    for (place, element) in elements.iter_mut().enumerate() {
        let join =
            |sum: Uint, limb: &[u64; 4]| sum.times(1 << bits) + Uint::ONE.times(limb[place] as i64);
        let mut value =
            (limbs.iter().rev().fold(Uint::ZERO, join) + M::P.times(1 << rescale)) >> rescale;
        while value >= M::P {
            value = value - M::P;
        }
        element[..Uint::LIMBS].copy_from_slice(&value.0);
    }
}
