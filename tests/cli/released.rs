//! The files that released versions wrote still open, and signing still gives their bytes.

use crate::support::{VALID, ecbv, read_text};

const FOLDER: &str = "fixtures/released/format-1";

#[test]
fn keys_and_batches_of_format_1() {
    for curve in ["P-256", "Ed25519"] {
        let (signed, generated) =
            (format!("{FOLDER}/{curve}.signed.jsonl"), format!("{FOLDER}/{curve}.gen.jsonl"));
        assert_eq!(
            ecbv(&format!("verify --key {FOLDER}/{curve}.pub.pem {signed}")).verdicts(),
            [VALID; 2]
        );
        assert_eq!(ecbv(&format!("verify {generated}")).verdicts(), [VALID, "equation", VALID]);

        let sign = ecbv(&format!("sign --key {FOLDER}/{curve}.pem --lines --hint recid"));
        assert_eq!(sign.stdin("one\ntwo\n").ok(), read_text(signed));
        let generate =
            ecbv(&format!("gen --curve {curve} --count 3 --signers 2 --corrupt 1 --seed 7"));
        assert_eq!(generate.ok(), read_text(generated));
    }
}

#[test]
fn benchmark_results_of_format_1() {
    let file = format!("{FOLDER}/bench.json");
    let saved: serde_json::Value = serde_json::from_str(&read_text(&file)).unwrap();
    assert_eq!(ecbv(&format!("bench --from {file}")).json(), saved);
    ecbv(&format!("compare {file} {file}")).exits(0);
}
