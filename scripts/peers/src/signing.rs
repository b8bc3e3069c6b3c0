//! The libraries as signers: each does the work of `ecbv sign --lines`, under a fresh key.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use anyhow::{Context, Result, bail};
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{self, EcdsaKeyPair, Ed25519KeyPair, KeyPair};
use openssl::bn::BigNumContext;
use openssl::ec::{EcGroup, EcKey, PointConversionForm};
use openssl::ecdsa::EcdsaSig;
use sha2::{Digest, Sha256};

type Sign = Box<dyn Fn(&[u8]) -> Result<Vec<u8>>>;

struct Signer {
    public: Vec<u8>,
    sign: Sign,
}

/// Prints a record for each line of the file.
pub fn sign_lines(library: &str, curve: &str, path: &str) -> Result<()> {
    let hash = default_hash(curve);
    let signer = match (library, curve) {
        ("aws-lc", _) => aws_lc(curve)?,
        ("libsecp256k1", "secp256k1") => libsecp256k1()?,
        ("openssl", _) => openssl(curve, hash)?,
        _ => bail!("{library} does not sign on {curve}"),
    };
    let key = const_hex::encode(signer.public);
    let input = BufReader::new(File::open(path).with_context(|| format!("cannot open {path}"))?);
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    for line in input.split(b'\n') {
        let line = line?;
        let (sig, msg) = (const_hex::encode((signer.sign)(&line)?), const_hex::encode(line));
        writeln!(
            out,
            r#"{{"curve":"{curve}","hash":"{hash}","pub":"{key}","msg":"{msg}","sig":"{sig}"}}"#
        )?;
    }
    Ok(out.flush()?)
}

fn default_hash(curve: &str) -> &'static str {
    let has = |sizes: &[&str]| sizes.iter().any(|size| curve.contains(size));
    match () {
        () if has(&["384", "409"]) => "SHA-384",
        () if has(&["512", "521", "571", "25519"]) => "SHA-512",
        () => "SHA-256",
    }
}

fn aws_lc(curve: &str) -> Result<Signer> {
    let algorithm = match curve {
        "P-256" => &signature::ECDSA_P256_SHA256_ASN1_SIGNING,
        "P-384" => &signature::ECDSA_P384_SHA384_ASN1_SIGNING,
        "P-521" => &signature::ECDSA_P521_SHA512_ASN1_SIGNING,
        "Ed25519" => {
            let key = Ed25519KeyPair::generate()?;
            let public = key.public_key().as_ref().to_vec();
            let sign: Sign = Box::new(move |message| Ok(key.sign(message).as_ref().to_vec()));
            return Ok(Signer { public, sign });
        }
        _ => bail!("unsupported curve {curve:?}"),
    };
    let (key, random) = (EcdsaKeyPair::generate(algorithm)?, SystemRandom::new());
    let public = key.public_key().as_ref().to_vec();
    let sign: Sign = Box::new(move |message| Ok(key.sign(&random, message)?.as_ref().to_vec()));
    Ok(Signer { public, sign })
}

fn libsecp256k1() -> Result<Signer> {
    use secp256k1::{Message, PublicKey, SecretKey, ecdsa};

    let key = SecretKey::from_secret_bytes(rand::random())?;
    let public = PublicKey::from_secret_key(&key).serialize_uncompressed().to_vec();
    let sign: Sign = Box::new(move |message| {
        let digest = Message::from_digest(Sha256::digest(message).into());
        Ok(ecdsa::sign(digest, &key).serialize_der().to_vec())
    });
    Ok(Signer { public, sign })
}

fn openssl(curve: &str, hash: &'static str) -> Result<Signer> {
    let row = crate::openssl::CURVES.iter().find(|(name, _)| *name == curve);
    let group = EcGroup::from_curve_name(row.context("unsupported curve")?.1)?;
    let (key, form) = (EcKey::generate(&group)?, PointConversionForm::UNCOMPRESSED);
    let public = key.public_key().to_bytes(&group, form, &mut *BigNumContext::new()?)?;
    let sign: Sign = Box::new(move |message| {
        Ok(EcdsaSig::sign(&crate::openssl::digest(hash, message)?, &key)?.to_der()?)
    });
    Ok(Signer { public, sign })
}
