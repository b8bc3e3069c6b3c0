//! Reading public keys, and trusting them.

use ecbv::{HashFunction, PublicKey, Reason, Record, Scheme, Verifier};

use crate::mutation::{Mutator, tool_files};
use crate::support::{VALID, fixture, judge};

fn key(name: &str) -> PublicKey {
    PublicKey::parse(&fixture(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn error_of(file: &[u8]) -> String {
    PublicKey::parse(file).unwrap_err().to_string()
}

#[test]
fn each_tools_key_is_read() {
    for (name, scheme) in [
        ("keys/secp256k1.pub.pem", Scheme::Secp256k1),
        ("tools/java/P-256.pub.b64", Scheme::P256),
        ("tools/java/Ed25519.pkcs8", Scheme::Ed25519),
        ("tools/node/P-256.jwk", Scheme::P256),
        ("tools/ssh-keygen/Ed25519.pub", Scheme::Ed25519),
        ("tools/minisign/key.pub", Scheme::Ed25519),
    ] {
        assert_eq!(key(name).scheme(), scheme, "{name}");
    }
    assert_eq!(key("keys/P-256.pem").as_bytes(), key("keys/P-256.pub.pem").as_bytes());
    let [ssh, pem] = ["pub", "pub.pem"].map(|end| key(&format!("tools/ssh-keygen/P-256.{end}")));
    assert_eq!(ssh.as_bytes(), pem.as_bytes());
}

#[test]
fn a_list_loses_its_foreign_keys_but_no_damaged_one() {
    let [a, b, rsa] = ["P-256", "Ed25519", "rsa"]
        .map(|name| String::from_utf8(fixture(&format!("tools/ssh-keygen/{name}.pub"))).unwrap());
    let list = format!("ann,al {a}{rsa}bob {b}");
    let keys = PublicKey::parse_all(list.as_bytes()).unwrap();
    let names: Vec<Vec<_>> = keys.iter().map(|key| key.names().collect()).collect();
    assert_eq!(names, [vec!["ann", "al"], vec!["bob"]]);
    assert!(error_of(list.as_bytes()).contains("parse_all"));

    let damaged = format!("{a}ssh-ed25519 AAAAC3Nz\n");
    assert_eq!(PublicKey::parse_all(damaged.as_bytes()).unwrap_err().line(), Some(2));
}

#[test]
fn the_limits_of_an_openssh_line_hold_for_records() {
    let (message, signature) = (fixture("keys/message.txt"), fixture("keys/Ed25519.sig"));
    let signer = key("keys/Ed25519.pub.pem");
    let blob = [b"\0\0\0\x0bssh-ed25519\0\0\0\x20", signer.as_bytes()].concat();
    let blob = <base64ct::Base64 as base64ct::Encoding>::encode_string(&blob);
    for (options, verdict) in [
        ("valid-after=20200101Z", Ok(())),
        ("valid-before=20200101Z", Err(Reason::Expired)),
        ("valid-after=29990101Z", Err(Reason::NotYetValid)),
        ("namespaces=\"git\"", Err(Reason::Namespace)),
    ] {
        let keys = PublicKey::parse_all(format!("ann {options} ssh-ed25519 {blob}").as_bytes());
        let verifier = Verifier::builder().trusted_keys(keys.unwrap()).build().unwrap();
        let record = Record::new(Scheme::Ed25519, signer.as_bytes(), &message, &signature);
        assert_eq!(*verifier.verify_each(&[record]).unwrap(), [verdict]);
    }
}

#[test]
fn what_is_no_key_is_an_error() {
    let point = key("keys/P-256.pub.pem").as_bytes().to_vec();
    assert!(error_of(const_hex::encode(&point).as_bytes()).contains("PublicKey::new"));
    assert!(error_of(b"").contains("no key found"));
    assert!(error_of(&fixture("tools/openssl/rsa.pem")).contains("rsa"));
    assert!(PublicKey::new(Scheme::Secp256k1, &point).is_err());
    assert!(PublicKey::new(Scheme::P256, &[]).is_err());
    assert!(PublicKey::new(Scheme::Ed25519, &[0; 32]).is_err());
    let small = format!(r#"{{"kty":"OKP","crv":"Ed25519","x":"{}"}}"#, "A".repeat(43));
    assert!(error_of(small.as_bytes()).contains("small order"));

    let (files, mut mutator) = (tool_files(), Mutator::new());
    for file in files.iter().cycle().take(1000) {
        match PublicKey::parse_all(&mutator.mutate(file)) {
            Ok(keys) => assert!(PublicKey::new(keys[0].scheme(), keys[0].as_bytes()).is_ok()),
            Err(error) => assert!(!error.to_string().contains('\n'), "{error}"),
        }
    }
}

#[test]
fn a_key_is_trusted_in_either_encoding_and_for_one_scheme() {
    let (message, signature) = (fixture("keys/message.txt"), fixture("keys/secp256k1.sig"));
    let (own, other) = (key("keys/secp256k1.pub.pem"), key("keys/Ed25519.pub.pem"));
    let (x, y) = own.as_bytes()[1..].split_at(32);
    let compressed = [&[2 + y[31] % 2], x].concat();
    let batch = [
        (Scheme::Secp256k1, own.as_bytes()),
        (Scheme::Secp256k1, &compressed),
        (Scheme::P256, &compressed),
        (Scheme::Bip340, x),
        (Scheme::Ed25519ph, other.as_bytes()),
    ]
    .map(|(scheme, key)| Record::new(scheme, key, &message, &signature));

    let no = "untrusted-key";
    let trusting = Verifier::builder().trusted_keys([]);
    assert_eq!(judge(trusting.clone(), &batch), [no; 5]);
    let trusting = trusting.trusted_keys([own.clone()]).trusted_keys([other.clone()]);
    assert_eq!(judge(trusting.clone(), &batch), [VALID, VALID, no, no, no]);
    let trusting = trusting.trusted_keys([PublicKey::new(Scheme::Bip340, x).unwrap()]);
    assert_eq!(judge(trusting, &batch), [VALID, VALID, no, "signature", no]);
}

#[test]
fn a_jwk_is_trusted_only_as_it_says() {
    let jwk = String::from_utf8(fixture("tools/node/P-256.jwk")).unwrap();
    let with = |member: &str| PublicKey::parse(jwk.replacen('{', member, 1).as_bytes());
    assert!(with(r#"{"use":"enc","#).is_err());

    let key = with(r#"{"alg":"ES256","#).unwrap();
    let record = Record::new(Scheme::P256, key.as_bytes(), b"", &[1; 64]);
    let batch = [record, record.with_hash(HashFunction::Sha1)];
    let trusting = Verifier::builder().trusted_keys([key.clone()]);
    assert_eq!(judge(trusting, &batch), ["equation", "untrusted-key"]);
}
