//! `sign` reproduces the published deterministic signatures byte for byte.

use serde_json::Value;

use crate::support::{Cpu, PUBLISHED, Scratch, read_records, read_text};
use crate::vectors::folder;

fn bytes(record: &Value, field: &str) -> Vec<u8> {
    const_hex::decode(record[field].as_str().unwrap()).unwrap()
}

/// A DER value of under 128 bytes.
fn der(tag: u8, contents: &[u8]) -> Vec<u8> {
    assert!(contents.len() < 128);
    [&[tag, contents.len() as u8], contents].concat()
}

/// PKCS#8 with no public key, and with the algorithm identifier of the curve's fixture.
fn private_key(curve: &str, secret: &[u8]) -> Vec<u8> {
    let pem = read_text(format!("fixtures/keys/{curve}.pub.pem"));
    let (_, spki) = der::pem::decode_vec(pem.as_bytes()).unwrap();
    let algorithm = &spki[if spki[1] < 128 { 2 } else { 3 }..];
    let algorithm = &algorithm[..2 + usize::from(algorithm[1])];
    let inner = match curve {
        "Ed25519" => der(4, secret),
        _ => der(0x30, &[der(2, &[1]), der(4, secret)].concat()),
    };
    der(0x30, &[&der(2, &[0]), algorithm, &der(4, &inner)].concat())
}

fn reproduce(curve: &str, vectors: &[Value]) {
    let scratch = Scratch::new();
    for vector in vectors {
        scratch.write("key.der", private_key(curve, &bytes(vector, "priv")));
        let hash = vector["hash"].as_str().unwrap_or("SHA-512");
        for cpu in Cpu::BOTH {
            let sign = scratch.ecbv("sign --key key.der --hash").arg(hash).cpu(cpu);
            let record = &sign.stdin(bytes(vector, "msg")).records()[0];
            for field in ["curve", "hash", "pub", "msg", "sig"] {
                assert_eq!(record[field], vector[field], "{}, {cpu:?}", vector["id"]);
            }
        }
    }
}

#[test]
#[ignore = "needs the vectors that ECBV_VECTORS names"]
fn rfc6979() {
    for curve in PUBLISHED.iter().filter(|&&curve| curve != "Ed25519") {
        let vectors = read_records(folder().join(format!("rfc6979/{curve}.jsonl")));
        assert_eq!(vectors.len(), 10);
        reproduce(curve, &vectors);
    }
}

/// `sign` takes 32 zero bytes for BIP-340's auxiliary data.
#[test]
#[ignore = "needs the vectors that ECBV_VECTORS names"]
fn bip340_ed25519ph_and_ed25519ctx() {
    let (scratch, zeros) = (Scratch::new(), "00".repeat(32));
    let files = ["bip340", "rfc8032", "acvp-eddsa"];
    let all =
        files.iter().flat_map(|file| read_records(folder().join(format!("more/{file}.jsonl"))));
    let mut schemes = std::collections::BTreeSet::new();
    for vector in all.filter(|vector| vector["expect"] == "valid" && vector["curve"] != "Ed448") {
        let Some(scheme) = vector["scheme"].as_str() else { continue };
        if vector["priv"].is_null() || vector["aux"].as_str().is_some_and(|aux| aux != zeros) {
            continue;
        }
        let curve = vector["curve"].as_str().unwrap();
        scratch.write("key.der", private_key(curve, &bytes(&vector, "priv")));
        let context = vector["context"].as_str().map(|hex| format!("--context {hex}"));
        let flags = format!("--scheme {scheme} {}", context.unwrap_or_default());
        let sign = scratch.ecbv(&format!("sign --key key.der {flags}"));
        let record = &sign.stdin(bytes(&vector, "msg")).records()[0];
        for field in ["curve", "scheme", "pub", "context", "sig"] {
            assert_eq!(record[field], vector[field], "{}", vector["id"]);
        }
        schemes.insert(scheme.to_owned());
    }
    assert_eq!(Vec::from_iter(schemes), ["bip340", "ed25519ctx", "ed25519ph"]);
}

#[test]
#[ignore = "needs the vectors that ECBV_VECTORS names"]
fn ed25519() {
    let vectors = read_records(folder().join("ed25519/sign-input.jsonl"));
    assert_eq!(vectors.len(), 256);
    reproduce("Ed25519", &vectors);
}
