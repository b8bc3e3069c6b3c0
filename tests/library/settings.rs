//! What each setting of a verifier does, and what it refuses.

use ecbv::{Ed25519Rules, Error, ParseError, PublicKey, Reason, Record, Scheme, SignatureFormat};
use ecbv::{Verdicts, Verifier, VerifierBuilder};

use crate::support::{VALID, codes, generated, judge, printed_by, records, verdicts_of_command};

#[test]
fn the_types_can_move_between_threads() {
    fn is_send<T: Send>() {}
    fn is_error<T: std::error::Error + Send + Sync + 'static>() {}

    is_send::<(Verifier, VerifierBuilder, Record, PublicKey, Verdicts)>();
    is_error::<Error>();
    is_error::<ParseError>();
    is_error::<Reason>();
}

#[test]
fn an_empty_batch_is_refused_unless_allowed() {
    assert_eq!(ecbv::verify_batch(&[]), Err(Error::Empty));
    assert_eq!(Verifier::new().verify_each_digest(&[]), Err(Error::Empty));
    assert!(judge(Verifier::builder().allow_empty(true), &[]).is_empty());
}

#[test]
fn digests_under_trusted_keys_are_refused_unless_allowed() {
    let batch = [Record::new(Scheme::P256, &[], &[0; 32], &[])];
    let trusting = Verifier::builder().trusted_keys([]);
    let judge = |settings: VerifierBuilder| settings.build().unwrap().verify_each_digest(&batch);
    assert_eq!(judge(trusting.clone()), Err(Error::UntrustedDigests));
    assert_eq!(*judge(trusting.allow_digests(true)).unwrap(), [Err(Reason::UntrustedKey)]);
}

#[test]
fn every_soundness_in_range_works_on_every_scheme_and_no_other_is_taken() {
    for bits in [0, 79, 129, u32::MAX] {
        let built = Verifier::builder().soundness(bits).build();
        assert!(matches!(built, Err(Error::Soundness { .. })), "{bits}");
    }
    let batch: Vec<_> = Scheme::ALL.iter().map(|&id| Record::new(id, &[], &[], &[])).collect();
    for bits in [80, 128] {
        assert_eq!(judge(Verifier::builder().soundness(bits), &batch), vec!["key"; batch.len()]);
    }
}

#[test]
fn the_rules_of_ecdsa_are_the_commands() {
    let forms = ["--sig-format der", "--sig-format raw --hint recid", "--hint point"];
    let lines = forms.map(|form| generated(&format!("--curve P-256 --count 20 {form}"))).concat();
    let plain = Verifier::builder;
    for (flags, settings, reason) in [
        ("--low-s", plain().low_s(true), "high-s"),
        ("--strict-hints", plain().strict_hints(true), "hint"),
        ("--sig-format der", plain().signature_format(SignatureFormat::Der), "signature"),
        ("--sig-format raw", plain().signature_format(SignatureFormat::Raw), "signature"),
    ] {
        let verdicts = judge(settings, &records(&lines));
        assert!(verdicts.contains(&VALID) && verdicts.contains(&reason), "{flags}");
        assert_eq!(verdicts, verdicts_of_command(flags, &lines), "{flags}");
    }
}

#[test]
fn tables_outlast_a_call_and_stay_within_their_limit() {
    let batches = ["P-256", "secp256k1", "Ed25519"].map(|curve| {
        let mut lines = generated(&format!("--curve {curve} --count 400 --signers 4"));
        lines[7].message.push(0);
        lines
    });
    let peak = |limit| {
        let verifier = Verifier::builder().exact(true).max_table_bytes(limit).build().unwrap();
        let mut peak = 0;
        for lines in batches.iter().cycle().take(6) {
            let verdicts = verifier.verify_each(&records(lines)).unwrap();
            assert_eq!(verdicts.invalid().collect::<Vec<_>>(), [(7, Reason::Equation)]);
            peak = peak.max(verifier.table_bytes());
        }
        peak
    };
    let unlimited = peak(usize::MAX);
    assert!((1..=unlimited / 4).contains(&peak(unlimited / 4)));
    for limit in [0, 100, 1000, 20_000] {
        assert!(peak(limit) <= limit, "{limit}");
    }
}

#[test]
fn a_key_that_comes_alone_again_gets_the_same_verdicts() {
    for flags in ["--curve P-256", "--curve K-163", "--curve Ed25519", "--scheme bip340"] {
        let mut lines = generated(&format!("{flags} --count 5 --signers 1"));
        lines[2].message.push(0);
        lines[3].key.push(0);
        let verifier = Verifier::builder().build().unwrap();
        let mut alone = |line| codes(verifier.verify_each(&records(line)).unwrap());
        let found: Vec<_> = lines.chunks(1).cycle().take(10).flat_map(&mut alone).collect();
        assert_eq!(found, [VALID, VALID, "equation", "key", VALID].repeat(2), "{flags}");
    }
}

#[test]
fn odd_ed25519_keys_that_come_alone_again_keep_their_verdicts() {
    let encoding =
        |first: u8, middle: u8, last: u8| [&[first][..], &[middle; 30], &[last]].concat();
    // O; O with y = p + 1; O with the sign set; and the point of order 2.
    let keys = [
        encoding(1, 0, 0),
        encoding(0xee, 0xff, 0x7f),
        encoding(1, 0, 0x80),
        encoding(0xec, 0xff, 0x7f),
    ];
    // R = O and S = 0, which fits any key of small order.
    let signature = [&keys[0][..], &[0; 32]].concat();
    for (rules, expected) in [
        (Ed25519Rules::Rfc8032, [VALID, "key", "key", VALID]),
        (Ed25519Rules::Zip215, [VALID; 4]),
        (Ed25519Rules::Strict, ["key"; 4]),
    ] {
        let verifier = Verifier::builder().ed25519_rules(rules).build().unwrap();
        let mut found = Vec::new();
        for key in keys.iter().cycle().take(8) {
            let record = Record::new(Scheme::Ed25519, key, b"any", &signature);
            found.extend(codes(verifier.verify_each(&[record]).unwrap()));
        }
        assert_eq!(found, expected.repeat(2), "{rules:?}");
    }
}

#[test]
fn the_cofactorless_rules_find_components_that_cancel() {
    let lines = printed_by("forge --curve Ed25519 --attack torsion-pairs --count 300 --seed 1");
    let exact = verdicts_of_command("--rules strict --algorithm single", &lines);
    assert_eq!(exact.iter().filter(|verdict| *verdict == "equation").count(), 24);
    for rules in [Ed25519Rules::Cofactorless, Ed25519Rules::Strict] {
        let verifier = Verifier::builder().ed25519_rules(rules).build().unwrap();
        for size in [8, 64, 300] {
            let calls =
                lines.chunks(size).map(|call| verifier.verify_each(&records(call)).unwrap());
            assert_eq!(calls.flat_map(codes).collect::<Vec<_>>(), exact, "{rules:?}, {size}");
        }
    }
}
