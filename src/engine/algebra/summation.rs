//! SP and S3 (Karati 2014, chapter 4): give each side of the equation a polynomial whose roots are
//! the known coordinates of all its signed sums, and see whether the two share a root.
//!
//! That is Semaev's summation polynomial with one free argument. SP builds it by resultants, S3 by
//! eliminating symbols. For k points it has formal degree 2^(k−1). At that degree the test is
//! exact, even where a signed sum is infinite.

pub use super::polynomial::RootTest;
use super::polynomial::{Polynomial, add_product};
use super::symbolic::Sides;
use super::tower::Element;
use super::{Cut, Problem};
use crate::engine::collect::MapVec;
use crate::engine::curve::{CurveEquation, Relation};
use crate::engine::field::{Called, Field, Ring};

/// SP. Each point may have several candidates for its known coordinate: a side's polynomial is then
/// the product of those for every choice.
pub fn by_resultants<F: Field>(
    equation: &CurveEquation<F>,
    candidates: &[&[F]],
    target: F,
    test: RootTest,
) -> bool {
    let (left, right) = candidates.split_at(Cut::InHalf.left(candidates.len()));
    let (mut left, right) = (side(equation, left[0], &left[1..]), side(equation, &[target], right));
    left.move_to(right.origin);
    left.polynomial.shares_a_root(&right.polynomial, test)
}

/// S3. Never accepts if a symbolic addition breaks down.
pub fn by_elimination<F: Field>(problem: Problem<F>, test: RootTest) -> bool {
    let relations = problem.equation.relations(problem.known);
    Sides::new(problem, &relations, Cut::InHalf).is_some_and(|Sides { left, right }| {
        // Negating all of the left side changes nothing, so its last symbol needs no elimination.
        eliminate(&left.known, 1).shares_a_root(&eliminate(&right.known, 0), test)
    })
}

/// A polynomial in X − `origin`. Shifting the variable moves no root to or from infinity.
struct Centred<F> {
    polynomial: Polynomial<F>,
    origin: F,
}

impl<F: Field> Centred<F> {
    fn move_to(&mut self, origin: F) {
        self.polynomial.shift(origin - self.origin);
        self.origin = origin;
    }
}

/// The summation polynomial of one side, from the candidates of its first point and of the rest.
#[inline(never)]
fn side<F: Field>(equation: &CurveEquation<F>, first: &[F], rest: &[&[F]]) -> Centred<F> {
    let mut so_far = Centred { polynomial: Polynomial(vec![F::ONE]), origin: F::ZERO };
    for &x in first {
        so_far.polynomial = so_far.polynomial.times(&[-x, F::ONE]);
    }
    for candidates in rest {
        let mut product: Option<Centred<F>> = None;
        for &x in *candidates {
            let (origin, third) = third(equation, x);
            so_far.move_to(origin);
            let mut polynomial = extend(&so_far.polynomial, &third);
            if let Some(mut earlier) = product {
                earlier.move_to(origin);
                polynomial = polynomial.times(&earlier.polynomial.0);
            }
            product = Some(Centred { polynomial, origin });
        }
        so_far = product.expect("a point has a candidate");
    }
    so_far
}

/// The third summation polynomial f₃(Y, x, X) = A·Y² + B·Y + C, as A, B and C in X. Both X and Y
/// are measured from an origin, which is given first, and at which four or five of the nine
/// coefficients vanish.
#[inline(never)]
fn third<F: Field>(equation: &CurveEquation<F>, x: F) -> (F, [[F; 3]; 3]) {
    let (x, zero, one) = (Called(x), Called(F::ZERO), Called(F::ONE));
    let (origin, rows) = match *equation {
        CurveEquation::Weierstrass { a1, a2, a4, a6 } => {
            let (a1, a2, a4, a6) = (Called(a1), Called(a2), Called(a4), Called(a6));
            let (b2, b4, b6) = (a1 + a2.double().double(), a4.double(), a6.double().double());
            let b8 = b2 * a6 - a4.square();
            // Tate's b₄, b₆ and b₈ of the curve after the substitution that takes x to 0.
            let triple = |value: Called<F>| value.double() + value;
            let c4 = (triple(x).double() + b2) * x + b4;
            let c6 = ((x.double().double() + b2) * x + b4.double()) * x + b6;
            let c8 = (((triple(x) + b2) * x + triple(b4)) * x + triple(b6)) * x + b8;
            (x, [[zero, zero, one], [-c6, -c4, zero], [-c8, -c6, zero]])
        }
        CurveEquation::Edwards { d } => {
            let (d, x2) = (Called(d), x.square());
            let (outer, middle) = (one + d * x2, -(x + d * x).double());
            (zero, [[outer, zero, d - d * x2], [zero, middle, zero], [x2 - one, zero, outer]])
        }
    };
    let bare = |[a, b, c]: [Called<F>; 3]| [a.0, b.0, c.0];
    (origin.0, [bare(rows[0]), bare(rows[1]), bare(rows[2])])
}

/// Res_Y(f(Y), A·Y² + B·Y + C): from a summation polynomial, the one with a point more.
///
/// That is A^D·f(Y₁)·f(Y₂) for the two roots Y₁, Y₂, found by Horner's rule on both at once. With
/// Fₖ the k-th partial value and Tₖ = Y₁Fₖ₋₁(Y₁) + Y₂Fₖ₋₁(Y₂), the product obeys
/// Nₖ = Y₁Y₂·Nₖ₋₁ + fₖ·(Tₖ + fₖ), and Tₖ follows the recurrence of the roots' power sums. Scaling
/// step k by Aᵏ keeps everything a polynomial of degree 2k. Cost: about 7·D² products.
#[inline(never)]
fn extend<F: Field>(f: &Polynomial<F>, [a, b, c]: &[[F; 3]; 3]) -> Polynomial<F> {
    let minus_b = b.map(F::neg);
    let minus_ac = Polynomial(a.map(F::neg).to_vec()).times(c).0;
    let (&leading, lower) = f.0.split_last().expect("a formal degree");
    let with_room = |constant: &[F]| {
        let mut coefficients = Vec::with_capacity(2 * f.0.len());
        coefficients.extend_from_slice(constant);
        coefficients
    };
    let mut norm = Polynomial(with_room(&[leading.square()]));
    let mut power = Polynomial(with_room(&[F::ONE]));
    // Aᵏ·(Tₖ + fₖ) for the last step, and Aᵏ·(Tₖ + 2fₖ) for the last two.
    let mut once = Polynomial(with_room(&[leading]));
    let mut twice = [with_room(&[]), with_room(&[leading.double()])];
    let spare = &mut with_room(&[]);
    for &coefficient in lower.iter().rev() {
        power.multiply(a, spare);
        once.multiply(&minus_b, spare);
        add_product(&mut once.0, &minus_ac[..if twice[0].is_empty() { 0 } else { 5 }], &twice[0]);
        add_product(&mut once.0, &power.0, &[coefficient]);
        norm.multiply(c, spare);
        add_product(&mut norm.0, &[coefficient], &once.0);
        twice.swap(0, 1);
        twice[1].clone_from(&once.0);
        add_product(&mut twice[1], &power.0, &[coefficient]);
    }
    norm
}

/// The product of X − x over the conjugates of x in all but the first `kept` symbols
/// (Algorithm 4.2). It must not depend on those.
fn eliminate<F: Field>(x: &Element<F>, kept: usize) -> Polynomial<F> {
    let mut polynomial = vec![-x, Element::constant(x.relations(), F::ONE)];
    for _ in kept..x.relations().len() {
        let (Relation { c, d }, _) = polynomial[0].split();
        let halves = polynomial.map_vec(|coefficient| coefficient.split().1);
        // The norm of U·y + V is V·(V + cU) − U·dU.
        let scaled = halves.map_vec(|[v, u]| [v + &u.scale(c), u.scale(d)]);
        polynomial = vec![halves[0][0].scale(F::ZERO); 2 * halves.len() - 1];
        for (i, [v, u]) in halves.iter().enumerate() {
            for (sum, [conjugate_v, du]) in polynomial[i..].iter_mut().zip(&scaled) {
                *sum = &(&*sum + &(v * conjugate_v)) - &(u * du);
            }
        }
    }
    Polynomial(polynomial.map_vec(|coefficient| coefficient.coefficients()[0]))
}
