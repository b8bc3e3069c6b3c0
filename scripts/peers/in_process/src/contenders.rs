//! Each library's call, from the bytes of some signatures to whether all are valid.

use anyhow::{Context, Result, bail};
use aws_lc_rs::signature::{
    ECDSA_P256_SHA256_ASN1, ED25519, ParsedPublicKey, VerificationAlgorithm,
};
use ecbv::{Ed25519Rules, Record, Scheme, Verifier};
use ed25519_zebra::{VerificationKey, VerificationKeyBytes, batch};
use secp256k1::ecdsa;

use crate::workload::{Keys, Signed, Workload, sha256};

type Call = Box<dyn FnMut(&[Signed]) -> bool>;

pub struct Contender {
    pub name: &'static str,
    pub takes_batches: bool,
    /// If not, it is ecbv, under some rules.
    pub is_peer: bool,
    pub accepts: Call,
}

/// ecbv under its default rules, and then the others.
pub fn all(workload: &Workload) -> Result<Vec<Contender>> {
    let ours = ecbv("ecbv", workload.scheme, Ed25519Rules::default())?;
    Ok(match workload.scheme {
        Scheme::P256 => vec![ours, aws_lc(workload, &ECDSA_P256_SHA256_ASN1)?],
        Scheme::Secp256k1 => vec![ours, libsecp256k1(workload)?],
        Scheme::Ed25519 => vec![
            ours,
            ecbv("ecbv, strict", Scheme::Ed25519, Ed25519Rules::Strict)?,
            aws_lc(workload, &ED25519)?,
            zebra(workload)?,
            zebra_batch(),
        ],
        scheme => bail!("no peer for {scheme}"),
    })
}

fn ecbv(name: &'static str, scheme: Scheme, rules: Ed25519Rules) -> Result<Contender> {
    let verifier = Verifier::builder().ed25519_rules(rules).parallel(false).build()?;
    let accepts = move |call: &[Signed]| {
        let records: Vec<_> =
            call.iter().map(|s| Record::new(scheme, &s.key, &s.message, &s.signature)).collect();
        verifier.verify_each(&records).is_ok_and(|verdicts| verdicts.all_valid())
    };
    Ok(Contender { name, takes_batches: true, is_peer: false, accepts: Box::new(accepts) })
}

/// A library that verifies one signature a call, under a key that it has parsed.
fn one_by_one<K: 'static>(
    name: &'static str,
    workload: &Workload,
    parse: impl Fn(&[u8]) -> Option<K> + 'static,
    verify: impl Fn(&K, &Signed) -> bool + 'static,
) -> Result<Contender> {
    let accepts: Call = match workload.keys {
        Keys::Cold => Box::new(move |call| {
            call.iter().all(|signed| parse(&signed.key).is_some_and(|key| verify(&key, signed)))
        }),
        Keys::Warm => {
            let keys: Option<Vec<_>> = workload.public_keys.iter().map(|key| parse(key)).collect();
            let keys = keys.with_context(|| format!("{name} rejects a valid key"))?;
            Box::new(move |call| call.iter().all(|signed| verify(&keys[signed.signer], signed)))
        }
    };
    Ok(Contender { name, takes_batches: false, is_peer: true, accepts })
}

fn aws_lc(workload: &Workload, algorithm: &'static dyn VerificationAlgorithm) -> Result<Contender> {
    let parse = move |bytes: &[u8]| ParsedPublicKey::new(algorithm, bytes).ok();
    one_by_one("aws-lc", workload, parse, |key, signed| {
        key.verify_sig(&signed.message, &signed.signature).is_ok()
    })
}

fn libsecp256k1(workload: &Workload) -> Result<Contender> {
    let parse = |bytes: &[u8]| secp256k1::PublicKey::from_slice(bytes).ok();
    one_by_one("libsecp256k1", workload, parse, |key, signed| {
        ecdsa::Signature::from_der(&signed.signature)
            .is_ok_and(|signature| ecdsa::verify(&signature, sha256(&signed.message), key).is_ok())
    })
}

fn zebra(workload: &Workload) -> Result<Contender> {
    let parse = |bytes: &[u8]| VerificationKey::try_from(bytes).ok();
    one_by_one("zebra", workload, parse, |key, signed| {
        ed25519_zebra::Signature::from_slice(&signed.signature)
            .is_ok_and(|signature| key.verify(&signature, &signed.message).is_ok())
    })
}

/// It takes keys only as bytes, and merges those that repeat within a call.
fn zebra_batch() -> Contender {
    let accepts = |call: &[Signed]| {
        let mut verifier = batch::Verifier::new();
        for Signed { key, message, signature, .. } in call {
            let key = VerificationKeyBytes::try_from(&key[..]);
            let (Ok(key), Ok(signature)) = (key, ed25519_zebra::Signature::from_slice(signature))
            else {
                return false;
            };
            verifier.queue((key, signature, message));
        }
        verifier.verify(rand::rng()).is_ok()
    };
    Contender {
        name: "zebra's batch",
        takes_batches: true,
        is_peer: true,
        accepts: Box::new(accepts),
    }
}
