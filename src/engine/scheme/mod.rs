//! The signature schemes. Each reduces a record to one equation, R = u·G + v·Q, in which the
//! signature gives one coordinate of R. Everything above this layer sees only that.

mod bip340;
mod coordinates;
mod ecdsa;
mod ecdsa_reader;
mod eddsa;
pub mod ethereum;
mod fixed_sign;
mod hash;
pub mod nonce;
mod points;
mod preimage;
mod properties;
pub mod sec1;
mod secret_key;
mod signature;
mod signing;
mod small_order;

pub use coordinates::Coordinates;
pub use ecdsa::Ecdsa;
pub use ecdsa_reader::{EcdsaReader, digest_to_scalar};
pub use eddsa::{Eddsa, EddsaRules};
pub use fixed_sign::FixedSign;
pub use hash::{Hash, Hasher};
pub use points::{BaseTable, Points, PublicKey, has_prime_order};
pub use preimage::{Context, Preimage};
pub use properties::Scheme;
pub use secret_key::{SecretKey, wiping};
pub use signature::{
    Encoded, HintForm, Rehinting, Signature, SignatureFormat, Style, decode_ecdsa, encode_ecdsa,
};
pub use signing::{Message, SigningRules};
pub use small_order::has_small_order;

use super::curve::{Curve, Domain, Group, SubgroupTest, Symbolic};
use super::field::Uint;

pub type Verdict = Result<(), Reason>;

/// Why a record is invalid. Of several reasons, every algorithm gives the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    UntrustedKey,
    Hash,
    Context,
    Algorithm,
    Id,
    Key,
    Signature,
    Range,
    HighS,
    Equation,
    Hint,
    Namespace,
    Expired,
    NotYetValid,
    Malformed,
    MissingSignature,
    MissingFile,
    MissingAlgorithm,
    Chain,
    Bitmap,
    Ttl,
    Zonemd,
    OutOfZone,
    /// No verdict: the signature is not shown to be valid, and must not be called invalid.
    Unsupported,
}

impl Reason {
    /// The stable name that scripts match on.
    pub fn code(self) -> &'static str {
        match self {
            Self::UntrustedKey => "untrusted-key",
            Self::Hash => "hash",
            Self::Context => "context",
            Self::Algorithm => "algorithm",
            Self::Id => "id",
            Self::Key => "key",
            Self::Signature => "signature",
            Self::Range => "range",
            Self::HighS => "high-s",
            Self::Equation => "equation",
            Self::Hint => "hint",
            Self::Namespace => "namespace",
            Self::Expired => "expired",
            Self::NotYetValid => "not-yet-valid",
            Self::Malformed => "malformed",
            Self::MissingSignature => "missing-signature",
            Self::MissingFile => "missing-file",
            Self::MissingAlgorithm => "missing-algorithm",
            Self::Chain => "chain",
            Self::Bitmap => "bitmap",
            Self::Ttl => "ttl",
            Self::Zonemd => "zonemd",
            Self::OutOfZone => "out-of-zone",
            Self::Unsupported => "unsupported",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::UntrustedKey => "the signer is not one of the trusted keys",
            Self::Hash => "the record names another hash than the one required",
            Self::Context => "the record is not in the context that is required",
            Self::Algorithm => "the token's `alg` is that of no trusted key, or it has `crit`",
            Self::Id => "the event's id is not the hash of its contents",
            Self::Key => "the bytes are not a valid public key",
            Self::Signature => "the bytes are not a signature",
            Self::Range => "a number in the signature is out of range",
            Self::HighS => "s is in the upper half of its range",
            Self::Equation => "the signature does not match the message and key",
            Self::Hint => "the hint is missing or false",
            Self::Namespace => "the signature or its key is for another namespace",
            Self::Expired => "the time in which it was valid is over",
            Self::NotYetValid => "the time in which it is valid has not begun",
            Self::Malformed => "it cannot be read as a record",
            Self::MissingSignature => "there is no signature for it",
            Self::MissingFile => "a signature is there, but no file to check it against",
            Self::MissingAlgorithm => "it is not signed with every algorithm of the zone's keys",
            Self::Chain => "a link of the NSEC or NSEC3 chain is missing, extra or false",
            Self::Bitmap => "the types that it lists are not those of its name",
            Self::Ttl => "its TTL is not the one that was signed",
            Self::Zonemd => "the digest does not match the zone",
            Self::OutOfZone => "it does not belong to the zone",
            Self::Unsupported => "it may be good, but ecbv cannot read it or verify under its key",
        }
    }
}

/// The choices that decide which records are valid.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    pub eddsa: EddsaRules,
    /// The only ECDSA signature format to accept, if not both.
    pub signature_format: Option<SignatureFormat>,
    /// An ECDSA signature needs s ≤ n/2.
    pub low_s: bool,
    /// ECDSA# and ECDSA* as schemes: a record needs a hint, and all its hints must be true.
    pub strict_hints: bool,
    /// A record with no hint claims that R's sign is 0 (Struik, §3.2).
    pub assume_even: bool,
    /// Batch tests take any R, on the curve's twist or outside the subgroup too. Unsound.
    pub skip_sanity_check: bool,
}

/// What a record claims about R. A malformed hint is held as one that cannot be true.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hint<'a> {
    /// 2j + R's sign, where x(R) = r + j·n.
    pub recid: Option<u32>,
    /// R in SEC 1 form.
    pub point: Option<&'a [u8]>,
}

impl Hint<'_> {
    pub fn is_given(&self) -> bool {
        self.recid.is_some() || self.point.is_some()
    }
}

/// A record whose message has been hashed. Nothing else about it has been checked.
#[derive(Clone, Copy, Debug)]
pub struct Signed<'a> {
    pub key: &'a [u8],
    pub signature: &'a [u8],
    /// At most 64 bytes. For EdDSA and BIP-340, the hash of R, the key and the message.
    pub digest: &'a [u8],
    pub hint: Hint<'a>,
}

/// R = u·G + v·Q, with u and v below n.
#[derive(Clone, Copy, Debug)]
pub struct Equation<'a> {
    pub u: Uint,
    pub v: Uint,
    pub claim: Claim<'a>,
}

/// What a record says of R.
#[derive(Clone, Copy, Debug)]
pub struct Claim<'a> {
    /// From the signature: x(R) mod n for ECDSA, and else R's whole encoding.
    pub r: Uint,
    pub hint: Hint<'a>,
}

/// What a signature says of R, short of a square root.
#[derive(Clone, Debug)]
pub struct Candidates<F> {
    /// The values that its known coordinate can have.
    pub known: Vec<F>,
    pub sign: Option<bool>,
}

pub type Coordinate<S> = <<S as CurveScheme>::Curve as Curve>::F;
pub type Affine<S> = <<S as CurveScheme>::Curve as Group>::Affine;
pub type Point<S> = <<S as CurveScheme>::Curve as Group>::Point;

/// The arithmetic of a [`Scheme`] on one curve.
///
/// The methods take slices so that their elements can share inversions and interleave roots.
pub trait CurveScheme: Send + Sync + 'static {
    type Curve: Symbolic;

    /// Whether a [commitment](Self::commitments) is part of the signature and no mere hint, so that
    /// a record is invalid if it does not fit.
    const FIXES_SIGN_OF_R: bool;
    /// Whether every valid key has order n, so that its scalar may be changed modulo n.
    const KEYS_HAVE_ORDER_N: bool;

    fn domain(&self) -> &Domain<Self::Curve>;

    /// The Q of each encoded key that is valid.
    fn keys(&self, encoded: &[&[u8]]) -> Vec<Option<Affine<Self>>>;

    fn equations<'a>(&self, records: &[Signed<'a>]) -> Vec<Result<Equation<'a>, Reason>>;

    /// Where the scheme is a form of ECDSA, so that a key can be recovered, the reader of its signatures.
    fn ecdsa_reader(&self) -> Option<EcdsaReader<'_>> {
        None
    }

    /// The exact verdict on each claim, given its u·G + v·Q.
    fn judge(&self, claims: &[Claim], sums: &[Affine<Self>]) -> Vec<Verdict>;

    /// [`Self::judge`] for one sum that is not normalized.
    fn judge_one(&self, claim: &Claim, sum: &Point<Self>) -> Verdict {
        self.judge(&[*claim], &self.domain().curve.normalize(&[*sum]))[0]
    }

    /// Whether the record says what R is, truly or not.
    fn claims_commitment(&self, claim: &Claim) -> bool;

    /// Each R, where the record gives it in full and it passes every check. If R − u·G − v·Q
    /// [vanishes](Self::vanishes) and passes any [subgroup test](Self::subgroup_test), the record is
    /// valid. If not, its hint may just be false.
    fn commitments(&self, claims: &[Claim]) -> Vec<Option<Affine<Self>>>;

    /// The candidates for each R that pass the sanity check. A batch test can take no record that
    /// has none.
    fn candidates(&self, claims: &[Claim]) -> Vec<Candidates<Coordinate<Self>>>;

    /// The values that each R's known coordinate can have, each after the index of its claim, in
    /// order. One that belongs to a point of the curve has passed the sanity check.
    fn known_coordinates(&self, claims: &[Claim]) -> Vec<(usize, Coordinate<Self>)>;

    /// Every point that each R can be, up to its sign, and that passes the sanity check. Each comes
    /// after the index of its claim, in order. A scheme that fixes R's sign needs none.
    fn lifts(&self, _claims: &[Claim]) -> Vec<(usize, Affine<Self>)> {
        Vec::new()
    }

    /// Under rules that count a small component of R − u·G − v·Q against a record, the test for one.
    fn subgroup_test(&self) -> Option<&dyn SubgroupTest<Affine<Self>>> {
        None
    }

    /// So many doublings erase any small component of R − u·G − v·Q.
    fn clearing_doublings(&self) -> usize;

    /// Whether the difference is O, apart from a small component.
    fn vanishes(&self, difference: &Point<Self>) -> bool {
        let curve = &self.domain().curve;
        curve.is_identity(&curve.double(difference, self.clearing_doublings()))
    }
}
