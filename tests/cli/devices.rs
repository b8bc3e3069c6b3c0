//! A small fleet of devices that sign, for the tests of users' own data.

use base64ct::{Base64, Encoding};
use serde_json::Value;

use crate::support::{Scratch, read_text};

/// The flags that read a table of [`Fleet::row`]s.
pub const MAPPED: &str = "--field kid=device --field text=payload --field sig=signature:base64";
pub const HEADER: &str = "device,payload,signature";

/// The devices `a`, `b` and `c`, with their private keys in NAME.key and their public ones in keys/.
pub struct Fleet(pub Scratch);

impl Fleet {
    pub fn new() -> Self {
        let scratch = Scratch::new();
        for (name, curve) in [("a", "P-256"), ("b", "Ed25519")] {
            scratch.write(&format!("{name}.key"), read_text(format!("fixtures/keys/{curve}.pem")));
            scratch.write(
                &format!("keys/{name}.pem"),
                read_text(format!("fixtures/keys/{curve}.pub.pem")),
            );
        }
        scratch.ecbv("keygen --curve P-256 --out c.key --pub-out keys/c.pem").ok();
        Self(scratch)
    }

    pub fn signature(&self, device: &str, message: &str) -> Vec<u8> {
        self.0.ecbv(&format!("sign --key {device}.key --detached")).stdin(message).bytes()
    }

    pub fn base64(&self, device: &str, message: &str) -> String {
        Base64::encode_string(&self.signature(device, message))
    }

    /// In ecbv's own shape, with the message as `text`.
    pub fn record(&self, device: &str, message: &str) -> Value {
        self.0.ecbv(&format!("sign --key {device}.key --text")).stdin(message).records().remove(0)
    }

    /// A row under [`HEADER`], without its line end.
    pub fn row(&self, device: &str, message: &str) -> String {
        format!("{device},{},{}", quoted(message), self.base64(device, message))
    }

    /// `verify` on [`MAPPED`] rows from stdin, with the devices' keys and further flags.
    pub fn verify(&self, flags: &str) -> crate::support::Ecbv {
        self.0.ecbv(&format!("verify --key keys {MAPPED} {flags}"))
    }
}

pub fn quoted(cell: &str) -> String {
    format!("\"{}\"", cell.replace('"', "\"\""))
}
