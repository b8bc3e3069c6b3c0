//! `dsa`, which is verified one record at a time.

use serde_json::json;

use super::bytes;
use crate::support::{VALID, ecbv, generate, invalid_indices, read_records, with};

#[test]
fn signatures_by_openssl_are_valid() {
    let records = read_records("fixtures/dsa.jsonl");
    assert_eq!(ecbv("verify").batch(&records).verdicts(), [VALID; 3]);
    let changed: Vec<_> = records.iter().map(|record| with(record, "text", "other")).collect();
    assert_eq!(ecbv("verify").batch(&changed).verdicts(), ["equation"; 3]);
}

#[test]
fn no_batch_test_runs() {
    let batch = generate("--scheme dsa --count 8 --signers 2 --corrupt 5");
    let report = ecbv("verify").batch(&batch).json();
    assert_eq!((invalid_indices(&report), &report["algorithms"]), (vec![5], &json!(["single"])));
    ecbv("verify --algorithm n-prime").batch(&batch).fails("n-prime does not run on dsa", "");
}

#[test]
fn r_and_s_must_be_in_range() {
    let record = &generate("--scheme dsa --count 1")[0];
    let filled = |range: std::ops::Range<usize>, byte| {
        let mut signature = bytes(record, "sig");
        signature[range].fill(byte);
        with(record, "sig", const_hex::encode(signature))
    };
    let batch = [filled(0..32, 0), filled(32..64, 0), filled(0..32, 0xff), filled(32..64, 0xff)];
    assert_eq!(ecbv("verify").batch(&batch).verdicts(), ["range"; 4]);
    let batch = [with(record, "sig", "00"), with(record, "pub", format!("{:0512x}", 1))];
    assert_eq!(ecbv("verify").batch(&batch).verdicts(), ["signature", "key"]);
}
