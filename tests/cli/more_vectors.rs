//! The published vectors of BIP-340, of Ed25519's variants and of the further hashes.

use serde_json::Value;

use crate::support::{VALID, combinations, ecbv, read_records};
use crate::vectors::folder;

fn vectors(name: &str) -> Vec<Value> {
    read_records(folder().join(format!("more/{name}.jsonl")))
}

fn require_expected(flags: &str, records: &[Value]) {
    let verdicts = ecbv(&format!("verify {flags}")).batch(records).verdicts();
    assert_eq!(verdicts.len(), records.len());
    for (record, verdict) in records.iter().zip(verdicts) {
        assert_eq!(record["expect"] == "valid", verdict == VALID, "{}, {flags}", record["id"]);
    }
}

#[test]
#[ignore = "needs the vectors that ECBV_VECTORS names"]
fn bip340_under_every_safe_setting() {
    let records = vectors("bip340");
    assert_eq!(records.len(), 19);
    require_expected("", &records);
    for flags in combinations("--scheme bip340", true) {
        require_expected(&flags, &records);
    }
}

#[test]
#[ignore = "needs the vectors that ECBV_VECTORS names"]
fn ed25519_has_its_variants_and_ed448_is_not_judged() {
    let all = [vectors("rfc8032"), vectors("acvp-eddsa")].concat();
    let (ed448, records): (Vec<_>, Vec<_>) = all.into_iter().partition(|v| v["curve"] == "Ed448");
    assert_eq!(records.len(), 15);
    for flags in ["", "--algorithm single", "--algorithm n-prime", "--rules strict"] {
        require_expected(flags, &records);
    }
    for record in ed448 {
        ecbv("verify").batch(&[record]).exits(2);
    }
}

#[test]
#[ignore = "needs the vectors that ECBV_VECTORS names"]
fn ecdsa_with_sha3_shake_and_truncated_sha512() {
    let records = vectors("acvp-ecdsa");
    assert_eq!(records.len(), 410);
    for flags in ["", "--algorithm single"] {
        require_expected(flags, &records);
    }
}
