//! The signature files of `ssh-keygen -Y sign` (OpenSSH's PROTOCOL.sshsig).
//!
//! What is signed is a wrapper that holds a namespace and the message's digest. The file also
//! carries its signer's key, which only says which of the trusted keys to use.

use ssh_key::encoding::{Decode, Decoder};
use ssh_key::public::KeyData;
use ssh_key::{HashAlg, SshSig};

use super::error::Unreadable;
use crate::engine::curve::CurveId;
use crate::engine::format::armor;
use crate::engine::scheme::Hash;

pub const BEGIN: &str = "-----BEGIN SSH SIGNATURE-----";
const END: &str = "-----END SSH SIGNATURE-----";

pub struct Sshsig {
    pub namespace: String,
    /// Of the message. The wrapper is signed with the curve's default.
    pub hash: Hash,
    pub signer: SshSigner,
}

pub enum SshSigner {
    /// An ECDSA signature is raw r‖s.
    OnCurve { curve: CurveId, key: Vec<u8>, signature: Vec<u8> },
    /// The type of a key that ecbv cannot verify under.
    Unsupported(String),
}

fn damaged(cause: impl ToString) -> Unreadable {
    Unreadable::Ssh(format!("{:.100}", cause.to_string()).escape_debug().to_string())
}

impl Sshsig {
    pub fn parse(text: &str) -> Result<Self, Unreadable> {
        let body = text.strip_prefix(BEGIN).and_then(|rest| rest.split_once(END));
        let (body, _) = body.ok_or_else(|| damaged("it has no END line"))?;
        let bytes = armor::base64(body).ok_or_else(|| damaged("its body is not base64"))?;
        let mut decoder = Decoder::from_bytes(&bytes).map_err(damaged)?;
        let file = SshSig::decode(&mut decoder).map_err(damaged)?;
        decoder.ensure_finished().map_err(damaged)?;
        let hash = match file.hash_alg() {
            HashAlg::Sha256 => Hash::Sha256,
            HashAlg::Sha512 => Hash::Sha512,
            other => return Err(damaged(format!("its hash is {other}"))),
        };
        Ok(Self { namespace: file.namespace().into(), hash, signer: signer(&file)? })
    }

    /// The bytes that are signed, for a message with this digest.
    pub fn wrapper(&self, digest: &[u8]) -> Vec<u8> {
        let hash = if self.hash == Hash::Sha256 { HashAlg::Sha256 } else { HashAlg::Sha512 };
        SshSig::signed_data_for_prehash(&self.namespace, hash, digest)
            .expect("a namespace that was parsed, and a digest of this hash")
    }
}

fn signer(file: &SshSig) -> Result<SshSigner, Unreadable> {
    let kind = file.public_key().algorithm();
    let (curve, key, signature) = match file.public_key() {
        KeyData::Ecdsa(_) | KeyData::Ed25519(_) if file.algorithm() != kind => {
            return Err(damaged("it is not of its key's type"));
        }
        KeyData::Ed25519(key) => {
            (CurveId::known("Ed25519")?, key.as_ref().to_vec(), file.signature_bytes().to_vec())
        }
        KeyData::Ecdsa(key) => {
            let curve = CurveId::known(&key.curve().as_str().replace("nistp", "P-"))?;
            let signature = raw_ecdsa(file.signature_bytes(), curve).map_err(damaged)?;
            (curve, key.as_sec1_bytes().to_vec(), signature)
        }
        KeyData::Certificate(_) => {
            return Err(Unreadable::Wrapped {
                what: "an OpenSSH signature under a certificate",
                command: "ssh-keygen -Y verify",
            });
        }
        _ => return Ok(SshSigner::Unsupported(kind.as_str().into())),
    };
    Ok(SshSigner::OnCurve { curve, key, signature })
}

/// r‖s, from two `mpint`s (RFC 5656 §3.1.2).
fn raw_ecdsa(blob: &[u8], curve: CurveId) -> ssh_key::encoding::Result<Vec<u8>> {
    let (mut decoder, len) = (Decoder::from_bytes(blob)?, curve.n.bits().div_ceil(8));
    let mut raw = vec![0; 2 * len];
    for half in raw.chunks_mut(len) {
        decoder.read_mpint_bytes(half)?;
    }
    decoder.finish(raw)
}
