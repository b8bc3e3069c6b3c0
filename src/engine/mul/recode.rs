//! Writes scalars with few, small, signed digits.

use super::Term;
use super::tau::Tau;
use crate::engine::curve::Group;
use crate::engine::field::Uint;

/// A non-zero digit: `value`·radix^`position`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digit {
    pub position: u16,
    pub value: i16,
}

/// The base of an expansion: what a multiplication applies between one digit and the next.
pub enum Radix {
    Two,
    /// The Frobenius map, which costs three squarings where a doubling costs eight products.
    Tau(Box<Tau>),
}

impl Radix {
    /// Gives `emit` the digits of k, lowest first. They are odd and below 2^(`width` − 1) in
    /// size, and on average one position in `width` + 1 has one.
    pub fn expand(&self, k: &Uint, width: usize, emit: impl FnMut(Digit)) {
        match self {
            Self::Two => non_adjacent_form(k, width, emit),
            Self::Tau(tau) => tau.expand(k, width, emit),
        }
    }

    /// radix^`times`·p.
    pub fn apply<G: Group>(&self, group: &G, p: &G::Point, times: usize) -> G::Point {
        match self {
            Self::Two => group.double(p, times),
            Self::Tau(_) => group.frobenius(p, times),
        }
    }

    /// τ saves the doublings, once for the whole sum, but a short integer has twice as many digits
    /// in base τ as in base 2. So it loses when many terms are short.
    pub fn best_for<A>(&self, terms: &[Term<A>]) -> &Self {
        /// A doubling, less a Frobenius step, in additions; times the positions for each digit.
        const POSITIONS_PER_DOUBLING: usize = 3;

        let Self::Tau(tau) = self else { return self };
        let lengths = || terms.iter().map(|term| term.scalar.bits());
        let extra_positions: usize = lengths().map(|bits| tau.length(bits) - bits).sum();
        let saved = POSITIONS_PER_DOUBLING * lengths().max().unwrap_or(0);
        if extra_positions < saved { self } else { &Self::Two }
    }
}

/// The residue of an odd `x` modulo 2^`width` that is nearest to zero.
#[inline]
pub fn centered(x: i64, width: usize) -> i64 {
    x << (64 - width) >> (64 - width)
}

fn non_adjacent_form(k: &Uint, width: usize, mut emit: impl FnMut(Digit)) {
    // What is left to write is (k >> position) + carry.
    let (mut position, mut carry) = (0, 0);
    let bits = k.bits();
    while position < bits + carry as usize {
        let rest = k.word_at(position).wrapping_add(carry);
        if rest.is_multiple_of(2) {
            // Passing over zeros, or over ones with a carry, leaves the carry as it is.
            position += rest.trailing_zeros() as usize;
        } else {
            let value = centered(rest as i64, width);
            emit(Digit { position: position as u16, value: value as i16 });
            (position, carry) = (position + width, u64::from(value < 0));
        }
    }
}

/// Booth's signed digit for the `width` bits of k from `position` up: at most 2^(`width` − 1) in
/// size. It needs no carry, so windows can be read in any order and have any widths. Those that
/// tile the bits of k, and one bit more, sum to k.
#[inline]
pub fn window(k: &Uint, position: usize, width: usize) -> i32 {
    let with_bit_below = if position == 0 { k.0[0] << 1 } else { k.word_at(position - 1) };
    (centered(with_bit_below as i64, width + 1) as i32 + 1) >> 1
}
