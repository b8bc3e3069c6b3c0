//! Forged batches, against a verifier on big integers that shares no code with ecbv.

mod binary;
mod bip340;
mod constants;
mod ecdsa;
mod ed25519;
mod forgeries;
mod group;
mod prime;

use serde_json::Value;

use crate::support::read_records;
use crate::vectors;
use constants::reference_for;

trait Reference {
    /// The flags of `verify` for each rule set, the default first.
    fn rule_flags(&self) -> &'static [&'static str];

    /// Whether the record is valid, under each rule set.
    fn accepts(&self, record: &Value) -> Vec<bool>;
}

/// `None` if the field is absent, or is not hex.
fn hex_field(record: &Value, field: &str) -> Option<Vec<u8>> {
    const_hex::decode(record[field].as_str()?).ok()
}

#[test]
#[ignore = "needs the vectors that ECBV_VECTORS names"]
fn the_reference_verifier_gives_the_verdicts_of_the_edge_vectors() {
    for curve in ["P-192", "K-163", "K-233", "B-163", "Ed25519"] {
        let reference = reference_for(curve);
        let fields = match curve {
            "Ed25519" => &["expect", "expect_zip215", "expect_cofactorless"][..],
            _ => &["expect"],
        };
        for record in vectors::edge_files(curve).iter().flat_map(read_records) {
            for (field, is_valid) in fields.iter().zip(reference.accepts(&record)) {
                assert_eq!(record[field] == "valid", is_valid, "{field}: {record}");
            }
        }
    }
}
