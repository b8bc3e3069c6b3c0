//! The cargo features that a build may lack. A curve or scheme that is left out cannot be named, so
//! nothing past the parsers meets one.

#[derive(Clone, Copy, Debug)]
pub struct Feature {
    name: &'static str,
    pub is_on: bool,
}

macro_rules! features {
    ($($constant:ident = $name:literal,)*) => {$(
        pub const $constant: Feature = Feature { name: $name, is_on: cfg!(feature = $name) };
    )*};
}

features! {
    P256 = "p256",
    NIST_PRIME = "nist-prime",
    NIST_BINARY = "nist-binary",
    BRAINPOOL = "brainpool",
    SECP256K1 = "secp256k1",
    ED25519 = "ed25519",
    OTHER_SCHEMES = "other-schemes",
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("{what} is left out of this build\nhint: build ecbv with the cargo feature `{feature}`")]
pub struct LeftOut {
    what: &'static str,
    feature: &'static str,
}

impl Feature {
    /// `what` is the curve or scheme that needs it.
    pub fn require(self, what: &'static str) -> Result<(), LeftOut> {
        if self.is_on { Ok(()) } else { Err(LeftOut { what, feature: self.name }) }
    }
}
