//! Writes keys as OpenSSL does: PKCS#8 and SPKI, in PEM.

use der::Encode;
use der::asn1::{AnyRef, BitStringRef, OctetStringRef};
use der::pem::{self, LineEnding};
use pkcs8::PrivateKeyInfoRef;
use sec1::EcPrivateKey;
use spki::{AlgorithmIdentifierRef, SubjectPublicKeyInfoRef};
use zeroize::Zeroizing;

use super::asn1::EC_PUBLIC_KEY;
use crate::engine::curve::CurveId;
use crate::engine::scheme::{PublicKey, SecretKey};

fn algorithm_of(curve: &CurveId) -> AlgorithmIdentifierRef<'_> {
    match curve.is_edwards() {
        true => AlgorithmIdentifierRef { oid: curve.oid, parameters: None },
        false => AlgorithmIdentifierRef {
            oid: EC_PUBLIC_KEY,
            parameters: Some(AnyRef::from(&curve.oid)),
        },
    }
}

const ENCODES: &str = "a key of a few hundred bytes always encodes";

/// SPKI, as `openssl pkey -pubout` writes it.
pub fn public_pem(key: &PublicKey) -> String {
    let point = key.encode();
    let subject_public_key = BitStringRef::from_bytes(&point).expect(ENCODES);
    let info = SubjectPublicKeyInfoRef { algorithm: algorithm_of(&key.curve), subject_public_key };
    pem::encode_string("PUBLIC KEY", LineEnding::LF, &info.to_der().expect(ENCODES)).expect(ENCODES)
}

/// PKCS#8, as `openssl genpkey` writes it.
pub fn secret_pem(key: &SecretKey) -> Zeroizing<String> {
    let (curve, secret, point) = (key.public().curve, key.reveal(), key.public().encode());
    let inner = match curve.is_edwards() {
        true => OctetStringRef::new(&secret).and_then(|seed| seed.to_der()),
        false => EcPrivateKey { private_key: &secret, parameters: None, public_key: Some(&point) }
            .to_der(),
    };
    let inner = Zeroizing::new(inner.expect(ENCODES));
    let info =
        PrivateKeyInfoRef::new(algorithm_of(&curve), OctetStringRef::new(&inner).expect(ENCODES));
    let der = Zeroizing::new(info.to_der().expect(ENCODES));
    Zeroizing::new(pem::encode_string("PRIVATE KEY", LineEnding::LF, &der).expect(ENCODES))
}
