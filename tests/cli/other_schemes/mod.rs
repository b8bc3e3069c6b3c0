//! `dsa`, `dsa-star`, `harn-dsa`, `rsa`, `bls` and `ibs`.

mod forgeries;
mod outside;
mod records;
mod standard_dsa;
mod trust;

use serde_json::Value;

/// Those that have a batch test.
const SCHEMES: [&str; 5] = ["dsa-star", "harn-dsa", "rsa", "bls", "ibs"];

fn bytes(record: &Value, field: &str) -> Vec<u8> {
    const_hex::decode(record[field].as_str().unwrap()).unwrap()
}
