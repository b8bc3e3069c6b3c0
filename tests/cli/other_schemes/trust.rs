//! `--key`.

use serde_json::{Value, json};

use super::{SCHEMES, bytes};
use crate::support::{Scratch, VALID, ecbv, generate, to_lines, with, without};

const UNTRUSTED: &str = "untrusted-key";

fn key_of(record: &Value) -> Value {
    json!({"scheme": record["scheme"], "pub": record["pub"]})
}

/// In ibs, the two signers have the same authority.
#[test]
fn only_the_named_signers_pass() {
    let batches = SCHEMES.map(|s| generate(&format!("--scheme {s} --count 2 --signers all")));
    let (scratch, mixed) = (Scratch::new(), batches.concat());
    scratch.write("keys", to_lines(&batches.each_ref().map(|batch| key_of(&batch[0]))));
    let verdicts = scratch.ecbv("verify --key keys").batch(&mixed).verdicts();
    assert_eq!(verdicts, [VALID, UNTRUSTED].repeat(5));
    let under_a_curve = ecbv("verify --key fixtures/keys/P-256.pub.pem").batch(&mixed);
    assert_eq!(under_a_curve.verdicts(), [UNTRUSTED; 10]);

    // One seed gives dsa-star and harn-dsa the same y, but it is trusted in one scheme only.
    assert_eq!(batches[0][0]["pub"], batches[1][0]["pub"]);
    for (i, (scheme, batch)) in SCHEMES.iter().zip(&batches).enumerate() {
        let verify = || {
            let key = batch[0]["pub"].as_str().unwrap();
            scratch.ecbv(&format!("verify --scheme {scheme} --key {key}"))
        };
        let mut expected = [UNTRUSTED; 10];
        expected[2 * i] = VALID;
        assert_eq!(verify().batch(&mixed).verdicts(), expected);
        let bare = without(batch, &["scheme", "pub"]);
        assert_eq!(verify().batch(&bare).verdicts(), [VALID, "equation"]);

        scratch.write("sig", bytes(&batch[0], "sig"));
        assert_eq!(verify().arg("--sig=sig").stdin(bytes(&batch[0], "msg")).verdicts(), [VALID]);
    }
}

#[test]
fn a_key_file_holds_only_valid_keys() {
    let record = &generate("--scheme dsa-star --count 1")[0];
    let (scratch, key) = (Scratch::new(), key_of(record));
    let torsion = &ecbv("forge --scheme dsa-star --attack torsion-key --count 1").records()[0];
    for (line, cause, hint) in [
        (record.clone(), "a key with a `scheme` is damaged: it has a `sig`", "\"pub\""),
        (with(&key, "pub", "xy"), "a key with a `scheme` is damaged: it has no `pub`", "HEX"),
        (with(&key, "scheme", "elgamal"), "a key with a `scheme` is damaged: the scheme", "bls"),
        (key_of(torsion), "not a valid dsa-star key", "order q"),
        (with(&key, "scheme", "rsa"), "not a valid rsa key", "1,024"),
        (with(&key, "scheme", "bls"), "not a valid bls key", "96 bytes"),
        (with(&key, "scheme", "ibs"), "not a valid ibs key", "authority"),
    ] {
        scratch.write("keys", to_lines(&[key.clone(), line]));
        scratch.ecbv("verify --key keys").fails(&format!("keys:2: {cause}"), hint);
    }

    scratch.write("keys", key.to_string());
    let digest =
        with(&without(std::slice::from_ref(record), &["msg"])[0], "digest", "00".repeat(32));
    scratch
        .ecbv("verify --key keys")
        .batch(&[digest])
        .fails("stdin:1: a `digest`", "--allow-digest");
}
