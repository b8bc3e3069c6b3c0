use std::collections::HashMap;

use super::*;
use ecbv::engine::curve::Symbolic;
use ecbv::engine::mul::strings::log2;

fn digit_sets<C: Curve>(curve: &C) -> Vec<DigitSet> {
    let mut sets =
        vec![DigitSet::unsigned(2), DigitSet::signed(Base::Two, 2), DigitSet::fractional(3, 1)];
    sets.extend(curve.frobenius_trace().map(|_| DigitSet::signed(Base::Tau, 2)));
    sets
}

/// Every way to apply every kind of coefficient, against doubling and adding.
fn check_randomizations<C: Symbolic>(domain: &Domain<C>) {
    let Domain { curve, generator, order, .. } = domain;
    let (multiples, rng) = (Multiples::new(domain), &mut ChaCha8Rng::seed_from_u64(5));
    let (bits, count) = if order.bits() < 8 { (order.bits() - 1, 60) } else { (140, 3) };
    let points: Vec<_> = (0..count).map(|_| times(curve, &order.random(rng), generator)).collect();
    let mut randomizations = vec![(Coefficients::Integers { bits, digits: None }, Method::Ladder)];
    for digits in digit_sets(curve) {
        let strings = Strings::lightest(digits, Strings::longest(digits, order.n()).max(1), bits);
        for set in
            [Coefficients::Integers { bits, digits: Some(digits) }, Coefficients::Strings(strings)]
        {
            randomizations.extend([(set, Method::Numeric), (set, Method::Seminumeric)]);
        }
    }
    for (coefficients, method) in randomizations {
        let drawn: Vec<_> = points.iter().map(|_| multiples.draw(&coefficients, rng)).collect();
        let products: Vec<_> = drawn.iter().zip(points.iter().copied()).collect();
        let found = multiples.products(&Randomization { coefficients, method }, &products, 2);
        let mut total = curve.identity();
        for (&(z, p), found) in products.iter().zip(found) {
            let product = times(curve, &z.value, &p);
            total = plus(curve, &total, &product);
            // The ladder cannot recover a y from infinity.
            let expected = times(curve, &Uint::new(4), &product);
            let is_last = method == Method::Ladder && expected == curve.signed(&p, true);
            assert!(
                found == Some(expected) || (is_last && found.is_none()),
                "{coefficients:?}, {method:?}"
            );
        }
        if let Some(digits) = coefficients.digits() {
            let terms: Vec<_> = drawn.iter().zip(&points).collect();
            assert_eq!(affine(curve, multiples.sum_by_digits(digits, &terms)), total);
        }
    }
}

#[test]
fn randomizations_agree() {
    toy::visit_all(on_every_family!(check_randomizations));
    CurveId::all().for_each(|curve| curve.visit(on_every_family!(check_randomizations)));
}

/// At the greatest length, the strings drawn are as many as the count says, are different non-zero
/// numbers modulo n, and are equally likely.
#[test]
fn strings_are_uniform_over_distinct_values() {
    fn check<C: Symbolic>(domain: &Domain<C>) {
        let (multiples, rng) = (Multiples::new(domain), &mut ChaCha8Rng::seed_from_u64(6));
        for digits in digit_sets(&domain.curve) {
            let length = Strings::longest(digits, domain.order.n());
            for strings in (1..4).map(|weight| Strings { digits, length, weight }) {
                let count = usize::try_from(strings.count()).unwrap();
                let mut seen = HashMap::<_, usize>::new();
                for _ in 0..400 * count {
                    *seen
                        .entry(multiples.draw(&Coefficients::Strings(strings), rng).value)
                        .or_default() += 1;
                }
                assert_eq!(seen.len(), count, "{strings:?}");
                assert!(
                    seen.iter()
                        .all(|(value, times)| !value.is_zero() && (310..490).contains(times))
                );
            }
        }
    }
    toy::visit_all(on_every_family!(check));
}

#[track_caller]
fn assert_security(digits: DigitSet, length: usize, weight: usize, printed: f64) {
    let bits = log2(&Strings { digits, length, weight }.count());
    assert!((bits - printed).abs() < 0.1, "{bits} for {digits:?}");
}

/// Cheon and Lee (2015), Table 2. Signed and unsigned digits are equally many.
#[test]
fn security_of_integer_strings() {
    let rows = [
        (1, 230, 27, 116.4),
        (2, 230, 21, 116.0),
        (3, 228, 17, 114.1),
        (4, 227, 15, 116.8),
        (5, 226, 13, 116.0),
    ];
    let n = CurveId::known("K-233").unwrap().n;
    for (w, m, t, printed) in rows {
        assert_security(DigitSet::unsigned(w), m, t, printed);
        if w > 1 {
            assert_security(DigitSet::signed(Base::Two, w), m, t, printed);
            assert_eq!(Strings::longest(DigitSet::signed(Base::Two, w), &n), m);
        }
    }
}

/// Table 3, from w = 2 up.
#[test]
fn security_of_tau_adic_strings() {
    let lengths = [226, 225, 223, 221, 219, 217, 215, 213, 211, 209, 207];
    let weights = [21, 18, 15, 13, 12, 11, 10, 9, 8, 8, 7];
    let printed = [115.4, 118.7, 116.4, 115.5, 118.8, 120.5, 120.3, 118.1, 114.1, 121.4, 114.5];
    let n = CurveId::known("K-233").unwrap().n;
    for i in 0..11 {
        let digits = DigitSet::signed(Base::Tau, i + 2);
        assert_security(digits, lengths[i], weights[i], printed[i]);
        assert_eq!(Strings::longest(digits, &n), lengths[i]);
        assert_eq!(Strings::lightest(digits, lengths[i], 114).weight, weights[i]);
    }
}

#[test]
fn bos_coster_is_quick_on_very_unequal_scalars() {
    fn check<C: Curve>(domain: &Domain<C>) {
        let Domain { curve, generator: point, order, .. } = domain;
        let terms =
            [*order.n() - Uint::ONE, Uint::new(3), Uint::ONE].map(|scalar| Term { scalar, point });
        let (sum, counts) = ops::measure(|| bos_coster::sum(curve, &terms)).unwrap();
        assert_eq!(affine(curve, sum), times(curve, &Uint::new(3), point));
        assert!(counts.point_add + counts.point_double < 3 * order.bits() as u64);
    }
    CurveId::known("P-256").unwrap().visit(on_every_family!(check));
}

/// With wide digits, an expansion on K-571 can be longer than any scalar.
#[test]
fn a_sum_by_digits_takes_positions_past_the_widest_integer() {
    fn check<C: Symbolic>(domain: &Domain<C>) {
        let Domain { curve, generator, .. } = domain;
        let z = Coefficient {
            value: Uint::ZERO,
            digits: vec![recode::Digit { position: 577, value: 3 }],
        };
        let sum = Multiples::new(domain)
            .sum_by_digits(DigitSet::signed(Base::Tau, 4), &[(&z, generator)]);
        let expected =
            curve.frobenius(&curve.project(&times(curve, &Uint::new(3), generator)), 577);
        assert_eq!(affine(curve, sum), affine(curve, expected));
    }
    CurveId::known("K-571").unwrap().visit(on_every_family!(check));
}
