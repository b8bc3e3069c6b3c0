//! Signing, and its nonces.

use crypto_bigint::U576;
use rfc6979::KGenerator;

use ecbv::engine::batch::{Settings, Verifier};
use ecbv::engine::curve::CurveId;
use ecbv::engine::field::{Order, Uint};
use ecbv::engine::scheme::nonce::Nonces;
use ecbv::engine::scheme::*;

/// K-163 rejects about half of all candidates, so the retries are compared too.
#[test]
fn nonces_match_the_rfc6979_crate() {
    for curve in CurveId::all().filter(|&curve| Scheme::of(curve) == Scheme::Ecdsa) {
        let (order, n) = (Order::new(curve.n), U576::from_be_slice(&curve.n.to_be_bytes(72)));
        let (len, digest) = (order.bytes(), [0xfe; 32]);
        let (key, e) = ((curve.n >> 1).to_be_bytes(len), digest_to_scalar(&order, &digest));
        let mut ours = Nonces::new(Hash::Sha256, &key, &e.to_be_bytes(len));
        let mut theirs = KGenerator::<sha2::Sha256, U576>::new(&key, &digest, &[], &n);
        let (mut candidate, mut expected) = (vec![0; len], vec![0; len]);
        for _ in 0..6 {
            ours.fill(&mut candidate);
            let k = Uint::from_be_bytes(&candidate) >> (8 * len - order.bits());
            if order.is_unit(&k) {
                theirs.fill_next_k(&mut expected);
                assert_eq!(k, Uint::from_be_bytes(&expected), "{curve}");
            }
        }
    }
}

#[test]
fn fresh_keys_sign_with_true_hints() {
    let rules = Rules { strict_hints: true, ..Rules::default() };
    let mut verifier = Verifier::new(Settings { rules, ..Settings::default() }).unwrap();
    for curve in CurveId::all() {
        let key = SecretKey::generate(curve).unwrap();
        assert_eq!(SecretKey::new(curve, &key.reveal()).unwrap().public(), key.public());
        assert_eq!(PublicKey::decode(curve, &key.public().compress()).as_ref(), Some(key.public()));

        let (public, signature) =
            (key.public().encode(), key.sign(Hash::Sha1, Message::Bytes(b"a")));
        let signature = signature.unwrap();
        for (hint, format) in
            [(HintForm::Recid, SignatureFormat::Der), (HintForm::Point, SignatureFormat::Raw)]
        {
            let Encoded { signature, recid, point } =
                &signature.encode(curve, Style { format, hint });
            let digests = [b"a", b"b"].map(|message| {
                let mut hasher = Preimage::new(curve, Hash::Sha1, &public, signature).hasher();
                hasher.update(message);
                hasher.finish()
            });
            let hint = Hint { recid: *recid, point: point.as_deref() };
            let records =
                digests.each_ref().map(|digest| Signed { key: &public, signature, digest, hint });
            assert_eq!(verifier.verify(curve, &records).unwrap(), [Ok(()), Err(Reason::Equation)]);
        }
    }
}

#[test]
fn secret_scalars_must_be_in_range() {
    for curve in CurveId::all().filter(|&curve| Scheme::of(curve) == Scheme::Ecdsa) {
        let accepts = |d: Uint| SecretKey::new(curve, &d.to_be_bytes(72)).is_some();
        let ends = [Uint::ZERO, Uint::ONE, curve.n - Uint::ONE, curve.n];
        assert_eq!(ends.map(accepts), [false, true, true, false], "{curve}");
    }
}
