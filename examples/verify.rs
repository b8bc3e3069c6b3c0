//! Verifies three entries of a signed log, of which the second was changed after signing.
//!
//!     cargo run --example verify

use std::error::Error;
use std::num::ParseIntError;

use ecbv::{PublicKey, Record, Verifier};

const KEY: &str = "\
-----BEGIN PUBLIC KEY-----
MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEowiiJMiIXWZIMsx3zhNOcjZeSGoE
7SON8H4a1togMK6AlVFxQsPbKzo7xNXcf1vCBiD5i5iVJdD9PQgut53j2A==
-----END PUBLIC KEY-----
";

/// Each message, and its signature in hex.
const LOG: [(&str, &str); 3] = [
    (
        "log entry 1",
        "3045022100b9ce2b48d9e197b973ccde5533a58ecae4228e5772f0f61f0a7d55f3f58023\
         00022026646bad5fb65e4eeac739ec94a0070dc1d6674cac8c01a2ed1817efa6850be4",
    ),
    (
        "log entry 2, changed",
        "304402201a06a9ba635716ee10b7afec5dbd93f1abcc09af6c2a69caab94f0b3da80e001\
         0220265f206f7ffe8103818d5a0aa534440391daa26b356adc7d80159563207baf06",
    ),
    (
        "log entry 3",
        "304402203c098c450c8de0b91786d8a715e1ce88592a93f45a633759617b7528ba01cc26\
         022039a7140699b9f96d02c75ea001988ab9855230a49719b83e82582d6d13dcccd2",
    ),
];

fn main() -> Result<(), Box<dyn Error>> {
    let key = PublicKey::parse(KEY.as_bytes())?;
    // A server would keep this verifier, and give it batch after batch.
    let verifier = Verifier::builder().trusted_keys([key.clone()]).build()?;

    let signatures = LOG.iter().map(|(_, hex)| from_hex(hex)).collect::<Result<Vec<_>, _>>()?;
    let mut records = Vec::new();
    for ((message, _), signature) in LOG.iter().zip(&signatures) {
        records.push(Record::new(key.scheme(), key.as_bytes(), message.as_bytes(), signature));
    }

    for ((message, _), verdict) in LOG.iter().zip(verifier.verify_each(&records)?) {
        match verdict {
            Ok(()) => println!("{message}: valid"),
            Err(reason) => println!("{message}: invalid ({}): {reason}", reason.code()),
        }
    }
    Ok(())
}

fn from_hex(hex: &str) -> Result<Vec<u8>, ParseIntError> {
    (0..hex.len()).step_by(2).map(|i| u8::from_str_radix(&hex[i..i + 2], 16)).collect()
}
