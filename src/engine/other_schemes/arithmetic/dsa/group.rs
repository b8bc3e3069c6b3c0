//! The integers modulo p, up to sign, as a [`Group`]: its "sums" are products.
//!
//! p = 2qr + 1 with q and r prime and r > q, so this group has order qr and no small subgroup in
//! which an error could hide from a coefficient. `scripts/find_dsa_group.py` derives the numbers.

use crypto_bigint::modular::{ConstMontyForm, ConstMontyParams};
use crypto_bigint::{U2048, const_monty_params};

use crate::engine::arch::ops::{self, Op};
use crate::engine::curve::{Domain, Group};
use crate::engine::field::{Order, Uint};

pub const P: &str = "\
    b339c375ca5031b86db805ad066e0d71dcf3d63f340213f79decd0d8b752d45f\
    0c1227ce14a8fdea09ffe1c7483eae748794a50ec1461c8eb05bfa01263500e2\
    b7314f0a86526b066ededceef5d3c21257fd09fd9b5685f6fcd4671294a55912\
    d92dd06d71abc878c018ffb4a292f1d1a7efb104437561af3da50120d77c1752\
    3f526c6d872beabdd75d8560418ed71fbc6eeb566077cf39db15c2992fef601f\
    a1b61c460e54068414c34429cf24725352b010f30ee77a4382ec844737ba7eb7\
    1e599b570b6cd4c9d452296603f93f3d412ebf9a876a619399cf51d6c3d4d385\
    dbe5ff6292174c09b59c085a3bf7778a98ebfcf98e8684742c9126f5ff2c9797";
pub const Q: Uint =
    Uint::from_hex("df04a312068874737862882c2c6d687bd494b2f904fc4d32de7c88a8dac92e87");
/// Of order q.
pub const G: &str = "\
    3035d66de0aea28c8114d68d5739c8c4f462108a4b8279eaa451df840a75d0d0\
    42f4f1510412233403bafaa0a0e4178a0d5b8fcdcfcd81b9d20a23959767a15b\
    59912cf99d6c08045fa0feb2dd07384dc0e3d2c953be328799f4bca748f783d2\
    f8b30453181620c7d7f2daa7832bb4ce92b0bb22156eb81769fda44417edfdc7\
    2b6ec577ab0580e34ca0c81386caa42cd14e1fd77b001916934ab5729c1971d8\
    961bf0732bc828e69f367b197d851ff0e443a5a7cbcfb5649dbce35c8324d239\
    54831148249b612a341c847d850121941c7175f47e5f98af446df4a233912644\
    611e03d194efc1cbcd8e24e6322c032629cf66d65cbaf0d7f4976722a551f70d";

/// The length of a residue's encoding.
pub const BYTES: usize = U2048::BYTES;

const_monty_params!(Modulus, U2048, P);
type Residue = ConstMontyForm<Modulus, { U2048::LIMBS }>;

/// A numerator and a denominator, where `None` is a 1 that costs no product.
///
/// Inverting is a swap, so signed digits are as cheap here as on a curve. Nothing is ever divided
/// out, and `==` may therefore miss that two fractions are equal: compare with `is_identity`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fraction([Option<Residue>; 2]);

impl Fraction {
    /// `None` unless the big-endian number is from 1 to p − 1.
    pub fn decode(bytes: &[u8; BYTES]) -> Option<Self> {
        let x = U2048::from_be_slice(bytes);
        let is_unit = x != U2048::ZERO && x < *Modulus::PARAMS.modulus().as_ref();
        is_unit.then(|| Self([Some(Residue::new(&x)), None]))
    }

    /// Big-endian. `None` if it has a denominator, as no product by unsigned digits does.
    pub fn encode(&self) -> Option<[u8; BYTES]> {
        let [above, _] = self.parts();
        let bytes = self.0[1].is_none().then(|| above.retrieve().to_be_bytes())?;
        bytes[..].try_into().ok()
    }

    /// Whether it is 1, and not just ±1.
    pub fn is_one(&self) -> bool {
        let [above, below] = self.parts();
        above == below
    }

    fn parts(&self) -> [Residue; 2] {
        self.0.map(|part| part.unwrap_or(Residue::ONE))
    }
}

#[derive(Clone, Copy)]
pub struct Residues;

impl Residues {
    pub fn domain() -> Domain<Self> {
        let generator = Fraction([Some(Residue::new(&U2048::from_be_hex(G))), None]);
        // The cofactor r is too long for the field, and sums never look at it.
        Domain { curve: Self, generator, order: Order::new(Q), cofactor: 1 }
    }
}

#[inline(never)]
fn product(op: Op, a: &Residue, b: &Residue) -> Residue {
    ops::count(op, 1);
    a.mul(b)
}

impl Group for Residues {
    type Affine = Fraction;
    type Point = Fraction;

    fn identity(&self) -> Fraction {
        Fraction([None, None])
    }

    fn is_identity(&self, x: &Fraction) -> bool {
        let [above, below] = x.parts();
        above == below || above == -below
    }

    fn project(&self, x: &Fraction) -> Fraction {
        *x
    }

    fn normalize(&self, fractions: &[Fraction]) -> Vec<Fraction> {
        fractions.to_vec()
    }

    fn signed(&self, x: &Fraction, negate: bool) -> Fraction {
        Fraction([x.0[usize::from(negate)], x.0[usize::from(!negate)]])
    }

    fn neg(&self, x: &Fraction) -> Fraction {
        self.signed(x, true)
    }

    fn add(&self, x: &Fraction, y: &Fraction) -> Fraction {
        Fraction([0, 1].map(|part| match (&x.0[part], &y.0[part]) {
            (Some(a), Some(b)) => Some(product(Op::Mul, a, b)),
            (a, b) => a.or(*b),
        }))
    }

    fn add_affine(&self, x: &Fraction, y: &Fraction) -> Fraction {
        self.add(x, y)
    }

    fn double(&self, x: &Fraction, times: usize) -> Fraction {
        let raise = |a| (0..times).fold(a, |a, _| product(Op::Square, &a, &a));
        Fraction(x.0.map(|part| part.map(raise)))
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;

    use super::*;

    /// Miller and Rabin's test.
    fn is_prime(n: &BigUint) -> bool {
        let last = n - 1_u8;
        let twos = last.trailing_zeros().unwrap();
        [2_u8, 3, 5, 7, 11, 13, 17, 19].into_iter().all(|base| {
            let first = BigUint::from(base).modpow(&(&last >> twos), n);
            let squares = std::iter::successors(Some(first.clone()), |x| Some(x * x % n));
            first == 1_u8.into() || squares.take(twos as usize).any(|x| x == last)
        })
    }

    #[test]
    fn the_group_has_no_small_subgroup_but_the_signs() {
        let [p, g] = [P, G].map(|hex| BigUint::parse_bytes(hex.as_bytes(), 16).unwrap());
        let q = BigUint::from(Q);
        let r = (&p >> 1_u8) / &q;
        assert_eq!(&q * &r * 2_u8 + 1_u8, p);
        assert_eq!([p.bits(), q.bits(), r.bits()], [2048, 256, 1791]);
        assert!(is_prime(&p) && is_prime(&q) && is_prime(&r));
        assert!(!is_prime(&(&q * &q)));
        assert_eq!(g, BigUint::from(2_u8).modpow(&(r * 2_u8), &p));
        assert!(g.bits() > 1);
    }
}
