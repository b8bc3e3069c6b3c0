//! Recovering keys, and Ethereum's addresses.

use ecbv::{PublicKey, Reason, Record, Scheme, Verifier};
use serde_json::Value;

use crate::support::{Line, VALID, codes, fixture, generated, judge, records};

#[test]
fn mixed_schemes_give_their_signers_in_order() {
    let suites =
        ["--curve P-256 --hint recid", "--scheme eip191", "--curve P-256", "--scheme bip340"];
    let batches = suites.map(|suite| generated(&format!("{suite} --count 100 --signers all")));
    let lines: Vec<_> = (0..400).map(|index| batches[index % 4][index / 4].clone()).collect();
    let keyless: Vec<_> =
        lines.iter().map(|line| Line { key: Vec::new(), ..line.clone() }).collect();
    let trusts_nobody = Verifier::builder().trusted_keys([]).build().unwrap();
    let keys = trusts_nobody.recover_each(&records(&keyless)).unwrap();
    assert_eq!(keys.len(), lines.len());
    for (index, (line, key)) in lines.iter().zip(keys).enumerate() {
        let signer = key.map(|key| key.address().map_or(key.as_bytes().to_vec(), Vec::from));
        let expected = [Ok(&line.key), Ok(&line.key), Err(&Reason::Hint), Err(&Reason::Malformed)];
        assert_eq!(signer.as_ref(), expected[index % 4]);
    }
}

#[test]
fn digests_give_what_libsecp256k1_gives() {
    let text = String::from_utf8(fixture("tools/ethereum/edges.jsonl")).unwrap();
    for edge in text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let bytes = |field: &str| edge[field].as_str().map(|hex| const_hex::decode(hex).unwrap());
        let (digest, signature) = (bytes("digest").unwrap(), bytes("sig").unwrap());
        let record = Record::without_key(Scheme::Secp256k1, &digest, &signature)
            .with_recovery_id(edge["recid"].as_u64().unwrap() as u8);
        let key = Verifier::new().recover_each_digest(&[record]).unwrap().remove(0);
        assert_eq!(key.ok().map(|key| key.as_bytes().to_vec()), bytes("key"), "{edge}");
    }
}

#[test]
fn a_verifier_that_knows_the_senders_gives_the_same_verdicts() {
    let lines = generated("--scheme ethereum --count 300 --signers 10 --corrupt 3,299");
    let verdict = |index| if [3, 299].contains(&index) { "equation" } else { VALID };
    let (verifier, expected) = (Verifier::new(), (0..300).map(verdict).collect::<Vec<_>>());
    for size in [300, 7, 1] {
        let calls = lines.chunks(size).map(|call| verifier.verify_each(&records(call)).unwrap());
        assert_eq!(calls.flat_map(codes).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn an_address_is_a_trusted_key_and_a_claimed_signer() {
    let lines = generated("--scheme eip191 --count 2 --signers all");
    let key = Verifier::new().recover_each(&records(&lines)).unwrap().remove(0).unwrap();
    for bytes in [&lines[0].key[..], key.as_bytes()] {
        let trusted = PublicKey::new(Scheme::Eip191, bytes).unwrap();
        assert_eq!(trusted.as_bytes(), lines[0].key);
        let settings = Verifier::builder().trusted_keys([trusted]);
        assert_eq!(judge(settings, &records(&lines)), [VALID, "untrusted-key"]);
    }
    assert!(PublicKey::new(Scheme::Secp256k1, &lines[0].key).is_err());

    // The generated message has the length of a digest.
    let line = &lines[0];
    let key = Verifier::new().recover_each_digest(&[line.record()]).unwrap().remove(0).unwrap();
    let address = key.address().unwrap();
    let on_digest = Record::new(line.scheme, &address, &line.message, &line.signature);
    for (is_allowed, expected) in [(false, "malformed"), (true, VALID)] {
        let verifier = Verifier::builder().allow_digests(is_allowed).build().unwrap();
        assert_eq!(codes(verifier.verify_each_digest(&[on_digest]).unwrap()), [expected]);
    }
}
