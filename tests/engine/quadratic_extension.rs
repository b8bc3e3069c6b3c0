//! Table 4.15 of Karati (2014): the order of each curve over the square of its field.

use ecbv::engine::curve::CurveId;
use num_bigint::BigUint;

/// A curve, the factors of that order over n but for the largest, and the bits of the largest. The
/// thesis gives only the lengths of the other long factors too: 94, 48, 55, 63, 116, 87 and 89 bits.
const FACTORS: [(&str, &[u128], u64); 10] = [
    ("P-192", &[23, 10864375060560251605900677743], 95),
    ("P-224", &[3, 3, 11, 47, 3015283, 40375823, 267983539294927], 118),
    ("P-256", &[3, 5, 13, 179], 241),
    ("P-384", &[], 385),
    ("P-521", &[5, 7, 69697531, 635884237], 461),
    ("K-163", &[2, 2, 2, 653, 6521, 34101072914026637], 85),
    ("K-233", &[2, 2, 2, 92269, 114861079, 130034039, 5062109767067236109], 100),
    ("K-283", &[2, 2, 2], 283),
    ("K-409", &[2, 2, 2, 5616389, 90250595219, 53825825250806581242382638109975931], 234),
    ("K-571", &[2, 2, 2, 83520557720108799306580699, 596201686362718542354710701], 395),
];

fn field_size(curve: CurveId) -> BigUint {
    // Each prime curve has a = −3.
    if curve.is_binary() {
        BigUint::from(1_u8) << curve.bits
    } else {
        BigUint::from(curve.a) + 3_u8
    }
}

/// Fermat's test, which is enough for numbers that nobody chose.
fn is_prime(n: &BigUint) -> bool {
    [2_u8, 3, 5, 7].into_iter().map(BigUint::from).all(|base| base.modpow(n, n) == base % n)
}

#[test]
fn the_orders_factor_as_the_thesis_says() {
    let mut long_factors = Vec::new();
    for (name, factors, bits) in FACTORS {
        let curve = CurveId::known(name).unwrap();
        // The order over the extension is that of the curve times that of its twist.
        let twist = (field_size(curve) + 1_u8) * 2_u8 - BigUint::from(curve.n) * curve.cofactor;
        let mut rest = twist * curve.cofactor;
        for factor in factors.iter().copied().map(BigUint::from) {
            assert!(is_prime(&factor) && (&rest % &factor).bits() == 0, "{name}: {factor}");
            long_factors.extend(Some(factor.bits()).filter(|&bits| bits > 40));
            rest /= factor;
        }
        assert!(is_prime(&rest) && rest.bits() == bits, "{name}: {rest}");
    }
    assert_eq!(long_factors, [94, 48, 55, 63, 116, 87, 89]);
}
