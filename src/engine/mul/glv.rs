//! The endomorphism φ(x, y) = (β·x, y) of y² = x³ + b, as on secp256k1 (Gallant, Lambert and
//! Vanstone 2001).
//!
//! β is a cube root of 1 in the field, and φ multiplies by a cube root λ of 1 modulo n, for one
//! field product. So k·P = k₀·P + k₁·φ(P) with halves of about √n, which takes half the doublings.
//! Needs a curve of prime order.

use num_bigint::{BigInt, BigUint};

use super::lattice::Lattice;
use super::ratio::SignedInteger;
use super::recode::{Base, Digit};
use super::straus::{self, Row};
use super::{Term, eisenstein};
use crate::engine::collect::{CollectVec, MapVec};
use crate::engine::curve::{Group, Rotation};
use crate::engine::field::{Order, Uint};

/// Room for a scalar of 256 bits, and for rounding it well.
const LIMBS: usize = 5;

pub struct Glv<A> {
    rotate: Box<dyn Fn(&A) -> A + Send + Sync>,
    splitter: Splitter,
}

struct Splitter {
    order: Order,
    lattice: Lattice<LIMBS>,
}

/// The digits of k₀ and k₁.
pub struct Halves<A> {
    digits: [Vec<Digit>; 2],
    /// What the digits of k₁ index, in place of odd multiples.
    images: Vec<A>,
}

impl<A> Halves<A> {
    pub fn rows<'a>(&'a self, row: &'a [A]) -> [Row<'a, A>; 2] {
        [(&self.digits[0], row), (&self.digits[1], &self.images)]
    }
}

impl<A: Copy> Glv<A> {
    /// For a curve over GF(p). `None` if n is too long.
    pub fn new(rotation: Rotation<A>, p: &Uint, order: &Order) -> Option<Self> {
        let splitter = Splitter::new(&rotation.beta, p, order)?;
        Some(Self { rotate: rotation.apply, splitter })
    }

    /// The digits of both halves of k, by `expand`. `row` has the odd multiples of its point.
    pub fn split(&self, k: &Uint, row: &[A], expand: &dyn Fn(&Uint) -> Vec<Digit>) -> Halves<A> {
        let [first_half, mut digits] = self.splitter.digits(k, expand);
        // G's row is far longer than a half has digits, so only the entries in use are mapped.
        let image = |(i, digit): (i16, &mut Digit)| {
            let point = &row[usize::from(digit.value.unsigned_abs() / 2)];
            digit.value = digit.value.signum() * (2 * i + 1);
            (self.rotate)(point)
        };
        let images = (0..).zip(&mut digits).map(image).collect_vec();
        Halves { digits: [first_half, digits], images }
    }

    /// Many short sums in lockstep, with digits that serve both halves. Sum i is of the next `sizes[i]` terms.
    pub fn each<G: Group<Affine = A>>(
        &self,
        group: &G,
        terms: &[Term<A>],
        sizes: &[usize],
    ) -> Vec<A> {
        let digits = terms.map_vec(|term| eisenstein::digits(&self.splitter.split(&term.scalar)));
        let entries = eisenstein::rows(group, &terms.map_vec(|term| term.point), &self.rotate);
        let rows = digits.iter().map(Vec::as_slice).zip(entries.chunks(eisenstein::ROW_LEN));
        straus::each(group, Base::Two, &rows.collect_vec(), sizes)
    }

    /// The same sum, with two terms for each. A scalar that is short already has 0 as its second half.
    pub fn halves<G: Group<Affine = A>>(&self, group: &G, terms: &[Term<A>]) -> Vec<(Uint, A)> {
        let mut halves = Vec::with_capacity(2 * terms.len());
        for term in terms {
            let [low, high] = self.splitter.split(&term.scalar);
            let image = if high.size.is_zero() { *term.point } else { (self.rotate)(term.point) };
            halves.push((low.size, group.signed(term.point, low.negative)));
            halves.push((high.size, group.signed(&image, high.negative)));
        }
        halves
    }
}

impl Splitter {
    /// The Frobenius map is a + b·φ, with trace 2a − b = p + 1 − n and norm a² − ab + b² = p. That
    /// fixes b up to its sign, and a + b·β ≡ 0 (mod p) fixes the sign. Frobenius moves no point, so
    /// (a − 1) + b·φ is 0 on the curve, and so is φ times that, with φ² = −1 − φ.
    fn new(beta: &Uint, p: &Uint, order: &Order) -> Option<Self> {
        if order.bits() > 64 * (LIMBS - 1) {
            return None;
        }
        let [beta, p, n] = [beta, p, order.n()].map(|x| BigInt::from(BigUint::from(*x)));
        let trace = &p + 1_u8 - n;
        let size = ((4_u8 * &p - &trace * &trace) / 3_u8).sqrt();
        let mut choices = [-&size, size].into_iter().map(|b| [(&trace + &b) / 2_u8, b]);
        let [a, b] = choices.find(|[a, b]| (a + b * &beta) % &p == BigInt::ZERO)?;
        let a = a - 1_u8;
        let rotated = [-&b, &a - &b];
        Some(Self { order: order.clone(), lattice: Lattice::new([[a, b], rotated]) })
    }

    /// A scalar that is short already, such as a batch's coefficient, stays whole.
    fn split(&self, k: &Uint) -> [SignedInteger; 2] {
        let is_short = 16 * k.bits() <= 9 * self.order.bits();
        let pair = match is_short {
            true => [*k, Uint::ZERO],
            false => self.lattice.reduce(&self.order.reduce(*k)),
        };
        pair.map(SignedInteger::from_twos_complement)
    }

    fn digits(&self, k: &Uint, expand: &dyn Fn(&Uint) -> Vec<Digit>) -> [Vec<Digit>; 2] {
        self.split(k).map(|half| {
            let mut digits = expand(&half.size);
            digits.iter_mut().filter(|_| half.negative).for_each(|digit| digit.value *= -1);
            digits
        })
    }
}
