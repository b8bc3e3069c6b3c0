//! The kinds of signature that a record can have, and what each needs.

use std::fmt;
use std::ops::Range;

use super::choice::Choice;
use super::curve::{CurveId, Family};
use super::field::Uint;
use super::other_schemes::OtherScheme;
use super::scheme::{Context, Hash, Hasher, Preimage, Scheme};

/// What kind of signature a record has: its `scheme`, or else its `curve`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Suite {
    Curve(CurveId),
    Other(OtherScheme),
}

impl Suite {
    pub fn either(curve: Option<CurveId>, scheme: Option<Self>) -> Option<Self> {
        scheme.or(curve.map(Self::Curve))
    }

    /// What a record says, or else what the flags say. A variant in the flags also counts for a
    /// record that names only its curve.
    pub fn settle(stated: Option<Self>, flags: Option<Self>) -> Option<Self> {
        match (stated, flags) {
            (Some(stated), Some(flags)) if flags.usual() == stated => Some(flags),
            _ => stated.or(flags),
        }
    }

    /// For a variant, the usual scheme of its curve. Anything else stays as it is.
    pub fn usual(self) -> Self {
        self.curve().map_or(self, |curve| curve.usual().into())
    }

    /// The curve, if this is a variant on it.
    pub fn as_variant(self) -> Option<CurveId> {
        self.curve().filter(|curve| curve.variant().is_some())
    }

    /// Whether a key of this kind can sign in the `wanted` scheme. An address serves both of Ethereum's.
    pub fn serves(self, wanted: Self) -> bool {
        self == wanted || self == wanted.usual() || (self.has_addresses() && wanted.has_addresses())
    }

    /// Which of a key's `len` bytes are its encoding in the `wanted` scheme, if it serves that.
    /// BIP-340 takes the x of a SEC 1 point.
    pub fn key_part(self, wanted: Self, len: usize) -> Option<Range<usize>> {
        match wanted.curve() {
            _ if !self.serves(wanted) => None,
            Some(curve) if self != wanted && Scheme::of(curve) == Scheme::Bip340 => {
                let x_len = curve.bits.div_ceil(8);
                (len == 1 + x_len || len == 1 + 2 * x_len).then_some(1..1 + x_len)
            }
            _ => Some(0..len),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Curve(curve) => curve.label(),
            Self::Other(scheme) => scheme.name(),
        }
    }

    /// The field of a record, and the flag, that names it.
    pub fn field(self) -> &'static str {
        if self.curve().is_some() && self.as_variant().is_none() { "curve" } else { "scheme" }
    }

    /// `None` for the other schemes, which are on no named curve.
    pub fn scheme(self) -> Option<Scheme> {
        self.curve().map(Scheme::of)
    }

    /// Whether a signature made with −R in place of R is invalid. The other schemes have no such R.
    pub fn fixes_sign_of_r(self) -> bool {
        self.on_curve_only(Scheme::fixes_sign_of_r)
    }

    /// Whether a record may carry `recid` or `R`.
    pub fn takes_hints(self) -> bool {
        self.on_curve_only(Scheme::takes_hints)
    }

    /// Whether the keys that can have made a signature follow from it.
    pub fn has_recovery(self) -> bool {
        self.on_curve_only(Scheme::has_recovery)
    }

    /// Whether an address may stand for a key.
    pub fn has_addresses(self) -> bool {
        self.on_curve_only(Scheme::has_addresses)
    }

    /// Whether `--rules` changes which signatures are valid.
    pub fn has_rule_sets(self) -> bool {
        self.on_curve_only(Scheme::has_rule_sets)
    }

    /// A property that none of the other schemes has. They are listed so that a new one is asked.
    fn on_curve_only(self, property: fn(Scheme) -> bool) -> bool {
        use OtherScheme::{Bls, Dsa, DsaStar, HarnDsa, Ibs, Rsa};

        match self {
            Self::Curve(curve) => property(Scheme::of(curve)),
            Self::Other(Dsa | DsaStar | HarnDsa | Rsa | Bls | Ibs) => false,
        }
    }

    pub fn family(self) -> Option<Family> {
        self.curve().map(|curve| curve.family)
    }

    pub fn has_batch_test(self) -> bool {
        match self {
            Self::Curve(_) => true,
            Self::Other(scheme) => scheme.has_batch_test(),
        }
    }

    /// Whether a passing batch test shows only that the key's owner signed each message, and not
    /// that each signature is valid.
    pub fn only_screens(self) -> bool {
        match self {
            Self::Curve(_) => false,
            Self::Other(scheme) => scheme.only_screens(),
        }
    }

    /// A hasher that is ready for the message of a record with this key and signature. Only some
    /// schemes look at the context.
    #[inline]
    pub fn hasher_in(self, context: Context, hash: Hash, key: &[u8], signature: &[u8]) -> Hasher {
        match self {
            Self::Curve(curve) => {
                Preimage::new(curve, hash, key, signature).in_context(context).hasher()
            }
            Self::Other(scheme) => scheme.hasher(hash),
        }
    }

    pub fn curve(self) -> Option<CurveId> {
        match self {
            Self::Curve(curve) => Some(curve),
            Self::Other(_) => None,
        }
    }

    /// The order of the group that coefficients act in.
    pub fn order(self) -> Uint {
        match self {
            Self::Curve(curve) => curve.n,
            Self::Other(scheme) => scheme.order(),
        }
    }

    pub fn default_hash(self) -> Hash {
        self.curve().map_or(Hash::Sha256, Hash::default_for)
    }

    /// Whether a record may choose the hash.
    pub fn takes_any_hash(self) -> bool {
        match self {
            Self::Curve(curve) => Scheme::of(curve).takes_any_hash(),
            Self::Other(scheme) => scheme.takes_any_hash(),
        }
    }

    /// Whether ecbv has the scheme with this hash. RSA's padding names the hash, and is told from
    /// the digest's length, so it has one hash of each length.
    pub fn has_hash(self, hash: Hash) -> bool {
        use Hash::{Sha1, Sha224, Sha256, Sha384, Sha512};

        self != OtherScheme::Rsa.into() || matches!(hash, Sha1 | Sha224 | Sha256 | Sha384 | Sha512)
    }

    /// Whether its signatures are made in a context.
    pub fn has_context(self) -> bool {
        self.curve().is_some_and(Context::applies_to)
    }

    /// Whether a digest of the message is all that verifying needs of it.
    pub fn signs_digest(self) -> bool {
        match self {
            Self::Curve(curve) => Scheme::of(curve).signs_digest(),
            Self::Other(scheme) => scheme.signs_digest(),
        }
    }
}

impl From<CurveId> for Suite {
    fn from(curve: CurveId) -> Self {
        Self::Curve(curve)
    }
}

impl From<OtherScheme> for Suite {
    fn from(scheme: OtherScheme) -> Self {
        Self::Other(scheme)
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
