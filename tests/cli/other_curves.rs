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
    for (count, algorithm) in
        [(20, "single"), (100, "lockstep"), (4, "n-prime --msm straus"), (100, "n-prime")]
    {
        let share = doublings("secp256k1", count, algorithm) / doublings("P-256", count, algorithm);
        assert!((0.4..0.65).contains(&share), "{algorithm}: {share}");
    }
}
