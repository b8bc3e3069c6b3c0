//! Products of polynomials over GF(2) modulo a trinomial or pentanomial, 128 bits at a time.

use std::marker::PhantomData;

use crate::engine::arch::carryless::Carryless;
use crate::engine::arch::unroll;

/// An irreducible f = t^m + tail, with H = ⌈m/128⌉. `binary_field!` implements it.
pub trait Polynomial<const H: usize>: Copy + Eq + Send + Sync + 'static {
    const M: usize;
    /// Bit i is the coefficient of tⁱ. Either it fits a word, or f is a trinomial.
    const TAIL: u128;
}

/// Room for the unreduced product in the largest field.
const WIDE: usize = 11;

/// A long polynomial, kept as pairs at even word offsets plus pairs at odd ones, since word
/// products land on both. Reading a pair joins the two.
struct Staggered<C: Carryless> {
    cpu: C,
    even: [C::Pair; WIDE],
    odd: [C::Pair; WIDE],
}

impl<C: Carryless> Staggered<C> {
    #[inline(always)]
    fn new(cpu: C) -> Self {
        let zero = [cpu.load([0; 2]); WIDE];
        Self { cpu, even: zero, odd: zero }
    }

    /// Adds `x` at an offset of `word` words.
    #[inline(always)]
    fn add(&mut self, word: usize, x: C::Pair) {
        let pairs = if word.is_multiple_of(2) { &mut self.even } else { &mut self.odd };
        pairs[word / 2] = pairs[word / 2] ^ x;
    }

    /// Words `word` and `word` + 1.
    #[inline(always)]
    fn pair_at(&self, word: usize) -> C::Pair {
        let (cpu, i) = (self.cpu, word / 2);
        if word.is_multiple_of(2) {
            let below = if i == 0 { cpu.load([0; 2]) } else { self.odd[i - 1] };
            self.even[i] ^ cpu.straddle(below, self.odd[i])
        } else {
            self.odd[i] ^ cpu.straddle(self.even[i], self.even[i + 1])
        }
    }

    /// The 128 coefficients from `bit` up, where `bit` is no multiple of 64.
    #[inline(always)]
    fn bits_at(&self, bit: usize) -> C::Pair {
        let (word, shift) = (bit / 64, bit % 64);
        self.cpu.shr(self.pair_at(word), shift) ^ self.cpu.shl(self.pair_at(word + 1), 64 - shift)
    }
}

/// Arithmetic modulo f = t^m + tail, where the tail has degree at most m/2.
pub struct Products<P, const H: usize>(PhantomData<P>);

impl<P: Polynomial<H>, const H: usize> Products<P, H> {
    const WORDS: usize = P::M.div_ceil(64);
    const TAIL: [u64; 2] = [P::TAIL as u64, (P::TAIL >> 64) as u64];
    const TOP_MASK: [u64; 2] = {
        let mask = (1_u128 << (P::M % 128)) - 1;
        [mask as u64, (mask >> 64) as u64]
    };

    /// Karatsuba's identity on two levels: between the two words of a pair, and between every two
    /// pairs, as aᵢbⱼ + aⱼbᵢ = (aᵢ + aⱼ)(bᵢ + bⱼ) + aᵢbᵢ + aⱼbⱼ. Cost: 3H(H + 1)/2 word products.
    #[inline(always)]
    pub fn mul<C: Carryless>(cpu: C, a: &[C::Pair; H], b: &[C::Pair; H]) -> [C::Pair; H] {
        let mut t = Staggered::new(cpu);
        unroll!(I in 0..H => {
            let (ai, bi) = (a[I], b[I]);
            let diagonal = Self::mul_pairs(cpu, ai, bi, 2 * I + 1 < Self::WORDS);
            unroll!(J in 0..H => {
                let mut block = diagonal;
                if J < I {
                    let cross = Self::mul_pairs(cpu, ai ^ a[J], bi ^ b[J], true);
                    block = [block[0] ^ cross[0], block[1] ^ cross[1], block[2] ^ cross[2]];
                }
                t.add(2 * (I + J), block[0]);
                t.add(2 * (I + J) + 1, block[1]);
                t.add(2 * (I + J) + 2, block[2]);
            });
        });
        Self::reduce(t)
    }

    /// The product of two pairs, as its parts at word offsets 0, 1 and 2.
    #[inline(always)]
    fn mul_pairs<C: Carryless>(cpu: C, a: C::Pair, b: C::Pair, has_high: bool) -> [C::Pair; 3] {
        let low = cpu.mul_low(a, b);
        if !has_high {
            return [low, cpu.load([0; 2]), cpu.load([0; 2])];
        }
        let high = cpu.mul_high(a, b);
        let sums = cpu.mul_low(a ^ cpu.straddle(a, a), b ^ cpu.straddle(b, b));
        [low, sums ^ low ^ high, high]
    }

    /// Squaring is linear: there are no cross terms.
    #[inline(always)]
    pub fn square<C: Carryless>(cpu: C, a: &[C::Pair; H]) -> [C::Pair; H] {
        let mut t = Staggered::new(cpu);
        unroll!(I in 0..H => {
            let x = a[I];
            t.add(4 * I, cpu.mul_low(x, x));
            if 2 * I + 1 < Self::WORDS {
                t.add(4 * I + 2, cpu.mul_high(x, x));
            }
        });
        Self::reduce(t)
    }

    /// Replaces t^m by the tail, twice: the first pass leaves less than a pair above degree m.
    #[inline(always)]
    fn reduce<C: Carryless>(t: Staggered<C>) -> [C::Pair; H] {
        let cpu = t.cpu;
        let (mut first, mut second) = (Staggered::new(cpu), Staggered::new(cpu));
        unroll!(I in 0..H => {
            Self::add_times_tail(&mut first, 2 * I, t.bits_at(P::M + 128 * I), Self::WORDS);
        });
        let overflow_words = if Self::TAIL[1] == 0 { 1 } else { 2 };
        Self::add_times_tail(&mut second, 0, first.bits_at(P::M), overflow_words);

        let mut reduced = [cpu.load([0; 2]); H];
        unroll!(I in 0..H => {
            let mut pair = t.pair_at(2 * I) ^ first.pair_at(2 * I) ^ second.pair_at(2 * I);
            if I + 1 == H {
                pair = cpu.and(pair, cpu.load(Self::TOP_MASK));
            }
            reduced[I] = pair;
        });
        reduced
    }

    /// Adds x·tail at `word`, where x is a pair of a polynomial that has `words` words.
    #[inline(always)]
    fn add_times_tail<C: Carryless>(sum: &mut Staggered<C>, word: usize, x: C::Pair, words: usize) {
        let cpu = sum.cpu;
        if const { Self::TAIL[1] == 0 } {
            let tail = cpu.load([Self::TAIL[0]; 2]);
            sum.add(word, cpu.mul_low(x, tail));
            if word + 1 < words {
                sum.add(word + 1, cpu.mul_high(x, tail));
            }
        } else {
            // A tail longer than a word is t^(64 + shift) + 1.
            let shift = Self::TAIL[1].trailing_zeros() as usize;
            sum.add(word, x);
            sum.add(word + 1, cpu.shl(x, shift));
            sum.add(word + 2, cpu.shr(x, 64 - shift));
        }
    }
}
