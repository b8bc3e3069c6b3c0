//! The schemes that borrow a named curve and its private keys from ECDSA or Ed25519.

use crate::engine::choice::choices;

choices! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Variant {
        /// Schnorr signatures on secp256k1, as Bitcoin and Nostr use them
        Bip340 = "bip340",
        /// Ed25519 on the message's SHA-512 digest, in a context
        Ed25519ph = "ed25519ph",
        /// Ed25519 in a context
        Ed25519ctx = "ed25519ctx",
        /// ECDSA on secp256k1 with Keccak-256, under an address or a key
        Ethereum = "ethereum",
        /// Ethereum's signatures behind the prefix of personal_sign, as wallets make them
        Eip191 = "eip191",
    }
}

impl Variant {
    pub fn curve_name(self) -> &'static str {
        match self {
            Self::Bip340 | Self::Ethereum | Self::Eip191 => "secp256k1",
            Self::Ed25519ph | Self::Ed25519ctx => "Ed25519",
        }
    }
}
