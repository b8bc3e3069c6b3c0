//! The signature files of `ssh-keygen -Y sign` (OpenSSH's PROTOCOL.sshsig).
//!
//! What is signed is a wrapper that holds a namespace and the message's digest. The file also
//! carries its signer's key, which only says which of the trusted keys to use.

use sha2::{Digest, Sha256};
use ssh_key::encoding::{Decode, Decoder};
use ssh_key::public::KeyData;
use ssh_key::{Algorithm, HashAlg, SshSig};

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
    security_key: Option<SecurityKey>,
}

/// What a FIDO authenticator signs besides the wrapper (OpenSSH's PROTOCOL.u2f).
struct SecurityKey {
    application: String,
    /// One byte of flags and four of a counter.
    state: [u8; 5],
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
        let (signer, security_key) = signer(&file)?;
        Ok(Self { namespace: file.namespace().into(), hash, signer, security_key })
    }

    /// What the signer's key was enrolled for, if it is a security key.
    pub fn application(&self) -> Option<&str> {
        Some(&self.security_key.as_ref()?.application)
    }

    /// Whether a security key says that it has checked its user, as by a PIN.
    pub fn has_verified_user(&self) -> bool {
        const USER_VERIFIED: u8 = 0x04;

        self.security_key.as_ref().is_some_and(|key| key.state[0] & USER_VERIFIED != 0)
    }

    /// The bytes that are signed, for a message with this digest.
    pub fn signed(&self, digest: &[u8]) -> Vec<u8> {
        let wrapper = self.wrapper(digest);
        let Some(SecurityKey { application, state }) = &self.security_key else { return wrapper };
        [&Sha256::digest(application)[..], state, &Sha256::digest(wrapper)].concat()
    }

    /// The namespace and the message's digest, as OpenSSH hands them to the key.
    pub fn wrapper(&self, digest: &[u8]) -> Vec<u8> {
        let hash = if self.hash == Hash::Sha256 { HashAlg::Sha256 } else { HashAlg::Sha512 };
        SshSig::signed_data_for_prehash(&self.namespace, hash, digest)
            .expect("a namespace that was parsed, and a digest of this hash")
    }
}

/// The point of a key on a curve, and its application if it is a security key.
pub fn point_of(key: &KeyData) -> Option<(&[u8], Option<&str>)> {
    match key {
        KeyData::Ecdsa(key) => Some((key.as_sec1_bytes(), None)),
        KeyData::Ed25519(key) => Some((key.as_ref(), None)),
        KeyData::SkEcdsaSha2NistP256(key) => {
            Some((key.ec_point().as_bytes(), Some(key.application())))
        }
        KeyData::SkEd25519(key) => Some((key.public_key().as_ref(), Some(key.application()))),
        _ => None,
    }
}

fn signer(file: &SshSig) -> Result<(SshSigner, Option<SecurityKey>), Unreadable> {
    let kind = file.public_key().algorithm();
    if let KeyData::Certificate(_) = file.public_key() {
        return Err(Unreadable::Wrapped {
            what: "an OpenSSH signature under a certificate",
            command: "ssh-keygen -Y verify",
        });
    }
    let Some((key, application)) = point_of(file.public_key()) else {
        return Ok((SshSigner::Unsupported(kind.as_str().into()), None));
    };
    if file.algorithm() != kind {
        return Err(damaged("it is not of its key's type"));
    }
    let (mut blob, mut security_key) = (file.signature_bytes(), None);
    if let Some(application) = application {
        let (signature, &state) = blob.split_last_chunk().ok_or_else(|| damaged("it is short"))?;
        (blob, security_key) =
            (signature, Some(SecurityKey { application: application.into(), state }));
    }
    let curve = match kind {
        Algorithm::Ecdsa { curve } => CurveId::known(&curve.as_str().replace("nistp", "P-"))?,
        Algorithm::SkEcdsaSha2NistP256 => CurveId::known("P-256")?,
        _ => CurveId::known("Ed25519")?,
    };
    let signature =
        if curve.is_edwards() { blob.into() } else { raw_ecdsa(blob, curve).map_err(damaged)? };
    Ok((SshSigner::OnCurve { curve, key: key.into(), signature }, security_key))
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
