//! The schemes on a prime curve whose signatures say all of R: its x is r itself, and the parity of its y
//! is known. BIP-340 has an even y, and Ethereum's v says which.
//!
//! They differ only in how keys and signatures are read, so the algorithms are compiled once for both.

use super::{
    Candidates, Claim, CurveScheme, EcdsaReader, Equation, Point, Reason, Rules, Signed, Verdict,
    bip340, sec1,
};
use crate::engine::collect::{CollectVec, MapVec};
use crate::engine::curve::{Domain, Group, PrimeCurve, Symbolic, Variant, Weierstrass, Xy};
use crate::engine::field::PrimeField;

pub struct FixedSign<F: PrimeField> {
    domain: Domain<PrimeCurve<F>>,
    rules: Rules,
    /// One of Ethereum's schemes, or else BIP-340.
    ethereum: Option<Variant>,
}

/// Whether the signature says that R's y is odd.
fn is_odd(claim: &Claim) -> bool {
    claim.hint.recid == Some(1)
}

impl<F: PrimeField> FixedSign<F> {
    pub fn bip340(domain: Domain<PrimeCurve<F>>, rules: Rules) -> Self {
        Self { domain, rules, ethereum: None }
    }

    /// Its keys are points. Addresses are a matter for the layer above.
    pub fn ethereum(domain: Domain<PrimeCurve<F>>, rules: Rules, variant: Variant) -> Self {
        Self { domain, rules, ethereum: Some(variant) }
    }
}

impl<F: PrimeField> CurveScheme for FixedSign<F> {
    type Curve = PrimeCurve<F>;

    const FIXES_SIGN_OF_R: bool = true;
    const KEYS_HAVE_ORDER_N: bool = true;

    fn domain(&self) -> &Domain<PrimeCurve<F>> {
        &self.domain
    }

    fn keys(&self, encoded: &[&[u8]]) -> Vec<Option<Xy<F>>> {
        match self.ethereum {
            Some(_) => sec1::decode(&self.domain.curve, encoded),
            None => bip340::keys(&self.domain.curve, encoded, true),
        }
    }

    fn equations<'a>(&self, records: &[Signed<'a>]) -> Vec<Result<Equation<'a>, Reason>> {
        match self.ecdsa_reader() {
            Some(reader) => reader.equations(records),
            None => bip340::equations::<F>(&self.domain.order, records),
        }
    }

    fn ecdsa_reader(&self) -> Option<EcdsaReader<'_>> {
        let Self { ref domain, rules, ethereum } = *self;
        ethereum.map(|_| EcdsaReader { order: &domain.order, rules, ethereum })
    }

    fn judge(&self, claims: &[Claim], sums: &[Xy<F>]) -> Vec<Verdict> {
        let verdict = |(claim, sum): (&Claim, &Xy<F>)| {
            let has_x = !sum.is_infinity() && sum.x.to_uint() == claim.r;
            if has_x && sum.y.is_odd() == is_odd(claim) { Ok(()) } else { Err(Reason::Equation) }
        };
        claims.iter().zip(sums).map(verdict).collect_vec()
    }

    /// Only a sum with the right x is worth an inversion.
    fn judge_one(&self, claim: &Claim, sum: &Point<Self>) -> Verdict {
        let curve = &self.domain.curve;
        if !F::from_uint(&claim.r).is_some_and(|x| curve.has_x(sum, x)) {
            return Err(Reason::Equation);
        }
        self.judge(&[*claim], &curve.normalize(&[*sum]))[0]
    }

    fn claims_commitment(&self, _: &Claim) -> bool {
        true
    }

    fn commitments(&self, claims: &[Claim]) -> Vec<Option<Xy<F>>> {
        let compressed = claims.map_vec(|claim| Some((F::from_uint(&claim.r)?, is_odd(claim))));
        bip340::lift(&self.domain.curve, &compressed)
    }

    fn candidates(&self, claims: &[Claim]) -> Vec<Candidates<F>> {
        let passes = |x: &F| self.rules.skip_sanity_check || self.domain.curve.admits(&[*x])[0];
        let candidates = |claim: &Claim| Candidates {
            known: F::from_uint(&claim.r).filter(passes).into_iter().collect_vec(),
            sign: Some(is_odd(claim)),
        };
        claims.map_vec(candidates)
    }

    fn known_coordinates(&self, claims: &[Claim]) -> Vec<(usize, F)> {
        let known = |(i, claim): (usize, &Claim)| Some((i, F::from_uint(&claim.r)?));
        claims.iter().enumerate().filter_map(known).collect_vec()
    }

    fn clearing_doublings(&self) -> usize {
        0
    }
}
