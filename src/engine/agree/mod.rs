//! Key agreement (SP 800-56A), with the peer's certificates checked before it or inside it.
//!
//! A certificate is valid when Δ = u·G + v·Q − R is O. A *combined* method adds Σ λᵢ·Δᵢ to the
//! shared point K, for fresh λᵢ, so that the checks share K's doublings (Struik 2011, §3). Valid
//! certificates leave K as it is. Any other makes it a point that the peer cannot predict, and
//! raises no error: only key confirmation tells the two cases apart.
//!
//! Needs every key and every R in the subgroup of order n, and x(R) ≡ r.

mod arithmetic;
mod chain;
mod confirmation;
mod exchange;
mod folding;
mod terms;

use arithmetic::Arithmetic;
pub use chain::{Certificate, Chain};
pub use confirmation::{Shared, Tag};
pub use exchange::Exchange;
use rand_chacha::ChaCha20Rng;

use super::batch::{Algorithm, Settings, Verifier, VerifierError};
use super::curve::CurveId;
use super::scheme::{Reason, Rules, wiping};
use crate::engine::choice::choices;

choices! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum Method {
        /// Verify the certificates, then compute the key
        Separate = "separate" as default,
        /// The same, verifying with half-length scalars
        Antipa = "antipa",
        /// One multiplication for both; the key needs --confirm
        Combined = "combined",
        /// The same for ECDH with one certificate, sharing additions too; needs --unsafe
        CombinedNaf = "combined-naf",
    }
}

impl Method {
    /// Whether a bad certificate only gives a wrong key.
    pub fn is_combined(self) -> bool {
        matches!(self, Self::Combined | Self::CombinedNaf)
    }
}

/// Why there is no key. A certificate is named by its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// Its signer is not the key that the chain has reached.
    Issuer(u64),
    /// It is the last, and is for another key than the peer's.
    Subject(u64),
    Signature(u64, Reason),
    /// The shared point is O.
    Infinity,
    Confirmation,
}

impl Refusal {
    /// The stable name that scripts match on.
    pub fn code(self) -> &'static str {
        match self {
            Self::Issuer(_) => "issuer",
            Self::Subject(_) => "subject",
            Self::Signature(_, reason) => reason.code(),
            Self::Infinity => "infinity",
            Self::Confirmation => "confirmation",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Issuer(_) => "the signer is not the key that the chain from the CA has reached",
            Self::Subject(_) => "the chain ends at another key than the peer's",
            Self::Signature(_, reason) => reason.meaning(),
            Self::Infinity => "the shared point is the point at infinity",
            Self::Confirmation => {
                "the peer's tag does not match: it has another key, or a certificate is invalid"
            }
        }
    }

    pub fn line(self) -> Option<u64> {
        match self {
            Self::Issuer(line) | Self::Subject(line) | Self::Signature(line, _) => Some(line),
            Self::Infinity | Self::Confirmation => None,
        }
    }
}

/// A shared secret that is not yet confirmed.
pub struct Outcome {
    pub shared: Shared,
    /// The one that ran: `combined-naf` gives way to `combined` for a key with too few digits.
    pub method: Method,
}

/// One method on one curve, with the tables that outlive an exchange.
pub struct Agreement {
    curve: CurveId,
    method: Method,
    arithmetic: Box<dyn Arithmetic>,
    verifier: Verifier,
    assume_even: bool,
}

impl Agreement {
    /// `None` on a curve that has no key agreement. With `assume_even`, a certificate that has no
    /// hint stands for the R whose y bit is 0 (Struik 2011, §3.2).
    pub fn new(curve: CurveId, method: Method, assume_even: bool) -> Option<Self> {
        let algorithm =
            if method == Method::Antipa { Algorithm::Antipa } else { Algorithm::Single };
        let rules = Rules { assume_even, ..Rules::default() };
        let verifier = Verifier::new(Settings { algorithm, rules, ..Settings::default() });
        let verifier = verifier.expect("an exact algorithm has no hazard");
        Some(Self {
            curve,
            method,
            arithmetic: <dyn Arithmetic>::of(curve)?,
            verifier,
            assume_even,
        })
    }

    /// Needs every key on the curve. `rng` must be unpredictable to the peer.
    pub fn run(
        &mut self,
        exchange: &Exchange,
        chain: Option<&Chain>,
        rng: &mut ChaCha20Rng,
    ) -> Result<Result<Outcome, Refusal>, VerifierError> {
        let links = match chain.map(|chain| chain.links(exchange.peer)).transpose() {
            Ok(links) => links.unwrap_or_default(),
            Err(refusal) => return Ok(Err(refusal)),
        };
        let mut claims = Vec::new();
        for link in &links {
            let verdict = if !self.method.is_combined() {
                self.verifier.verify(self.curve, &[link.signed()])?[0]
            } else if link.certificate.has_hint() || self.assume_even {
                self.arithmetic.claim(&link.signed()).map(|claim| claims.push(claim))
            } else {
                Err(Reason::Hint)
            };
            if let Err(reason) = verdict {
                return Ok(Err(Refusal::Signature(link.certificate.line, reason)));
            }
        }
        Ok(wiping(|| self.multiply(exchange, &claims, rng)))
    }

    /// x(K + Σ λᵢ·Δᵢ), over the claims that are left to check.
    fn multiply(
        &self,
        exchange: &Exchange,
        claims: &[terms::Certified],
        rng: &mut ChaCha20Rng,
    ) -> Result<Outcome, Refusal> {
        let (arithmetic, order) = (&*self.arithmetic, self.arithmetic.order());
        let products = exchange.products();
        let joint = match (self.method, &products[..], claims) {
            (Method::CombinedNaf, [product], [] | [_]) => {
                folding::along_naf(order, product, claims.first(), rng)
            }
            _ => None,
        };
        let (x, method) = match joint {
            Some((joint, rest)) => (arithmetic.x_of_joint(&joint, &rest), self.method),
            None => (
                arithmetic.x_ct(&products, &folding::uniformly(order, claims, rng)),
                if self.method.is_combined() { Method::Combined } else { self.method },
            ),
        };
        Ok(Outcome { shared: Shared::new(exchange, &x.ok_or(Refusal::Infinity)?), method })
    }
}
