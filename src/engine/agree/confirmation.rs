//! The shared secret, and the tags by which each side shows that it has it.
//!
//! The tags' key is SHA-256(00000001 ‖ z ‖ "ecbv key confirmation"), which is SP 800-56C's one-step
//! derivation. A tag is the HMAC-SHA-256 of the scheme's name, the sender's public keys and the
//! recipient's, so neither side's tag can be sent back to it as the other's.

use std::str::FromStr;

use hmac::{KeyInit, Mac, SimpleHmac};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::Exchange;
use crate::engine::arch::valgrind::declassify;
use crate::engine::field::Uint;
use crate::engine::scheme::PublicKey;

const TAG_BYTES: usize = 32;

#[derive(Clone, Copy)]
pub struct Tag([u8; TAG_BYTES]);

pub struct Shared {
    z: Zeroizing<Vec<u8>>,
    /// Ours and the peer's.
    tags: Zeroizing<[[u8; TAG_BYTES]; 2]>,
}

impl Shared {
    pub(super) fn new(exchange: &Exchange, x: &Uint) -> Self {
        let z = Zeroizing::new(x.to_be_bytes(exchange.peer.curve.bits.div_ceil(8)));
        let counted = Sha256::new_with_prefix(1_u32.to_be_bytes());
        let key = counted.chain_update(&*z).chain_update("ecbv key confirmation").finalize();
        let [ours, theirs] = exchange.sides();
        let tag = |sides: [&Vec<_>; 2]| {
            let mut hmac = SimpleHmac::<Sha256>::new_from_slice(&key).expect("HMAC takes any key");
            hmac.update(exchange.scheme().as_bytes());
            sides.into_iter().flatten().for_each(|key: &PublicKey| hmac.update(&key.encode()));
            hmac.finalize().into_bytes().into()
        };
        Self { z, tags: Zeroizing::new([[&ours, &theirs], [&theirs, &ours]].map(tag)) }
    }

    /// Whether this is the peer's tag. That is all it reveals.
    pub fn is_confirmed_by(&self, tag: &Tag) -> bool {
        let difference = self.tags[1].iter().zip(tag.0).fold(0, |bits, (a, b)| bits | (a ^ b));
        declassify(std::hint::black_box(difference) == 0)
    }

    /// The one to send.
    pub fn our_tag(&self) -> Tag {
        Tag(declassify(self.tags[0]))
    }

    /// The one to expect. Whoever sees it can confirm the key without having it.
    pub fn reveal_peer_tag(&self) -> Tag {
        Tag(declassify(self.tags[1]))
    }

    /// The shared point's x, as wide as a coordinate.
    pub fn reveal(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new(self.z.iter().copied().map(declassify).collect())
    }
}

impl Tag {
    pub fn to_hex(self) -> String {
        const_hex::encode(self.0)
    }
}

impl FromStr for Tag {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bytes = const_hex::decode_to_array(text.trim());
        bytes
            .map(Self)
            .map_err(|_| format!("expected the peer's tag: {} hex digits", 2 * TAG_BYTES))
    }
}
