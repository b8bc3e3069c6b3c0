//! Each record gets its own verdict, in order, however it is batched.

use ecbv::engine::curve::CurveId;
use ecbv::{Error, HashFunction, Reason, Record, Scheme, Verifier};

use crate::mutation::Mutator;
use crate::support::{
    Line, VALID, codes, fixture, generated, judge, judge_plainly, lines, records,
};

/// Valid records that OpenSSL signed, on every curve. Those with digests come first.
fn on_every_curve() -> (Vec<Line>, Vec<Line>) {
    let batch = [fixture("mixed.jsonl"), fixture("other-curves.jsonl")].concat();
    lines(&batch).into_iter().partition(Line::has_digest)
}

#[test]
fn every_curve_and_variant_of_the_engine_is_a_scheme() {
    let ids: Vec<_> = CurveId::all().chain(CurveId::all_variants()).collect();
    assert_eq!(ids.len(), Scheme::ALL.len());
    for id in ids {
        assert_eq!(id.label().parse::<Scheme>().unwrap().name(), id.label());
    }
    for name in ["", "P-265", "rsa", "bls"] {
        assert!(name.parse::<Scheme>().is_err(), "{name}");
    }
}

#[test]
fn mixed_curves_get_their_verdicts_in_order() {
    let (digests, mut messages) = on_every_curve();
    assert_eq!(ecbv::verify_batch(&records(&messages)), Ok(()));
    assert!(Verifier::new().verify_each_digest(&records(&digests)).unwrap().all_valid());

    let mut expected = vec![VALID; messages.len()];
    for (index, line) in messages.iter_mut().enumerate() {
        match index % 5 {
            1 => (_, expected[index]) = (line.message.push(0), "equation"),
            2 => (_, expected[index]) = (line.context.push(0), "context"),
            3 => (_, expected[index]) = (line.key.pop(), "key"),
            4 => (_, expected[index]) = (line.signature.pop(), "signature"),
            _ => {}
        }
    }
    assert_eq!(judge_plainly(&records(&messages)), expected);
    let first = ecbv::verify_batch(&records(&messages));
    assert!(matches!(first, Err(Error::Invalid { index: 1, reason: Reason::Equation, .. })));
}

#[test]
fn a_batch_longer_than_a_chunk_keeps_its_order() {
    let mut lines = generated("--curve P-256 --count 33000 --signers 1 --hint point");
    let bad = [0, 32_767, 32_768, 32_999];
    bad.iter().for_each(|&index| lines[index].message.push(0));
    let verdicts = Verifier::new().verify_each(&records(&lines)).unwrap();
    assert_eq!(verdicts.len(), lines.len());
    assert_eq!(verdicts.invalid().collect::<Vec<_>>(), bad.map(|index| (index, Reason::Equation)));
}

#[test]
fn a_digest_must_fit_its_hash_and_its_scheme() {
    let (digests, _) = on_every_curve();
    let good = digests.iter().find(|line| line.scheme == Scheme::P256).unwrap();
    let longer = Line { message: [&good.message[..], &[0; 100]].concat(), ..good.clone() };
    let ed25519 = Record::new(Scheme::Ed25519, &[0; 32], &[0; 64], &[0; 64]);
    let batch = [longer.record(), good.record(), ed25519.with_hash(HashFunction::Sha512)];
    let verdicts = Verifier::new().verify_each_digest(&batch).unwrap();
    assert_eq!(codes(verdicts), ["malformed", VALID, "malformed"]);
    assert_eq!(judge_plainly(&[good.record()]), ["equation"]);
}

#[test]
fn a_signature_is_valid_in_no_other_variant_or_context() {
    let line = generated("--curve Ed25519 --count 1").remove(0);
    let under = |scheme| Record::new(scheme, &line.key, &line.message, &line.signature);
    let batch = [
        under(Scheme::Ed25519),
        under(Scheme::Ed25519).with_context(b"payments"),
        under(Scheme::Ed25519ph),
        under(Scheme::Ed25519ctx).with_context(&[0; 255]),
        under(Scheme::Ed25519ctx).with_context(&[0; 256]),
    ];
    assert_eq!(judge_plainly(&batch), [VALID, "context", "equation", "equation", "context"]);
}

#[test]
fn damaged_records_get_the_same_verdicts_together_and_alone() {
    let ((_, good), mut mutator) = (on_every_curve(), Mutator::new());
    let mut damage = |mut line: Line| {
        match mutator.below(6) {
            0 => line.key = mutator.mutate(&line.key),
            1 | 2 => line.signature = mutator.mutate(&line.signature),
            3 => line.point = Some(mutator.mutate(&line.key)),
            4 => line.scheme = Scheme::ALL[mutator.below(Scheme::ALL.len())],
            _ => line.json["recid"] = mutator.below(256).into(),
        }
        line
    };
    let lines: Vec<_> = good.iter().cycle().take(600).cloned().map(&mut damage).collect();
    let mut batch = records(&lines);
    batch.extend(Scheme::ALL.iter().map(|&scheme| Record::new(scheme, &[], &[], &[])));

    let exact = Verifier::builder().exact(true).build().unwrap();
    let alone = batch.chunks(1).flat_map(|one| codes(exact.verify_each(one).unwrap()));
    let alone: Vec<_> = alone.collect();
    assert!([VALID, "key", "signature", "equation"].iter().all(|code| alone.contains(code)));
    assert_eq!(judge_plainly(&batch), alone);
    assert_eq!(judge(Verifier::builder().parallel(false).soundness(80), &batch), alone);
}
