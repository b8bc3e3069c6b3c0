//! What Ethereum adds to ECDSA on secp256k1: addresses for keys, R's parity in every signature, and the
//! prefix of `personal_sign`.

use sha3::{Digest, Keccak256};

use super::{Hash, Hasher, PublicKey, Reason};
use crate::engine::curve::{CurveId, Variant};
use crate::engine::field::Uint;

/// The end of the Keccak-256 digest of a key's two coordinates.
pub type Address = [u8; 20];

/// The v of an even R, as wallets write it.
pub const FIRST_V: u8 = 27;
/// From here up, v also holds a chain id (EIP-155).
pub const FIRST_V_OF_A_CHAIN: u8 = 35;

pub fn is_address(bytes: &[u8]) -> bool {
    bytes.len() == size_of::<Address>()
}

/// The address of a key in uncompressed SEC 1 form.
pub fn address_of(uncompressed: &[u8]) -> Address {
    *Keccak256::digest(&uncompressed[1..]).last_chunk().expect("a digest is longer")
}

/// The address that these bytes are, or that of the key which they encode. An uncompressed key is not
/// checked: no signature recovers to the address of a bad one.
pub fn address_in(curve: CurveId, bytes: &[u8]) -> Option<Address> {
    match bytes {
        _ if is_address(bytes) => bytes.try_into().ok(),
        [4, xy @ ..] if xy.len() == 64 => Some(address_of(bytes)),
        _ => Some(address_of(&PublicKey::decode(curve.usual(), bytes)?.encode())),
    }
}

/// Whether an address's hex digits are all in one case, or else in the cases of its checksum (EIP-55).
pub fn has_checksum_or_none(digits: &str) -> bool {
    let lower = digits.to_ascii_lowercase();
    let digest = Keccak256::digest(&lower);
    let fits = |(i, digit): (usize, u8)| {
        let is_capital = digest[i / 2] << (i % 2 * 4) >= 0x80;
        digit.is_ascii_digit() || digit.is_ascii_uppercase() == is_capital
    };
    digits == lower || digits == digits.to_ascii_uppercase() || digits.bytes().enumerate().all(fits)
}

/// Hashes a message as `personal_sign` does (EIP-191, version 0x45), if the hash is Keccak-256.
pub fn personal_hasher(hash: Hash) -> Hasher {
    Hasher::new(hash).chain(b"\x19Ethereum Signed Message:\n").length_first()
}

/// r‖s‖v, for an order of `len` bytes. A longer number stays out of range.
pub fn encode_signature(rs: [Uint; 2], v: u8, len: usize) -> Vec<u8> {
    let half = |half: Uint| match half.bits() <= 8 * len {
        true => half.to_be_bytes(len),
        false => vec![0xff; len],
    };
    [&half(rs[0])[..], &half(rs[1]), &[v]].concat()
}

/// r and s, and whether R's y is odd. They come from r‖s‖v, or from r‖s with the parity in the top bit
/// of s (ERC-2098).
pub fn decode_signature(
    bytes: &[u8],
    len: usize,
    variant: Variant,
) -> Result<([Uint; 2], bool), Reason> {
    let (rs, v) = bytes.split_at_checked(2 * len).ok_or(Reason::Signature)?;
    let [r, s] = [&rs[..len], &rs[len..]].map(Uint::from_be_bytes);
    match *v {
        [] => Ok(([r, s.split_at(8 * len - 1).0], s.bit(8 * len - 1))),
        [v @ (0 | 1)] => Ok(([r, s], v == 1)),
        [v @ (FIRST_V | 28)] => Ok(([r, s], v != FIRST_V)),
        [v @ FIRST_V_OF_A_CHAIN..=u8::MAX] if variant == Variant::Ethereum => {
            Ok(([r, s], v % 2 == 0))
        }
        [_] => Err(Reason::Range),
        _ => Err(Reason::Signature),
    }
}
