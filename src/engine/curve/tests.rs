use super::toy::{self, affine, plus, points, times};
use super::*;
use crate::engine::field::PrimeField;

/// A test that applies to every family alike.
macro_rules! on_every_family {
    ($check:ident) => {{
        use $crate::engine::curve::{Domain, Edwards, Visitor, Weierstrass};

        #[derive(Clone)]
        struct Check;
        impl Visitor for Check {
            type Output = ();

            fn weierstrass<C: Weierstrass>(self, domain: Domain<C>) {
                $check(&domain)
            }

            fn edwards<F: $crate::engine::field::PrimeField>(self, domain: Domain<Edwards<F>>) {
                $check(&domain)
            }
        }
        Check
    }};
}
pub(crate) use on_every_family;

/// All the formulas agree, on every pair of points, and obey the laws of a group.
#[test]
fn group_law() {
    fn check<C: Curve>(&Domain { curve, generator, .. }: &Domain<C>) {
        let points = points(&curve);
        // The same point with some other Z.
        let shift = curve.signed(&generator, true);
        let scrambled =
            |p| curve.add_affine(&curve.add_affine(&curve.project(p), &generator), &shift);
        for p in &points {
            let sums: Vec<_> = points.iter().map(|q| plus(&curve, p, q)).collect();
            assert_eq!(sums[0], *p);
            assert_eq!(plus(&curve, p, &curve.signed(p, true)), points[0]);
            assert_eq!(affine(&curve, curve.neg(&scrambled(p))), curve.signed(p, true));
            assert_eq!(affine(&curve, curve.double(&scrambled(p), 1)), plus(&curve, p, p));
            assert_eq!(curve.is_identity(&scrambled(p)), *p == points[0]);
            for (q, sum) in points.iter().zip(&sums) {
                assert!(points.contains(sum));
                assert_eq!(affine(&curve, curve.add(&scrambled(q), &scrambled(p))), *sum);
                assert_eq!(
                    plus(&curve, sum, &generator),
                    plus(&curve, p, &plus(&curve, q, &generator))
                );
            }

            for count in [3, points.len()] {
                let mut lanes = curve.lanes(count);
                let lane_ids = || (0..count as u32).zip(&points);
                lanes.add(
                    &lane_ids()
                        .map(|(lane, point)| Addend { point, lane, negate: false })
                        .collect::<Vec<_>>(),
                );
                let (point, negate) = (&curve.signed(p, true), true);
                lanes.add(
                    &lane_ids().map(|(lane, _)| Addend { point, lane, negate }).collect::<Vec<_>>(),
                );
                lanes.double(2);
                let expected: Vec<_> =
                    sums[..count].iter().map(|p| times(&curve, &Uint::new(4), p)).collect();
                assert_eq!(lanes.finish(), expected);
            }
        }
    }
    toy::visit_all(on_every_family!(check));
}

#[test]
fn lifting_finds_every_point_and_no_other() {
    fn check<C: Curve>(curve: &C, known: usize, finite: &[C::Affine]) {
        let signs = curve.signs(finite);
        for value in crate::engine::field::toy::elements::<C::F>() {
            for sign in [false, true] {
                let fits = |&i: &usize| curve.coordinates(&finite[i])[known] == value;
                let expected = (0..finite.len()).filter(fits).min_by_key(|&i| signs[i] != sign);
                assert_eq!(curve.lift(&[(value, sign)])[0], expected.map(|i| finite[i]));
            }
        }
    }

    #[derive(Clone)]
    struct Check;
    impl Visitor for Check {
        type Output = ();

        fn weierstrass<C: Weierstrass>(self, Domain { curve, order, .. }: Domain<C>) {
            let points = points(&curve);
            check(&curve, 0, &points[1..]);
            let mut kept: Vec<_> = points[1..].iter().copied().map(Some).collect();
            curve.keep_subgroup(&mut kept);
            for (p, kept) in points[1..].iter().zip(kept) {
                assert_eq!(kept.is_some(), times(&curve, order.n(), p) == points[0]);
            }
        }

        fn edwards<F: PrimeField>(self, Domain { curve, .. }: Domain<Edwards<F>>) {
            check(&curve, 1, &points(&curve));
        }
    }
    toy::visit_all(Check);
}

#[test]
fn secret_multiplication_matches_the_public_one() {
    fn check<C: Curve>(Domain { curve, generator, order, .. }: &Domain<C>) {
        let n = order.n();
        assert_eq!(times(curve, n, generator), curve.identity());
        let all_or_ends = (1..if order.bits() < 8 { n.0[0] } else { 3 }).map(Uint::new);
        for k in all_or_ends.flat_map(|k| [k, *n - k]).chain([*n >> 1]) {
            let expected = curve.coordinates(&times(curve, &k, generator));
            assert_eq!(curve.mul_ct(generator, &k, order.bits()), expected, "{k:?}");
        }
    }
    toy::visit_all(on_every_family!(check));
    CurveId::all().for_each(|curve| curve.visit(on_every_family!(check)));
}

#[test]
fn names_and_aliases() {
    for curve in CurveId::all() {
        for name in curve.aliases.iter().chain([&curve.name]) {
            assert_eq!(CurveId::from_name(&name.to_uppercase()), Some(curve));
        }
        assert_eq!(CurveId::from_oid(curve.oid), Some(curve));
    }
    assert_eq!(CurveId::from_name("p256").unwrap().name, "P-256");
    assert_eq!(CurveId::from_name("sect163r1"), None);
}
