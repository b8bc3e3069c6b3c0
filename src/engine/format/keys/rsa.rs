//! The public part of an RSA key in PKCS#1 (RFC 8017, A.1), public or private.

use der::Encode;
use der::asn1::AnyRef;

use super::sequence::fields;
use super::{KeyError, Material};
use crate::engine::features;
use crate::engine::other_schemes::OtherScheme;

pub fn pkcs1(sequence: AnyRef) -> Result<Material, KeyError> {
    match fields(sequence)?[..] {
        // A private key has a version, n, e, and at least six more numbers. DSA's has six in all.
        [n, e] | [_, n, e, _, _, _, _, _, _, ..] => {
            features::OTHER_SCHEMES.require("rsa")?;
            Ok(Material::public(OtherScheme::Rsa, &vec![n, e].to_der()?))
        }
        _ => Err(KeyError::unsupported("DSA")),
    }
}
