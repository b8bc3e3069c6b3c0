//! An adapter for `ecbv audit`, on ed25519-dalek's batches. Put your library in `all_valid`.
//!
//!     cargo new adapter && cd adapter     # and save this file as src/main.rs
//!     cargo add ed25519-dalek@3 hex serde_json --features ed25519-dalek/batch
//!     cargo build --release
//!     ecbv audit --curve Ed25519 --rules any --persistent -- target/release/adapter

use std::error::Error;
use std::{fs, io};

use ed25519_dalek::{Signature, VerifyingKey, verify_batch};
use serde_json::Value;

/// Bytes that are no key or no signature give `None`.
fn all_valid(records: &[[Vec<u8>; 3]]) -> Option<()> {
    let (mut keys, mut messages, mut signatures) = (Vec::new(), Vec::new(), Vec::new());
    for [key, message, signature] in records {
        keys.push(VerifyingKey::try_from(&key[..]).ok()?);
        messages.push(&message[..]);
        signatures.push(Signature::from_slice(signature).ok()?);
    }
    verify_batch(&messages, &signatures, &keys).ok()
}

fn main() -> Result<(), Box<dyn Error>> {
    for path in io::stdin().lines() {
        let mut records = Vec::new();
        for line in fs::read_to_string(path?)?.lines() {
            let record: Value = line.parse()?;
            let field = |name| -> Result<_, Box<dyn Error>> {
                Ok(hex::decode(record[name].as_str().ok_or(name)?)?)
            };
            records.push([field("pub")?, field("msg")?, field("sig")?]);
        }
        println!("{}", u8::from(all_valid(&records).is_none()));
    }
    Ok(())
}
