//! What secp256k1 has of its own. Its verdicts, and the Brainpool curves', are tested in `reference`.

use crate::support::{ecbv, generate};

#[test]
fn the_endomorphism_halves_the_doublings() {
    let doublings = |curve, count, algorithm| {
        let flags = format!("--curve {curve} --count {count} --signers all --hint point");
        let verify = ecbv(&format!("verify --count-ops --algorithm {algorithm}"));
        let report = verify.batch(&generate(&flags)).json();
        assert!(report["valid"] == count && report["fallbacks"] == 0, "{report}");
        report["ops"]["point_double"].as_f64().unwrap()
    };
    // In lanes, every third doubling that is left joins an addition, and counts as one.
    let (half, third) = (0.4..0.65, 0.3..0.4);
    for (count, algorithm, expected) in [
        (20, "single", &half),
        (100, "lockstep", &third),
        (4, "n-prime --msm straus", &half),
        (100, "n-prime", &half),
    ] {
        let share = doublings("secp256k1", count, algorithm) / doublings("P-256", count, algorithm);
        assert!(expected.contains(&share), "{algorithm}: {share}");
    }
}
