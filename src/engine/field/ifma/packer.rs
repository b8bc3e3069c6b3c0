//! Between eight single elements, in whole words, and their pack, in limbs of 52 bits.

use super::{BITS, IfmaPack, IfmaPacker};
use crate::engine::arch::ifma::I64x8;
use crate::engine::arch::unroll;
use crate::engine::field::modulus::Modulus;
use crate::engine::field::pack::Packer;
use crate::engine::field::prime::Gf;

/// Room for the words of an element, in whole groups of four.
const WORDS: usize = 12;

impl<M: Modulus<N>, const N: usize, const K: usize> Packer<Gf<M, N>> for IfmaPacker<M, N, K> {
    type Pack = IfmaPack<M, N, K>;
    const WIDTH: usize = 8;

    #[inline(always)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.run(work)
    }

    #[inline(always)]
    fn load<'a>(self, element: impl Fn(usize) -> &'a Gf<M, N>) -> Self::Pack {
        let (cpu, rescale) = (self.0, Self::Pack::RESCALE);
        let mut words = [cpu.splat(0); WORDS];
        unroll!(GROUP in 0..N.div_ceil(4) => {
            let mut rows = [cpu.splat(0); 4];
            for (i, row) in rows.iter_mut().enumerate() {
                *row = cpu.load([element(i).four_limbs(GROUP), element(i + 4).four_limbs(GROUP)]);
            }
            words[4 * GROUP..][..4].copy_from_slice(&I64x8::transpose(rows));
        });
        let mut limbs = [words[0]; K];
        unroll!(I in 0..K, long => {
            let limb = match (BITS * I).checked_sub(rescale) {
                None => words[0] << rescale,
                Some(at) if at % 64 + BITS <= 64 => words[at / 64].bits_from(at % 64),
                Some(at) => words[at / 64].bits_from(at % 64) | words[at / 64 + 1] << (64 - at % 64),
            };
            limbs[I] = limb.low_bits(BITS);
        });
        if const { Self::Pack::RESCALE > 0 } {
            IfmaPack::new(limbs).shrunk()
        } else {
            IfmaPack::new(limbs)
        }
    }

    #[inline(always)]
    fn store(self, pack: Self::Pack, mut put: impl FnMut(usize, Gf<M, N>)) {
        for (place, element) in self.call_to_words(pack).iter().enumerate() {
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
        no: Self::Pack,
    ) -> Self::Pack {
        let mut mask = 0;
        for place in 0..8 {
            mask |= u8::from(condition(place)) << place;
        }
        self.blend(mask, yes, no)
    }
}

impl<M: Modulus<N>, const N: usize, const K: usize> IfmaPacker<M, N, K> {
    #[inline(always)]
    fn blend(
        self,
        mask: u8,
        yes: IfmaPack<M, N, K>,
        mut no: IfmaPack<M, N, K>,
    ) -> IfmaPack<M, N, K> {
        unroll!(I in 0..K, long => {
            no.0[I] = self.0.select(mask, yes.0[I], no.0[I]);
        });
        no
    }

    /// The value as a single element has it, fully reduced, times 2^`RESCALE`.
    #[inline(always)]
    fn reduced(self, pack: IfmaPack<M, N, K>) -> IfmaPack<M, N, K> {
        let rescale = IfmaPack::<M, N, K>::RESCALE;
        let mut pack = pack.carried().shrunk();
        if rescale > 0 {
            // Add the multiple of p that makes the value divisible by 2^rescale.
            let k = IfmaPack::<M, N, K>::clearing_factor(pack.0[0]).low_bits(rescale);
            pack = pack.plus_multiple::<1>(k);
        }
        let less = pack.plus_multiple::<-1>(self.0.splat(1 << rescale));
        self.blend(less.0[K - 1].signs(), pack, less)
    }

    /// One copy of that long function serves every caller of `store`.
    #[inline(always)]
    fn call_to_words(self, pack: IfmaPack<M, N, K>) -> [[u64; WORDS]; 8] {
        self.0.run(
            #[inline(always)]
            || self.to_words(pack),
        )
    }

    #[inline(always)]
    fn to_words(self, pack: IfmaPack<M, N, K>) -> [[u64; WORDS]; 8] {
        let (IfmaPack(limbs, _), rescale) = (self.reduced(pack), IfmaPack::<M, N, K>::RESCALE);
        let mut words = [self.0.splat(0); WORDS];
        unroll!(I in 0..K, long => {
            match (BITS * I).checked_sub(rescale) {
                None => words[0] = limbs[0] >> rescale,
                Some(at) => {
                    words[at / 64] = words[at / 64] | limbs[I] << (at % 64);
                    if at % 64 + BITS > 64 {
                        words[at / 64 + 1] = limbs[I] >> (64 - at % 64);
                    }
                }
            }
        });
        let mut elements = [[0; WORDS]; 8];
        unroll!(GROUP in 0..N.div_ceil(4) => {
            let rows = I64x8::transpose(*words[4 * GROUP..].first_chunk().expect("a group"));
            for (i, row) in rows.into_iter().enumerate() {
                let [low, high] = row.store();
                elements[i][4 * GROUP..][..4].copy_from_slice(&low);
                elements[i + 4][4 * GROUP..][..4].copy_from_slice(&high);
            }
        });
        elements
    }
}
