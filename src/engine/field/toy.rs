//! Fields small enough to try every case in.

use super::declare::{binary_field, prime_field};
use super::modulus::Modulus;
use super::polynomial::Polynomial;
use super::{Field, Uint, backend, binary, pack, prime, reduction, roots};

prime_field! {
    Fp61(P61) { limbs: 1, reduction: reduction::Generic, generator: 2, p: "3d", root_of_unity: "b" }
}

binary_field!(F2m7(T7): 7, 1, 0);

pub fn small<F: Field>(value: u64) -> F {
    F::from_uint(&Uint::new(value)).unwrap()
}

pub fn elements<F: Field>() -> impl Iterator<Item = F> + Clone {
    (0..F::SIZE.0[0]).map(small)
}
