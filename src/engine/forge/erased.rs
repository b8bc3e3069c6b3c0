//! The few operations that the attacks need from a curve, with the field type erased. This is the
//! only generic code in the module.

use std::marker::PhantomData;

use crate::engine::curve::{Curve, Domain, Edwards, Visitor, Weierstrass};
use crate::engine::field::{Field, Order, PrimeField, Secrecy, Uint};
use crate::engine::scheme::Coordinates;

/// A finite field, whose elements are the integers below its size.
pub trait Arithmetic: Send + Sync {
    fn size(&self) -> Uint;
    fn sum(&self, a: &Uint, b: &Uint) -> Uint;
    fn negative(&self, a: &Uint) -> Uint;
    fn product(&self, a: &Uint, b: &Uint) -> Uint;
    /// 1/a, or 0 for 0.
    fn inverse(&self, a: &Uint) -> Uint;
}

/// The group of all the points of a curve. A pair that is not on it stands for the neutral element.
pub trait Law: Send + Sync {
    fn neutral(&self) -> Coordinates;
    fn lift(&self, known: &Uint, sign: bool) -> Option<Coordinates>;
    fn negative(&self, p: &Coordinates) -> Coordinates;
    fn sum(&self, p: &Coordinates, q: &Coordinates) -> Coordinates;
    /// k acts as an integer, so p may have any order.
    fn multiple(&self, k: &Uint, p: &Coordinates) -> Coordinates;
}

pub struct Erased {
    pub field: Box<dyn Arithmetic>,
    pub law: Box<dyn Law>,
    pub generator: Coordinates,
}

pub struct Erase;

impl Visitor for Erase {
    type Output = Erased;

    fn weierstrass<C: Weierstrass>(self, domain: Domain<C>) -> Erased {
        erase(domain)
    }

    fn edwards<F: PrimeField>(self, domain: Domain<Edwards<F>>) -> Erased {
        erase(domain)
    }
}

fn erase<C: Curve>(domain: Domain<C>) -> Erased {
    let law = AllPoints(domain.curve);
    let generator = law.write(domain.generator);
    Erased { field: Box::new(BaseField::<C::F>(PhantomData)), law: Box::new(law), generator }
}

fn element<F: Field>(value: &Uint) -> F {
    F::from_uint(value).expect("a field element")
}

struct BaseField<F>(PhantomData<F>);

impl<F: Field> Arithmetic for BaseField<F> {
    fn size(&self) -> Uint {
        F::SIZE
    }

    fn sum(&self, a: &Uint, b: &Uint) -> Uint {
        (element::<F>(a) + element(b)).to_uint()
    }

    fn negative(&self, a: &Uint) -> Uint {
        (-element::<F>(a)).to_uint()
    }

    fn product(&self, a: &Uint, b: &Uint) -> Uint {
        (element::<F>(a) * element(b)).to_uint()
    }

    fn inverse(&self, a: &Uint) -> Uint {
        element::<F>(a).invert().to_uint()
    }
}

impl Arithmetic for Order {
    fn size(&self) -> Uint {
        *self.n()
    }

    fn sum(&self, a: &Uint, b: &Uint) -> Uint {
        self.add(a, b)
    }

    fn negative(&self, a: &Uint) -> Uint {
        self.reduce(*self.n() - *a)
    }

    fn product(&self, a: &Uint, b: &Uint) -> Uint {
        self.mul(a, b)
    }

    fn inverse(&self, a: &Uint) -> Uint {
        if a.is_zero() {
            *a
        } else {
            self.scale(&Uint::ONE, &self.inverses([a].into_iter(), Secrecy::Public)[0])
        }
    }
}

struct AllPoints<C>(C);

impl<C: Curve> AllPoints<C> {
    #[inline(never)]
    fn read(&self, p: &Coordinates) -> C::Affine {
        self.0.point(element(&p.x), element(&p.y)).unwrap_or(self.0.identity())
    }

    #[inline(never)]
    fn write(&self, p: C::Affine) -> Coordinates {
        Coordinates::of(&self.0, &[p])[0]
    }
}

impl<C: Curve> Law for AllPoints<C> {
    fn neutral(&self) -> Coordinates {
        self.write(self.0.identity())
    }

    fn lift(&self, known: &Uint, sign: bool) -> Option<Coordinates> {
        Some(self.write(self.0.lift(&[(C::F::from_uint(known)?, sign)])[0]?))
    }

    fn negative(&self, p: &Coordinates) -> Coordinates {
        self.write(self.0.signed(&self.read(p), true))
    }

    fn sum(&self, p: &Coordinates, q: &Coordinates) -> Coordinates {
        let sum = self.0.add_affine(&self.0.project(&self.read(p)), &self.read(q));
        self.write(self.0.normalize(&[sum])[0])
    }

    fn multiple(&self, k: &Uint, p: &Coordinates) -> Coordinates {
        let (curve, p) = (&self.0, self.read(p));
        let step = |sum, position| match curve.double(&sum, 1) {
            twice if k.bit(position) => curve.add_affine(&twice, &p),
            twice => twice,
        };
        self.write(curve.normalize(&[(0..k.bits()).rev().fold(curve.zero(), step)])[0])
    }
}
