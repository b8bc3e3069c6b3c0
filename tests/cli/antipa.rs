//! `verify --algorithm antipa`. Its verdicts are tested along with the other algorithms'.

use crate::support::{ecbv, generate};

#[test]
fn it_takes_half_the_doublings_for_each_point_that_it_tries() {
    for (curve, bits) in [("P-256", 256.0), ("B-163", 163.0)] {
        for (hint, share) in [("point", 0.45..0.55), ("recid", 0.45..0.55), ("none", 0.6..0.9)] {
            let records = generate(&format!("--curve {curve} --count 60 --hint {hint}"));
            let report = ecbv("verify --algorithm antipa --count-ops").batch(&records).json();
            let doublings = report["ops"]["point_double"].as_f64().unwrap() / 60.0;
            assert_eq!(report["valid"], 60);
            assert!(share.contains(&(doublings / bits)), "{curve} {hint}: {doublings}");
        }
    }
}

/// An even t would erase R's component of order 2.
#[test]
fn it_stays_exact_without_the_sanity_check() {
    let forge = "forge --curve K-163 --attack torsion-r2-single --hint point --count 1 --seed";
    let records: Vec<_> =
        (0..12).flat_map(|seed| ecbv(&format!("{forge} {seed}")).records()).collect();
    let verdicts = ecbv("verify --algorithm antipa --no-sanity-check").batch(&records).verdicts();
    assert_eq!(verdicts, ["equation"; 12]);
}
