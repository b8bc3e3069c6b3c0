//! Signing, and its nonces.

use crypto_bigint::U576;
use rfc6979::KGenerator;

use ecbv::engine::batch::{Settings, Verifier};
use ecbv::engine::curve::{Curve, CurveId, Domain, toy};
use ecbv::engine::field::{Order, Uint};
use ecbv::engine::mul::SecretTable;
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
    let verifier = Verifier::new(Settings { rules, ..Settings::default() }).unwrap();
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

#[test]
fn messages_signed_together_get_the_signatures_that_they_get_alone() {
    let texts: Vec<_> = (0..11_u8).map(|len| vec![len; 13 * usize::from(len)]).collect();
    let messages: Vec<_> = texts.iter().map(|text| Message::Bytes(text)).collect();
    for curve in CurveId::all().chain(CurveId::all_variants()) {
        let secret = (curve.n >> 3).to_be_bytes(curve.n.bits().div_ceil(8));
        let (key, hash) = (SecretKey::new(curve, &secret).unwrap(), Hash::default_for(curve));
        let together = key.sign_all(SigningRules::with_hash(hash), &messages).unwrap();
        assert_eq!(together.len(), messages.len());
        for (&message, together) in messages.iter().zip(together) {
            let alone = key.sign(hash, message).unwrap();
            assert_eq!((together.commitment, together.s), (alone.commitment, alone.s), "{curve}");
        }
    }
}

/// The affine law can only fail next to 0 and n, where the table must refuse.
#[test]
fn the_secret_table_is_right_up_to_the_scalars_that_it_refuses() {
    fn check<C: Curve>(domain: &Domain<C>) {
        let (table, n) = (SecretTable::new(domain), *domain.order.n());
        let small = (66..100).map(Uint::new);
        let powers = (7..domain.order.bits() - 1).step_by(37).map(Uint::power_of_two);
        let scalars: Vec<_> = small.chain(powers).flat_map(|k| [k, n - k]).collect();
        let times_base = |k| toy::times(&domain.curve, k, &domain.generator);
        assert_eq!(table.products(&scalars), Some(scalars.iter().map(times_base).collect()));
        for even in (0..=64).step_by(2).map(Uint::new) {
            assert_eq!(table.products(&[scalars[0], even]), None);
            assert_eq!(table.products(&[n - even, scalars[0]]), None);
        }
    }
    CurveId::all().for_each(|curve| curve.visit(ecbv::on_every_family!(check)));
}

#[test]
fn a_scalar_that_the_table_refuses_still_gets_its_product() {
    for curve in CurveId::all() {
        let (points, scalars) =
            (<dyn Points>::of(curve), [1, 2, 3, 4, 5, 6, 7, 200].map(Uint::new));
        assert_eq!(points.times_base_ct(&scalars), points.base_table(8)(&scalars), "{curve}");
    }
}
