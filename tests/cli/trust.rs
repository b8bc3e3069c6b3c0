//! `verify --key`: which signers count.

use serde_json::Value;

use crate::support::{
    Scratch, VALID, ecbv, generate, read_records, read_text, to_lines, with, without,
};

const UNTRUSTED: &str = "untrusted-key";
const SIGNERS: [&str; 3] = ["P-256", "K-233", "Ed25519"];

fn signed(curve: &str) -> Value {
    ecbv(&format!("sign --key fixtures/keys/{curve}.pem")).stdin("hello").records().remove(0)
}

fn public_key(curve: &str) -> String {
    read_text(format!("fixtures/keys/{curve}.pub.pem"))
}

/// A record by each of the signers, then one by a stranger.
fn records() -> Vec<Value> {
    [SIGNERS.map(signed).to_vec(), generate("--curve P-256 --count 1")].concat()
}

#[test]
fn keys_come_from_files_bundles_directories_and_stdin() {
    let (scratch, records) = (Scratch::new(), records());
    SIGNERS.iter().for_each(|curve| scratch.write(&format!("keys/{curve}"), public_key(curve)));
    scratch.write("keys/.hidden", "not a key");
    scratch.write("keys/nested/file", "not a key");
    scratch.write("bundle", SIGNERS.map(public_key).join("a comment\n"));
    scratch.write("batch", to_lines(&records));
    let all = [VALID, VALID, VALID, UNTRUSTED];
    for (keys, expected) in [
        ("keys/P-256", [VALID, UNTRUSTED, UNTRUSTED, UNTRUSTED]),
        ("keys/K-233 --key keys/Ed25519", [UNTRUSTED, VALID, VALID, UNTRUSTED]),
        ("-", [UNTRUSTED, VALID, UNTRUSTED, UNTRUSTED]),
        ("bundle", all),
        ("keys", all),
        ("keys --key bundle", all),
    ] {
        let verify = scratch.ecbv(&format!("verify batch --key {keys}"));
        assert_eq!(verify.stdin(public_key("K-233")).verdicts(), expected, "{keys}");
    }
}

#[test]
fn a_compressed_pub_is_the_same_signer_and_its_negative_is_not() {
    let record = signed("P-256");
    let key = const_hex::decode(record["pub"].as_str().unwrap()).unwrap();
    let compressed = |bit| format!("0{}{}", 2 + bit, const_hex::encode(&key[1..33]));
    let records = [key[64] & 1, !key[64] & 1].map(|bit| with(&record, "pub", compressed(bit)));
    let verify = ecbv("verify --key fixtures/keys/P-256.pub.pem").batch(&records);
    assert_eq!(verify.verdicts(), [VALID, UNTRUSTED]);
    assert_eq!(ecbv("verify").batch(&records).verdicts(), [VALID, "equation"]);
}

#[test]
fn a_key_is_trusted_on_its_own_curve_only() {
    let record = with(&signed("K-233"), "curve", "B-233");
    let verify = ecbv("verify --key fixtures/keys/K-233.pub.pem").batch(&[record]);
    assert_eq!(verify.verdicts(), [UNTRUSTED]);
}

#[test]
fn keys_fill_in_the_curve_and_a_single_key_the_pub() {
    let keys = SIGNERS.map(|curve| format!("--key fixtures/keys/{curve}.pub.pem"));
    let with_all = || ecbv(&format!("verify {}", keys.join(" ")));
    let records = without(&records(), &["curve"]);
    assert_eq!(with_all().batch(&records).verdicts(), [VALID, VALID, VALID, UNTRUSTED]);

    let bare = without(&[records[0].clone(), records[3].clone()], &["pub"]);
    let verify = ecbv(&format!("verify {0} {0}", keys[0])).batch(&bare);
    assert_eq!(verify.verdicts(), [VALID, "equation"]);
    with_all().batch(&bare).fails("stdin:1: no `pub`", "a single --key");
}

#[test]
fn a_digest_needs_leave_under_a_trusted_key() {
    const SHA256_OF_HELLO: &str =
        "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824";
    let records = without(&[with(&signed("P-256"), "digest", SHA256_OF_HELLO)], &["msg"]);
    let verify = || ecbv("verify --key fixtures/keys/P-256.pub.pem").batch(&records);
    verify().fails("stdin:1: a `digest` record proves nothing", "--allow-digest");
    assert_eq!(verify().arg("--allow-digest").verdicts(), [VALID]);
    assert_eq!(ecbv("verify").batch(&records).verdicts(), [VALID]);
}

#[test]
fn the_report_says_whether_signers_were_checked() {
    let records = read_records("fixtures/one-signer.jsonl");
    for (flags, checked) in [("verify", false), ("verify --key fixtures/one-signer.pub.pem", true)]
    {
        assert_eq!(ecbv(flags).batch(&records).json()["signers_checked"], checked);
        assert_eq!(ecbv(flags).batch(&records).ok().contains("were not checked"), !checked);
    }
}

#[test]
fn a_bad_key_file_is_an_error_at_its_block() {
    let (scratch, good) = (Scratch::new(), public_key("P-256"));
    let edited = |edit: fn(&mut Vec<u8>)| {
        let (label, mut der) = der::pem::decode_vec(good.as_bytes()).unwrap();
        edit(&mut der);
        der::pem::encode_string(label, der::pem::LineEnding::LF, &der).unwrap()
    };
    for (block, cause, hint) in [
        (good[..100].into(), "the PEM block is damaged", "BEGIN and END"),
        (good.replace("PUBLIC KEY", "X509 CRL"), "a PEM block of type \"X509 CRL\"", "SPKI"),
        (edited(|der| der.truncate(60)), "the key is damaged", "asn1parse"),
        (edited(|der| der[90] ^= 1), "not a valid P-256 key", "-pubcheck"),
    ] {
        scratch.write("keys", format!("{good}{block}"));
        scratch.ecbv("verify --key keys").fails(&format!("keys:5: {cause}"), hint);
    }
    for contents in ["", "hello"] {
        scratch.write("keys", contents);
        scratch.ecbv("verify --key keys").fails("keys: no key found", "PEM or DER");
    }
    scratch.write("empty/.hidden", &good);
    scratch.ecbv("verify --key empty").fails("empty: no key found", "public key files");
    scratch.ecbv("verify --key absent").fails("absent: cannot read", "working directory");
    scratch.ecbv("verify --key -").fails("stdin is needed twice", "name a file");
}
