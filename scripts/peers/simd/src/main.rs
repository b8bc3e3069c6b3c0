//! ed25519-simd under the ZIP 215 rules: exits with 0 if every record of the file is valid, or with 1.

use std::error::Error;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::ExitCode;

use ed25519_simd::{HotKeyCache, KeyCache, Verifier, VerifyInput, Zip215Policy, Zip215Verifier};
use serde::Deserialize;

const BATCH_SIZE: usize = 1024;

#[derive(Deserialize)]
struct Record {
    #[serde(rename = "pub", with = "const_hex")]
    key: [u8; 32],
    #[serde(with = "const_hex")]
    msg: Vec<u8>,
    #[serde(with = "const_hex")]
    sig: [u8; 64],
}

fn all_valid<C: KeyCache>(verifier: &mut Verifier<Zip215Policy, C>, records: &[Record]) -> bool {
    let inputs: Vec<_> = (records.iter())
        .map(|own| VerifyInput { public_key: own.key, signature: own.sig, message: &own.msg })
        .collect();
    let mut verdicts = vec![false; inputs.len()];
    verifier.verify_batch(&inputs, &mut verdicts);
    !verdicts.contains(&false)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: ecbv-peer-simd FILE")?;
    let mut lines = BufReader::with_capacity(1 << 16, File::open(path)?).lines();
    let (mut cold, mut hot, mut is_valid) = (None, None, true);
    loop {
        let mut records = Vec::<Record>::with_capacity(BATCH_SIZE);
        for line in lines.by_ref().take(BATCH_SIZE) {
            records.push(serde_json::from_str(&line?)?);
        }
        // The crate advises a cache only where keys are known to repeat.
        is_valid &= match &records[..] {
            [] => return Ok(ExitCode::from(u8::from(!is_valid))),
            [first, second, ..] if first.key == second.key => {
                let new = || Verifier::with_cache(HotKeyCache::with_capacity(16));
                all_valid(hot.get_or_insert_with(new), &records)
            }
            _ => all_valid(cold.get_or_insert_with(Zip215Verifier::new), &records),
        };
    }
}
